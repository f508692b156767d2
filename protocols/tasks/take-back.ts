import type { Turn } from "../messages/turn.ts";
import { uncountFinished } from "../mirror/tally.ts";
import type { Instant } from "../team.ts";
import { tell } from "../voice.ts";
import { named } from "../words.ts";
import { saveTask } from "./changes.ts";
import { mirrorWork, ringFor } from "./offers.ts";
import type { Task } from "./task.ts";

/** Whether the sender is the assignee, and its own DONE or DECLINE is what ended the task or sent it to review. */
export function mayTakeBack({ by }: Turn, task: Task): boolean {
  if (task.assignee !== by.handle) return false;
  return task.status === "in_review" || (task.closedBy === by.handle && task.status !== "cancelled");
}

/** A deadline that passed while the task counted as finished is nobody's fault, and opens no incident. */
export function withPastDeadlineExcused(task: Task, at: Instant): Task {
  return { ...task, overdue: task.overdue || (task.deadline !== null && task.deadline <= at) || undefined };
}

/** Puts the task in its assignee's hands again, and tells those who were told that it had ended. */
export function takeBack(turn: Turn, before: Task): Task {
  const { desk, by, at, cause } = turn;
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
  if (before.status === "done") uncountFinished(desk, before);
  if (before.status === "in_review" && before.reviewer) {
    const text = [`${named(task)} needs no review for now: it is ${detail}.`];
    tell(desk, { kind: "notice", to: [before.reviewer], about: [task.id], text, room: task.room, ring: "none" });
  }
  mirrorWork(turn, "Not finished", `${named(task)} is ${detail}`, [task.id]);
  turn.address(task.from, ringFor(task));
  turn.did(task.id, "taken");
  return saveTask(desk, task, "task.taken-back", detail, cause);
}
