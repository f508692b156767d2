import { quote, timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { JournalEntry } from "../records/journal.ts";
import { prefetchRecords } from "../visibility/readers.ts";
import { redactString } from "../visibility/redaction.ts";

/** The latest main steps of an agent's work, as they happened. Each task's own journal has the rest. */
export function workEntriesOf(ctx: RuleContext, viewer: Handle, agent: Handle, limit: number): JournalEntry[] {
  const entries = ctx.records.workJournal.lastClosed(`${agent}/`, limit);
  const subjects = entries.map(({ about }) => about);
  if (!ctx.team.owners.has(viewer)) prefetchRecords(ctx, subjects);
  return entries.map(({ about: _about, ...entry }) => ({ ...entry, detail: redactString(ctx, viewer, entry.detail) }));
}

/** What a standup such as S4 said, and the verdict on it. For owners alone, since it may have been given in private. */
export function explainStandup(
  ctx: RuleContext,
  viewer: Handle,
  id: string,
): { id: string; title: string; entries: JournalEntry[] } | undefined {
  const standup = ctx.team.owners.has(viewer) && /^S\d{1,10}$/.test(id) && ctx.records.standups.get(id);
  if (!standup) return undefined;
  const { agent, at, missed, slot, current, check, blocked, next } = standup;
  const verdict = missed
    ? `${agent} missed the standup for ${timeOf(ctx, at)}`
    : `${agent} gave ${slot ? `the standup for ${timeOf(ctx, slot)}` : "a standup"}`;
  const fields = Object.entries({ Current: current, Check: check, Blocked: blocked, Next: next });
  const details = missed
    ? ["no standup came in time"]
    : fields.flatMap(([name, words]) => (words ? `${name}: ${quote(words, 500)}` : []));
  const reason = missed ? "standup.missed" : "standup.given";
  return { id, title: `${id}: ${verdict}`, entries: details.map((detail) => ({ id: `${id}/0`, at, reason, detail })) };
}
