import { threadsOf } from "./conversations/talk.ts";
import { isPaused, wakesInLastHour } from "./conversations/wakes.ts";
import type { Desk } from "./desk.ts";
import type { Incident, IncidentKind, IncidentStatus } from "./incidents/incident.ts";
import { taskLine } from "./mirror/board.ts";
import { agentState } from "./standups/earshot.ts";
import { heldLine } from "./tasks/held.ts";
import { addressees, type Priority, type Task, type TaskStatus, tasksOf } from "./tasks/task.ts";
import { deadlocks } from "./tasks/waits.ts";
import type { Agent, Handle } from "./team.ts";
import { isoOrNull } from "./time/iso.ts";
import { quoted } from "./words.ts";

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

export function taskView(desk: Desk, task: Task): TaskView {
  const { records } = desk;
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
  const down = assignee !== null && task.closedAt === undefined && records.presence.open(assignee)?.down !== undefined;
  return {
    id,
    title,
    from,
    assignee,
    priority,
    status,
    respondBy: isoOrNull(task.respondBy),
    deadline: isoOrNull(task.deadline),
    breached,
    room,
    createdAt: isoOrNull(task.createdAt),
    respondedAt: isoOrNull(task.respondedAt),
    closedAt: isoOrNull(task.closedAt),
    message,
    offeredTo: assignee === null ? task.offeredTo : undefined,
    deadlineText,
    overdue,
    blockedBy: task.blocked?.reason,
    reviewer,
    askedOf,
    assigneeDown: down || undefined,
    outcome,
    held: heldLine(desk, id),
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
    openedAt: isoOrNull(incident.openedAt),
    acknowledgedBy: incident.acknowledged?.by ?? null,
    snoozedUntil: isoOrNull(incident.snoozedUntil),
    resolvedAt: isoOrNull(resolved?.at),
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

export function agentView(desk: Desk, agent: Agent): AgentView {
  const { handle, owner, domains, aliases, reportOnly } = agent;
  const { missedStandups, seenAt, away, standup } = desk.presence(handle);
  const state = agentState(desk, handle);
  return {
    handle,
    state,
    missedStandups,
    owner,
    domains,
    aliases,
    reportOnly,
    paused: isPaused(desk, handle),
    lastSeen: isoOrNull(seenAt),
    awayUntil: state === "away" ? isoOrNull(away?.until) : null,
    openTasks: desk.records.tasks.count(tasksOf.assignee(handle)),
    unread: desk.records.mail.count(handle),
    wakesLastHour: wakesInLastHour(desk, handle),
    wakesPerHour: agent.wakesPerHour ?? null,
    checksInEveryMs: agent.checksInEvery ?? null,
    standup: standup
      ? {
          at: isoOrNull(standup.at),
          current: standup.current,
          check: standup.check ?? null,
          blocked: standup.blocked ?? null,
          next: standup.next ?? null,
        }
      : null,
  };
}

/** What a member owes, and what it is waiting for, a terse line each. `inView` are the messages shown beside it. */
export function owing(desk: Desk, handle: Handle, inView: readonly string[] = []): string[] {
  const { tasks, threads } = desk.records;
  const groups = [tasksOf.offered(handle), tasksOf.inHand(handle), tasksOf.reviewer(handle)];
  const owed = groups.flatMap((group) => tasks.list(group, MOST_OWED)).slice(0, MOST_OWED);
  const more = groups.reduce((sum, group) => sum + tasks.count(group), 0) - owed.length;
  const awaited = tasks
    .list(tasksOf.requester(handle), MOST_OWED)
    .filter((task) => task.assignee !== handle && !owed.includes(task));
  // The reader has these handoffs before it, so their ids are enough.
  const fresh = owed.filter(
    (task) => task.status === "offered" && !task.breached && inView.includes(task.message ?? ""),
  );
  return [
    ...(fresh.length > 0 ? [`You owe ${fresh.map(({ id }) => id).join(" ")}`] : []),
    ...owed
      .filter((task) => !fresh.includes(task))
      .map((task) => `You owe ${task.from === handle ? "" : `${task.from} `}${taskLine(desk, task)}`),
    ...(more > 0 ? [`You owe ${more} more`] : []),
    ...threads.list(threadsOf.turn(handle), MOST_OWED).map(({ id }) => `Your turn in thread ${quoted(id)}`),
    ...(desk.presence(handle).pings ? ["You have been pinged: answer, or send a heartbeat"] : []),
    ...deadlocks(desk, [handle]),
    ...awaited.map((task) => `${addressees(task).join(" or ") || "Anyone"} owes you ${taskLine(desk, task)}`),
  ];
}
