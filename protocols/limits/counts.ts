import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { incidentGroup } from "../records/incident.ts";
import type { ReachedLimit } from "../records/limit.ts";
import { taskGroup } from "../records/task.ts";

export type Limit = Pick<ReachedLimit, "kind" | "member">;

interface LimitKind {
  readonly noun: string;
  /** What brings the count down. */
  readonly cure: string;
  ofTeam(ctx: RuleContext): number;
  /** Absent where only the team has a limit. */
  ofMember?(ctx: RuleContext, handle: Handle): number;
}

function countWhere<R>(records: Iterable<R>, test: (record: R) => boolean): number {
  let count = 0;
  for (const record of records) if (test(record)) count++;
  return count;
}

/** Each kind of open record that agents can add without end. */
export const LIMIT_KINDS: Record<Limit["kind"], LimitKind> = {
  tasks: {
    noun: "open tasks",
    cure: "New ones are refused until some are finished or cancelled",
    ofTeam: ({ records }) => records.tasks.size,
    ofMember: ({ records }, handle) => records.tasks.count(taskGroup.requester(handle)),
  },
  incidents: {
    noun: "open incidents",
    cure: "New escalations are refused until some are resolved. An SOS still pages",
    ofTeam: ({ records }) => records.incidents.size,
    ofMember: ({ records }, handle) =>
      records.incidents.count(incidentGroup.raisedBy(handle)) +
      records.incidents.count(incidentGroup.approvalsOf(handle)),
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
    ofTeam: ({ records }) => records.inbox.size,
    ofMember: ({ records }, handle) => records.inbox.count(handle),
  },
};

/** The name, under the config's `rules`, of a limit's setting. */
export function settingOf({ kind, member }: Limit): "unreadPerInbox" | "openPerSender" | "openPerTeam" {
  return kind === "mail" ? "unreadPerInbox" : member === undefined ? "openPerTeam" : "openPerSender";
}

export function usageOf(ctx: RuleContext, { kind, member }: Limit): number {
  return member === undefined ? LIMIT_KINDS[kind].ofTeam(ctx) : (LIMIT_KINDS[kind].ofMember?.(ctx, member) ?? 0);
}

/** A sender with fewer open records than this is not the cause of the team's total, and is not refused for it. */
const ALWAYS_ALLOWED = 10;

/** The limit that stops this member from opening one more record of a kind, if any does. An owner has none. */
export function findReachedLimit(ctx: RuleContext, kind: Limit["kind"], handle: Handle): Limit | undefined {
  const { openPerSender, openPerTeam } = ctx.team.rules;
  const total = LIMIT_KINDS[kind].ofTeam(ctx);
  if (total < Math.min(openPerSender, openPerTeam) || ctx.team.owners.has(handle)) return undefined;
  const own = LIMIT_KINDS[kind].ofMember?.(ctx, handle);
  if (own !== undefined && own >= openPerSender) return { kind, member: handle };
  const isMinor = own !== undefined && own < Math.min(ALWAYS_ALLOWED, Math.floor(openPerTeam / 100));
  return total >= openPerTeam && !isMinor ? { kind } : undefined;
}

/** Such as "kit has reached the limit of 1000 open tasks". */
export function describeLimit(ctx: RuleContext, limit: Limit): string {
  return `${limit.member ?? "The team"} has reached the limit of ${ctx.team.rules[settingOf(limit)]} ${LIMIT_KINDS[limit.kind].noun}`;
}
