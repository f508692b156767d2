import { joinList, taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { isClosed, type Task } from "../records/task.ts";
import type { Choice } from "../task-choice/choice.ts";
import { mayClaim } from "../task-choice/find-by-title.ts";

/** What a statement did to one task. On `refused` and `contested`, its sender has been told why it has no effect. */
export type Effect = "changed" | "unchanged" | "refused" | "contested";

export type OtherWork = Omit<Extract<Choice, { certainty: "none" }>, "certainty">;

/** What a statement about a task does, once it is known which task that is. */
export interface TaskRule {
  apply(incoming: MessageContext, task: Task, statement: Statement): Effect;
  /** The statement means no task that exists. Gives the task that it makes, if it makes one. */
  applyToNone(incoming: MessageContext, statement: Statement, other: OtherWork): Task | "refused" | undefined;
}

export function refuseWith(incoming: MessageContext, why: string, ...about: string[]): "refused" {
  incoming.notify(why, ...about);
  return "refused";
}

export function refuseStatement(
  incoming: MessageContext,
  task: Task,
  why = `${describeHolder(task)}. Nothing has changed.`,
): Effect {
  const { by } = incoming;
  const isBarred = by.role === "agent" && by.reportOnly && task.status === "offered" && task.assignee === null;
  const rule = isBarred && !mayClaim(incoming, task) ? " You take no orders from peers." : "";
  return refuseWith(incoming, why + rule, task.id);
}

/** Why a task is not the sender's to work on. */
export function describeHolder(task: Task): string {
  if (isClosed(task.status)) return `${taskLabel(task)} is already ${task.status}`;
  if (task.status === "parked") return `${taskLabel(task)} is parked until an owner rules on it`;
  if (task.status === "in_review") return `${taskLabel(task)} is in review with ${task.reviewer}`;
  if (task.assignee)
    return `${taskLabel(task)} is ${task.status === "offered" ? "reserved for" : "held by"} ${task.assignee}`;
  return `${taskLabel(task)} is ${task.offeredTo ? `open only to ${joinList(task.offeredTo)}` : "an open offer"}`;
}
