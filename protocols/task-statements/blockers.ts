import { joinList, quote } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { isClosed, type Task } from "../records/task.ts";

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

/** The task with the blockers that a handoff names in After or Blockers. A handoff with neither leaves them alone. */
export function withHandoffBlockers(incoming: MessageContext, task: Task, { fields }: Statement): Task {
  const { after = "", blockers = "" } = fields;
  if (after !== "" && idsIn(after, "T").length === 0)
    incoming.notify(
      `${task.id} does not wait for ${quote(after, 60)}. After takes the ids of tasks, such as T1.`,
      task.id,
    );
  const ids = idsIn(`${after}\n${blockers}`, "T");
  if (ids.length === 0) return task;
  const inBlocked = task.waitsFor?.filter((id) => task.blocked?.tasks?.includes(id)) ?? [];
  return withBlockers(task, [...acceptBlockers(incoming, task, ids), ...inBlocked]);
}
