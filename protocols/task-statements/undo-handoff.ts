import { joinList, taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { mayOpen } from "../limits/admission.ts";
import { uncountFinished } from "../notifications/digest-counts.ts";
import { sendNotice } from "../notifications/notices.ts";
import { addresseesOf, isClosed, type Task } from "../records/task.ts";
import { blockedPageAt } from "../tasks/deadlines.ts";
import { asAnswered, asClosed, asOffered, changeTask } from "../tasks/lifecycle.ts";
import { announceOffer, mirrorWork, offerRecipients } from "../tasks/offers.ts";
import { ownPriorityOf, withPriority } from "../tasks/priority.ts";
import { acceptBlockers, withBlockers } from "./blockers.ts";
import { withPastDeadlineExcused } from "./take-back.ts";
import type { Effect } from "./task-rule.ts";

/* A handoff that was only likely to mean a task can be undone by its sender, with REOPEN. */

type Undo = NonNullable<Task["undo"]>;

/** What a handoff that repeats or corrects the task may overwrite. */
export function termsToRestore({ by }: MessageContext, task: Task): Undo {
  const { title, context, deadline, deadlineText, needsReview, waitsFor } = task;
  return {
    by: by.handle,
    priority: ownPriorityOf(task),
    title,
    context,
    deadline,
    deadlineText,
    needsReview,
    waitsFor,
  };
}

/** The same, with who had the task, for a handoff that passes it on. */
export function stateToRestore(incoming: MessageContext, task: Task): Undo {
  const { status, assignee, offeredTo, askedOf, passedBy, message, link, blocked, outcome, closedBy } = task;
  const held = { status, assignee, offeredTo, askedOf, passedBy, message, link, blocked, outcome, closedBy };
  return { ...termsToRestore(incoming, task), held };
}

export function mayUndoHandoff({ by }: MessageContext, task: Task): task is Task & { undo: Undo } {
  const { undo, status } = task;
  if (undo?.by !== by.handle || status === "parked" || status === "cancelled") return false;
  // An owner's assignment since then stands.
  if (undo.held && task.passedBy !== by.handle) return false;
  // Once the task has ended, its requester's REOPEN rejects that end.
  const hasEnded = isClosed(status) || status === "in_review";
  return !hasEnded || (undo.held !== undefined && task.from !== by.handle && by.role !== "owner");
}

/** The task with the members that had it before, and with the clock that its status calls for. */
function asHeldBefore({ ctx, at }: MessageContext, task: Task, held: NonNullable<Undo["held"]>): Task {
  const { status, assignee, offeredTo, askedOf, passedBy, message, link, blocked, outcome = "", closedBy } = held;
  const offer = asOffered(ctx.team, { ...task, assignee, offeredTo, askedOf, passedBy, message, link }, at);
  if (status === "offered") return offer;
  const answered = { ...asAnswered(offer, at), delivery: undefined };
  if (isClosed(status)) return asClosed({ ...answered, closedBy }, status, at, outcome);
  if (!blocked || (blocked.tasks && !blocked.owners && !task.waitsFor)) return { ...answered, status: "handling" };
  const stuck = { ...answered, status, blocked };
  return { ...stuck, blocked: { ...blocked, pageAt: blockedPageAt(ctx, stuck, at) } };
}

/** Puts the task back as it was before the sender's handoff, and tells those whom that affects. */
export function undoHandoff(incoming: MessageContext, before: Task & { undo: Undo }): Effect {
  const { ctx, by, at } = incoming;
  const { undo } = before;
  if (isClosed(before.status) && !mayOpen(incoming, "tasks", before.title)) return "refused";
  if (before.status === "done") uncountFinished(ctx, before);
  const { title, context, deadline, deadlineText, needsReview, priority, waitsFor = [] } = undo;
  const overdue = deadline === before.deadline ? before.overdue : undefined;
  const terms = { ...before, title, context, deadline, deadlineText, needsReview, overdue, undo: undefined };
  const stillOpen = waitsFor.filter((id) => ctx.records.tasks.getOpen(id));
  let draft = withPastDeadlineExcused(withBlockers(terms, acceptBlockers(incoming, terms, stillOpen)), at);
  if (priority !== ownPriorityOf(before)) draft = withPriority(ctx, draft, priority, at);
  if (undo.held) draft = asHeldBefore(incoming, draft, undo.held);
  else if (draft.status === "offered" && draft.waitsFor?.join() !== before.waitsFor?.join())
    draft = asOffered(ctx.team, draft, at);

  const detail = `as it was before ${by.handle}'s handoff, which is undone`;
  const task = changeTask(incoming, draft, "task.handoff-undone", detail);
  incoming.changed(task.id, "seen");
  mirrorWork(incoming, "Undone", `${taskLabel(task)} is ${detail}`, [task.id]);
  if (!undo.held) {
    for (const handle of addresseesOf(task)) incoming.addRecipient(handle, "none");
    return "changed";
  }
  incoming.addRecipient(task.from, isClosed(before.status) ? "normal" : "none");
  const others = (handles: readonly string[]): string[] => handles.filter((handle) => handle !== by.handle);
  const offeredTo = task.status === "offered" ? others(offerRecipients(ctx, task)) : [];
  if (offeredTo.length > 0) announceOffer(ctx, task, offeredTo, task.passedBy ?? task.from);
  const to = others([...addresseesOf(before), ...(before.reviewer ? [before.reviewer] : [])]);
  const text = [
    `${taskLabel(task)} is no longer with ${joinList(addresseesOf(before), "or") || "anyone"}: ${by.handle} took back its handoff.`,
  ];
  const wake = before.status === "handling" || before.status === "blocked" ? "normal" : "none";
  sendNotice(ctx, { kind: "notice", to, about: [task.id], text, room: task.room, wake });
  return "changed";
}
