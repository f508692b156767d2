import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/fields.ts";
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
});
export type Mail = Infer<typeof mailSchema>;

export const mailId = (to: Handle, message: string): string => `${to}/${message}`;

/** Unread mail is grouped by recipient. */
export const MAIL: TableSpec<Mail> = {
  name: "mail",
  schema: mailSchema,
  numbered: true,
  isOpen: (mail) => mail.readAt === undefined,
  groups: (mail) => [mail.to],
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
  waiting: z.object({ about: z.array(z.string()), urgent: z.boolean() }).optional(),
  /** When the budget allows that ring. */
  ringAt: instantField.optional(),
});
export type Bell = Infer<typeof bellSchema>;

export const BELLS: TableSpec<Bell> = {
  name: "bell",
  schema: bellSchema,
  isOpen: () => true,
  dueAt: (bell) => bell.ringAt,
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
