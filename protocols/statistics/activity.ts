import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { Activity, ActivityEntry, ActivityTotals } from "../records/activity.ts";
import type { Measure } from "../records/measures.ts";
import type { Instant } from "../time/instant.ts";

/** A larger block makes each commit's write longer, and a smaller one gives a report more rows to read. */
export const ENTRIES_PER_BLOCK = 48;

/** A block's id ends in its id of this series. */
export const BLOCK_SERIES = "activity";

/** The start of the id of a block whose last entry is at this time. */
export const blockIdAt = (at: Instant): string => String(Math.max(0, Math.ceil(at))).padStart(15, "0");

/** The two records that store these entries. `name` tells the block from others that end at the same time. */
export function blockOf(entries: readonly ActivityEntry[], name: string): { block: Activity; totals: ActivityTotals } {
  const times = entries.map(({ at }) => at);
  const [from, to] = [Math.min(...times), Math.max(...times)];
  const sums = new Map<string, [Handle, Measure, number]>();
  for (const { agent, measure, amount = 1 } of entries) {
    const key = `${agent} ${measure}`;
    sums.set(key, [agent ?? "", measure, (sums.get(key)?.[2] ?? 0) + amount]);
  }
  const id = `${blockIdAt(to)}-${name}`;
  return { block: { id, entries }, totals: { id, from, to, sums: [...sums.values()] } };
}

export function recordActivity({ records }: RuleContext, entry: ActivityEntry): void {
  const { at, measure, amount = 1 } = entry;
  const latest = records.latestActivity.getOpen("team");
  const entries = [...(latest?.entries ?? []), entry];
  const { since, sums } = latest?.week ?? { since: at, sums: undefined };
  // An earlier week's line cannot be taken back.
  const added = amount < 0 && at < since ? 0 : amount;
  const week = { since, sums: { ...sums, [measure]: (sums?.[measure] ?? 0) + added } };
  const isFull = entries.length >= ENTRIES_PER_BLOCK;
  records.latestActivity.put({ id: "team", entries: isFull ? [] : entries, week });
  if (!isFull) return;
  const { block, totals } = blockOf(entries, records.nextId(BLOCK_SERIES));
  records.activityBlocks.put(block);
  records.activityTotals.put(totals);
}

/** Adds to what an agent has spent. Give what is new since the last call, and not a running total. */
export function recordUsage(
  ctx: RuleContext,
  agent: Handle,
  usage: { readonly turns?: number | undefined; readonly tokens?: number | undefined },
): void {
  for (const measure of ["turns", "tokens"] as const) {
    const amount = usage[measure];
    if (amount) recordActivity(ctx, { at: ctx.now, agent, measure, amount });
  }
}
