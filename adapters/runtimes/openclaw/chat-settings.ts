import type { Path, Settings } from "./settings.ts";

/** One platform's part of OpenClaw's settings, for one bot. */
export interface Channel {
  readonly settings: Settings;
  /** Where this bot's value of a key is: under its account if it has its own, and else under the platform. */
  pathOf(key: string): Path;
  /** Whether it answers in groups that are not listed. */
  readonly isOpen: boolean;
}

/** Lets the team into one Telegram group, or one topic of it. Whoever could reach the bot there before still can. */
export function allowTelegramRoom(
  { settings, pathOf, isOpen }: Channel,
  { chat, topic }: { readonly chat: number; readonly topic?: number | undefined },
  senders: readonly string[],
): void {
  const groups = pathOf("groups");
  // The first entry turns `groups` into an allow-list.
  if (isOpen && settings.keys(groups).length === 0) settings.set([...groups, "*"], { requireMention: true });
  const group = [...groups, String(chat)];
  settings.create(group, settings.get([...groups, "*"]) ?? {});
  const room = topic === undefined ? group : [...group, "topics", String(topic)];
  settings.create(room, settings.get([...group, "topics", "*"]) ?? {});
  settings.set([...room, "requireMention"], true);
  const own = settings.first([...room, "allowFrom"], [...group, "allowFrom"]);
  const policy = settings.first([...room, "groupPolicy"], [...group, "groupPolicy"]);
  if (own === undefined && (policy === undefined ? isOpen : policy === "open")) return;
  settings.add([...room, "allowFrom"], senders, own ?? settings.first(pathOf("groupAllowFrom"), pathOf("allowFrom")));
}

/** Lets the team into one Slack channel. A bot must be named in `users`, even where everybody may write. */
export function allowSlackRoom(
  { settings, pathOf, isOpen }: Channel,
  channel: string,
  senders: readonly string[],
): void {
  const channels = pathOf("channels");
  const room = [...channels, channel];
  const wasAllowed = isOpen || settings.first(room, [...channels, "*"]) !== undefined;
  const inherited = settings.get([...channels, "*", "users"]) ?? (wasAllowed ? ["*"] : []);
  settings.set([...room, "enabled"], true);
  settings.set([...room, "requireMention"], true);
  settings.set([...room, "allowBots"], true);
  settings.add([...room, "users"], senders, inherited);
}

/** Lets the team into one Discord channel. The server's other channels, and other servers, stay as they were. */
export function allowDiscordRoom(
  { settings, pathOf, isOpen }: Channel,
  { guild: guildId, channel }: { readonly guild: string; readonly channel: string },
  senders: readonly string[],
): void {
  const guilds = pathOf("guilds");
  // The first entry of `guilds`, or of a guild's `channels`, turns it into an allow-list.
  if (isOpen && settings.keys(guilds).length === 0) settings.set([...guilds, "*"], { requireMention: true });
  const guild = [...guilds, guildId];
  const channels = [...guild, "channels"];
  const guildBefore = settings.first(guild, [...guilds, "*"]);
  settings.create(guild, guildBefore ?? {});
  if (guildBefore && settings.keys(channels).length === 0) settings.set([...channels, "*"], { enabled: true });
  const room = [...channels, channel];
  const roomBefore = settings.first(room, [...channels, "*"]);
  settings.create(room, roomBefore ?? {});
  settings.set([...room, "enabled"], true);
  settings.set([...room, "requireMention"], true);
  const users = settings.first([...room, "users"], [...guild, "users"]);
  const isLimited = (users ?? settings.first([...room, "roles"], [...guild, "roles"])) !== undefined;
  if (isLimited || !roomBefore) settings.add([...room, "users"], senders, users);
  if (!settings.get(pathOf("allowBots"))) settings.set(pathOf("allowBots"), "mentions");
}
