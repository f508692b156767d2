import { joinList, quote, taskLabel } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { restates, titleKey } from "../matching/titles.ts";
import { isClosed, type Task } from "../records/task.ts";
import { closedLately } from "../task-choice/given-up-tasks.ts";
import { findLooseBlocker, withTitlesAsIds } from "../task-choice/named-blockers.ts";
import { realIdOf } from "../task-choice/self-numbered.ts";
import { DAY } from "../time/duration.ts";

const MOST_BLOCKERS = 50;

/** Whether the task `from` is `id`, or waits for it, directly or through other tasks. */
export function leadsTo({ records }: RuleContext, from: string, id: string): boolean {
  const reached = new Set([from]);
  for (const each of reached) for (const next of records.tasks.getOpen(each)?.waitsFor ?? []) reached.add(next);
  return reached.has(id);
}

/** Those of `ids` that the task can wait for. The sender is told why it cannot wait for any other. */
export function acceptBlockers(incoming: MessageContext, task: Task, ids: readonly string[]): string[] {
  const { ctx } = incoming;
  const named = ids.slice(0, MOST_BLOCKERS);
  const found = ctx.records.tasks.getAll(named);
  const faults = ids.length > named.length ? [`any after the first ${MOST_BLOCKERS}`] : [];
  const done: string[] = [];
  const accepted = named.filter((id, i) => {
    const status = found[i]?.status;
    if (id === task.id) faults.push("itself");
    else if (status === undefined) faults.push(`${id}, which does not exist`);
    else if (status === "done") done.push(id);
    else if (isClosed(status)) faults.push(`${id}, which is ${status}`);
    else if (leadsTo(ctx, id, task.id)) faults.push(`${id}, which waits for ${task.id}: that would be a cycle`);
    else return true;
    return false;
  });
  if (faults.length > 0) incoming.notify(`${task.id} cannot wait for ${faults.join(", or for ")}.`, task.id);
  if (done.length > 0) {
    const text = [`${task.id} does not wait for ${joinList(done)}, which ${done.length > 1 ? "are" : "is"} done.`];
    // An agent that says it is blocked must learn that it can go on. A requester has nothing to do.
    if (task.assignee === incoming.by.handle) incoming.notify(text, task.id);
    else incoming.echo(text, task.id);
  }
  return accepted;
}

/** The task with these blockers, each once. */
export function withBlockers(task: Task, ids: readonly string[]): Task {
  return { ...task, waitsFor: ids.length > 0 ? [...new Set(ids)] : undefined };
}

/** How to end a wait that a BLOCKED has made. */
export const ENDS_BLOCKED_WAIT = "write the BLOCKED again without the other task";

/** Says that a task waits for others, on words that may not mean that. `cure` says how to end the wait. */
export function echoWait(incoming: MessageContext, { id }: Task, blockers: readonly string[], cure: string): void {
  const reading = `${id} now waits for ${joinList(blockers)}, so nobody is paged for it.`;
  incoming.echo([`${reading} If that is wrong, ${cure}.`], id);
}

/** Whether a handoff's After holds the whole of a title. */
export function comesAfter({ type, fields }: Statement, title: string): boolean {
  return type === "handoff" && fields.after !== undefined && titleKey(fields.after).includes(titleKey(title));
}

/** The ids of the tasks that an After field names by title. */
function idsOfTitles(incoming: MessageContext, task: Task, statement: Statement): string[] {
  const { after = "" } = statement.fields;
  const ids = idsIn(withTitlesAsIds(incoming, task, after, "after"), "T");
  // A handoff further down in the message sets the wait, once it has made its task.
  const { statements } = incoming.parsed;
  const below = statements.slice(statements.findIndex(({ fields }) => fields === statement.fields) + 1);
  if (ids.length > 0 || below.some(({ type, subject }) => type === "handoff" && comesAfter(statement, subject)))
    return ids;
  const loose = findLooseBlocker(incoming, task, after, "after");
  if (loose) echoWait(incoming, task, [taskLabel(loose, 60)], `cancel ${task.id} and hand it off again`);
  const found = loose ?? closedLately(incoming, DAY, ({ title }) => restates(title, after))[0];
  if (found) return [found.id];
  incoming.notify(
    `${task.id} does not wait for ${quote(after, 60)}. After takes the id or the title of an open task.`,
    task.id,
  );
  return [];
}

/** The task with the blockers that a handoff names in After or Blockers. A handoff with neither leaves them alone. */
export function withHandoffBlockers(incoming: MessageContext, task: Task, statement: Statement): Task {
  const { after = "", blockers = "" } = statement.fields;
  const written = idsIn(`${after}\n${blockers}`, "T").map((id) => realIdOf(incoming, task.title, id));
  const ids = after === "" || written.length > 0 ? written : idsOfTitles(incoming, task, statement);
  if (ids.length === 0) return task;
  const inBlocked = task.waitsFor?.filter((id) => task.blocked?.tasks?.includes(id)) ?? [];
  return withBlockers(task, [...acceptBlockers(incoming, task, ids), ...inBlocked]);
}
