import { taskLabel, timeSpan } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { refuse } from "../core/refusal.ts";
import { code, type Text } from "../core/text.ts";
import { uncountFinished } from "../notifications/digest-counts.ts";
import { sendNotice } from "../notifications/notices.ts";
import { incidentGroup } from "../records/incident.ts";
import { isClosed, type Task, taskGroup } from "../records/task.ts";
import { leadsTo, withBlockers } from "../task-statements/blockers.ts";
import { withPastDeadlineExcused } from "../task-statements/take-back.ts";
import { blockedPageAt } from "../tasks/deadlines.ts";
import { asOffered, saveTask, withClockExtended } from "../tasks/lifecycle.ts";
import { offerRecipients, wakeLevelOf } from "../tasks/offers.ts";
import { restoreIncidents } from "../tasks/restore-incidents.ts";
import type { Instant } from "../time/instant.ts";
import type { CommandContext, CommandResult } from "./command.ts";

/** Call it before an owner's command closes the task. */
export function keepForUndo({ records, now }: RuleContext, task: Task): void {
  const waiters = records.tasks.list(taskGroup.waitingFor(task.id)).map(({ id }) => id);
  const incidents = Object.values(task.incidents ?? {})
    .flatMap((id) => records.incidents.getOpen(id) ?? [])
    .map(({ id, status, urgent, snoozedUntil }) => ({ id, status, urgent, snoozedUntil }));
  records.taskUndos.put({ id: task.id, at: now, task, waiters, incidents });
}

/**
 * The offer with the response clock that it had, which stood still while it was closed. The clock is new if it had not
 * started, or if it was still running and the offer was closed for longer than its whole response time.
 */
function asOfferedAgain({ team, now }: RuleContext, open: Task, kept: Task, closedAt: Instant): Task {
  const { offeredAt, respondBy, remindAt, awaiting, stoppedAt, respondedAt, delivery } = kept;
  const closedFor = Math.max(0, now - closedAt);
  if (respondBy === null || delivery === "pending" || (awaiting && closedFor > respondBy - offeredAt))
    return asOffered(team, open, now);
  const task: Task = { ...open, status: "offered", remindAt, awaiting, stoppedAt, respondedAt };
  return awaiting && stoppedAt === undefined ? withClockExtended(task, closedFor) : task;
}

/** What an owner's command closed is as it was. Anything else is offered again. */
function asReopened(ctx: RuleContext, closed: Task, kept: Task | undefined): Task {
  const { records, team, now } = ctx;
  const canWaitFor = (id: string): boolean => records.tasks.getOpen(id) !== undefined && !leadsTo(ctx, id, closed.id);
  const ended = { closedAt: undefined, closedBy: undefined, outcome: undefined };
  const open = withBlockers(
    { ...withPastDeadlineExcused(closed, now), ...ended },
    kept?.waitsFor?.filter(canWaitFor) ?? [],
  );
  if (!kept) return asOffered(team, open, now);
  const status = kept.parked?.was ?? kept.status;
  let task =
    status === "offered"
      ? asOfferedAgain(ctx, open, kept, closed.closedAt ?? now)
      : { ...open, status, blocked: kept.blocked };
  if (task.blocked?.tasks && !task.blocked.owners && !task.waitsFor)
    task = { ...task, status: "handling", blocked: undefined };
  if (task.blocked) task = { ...task, blocked: { ...task.blocked, pageAt: blockedPageAt(ctx, task, now) } };
  const isParked = kept.parked && records.incidents.count(incidentGroup.contesting(task.id)) > 0;
  return isParked ? { ...task, status: "parked", parked: { since: now, was: task.status } } : task;
}

function describeState(ctx: RuleContext, { id, status, respondBy }: Task): Text {
  if (status !== "offered") return [` It is ${status === "handling" ? "in hand" : status.replace("_", " ")} again.`];
  const lead = respondBy !== null && respondBy <= ctx.now ? " A response was due at " : " Respond by ";
  const due = respondBy === null ? [] : [lead, timeSpan(ctx, respondBy), "."];
  return [...due, " To take it, write ", code(`[HANDLING: ${id}]`)];
}

/** Tells the agent of a task that had waited for `blocker`. Work that has started since is not stopped. */
function waitAgain(ctx: RuleContext, before: Task, blocker: string, cause: Cause): void {
  const waits = (before.status === "offered" || before.waitsFor) && !leadsTo(ctx, blocker, before.id);
  const waiting = withBlockers(before, [...(before.waitsFor ?? []), blocker]);
  if (waits) {
    const task = before.status === "offered" ? asOffered(ctx.team, waiting, ctx.now) : waiting;
    saveTask(ctx, task, "task.waits-again", `waits for ${blocker} again, which ${cause.by} reopened`, cause);
  }
  const next = waits
    ? ["waits for it."]
    : ["may need to wait. If so, write ", code(`[BLOCKED: ${before.id} ${blocker}]`)];
  const text = [`${blocker} is open again, so ${taskLabel(before)} `, ...next];
  const to = offerRecipients(ctx, before);
  sendNotice(ctx, { kind: "notice", to, about: [before.id], text, room: before.room, wake: wakeLevelOf(before) });
}

/** Opens a closed task again, and tells those who were told that it had closed. */
export function reopenTask({ ctx, by, cause }: CommandContext, id: string): CommandResult {
  const { tasks } = ctx.records;
  const closed = tasks.get(id);
  if (!closed) return refuse("not-found", `There is no task ${id}.`);
  if (!isClosed(closed.status)) return refuse("conflict", `${id} is not closed, so there is nothing to take back.`);
  if (closed.status === "done") uncountFinished(ctx, closed);
  const undo = ctx.records.taskUndos.get(id);
  const kept = undo?.at === closed.closedAt ? undo : undefined;
  // The cause has no message, since a response clock must not count the owner's command as the agent's notice.
  const task = saveTask(ctx, asReopened(ctx, closed, kept?.task), "task.reopened", `reopened by ${by}`, { by });
  if (kept) restoreIncidents(ctx, task, kept, cause);
  const news = `The owner ${by} has reopened`;
  const agents = [
    ...offerRecipients(ctx, task),
    ...(task.status === "in_review" && task.reviewer ? [task.reviewer] : []),
  ];
  const notice = { kind: "notice", about: [id], room: task.room } as const;
  const lead = `${news} ${taskLabel(task)} (${task.priority}), which was ${closed.status}.`;
  sendNotice(ctx, { ...notice, to: agents, text: [lead, ...describeState(ctx, task)], wake: wakeLevelOf(task) });
  // The requester may already be acting on the news that it had closed.
  if (task.from !== by && !agents.includes(task.from))
    sendNotice(ctx, { ...notice, to: [task.from], text: [lead], wake: task.priority <= "P3" ? "normal" : "none" });
  for (const waiter of kept?.waiters.flatMap((each) => tasks.getOpen(each) ?? []) ?? [])
    if (!waiter.waitsFor?.includes(id)) waitAgain(ctx, waiter, id, cause);
  return { text: [`Reopened ${id}.`], changed: [id] };
}
