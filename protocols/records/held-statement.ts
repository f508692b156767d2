import { z } from "zod";
import { TASK_STATEMENTS } from "../grammar/tags.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

export { TASK_STATEMENTS, type TaskStatementType } from "../grammar/tags.ts";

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
  /** When its question was last put. */
  at: instantField,
  /** The tasks that the question names. */
  tasks: z.array(z.string()),
  /** `which` task it means, or whether the one task is wholly `finished`. */
  question: z.enum(["which", "finished"]),
  /** The sender has written something else since, so a message that only starts with "yes" is not taken as the answer. */
  passedOver: z.boolean().optional(),
});
/** A statement that has changed nothing so far, and waits for its sender's answer to a question. */
export type HeldStatement = Infer<typeof heldSchema>;

export const heldGroup = {
  sender: (handle: string): string => `by ${handle}`,
  task: (id: string): string => id,
};

export const HELD_STATEMENTS: TableSpec<HeldStatement> = {
  name: "held-statement",
  schema: heldSchema,
  numbered: true,
  isOpen: () => true,
  groups: ({ by, tasks }) => [heldGroup.sender(by), ...tasks.map(heldGroup.task)],
};
