import { tokenOf } from "../../test/process/harness.ts";

export const AGENTS =
  `juno atlas vega orion lyra nova echo iris kepler luna mira nash onyx pax quill rhea sage tycho uma
  vesta wren xeno yara zephyr argo bolt cleo dune ember finch gale halo indy jett kit lark moss nyx opal pike quasar rune
  sol tara ursa vale wick xia yuki zane`.split(/\s+/);

/** They never swap roles, so that each handoff is new work, and never one that is passed on. */
export const [PLANNERS, DOERS] = [AGENTS.slice(0, 10), AGENTS.slice(10)];

export const SMALL_TEAM = [...PLANNERS.slice(0, 2), ...DOERS.slice(0, 4)];

/** One for each agent, since a platform lets the referee write to one person only a few times in five seconds. */
export const OWNERS = AGENTS.map((_, index) => `lead${index}`);
export const OWNER = "lead0";
export const MEMBERS = [...OWNERS, ...AGENTS];

export interface Draft {
  readonly from: string;
  readonly text: string;
}

/** Where a team is on one chat platform. */
export interface PlatformSetup {
  readonly platform: string;
  readonly settings: object;
  /** Without it, the work room lives only in the API. */
  readonly work: object | undefined;
  readonly mirror: object;
  account(handle: string): string | number;
}

interface Changes {
  readonly chat?: PlatformSetup;
  /** By default, all 50. */
  readonly agents?: readonly string[];
  /** Added to every agent's entry. */
  readonly agent?: object;
  readonly rules?: object;
  readonly [key: string]: unknown;
}

/** A config for the agents and their owners. Everybody has a token, and the limits are out of the way. */
export function teamConfig({ chat, agents = AGENTS, agent, ...changes }: Changes = {}): object {
  const on = (value: unknown): object => (chat && value ? { [chat.platform]: value } : {});
  const identity = (handle: string): object => ({ token: tokenOf(handle), ...on(chat?.account(handle)) });
  return {
    timezone: "Europe/London",
    limits: { postsPerMinute: 10_000_000 },
    platforms: on(chat?.settings),
    rooms: { work: on(chat?.work), humans: { mirror: true, ...on(chat?.mirror) } },
    owners: Object.fromEntries(OWNERS.slice(0, agents.length).map((handle) => [handle, identity(handle)])),
    agents: Object.fromEntries(
      agents.map((handle, index) => [handle, { owner: OWNERS[index], ...identity(handle), ...structuredClone(agent) }]),
    ),
    ...changes,
    rules: { openPerSender: 10_000_000, openPerTeam: 10_000_000, unreadPerInbox: 10_000_000, ...changes.rules },
  };
}
