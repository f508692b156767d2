import { parseRecord, parseRows } from "../../protocols/ledger/validation.ts";
import {
  ACTIVITY_BLOCKS,
  ACTIVITY_TOTALS,
  type ActivityEntry,
  type ActivityTotals,
} from "../../protocols/records/activity.ts";
import type { Measure } from "../../protocols/records/measures.ts";
import { BLOCK_SERIES, blockIdAt } from "../../protocols/statistics/activity.ts";
import { isInPeriod, type Period } from "../../protocols/time/period.ts";
import type { ReadServices } from "./operation.ts";
import { scanRows } from "./scan.ts";

const BLOCKS_PER_READ = 20;
/** One row of totals holds dozens of sums. */
const TOTALS_PER_READ = 100;

/** Some entries of the period, and blocks that lie in it or across one of its ends. */
interface ActivityPart {
  readonly entries: readonly ActivityEntry[];
  readonly blocks: readonly ActivityTotals[];
}

/**
 * All that happened in a period, as it stood when the reading began, latest blocks first. Blocks for which `opens` is
 * true are given as entries, and the others as their totals.
 */
export async function* readActivity(
  engine: ReadServices["engine"],
  period: Period,
  opens: (block: ActivityTotals) => boolean,
): AsyncGenerator<ActivityPart & { readonly restUntil: number }> {
  const { latest, lastBlock, totalsPrefix, blockPrefix } = await engine.read(({ records }) => ({
    latest: records.latestActivity.getOpen("team")?.entries ?? [],
    lastBlock: records.lastNumber(BLOCK_SERIES),
    totalsPrefix: records.activityTotals.closedPrefix,
    blockPrefix: records.activityBlocks.closedPrefix,
  }));
  const within = (entries: readonly ActivityEntry[]): ActivityEntry[] =>
    entries.filter(({ at }) => isInPeriod(at, period));
  // A block that filled up since then repeats some of `latest`.
  const isWanted = ({ id, from, to }: ActivityTotals): boolean =>
    from < period.until && to >= period.since && Number(id.split(BLOCK_SERIES)[1] ?? 0) <= lastBlock;

  yield { entries: within(latest), blocks: [], restUntil: Number.POSITIVE_INFINITY };
  for await (const rows of scanRows(engine, { prefix: totalsPrefix, reverse: true, limit: TOTALS_PER_READ })) {
    const all = parseRows(ACTIVITY_TOTALS.schema, rows).filter(isWanted);
    const opened = all.filter(opens);
    yield { entries: [], blocks: all.filter((block) => !opens(block)), restUntil: Number.POSITIVE_INFINITY };
    for (let i = 0; i < opened.length; i += BLOCKS_PER_READ) {
      const some = opened.slice(i, i + BLOCKS_PER_READ);
      const keys = some.map(({ id }) => blockPrefix + id);
      const values = await engine.read((_ctx, store) => store.get(keys));
      // Retention may have removed a block before its totals.
      const blocks = keys.flatMap((key, k) => (values[k] ? parseRecord(ACTIVITY_BLOCKS.schema, key, values[k]) : []));
      const entries = within(blocks.reverse().flatMap((block) => block.entries));
      yield { entries, blocks: [], restUntil: some.at(-1)?.to ?? 0 };
    }
    if ((rows.at(-1)?.[0] ?? "") < totalsPrefix + blockIdAt(period.since)) return;
  }
}

interface EntrySearch {
  readonly period: Period;
  readonly limit: number;
  readonly agent?: string | undefined;
  readonly measures: readonly Measure[];
  readonly priority?: string | undefined;
}

/** The latest entries that match, newest first, without those that were taken back. */
export async function findEntries(engine: ReadServices["engine"], search: EntrySearch): Promise<ActivityEntry[]> {
  const { period, limit, agent, measures, priority } = search;
  const matches = (handle: string | null, measure: Measure): boolean =>
    measures.includes(measure) && (agent === undefined || handle === agent);
  const opens = ({ sums }: ActivityTotals): boolean => sums.some(([handle, measure]) => matches(handle, measure));
  const keyOf = (entry: ActivityEntry): string => `${entry.at} ${entry.about} ${entry.measure}`;
  const takenBack = new Map<string, number>();
  let found: ActivityEntry[] = [];
  const isNotTakenBack = (entry: ActivityEntry): boolean => {
    const count = takenBack.size > 0 ? takenBack.get(keyOf(entry)) : 0;
    if (count) takenBack.set(keyOf(entry), count - 1);
    return !count;
  };
  for await (const { entries, restUntil } of readActivity(engine, period, opens)) {
    for (const entry of entries.toReversed()) {
      if (!matches(entry.agent, entry.measure) || (priority && entry.priority !== priority)) continue;
      if (entry.amount === -1) takenBack.set(keyOf(entry), (takenBack.get(keyOf(entry)) ?? 0) + 1);
      else found.push(entry);
    }
    found = found.filter(isNotTakenBack).sort((a, b) => b.at - a.at);
    if ((found[limit - 1]?.at ?? Number.NEGATIVE_INFINITY) >= restUntil) break;
  }
  return found.slice(0, limit);
}
