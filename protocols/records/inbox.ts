import { z } from "zod";
import type { Handle } from "../core/team.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { perMember } from "./group-names.ts";

/** One message in one inbox. It is open until its recipient marks it read. */
const inboxEntrySchema = z.object({
  id: z.string(),
  to: handleField,
  message: z.string(),
  storedAt: instantField,
  /** Set when it is read. Until then, the agent's wake state says whether it has been woken for it. */
  rungAt: instantField.optional(),
  readAt: instantField.optional(),
  /** Set if it needs attention, unlike a report or a P4. Only such entries cause repeated wakes. */
  wakes: z.enum(["normal", "urgent"]).optional(),
  /** Set on a reminder, which may no longer be needed when it is read. */
  reminder: z.boolean().optional(),
});
export type InboxEntry = Infer<typeof inboxEntrySchema>;

export const inboxEntryId = (to: Handle, message: string): string => `${to}/${message}`;

/** Names of the groups that list a member's unread entries. The group named by its handle lists all of them. */
export const inboxGroup = {
  waking: perMember("waking"),
  urgent: perMember("urgent"),
};

export const INBOX: TableSpec<InboxEntry> = {
  name: "mail",
  schema: inboxEntrySchema,
  numbered: true,
  isOpen: (entry) => entry.readAt === undefined,
  groups: ({ to, wakes }) =>
    wakes === "urgent"
      ? [to, inboxGroup.waking(to), inboxGroup.urgent(to)]
      : wakes
        ? [to, inboxGroup.waking(to)]
        : [to],
  closedAt: (entry) => entry.readAt ?? entry.storedAt,
};
