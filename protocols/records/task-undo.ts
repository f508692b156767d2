import { z } from "zod";
import { type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { TASKS } from "./task.ts";

/** A task as it stood when an owner's command closed it, so that /reopen can put it back. Its id is the task's. */
const taskUndoSchema = z.object({
  id: z.string(),
  at: instantField,
  task: TASKS.schema,
  /** The tasks that were waiting for it. */
  waiters: z.array(z.string()),
  /** How the unresolved incidents that it was in stood. */
  incidents: z
    .array(
      z.object({
        id: z.string(),
        status: z.enum(["open", "acknowledged", "resolved"]),
        urgent: z.boolean(),
        snoozedUntil: instantField.optional(),
      }),
    )
    .optional(),
});
export type TaskUndo = Infer<typeof taskUndoSchema>;

export const TASK_UNDOS: TableSpec<TaskUndo> = {
  name: "task-undo",
  schema: taskUndoSchema,
  numbered: true,
  isOpen: () => false,
  closedAt: (undo) => undo.at,
};
