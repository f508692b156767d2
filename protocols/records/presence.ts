import { z } from "zod";
import type { Handle } from "../core/team.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

const standupSchema = z.object({
  id: z.string(),
  agent: handleField,
  at: instantField,
  current: z.string(),
  check: z.string().optional(),
  blocked: z.string().optional(),
  next: z.string().optional(),
  /** The slot that it kept. Null if it kept none. Format 1 did not record this. */
  slot: instantField.nullable().optional(),
  /** Set on the record of a slot that was missed, whose `at` is the slot. */
  missed: z.boolean().optional(),
});
export type Standup = Infer<typeof standupSchema>;

export const STANDUPS: TableSpec<Standup> = {
  name: "standup",
  schema: standupSchema,
  numbered: true,
  isOpen: () => false,
  closedAt: (standup) => standup.at,
};

/** When a message changed something, the ids that it was about, and a fingerprint of the state that it left. */
const statedEffectSchema = z.object({ at: instantField, about: z.array(z.string()), state: z.string() });
export type StatedEffect = Infer<typeof statedEffectSchema>;

/** What the referee knows about whether a member is up, away or down. */
const presenceSchema = z.object({
  id: handleField,
  /** The last contact of any kind, even a script that only checks the inbox. */
  seenAt: instantField.optional(),
  /** The last sign of life. */
  aliveAt: instantField.optional(),
  /** The last runtime error banner, if nothing better has come since. */
  troubleAt: instantField.optional(),
  away: z.object({ since: instantField.optional(), until: instantField, reason: z.string() }).optional(),
  /** Pings that are unanswered, and when the next step falls. */
  pings: z
    .object({
      sent: z.literal([1, 2]),
      nextAt: instantField,
      delivered: z.boolean(),
      /** Its owner has been told that the latest could not be delivered. */
      reported: z.boolean().optional(),
    })
    .optional(),
  down: z.object({ since: instantField, incident: z.string() }).optional(),
  standup: standupSchema.optional(),
  /** Whether its latest check that was not pending failed. */
  failing: z.boolean().optional(),
  missedStandups: z.number(),
  /** The slots that it has missed since its last standup, the latest few. */
  missedInARow: z.array(instantField),
  /** It has a `standups` incident, and gets no reminders until it gives a standup. */
  lapsed: z.boolean().optional(),
  hintedAt: instantField.optional(),
  /** Its latest SOS that was resolved, until an agent has had a hint that plain words do not open that again. */
  resolvedSos: z.object({ id: z.string(), at: instantField, echoed: z.boolean().optional() }).optional(),
  /** Its latest message about its tasks, to know a resend: a fingerprint of the text, its id, and any effect. */
  lastStated: z.object({ key: z.string(), message: z.string(), effect: statedEffectSchema.optional() }).optional(),
  /** It has answered, in a chat, a handoff that did not mention its account. */
  hearsText: z.boolean().optional(),
  /** The notices recently sent in answer to its chat messages. Kept to avoid repeats and floods. */
  told: z.array(z.object({ text: z.string(), at: instantField })).optional(),
  /** By platform. An entry means that a message from the member has arrived there. It is empty if there is no username. */
  usernames: z.record(z.string(), z.string()),
  /** The ref of its last message, by `roomKeyOf`. */
  lastRefs: z.record(z.string(), z.string()),
});
export type Presence = Infer<typeof presenceSchema>;

/** The key of a room on one platform. */
export const roomKeyOf = (platform: string, room: string): string => `${platform} ${room}`;

export const WITH_RESOLVED_SOS = "resolved sos";

export const PRESENCE: TableSpec<Presence> = {
  name: "presence",
  schema: presenceSchema,
  groups: ({ resolvedSos }) => (resolvedSos ? [WITH_RESOLVED_SOS] : []),
  isOpen: () => true,
  dueAt: (presence) => presence.pings?.nextAt,
};

/** Every key is present, since copying a record is several times quicker where it adds none. */
export function emptyPresence(handle: Handle): Presence {
  return {
    id: handle,
    missedStandups: 0,
    missedInARow: [],
    usernames: {},
    lastRefs: {},
    seenAt: undefined,
    aliveAt: undefined,
    troubleAt: undefined,
    away: undefined,
    pings: undefined,
    down: undefined,
    standup: undefined,
    failing: undefined,
    lapsed: undefined,
    hintedAt: undefined,
    told: undefined,
    lastStated: undefined,
  };
}

/** The team's standup schedule. There is one, with the id `team`. */
const standupScheduleSchema = z.object({
  id: z.literal("team"),
  /** Nobody is counted as missing a slot before this time. */
  upSince: instantField,
  nextAt: instantField.optional(),
});
export type StandupSchedule = Infer<typeof standupScheduleSchema>;

export const STANDUP_SCHEDULE: TableSpec<StandupSchedule> = {
  name: "roll-call",
  schema: standupScheduleSchema,
  isOpen: () => true,
  dueAt: (call) => call.nextAt,
};
