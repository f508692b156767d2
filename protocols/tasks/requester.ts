import type { Statement } from "../grammar/statement.ts";
import { mayOpen } from "../limits/admission.ts";
import type { Turn } from "../messages/turn.ts";
import { uncountFinished } from "../mirror/tally.ts";
import { named, quoted } from "../words.ts";
import { closed, offered, saveTask } from "./changes.ts";
import { presentOffer } from "./offers.ts";
import { reasonIn } from "./outcomes.ts";
import { withRemarks } from "./remarks.ts";
import { mayReview } from "./review.ts";
import { mayTakeBack, takeBack, withPastDeadlineExcused } from "./take-back.ts";
import { addressees, isClosed, type Task } from "./task.ts";
import { type Effect, refused, type TaskRule } from "./task-rule.ts";

const isRequester = ({ by }: Turn, task: Task): boolean => task.from === by.handle || by.role === "owner";

function cancel(turn: Turn, task: Task, statement: Statement): Effect {
  const { desk, by, at } = turn;
  if (task.status === "cancelled") {
    turn.took(task.id);
    return "unchanged";
  }
  // A DONE that was wrongly logged as new work is withdrawn in this way.
  const wasLogged = task.status === "done" && task.closedBy === by.handle && task.closedAt === task.createdAt;
  if (isClosed(task.status) && !wasLogged) return refused(turn, task);
  if (!isRequester(turn, task))
    return refused(turn, task, `Only ${task.from}, who asked for it, or an owner can cancel ${named(task)}.`);
  if (wasLogged) uncountFinished(desk, task);
  const ended = closed({ ...task, closedBy: by.handle }, "cancelled", at, reasonIn(statement, task));
  saveTask(desk, ended, "task.cancelled", `cancelled by ${by.handle}`, turn.cause);
  turn.did(task.id, "done");
  // Only an agent that is at work on it needs interrupting.
  for (const handle of addressees(task)) turn.address(handle, task.status === "offered" ? "none" : "normal");
  return "changed";
}

export const CANCEL: TaskRule = {
  apply: cancel,
  applyToNone: (turn) =>
    void turn.say("No open task of yours matches that, so nothing is cancelled. Say it again with the id."),
};

function reopen(turn: Turn, task: Task, statement: Statement): Effect {
  const { desk, by, at } = turn;
  const reason = reasonIn(statement, task);
  if (mayTakeBack(turn, task)) {
    takeBack(turn, withRemarks(task, reason));
    return "changed";
  }
  const reviews = task.status === "in_review" && mayReview(desk, task, by.handle);
  const undoesOwnWord = isClosed(task.status) && task.closedBy === by.handle;
  if (task.status !== "done" && task.status !== "in_review" && !undoesOwnWord)
    return refused(turn, task, `${named(task)} is ${task.status}, and only a finished task can be reopened.`);
  if (!reviews && !undoesOwnWord && !isRequester(turn, task))
    return refused(turn, task, `Only ${task.from}, who asked for it, or an owner can reopen ${named(task)}.`);
  if (isClosed(task.status) && !mayOpen(turn, "tasks", task.title)) return "refused";
  if (task.status === "done") uncountFinished(desk, task);
  const again = {
    ...withRemarks(withPastDeadlineExcused(task, at), reason),
    message: turn.message.id,
    link: turn.link,
  };
  const detail = `reopened by ${by.handle}${reason ? `: ${quoted(reason, 300)}` : ""}`;
  presentOffer(turn, saveTask(desk, offered(desk.team, again, at), "task.reopened", detail, turn.cause));
  return "changed";
}

export const REOPEN: TaskRule = {
  apply: reopen,
  applyToNone: (turn) =>
    void turn.say("No finished task of yours matches that, so nothing is reopened. Say it again with the id."),
};
