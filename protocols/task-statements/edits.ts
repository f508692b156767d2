import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { uncountFinished } from "../notifications/digest-counts.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import { chooseTask } from "../task-choice/choose-task.ts";
import { mayClaim } from "../task-choice/find-by-title.ts";
import { titleOfNewWork } from "../task-choice/new-work.ts";
import { blockedPageAt } from "../tasks/deadlines.ts";
import { asClosed, asOffered, changeTask, responseLimit } from "../tasks/lifecycle.ts";
import {
  announceWithdrawal,
  describeOffer,
  mirrorOffer,
  presentOffer,
  wakeLevelOf,
  warnOfDeadline,
} from "../tasks/offers.ts";
import { ownPriorityOf, withPriority } from "../tasks/priority.ts";
import type { Instant } from "../time/instant.ts";
import { withHandoffBlockers } from "./blockers.ts";
import { assignmentOf, handoffFieldsOf, handoffTargets, priorityOf } from "./handoff-fields.ts";

/** Applies an edit of the HANDOFF that made a task, or handed it on. */
export function amendHandoff(incoming: MessageContext, statement: Statement, task: Task): void {
  const { ctx, by, at } = incoming;
  const to = handoffTargets(incoming, statement);
  const asked = to.toSorted().join(" ");
  // A handoff onward names its task, perhaps only by id, and gives it no title.
  const onward = task.passedBy === by.handle && task.message === incoming.message.id;
  const title = onward || task.from !== by.handle ? task.title : (titleOfNewWork(statement) ?? statement.subject);
  const readdressed = onward
    ? asked !== (task.askedOf ?? addresseesOf(task).toSorted().join(" "))
    : asked !== task.asked && !task.passedBy;
  if (!readdressed || task.status !== "offered") {
    reviseTask(incoming, task, statement, title, task.offeredAt);
    return;
  }
  const changes = {
    ...assignmentOf(incoming, to),
    ...handoffFieldsOf(incoming, statement, task),
    priority: priorityOf(statement) ?? task.priority,
    ownPriority: priorityOf(statement) ? undefined : task.ownPriority,
  };
  const draft = { ...task, ...changes, title, asked: onward ? task.asked : asked };
  const offer = asOffered(ctx.team, withHandoffBlockers(incoming, draft, statement), at);
  announceWithdrawal(ctx, task, offer, incoming.cause);
  presentOffer(incoming, changeTask(incoming, offer, "task.amended", `${describeOffer(offer)} by ${by.handle}'s edit`));
}

/** Gives the task the terms of a handoff, and says whether that changed it. */
export function reviseTask(
  incoming: MessageContext,
  before: Task,
  statement: Statement,
  title: string,
  since: Instant,
): boolean {
  const { ctx, at } = incoming;
  const priority = priorityOf(statement) ?? ownPriorityOf(before);
  let task: Task = withHandoffBlockers(
    incoming,
    { ...before, ...handoffFieldsOf(incoming, statement, before), title },
    statement,
  );
  const waitChanged = task.waitsFor?.join() !== before.waitsFor?.join();
  if (waitChanged && task.status === "offered") task = asOffered(ctx.team, task, at);
  if (waitChanged && task.blocked && !task.blocked.owners)
    task = { ...task, blocked: { ...task.blocked, pageAt: blockedPageAt(ctx, task, at) } };
  if (priority !== ownPriorityOf(before)) {
    // A limit that had passed before anybody knew of it would be unfair.
    const fair = (responseLimit(ctx.team, priority, since) ?? at) > at;
    task = withPriority(ctx, task, priority, fair && !waitChanged ? since : at);
  }
  const changed = (
    ["title", "priority", "ownPriority", "deadlineText", "context", "needsReview", "waitsFor"] as const
  ).filter((key) => (key === "waitsFor" ? waitChanged : task[key] !== before[key]));
  if (changed.length === 0) return false;
  const what = changed
    .map(
      (key) =>
        ({ deadlineText: "deadline", needsReview: "review", ownPriority: "own priority", waitsFor: "blockers" })[
          key as string
        ] ?? key,
    )
    .join(", ");
  changeTask(incoming, task, "task.amended", `amended by ${incoming.by.handle}: ${what}`);
  incoming.changed(task.id, "seen");
  if (changed.includes("deadlineText")) warnOfDeadline(incoming, task);
  const isRaised = task.priority < before.priority;
  if (!(isRaised || waitChanged) || task.askedOf) return true;
  if (isRaised && task.priority === "P1") mirrorOffer(ctx, task, incoming.by.handle);
  for (const handle of addresseesOf(task)) incoming.addRecipient(handle, wakeLevelOf(task));
  return true;
}

/**
 * Applies an edit of the HANDLING or DONE that made the task `id`. Where the new words name another task, that one was
 * meant all along: the first is withdrawn, and the statement is applied by `apply`.
 */
export function amendOwnWork(
  incoming: MessageContext,
  statement: Statement,
  id: string,
  apply: (incoming: MessageContext, statement: Statement) => unknown,
): void {
  const { ctx, by, at } = incoming;
  const subject = titleOfNewWork(statement) ?? statement.subject;
  const task = ctx.records.tasks.get(id);
  if (!task || !subject || task.title === subject || task.status === "cancelled") return;
  const choice = chooseTask(incoming, statement, statement.type === "done" ? "done" : "handling");
  const meant = choice.certainty === "sure" || choice.certainty === "likely" ? choice.tasks : [];
  const untouched = task.assignee === by.handle && (task.status === "handling" || task.respondedAt === undefined);
  const isWorkable = (other: Task): boolean =>
    other.id !== id &&
    other.closedAt === undefined &&
    (addresseesOf(other).includes(by.handle) || mayClaim(incoming, other));
  if (untouched && meant.some(isWorkable)) {
    const detail = `withdrawn, since ${by.handle}'s edit names another task`;
    if (task.status === "done") uncountFinished(ctx, task);
    changeTask(incoming, asClosed(task, "cancelled", at, detail), "task.cancelled", detail);
    apply(incoming, statement);
  } else if (task.closedAt === undefined) {
    changeTask(incoming, { ...task, title: subject }, "task.amended", `amended by ${by.handle}: title`);
  } else {
    ctx.records.tasks.put({ ...task, title: subject });
  }
}
