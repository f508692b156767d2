import { escapeRegExp } from "../../../protocols/core/escapes.ts";
import type { DiscordSetup } from "../../chat/discord/platform.ts";
import type { ChatSetup } from "../../chat/port.ts";
import type { SlackSetup } from "../../chat/slack/platform.ts";
import type { TelegramSetup } from "../../chat/telegram/platform.ts";
import type { ConnectTarget } from "../port.ts";
import { allowDiscordRoom, allowSlackRoom, allowTelegramRoom, type Channel } from "./chat-settings.ts";
import type { Settings } from "./settings.ts";

/** One of OpenClaw's agents, as `openclaw agents list --json` gives it. */
export interface OpenClawAgent {
  readonly id: string;
  readonly workspace: string;
  readonly isDefault?: boolean;
  readonly identityName?: string;
  readonly identityEmoji?: string;
}

const accountsOf = ({ members }: ChatSetup): string[] => members.map(({ account }) => account);

/** For each platform: lets Watchbill's own bot and `setup.members` into `setup.rooms`. */
const PLATFORMS: Record<string, (channel: Channel, setup: never) => Promise<void>> = {
  async telegram(channel, setup: TelegramSetup) {
    const senders = [setup.settings.token.split(":")[0] ?? "", ...accountsOf(setup)];
    for (const address of setup.rooms.values()) allowTelegramRoom(channel, address, senders);
  },
  async slack(channel, setup: SlackSetup) {
    const senders = await (await import("../../chat/slack/look-up.ts")).lookUpSenders(setup);
    for (const address of setup.rooms.values()) allowSlackRoom(channel, address.channel, senders);
  },
  async discord(channel, setup: DiscordSetup) {
    const { self, places } = await (await import("../../chat/discord/look-up.ts")).lookUpPlaces(setup);
    for (const place of places) allowDiscordRoom(channel, place, [self, ...accountsOf(setup)]);
  },
};

/** The name of the agent's bot among OpenClaw's `accounts` on the platform. */
function accountNameOf(settings: Settings, platform: string, agentId: string, account: string): string {
  const names = settings.keys(["channels", platform, "accounts"]);
  const tokenOf = (name: string): string => String(settings.get(["channels", platform, "accounts", name, "botToken"]));
  const bindings = (settings.get(["bindings"]) ?? []) as { agentId?: string; match?: Record<string, string> }[];
  const bound = bindings.find((each) => each.agentId === agentId && each.match?.channel === platform)?.match?.accountId;
  const byToken = names.find((name) => tokenOf(name).startsWith(`${account}:`));
  return byToken ?? bound ?? (names.length === 1 ? names[0] : undefined) ?? "default";
}

/** Undefined if OpenClaw does not answer in this platform's groups. */
function channelOf(settings: Settings, platform: string, name: string): Channel | undefined {
  const root = ["channels", platform];
  const pathOf: Channel["pathOf"] = (key) => {
    const own = [...root, "accounts", name, key];
    return settings.get(own) === undefined ? [...root, key] : own;
  };
  const policy = settings.first(pathOf("groupPolicy"), ["channels", "defaults", "groupPolicy"]);
  const isOff = !settings.get(root) || settings.get(pathOf("enabled")) === false || policy === "disabled";
  return isOff ? undefined : { settings, pathOf, isOpen: policy === "open" };
}

/** Makes `@handle` a mention. The first pattern replaces those that OpenClaw derives from the agent's name. */
function addMentionPattern(
  settings: Settings,
  handle: string,
  { id, identityName, identityEmoji }: OpenClawAgent,
): void {
  const own = ["agents", "entries", id, "groupChat", "mentionPatterns"];
  const common = ["messages", "groupChat", "mentionPatterns"];
  const derived = [
    ...(identityName ? [`\\b@?${escapeRegExp(identityName)}\\b`] : []),
    ...(identityEmoji ? [escapeRegExp(identityEmoji)] : []),
  ];
  const isOwn = settings.get(own) !== undefined || settings.keys(["agents", "entries"]).length > 1;
  settings.add(isOwn ? own : common, [`@${escapeRegExp(handle)}(?![\\w-])`], settings.get(common) ?? derived);
}

/**
 * Lets the team reach the agent in each work room where it has an account. Gives notes for the user, and whether
 * OpenClaw listens in any of those rooms.
 */
export async function joinChats(
  settings: Settings,
  { agent: handle, team, chats }: ConnectTarget,
  agent: OpenClawAgent,
): Promise<{ readonly listens: boolean; readonly notes: string[] }> {
  const notes: string[] = [];
  let listens = false;
  for (const [platform, allow] of Object.entries(PLATFORMS)) {
    const setup = chats.get(platform);
    if (!setup) continue;
    const account = team.agents.get(handle)?.accounts[platform];
    const channel = channelOf(settings, platform, accountNameOf(settings, platform, agent.id, account ?? ""));
    if (account === undefined) {
      if (channel)
        notes.push(
          `If OpenClaw's bot is in the team's chat, put its id in agents.${handle}.${platform}, and connect again.`,
        );
    } else if (!channel) {
      notes.push(
        `${handle} has an account on ${platform}, but OpenClaw does not listen in groups there. Set up its channels.${platform}, and connect again.`,
      );
    } else {
      const rooms = new Map([...setup.rooms].filter(([name]) => !team.rooms.get(name)?.mirror));
      const members = setup.members.filter((member) => member.account !== account);
      await allow(channel, { settings: setup.settings, rooms, members } as never);
      listens ||= rooms.size > 0;
    }
  }
  if (listens) addMentionPattern(settings, handle, agent);
  return { listens, notes };
}
