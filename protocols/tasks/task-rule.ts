import type { Statement } from "../grammar/statement.ts";
import type { Turn } from "../messages/turn.ts";
import { listed, named } from "../words.ts";
import type { Choice } from "./certainty.ts";
import { isClosed, type Task } from "./task.ts";

/** What a statement did to one task. On `refused`, its sender has been told why. */
export type Effect = "changed" | "unchanged" | "refused";

export type OtherWork = Omit<Extract<Choice, { certainty: "none" }>, "certainty">;

/** What a statement about a task does, once it is known which task that is. */
export interface TaskRule {
  apply(turn: Turn, task: Task, statement: Statement): Effect;
  /** The statement means no task that exists. Gives the task that it makes, if it makes one. */
  applyToNone(turn: Turn, statement: Statement, other: OtherWork): Task | undefined;
}

export function refused(turn: Turn, task: Task, why = `${whoHas(task)}. Nothing has changed.`): Effect {
  turn.say(why, task.id);
  return "refused";
}

/** Why a task is not the sender's to work on. */
export function whoHas(task: Task): string {
  if (isClosed(task.status)) return `${named(task)} is already ${task.status}`;
  if (task.status === "parked") return `${named(task)} is parked until an owner rules on it`;
  if (task.status === "in_review") return `${named(task)} is in review with ${task.reviewer}`;
  if (task.assignee)
    return `${named(task)} is ${task.status === "offered" ? "reserved for" : "held by"} ${task.assignee}`;
  return `${named(task)} is open only to ${task.offeredTo ? listed(task.offeredTo) : "agents that take orders from peers"}`;
}
