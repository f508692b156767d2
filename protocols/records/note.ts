import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import type { Instant } from "../time/instant.ts";
import { ITEM_STATES } from "./item-state.ts";

export const MAX_NOTE_BYTES = 1024 * 1024;

export { ITEM_STATES, type ItemState } from "./item-state.ts";

/** Who wrote a version, and when. The author is the authenticated caller, never a name in the text. */
const noteVersionSchema = z.object({
  version: z.number(),
  by: handleField,
  role: z.enum(["peer", "owner", "referee"]),
  at: instantField,
  bytes: z.number(),
});
export type NoteVersion = Infer<typeof noteVersionSchema>;

/** A note's state as an item of its folder's queue. */
const itemSchema = z.object({
  state: z.enum(ITEM_STATES),
  /** Its place in the queue, while it is ready or claimed. */
  ticket: z.string().optional(),
  /** Who has claimed it, or finished it. */
  holder: handleField.optional(),
  until: instantField.optional(),
});
export type QueueItem = Infer<typeof itemSchema>;

/** The current version of a note. Its id is its path. The text is stored apart, so that a listing need not read it. */
const noteSchema = noteVersionSchema.extend({
  id: z.string(),
  createdBy: handleField,
  createdAt: instantField,
  /** Set where earlier versions at its path belong to a note that was deleted. */
  firstVersion: z.number().optional(),
  owner: handleField.optional(),
  item: itemSchema.optional(),
});
export type Note = Infer<typeof noteSchema>;

const noteTextSchema = z.object({
  id: z.string(),
  text: z.string(),
});
export type NoteText = Infer<typeof noteTextSchema>;

const pastRecordSchema = z.object({
  id: z.string(),
  /** When it was replaced or deleted. */
  endedAt: instantField,
});
export type PastRecord = Infer<typeof pastRecordSchema>;

/** Neither table has `closedAt`, so retention never takes a current note. */
export const NOTES: TableSpec<Note> = { name: "note", schema: noteSchema, isOpen: () => false };
export const NOTE_TEXTS: TableSpec<NoteText> = { name: "note-text", schema: noteTextSchema, isOpen: () => false };

const past = { isOpen: (): boolean => false, closedAt: ({ endedAt }: PastRecord): Instant => endedAt };

/** Earlier versions, by `versionId`. */
export const PAST_VERSIONS: TableSpec<NoteVersion & PastRecord> = {
  name: "past-edition",
  schema: noteVersionSchema.extend(pastRecordSchema.shape),
  numbered: true,
  ...past,
};
export const PAST_TEXTS: TableSpec<NoteText & PastRecord> = {
  name: "past-text",
  schema: noteTextSchema.extend(pastRecordSchema.shape),
  numbered: true,
  ...past,
};

const deletedNoteSchema = pastRecordSchema.extend({ version: z.number(), by: handleField });

/** The last version of a deleted note. A new note at its path continues the numbering, so that no old ETag matches it. */
export const DELETED_NOTES: TableSpec<Infer<typeof deletedNoteSchema>> = {
  name: "deleted-note",
  schema: deletedNoteSchema,
  ...past,
};

/** No path contains a backslash, so the keys of two notes' versions never mix. */
export const versionPrefixOf = (path: string): string => `${path}\\`;
export const versionId = (path: string, version: number): string => versionPrefixOf(path) + version;

/** An item that is ready or claimed. Ids rise, so a queue is served in the order in which its items became ready. */
const ticketSchema = z.object({
  id: z.string(),
  path: z.string(),
  /** When its claim expires. Absent while it is ready. */
  until: instantField.optional(),
});
export type QueueTicket = Infer<typeof ticketSchema>;

export const readyGroupOf = (folder: string): string => `ready ${folder}`;

export const TICKETS: TableSpec<QueueTicket> = {
  name: "ticket",
  schema: ticketSchema,
  numbered: true,
  isOpen: () => true,
  dueAt: (ticket) => ticket.until,
  groups: ({ path, until }) => (until === undefined ? [readyGroupOf(path.split("/").slice(0, -1).join("/"))] : []),
};

const SUBJECT = "note:";

/** A note's name in the journal. It has no slash, since journal ids use the slash as a separator. */
export const noteSubject = (path: string): string => SUBJECT + path.replaceAll("/", "\\");

/** The path that a subject names, if it is a note's. */
export function pathOfSubject(subject: string): string | undefined {
  return subject.startsWith(SUBJECT) ? subject.slice(SUBJECT.length).replaceAll("\\", "/") : undefined;
}
