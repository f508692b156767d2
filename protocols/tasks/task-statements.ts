import type { Statement } from "../grammar/statement.ts";
import { namesWork } from "../matching/phrase.ts";
import type { Turn } from "../messages/turn.ts";
import { code } from "../text.ts";
import type { Choice } from "./certainty.ts";
import { choose, titleOfNewWork } from "./choice.ts";
import { HANDLING } from "./claims.ts";
import { echoNewTask, echoReading } from "./echoes.ts";
import { DONE } from "./finishing.ts";
import { dropHeld, type Held, heldOf, type TaskStatementType } from "./held.ts";
import { BLOCKED, DECLINE, RELEASE } from "./outcomes.ts";
import { holdAndAsk } from "./questions.ts";
import { withoutLeadingIds } from "./references.ts";
import { CANCEL, REOPEN } from "./requester.ts";
import { forgetRequest } from "./requests.ts";
import type { TaskRule } from "./task-rule.ts";

const TASK_RULES: Record<TaskStatementType, TaskRule> = {
  handling: HANDLING,
  done: DONE,
  blocked: BLOCKED,
  decline: DECLINE,
  release: RELEASE,
  cancel: CANCEL,
  reopen: REOPEN,
};

/**
 * A sender may answer a question by writing its statement again, with an id or with `new:`. Gives the held statement
 * that this one replaces. Another kind of statement about a task only takes that task out of the question.
 */
function replacedBy(turn: Turn, type: TaskStatementType, task: string | undefined): Held | undefined {
  const { held } = turn.desk.records;
  const concerned = held
    .list(heldOf.sender(turn.by.handle))
    .filter((each) => task === undefined || each.tasks.includes(task))
    .filter((each) => each.message !== turn.message.id || turn.message.applied !== undefined);
  const replaced = concerned.findLast((each) => each.type === type);
  for (const each of task === undefined ? concerned.filter((one) => one === replaced) : concerned) {
    const tasks = each.tasks.filter((id) => id !== task);
    if (each === replaced || tasks.length === 0) dropHeld(turn.desk, each, `${turn.message.id} replaces it`);
    else held.put({ ...each, tasks });
  }
  return replaced;
}

/** Applies a statement to the tasks chosen for it. Gives the id of the task, if it made one. */
export function applyChoice(
  turn: Turn,
  statement: Statement,
  type: TaskStatementType,
  choice: Choice,
): string | undefined {
  const rule = TASK_RULES[type];
  if (choice.certainty === "doubt") return void holdAndAsk(turn, statement, type, choice.tasks, choice.question);
  if (choice.certainty === "none") {
    const title = titleOfNewWork(statement);
    if (title !== undefined) replacedBy(turn, type, undefined);
    const task = rule.applyToNone(turn, { ...statement, subject: title ?? statement.subject }, choice);
    if (task && choice.request) forgetRequest(turn.desk, turn.by.handle, choice.request);
    if (task) echoNewTask(turn, task, choice.near);
    return task?.id;
  }
  for (const task of choice.tasks) {
    const replaced = turn.desk.records.held.size > 0 ? replacedBy(turn, type, task.id) : undefined;
    const saysMore = namesWork(withoutLeadingIds(statement.subject)) || statement.after !== undefined;
    const whole = replaced && !saysMore ? { ...statement, ...wordsOf(replaced) } : statement;
    // Words that take several tasks at once are the name of none of them.
    const effect = rule.apply(
      turn,
      task,
      type === "handling" && choice.tasks.length > 1 ? { ...whole, subject: "" } : whole,
    );
    // A HANDLING or BLOCKED that opens a closed task again may be a slip, however surely it names that task.
    const revives =
      (type === "handling" || type === "blocked") &&
      effect === "changed" &&
      (task.closedAt !== undefined || task.status === "in_review");
    if (choice.certainty === "likely" && effect === "refused" && (type === "handling" || type === "done"))
      turn.say(["If you mean other work, write ", code(`[${type.toUpperCase()}: new: <title>]`)]);
    if ((choice.certainty === "likely" || revives) && effect !== "refused")
      echoReading(turn, statement, type, task, effect);
  }
  return undefined;
}

/** A held statement's own words. */
export function wordsOf({ subject, after }: Held): Pick<Statement, "subject" | "after"> {
  return after === undefined ? { subject } : { subject, after };
}

/** The rule for a statement about one task: choose the task, and then act, echo or ask. */
export function taskStatement(type: TaskStatementType): (turn: Turn, statement: Statement) => string | undefined {
  return (turn, statement) => applyChoice(turn, statement, type, choose(turn, statement, type));
}
