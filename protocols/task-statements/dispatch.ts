import type { MessageContext } from "../context/message-context.ts";
import { REFUSED, type StatementResult } from "../core/refusal.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { namesWork } from "../matching/phrase.ts";
import { type HeldStatement, heldGroup, type TaskStatementType } from "../records/held-statement.ts";
import { isClosed } from "../records/task.ts";
import type { Choice } from "../task-choice/choice.ts";
import { chooseTask } from "../task-choice/choose-task.ts";
import { markGuess } from "../task-choice/guessed-claims.ts";
import { howMeant } from "../task-choice/only-mentioned.ts";
import { forgetRequest } from "../task-choice/plain-requests.ts";
import { isOnlyANumber, withoutLeadingIds } from "../task-choice/references.ts";
import { dropHeld } from "../tasks/held-statements.ts";
import { BLOCKED } from "./blocked.ts";
import { CANCEL, REOPEN } from "./cancel-reopen.ts";
import { DECLINE, RELEASE } from "./decline-release.ts";
import { DONE } from "./done.ts";
import { echoChoice, echoLeftOpen, echoMayBePartial, echoNewTask } from "./echoes.ts";
import { HANDLING } from "./handling.ts";
import { holdAndAsk } from "./questions.ts";
import type { TaskRule } from "./task-rule.ts";
import { echoAsUnsure, refuseAsUnsure } from "./unsure-tags.ts";

const TASK_RULES: Record<TaskStatementType, TaskRule> = {
  handling: HANDLING,
  done: DONE,
  blocked: BLOCKED,
  decline: DECLINE,
  release: RELEASE,
  cancel: CANCEL,
  reopen: REOPEN,
};

/** A mistake in one of these stops a task's clocks, so that nobody would be paged about it. */
const ENDS_A_TASK = new Set<TaskStatementType>(["done", "decline", "release", "cancel"]);

/**
 * A sender may answer a question by writing its statement again, with an id or with `new:`. Gives the held statement
 * that this one replaces. Another kind of statement about a task only takes that task out of the question.
 */
function replacedBy(
  incoming: MessageContext,
  type: TaskStatementType,
  task: string | undefined,
): HeldStatement | undefined {
  const { held } = incoming.ctx.records;
  const concerned = held
    .list(heldGroup.sender(incoming.by.handle))
    .filter((each) => task === undefined || each.tasks.includes(task))
    .filter((each) => each.message !== incoming.message.id || incoming.message.applied !== undefined);
  const replaced = concerned.findLast((each) => each.type === type);
  for (const each of task === undefined ? concerned.filter((one) => one === replaced) : concerned) {
    const tasks = each.tasks.filter((id) => id !== task);
    if (each === replaced || tasks.length === 0) dropHeld(incoming.ctx, each, `${incoming.message.id} replaces it`);
    else held.put({ ...each, tasks });
  }
  return replaced;
}

/** Applies a statement to the tasks chosen for it. */
export function applyChoice(
  incoming: MessageContext,
  statement: Statement,
  type: TaskStatementType,
  choice: Choice,
): StatementResult {
  const rule = TASK_RULES[type];
  const meant = howMeant(
    incoming,
    statement,
    choice.certainty === "none" ? [{ title: statement.subject }] : choice.tasks,
  );
  const onlyLogs = choice.certainty === "none" && choice.newTitle !== undefined;
  if (meant === "doubt" && choice.certainty !== "doubt" && ENDS_A_TASK.has(type) && !onlyLogs) {
    const open = choice.certainty === "none" ? [] : choice.tasks.filter(({ status }) => !isClosed(status));
    if (type !== "done" || open.length !== 1) return refuseAsUnsure(incoming, statement, ...open.map(({ id }) => id));
    holdAndAsk(incoming, statement, type, open, "finished");
    return REFUSED;
  }
  if (choice.certainty === "doubt") {
    holdAndAsk(incoming, statement, type, choice.tasks, choice.question);
    return REFUSED;
  }
  if (choice.certainty === "none") {
    const title = choice.newTitle;
    if (title !== undefined) replacedBy(incoming, type, undefined);
    const task = rule.applyToNone(incoming, { ...statement, subject: title ?? statement.subject }, choice);
    if (task === "refused") return REFUSED;
    if (task && choice.request) forgetRequest(incoming.ctx, incoming.by.handle, choice.request);
    const echoed = incoming.echoes.length;
    const isLoose = statement.loose || isOnlyANumber(statement.subject);
    if (task) echoNewTask(incoming, task, choice.near, title !== undefined ? "said" : isLoose ? "loose" : "plain");
    if (task && meant !== "sure" && incoming.echoes.length === echoed) echoAsUnsure(incoming, statement, task.id);
    return task?.id;
  }
  const effects = choice.tasks.map((task) => {
    const replaced = incoming.ctx.records.held.size > 0 ? replacedBy(incoming, type, task.id) : undefined;
    const saysMore = namesWork(withoutLeadingIds(statement.subject)) || statement.after !== undefined;
    const whole = replaced && !saysMore ? { ...statement, ...wordsOf(replaced) } : statement;
    const echoed = incoming.echoes.length;
    // Words that take several tasks at once are the name of none of them.
    const effect = rule.apply(
      incoming,
      task,
      type === "handling" && choice.tasks.length > 1 ? { ...whole, subject: "" } : whole,
    );
    // A HANDLING or BLOCKED that opens a closed task again may be a slip, however surely it names that task.
    const revives =
      (type === "handling" || type === "blocked") &&
      effect === "changed" &&
      (task.closedAt !== undefined || task.status === "in_review");
    const isLikely = choice.certainty === "likely";
    if (type === "handling" && (effect === "changed" || effect === "unchanged")) markGuess(incoming, task, isLikely);
    // A claim that takes a task over has said so itself.
    if (type === "handling" && incoming.echoes.length > echoed) return effect;
    if (effect === "changed" || effect === "unchanged") {
      if (isLikely && choice.mayBePartial && effect === "changed") echoMayBePartial(incoming, task);
      else if (isLikely || revives || (meant !== "sure" && effect === "changed"))
        echoChoice(incoming, statement, type, task, effect);
    } else if (isLikely && (type === "handling" || type === "done"))
      incoming.notify(["If you mean other work, write ", code(`[${type.toUpperCase()}: new: <title>]`)]);
    return effect;
  });
  if (type === "done" && effects.includes("changed")) echoLeftOpen(incoming, statement);
  const namesTasks = effects.length > 0 || (choice.certainty === "sure" && choice.missing?.length);
  return namesTasks && effects.every((effect) => effect === "refused") ? REFUSED : undefined;
}

/** A held statement's own words. */
export function wordsOf({ subject, after }: HeldStatement): Pick<Statement, "subject" | "after"> {
  return after === undefined ? { subject } : { subject, after };
}

/** The rule for a statement about one task: choose the task, and then act, echo or ask. */
export function taskRuleFor(
  type: TaskStatementType,
): (incoming: MessageContext, statement: Statement) => StatementResult {
  return (incoming, statement) => applyChoice(incoming, statement, type, chooseTask(incoming, statement, type));
}
