import { z } from "zod";
import type { Handle } from "../core/team.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { titleKey } from "../matching/titles.ts";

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
  /** Its first argument, then its replies. */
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
  /** Its escalation, once the sides have used their turns. */
  incident: z.string().optional(),
  closedAt: instantField.optional(),
  /** Set where it holds words of a private message: that message's audience. */
  readers: z.array(handleField).optional(),
});
export type Topic = Infer<typeof topicSchema>;

/** Names of the groups in which open topics are listed. */
export const topicGroup = {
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
    readers ? topicGroup.privateTo(readers) : topicGroup.room(room),
    topicGroup.proposed(room, sides[0]?.agent ?? "", subject),
    ...(incident ? [topicGroup.incident(incident)] : []),
  ],
  closedAt: (topic) => topic.closedAt ?? topic.lapsesAt,
};
