import { z } from "zod";
import type { Desk } from "../desk.ts";
import { handleField, type Infer, instantField } from "../ledger/fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { quoted } from "../words.ts";

/** The statements that are about one task, and so can be held until their sender says which. */
export const TASK_STATEMENTS = ["handling", "done", "blocked", "decline", "release", "cancel", "reopen"] as const;
export type TaskStatementType = (typeof TASK_STATEMENTS)[number];

const heldSchema = z.object({
  id: z.string(),
  by: handleField,
  type: z.enum(TASK_STATEMENTS),
  subject: z.string(),
  /** The prose that followed it, which is part of a DONE's outcome. */
  after: z.string().optional(),
  message: z.string(),
  /** Its message is a thread's entry or a direct message. */
  isPrivate: z.boolean().optional(),
  at: instantField,
  /** The tasks that the question names. */
  tasks: z.array(z.string()),
  /** `which` task it means, or whether the one task is wholly `finished`. */
  question: z.enum(["which", "finished"]),
  /** The sender has written something else since, so a message that merely opens with "yes" is no answer. */
  passedOver: z.boolean().optional(),
});
/** A statement that has changed nothing so far, and waits for its sender's answer to a question. */
export type Held = Infer<typeof heldSchema>;

export const heldOf = {
  sender: (handle: string): string => `by ${handle}`,
  task: (id: string): string => id,
};

export const HELD: TableSpec<Held> = {
  name: "held-statement",
  schema: heldSchema,
  numbered: true,
  isOpen: () => true,
  groups: ({ by, tasks }) => [heldOf.sender(by), ...tasks.map(heldOf.task)],
};

/** A held statement as a person or its sender reads it. A private one names its message, so that only that message's readers get the quotation. */
export function heldWords(
  { type, subject, message, isPrivate }: Pick<Held, "type" | "subject"> & Partial<Held>,
  most = 60,
): string {
  const source = isPrivate ? ` in ${message}` : "";
  return `${type.toUpperCase()}${subject ? ` ${quoted(subject, most)}${source}` : ""}`;
}

/** A line about the latest statement that is held on a task, if there is one. */
export function heldLine({ records }: Desk, task: string, most?: number): string | undefined {
  const held = records.held.size > 0 ? records.held.newest(heldOf.task(task)) : undefined;
  if (!held) return undefined;
  const doubt = held.question === "finished" ? `all of ${task} is finished` : `it means ${task}`;
  return `${held.by} wrote ${heldWords(held, most)}, and has yet to say whether ${doubt}`;
}

/** Takes a task that has closed or moved out of every question. A statement with no task left is dropped. */
export function dropFromHeld(desk: Desk, task: string): void {
  const { held } = desk.records;
  if (held.size === 0) return;
  for (const statement of held.list(heldOf.task(task))) {
    const tasks = statement.tasks.filter((id) => id !== task);
    if (tasks.length > 0) held.put({ ...statement, tasks });
    else dropHeld(desk, statement, `${task} has changed since`);
  }
}

export function dropHeld(desk: Desk, statement: Held, why: string): void {
  desk.records.held.remove(statement.id);
  desk.note(statement.message, "statement.dropped", `its ${heldWords(statement)} is no longer held: ${why}`);
}
