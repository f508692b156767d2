import type { Desk } from "../desk.ts";
import { incidentsOf } from "../incidents/incident.ts";
import { tasksOf } from "../tasks/task.ts";
import type { Handle } from "../team.ts";
import type { ReachedLimit } from "./records.ts";

export type Limit = Pick<ReachedLimit, "kind" | "member">;

interface Kind {
  readonly noun: string;
  /** What brings the count down. */
  readonly cure: string;
  ofTeam(desk: Desk): number;
  /** Absent where only the team has a limit. */
  ofMember?(desk: Desk, handle: Handle): number;
}

function countWhere<R>(records: Iterable<R>, test: (record: R) => boolean): number {
  let count = 0;
  for (const record of records) if (test(record)) count++;
  return count;
}

/** Each kind of open record that agents can add without end. */
export const KINDS: Record<Limit["kind"], Kind> = {
  tasks: {
    noun: "open tasks",
    cure: "New ones are refused until some are finished or cancelled",
    ofTeam: ({ records }) => records.tasks.size,
    ofMember: ({ records }, handle) => records.tasks.count(tasksOf.requester(handle)),
  },
  incidents: {
    noun: "open incidents",
    cure: "New escalations are refused until some are resolved. An SOS still pages",
    ofTeam: ({ records }) => records.incidents.size,
    ofMember: ({ records }, handle) => records.incidents.count(incidentsOf.raisedBy(handle)),
  },
  threads: {
    noun: "open threads",
    cure: "New ones are refused until some are closed",
    ofTeam: ({ records }) => records.threads.size,
    ofMember: ({ records }, handle) => countWhere(records.threads.all(), ({ members }) => members[0] === handle),
  },
  topics: {
    noun: "open proposals",
    cure: "New ones are refused until some are decided or lapse",
    ofTeam: ({ records }) => records.topics.size,
    ofMember: ({ records }, handle) =>
      countWhere(records.topics.all(), ({ sides }) => sides.some(({ agent }) => agent === handle)),
  },
  items: {
    noun: "ready or claimed queue items",
    cure: "New ones are refused until some are done or deleted",
    ofTeam: ({ records }) => records.tickets.size,
  },
  relays: {
    noun: "relays held by a pause",
    cure: "Until /resume, further messages are stored and delivered, but are not copied to other platforms",
    ofTeam: ({ records }) => records.heldRelays.size,
  },
  mail: {
    noun: "unread messages",
    cure: "Until it reads some, agents' posts to it through the API are refused, and other mail waits its turn",
    ofTeam: ({ records }) => records.mail.size,
    ofMember: ({ records }, handle) => records.mail.count(handle),
  },
};

/** The name, under the config's `rules`, of a limit's setting. */
export function settingOf({ kind, member }: Limit): "unreadPerInbox" | "openPerSender" | "openPerTeam" {
  return kind === "mail" ? "unreadPerInbox" : member === undefined ? "openPerTeam" : "openPerSender";
}

export function countOf(desk: Desk, { kind, member }: Limit): number {
  return member === undefined ? KINDS[kind].ofTeam(desk) : (KINDS[kind].ofMember?.(desk, member) ?? 0);
}

/** A sender with fewer open records than this is not the cause of the team's total, and is not refused for it. */
const ALWAYS_ALLOWED = 10;

/** The limit that stops this member from opening one more record of a kind, if any does. An owner has none. */
export function limitOn(desk: Desk, kind: Limit["kind"], handle: Handle): Limit | undefined {
  const { openPerSender, openPerTeam } = desk.team.rules;
  const total = KINDS[kind].ofTeam(desk);
  if (total < Math.min(openPerSender, openPerTeam) || desk.team.owners.has(handle)) return undefined;
  const own = KINDS[kind].ofMember?.(desk, handle);
  if (own !== undefined && own >= openPerSender) return { kind, member: handle };
  const isMinor = own !== undefined && own < Math.min(ALWAYS_ALLOWED, Math.floor(openPerTeam / 100));
  return total >= openPerTeam && !isMinor ? { kind } : undefined;
}

/** Such as "kit has reached the limit of 1000 open tasks". */
export function limitWords(desk: Desk, limit: Limit): string {
  return `${limit.member ?? "The team"} has reached the limit of ${desk.team.rules[settingOf(limit)]} ${KINDS[limit.kind].noun}`;
}
