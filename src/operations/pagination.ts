import type { StoreReader } from "../../adapters/store/port.ts";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import type { StoredRecord, Table } from "../../protocols/ledger/table.ts";
import { parseRows } from "../../protocols/ledger/validation.ts";

/** A filtered page gives up after this many closed records, so that no listing holds up the referee. */
const SCAN_AT_MOST = 2000;

/** The first `limit` of `items`, and the cursor for the rest if there are more. */
export function firstPage<R extends StoredRecord>(
  items: readonly R[],
  limit: number,
): { page: R[]; next: string | null } {
  const page = items.slice(0, limit);
  return { page, next: items.length > limit ? (page.at(-1)?.id ?? null) : null };
}

interface Listing<R> {
  readonly limit: number;
  readonly after?: string | undefined;
  /** True for open records alone, and false for closed ones alone. */
  readonly open?: boolean | undefined;
  /** The group that lists the open records that are wanted. */
  readonly group: string;
  /** Which closed records are wanted, if not all. */
  readonly keep?: ((record: R) => boolean) | undefined;
}

/** A page of a table's open and closed records in id order. With `keep`, a page before the last may be short. */
export async function listPage<R extends StoredRecord>(
  table: Table<R>,
  store: StoreReader,
  { limit, after, open, group, keep }: Listing<R>,
): Promise<{ records: R[]; next: string | null }> {
  const scan = keep ? SCAN_AT_MOST : limit + 1;
  const range = { prefix: table.closedPrefix, after: after && table.closedKey(after), limit: scan };
  const closed = open === true ? [] : parseRows(table.spec.schema, await store.range(range));
  const horizon = closed.length === scan ? closed.at(-1)?.id : undefined;
  const known = [
    ...(open === false ? [] : table.list(group, limit + 1, after)),
    ...(keep ? closed.filter(keep) : closed),
  ]
    .filter(({ id }) => horizon === undefined || compareIds(id, horizon) <= 0)
    .sort((a, b) => compareIds(a.id, b.id));
  const { page, next } = firstPage(known, limit);
  return { records: page, next: next ?? horizon ?? null };
}

const ROWS_PER_READ = 100;

interface Search<R> {
  readonly limit: number;
  keep(record: R): boolean;
  /** Whether the search has gone back far enough, at this record. */
  isPast?(record: R): boolean;
}

/** The latest closed records that are wanted, newest first, from among the last `SCAN_AT_MOST`. */
export async function findLatest<R extends StoredRecord>(
  table: Table<R>,
  store: StoreReader,
  search: Search<NoInfer<R>>,
): Promise<R[]> {
  const found: R[] = [];
  let after: string | undefined;
  for (let scanned = 0; scanned < SCAN_AT_MOST && found.length < search.limit; scanned += ROWS_PER_READ) {
    const rows = await store.range({ prefix: table.closedPrefix, after, limit: ROWS_PER_READ, reverse: true });
    const records = parseRows(table.spec.schema, rows);
    found.push(...records.filter(search.keep));
    const last = records[ROWS_PER_READ - 1];
    if (!last || search.isPast?.(last)) break;
    after = rows.at(-1)?.[0];
  }
  return found.slice(0, search.limit);
}
