import { quote, taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { mayOpen } from "../limits/admission.ts";
import { uncountFinished } from "../notifications/digest-counts.ts";
import { addresseesOf, isClosed, type Task } from "../records/task.ts";
import { withRemarks } from "../task-choice/remarks.ts";
import { asClosed, asOffered, changeTask } from "../tasks/lifecycle.ts";
import { presentOffer } from "../tasks/offers.ts";
import { mayReview } from "../tasks/review.ts";
import { reasonIn } from "./reasons.ts";
import { mayTakeBack, takeBack, withPastDeadlineExcused } from "./take-back.ts";
import { type Effect, refuseStatement, refuseWith, type TaskRule } from "./task-rule.ts";
import { mayUndoHandoff, undoHandoff } from "./undo-handoff.ts";

const isRequester = ({ by }: MessageContext, task: Task): boolean => task.from === by.handle || by.role === "owner";

function cancel(incoming: MessageContext, task: Task, statement: Statement): Effect {
  const { ctx, by, at } = incoming;
  if (task.status === "cancelled") {
    incoming.understood(task.id);
    return "unchanged";
  }
  // A DONE that was wrongly logged as new work is withdrawn in this way.
  const wasLogged = task.status === "done" && task.from === task.assignee && task.closedAt === task.createdAt;
  if (isClosed(task.status) && !wasLogged) return refuseStatement(incoming, task);
  if (!isRequester(incoming, task))
    return refuseStatement(
      incoming,
      task,
      `Only ${task.from}, who asked for it, or an owner can cancel ${taskLabel(task)}.`,
    );
  if (wasLogged) uncountFinished(ctx, task);
  const ended = asClosed({ ...task, closedBy: by.handle }, "cancelled", at, reasonIn(statement, task));
  changeTask(incoming, ended, "task.cancelled", `cancelled by ${by.handle}`);
  incoming.changed(task.id, "done");
  // Only an agent that is at work on it needs interrupting.
  for (const handle of addresseesOf(task)) incoming.addRecipient(handle, task.status === "offered" ? "none" : "normal");
  return "changed";
}

export const CANCEL: TaskRule = {
  apply: cancel,
  applyToNone: (incoming) =>
    refuseWith(incoming, "No open task of yours matches that, so nothing is cancelled. Say it again with the id."),
};

function reopen(incoming: MessageContext, task: Task, statement: Statement): Effect {
  const { ctx, by, at } = incoming;
  const reason = reasonIn(statement, task);
  if (mayTakeBack(incoming, task)) {
    takeBack(incoming, withRemarks(task, reason));
    return "changed";
  }
  if (mayUndoHandoff(incoming, task)) return undoHandoff(incoming, task);
  const reviews = task.status === "in_review" && mayReview(ctx, task, by.handle);
  const undoesOwnWord = isClosed(task.status) && task.closedBy === by.handle;
  if (task.status !== "done" && task.status !== "in_review" && !undoesOwnWord)
    return refuseStatement(incoming, task, `${taskLabel(task)} is not finished, so it cannot be reopened.`);
  if (!reviews && !undoesOwnWord && !isRequester(incoming, task))
    return refuseStatement(
      incoming,
      task,
      `Only ${task.from}, who asked for it, or an owner can reopen ${taskLabel(task)}.`,
    );
  if (isClosed(task.status) && !mayOpen(incoming, "tasks", task.title)) return "refused";
  if (task.status === "done") uncountFinished(ctx, task);
  const again = {
    ...withRemarks(withPastDeadlineExcused(task, at), reason),
    message: incoming.message.id,
    link: incoming.link,
    undo: undefined,
  };
  const detail = `reopened by ${by.handle}${reason ? `: ${quote(reason, 300)}` : ""}`;
  presentOffer(incoming, changeTask(incoming, asOffered(ctx.team, again, at), "task.reopened", detail));
  return "changed";
}

export const REOPEN: TaskRule = {
  apply: reopen,
  applyToNone: (incoming) =>
    refuseWith(incoming, "No finished task of yours matches that, so nothing is reopened. Say it again with the id."),
};
