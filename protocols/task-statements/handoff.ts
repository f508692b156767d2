import { joinList, quote } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { REFUSED, type StatementResult } from "../core/refusal.ts";
import type { Statement } from "../grammar/statement.ts";
import { mayOpen } from "../limits/admission.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import { warnOfRepeat } from "../routines/repeat-field.ts";
import { chooseForHandoff } from "../task-choice/choose-for-handoff.ts";
import { titleOfNewWork } from "../task-choice/new-work.ts";
import { progressToldIn } from "../task-choice/returned-results.ts";
import { howHandoffIsMeant } from "../task-choice/shown-handoff.ts";
import { asAnswered, asOffered, changeTask, newTask } from "../tasks/lifecycle.ts";
import { announceWithdrawal, describeOffer, presentOffer, wakeLevelOf, warnOfDeadline } from "../tasks/offers.ts";
import { comesAfter, withHandoffBlockers } from "./blockers.ts";
import { reviseTask } from "./edits.ts";
import {
  askIfFinished,
  echoHandedBack,
  echoNewHandoff,
  echoNoNewTask,
  echoOpenOffer,
  echoSameTask,
  warnOfOneTask,
} from "./handoff-echoes.ts";
import { assignmentOf, handoffFieldsOf, handoffTargets, isReportOnlyFor, priorityOf } from "./handoff-fields.ts";
import { addWaitsOfBlocked } from "./later-blockers.ts";
import { stateToRestore, termsToRestore } from "./undo-handoff.ts";
import { refuseAsUnsure } from "./unsure-tags.ts";

const ONLY_AN_ID = /^T\d+$/i;

/** Applies a handoff that says an open task again, perhaps with other terms or, if it `corrects` it, another title. */
function repeatHandoff(
  incoming: MessageContext,
  statement: Statement,
  task: Task,
  corrects: boolean,
  sure: boolean,
): void {
  incoming.understood(task.id);
  warnOfRepeat(incoming, statement, task.id);
  for (const handle of addresseesOf(task)) incoming.addRecipient(handle, corrects ? wakeLevelOf(task) : "none");
  if (task.askedOf) incoming.withheld.add(task.askedOf);
  const undoable = sure ? task : { ...task, undo: termsToRestore(incoming, task) };
  const hasChanged = reviseTask(incoming, undoable, statement, corrects ? statement.subject : task.title, incoming.at);
  if (sure) return;
  const holders = joinList(addresseesOf(task), "or") || "anyone";
  echoSameTask(incoming, task, corrects ? "whose title it corrects" : `which is already with ${holders}`, hasChanged);
}

/** Makes the tasks of handoffs higher up in the message wait for `task`, where their After gives its title. */
function addWaitsFromAbove(incoming: MessageContext, written: Statement, task: Task): void {
  const { statements } = incoming.parsed;
  for (const above of statements.slice(0, Math.max(0, statements.indexOf(written)))) {
    if (!comesAfter(above, task.title)) continue;
    const title = titleOfNewWork(above) ?? above.subject;
    const made = [...incoming.about].map((id) => incoming.ctx.records.tasks.getOpen(id));
    const waiting = made.find((each) => each?.title === title && each.id !== task.id);
    if (waiting) reviseTask(incoming, waiting, above, title, incoming.at);
  }
}

/** Applies a HANDOFF. Gives the id of the task, if it made one or handed one on. */
export function applyHandoff(incoming: MessageContext, written: Statement): StatementResult {
  const { ctx, by, at } = incoming;
  const newTitle = titleOfNewWork(written);
  const statement = newTitle === undefined ? written : { ...written, subject: newTitle };
  const to = handoffTargets(incoming, statement);
  const asked = to.toSorted().join(" ");
  const choice = chooseForHandoff(incoming, statement, asked, newTitle !== undefined);
  if (choice.does === "repeat" || choice.does === "correct") {
    repeatHandoff(incoming, statement, choice.task, choice.does === "correct", choice.sure);
    return undefined;
  }
  for (const handle of to) if (isReportOnlyFor(incoming, handle)) incoming.withheld.add(handle);
  if (choice.does === "deliver" || choice.does === "quote") {
    incoming.understood(choice.task.id);
    echoNoNewTask(incoming, choice.task, choice.does === "deliver" ? "the result of" : "a copy of the one for");
    return undefined;
  }
  const isBareId = ONLY_AN_ID.test(statement.subject);
  if (choice.does === "create" && isBareId) return refuseBareId(incoming, statement.subject.toUpperCase());
  const meant = howHandoffIsMeant(incoming, statement);
  if (meant === "doubt") return refuseAsUnsure(incoming, statement);
  const earlier = choice.does === "pass-on" ? choice.task : undefined;
  const isHandedBack = earlier?.assignee === by.handle && earlier.from === asked && earlier.closedAt === undefined;
  const progress = isHandedBack && !isBareId ? progressToldIn(statement) : "unfinished";
  if (earlier && progress === "finished") {
    askIfFinished(incoming, earlier);
    return REFUSED;
  }
  const isGuess = choice.does === "pass-on" && (!choice.sure || meant !== "sure" || statement.loose);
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
    undo: earlier && (isGuess || progress === "unknown") ? stateToRestore(incoming, earlier) : undefined,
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
  addWaitsFromAbove(incoming, written, task);
  if (!earlier) addWaitsOfBlocked(incoming, task);
  if (choice.does === "create") echoNewHandoff(incoming, task, choice.like, meant === "sure");
  else if (isGuess) echoSameTask(incoming, task, `now ${describeOffer(task)}`, true);
  else if (progress === "unknown") echoHandedBack(incoming, task);
  warnOfOneTask(incoming, task, statement);
  echoOpenOffer(incoming, task, statement);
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
