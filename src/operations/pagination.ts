import type { StoreReader } from "../../adapters/store/port.ts";
import type { StoredRecord, Table } from "../../protocols/ledger/table.ts";
import { parseRows } from "../../protocols/ledger/validation.ts";

/** A search for the latest gives up after this many closed records, so that no listing holds up the referee. */
const SCAN_AT_MOST = 2000;

/** The first `limit` of `items`, and the cursor for the rest if there are more. */
export function firstPage<R extends StoredRecord>(
  items: readonly R[],
  limit: number,
): { page: R[]; next: string | null } {
  const page = items.slice(0, limit);
  return { page, next: items.length > limit ? (page.at(-1)?.id ?? null) : null };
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
