import { z } from "zod";
import { joinList, pluralize, timeOf, timeSpan } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Text } from "../core/text.ts";
import type { Cover } from "../records/cover.ts";
import { PRIORITIES } from "../records/task-status.ts";
import { toIso, toIsoOrNull } from "../time/instant.ts";

const MOST_ROUTINES = 4;

export const COVER = z.object({ owner: z.string(), colleague: z.string(), until: z.iso.datetime() });

export const ROUTINE = z.object({
  name: z.string(),
  cron: z.string(),
  to: z.string(),
  from: z.string(),
  task: z.string(),
  priority: z.enum(PRIORITIES),
  nextAt: z.iso.datetime().nullable(),
  lastTask: z.string().nullable().describe("The id of the latest task that it made."),
  open: z.boolean().describe("Whether that task is still open."),
  skips: z.int().describe("How many firings in a row were skipped."),
  held: z.boolean().describe("Whether a firing waits for a pause to end."),
});

const coversOf = ({ team, records }: RuleContext): Cover[] =>
  [...team.owners.keys()].map((owner) => records.covers.getOpen(owner)).filter((cover) => cover !== undefined);

export function coverViews(ctx: RuleContext): z.infer<typeof COVER>[] {
  return coversOf(ctx).map(({ id, colleague, until }) => ({ owner: id, colleague, until: toIso(until) }));
}

export function routineViews({ team, records }: RuleContext): z.infer<typeof ROUTINE>[] {
  return [...(team.routines?.values() ?? [])].map(({ name, cron, to, from, task, priority }) => {
    const { nextAt, task: lastTask = null, skips = 0, held = false } = records.routines.getOpen(name) ?? {};
    const open = lastTask !== null && records.tasks.getOpen(lastTask) !== undefined;
    return { name, cron, to, from, task, priority, nextAt: toIsoOrNull(nextAt), lastTask, open, skips, held };
  });
}

export function coverLines(ctx: RuleContext): Text[] {
  return coversOf(ctx).map(({ id, colleague, until }) => [
    `${colleague} covers for ${id} until `,
    timeSpan(ctx, until),
  ]);
}

/** The board's lines for cover, and for the routines that fire soonest. */
export function scheduleLines(ctx: RuleContext): Text[] {
  const coming = [...ctx.records.routines.all()]
    .flatMap(({ id, nextAt }) => (nextAt === undefined ? [] : [{ id, nextAt }]))
    .sort((a, b) => a.nextAt - b.nextAt || a.id.localeCompare(b.id));
  const shown = coming.slice(0, MOST_ROUTINES).map(({ id, nextAt }) => `${id} at ${timeOf(ctx, nextAt)}`);
  if (coming.length > shown.length) shown.push(pluralize(coming.length - shown.length, "other"));
  return [...coverLines(ctx), ...(shown.length > 0 ? [[`Next routines: ${joinList(shown)}`]] : [])];
}
