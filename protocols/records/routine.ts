import { z } from "zod";
import { type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** What has happened to a routine of the config. Its id is the routine's name. */
const routineStateSchema = z.object({
  id: z.string(),
  /** Absent if its cron expression has no further time. */
  nextAt: instantField.optional(),
  /** When it last fell due, whether or not that made a task. */
  lastAt: instantField.optional(),
  /** The latest task that it made. */
  task: z.string().optional(),
  /** How many firings in a row were skipped. */
  skips: z.int(),
  /** When those skips last opened an incident. */
  reportedAt: instantField.optional(),
  /** Set until it has been noted how `task` ended. */
  isRunning: z.boolean().optional(),
  /** How many of its tasks in a row were declined, and when that last opened an incident. */
  declines: z.object({ count: z.int(), reportedAt: instantField.optional() }).optional(),
  /** It fell due during a pause, and fires once when the pause ends. */
  held: z.boolean().optional(),
});
export type RoutineState = Infer<typeof routineStateSchema>;

export const ROUTINE_STATES: TableSpec<RoutineState> = {
  name: "routine",
  schema: routineStateSchema,
  isOpen: () => true,
  dueAt: (state) => state.nextAt,
};

/** A routine's subject in the journal, and the cause of its incident. */
export const routineSubject = (name: string): string => `routine:${name}`;
