import type { Row, StoreReader } from "../../adapters/store/port.ts";
import type { StoredRecord, TableSpec } from "../../protocols/ledger/table.ts";
import { CLOSED, OPEN } from "../../protocols/ledger/table.ts";
import { parseRecord } from "../../protocols/ledger/validation.ts";

const ROWS_PER_READ = 1000;

/** Every row under a prefix, or every one beyond the key `after`, in order, a page at a time. */
export async function* readPages(store: StoreReader, prefix: string, after?: string): AsyncGenerator<Row[]> {
  let last = after;
  do {
    const rows = await store.range({ prefix, after: last, limit: ROWS_PER_READ });
    if (rows.length > 0) yield rows;
    last = rows[ROWS_PER_READ - 1]?.[0];
  } while (last !== undefined);
}

/** A record as committed, open or closed. It comes from the store, so a standby can read it too. */
export async function peekRecord<R extends StoredRecord>(
  engine: { peek: StoreReader["get"] },
  spec: TableSpec<R>,
  id: string,
): Promise<R | undefined> {
  const [open, closed] = await engine.peek([OPEN, CLOSED].map((state) => `${state}${spec.name}/${id}`));
  const json = open ?? closed;
  return json === undefined
    ? undefined
    : parseRecord(spec.schema, `${open === undefined ? CLOSED : OPEN}${spec.name}/${id}`, json);
}

/** The first items whose sizes add up to at most `bytes`. There is always one, so that paging gets past the largest. */
export function takeWithinBytes<T>(items: readonly T[], bytes: number, sizeOf: (item: T) => number): readonly T[] {
  let total = 0;
  const over = items.findIndex((item) => {
    total += sizeOf(item);
    return total > bytes;
  });
  return over < 0 ? items : items.slice(0, Math.max(over, 1));
}
