import type { Row, StoreReader } from "../../adapters/store/port.ts";

const ROWS_PER_READ = 1000;

/** Every row under a prefix, or every one beyond the key `after`, in order, a page at a time. */
export async function* pagesOf(store: StoreReader, prefix: string, after?: string): AsyncGenerator<Row[]> {
  let last = after;
  do {
    const rows = await store.range({ prefix, after: last, limit: ROWS_PER_READ });
    if (rows.length > 0) yield rows;
    last = rows[ROWS_PER_READ - 1]?.[0];
  } while (last !== undefined);
}
