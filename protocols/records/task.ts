import { z } from "zod";
import type { Handle } from "../core/team.ts";
import { soonest } from "../ledger/ledger.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { perMember } from "./group-names.ts";
import { isClosed, PRIORITIES, TASK_STATUSES } from "./task-status.ts";

export { isClosed, PRIORITIES, type Priority, TASK_STATUSES, type TaskStatus } from "./task-status.ts";

const TASK_FAULTS = ["breach", "overdue", "blocked", "undelivered", "stalled"] as const;
export type TaskFault = (typeof TASK_FAULTS)[number];

const blockedSchema = z.object({
  reason: z.string(),
  since: instantField,
  pageAt: instantField.optional(),
  /** The agents that the reason names, directly or through the ids of their tasks. */
  on: z.array(handleField).optional(),
  /** The blockers that the reason names. */
  tasks: z.array(z.string()).optional(),
  /** The owners that the reason names. */
  owners: z.array(handleField).optional(),
});

/** What a handoff has overwritten, where it was only likely to mean this task. */
const undoSchema = z.object({
  /** The handoff's sender, who alone can undo it. */
  by: handleField,
  title: z.string(),
  priority: z.enum(PRIORITIES),
  context: z.string().optional(),
  deadline: instantField.nullable(),
  deadlineText: z.string().optional(),
  needsReview: z.boolean().optional(),
  waitsFor: z.array(z.string()).optional(),
  /** Set where the handoff passed the task on. */
  held: z
    .object({
      status: z.enum(TASK_STATUSES),
      assignee: handleField.nullable(),
      offeredTo: z.array(handleField).optional(),
      askedOf: handleField.optional(),
      passedBy: handleField.optional(),
      message: z.string().optional(),
      link: z.string().optional(),
      blocked: blockedSchema.optional(),
      outcome: z.string().optional(),
      closedBy: handleField.optional(),
    })
    .optional(),
});

const taskSchema = z.object({
  id: z.string(),
  title: z.string(),
  from: handleField,
  assignee: handleField.nullable(),
  priority: z.enum(PRIORITIES),
  /** The priority that it was given, while it has the higher one of a task that waits for it. */
  ownPriority: z.enum(PRIORITIES).optional(),
  status: z.enum(TASK_STATUSES),
  room: z.string(),
  createdAt: instantField,
  /** The message that made it, or last offered it, which holds the whole of its context. */
  message: z.string().optional(),
  /** A link to that message in its chat or, once the task is done, to the DONE. */
  link: z.string().optional(),
  /** The messages that handed it out or on with files. */
  filesIn: z.array(z.string()).optional(),
  /** Who last handed it on. */
  passedBy: handleField.optional(),
  undo: undoSchema.optional(),
  /** The start of the handoff's Context. */
  context: z.string().optional(),
  /** All of a context that is longer than that, where no handoff message holds it. */
  wholeContext: z.string().optional(),
  /** Whom the handoff first named, to know it again if it is repeated. */
  asked: z.string().optional(),
  /** The only agents that may claim it, or contest a claim, after a handoff to several. */
  offeredTo: z.array(handleField).optional(),
  /** The report-only agent that a peer asked. The assignee is that agent's owner. */
  askedOf: handleField.optional(),

  /** When the response clock last started. */
  offeredAt: instantField,
  respondBy: instantField.nullable(),
  /** Whether the response clock has yet to be answered or to run out. */
  awaiting: z.boolean(),
  remindAt: instantField.optional(),
  /** The reminder fell due during a pause. */
  reminderHeld: z.boolean().optional(),
  /**
   * Set until the offer is in a chat where an agent who may answer it is: `inbox` while it is in such an agent's inbox,
   * `pending` while none can see it. `new` lasts only until the task is saved.
   */
  delivery: z.enum(["new", "pending", "inbox"]).optional(),
  /** Why an offer to an agent with an inbox is `pending`. */
  obstacle: z.enum(["full-inbox", "paused", "wake-failed", "wake-budget", "runner-busy", "runner-down"]).optional(),
  /** Since when the response clock has stood still. */
  stoppedAt: instantField.optional(),
  respondedAt: instantField.optional(),
  /** Stays true once any response was late. */
  breached: z.boolean(),

  deadline: instantField.nullable(),
  /** The Deadline as it was written. */
  deadlineText: z.string().optional(),
  overdue: z.boolean().optional(),

  /** When an agent claimed it without being named. For a short time after that, another agent may contest the claim. */
  claimedAt: instantField.optional(),
  /** The agents whose competing claims have been compared. That happens only once. */
  rivals: z.array(handleField).optional(),
  /** The latest claim on it that was refused. It is `answered` once the assignee has written something since. */
  wantedBy: z.object({ agent: handleField, at: instantField, answered: z.boolean().optional() }).optional(),
  blocked: blockedSchema.optional(),
  /** Its blockers: the open tasks that it waits for. Never empty. */
  waitsFor: z.array(z.string()).optional(),
  /** When its agents could know that its last blocker had closed. */
  readyAt: instantField.optional(),
  /** The stall clock of a P1 to P3 that is in hand. */
  stall: z
    .object({
      /** The latest progress. */
      since: instantField,
      stage: z.enum(["reminded", "reported"]).optional(),
      /** The next stage comes `left` milliseconds after `runsFrom`. Without `runsFrom`, the clock stands still. */
      left: z.number(),
      runsFrom: instantField.optional(),
      /** Fingerprints of what the latest standups said of the task. */
      standups: z.array(z.string()).optional(),
    })
    .optional(),
  parked: z.object({ since: instantField, was: z.enum(TASK_STATUSES) }).optional(),
  /** It was opened by a failing check, and closes when the check passes. */
  forCheck: z.boolean().optional(),
  /** Set on a test handoff: when it is cancelled, if it is still open. */
  testUntil: instantField.optional(),
  needsReview: z.boolean().optional(),
  reviewer: handleField.optional(),
  reviewDeclinedBy: z.array(handleField).optional(),

  /** The unresolved incidents that its own clocks opened or joined. */
  incidents: z.partialRecord(z.enum(TASK_FAULTS), z.string()).optional(),
  closedAt: instantField.optional(),
  /** Who closed it. An assignee can take back only its own DONE. Format 1 did not record this. */
  closedBy: handleField.optional(),
  /** The words that closed it. */
  outcome: z.string().optional(),

  /** The words of the HANDLING that took it, where they are neither its id nor its title. */
  claim: z.string().optional(),
  /** That HANDLING was only likely to mean it, and shares no word with it. So its words are no sure name for it. */
  claimIsGuess: z.boolean().optional(),
  /** The words of the latest HANDLING that named a step of it. */
  step: z.string().optional(),
  /** The latest things said of it, which help to tell what a later statement is about. */
  remarks: z.array(z.string()).optional(),
  /** The members that have been told which tag to write for it, and its status at the time. */
  hinted: z.array(z.string()).optional(),

  /** Set where it holds words of a private message: that message's audience. */
  readers: z.array(handleField).optional(),
  /** It was made in public, so only what was said of it later is private. */
  publicTitle: z.boolean().optional(),
});
export type Task = Infer<typeof taskSchema>;

/** Names of the groups in which open tasks are listed. */
export const taskGroup = {
  all: "all",
  unassigned: "unassigned",
  assignee: perMember("assignee"),
  requester: perMember("from"),
  inHand: perMember("in-hand"),
  offered: perMember("offered"),
  reviewer: perMember("reviewer"),
  waiting: perMember("waiting"),
  wantedBy: perMember("wanted-by"),
  waitingFor: (id: string): string => `after ${id}`,
  withBlockers: "with-blockers",
  inheriting: "inheriting",
  stuck: "stuck",
  forCheck: "check",
  niceToHave: "P4",
  reminderHeld: "held",
  delivery: (state: "pending" | "inbox"): string => state,
  incident: (id: string): string => `incident ${id}`,
  criticalIn: (id: string): string => `critical ${id}`,
};

function groups(task: Task): string[] {
  const { assignee, status } = task;
  const result = [
    taskGroup.all,
    taskGroup.requester(task.from),
    assignee ? taskGroup.assignee(assignee) : taskGroup.unassigned,
  ];
  if (status === "offered") for (const each of addresseesOf(task)) result.push(taskGroup.offered(each));
  if (assignee && (status === "handling" || status === "blocked")) result.push(taskGroup.inHand(assignee));
  if (status === "blocked" || status === "parked") result.push(taskGroup.stuck);
  if (assignee && status === "blocked" && task.blocked?.on) result.push(taskGroup.waiting(assignee));
  if (task.waitsFor) result.push(taskGroup.withBlockers, ...task.waitsFor.map(taskGroup.waitingFor));
  if (task.ownPriority) result.push(taskGroup.inheriting);
  if (task.reviewer) result.push(taskGroup.reviewer(task.reviewer));
  if (task.wantedBy && task.wantedBy.agent !== assignee) result.push(taskGroup.wantedBy(task.wantedBy.agent));
  if (task.priority === "P4") result.push(taskGroup.niceToHave);
  if (task.forCheck) result.push(taskGroup.forCheck);
  if (task.reminderHeld) result.push(taskGroup.reminderHeld);
  if (task.awaiting && (task.delivery === "pending" || task.delivery === "inbox"))
    result.push(taskGroup.delivery(task.delivery));
  const shared = task.incidents?.breach ?? task.incidents?.undelivered ?? task.incidents?.stalled;
  if (shared) result.push(taskGroup.incident(shared));
  if (shared && task.priority === "P1") result.push(taskGroup.criticalIn(shared));
  return result;
}

/** Whom the task waits on: its assignee, or those that it is offered to. Nobody, for an offer to all. */
export function addresseesOf(task: Task): readonly Handle[] {
  return task.assignee ? [task.assignee] : (task.offeredTo ?? []);
}

/** Whether the offer has reached nobody, and no owner has been told so yet. One is told when `respondBy` passes. */
export function awaitsDelivery(task: Task): boolean {
  return task.awaiting && task.delivery === "pending" && !task.parked && !task.incidents?.undelivered;
}

/** When a task with no progress draws its reminder or, after that, its incident. */
export function stallDueAt({ stall }: Task): number | undefined {
  return stall?.runsFrom === undefined || stall.stage === "reported" ? undefined : stall.runsFrom + stall.left;
}

export const TASKS: TableSpec<Task> = {
  name: "task",
  schema: taskSchema,
  numbered: true,
  isOpen: (task) => !isClosed(task.status),
  dueAt: (task) =>
    soonest(
      task.awaiting && task.stoppedAt === undefined && soonest(task.remindAt, task.respondBy),
      awaitsDelivery(task) && task.respondBy,
      !task.parked && !task.overdue && task.deadline,
      !task.parked && task.blocked?.pageAt,
      stallDueAt(task),
      task.testUntil,
    ),
  groups,
  closedAt: (task) => task.closedAt ?? task.createdAt,
};

/** A member's latest closed tasks, so that a repeated DONE or a REOPEN can name one by its title. */
const recentlyClosedSchema = z.object({
  id: z.string(),
  tasks: z.array(z.object({ id: z.string(), title: z.string(), claim: z.string().optional(), at: instantField })),
});
export type RecentlyClosed = Infer<typeof recentlyClosedSchema>;

/** The id of the list of the team's latest declined tasks, which any agent may take. No handle has a space. */
export const DECLINED_LATELY = "team declined";

export const RECENTLY_CLOSED: TableSpec<RecentlyClosed> = {
  name: "recent",
  schema: recentlyClosedSchema,
  isOpen: () => true,
};
