import { agentStateOf, isPaused } from "../context/availability.ts";
import { datedTimeOf, fieldLines, joinList, taskLabel, timeSpan } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { addFault } from "../incidents/add-fault.ts";
import { findIncident, openIncident } from "../incidents/lifecycle.ts";
import { shareOf } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import type { Incident } from "../records/incident.ts";
import { addresseesOf, awaitsDelivery, stallDueAt, type Task, taskGroup } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import { reportOf, sharedIncident, withIncident } from "./fault-incidents.ts";
import { asUnwoken } from "./inbox-delivery.ts";
import { saveTask, withClockSynced } from "./lifecycle.ts";
import { syncStallClocks } from "./stall-clock.ts";
import { addToDownIncident, onStallDeadline } from "./stalls.ts";
import { endTestHandoff } from "./test-handoff.ts";

const ASKED_ANEW_AFTER = 10 * MINUTE;

/** Fires one of the task's clocks that is due. */
export function onTaskDeadline(ctx: RuleContext, task: Task): void {
  const due = (at: Instant | null | undefined): boolean => typeof at === "number" && at <= ctx.now;
  const running = task.awaiting && task.stoppedAt === undefined;
  const unwoken = running && due(task.respondBy) && asUnwoken(ctx, task);
  if (due(task.testUntil)) endTestHandoff(ctx, task);
  else if (unwoken) reportUndelivered(ctx, unwoken);
  else if (running && due(task.respondBy)) reportBreach(ctx, task);
  else if (running && due(task.remindAt)) remind(ctx, task);
  else if (awaitsDelivery(task) && due(task.respondBy)) reportUndelivered(ctx, task);
  else if (due(task.blocked?.pageAt)) reportBlocked(ctx, task);
  else if (due(stallDueAt(task))) onStallDeadline(ctx, task);
  else reportOverdue(ctx, task);
}

function remind(ctx: RuleContext, task: Task): void {
  const awake = addresseesOf(task).filter((handle) => agentStateOf(ctx, handle) !== "down");
  const to = awake.filter((handle) => !isPaused(ctx, handle));
  const reminded = { ...task, remindAt: undefined, reminderHeld: (to.length === 0 && awake.length > 0) || undefined };
  if (to.length === 0) {
    saveTask(
      ctx,
      reminded,
      "task.reminder-held",
      `no reminder, since ${joinList(addresseesOf(task))} is down or paused`,
    );
    return;
  }
  saveTask(ctx, reminded, "task.reminded", `halfway to the limit: reminded ${joinList(to)}`);
  const text = [
    `${taskLabel(task)} (${task.priority}, from ${task.from}) needs your response by `,
    timeSpan(ctx, task.respondBy ?? ctx.now),
    ". To take it, write ",
    code(`[HANDLING: ${task.id}]`),
  ];
  for (const handle of to) {
    ctx.remind({
      to: handle,
      room: task.room,
      about: [task.id],
      text,
      urgent: task.priority === "P1",
      replyTo: task.message,
    });
  }
}

/** Sets again the reminders and the stall clocks that a pause held back. */
export function releaseReminders(ctx: RuleContext): void {
  syncStallClocks(ctx);
  for (const task of ctx.records.tasks.list(taskGroup.reminderHeld)) {
    if (addresseesOf(task).every((handle) => isPaused(ctx, handle))) continue;
    ctx.records.tasks.put({ ...task, reminderHeld: undefined, remindAt: ctx.now });
  }
}

/** Stops or restarts the response clocks, and with them the stall clocks, that depend on who can be heard. */
export function syncResponseClocks(ctx: RuleContext): void {
  syncStallClocks(ctx);
  const { tasks } = ctx.records;
  for (const group of [taskGroup.unassigned, ...[...ctx.team.agents.keys()].map(taskGroup.offered)]) {
    for (const before of tasks.list(group)) {
      const task = withClockSynced(ctx, before);
      if (task === before) continue;
      tasks.put(task);
      if (task.stoppedAt === undefined)
        ctx.journal(task.id, "task.clock-restarted", "its chat platform is back, so the response clock runs again");
      else
        ctx.journal(
          task.id,
          "task.clock-stopped",
          "its chat platform is unreachable, so the response clock stands still",
        );
    }
  }
}

function reportUndelivered(ctx: RuleContext, task: Task): void {
  const isFailing = task.obstacle === "runner-down" || task.obstacle === "wake-failed";
  const down = isFailing && task.assignee !== null && ctx.presenceOf(task.assignee).down;
  const known = down && ctx.records.incidents.getOpen(down.incident);
  const incident = known
    ? addToDownIncident(ctx, known, task, task.priority === "P1")
    : sharedIncident(ctx, task, "undelivered");
  saveTask(ctx, withIncident(task, "undelivered", incident), "task.undelivered", `has reached nobody: ${incident.id}`);
}

function reportBreach(ctx: RuleContext, task: Task): void {
  const incident = sharedIncident(ctx, task, "breach");
  const late = {
    ...withIncident(task, "breach", incident),
    awaiting: false,
    remindAt: undefined,
    reminderHeld: undefined,
    breached: true,
  };
  saveTask(ctx, late, "task.breached", `no response in time: ${incident.id}`);
}

/** When a task that has been blocked since `since` pages an owner. */
export function blockedPageAt(ctx: RuleContext, task: Task, since: Instant): Instant | undefined {
  if (task.blocked?.owners) return since;
  if (task.waitsFor) return undefined;
  return task.priority === "P1" ? since : task.priority === "P2" ? since + ctx.team.rules.blockedP2 : undefined;
}

/** Whether a reason asks an owner for something else than the page that they got a while ago. Quick rewordings page once. */
function asksAnew(
  { now }: RuleContext,
  { shown, details }: Incident,
  reason: string,
  owners: readonly Handle[] = [],
): boolean {
  const wasPaged = (owner: Handle): boolean => now - (shown?.[owner]?.at ?? now) >= ASKED_ANEW_AFTER;
  const words = owners.reduce((text, owner) => text.replaceAll(owner, ""), reason);
  return owners.some(wasPaged) && shareOf(phraseOf(words), details.map(phraseOf)) < 0.5;
}

function reportBlocked(ctx: RuleContext, task: Task): void {
  const { reason = "", since = ctx.now, owners } = task.blocked ?? {};
  const summary = `${task.assignee} is blocked on ${taskLabel(task)} (${task.priority}) since ${datedTimeOf(ctx, since)}`;
  const usual = reportOf(task, "blocked", summary);
  // An owner who is named gets a normal page. A P1 that waits for no task is urgent, whomever it names.
  const urgent = usual.urgent === true && !task.waitsFor;
  const responsible = [...(owners ?? []), ...(urgent || !owners ? (usual.responsible ?? []) : [])];
  const report = { ...usual, urgent, responsible, details: fieldLines({ Reason: reason }) };
  const earlier = findIncident(ctx, report.cause);
  const incident = earlier
    ? addFault(
        ctx,
        { ...earlier, summary, details: report.details, parties: report.parties, room: task.room, link: task.link },
        { ...report, asksAnew: !urgent && asksAnew(ctx, earlier, reason, owners) },
      )
    : openIncident(ctx, report);
  saveTask(
    ctx,
    { ...withIncident(task, "blocked", incident), blocked: { ...task.blocked, reason, since, pageAt: undefined } },
    "task.stuck",
    `still blocked: ${incident.id}`,
  );
}

function reportOverdue(ctx: RuleContext, task: Task): void {
  const holder = task.assignee ? `with ${task.assignee}` : "unclaimed";
  const waits = task.waitsFor ? `, waiting for ${joinList(task.waitsFor)}` : "";
  const standing = task.awaiting && task.delivery === "pending" ? "not yet delivered" : holder + waits;
  const summary = `${taskLabel(task)} (${task.priority}, ${standing}) missed its deadline of ${datedTimeOf(ctx, task.deadline ?? ctx.now)}`;
  const incident = openIncident(ctx, reportOf(task, "overdue", summary));
  saveTask(
    ctx,
    { ...withIncident(task, "overdue", incident), overdue: true },
    "task.overdue",
    `missed its deadline: ${incident.id}`,
  );
}
