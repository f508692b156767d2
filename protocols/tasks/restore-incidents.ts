import type { Cause, RuleContext } from "../context/rule-context.ts";
import { bold } from "../core/text.ts";
import { isSilenced } from "../incidents/add-fault.ts";
import { findIncident, startPaging } from "../incidents/lifecycle.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { type Task, type TaskFault, taskGroup } from "../records/task.ts";
import type { TaskUndo } from "../records/task-undo.ts";
import { describeFault } from "./describe-fault.ts";
import { sharedIncident, withIncident } from "./fault-incidents.ts";

type KeptIncident = NonNullable<TaskUndo["incidents"]>[number];

/** Puts the task into its incident again. Only an incident that nobody had answered, or that is urgent again, pages. */
function rejoinIncident(ctx: RuleContext, task: Task, fault: TaskFault, kept: KeptIncident, cause: Cause): Task {
  const { incidents, tasks } = ctx.records;
  const { id, status, snoozedUntil } = kept;
  const stored = incidents.get(id);
  if (!stored || stored.resolved?.by || (stored.resolved && stored.kind === "agent-down")) return task;
  const isShared = stored.kind === "breach" || stored.kind === "stalled";
  if (stored.resolved && isShared && findIncident(ctx, stored.cause))
    return withIncident(task, fault, sharedIncident(ctx, task, stored.kind));
  const urgent = (kept.urgent && task.priority === "P1") || (stored.urgent && !stored.resolved);
  const incident = incidents.put({
    ...stored,
    ...(isShared && describeFault(ctx, task, tasks.count(taskGroup.incident(id)))),
    ...(stored.resolved && { status, snoozedUntil, resolved: undefined }),
    urgent,
  });
  const why = `${cause.by} reopened ${task.id}`;
  ctx.journal(id, stored.resolved ? "incident.reopened" : "incident.joined", why, cause);
  if (stored.resolved)
    postToMirror(ctx, "decisions", () => ({ text: [bold(`${id} reopened`), ` · ${why}`], about: [id, task.id] }));
  if ((stored.resolved || urgent !== stored.urgent) && !isSilenced(incident)) startPaging(ctx, incident, why);
  return withIncident(task, fault, incident);
}

/** Gives a reopened task the faults that it had when it was closed, so that none is counted or opened a second time. */
export function restoreIncidents(ctx: RuleContext, reopened: Task, undo: TaskUndo, cause: Cause): void {
  const { stall, incidents: held = {}, offeredAt } = undo.task;
  let task = reopened;
  if (task.stall && stall?.stage === "reported") task = { ...task, stall };
  if (task.blocked && held.blocked) task = { ...task, blocked: { ...task.blocked, pageAt: undefined } };
  const stillHolds: Record<TaskFault, boolean> = {
    breach: task.offeredAt === offeredAt,
    overdue: true,
    blocked: task.blocked !== undefined,
    stalled: task.stall?.stage !== undefined,
    undelivered: false,
  };
  for (const [fault, id] of Object.entries(held) as [TaskFault, string][]) {
    const kept = undo.incidents?.find((each) => each.id === id);
    if (kept && stillHolds[fault]) task = rejoinIncident(ctx, task, fault, kept, cause);
  }
  if (task !== reopened) ctx.records.tasks.put(task);
}
