import { taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { isClosed, type Task } from "../records/task.ts";
import type { WakeLevel } from "../records/wake-state.ts";
import { ownTasks } from "../task-choice/candidates.ts";
import { mayClaim } from "../task-choice/find-by-title.ts";
import { asAnswered, asClosed, asOffered, changeTask } from "../tasks/lifecycle.ts";
import { mirrorWork, presentOffer, wakeLevelOf } from "../tasks/offers.ts";
import { offerReview } from "../tasks/review.ts";
import { echoNoTask } from "./echoes.ts";
import { because, reasonIn } from "./reasons.ts";
import { type Effect, refuseStatement, refuseWith, type TaskRule } from "./task-rule.ts";

/** The agent that passed a task on may think that a DECLINE gives it back. */
function tellWhoPassedIt(incoming: MessageContext, task: Task, wake: WakeLevel): void {
  const { id, passedBy } = task;
  if (!passedBy || passedBy === incoming.by.handle || !incoming.ctx.team.agents.has(passedBy)) return;
  incoming.addRecipient(passedBy, wake);
  const lead = `${taskLabel(task, 60)} is declined, and does not go back to ${passedBy}, who can take it again with `;
  incoming.echo([lead, code(`[HANDLING: ${id}]`)], id);
}

function decline(incoming: MessageContext, task: Task, statement: Statement): Effect {
  const { ctx, by, at } = incoming;
  const reason = reasonIn(statement, task);
  const detail = `declined by ${by.handle}${because(reason)}`;
  const others = task.assignee === null ? task.offeredTo?.filter((handle) => handle !== by.handle) : undefined;
  if (task.status === "in_review" && task.reviewer === by.handle) {
    offerReview(ctx, { ...task, reviewDeclinedBy: [...(task.reviewDeclinedBy ?? []), by.handle] }, incoming.cause);
  } else if (mayClaim(incoming, task) && !others) {
    // An offer to all stands, whoever passes it by.
    incoming.understood(task.id);
    return "unchanged";
  } else if (mayClaim(incoming, task) && others?.length) {
    changeTask(incoming, { ...task, offeredTo: others }, "task.passed-over", detail);
    incoming.addRecipient(task.from, "none");
  } else if (mayClaim(incoming, task) || (task.assignee === by.handle && !isClosed(task.status))) {
    const ended = asClosed({ ...asAnswered(task, at), closedBy: by.handle }, "declined", at, reason);
    changeTask(incoming, ended, "task.declined", detail);
    mirrorWork(incoming, "Declined", `${taskLabel(task)} ${detail}`, [task.id]);
    const wake = wakeLevelOf({ ...task, waitsFor: undefined });
    incoming.addRecipient(task.from, wake);
    if (task.passedBy !== task.from) tellWhoPassedIt(incoming, task, wake);
  } else {
    return refuseStatement(incoming, task);
  }
  incoming.changed(task.id, "seen");
  return "changed";
}

export const DECLINE: TaskRule = {
  apply: decline,
  applyToNone(incoming, _, { request }): "refused" | undefined {
    // Turning down a request in plain words needs no task.
    if (request) incoming.understood(undefined);
    else if (ownTasks(incoming).length === 0) return refuseWith(incoming, "You have no open task to decline.");
    return void echoNoTask(incoming, "DECLINE");
  },
};

function release(incoming: MessageContext, task: Task): Effect {
  const { ctx, by, at } = incoming;
  if (task.assignee !== by.handle || isClosed(task.status) || task.status === "parked")
    return refuseStatement(incoming, task);
  const returned = { ...asAnswered(task, at), assignee: null, offeredTo: undefined, askedOf: undefined };
  const detail = `released by ${by.handle}, and open to anyone`;
  presentOffer(incoming, changeTask(incoming, asOffered(ctx.team, returned, at), "task.released", detail));
  incoming.addRecipient(task.from, wakeLevelOf(task));
  return "changed";
}

export const RELEASE: TaskRule = {
  apply: release,
  applyToNone: (incoming) =>
    refuseWith(incoming, "None of your open tasks matches that, so nothing is released. Say it again with the id."),
};
