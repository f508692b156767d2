import type { Cause, Desk } from "../desk.ts";
import type { Statement } from "../grammar/statement.ts";
import type { Turn } from "../messages/turn.ts";
import type { Instant } from "../team.ts";
import { tell } from "../voice.ts";
import { named } from "../words.ts";
import { closed, offered, responseLimit, saveTask } from "./changes.ts";
import { choose } from "./choice.ts";
import { blockedPageAt } from "./clocks.ts";
import { mayClaim } from "./finding.ts";
import { mirrorOffer, offerWords, presentOffer, ringFor, warnOfDeadline } from "./offers.ts";
import { addressees, type Priority, type Task } from "./task.ts";
import { assignment, namedBy, priorityOf, terms } from "./terms.ts";

/** The task at another priority, whose response clock, if it is still unanswered, runs from `from`. */
export function reprioritised(desk: Desk, task: Task, priority: Priority, from: Instant): Task {
  const changed = { ...task, priority };
  if (task.status === "offered" && task.respondedAt === undefined) return offered(desk.team, changed, from);
  if (!task.blocked || (task.incidents?.blocked && priority !== "P1")) return changed;
  return { ...changed, blocked: { ...task.blocked, pageAt: blockedPageAt(desk, changed, task.blocked.since) } };
}

/** Applies an edit of the HANDOFF that made a task, or handed it on. */
export function amendHandoff(turn: Turn, statement: Statement, task: Task): void {
  const { desk, by, at } = turn;
  const to = namedBy(turn, statement);
  const asked = to.toSorted().join(" ");
  // A handoff onward names its task, perhaps only by id, and gives it no title.
  const onward = task.passedBy === by.handle && task.message === turn.message.id;
  const title = onward || task.from !== by.handle ? task.title : statement.subject;
  const readdressed = onward
    ? asked !== (task.askedOf ?? addressees(task).toSorted().join(" "))
    : asked !== task.asked && !task.passedBy;
  if (!readdressed || task.status !== "offered") {
    revise(turn, task, statement, title, task.offeredAt);
    return;
  }
  const changes = {
    ...assignment(turn, to),
    ...terms(turn, statement, task),
    priority: priorityOf(statement) ?? task.priority,
  };
  const offer = offered(desk.team, { ...task, ...changes, title, asked: onward ? task.asked : asked }, at);
  withdraw(desk, task, offer, turn.cause);
  presentOffer(turn, saveTask(desk, offer, "task.amended", `${offerWords(offer)} by ${by.handle}'s edit`, turn.cause));
}

/** Tells those whom a task waited on that it no longer does. */
export function withdraw(desk: Desk, before: Task, after: Task, { by }: Cause): void {
  const to = addressees(before).filter(
    (handle) => handle !== by && !addressees(after).includes(handle) && desk.team.agents.has(handle),
  );
  const text = [
    `${named(before)} is no longer yours: ${by} gave it to ${addressees(after).join(" or ") || "anyone"}. Leave it.`,
  ];
  tell(desk, {
    kind: "notice",
    to,
    about: [before.id],
    text,
    room: before.room,
    ring: before.status === "offered" ? "none" : "normal",
  });
}

export function revise(turn: Turn, before: Task, statement: Statement, title: string, since: Instant): void {
  const { desk, at } = turn;
  const priority = priorityOf(statement) ?? before.priority;
  let task: Task = { ...before, ...terms(turn, statement, before), title };
  if (priority !== before.priority) {
    // A limit that had passed before anybody knew of it would be a trap.
    const fair = (responseLimit(desk.team, priority, since) ?? at) > at;
    task = reprioritised(desk, task, priority, fair ? since : at);
  }
  const changed = (["title", "priority", "deadlineText", "context", "needsReview"] as const).filter(
    (key) => task[key] !== before[key],
  );
  if (changed.length === 0) return;
  const what = changed
    .map((key) => ({ deadlineText: "deadline", needsReview: "review" })[key as string] ?? key)
    .join(", ");
  saveTask(desk, task, "task.amended", `amended by ${turn.by.handle}: ${what}`, turn.cause);
  turn.did(task.id, "seen");
  if (changed.includes("deadlineText")) warnOfDeadline(turn, task);
  if (priority >= before.priority || task.askedOf) return;
  if (priority === "P1") mirrorOffer(desk, task, turn.by.handle);
  for (const handle of addressees(task)) turn.address(handle, ringFor(task));
}

/**
 * Applies an edit of the HANDLING or DONE that made the task `id`. Where the new words name another task, that one was
 * meant all along: the first is withdrawn, and the statement is applied by `apply`.
 */
export function amendOwnWork(
  turn: Turn,
  statement: Statement,
  id: string,
  apply: (turn: Turn, statement: Statement) => unknown,
): void {
  const { desk, by, at, cause } = turn;
  const { subject } = statement;
  const task = desk.records.tasks.get(id);
  if (!task || !subject || task.title === subject || task.status === "cancelled") return;
  const choice = choose(turn, statement, statement.type === "done" ? "done" : "handling");
  const meant = choice.certainty === "sure" || choice.certainty === "likely" ? choice.tasks : [];
  const untouched = task.assignee === by.handle && (task.status === "handling" || task.respondedAt === undefined);
  const isWorkable = (other: Task): boolean =>
    other.id !== id && other.closedAt === undefined && (addressees(other).includes(by.handle) || mayClaim(turn, other));
  if (untouched && meant.some(isWorkable)) {
    const detail = `withdrawn, since ${by.handle}'s edit names another task`;
    saveTask(desk, closed(task, "cancelled", at, detail), "task.cancelled", detail, cause);
    apply(turn, statement);
  } else if (task.closedAt === undefined) {
    saveTask(desk, { ...task, title: subject }, "task.amended", `amended by ${by.handle}: title`, cause);
  } else {
    desk.records.tasks.put({ ...task, title: subject });
  }
}
