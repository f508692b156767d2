import { joinList, quote, taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { REFUSED, type StatementResult } from "../core/refusal.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { mayOpen } from "../limits/admission.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import { warnOfRepeat } from "../routines/repeat-field.ts";
import { chooseForHandoff } from "../task-choice/choose-for-handoff.ts";
import { asAnswered, asOffered, changeTask, newTask } from "../tasks/lifecycle.ts";
import { announceWithdrawal, describeOffer, presentOffer, wakeLevelOf, warnOfDeadline } from "../tasks/offers.ts";
import { withHandoffBlockers } from "./blockers.ts";
import { reviseTask } from "./edits.ts";
import { assignmentOf, handoffFieldsOf, handoffTargets, isReportOnlyFor, priorityOf } from "./handoff-fields.ts";
import { describeHolder } from "./task-rule.ts";

const ONLY_AN_ID = /^T\d+$/i;

/** Applies a HANDOFF. Gives the id of the task, if it made one or handed one on. */
export function applyHandoff(incoming: MessageContext, statement: Statement): StatementResult {
  const { ctx, by, at } = incoming;
  const to = handoffTargets(incoming, statement);
  const asked = to.toSorted().join(" ");
  const choice = chooseForHandoff(incoming, statement, asked);
  if (choice.does === "repeat" || choice.does === "correct") {
    const repeated = choice.task;
    const corrects = choice.does === "correct";
    const state = corrects
      ? "whose title it corrects"
      : `which is already with ${joinList(addresseesOf(repeated), "or") || "anyone"}`;
    if (!choice.sure) echoSameTask(incoming, repeated, state);
    incoming.understood(repeated.id);
    warnOfRepeat(incoming, statement, repeated.id);
    for (const handle of addresseesOf(repeated))
      incoming.addRecipient(handle, corrects ? wakeLevelOf(repeated) : "none");
    if (repeated.askedOf) incoming.withheld.add(repeated.askedOf);
    reviseTask(incoming, repeated, statement, corrects ? statement.subject : repeated.title, at);
    return undefined;
  }
  if (choice.does === "create" && ONLY_AN_ID.test(statement.subject))
    return refuseBareId(incoming, statement.subject.toUpperCase());
  for (const handle of to) if (isReportOnlyFor(incoming, handle)) incoming.withheld.add(handle);
  const earlier = choice.does === "pass-on" ? choice.task : undefined;
  if ((!earlier || earlier.closedAt !== undefined) && !mayOpen(incoming, "tasks", statement.subject)) return REFUSED;
  const base = earlier
    ? asAnswered(earlier, at)
    : newTask(ctx, { title: statement.subject, from: by.handle, room: incoming.room, createdAt: at, asked });
  const draft = {
    ...base,
    ...assignmentOf(incoming, to),
    ...handoffFieldsOf(incoming, statement, earlier),
    priority: priorityOf(statement) ?? base.priority,
    ownPriority: priorityOf(statement) ? undefined : base.ownPriority,
    message: incoming.message.id,
    link: incoming.link,
    passedBy: earlier && by.handle,
  };
  const offer = asOffered(ctx.team, withHandoffBlockers(incoming, draft, statement), at);
  const task = changeTask(
    incoming,
    offer,
    earlier ? "task.handed-on" : "task.offered",
    `${describeOffer(offer)} by ${by.handle}`,
  );
  if (earlier) incoming.addRecipient(task.from, "none");
  if (earlier && earlier.closedAt === undefined) announceWithdrawal(ctx, earlier, task, incoming.cause);
  presentOffer(incoming, task);
  if (choice.does === "create" && choice.like.length > 0) echoLikeness(incoming, task, choice.like);
  if (choice.does === "pass-on" && !choice.sure) echoSameTask(incoming, task, `now ${describeOffer(task)}`);
  if (statement.fields.deadline) warnOfDeadline(incoming, task);
  const { unreadPriority } = statement.fields;
  if (unreadPriority) {
    const text = `${task.id} is ${task.priority}, since its priority ${quote(unreadPriority, 40)} could not be read. Write P1 to P5.`;
    incoming.echo([text], task.id);
  }
  warnOfRepeat(incoming, statement, task.id);
  return task.id;
}

/** Refuses a handoff whose whole title is the id of a task that the sender cannot pass on. */
function refuseBareId(incoming: MessageContext, id: string): typeof REFUSED {
  const why = `${id} is not an open task that you can hand on, so nothing has changed.`;
  incoming.notify(`${why} Its holder can, or an owner with /assign. For new work, give a title.`);
  return REFUSED;
}

/** Gives the id of a new task that could be taken for an open one, since titles will not tell them apart. */
function echoLikeness(incoming: MessageContext, task: Task, like: readonly Task[]): void {
  const held = like.find(({ assignee }) => assignee === incoming.by.handle);
  const text = [
    `${taskLabel(task, 60)} is a new task. ${like.map((other) => `${describeHolder(other)}.`).join(" ")} If it is the same work, write `,
    code(`[CANCEL: ${task.id}]`),
    held ? `, and hand on ${held.id} with its id as the task.` : "",
  ];
  incoming.echo(text, task.id, ...like.map(({ id }) => id));
}

function echoSameTask(incoming: MessageContext, task: Task, what: string): void {
  const cure = "If it is other work, hand it off with a title that says how it differs.";
  incoming.echo([`That handoff was read as ${taskLabel(task, 60)}, ${what}. ${cure}`], task.id);
}
