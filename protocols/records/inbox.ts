import { z } from "zod";
import type { Handle } from "../core/team.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** One message in one inbox. It is open until its recipient marks it read. */
const inboxEntrySchema = z.object({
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
export type InboxEntry = Infer<typeof inboxEntrySchema>;

export const inboxEntryId = (to: Handle, message: string): string => `${to}/${message}`;

/** Names of the groups in which a member's unread mail is listed, beside its handle, under which all of it is. */
export const inboxGroup = {
  waking: (to: Handle): string => `waking ${to}`,
  urgent: (to: Handle): string => `urgent ${to}`,
};

export const INBOX: TableSpec<InboxEntry> = {
  name: "mail",
  schema: inboxEntrySchema,
  numbered: true,
  isOpen: (entry) => entry.readAt === undefined,
  groups: ({ to, wakes }) => [
    to,
    ...(wakes ? [inboxGroup.waking(to)] : []),
    ...(wakes === "urgent" ? [inboxGroup.urgent(to)] : []),
  ],
  closedAt: (entry) => entry.readAt ?? entry.storedAt,
};
