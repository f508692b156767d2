import { pageAgain } from "../commands/reopen.ts";
import { taskLabel, truncate } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { saysNotOver } from "../conversations/resolved-words.ts";
import { idsOfKind } from "../core/ids.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { findIncident } from "../incidents/lifecycle.ts";
import { mayLeaveWork } from "../task-choice/choose-task.ts";
import { findMentionedTask } from "../task-choice/remarks.ts";
import { outcomeOf } from "../task-statements/done.ts";

/* A streamed DONE or RESOLVED may be applied before its last words have come, and those may hold the bad news. */

const isOnlyOfItsKind = ({ parsed }: MessageContext, { type }: Statement): boolean =>
  parsed.statements.filter((each) => each.type === type).length === 1;

function amendDone(incoming: MessageContext, statement: Statement): void {
  const { ctx, by, at, message } = incoming;
  const { tasks, idempotency } = ctx.records;
  // The task's outcome may be from another of the sender's messages.
  const { lastStated } = ctx.presenceOf(by.handle);
  if (lastStated?.message !== message.id || !lastStated.effect) return;
  const finished = tasks
    .getAll(idsOfKind(message.about, "task"))
    .flatMap((task) => (task?.status === "done" && task.closedBy === by.handle ? task : []));
  const isOnlyOne = finished.length === 1 && isOnlyOfItsKind(incoming, statement);
  const task = isOnlyOne ? finished[0] : findMentionedTask(incoming, statement.subject, finished);
  const words = task && outcomeOf(incoming, task, statement);
  if (!task || !words || words === task.outcome) return;
  // After a review, the outcome holds the words of two agents.
  if (!task.needsReview) tasks.put({ ...task, outcome: truncate(words, 500) });
  const id = `added ${message.id} ${task.id}`;
  if (!mayLeaveWork(incoming, statement, task) || idempotency.get(id)) return;
  idempotency.put({ id, at });
  const lead = `${taskLabel(task, 60)} was closed before your last words came. If some of it is left, write `;
  incoming.notify([lead, code(`[REOPEN: ${task.id}]`)], task.id);
}

function amendResolved(incoming: MessageContext, statement: Statement): void {
  const { ctx, by, message, cause } = incoming;
  const { subject, after } = statement;
  const named = idsIn(subject, "I");
  const id = ctx.presenceOf(by.handle).resolvedSos?.id;
  const isMeant = id !== undefined && (named.length > 0 ? named.includes(id) : isOnlyOfItsKind(incoming, statement));
  const sos = isMeant && message.about.includes(id) ? ctx.records.incidents.get(id) : undefined;
  if (!sos?.resolved || sos.resolved.by || findIncident(ctx, sos.cause)) return;
  if (!saysNotOver(subject, after, sos, named.length > 0)) return;
  pageAgain(ctx, sos, cause, [sos.id], " The rest of its RESOLVED says that it is not over.");
  incoming.changed(sos.id, "alarm");
  const why = `${sos.id} is open again, since your last words may mean that not all of it is over. If it is, write `;
  incoming.notify([why, code(`[RESOLVED: ${sos.id}]`)], sos.id);
}

/** Takes account of the words that an edit has added to a statement that has been applied. */
export function applyAddedWords(incoming: MessageContext, statement: Statement): void {
  if (statement.type === "done") amendDone(incoming, statement);
  else if (statement.type === "resolved") amendResolved(incoming, statement);
}
