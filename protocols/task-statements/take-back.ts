import { taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { mayOpen } from "../limits/admission.ts";
import { uncountFinished } from "../notifications/digest-counts.ts";
import { sendNotice } from "../notifications/notices.ts";
import type { Task } from "../records/task.ts";
import { changeTask } from "../tasks/lifecycle.ts";
import { mirrorWork, wakeLevelOf } from "../tasks/offers.ts";
import type { Instant } from "../time/instant.ts";

/** Whether the sender is the assignee, and its own DONE or DECLINE is what ended the task or sent it to review. */
export function mayTakeBack({ by }: MessageContext, task: Task): boolean {
  if (task.assignee !== by.handle) return false;
  return (
    task.status === "in_review" ||
    ((task.status === "done" || task.status === "declined") && (task.closedBy ?? by.handle) === by.handle)
  );
}

/** A deadline that passed while the task counted as finished is nobody's fault, and opens no incident. */
export function withPastDeadlineExcused(task: Task, at: Instant): Task {
  return { ...task, overdue: task.overdue || (task.deadline !== null && task.deadline <= at) || undefined };
}

/** Puts the task in its assignee's hands again, and tells those who were told that it had ended. */
export function takeBack(incoming: MessageContext, before: Task): Task {
  const { ctx, by, at } = incoming;
  const tag = before.status === "declined" ? "DECLINE" : "DONE";
  const detail = `in hand again, since ${by.handle} took back its ${tag}`;
  const task: Task = {
    ...withPastDeadlineExcused(before, at),
    status: "handling",
    respondedAt: before.respondedAt ?? at,
    reviewer: undefined,
    closedAt: undefined,
    closedBy: undefined,
    outcome: undefined,
  };
  if (before.status === "done") uncountFinished(ctx, before);
  if (before.status === "in_review" && before.reviewer) {
    const text = [`${taskLabel(task)} needs no review for now: it is ${detail}.`];
    sendNotice(ctx, { kind: "notice", to: [before.reviewer], about: [task.id], text, room: task.room, wake: "none" });
  }
  mirrorWork(incoming, "Not finished", `${taskLabel(task)} is ${detail}`, [task.id]);
  incoming.addRecipient(task.from, wakeLevelOf(task));
  incoming.changed(task.id, "taken");
  return changeTask(incoming, task, "task.taken-back", detail);
}

/** Puts a task that another agent has declined in the sender's hands, and tells its requester. */
export function pickUp(incoming: MessageContext, before: Task): Task | undefined {
  const { by, at } = incoming;
  if (!mayOpen(incoming, "tasks", before.title)) return undefined;
  const task: Task = {
    ...withPastDeadlineExcused(before, at),
    status: "handling",
    assignee: by.handle,
    offeredTo: undefined,
    askedOf: undefined,
    claim: undefined,
    claimIsGuess: undefined,
    step: undefined,
    closedAt: undefined,
    closedBy: undefined,
    outcome: undefined,
  };
  const detail = `taken by ${by.handle}, after ${before.closedBy ?? "another agent"} had declined it`;
  mirrorWork(incoming, "Taken", `${taskLabel(task)} is ${detail}`, [task.id]);
  incoming.addRecipient(task.from, wakeLevelOf(task));
  incoming.changed(task.id, "taken");
  return changeTask(incoming, task, "task.taken", detail);
}
