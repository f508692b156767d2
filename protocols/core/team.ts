import type { DailyWindow } from "../time/calendar.ts";
import type { Routine } from "./routine.ts";
import type { Rules } from "./rule-defaults.ts";

/** A member's unique name, in lower case. Agents and owners share one namespace. */
export type Handle = string;

interface Identity {
  readonly handle: Handle;
  /** Account ids by platform. To the rules a platform is an opaque name. */
  readonly accounts: Readonly<Record<string, string>>;
  /** Whether it can sign in to the API, and so has an inbox. */
  readonly hasToken: boolean;
}

export interface StandupPolicy {
  readonly every: number;
  readonly activeHours?: DailyWindow | undefined;
  readonly onlyWithTask: boolean;
}

export interface Agent extends Identity {
  readonly role: "agent";
  readonly owner: Handle;
  /** In lower case. */
  readonly aliases: readonly string[];
  readonly domains: readonly string[];
  /** Absent where the agent owes no standups. */
  readonly standups?: StandupPolicy | undefined;
  /** Absent where the agent has no wake method. */
  readonly wakesPerHour?: number | undefined;
  readonly checksInEvery?: number | undefined;
  /** The platforms on which a mention of its account starts no turn. */
  readonly ignoresMentionsOn?: readonly string[] | undefined;
  /** Whether `@handle` in plain text starts its turn, as a mention of its account does. */
  readonly hearsHandle?: boolean | undefined;
  /** Whether it signs in with its owner's consent, and so need hold no token from the config. */
  readonly hosted?: boolean | undefined;
  readonly reportOnly: boolean;
  readonly maxReplies?: number | undefined;
}

export interface Owner extends Identity {
  readonly role: "owner";
  readonly quietHours?: DailyWindow | undefined;
  /** Whether it has a pager beyond chat. */
  readonly hasPager: boolean;
}

export type Member = Agent | Owner;

export interface Room {
  readonly name: string;
  /** `work` adds every handoff, BLOCKED, DONE and REPORT to what a mirror always gets. */
  readonly mirror: false | "decisions" | "work";
  readonly platforms: readonly string[];
}

/** All that the rules know of the config. */
export interface Team {
  readonly name: string;
  readonly timezone: string;
  readonly rules: Rules;
  readonly agents: ReadonlyMap<Handle, Agent>;
  readonly owners: ReadonlyMap<Handle, Owner>;
  readonly rooms: ReadonlyMap<string, Room>;
  readonly defaultRoom: string;
  /** Minutes after local midnight; absent where the digest is off. */
  readonly digestAt?: number | undefined;
  /** Where owners reach the dashboard. Absent where the config gives no public address. */
  readonly dashboardUrl?: string | undefined;
  /** Absent where the team adds no patterns of its own. */
  readonly gatewayLines?: GatewayPatterns | undefined;
  readonly routines?: ReadonlyMap<string, Routine> | undefined;
  /** Configured secrets, masked wherever a message holds one. */
  readonly secrets: readonly string[];
}

/** The name under which the referee itself writes. No member may take it. */
export const REFEREE = "watchbill";

export function memberOf(team: Team, handle: Handle): Member | undefined {
  return team.agents.get(handle) ?? team.owners.get(handle);
}

/** The members behind a platform account: one owner, one or more agents, or nobody. */
export function membersByAccount(team: Team, platform: string, account: string): Member[] {
  const found: Member[] = [];
  for (const members of [team.owners, team.agents]) {
    for (const each of members.values()) if (each.accounts[platform] === account) found.push(each);
  }
  return found;
}

export function mirrorRooms(team: Team): Room[] {
  return [...team.rooms.values()].filter((room) => room.mirror);
}

/** What a gateway posts under its agent's name: an error banner, a busy line, or a tool's progress. */
export type GatewayLineKind = "error" | "busy" | "progress";

/** A team's own patterns for its gateways' lines. Each is how such a line starts, with `*` for any text. */
export type GatewayPatterns = Readonly<Record<GatewayLineKind, readonly string[]>>;

/** The room for notices about something that happened in `room`: that room, or the default if it is a mirror or unknown. */
export function workRoomOf(team: Team, room: string | null | undefined): string {
  const known = room ? team.rooms.get(room) : undefined;
  return known && !known.mirror ? known.name : team.defaultRoom;
}

export const hasAccountOn = (team: Team, handle: Handle, platform: string | undefined): boolean =>
  platform !== undefined && memberOf(team, handle)?.accounts[platform] !== undefined;

export const hasInbox = (team: Team, handle: Handle): boolean => memberOf(team, handle)?.hasToken === true;
