import { z } from "zod";
import { type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** Why something changed, as `area.what`, such as `task.breached`. It holds no users' words, so it can be logged. */
const reasonSchema = z.templateLiteral([z.string(), ".", z.string()]);
export type Reason = z.infer<typeof reasonSchema>;

const journalEntrySchema = z.object({
  /** The subject, a slash, and a number that rises across all subjects. */
  id: z.string(),
  at: instantField,
  reason: reasonSchema,
  /** The member who caused it. Absent if a deadline did. */
  by: z.string().optional(),
  /** The message that caused it. */
  message: z.string().optional(),
  /** The reason in a sentence. It may hold users' words, so it is never logged. */
  detail: z.string(),
});
export type JournalEntry = Infer<typeof journalEntrySchema>;

/** The entries about one task, incident, message, thread or member lie under `closedPrefix`, its id and a slash. */
export const JOURNAL: TableSpec<JournalEntry> = {
  name: "journal",
  schema: journalEntrySchema,
  numbered: true,
  isOpen: () => false,
  closedAt: (entry) => entry.at,
};

const workEntrySchema = journalEntrySchema.extend({
  /** The task or the incident. */
  about: z.string(),
});

/** The main steps of each agent's work, under its handle. Each is a short copy of a task's or an incident's entry. */
export const WORK_JOURNAL: TableSpec<Infer<typeof workEntrySchema>> = {
  name: "work-journal",
  schema: workEntrySchema,
  numbered: true,
  isOpen: () => false,
  closedAt: (entry) => entry.at,
};

export const subjectOf = (entry: JournalEntry): string => entry.id.slice(0, entry.id.lastIndexOf("/"));
