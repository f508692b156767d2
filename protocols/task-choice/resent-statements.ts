import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { fingerprintOf } from "../core/fingerprint.ts";
import type { Statement } from "../grammar/statement.ts";
import { titleKey } from "../matching/titles.ts";
import type { TaskStatementType } from "../records/held-statement.ts";
import type { Task } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import { ownTasks } from "./candidates.ts";
import { type Choice, likelyChoice, sureChoice } from "./choice.ts";
import { titleOfNewWork } from "./new-work.ts";

/* A gateway or a model may send a statement twice. Once the first has ended its task, the same words must not end another. */

const RESENT_WITHIN = 10 * MINUTE;

const keyOf = (type: TaskStatementType, { subject, after = "" }: Statement): string =>
  fingerprintOf(`${type} ${titleKey(subject || after)}`);

/** Remembers which task a statement has ended, unless its words would name that task again. */
export function rememberEnding(
  incoming: MessageContext,
  statement: Statement,
  type: TaskStatementType,
  task: Task,
): void {
  const { ctx, by, at } = incoming;
  const { subject, after } = statement;
  const isBareDone = type === "done" && subject === "" && after === undefined;
  if (isBareDone || subject === task.title || idsIn(subject, "T").length > 0) return;
  const lastEnding = { key: keyOf(type, statement), task: task.id, at };
  ctx.records.presence.put({ ...ctx.presenceOf(by.handle), lastEnding });
}

/** The task that the same statement has just ended, unless the sender has got or taken other work since, or replies about it. */
export function chooseForResend(
  incoming: MessageContext,
  statement: Statement,
  type: TaskStatementType,
): Choice | undefined {
  const { ctx, by, at, repliedAbout } = incoming;
  const last = ctx.presenceOf(by.handle).lastEnding;
  if (!last || at - last.at > RESENT_WITHIN || last.key !== keyOf(type, statement)) return undefined;
  const mayBeMeant = ({ id, offeredAt, respondedAt = 0 }: Task): boolean =>
    id !== last.task && (Math.max(offeredAt, respondedAt) >= last.at || repliedAbout.includes(id));
  const task = ownTasks(incoming).some(mayBeMeant) ? undefined : ctx.records.tasks.get(last.task);
  return task && (titleOfNewWork(statement) === undefined ? likelyChoice(task) : sureChoice(task));
}
