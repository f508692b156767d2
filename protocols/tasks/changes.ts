import { hasInbox, recipients, seesOriginal } from "../delivery/sight.ts";
import type { Cause, Desk } from "../desk.ts";
import { incidentFor, resolveIncident } from "../incidents/lifecycle.ts";
import type { Reason } from "../journal.ts";
import { countFinished } from "../mirror/tally.ts";
import { isUnheard } from "../standups/earshot.ts";
import type { Handle, Instant, Team } from "../team.ts";
import { nextMidnight } from "../time/calendar.ts";
import { clipped, counted, listed, named, timeOf } from "../words.ts";
import { dropFromHeld } from "./held.ts";
import { watchPassing } from "./passing.ts";
import { addressees, isClosed, type Priority, type Task, type TaskFault, type TaskStatus, tasksOf } from "./task.ts";

const MOST_RECENT = 12;

export function responseLimit({ rules, timezone }: Team, priority: Priority, from: Instant): Instant | null {
  if (priority === "P1") return from + rules.respondP1;
  if (priority === "P2") return from + rules.respondP2;
  return priority === "P3" ? Math.max(nextMidnight(timezone, from), from + rules.respondP3AtLeast) : null;
}

/** A task that has no clock yet. Every key is present, since copying a record is several times quicker where it adds none. */
export function newTask(desk: Desk, task: Pick<Task, "title" | "from" | "room" | "createdAt"> & Partial<Task>): Task {
  return {
    id: desk.records.nextId("T"),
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
    context: undefined,
    asked: undefined,
    offeredTo: undefined,
    askedOf: undefined,
    remindAt: undefined,
    reminderHeld: undefined,
    delivery: undefined,
    stoppedAt: undefined,
    respondedAt: undefined,
    deadlineText: undefined,
    overdue: undefined,
    claimedAt: undefined,
    rivals: undefined,
    blocked: undefined,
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
    step: undefined,
    remarks: undefined,
    hinted: undefined,
    ...task,
  };
}

function responseClock(team: Team, task: Task, at: Instant): Pick<Task, "offeredAt" | "respondBy" | "remindAt"> {
  const respondBy = task.askedOf ? null : responseLimit(team, task.priority, at);
  const remindAt =
    respondBy !== null && addressees(task).length > 0 ? at + Math.floor((respondBy - at) / 2) : undefined;
  return { offeredAt: at, respondBy, remindAt };
}

/** The task with its whole response time ahead of it. */
export function restarted({ team, now }: Desk, task: Task): Task {
  return { ...task, ...responseClock(team, task, now), stoppedAt: undefined };
}

export function postponed(task: Task, by: number): Task {
  return { ...task, respondBy: task.respondBy && task.respondBy + by, remindAt: task.remindAt && task.remindAt + by };
}

/** The task as an offer whose response clock starts at `at`, or once the offer can be seen. */
export function offered(team: Team, task: Task, at: Instant): Task {
  const { respondBy, remindAt } = responseClock(team, task, at);
  return {
    ...task,
    status: "offered",
    offeredAt: at,
    respondBy,
    remindAt,
    awaiting: respondBy !== null,
    delivery: respondBy === null ? undefined : "new",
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
  };
}

/** The task after a response at `at`. One that was late counts as late, though no clock fired while we were away. */
export function answered(task: Task, at: Instant): Task {
  const late = task.awaiting && task.stoppedAt === undefined && task.respondBy !== null && at > task.respondBy;
  const respondedAt = task.respondedAt ?? at;
  return {
    ...task,
    awaiting: false,
    remindAt: undefined,
    reminderHeld: undefined,
    respondedAt,
    breached: task.breached || late,
  };
}

export function closed(task: Task, status: TaskStatus, at: Instant, outcome: string): Task {
  return {
    ...task,
    awaiting: false,
    remindAt: undefined,
    blocked: undefined,
    parked: undefined,
    status,
    closedAt: at,
    outcome: clipped(outcome, 500) || undefined,
  };
}

/** A new offer with its `delivery`. Its clock starts when it was written only for an agent who could read it then. */
function located(desk: Desk, task: Task, reason: Reason, cause: Cause | undefined): Task {
  const { records, team, now } = desk;
  const readers = recipients(desk, task);
  // An owner's command is not addressed to the agent, who learns of it from a notice.
  const message = reason === "task.assigned" ? undefined : records.messages.open(cause?.message ?? "");
  if (readers.some((handle) => seesOriginal(desk, handle, message))) return { ...task, delivery: undefined };
  if (!readers.some((handle) => hasInbox(team, handle))) {
    desk.pendingHandoffs.add(task.id);
    return restarted(desk, { ...task, delivery: "pending" });
  }
  if (!records.uptime.open("team")) records.uptime.put({ id: "team", at: now });
  const inInbox = { ...task, delivery: "inbox" } as const;
  const goesOn = task.offeredAt === now || task.offeredAt === records.tasks.open(task.id)?.offeredAt;
  return goesOn ? inInbox : restarted(desk, inInbox);
}

/**
 * Stops or restarts the response clock. It stands still while the task is parked, the offer has reached nobody, or
 * nobody who could answer is heard.
 */
export function paced(desk: Desk, task: Task): Task {
  const waitingOn = addressees(task);
  const deaf = (handles: Iterable<Handle>): boolean => {
    for (const handle of handles) if (!isUnheard(desk, handle)) return false;
    return true;
  };
  const stop =
    task.awaiting &&
    (task.parked !== undefined ||
      task.delivery === "pending" ||
      deaf(waitingOn.length > 0 ? waitingOn : desk.team.agents.keys()));
  if (stop === (task.stoppedAt !== undefined)) return task;
  if (task.stoppedAt === undefined) return { ...task, stoppedAt: desk.now };
  // A wall clock that was set back meanwhile must not bring the limit forward.
  const lost = task.awaiting ? Math.max(0, desk.now - task.stoppedAt) : 0;
  return { ...postponed(task, lost), stoppedAt: undefined };
}

/** Whether the fault that made the task join an incident still holds. */
const PERSISTS: Record<TaskFault, (task: Task, before: Task | undefined) => boolean> = {
  breach: (task, before) => task.respondedAt === undefined && task.offeredAt === before?.offeredAt,
  overdue: (task) => task.overdue === true,
  blocked: (task) => task.blocked !== undefined,
  undelivered: (task, before) => task.awaiting && task.delivery === "pending" && task.offeredAt === before?.offeredAt,
};

/** Stores a change to a task with its reason, and ends the incidents whose cause the change removed. */
export function saveTask(desk: Desk, draft: Task, reason: Reason, detail: string, cause?: Cause): Task {
  const { records } = desk;
  const changed = draft.delivery === "new" ? located(desk, draft, reason, cause) : draft;
  const before = changed.incidents && records.tasks.open(changed.id);
  const over = isClosed(changed.status);
  const held = changed.incidents ? (Object.entries(changed.incidents) as [TaskFault, string][]) : [];
  const left = held.filter(([fault]) => over || !PERSISTS[fault](changed, before));
  const kept = held.filter((entry) => !left.includes(entry));
  const incidents = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  const task = records.tasks.put(paced(desk, left.length > 0 ? { ...changed, incidents } : changed));
  desk.note(task.id, reason, detail, cause);
  watchPassing(desk, task, reason, cause);
  if (over || task.offeredAt === desk.now) dropFromHeld(desk, task.id);

  for (const [, id] of left) leave(desk, id, `${named(task, 60)} ${detail}`, cause);
  if (before?.priority === "P1" && task.priority !== "P1")
    for (const [, id] of kept) ease(desk, id, `${named(task, 60)} ${detail}`, cause);
  if (over) {
    const contest = incidentFor(desk, `claim ${task.id}`);
    if (contest) resolveIncident(desk, contest, { how: `${named(task, 60)} ${detail}` }, cause);
    remember(desk, task);
    if (task.status === "done") countFinished(desk, task);
  }
  return task;
}

function leave(desk: Desk, id: string, how: string, cause: Cause | undefined): void {
  const { incidents, tasks } = desk.records;
  const incident = incidents.open(id);
  if (!incident) return;
  const [critical] = tasks.list(tasksOf.criticalIn(id), 1);
  const [worst] = critical ? [critical] : tasks.list(tasksOf.incident(id), 1);
  if (!worst) return resolveIncident(desk, incident, { how }, cause);
  incidents.put({ ...incident, ...faultWords(desk, worst, tasks.count(tasksOf.incident(id)) - 1), link: worst.link });
  ease(desk, id, how, cause);
}

/** Takes an incident off the ladder once no P1 is left in it. */
function ease(desk: Desk, id: string, how: string, cause: Cause | undefined): void {
  const { incidents, tasks } = desk.records;
  const incident = incidents.open(id);
  if (!incident?.urgent || tasks.count(tasksOf.criticalIn(id)) > 0) return;
  incidents.put({ ...incident, urgent: false, climb: undefined });
  desk.note(id, "incident.eased", `no longer urgent: ${how}`, cause);
}

function remember({ records, now }: Desk, task: Task): void {
  const entry = {
    id: task.id,
    title: clipped(task.title, 120),
    claim: task.claim && clipped(task.claim, 80),
    at: task.closedAt ?? now,
  };
  for (const id of new Set([task.from, task.assignee ?? task.from])) {
    const earlier = records.recentlyClosed.open(id)?.tasks.filter((each) => each.id !== task.id) ?? [];
    records.recentlyClosed.put({ id, tasks: [entry, ...earlier.slice(0, MOST_RECENT - 1)] });
  }
}

/** What an incident says of `task`, which is undelivered or else unanswered, where `others` more are in it. */
export function faultWords(desk: Desk, task: Task, others: number): { summary: string; details: string[] } {
  if (task.delivery === "pending") {
    const whom = listed(addressees(task), "or") || "any agent";
    return {
      summary: `Watchbill has not been able to deliver ${named(task)} (${task.priority}, from ${task.from}) to ${whom}`,
      details: [
        "No agent is at fault, and the response clock has not started. Tell the agent yourself, or use /assign.",
        ...(others > 0 ? [`Also undelivered: ${counted(others, "other task")}`] : []),
      ],
    };
  }
  const what = `${named(task)} (${task.priority}, from ${task.from}), due ${timeOf(desk, task.respondBy ?? desk.now)}`;
  return {
    summary: task.assignee ? `${task.assignee} has not answered ${what}` : `Nobody has taken ${what}`,
    details: others > 0 ? [`Also unanswered: ${counted(others, "other task")}`] : [],
  };
}
