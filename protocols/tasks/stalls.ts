import { taskLabel, timeOf, timeSpan } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { addFault } from "../incidents/add-fault.ts";
import { resolveIncident } from "../incidents/lifecycle.ts";
import { heldGroup } from "../records/held-statement.ts";
import type { Incident } from "../records/incident.ts";
import { stallDueAt, type Task, taskGroup } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import { MOST_TASKS_NAMED, sharedIncident, withIncident } from "./fault-incidents.ts";
import { markAskedAgain, questionOf } from "./held-statements.ts";
import { saveTask } from "./lifecycle.ts";
import { withStallStage } from "./stall-clock.ts";

/** A deadline that fires later than this passed while Watchbill was stopped or frozen. */
const MISSED_AFTER = MINUTE;

/** Reminds the agent of a task with no progress or, after that, tells its owner. */
export function onStallDeadline(ctx: RuleContext, task: Task): void {
  const agent = task.assignee as Handle;
  const { down } = ctx.presenceOf(agent);
  if (!ctx.team.agents.has(agent)) {
    saveTask(ctx, task, "task.clock-stopped", `${agent} has left the roster`);
  } else if (task.stall?.stage === undefined) {
    const detail = down ? `no progress, and no reminder, since ${agent} is down` : `no progress: reminded ${agent}`;
    const reminded = saveTask(ctx, withStallStage(ctx, task, "reminded"), "task.no-progress", detail);
    if (!down) remindOfStall(ctx, reminded, agent);
  } else if (ctx.now - (stallDueAt(task) ?? ctx.now) > MISSED_AFTER) {
    const detail = `Watchbill was not running, so ${agent} has its time to give news again`;
    saveTask(ctx, withStallStage(ctx, task, "reminded"), "task.clock-extended", detail);
  } else {
    const agentDown = down && ctx.records.incidents.getOpen(down.incident);
    const incident = agentDown
      ? addToDownIncident(ctx, agentDown, task, task.priority === "P1")
      : sharedIncident(ctx, task, "stalled");
    saveStalled(ctx, task, incident);
  }
}

function remindOfStall(ctx: RuleContext, task: Task, agent: Handle): void {
  const { id, priority, room, message, stall } = task;
  const held = ctx.records.held.list(heldGroup.task(id)).findLast(({ by }) => by === agent);
  const text = [
    `${taskLabel(task)} (${priority}) has shown no progress since ${timeOf(ctx, stall?.since ?? ctx.now)}. Write `,
    code(`[REPORT: ${id} <news>]`),
    ", ",
    code(`[BLOCKED: ${id} <why>]`),
    " or ",
    code(`[DONE: ${id}]`),
    " by ",
    timeSpan(ctx, stallDueAt(task) ?? ctx.now),
    ", or your owner will be paged.",
    ...(held ? ["\n", ...questionOf(ctx, markAskedAgain(ctx, held))] : []),
  ];
  ctx.remind({ to: agent, room, about: [id], text, urgent: priority === "P1", replyTo: message });
}

function saveStalled(ctx: RuleContext, task: Task, incident: Incident): void {
  const reported = withIncident(withStallStage(ctx, task, "reported"), "stalled", incident);
  saveTask(ctx, reported, "task.stalled", `stalled: ${incident.id}`);
}

/** The owner knows that the agent is down, so only an `urgent` task, stalled or undelivered, pages again. */
export function addToDownIncident(ctx: RuleContext, down: Incident, task: Task, urgent: boolean): Incident {
  const line = `${task.stall ? "Stalled" : "Not delivered"}: ${taskLabel(task, 60)} (${task.priority})`;
  const isNamed = !down.details.includes(line) && (down.tasks.length < MOST_TASKS_NAMED || (urgent && !down.urgent));
  const incident = isNamed
    ? { ...down, tasks: [...new Set([...down.tasks, task.id])], details: [...down.details, line] }
    : down;
  ctx.journal(down.id, "incident.joined", line);
  return urgent
    ? addFault(ctx, incident, { parties: [task.assignee as Handle], urgent })
    : ctx.records.incidents.put(incident);
}

/** Moves the stalled tasks of an agent that has gone down into the incident `downId`, and ends their own. */
export function foldStalls(ctx: RuleContext, agent: Handle, downId: string): void {
  const { incidents, tasks } = ctx.records;
  const ended = new Set<Incident>();
  for (const task of tasks.list(taskGroup.inHand(agent))) {
    const stalled = incidents.getOpen(task.incidents?.stalled ?? "");
    if (stalled?.kind !== "stalled") continue;
    const urgent = task.priority === "P1" && stalled.status === "open" && stalled.snoozedUntil === undefined;
    saveStalled(ctx, task, addToDownIncident(ctx, incidents.getOpen(downId) as Incident, task, urgent));
    ended.add(stalled);
  }
  for (const stalled of ended) resolveIncident(ctx, stalled, { how: `${agent} is down, so this is part of ${downId}` });
}

/** Starts the task's time without progress again, which ends its stall. `why` follows the task's name. */
export function restartStallClock(ctx: RuleContext, task: Task, why: string, cause: Cause): void {
  const restarted = withStallStage(ctx, task, undefined);
  if (task.stall?.stage) saveTask(ctx, restarted, "task.progressed", why, cause);
  else ctx.records.tasks.put(restarted);
}

/** An agent that was down could not be reminded, so its late tasks get their whole time again. */
export function restartStallsOnReturn(ctx: RuleContext, agent: Handle, cause: Cause): void {
  for (const task of ctx.records.tasks.list(taskGroup.inHand(agent)))
    if (task.stall?.stage) restartStallClock(ctx, task, `has its whole time again, since ${agent} is back`, cause);
}
