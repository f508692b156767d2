import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { titleKey } from "../tasks/titles.ts";
import type { Handle } from "../team.ts";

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
});
export type Thread = Infer<typeof threadSchema>;

export const threadsOf = { all: "all", turn: (handle: Handle): string => `turn ${handle}` };

export const THREADS: TableSpec<Thread> = {
  name: "thread",
  schema: threadSchema,
  isOpen: (thread) => thread.state !== "closed",
  groups: (thread) => (thread.turn ? [threadsOf.all, threadsOf.turn(thread.turn)] : [threadsOf.all]),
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

const pointSchema = z.object({
  text: z.string(),
  evidence: z.string().optional(),
  /** The message that made it, an edit of which amends it. */
  message: z.string(),
});
export type Point = Infer<typeof pointSchema>;

/** What one agent has argued on a topic. */
const sideSchema = z.object({
  agent: handleField,
  /** Its case, then its rebuttals. */
  points: z.array(pointSchema),
  recommendation: z.string().optional(),
});
export type Side = Infer<typeof sideSchema>;

/** A proposal, and the dispute over it. */
const topicSchema = z.object({
  id: z.string(),
  room: z.string(),
  subject: z.string(),
  sides: z.array(sideSchema),
  decisionNeeded: z.string().optional(),
  /** A side said that only an owner has the authority to decide it. */
  needsAuthority: z.boolean().optional(),
  lapsesAt: instantField,
  /** Its escalation, once the budget is spent. */
  incident: z.string().optional(),
  closedAt: instantField.optional(),
  /** Set where it holds words of a private message: that message's audience. */
  readers: z.array(handleField).optional(),
});
export type Topic = Infer<typeof topicSchema>;

/** Names of the groups in which open topics are listed. */
export const topicsOf = {
  room: (room: string): string => `room ${room}`,
  privateTo: (readers: readonly Handle[]): string => `private ${readers.toSorted().join(" ")}`,
  incident: (id: string): string => `incident ${id}`,
  proposed: (room: string, agent: Handle, subject: string): string => `proposed ${room} ${agent} ${titleKey(subject)}`,
};

export const TOPICS: TableSpec<Topic> = {
  name: "topic",
  schema: topicSchema,
  numbered: true,
  isOpen: (topic) => topic.closedAt === undefined,
  dueAt: (topic) => (topic.incident ? undefined : topic.lapsesAt),
  groups: ({ room, sides, subject, incident, readers }) => [
    readers ? topicsOf.privateTo(readers) : topicsOf.room(room),
    topicsOf.proposed(room, sides[0]?.agent ?? "", subject),
    ...(incident ? [topicsOf.incident(incident)] : []),
  ],
  closedAt: (topic) => topic.closedAt ?? topic.lapsesAt,
};

/** The messages with nothing new that two agents have traded since anything last changed. */
const exchangeSchema = z.object({
  id: z.string(),
  pair: z.tuple([handleField, handleField]),
  count: z.number(),
  /** Who wrote last, and how many times running. */
  last: handleField,
  run: z.number(),
  /** The words that the two have lately used, and when one of them last wrote. */
  seen: z.array(z.string()).optional(),
  at: instantField.optional(),
  room: z.string().nullable(),
  /** Its `loop` incident, once the breaker has tripped. */
  incident: z.string().optional(),
});
export type Exchange = Infer<typeof exchangeSchema>;

/** Exchanges are grouped by each of their agents. */
export const EXCHANGES: TableSpec<Exchange> = {
  name: "exchange",
  schema: exchangeSchema,
  isOpen: () => true,
  groups: (each) => each.pair,
};

/** The last two agents to talk in a room, latest first, so that talk that names nobody has a listener. */
const floorSchema = z.object({
  id: z.string(),
  speakers: z.array(handleField),
  at: instantField,
});
export type Floor = Infer<typeof floorSchema>;

export const FLOORS: TableSpec<Floor> = { name: "floor", schema: floorSchema, isOpen: () => true };
