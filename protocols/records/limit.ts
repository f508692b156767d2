import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** A limit on open work that has been reached, until the count is well below it again. */
const reachedLimitSchema = z.object({
  id: z.string(),
  kind: z.enum(["tasks", "incidents", "threads", "topics", "items", "relays", "mail"]),
  /** The sender, or the owner of the inbox. Absent where it is the team's limit. */
  member: handleField.optional(),
  /** When the owners were last told. */
  at: instantField,
});
export type ReachedLimit = Infer<typeof reachedLimitSchema>;

export const REACHED_LIMITS: TableSpec<ReachedLimit> = {
  name: "reached-limit",
  schema: reachedLimitSchema,
  isOpen: () => true,
};

/** The messages that wait for room in a member's full inbox: the entries from `first` up to, but not including, `next`. */
const inboxOverflowSchema = z.object({ id: handleField, first: z.int(), next: z.int() });
export type InboxOverflow = Infer<typeof inboxOverflowSchema>;

export const INBOX_OVERFLOWS: TableSpec<InboxOverflow> = {
  name: "mail-queue",
  schema: inboxOverflowSchema,
  isOpen: () => true,
};

/** One entry of an inbox overflow, with the id `MEMBER/n`. It is in the store, and not in memory. */
const overflowEntrySchema = z.object({ id: z.string(), message: z.string(), at: instantField });
export type OverflowEntry = Infer<typeof overflowEntrySchema>;

export const OVERFLOW_ENTRIES: TableSpec<OverflowEntry> = {
  name: "queued-mail",
  schema: overflowEntrySchema,
  numbered: true,
  isOpen: () => false,
  closedAt: (entry) => entry.at,
};

/** When a rate-limited message, named by the id, was last sent. */
const cooldownSchema = z.object({
  id: z.string(),
  at: instantField,
});
export type Cooldown = Infer<typeof cooldownSchema>;

export const COOLDOWNS: TableSpec<Cooldown> = { name: "ration", schema: cooldownSchema, isOpen: () => true };
