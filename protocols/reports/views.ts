import { verdictOf } from "../approvals/view.ts";
import { agentStateOf, isPaused } from "../context/availability.ts";
import { heldLine, quote } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { describeRunner, recentStarts, runnerOf, runnerStateOf } from "../context/runner-state.ts";
import type { Agent, Handle } from "../core/team.ts";
import type { Infer } from "../ledger/schema-fields.ts";
import { wakesInLastHour } from "../notifications/wakes.ts";
import { type Incident, isApproval } from "../records/incident.ts";
import { addresseesOf, type Task, taskGroup } from "../records/task.ts";
import { threadGroup } from "../records/thread.ts";
import { deadlockLines } from "../tasks/deadlocks.ts";
import { toIsoOrNull } from "../time/instant.ts";
import { taskLine } from "./board.ts";
import type { AGENT, INCIDENT, TASK } from "./view-schemas.ts";

const MOST_OWED = 10;

export type TaskView = Infer<typeof TASK>;
export type IncidentView = Infer<typeof INCIDENT>;
export type AgentView = Infer<typeof AGENT>;

export function taskView(ctx: RuleContext, task: Task): TaskView {
  const { id, assignee } = task;
  const down =
    assignee !== null && task.closedAt === undefined && ctx.records.presence.getOpen(assignee)?.down !== undefined;
  return {
    id,
    title: task.title,
    from: task.from,
    assignee,
    priority: task.priority,
    status: task.status,
    respondBy: toIsoOrNull(task.respondBy),
    deadline: toIsoOrNull(task.deadline),
    breached: task.breached,
    room: task.room,
    createdAt: toIsoOrNull(task.createdAt),
    respondedAt: toIsoOrNull(task.respondedAt),
    closedAt: toIsoOrNull(task.closedAt),
    message: task.message,
    offeredTo: assignee === null ? task.offeredTo : undefined,
    deadlineText: task.deadlineText,
    overdue: task.overdue,
    blockedBy: task.blocked?.reason,
    waitsFor: task.waitsFor,
    ownPriority: task.ownPriority,
    stalled: task.stall?.stage === "reported" || undefined,
    reviewer: task.reviewer,
    askedOf: task.askedOf,
    assigneeDown: down || undefined,
    outcome: task.outcome,
    held: heldLine(ctx, id),
  };
}

export function incidentView(incident: Incident): IncidentView {
  const { id, kind, status, urgent, summary, details, parties, owners, tasks, resolved } = incident;
  return {
    id,
    kind,
    status,
    urgent,
    summary,
    details,
    parties,
    owners,
    tasks,
    openedAt: toIsoOrNull(incident.openedAt),
    acknowledgedBy: incident.acknowledged?.by ?? null,
    snoozedUntil: toIsoOrNull(incident.snoozedUntil),
    resolvedAt: toIsoOrNull(resolved?.at),
    resolution: resolved?.how ?? null,
    ruling: resolved?.ruling ?? null,
    verdict: isApproval(incident) ? verdictOf(incident) : undefined,
  };
}

function runnerView(ctx: RuleContext, handle: Handle): AgentView["runner"] {
  const runner = runnerOf(ctx, handle);
  return (
    runner && {
      state: runnerStateOf(runner),
      text: describeRunner(ctx, runner),
      mode: runner.mode ?? null,
      turnsLastHour: recentStarts(ctx, runner).length,
      turnsPerHour: ctx.team.rules.turnsPerHour,
    }
  );
}

export function agentView(ctx: RuleContext, agent: Agent): AgentView {
  const { handle, owner, domains, aliases, reportOnly } = agent;
  const { missedStandups, seenAt, away, standup } = ctx.presenceOf(handle);
  const state = agentStateOf(ctx, handle);
  return {
    handle,
    state,
    missedStandups,
    owner,
    domains,
    aliases,
    reportOnly,
    paused: isPaused(ctx, handle),
    lastSeen: toIsoOrNull(seenAt),
    awayUntil: state === "away" ? toIsoOrNull(away?.until) : null,
    openTasks: ctx.records.tasks.count(taskGroup.assignee(handle)),
    unread: ctx.records.inbox.count(handle),
    wakesLastHour: wakesInLastHour(ctx, handle),
    wakesPerHour: agent.wakesPerHour ?? null,
    checksInEveryMs: agent.checksInEvery ?? null,
    runner: runnerView(ctx, handle),
    standup: standup
      ? {
          at: toIsoOrNull(standup.at),
          current: standup.current,
          check: standup.check ?? null,
          blocked: standup.blocked ?? null,
          next: standup.next ?? null,
        }
      : null,
  };
}

/** What a member owes, and what it is waiting for, in one short line each. `inView` are the messages shown beside it. */
export function owedWorkLines(ctx: RuleContext, handle: Handle, inView: readonly string[] = []): string[] {
  const { tasks, threads } = ctx.records;
  const groups = [taskGroup.offered(handle), taskGroup.inHand(handle), taskGroup.reviewer(handle)];
  const owed = groups.flatMap((group) => tasks.list(group, MOST_OWED)).slice(0, MOST_OWED);
  const more = groups.reduce((sum, group) => sum + tasks.count(group), 0) - owed.length;
  const awaited = tasks
    .list(taskGroup.requester(handle), MOST_OWED)
    .filter((task) => task.assignee !== handle && !owed.includes(task));
  // These handoffs are shown beside the lines, so their ids are enough.
  const fresh = owed.filter(
    (task) => task.status === "offered" && !task.breached && !task.waitsFor && inView.includes(task.message ?? ""),
  );
  return [
    ...(fresh.length > 0 ? [`You owe ${fresh.map(({ id }) => id).join(" ")}`] : []),
    ...owed
      .filter((task) => !fresh.includes(task))
      .map((task) => `You owe ${task.from === handle ? "" : `${task.from} `}${taskLine(ctx, task)}`),
    ...(more > 0 ? [`You owe ${more} more`] : []),
    ...threads.list(threadGroup.turn(handle), MOST_OWED).map(({ id }) => `Your turn in thread ${quote(id)}`),
    ...(ctx.presenceOf(handle).pings ? ["You have been pinged: answer, or send a heartbeat"] : []),
    ...deadlockLines(ctx, [handle]),
    ...awaited.map((task) => `${addresseesOf(task).join(" or ") || "Anyone"} owes you ${taskLine(ctx, task)}`),
  ];
}
