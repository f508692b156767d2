import type { Row, StoreReader, Write } from "../../adapters/store/port.ts";
import { COUNTERS, Ledger } from "../../protocols/ledger/ledger.ts";
import { OPEN, tableNameOf } from "../../protocols/ledger/table.ts";
import { checkRecord, InvalidRecord } from "../../protocols/ledger/validation.ts";
import { DAY, SECOND } from "../../protocols/time/duration.ts";
import type { Instant } from "../../protocols/time/instant.ts";

/** The last number given out in each series of ids, such as `{ T: 41 }`. */
export type LastIds = Readonly<Record<string, number>>;

/** How many ids of each series may have been given out before the checkpoint could record them. */
export const ID_MARGIN = 10_000;

/**
 * The series whose ids people and programs keep, and for each a rate, in ids a second, that is more than any team uses.
 * Those that people type have the lower rate, to stay short.
 */
const RATES: Readonly<Record<string, number>> = { T: 1, I: 1, R: 1, D: 1, G: 1, Q: 1, S: 1, M: 10, OUT: 10, PG: 10 };
const USUAL_RATE = 10;

/** A longer time counts as this much, so that a wrong clock cannot make ids longer than the nine digits that are read. */
const LONGEST_GAP = 365 * DAY;

/** The higher number of each series. */
export function highestIds(...all: readonly LastIds[]): LastIds {
  const highest: Record<string, number> = {};
  for (const ids of all)
    for (const [series, last] of Object.entries(ids)) highest[series] = Math.max(highest[series] ?? 0, last);
  return highest;
}

/** Numbers beyond any id that the team can have given out by `now`, where it had got to `known` at `knownAt`. */
export function safeIdsAfter(known: LastIds, knownAt: Instant, now: Instant): LastIds {
  const seconds = Math.min(Math.max(now - knownAt, 0), LONGEST_GAP) / SECOND;
  const skipped = Object.keys({ ...RATES, ...known }).map((series) => [
    series,
    (known[series] ?? 0) + ID_MARGIN + Math.ceil((RATES[series] ?? USUAL_RATE) * seconds),
  ]);
  return Object.fromEntries(skipped);
}

/** How far a store's ids have got. A counter that is invalid is left out. */
export async function readLastIds(store: StoreReader): Promise<LastIds> {
  const rows = await store.range({ prefix: `${OPEN}${COUNTERS.name}/`, limit: Number.POSITIVE_INFINITY });
  return lastIdsIn(rows);
}

/** The last ids that the counters among these rows give. */
export function lastIdsIn(rows: readonly Row[]): LastIds {
  const counters = rows
    .filter(([key]) => tableNameOf(key) === COUNTERS.name)
    .map(([key, json]) => checkRecord(COUNTERS.schema, key, json));
  return Object.fromEntries(counters.flatMap((each) => (each instanceof InvalidRecord ? [] : [[each.id, each.last]])));
}

/** The writes that move these counters on to `lastIds`. One that is invalid stays, since its number is unknown. */
export function skipWrites(lastIds: LastIds, counters: readonly Row[]): Write[] {
  const ledger = new Ledger();
  const invalid = new Set<string>();
  for (const [key, json] of counters) {
    if (checkRecord(COUNTERS.schema, key, json) instanceof InvalidRecord) invalid.add(key);
    else ledger.load(key, json);
  }
  ledger.skipIds(lastIds);
  return ledger.drain().filter(([key]) => !invalid.has(key));
}
