import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/fields.ts";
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

/** The mail that waits for room in a member's full inbox: the entries from `first` up to, but without, `next`. */
const mailQueueSchema = z.object({ id: handleField, first: z.int(), next: z.int() });
export type MailQueue = Infer<typeof mailQueueSchema>;

export const MAIL_QUEUES: TableSpec<MailQueue> = { name: "mail-queue", schema: mailQueueSchema, isOpen: () => true };

/** One entry of a mail queue, with the id `MEMBER/n`. It is in the store, and not in memory. */
const queuedMailSchema = z.object({ id: z.string(), message: z.string(), at: instantField });
export type QueuedMail = Infer<typeof queuedMailSchema>;

export const QUEUED_MAIL: TableSpec<QueuedMail> = {
  name: "queued-mail",
  schema: queuedMailSchema,
  numbered: true,
  isOpen: () => false,
  closedAt: (mail) => mail.at,
};
