import type { KeyRange, Row } from "../../adapters/store/port.ts";
import type { ReadServices } from "./operation.ts";

/** Few enough to deal with in a few milliseconds. */
export const ROWS_PER_SCAN = 500;

/** The rows of a range, a few at a time. Each read is a turn of its own, so messages and pages go on between them. */
export async function* scanRows(
  engine: ReadServices["engine"],
  range: Omit<KeyRange, "limit"> & Partial<KeyRange>,
): AsyncGenerator<Row[]> {
  const { prefix, reverse, limit = ROWS_PER_SCAN } = range;
  let { after } = range;
  do {
    const rows = await engine.read((_ctx, store) => store.range({ prefix, after, reverse, limit }));
    yield rows;
    after = rows[limit - 1]?.[0];
  } while (after !== undefined);
}
