import { z } from "zod";
import { soonest } from "../ledger/ledger.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** An agent's doorbell. */
const wakeStateSchema = z.object({
  id: handleField,
  /** The rings of the last hour. */
  rings: z.array(instantField),
  /** Whether the agent has been in touch since the last ring. */
  answered: z.boolean(),
  lastWasUrgent: z.boolean(),
  /** When a ring last got through. */
  heardAt: instantField.optional(),
  /** What waits for the next ring: the first few ids, and whether any is urgent. */
  waiting: z
    .object({
      about: z.array(z.string()),
      urgent: z.boolean(),
      /** Set where none of it is new: when to ring again, and the delivery key of the try that failed. */
      repeat: z.object({ at: instantField, key: z.string().optional() }).optional(),
    })
    .optional(),
  /** When the budget allows that ring. */
  ringAt: instantField.optional(),
  /** Set while the last ring waits in the outbox. */
  queuedAt: instantField.optional(),
  /** Set while a wake is being made. A command can run for hours. */
  runningSince: instantField.optional(),
  /** When to look for mail that is still unread, and how often that has been rung for since the last new mail. */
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
