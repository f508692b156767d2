import { z } from "zod";
import type { Handle } from "../core/team.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** A conversation opened on purpose, through the API. Its id is the name that its first entry gave. */
const threadSchema = z.object({
  id: z.string(),
  state: z.enum(["open", "needs-owner", "closed"]),
  room: z.string(),
  members: z.array(handleField),
  turn: handleField.nullable(),
  openedAt: instantField,
  lastAt: instantField,
  /** How many entries it has ever had. */
  length: z.number(),
  /** Entries, and each agent's substantive replies, since it opened or an owner restarted it. */
  rounds: z.number(),
  replies: z.record(handleField, z.number()),
  /** Its escalation, while it needs an owner. */
  incident: z.string().optional(),
  /** While it is closed: whose turn it was, or which incident it waited on. */
  beforeClose: z.object({ turn: handleField.nullable(), incident: z.string().optional() }).optional(),
});
export type Thread = Infer<typeof threadSchema>;

/** A thread as the subject of journal entries. */
export const threadSubject = (id: string): string => `thread:${id}`;

export const threadGroup = { all: "all", turn: (handle: Handle): string => `turn ${handle}` };

export const THREADS: TableSpec<Thread> = {
  name: "thread",
  schema: threadSchema,
  isOpen: (thread) => thread.state !== "closed",
  groups: (thread) => (thread.turn ? [threadGroup.all, threadGroup.turn(thread.turn)] : [threadGroup.all]),
  closedAt: (thread) => thread.lastAt,
};

/** A thread's nth entry, with the id `THREAD/n`, counted from 1. */
const threadEntrySchema = z.object({
  id: z.string(),
  message: z.string(),
  at: instantField,
});
export type ThreadEntry = Infer<typeof threadEntrySchema>;

export const THREAD_ENTRIES: TableSpec<ThreadEntry> = {
  name: "thread-entry",
  schema: threadEntrySchema,
  numbered: true,
  isOpen: () => false,
  closedAt: (entry) => entry.at,
};
