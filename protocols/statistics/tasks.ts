import type { Cause, RuleContext } from "../context/rule-context.ts";
import type { ActivityEntry } from "../records/activity.ts";
import type { Reason } from "../records/journal.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import type { Instant } from "../time/instant.ts";
import { recordActivity } from "./activity.ts";

type Offer = Pick<Task, "id" | "priority" | "offeredAt" | "respondBy" | "stoppedAt">;

/** The entry for a response at `at`. Time for which the clock still stands is not counted. */
export function responseEntryOf(offer: Offer, agent: string | null, at: Instant): ActivityEntry {
  const { id, priority, offeredAt, respondBy, stoppedAt = at } = offer;
  const took = Math.max(0, Math.min(at, stoppedAt) - offeredAt);
  const allowed = respondBy === null ? undefined : respondBy - offeredAt;
  return { at, agent, measure: took > (allowed ?? took) ? "late" : "onTime", about: id, priority, took, allowed };
}

/** When the change answered the offer, if it did. */
function answeredAt(ctx: RuleContext, offer: Task, after: Task, reason: Reason, cause: Cause): Instant | undefined {
  if (after.respondedAt !== undefined) return after.respondedAt;
  if (!addresseesOf(offer).includes(cause.by ?? "")) return undefined;
  // These answers leave the task on offer to others, so the task itself keeps no time of the response.
  if (reason === "task.handed-on" || reason === "task.released") return after.offeredAt;
  return reason === "task.passed-over" ? (ctx.records.messages.getOpen(cause.message ?? "")?.at ?? ctx.now) : undefined;
}

/** Records the response, missed limit or stall that a change to an open task amounts to. A test is not work. */
export function recordTaskChange(ctx: RuleContext, before: Task, after: Task, reason: Reason, cause: Cause = {}): void {
  const { id: about, assignee, priority, testUntil } = before;
  if (testUntil !== undefined) return;
  if (reason === "task.breached")
    recordActivity(ctx, { at: before.respondBy ?? ctx.now, agent: assignee, measure: "breaches", about, priority });
  if (reason === "task.stalled" && before.stall?.stage !== "reported")
    recordActivity(ctx, { at: ctx.now, agent: assignee, measure: "stalls", about, priority });
  if (before.respondedAt !== undefined || (before.parked?.was ?? before.status) !== "offered") return;
  const at = answeredAt(ctx, before, after, reason, cause);
  if (at === undefined) return;
  const response = responseEntryOf(before, cause.by ?? after.assignee, at);
  // The limit passed while Watchbill was stopped, so no deadline has recorded that.
  if (response.measure === "late" && before.awaiting && reason !== "task.passed-over")
    recordActivity(ctx, { at: before.respondBy ?? at, agent: assignee, measure: "breaches", about, priority });
  recordActivity(ctx, response);
}

/** The entry for a finished task. With an `amount` of minus one, it takes that entry back. */
export function doneEntryOf(
  task: Pick<Task, "id" | "assignee" | "closedAt" | "createdAt">,
  amount?: -1,
): ActivityEntry {
  return { at: task.closedAt ?? task.createdAt, agent: task.assignee, measure: "done", about: task.id, amount };
}

export function recordDone(ctx: RuleContext, task: Task, amount?: -1): void {
  if (task.testUntil === undefined) recordActivity(ctx, doneEntryOf(task, amount));
}
