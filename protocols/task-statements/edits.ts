import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { addresseesOf, type Priority, type Task } from "../records/task.ts";
import { chooseTask, titleOfNewWork } from "../task-choice/choose-task.ts";
import { mayClaim } from "../task-choice/find-by-title.ts";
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
import type { Instant } from "../time/instant.ts";
import { assignmentOf, handoffFieldsOf, handoffTargets, priorityOf } from "./handoff-fields.ts";

/** The task at another priority, whose response clock, if it is still unanswered, runs from `from`. */
export function withPriority(ctx: RuleContext, task: Task, priority: Priority, from: Instant): Task {
  const changed = { ...task, priority };
  if (task.status === "offered" && task.respondedAt === undefined) return asOffered(ctx.team, changed, from);
  if (!task.blocked || (task.incidents?.blocked && priority !== "P1")) return changed;
  return { ...changed, blocked: { ...task.blocked, pageAt: blockedPageAt(ctx, changed, task.blocked.since) } };
}

/** Applies an edit of the HANDOFF that made a task, or handed it on. */
export function amendHandoff(incoming: MessageContext, statement: Statement, task: Task): void {
  const { ctx, by, at } = incoming;
  const to = handoffTargets(incoming, statement);
  const asked = to.toSorted().join(" ");
  // A handoff onward names its task, perhaps only by id, and gives it no title.
  const onward = task.passedBy === by.handle && task.message === incoming.message.id;
  const title = onward || task.from !== by.handle ? task.title : statement.subject;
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
  };
  const offer = asOffered(ctx.team, { ...task, ...changes, title, asked: onward ? task.asked : asked }, at);
  announceWithdrawal(ctx, task, offer, incoming.cause);
  presentOffer(incoming, changeTask(incoming, offer, "task.amended", `${describeOffer(offer)} by ${by.handle}'s edit`));
}

export function reviseTask(
  incoming: MessageContext,
  before: Task,
  statement: Statement,
  title: string,
  since: Instant,
): void {
  const { ctx, at } = incoming;
  const priority = priorityOf(statement) ?? before.priority;
  let task: Task = { ...before, ...handoffFieldsOf(incoming, statement, before), title };
  if (priority !== before.priority) {
    // A limit that had passed before anybody knew of it would be unfair.
    const fair = (responseLimit(ctx.team, priority, since) ?? at) > at;
    task = withPriority(ctx, task, priority, fair ? since : at);
  }
  const changed = (["title", "priority", "deadlineText", "context", "needsReview"] as const).filter(
    (key) => task[key] !== before[key],
  );
  if (changed.length === 0) return;
  const what = changed
    .map((key) => ({ deadlineText: "deadline", needsReview: "review" })[key as string] ?? key)
    .join(", ");
  changeTask(incoming, task, "task.amended", `amended by ${incoming.by.handle}: ${what}`);
  incoming.changed(task.id, "seen");
  if (changed.includes("deadlineText")) warnOfDeadline(incoming, task);
  if (priority >= before.priority || task.askedOf) return;
  if (priority === "P1") mirrorOffer(ctx, task, incoming.by.handle);
  for (const handle of addresseesOf(task)) incoming.addRecipient(handle, wakeLevelOf(task));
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
    changeTask(incoming, asClosed(task, "cancelled", at, detail), "task.cancelled", detail);
    apply(incoming, statement);
  } else if (task.closedAt === undefined) {
    changeTask(incoming, { ...task, title: subject }, "task.amended", `amended by ${by.handle}: title`);
  } else {
    ctx.records.tasks.put({ ...task, title: subject });
  }
}
