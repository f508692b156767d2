import { findUrl, sourceLink, taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { code, type Text } from "../core/text.ts";
import type { Digest } from "../records/report-state.ts";
import type { Task } from "../records/task.ts";
import { recordDone } from "../statistics/tasks.ts";

const MOST_LINES = 10;

export const EMPTY_DIGEST: Digest = { id: "team", finished: 0, lines: [], resolved: 0 };

export function currentDigest({ records }: RuleContext): Digest {
  return records.digest.getOpen("team") ?? EMPTY_DIGEST;
}

function finishedLine(task: Task): Text {
  const { assignee, from, outcome = "", link } = task;
  const address = findUrl(outcome);
  const who = assignee && assignee !== from ? `${assignee}, for ${from}` : from;
  return [`${taskLabel(task, 60)} by ${who}`, ...(address ? [" · ", code(address)] : []), ...sourceLink(link)];
}

export function countFinished(ctx: RuleContext, task: Task): void {
  if (task.testUntil !== undefined) return;
  recordDone(ctx, task);
  const digest = currentDigest(ctx);
  const lines = digest.lines.length < MOST_LINES ? [...digest.lines, finishedLine(task)] : digest.lines;
  ctx.records.digest.put({ ...digest, finished: digest.finished + 1, lines });
}

/** Takes a task that is open again out of the report, and out of the next digest if it was counted there. */
export function uncountFinished(ctx: RuleContext, task: Task): void {
  if (task.testUntil !== undefined) return;
  recordDone(ctx, task, -1);
  const digest = currentDigest(ctx);
  const lines = digest.lines.filter(([first]) => typeof first !== "string" || !first.startsWith(`${task.id} `));
  if (lines.length < digest.lines.length || digest.finished > lines.length)
    ctx.records.digest.put({ ...digest, finished: digest.finished - 1, lines });
}

export function countResolved(ctx: RuleContext): void {
  const digest = currentDigest(ctx);
  ctx.records.digest.put({ ...digest, resolved: digest.resolved + 1 });
}
