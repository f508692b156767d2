import { agentStateOf, isPaused } from "../context/availability.ts";
import { heldLine, quote } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Agent, Handle } from "../core/team.ts";
import { wakesInLastHour } from "../notifications/wakes.ts";
import type { Incident, IncidentKind, IncidentStatus } from "../records/incident.ts";
import { addresseesOf, type Priority, type Task, type TaskStatus, taskGroup } from "../records/task.ts";
import { threadGroup } from "../records/thread.ts";
import { deadlockLines } from "../tasks/deadlocks.ts";
import { toIsoOrNull } from "../time/instant.ts";
import { taskLine } from "./board.ts";

const MOST_OWED = 10;

export interface TaskView {
  readonly id: string;
  readonly title: string;
  readonly from: Handle;
  readonly assignee: Handle | null;
  readonly priority: Priority;
  readonly status: TaskStatus;
  readonly respondBy: string | null;
  readonly deadline: string | null;
  readonly breached: boolean;
  readonly room: string;
  readonly createdAt: string | null;
  readonly respondedAt: string | null;
  readonly closedAt: string | null;
  /** The handoff, which holds the whole context. */
  readonly message?: string | undefined;
  readonly offeredTo?: readonly Handle[] | undefined;
  readonly deadlineText?: string | undefined;
  readonly overdue?: boolean | undefined;
  readonly blockedBy?: string | undefined;
  readonly reviewer?: Handle | undefined;
  /** The report-only agent that a peer asked. */
  readonly askedOf?: Handle | undefined;
  readonly assigneeDown?: boolean | undefined;
  readonly outcome?: string | undefined;
  /** Says which statement is held on it, until its sender answers a question. */
  readonly held?: string | undefined;
}

export function taskView(ctx: RuleContext, task: Task): TaskView {
  const { records } = ctx;
  const {
    id,
    title,
    from,
    assignee,
    priority,
    status,
    breached,
    room,
    message,
    deadlineText,
    overdue,
    reviewer,
    askedOf,
    outcome,
  } = task;
  const down =
    assignee !== null && task.closedAt === undefined && records.presence.getOpen(assignee)?.down !== undefined;
  return {
    id,
    title,
    from,
    assignee,
    priority,
    status,
    respondBy: toIsoOrNull(task.respondBy),
    deadline: toIsoOrNull(task.deadline),
    breached,
    room,
    createdAt: toIsoOrNull(task.createdAt),
    respondedAt: toIsoOrNull(task.respondedAt),
    closedAt: toIsoOrNull(task.closedAt),
    message,
    offeredTo: assignee === null ? task.offeredTo : undefined,
    deadlineText,
    overdue,
    blockedBy: task.blocked?.reason,
    reviewer,
    askedOf,
    assigneeDown: down || undefined,
    outcome,
    held: heldLine(ctx, id),
  };
}

export interface IncidentView {
  readonly id: string;
  readonly kind: IncidentKind;
  readonly status: IncidentStatus;
  readonly urgent: boolean;
  readonly summary: string;
  readonly details: readonly string[];
  readonly parties: readonly Handle[];
  readonly owners: readonly Handle[];
  readonly tasks: readonly string[];
  readonly openedAt: string | null;
  readonly acknowledgedBy: Handle | null;
  readonly snoozedUntil: string | null;
  readonly resolvedAt: string | null;
  readonly resolution: string | null;
  readonly ruling: string | null;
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
  };
}

export interface AgentView {
  readonly handle: Handle;
  readonly state: "up" | "away" | "down";
  readonly missedStandups: number;
  readonly owner: Handle;
  readonly domains: readonly string[];
  readonly aliases: readonly string[];
  readonly reportOnly: boolean;
  readonly paused: boolean;
  readonly lastSeen: string | null;
  readonly awayUntil: string | null;
  readonly openTasks: number;
  readonly unread: number;
  readonly wakesLastHour: number;
  /** Null where it has no doorbell. */
  readonly wakesPerHour: number | null;
  readonly checksInEveryMs: number | null;
  readonly standup: {
    readonly at: string | null;
    readonly current: string;
    readonly check: string | null;
    readonly blocked: string | null;
    readonly next: string | null;
  } | null;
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

/** What a member owes, and what it is waiting for, a terse line each. `inView` are the messages shown beside it. */
export function owedWorkLines(ctx: RuleContext, handle: Handle, inView: readonly string[] = []): string[] {
  const { tasks, threads } = ctx.records;
  const groups = [taskGroup.offered(handle), taskGroup.inHand(handle), taskGroup.reviewer(handle)];
  const owed = groups.flatMap((group) => tasks.list(group, MOST_OWED)).slice(0, MOST_OWED);
  const more = groups.reduce((sum, group) => sum + tasks.count(group), 0) - owed.length;
  const awaited = tasks
    .list(taskGroup.requester(handle), MOST_OWED)
    .filter((task) => task.assignee !== handle && !owed.includes(task));
  // The reader has these handoffs before it, so their ids are enough.
  const fresh = owed.filter(
    (task) => task.status === "offered" && !task.breached && inView.includes(task.message ?? ""),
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
