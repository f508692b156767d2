import { z } from "zod";
import { soonest } from "../ledger/ledger.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** The state of an agent's wakes. */
const wakeStateSchema = z.object({
  id: handleField,
  /** The times of the wakes of the last hour. */
  rings: z.array(instantField),
  /** Whether the agent has made contact since the last wake. */
  answered: z.boolean(),
  lastWasUrgent: z.boolean(),
  /** When a wake last succeeded. */
  heardAt: instantField.optional(),
  /** What waits for the next wake: the first few ids, and whether any is urgent. */
  waiting: z
    .object({
      about: z.array(z.string()),
      urgent: z.boolean(),
      /** Set if none of it is new: when to try again, and the delivery key of the try that failed. */
      repeat: z.object({ at: instantField, key: z.string().optional() }).optional(),
    })
    .optional(),
  /** When the budget allows that wake. */
  ringAt: instantField.optional(),
  /** Set while the last wake waits in the outbox. */
  queuedAt: instantField.optional(),
  /** Set while a wake is being made. A command can run for hours. */
  runningSince: instantField.optional(),
  /** Why the turn of that wake failed, as its program reported. */
  turnFailure: z.string().optional(),
  /** When to check for unread messages, and how many repeat wakes there have been since the last new message. */
  remindAt: instantField.optional(),
  reminders: z.int().optional(),
  /** The failures since a wake last succeeded. */
  failure: z
    .object({
      count: z.int(),
      /** Why the last one failed, with secrets masked. */
      text: z.string(),
      /** Whether it is on the board. */
      shown: z.boolean().optional(),
      /** The service asked for no calls before this. */
      heldUntil: instantField.optional(),
    })
    .optional(),
});
export type WakeState = Infer<typeof wakeStateSchema>;

export const WAKE_STATES: TableSpec<WakeState> = {
  name: "bell",
  schema: wakeStateSchema,
  isOpen: () => true,
  dueAt: (state) => soonest(state.ringAt, state.remindAt),
};

export type WakeLevel = "none" | "normal" | "urgent";
