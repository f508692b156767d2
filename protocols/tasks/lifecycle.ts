import { isUnreachable, seesOriginal } from "../context/availability.ts";
import { taskLabel, truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { type Handle, hasInbox, type Team } from "../core/team.ts";
import { findIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { countFinished } from "../notifications/digest-counts.ts";
import { isInboxFull } from "../notifications/inbox-overflow.ts";
import { inboxEntryId } from "../records/inbox.ts";
import type { Reason } from "../records/journal.ts";
import {
  addresseesOf,
  DECLINED_LATELY,
  isClosed,
  type Priority,
  type Task,
  type TaskFault,
  type TaskStatus,
  taskGroup,
} from "../records/task.ts";
import { recordTaskChange } from "../statistics/tasks.ts";
import { journalTaskStep } from "../statistics/work-journal.ts";
import { nextMidnight } from "../time/calendar.ts";
import { SECOND } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import { describeFault } from "./describe-fault.ts";
import { passOnHandoffFiles } from "./handoff-files.ts";
import { dropFromHeld } from "./held-statements.ts";
import { offerRecipients } from "./offers.ts";
import { countPass } from "./pass-loops.ts";
import { withStallSynced } from "./stall-clock.ts";

const MOST_RECENT = 12;

export function responseLimit({ rules, timezone }: Team, priority: Priority, from: Instant): Instant | null {
  if (priority === "P1") return from + rules.respondP1;
  if (priority === "P2") return from + rules.respondP2;
  return priority === "P3" ? Math.max(nextMidnight(timezone, from), from + rules.respondP3AtLeast) : null;
}

/** A task that has no clock yet. Every key is present, since copying a record is several times quicker where it adds none. */
export function newTask(
  ctx: RuleContext,
  task: Pick<Task, "title" | "from" | "room" | "createdAt"> & Partial<Task>,
): Task {
  return {
    id: ctx.records.nextId("T"),
    assignee: null,
    priority: "P3",
    status: "offered",
    offeredAt: task.createdAt,
    respondBy: null,
    awaiting: false,
    breached: false,
    deadline: null,
    message: undefined,
    link: undefined,
    passedBy: undefined,
    undo: undefined,
    context: undefined,
    asked: undefined,
    offeredTo: undefined,
    askedOf: undefined,
    remindAt: undefined,
    reminderHeld: undefined,
    delivery: undefined,
    obstacle: undefined,
    stoppedAt: undefined,
    respondedAt: undefined,
    deadlineText: undefined,
    overdue: undefined,
    claimedAt: undefined,
    rivals: undefined,
    blocked: undefined,
    waitsFor: undefined,
    readyAt: undefined,
    ownPriority: undefined,
    stall: undefined,
    parked: undefined,
    forCheck: undefined,
    needsReview: undefined,
    reviewer: undefined,
    reviewDeclinedBy: undefined,
    incidents: undefined,
    closedAt: undefined,
    closedBy: undefined,
    outcome: undefined,
    claim: undefined,
    claimIsGuess: undefined,
    step: undefined,
    remarks: undefined,
    hinted: undefined,
    ...task,
  };
}

function responseClock(team: Team, task: Task, at: Instant): Pick<Task, "offeredAt" | "respondBy" | "remindAt"> {
  const respondBy = task.askedOf || task.waitsFor ? null : responseLimit(team, task.priority, at);
  const remindAt =
    respondBy !== null && addresseesOf(task).length > 0 ? at + Math.floor((respondBy - at) / 2) : undefined;
  return { offeredAt: at, respondBy, remindAt };
}

/**
 * The task with its whole response time ahead of it. Where a message has just ended its wait, the clock counts from
 * that message, as it does from a handoff, and not from the moment later at which the message had settled.
 */
export function withClockRestarted({ team, now }: RuleContext, task: Task): Task {
  const { readyAt = now } = task;
  const isJustReady = readyAt <= now && now - readyAt <= team.rules.settle + SECOND;
  return { ...task, ...responseClock(team, task, isJustReady ? readyAt : now), stoppedAt: undefined };
}

export function withClockExtended(task: Task, by: number): Task {
  return { ...task, respondBy: task.respondBy && task.respondBy + by, remindAt: task.remindAt && task.remindAt + by };
}

/** The task as an offer whose response clock starts at `at`, or once the offer can be seen. */
export function asOffered(team: Team, task: Task, at: Instant): Task {
  const { respondBy, remindAt } = responseClock(team, task, at);
  return {
    ...task,
    status: "offered",
    offeredAt: at,
    respondBy,
    remindAt,
    awaiting: respondBy !== null,
    delivery: respondBy === null ? undefined : "new",
    obstacle: undefined,
    reminderHeld: undefined,
    stoppedAt: undefined,
    respondedAt: undefined,
    claimedAt: undefined,
    rivals: undefined,
    blocked: undefined,
    reviewer: undefined,
    closedAt: undefined,
    closedBy: undefined,
    outcome: undefined,
    hinted: undefined,
    claim: task.claimIsGuess ? undefined : task.claim,
    claimIsGuess: undefined,
  };
}

/** The task after a response at `at`. One that was late counts as late, though no clock fired while Watchbill was stopped. */
export function asAnswered(task: Task, at: Instant): Task {
  const late = task.awaiting && task.stoppedAt === undefined && task.respondBy !== null && at > task.respondBy;
  const respondedAt = task.respondedAt ?? Math.max(at, task.offeredAt);
  return {
    ...task,
    awaiting: false,
    remindAt: undefined,
    reminderHeld: undefined,
    respondedAt,
    breached: task.breached || late,
  };
}

export function asClosed(task: Task, status: TaskStatus, at: Instant, outcome: string): Task {
  return {
    ...task,
    awaiting: false,
    remindAt: undefined,
    blocked: undefined,
    waitsFor: undefined,
    priority: task.ownPriority ?? task.priority,
    ownPriority: undefined,
    parked: undefined,
    status,
    closedAt: at,
    outcome: truncate(outcome, 500) || undefined,
  };
}

/** A new offer with its `delivery`. Its clock starts when it was written only for an agent who could read it then. */
function withDelivery(ctx: RuleContext, task: Task, reason: Reason, cause: Cause | undefined): Task {
  const { records, team, now } = ctx;
  const readers = offerRecipients(ctx, task);
  // An owner's command is not addressed to the agent, who learns of it from a notice.
  const message = reason === "task.assigned" ? undefined : records.messages.getOpen(cause?.message ?? "");
  if (readers.some((handle) => seesOriginal(ctx, handle, message))) {
    const heardAt = task.offeredAt === message?.chat?.changedAt ? message.chat.heardAt : undefined;
    return { ...task, ...(heardAt !== undefined && responseClock(team, task, heardAt)), delivery: undefined };
  }
  const fitsInbox = (handle: Handle): boolean =>
    hasInbox(team, handle) &&
    (!isInboxFull(ctx, handle) || records.inbox.getOpen(inboxEntryId(handle, task.message ?? "")) !== undefined);
  if (!readers.some(fitsInbox)) {
    ctx.pendingHandoffs.add(task.id);
    return withClockRestarted(ctx, {
      ...task,
      delivery: "pending",
      ...(readers.some((handle) => hasInbox(team, handle)) && { obstacle: "full-inbox" }),
    });
  }
  if (!records.uptime.getOpen("team")) records.uptime.put({ id: "team", at: now });
  const inInbox = { ...task, delivery: "inbox" } as const;
  const goesOn = task.offeredAt === now || task.offeredAt === records.tasks.getOpen(task.id)?.offeredAt;
  return goesOn ? inInbox : withClockRestarted(ctx, inInbox);
}

/**
 * Stops or restarts the response clock. It stands still while the task is parked, the offer has reached nobody, or
 * nobody who could answer can be reached.
 */
export function withClockSynced(ctx: RuleContext, task: Task): Task {
  const waitingOn = addresseesOf(task);
  const areUnreachable = (handles: Iterable<Handle>): boolean => {
    for (const handle of handles) if (!isUnreachable(ctx, handle)) return false;
    return true;
  };
  const stop =
    task.awaiting &&
    (task.parked !== undefined ||
      task.delivery === "pending" ||
      areUnreachable(waitingOn.length > 0 ? waitingOn : ctx.team.agents.keys()));
  if (stop === (task.stoppedAt !== undefined)) return task;
  if (task.stoppedAt === undefined) return { ...task, stoppedAt: ctx.now };
  // A wall clock that was set back meanwhile must not bring the limit forward.
  const lost = task.awaiting ? Math.max(0, ctx.now - task.stoppedAt) : 0;
  return { ...withClockExtended(task, lost), stoppedAt: undefined };
}

/** Whether the fault that made the task join an incident still holds. */
const PERSISTS: Record<TaskFault, (task: Task, before: Task | undefined) => boolean> = {
  breach: (task, before) => task.respondedAt === undefined && task.offeredAt === before?.offeredAt,
  overdue: (task) => task.overdue === true,
  blocked: (task) => task.blocked !== undefined && (!task.waitsFor || task.blocked.owners !== undefined),
  stalled: (task) => task.stall?.stage !== undefined,
  undelivered: (task, before) => task.awaiting && task.delivery === "pending" && task.offeredAt === before?.offeredAt,
};

/** Stores a change to a task with its reason, and ends the incidents whose cause the change removed. */
export function saveTask(ctx: RuleContext, draft: Task, reason: Reason, detail: string, cause?: Cause): Task {
  const { records } = ctx;
  const before = records.tasks.getOpen(draft.id);
  const delivered = draft.delivery === "new" ? withDelivery(ctx, draft, reason, cause) : draft;
  const changed = withStallSynced(ctx, delivered, before);
  const over = isClosed(changed.status);
  const held = changed.incidents ? (Object.entries(changed.incidents) as [TaskFault, string][]) : [];
  const left = held.filter(([fault]) => over || !PERSISTS[fault](changed, before));
  const kept = held.filter((entry) => !left.includes(entry));
  const incidents = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  const task = records.tasks.put(withClockSynced(ctx, left.length > 0 ? { ...changed, incidents } : changed));
  ctx.journal(task.id, reason, detail, cause);
  journalTaskStep(ctx, before, task);
  if (before) recordTaskChange(ctx, before, draft, reason, cause);
  countPass(ctx, task, before, reason, cause);
  if (!over) passOnHandoffFiles(ctx, task, before, cause);
  if (over || task.offeredAt === ctx.now) dropFromHeld(ctx, task.id);

  for (const [, id] of left) leaveIncident(ctx, id, `${taskLabel(task, 60)} ${detail}`, cause);
  if (before?.priority === "P1" && task.priority !== "P1")
    for (const [, id] of kept) lowerUrgency(ctx, id, `${taskLabel(task, 60)} ${detail}`, cause);
  if (over) {
    const contest = findIncident(ctx, `claim ${task.id}`);
    if (contest) resolveIncident(ctx, contest, { how: `${taskLabel(task, 60)} ${detail}` }, cause);
    rememberClosed(ctx, task);
    if (task.status === "done") countFinished(ctx, task);
  }
  return task;
}

/** As `saveTask`, for a change that a member's message makes. */
export function changeTask({ ctx, cause }: MessageContext, draft: Task, reason: Reason, detail: string): Task {
  return saveTask(ctx, draft, reason, detail, cause);
}

function leaveIncident(ctx: RuleContext, id: string, how: string, cause: Cause | undefined): void {
  const { incidents, tasks } = ctx.records;
  const incident = incidents.getOpen(id);
  if (!incident) return;
  // The incident of an agent that is down lasts until the agent is back, whatever becomes of its tasks.
  if (incident.kind === "agent-down") return lowerUrgency(ctx, id, how, cause);
  const [critical] = tasks.list(taskGroup.criticalIn(id), 1);
  const [worst] = critical ? [critical] : tasks.list(taskGroup.incident(id), 1);
  if (!worst) return resolveIncident(ctx, incident, { how }, cause);
  incidents.put({
    ...incident,
    ...describeFault(ctx, worst, tasks.count(taskGroup.incident(id)) - 1),
    link: worst.link,
  });
  lowerUrgency(ctx, id, how, cause);
}

/** Makes an incident normal once no P1 is left in it. */
function lowerUrgency(ctx: RuleContext, id: string, how: string, cause: Cause | undefined): void {
  const { incidents, tasks } = ctx.records;
  const incident = incidents.getOpen(id);
  if (!incident?.urgent || tasks.count(taskGroup.criticalIn(id)) > 0) return;
  incidents.put({ ...incident, urgent: false, climb: undefined });
  ctx.journal(id, "incident.eased", `no longer urgent: ${how}`, cause);
}

function rememberClosed({ records, now }: RuleContext, task: Task): void {
  const entry = {
    id: task.id,
    title: truncate(task.title, 120),
    claim: task.claim && truncate(task.claim, 80),
    at: task.closedAt ?? now,
  };
  const lists = new Set([task.from, task.assignee ?? task.from, task.passedBy ?? task.from]);
  if (task.status === "declined") lists.add(DECLINED_LATELY);
  for (const id of lists) {
    const earlier = records.recentlyClosed.getOpen(id)?.tasks.filter((each) => each.id !== task.id) ?? [];
    records.recentlyClosed.put({ id, tasks: [entry, ...earlier.slice(0, MOST_RECENT - 1)] });
  }
}
