import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/fields.ts";
import { soonest } from "../ledger/ledger.ts";
import type { TableSpec } from "../ledger/table.ts";
import type { Handle } from "../team.ts";

/** One message in one inbox. It is open until its recipient marks it read. */
const mailSchema = z.object({
  id: z.string(),
  to: handleField,
  message: z.string(),
  storedAt: instantField,
  /** Set when it is read. Until then the agent's bell tells whether it has been rung for. */
  rungAt: instantField.optional(),
  readAt: instantField.optional(),
  /** Set where it asks for attention, unlike a report or a P4. Only such mail is rung for again. */
  wakes: z.enum(["normal", "urgent"]).optional(),
});
export type Mail = Infer<typeof mailSchema>;

export const mailId = (to: Handle, message: string): string => `${to}/${message}`;

/** Names of the groups in which a member's unread mail is listed, beside its handle, under which all of it is. */
export const mailOf = {
  waking: (to: Handle): string => `waking ${to}`,
  urgent: (to: Handle): string => `urgent ${to}`,
};

export const MAIL: TableSpec<Mail> = {
  name: "mail",
  schema: mailSchema,
  numbered: true,
  isOpen: (mail) => mail.readAt === undefined,
  groups: ({ to, wakes }) => [
    to,
    ...(wakes ? [mailOf.waking(to)] : []),
    ...(wakes === "urgent" ? [mailOf.urgent(to)] : []),
  ],
  closedAt: (mail) => mail.readAt ?? mail.storedAt,
};

/** An agent's doorbell. */
const bellSchema = z.object({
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
export type Bell = Infer<typeof bellSchema>;

export const BELLS: TableSpec<Bell> = {
  name: "bell",
  schema: bellSchema,
  isOpen: () => true,
  dueAt: (bell) => soonest(bell.ringAt, bell.remindAt),
};

/** An owner's pause, of one agent or of `WHOLE_TEAM`. */
const pauseSchema = z.object({
  id: z.string(),
  by: handleField,
  at: instantField,
});
export type Pause = Infer<typeof pauseSchema>;

export const WHOLE_TEAM = "*";

export const PAUSES: TableSpec<Pause> = { name: "pause", schema: pauseSchema, isOpen: () => true };

/** A relay that waits for a pause to end. Its id is the message's. */
const heldRelaySchema = z.object({
  id: z.string(),
  from: z.string(),
});
export type HeldRelay = Infer<typeof heldRelaySchema>;

export const HELD_RELAYS: TableSpec<HeldRelay> = {
  name: "held-relay",
  schema: heldRelaySchema,
  isOpen: () => true,
  groups: () => ["all"],
};
