import {
  type APIApplication,
  type APIGuildMember,
  type APIOverwrite,
  type APIRole,
  type APIUser,
  ApplicationFlags,
  PermissionFlagsBits,
  Routes,
} from "discord-api-types/v10";
import { type Finding, fail, isTransient, ok, warn } from "../../results.ts";
import { type ApiRead, DiscordApi } from "./client.ts";
import { type Channel, isForum, parentOf } from "./directory.ts";
import { DIRECT_CURE, type DiscordFailure, INTENT_CURE, TOKEN_CURE } from "./errors.ts";
import type { DiscordSetup } from "./platform.ts";

const TIMEOUT_MS = 30_000;
const UNKNOWN_MEMBER = 10007;
const UNKNOWN_USER = 10013;
const CONTENT_INTENT = ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited;

/** Each permission's name in Discord's settings, and how bad it is to lack it. */
const PERMISSIONS = [
  ["View Channel", PermissionFlagsBits.ViewChannel, "fail"],
  ["Send Messages", PermissionFlagsBits.SendMessages, "fail"],
  ["Read Message History", PermissionFlagsBits.ReadMessageHistory, "fail"],
  ["Send Messages in Threads", PermissionFlagsBits.SendMessagesInThreads, "warn"],
  ["Add Reactions", PermissionFlagsBits.AddReactions, "warn"],
  ["Pin Messages", PermissionFlagsBits.PinMessages, "warn"],
] as const;
const NEEDED = PERMISSIONS.reduce((all, [, bit]) => all | bit, 0n);

const inviteUrl = (bot: string): string =>
  `https://discord.com/oauth2/authorize?client_id=${bot}&scope=bot&permissions=${NEEDED}`;

type GuildChannel = Channel & { readonly permission_overwrites?: readonly APIOverwrite[] };

const uncheckedFinding = (what: string, { reason }: DiscordFailure): Finding =>
  warn(`Could not check ${what}`, `${reason}; try again`);

/** Discord's order: the roles together, then the channel's overwrites for everyone, for the roles, for the member. */
function rightsIn(channel: GuildChannel, roles: readonly APIRole[], held: readonly string[], self: string): bigint {
  const everyone = channel.guild_id;
  let bits = 0n;
  for (const { id, permissions } of roles) if (id === everyone || held.includes(id)) bits |= BigInt(permissions ?? 0);
  if (bits & PermissionFlagsBits.Administrator) return NEEDED;
  for (const ids of [[everyone], held, [self]]) {
    const overwrites = (channel.permission_overwrites ?? []).filter(({ id }) => ids.includes(id));
    for (const { deny } of overwrites) bits &= ~BigInt(deny ?? 0);
    for (const { allow } of overwrites) bits |= BigInt(allow ?? 0);
  }
  return bits;
}

async function checkIntent(read: ApiRead): Promise<Finding> {
  const application = await read<Partial<APIApplication>>(Routes.currentApplication());
  if (!application.ok) return uncheckedFinding("Discord's Message Content intent", application);
  if ((application.body.flags ?? 0) & CONTENT_INTENT) return ok("Discord's Message Content intent is on");
  return fail("Discord's Message Content intent is off", INTENT_CURE);
}

async function checkPermissions(read: ApiRead, where: string, channel: GuildChannel, self: string): Promise<Finding> {
  const guild = channel.guild_id;
  if (!guild) return fail(`${where} is not in a server`, "use a server's text channel");
  const parent = parentOf(channel);
  const [roles, member, governing] = await Promise.all([
    read<APIRole[]>(Routes.guildRoles(guild)),
    read<Partial<APIGuildMember>>(Routes.guildMember(guild, self)),
    parent ? read<GuildChannel>(Routes.channel(parent)) : ({ ok: true, body: channel } as const),
  ]);
  const what = `the bot's permissions in ${where}`;
  if (!roles.ok) return uncheckedFinding(what, roles);
  if (!member.ok) return uncheckedFinding(what, member);
  if (!governing.ok) return uncheckedFinding(what, governing);
  const bits = rightsIn(governing.body, Array.isArray(roles.body) ? roles.body : [], member.body.roles ?? [], self);
  const missing = PERMISSIONS.filter(([, bit]) => !(bits & bit));
  if (missing.length === 0) return ok(`The bot has every permission it needs in ${where}`);
  const names = missing.map(([name]) => name).join(", ");
  const cure = `allow ${names} for the bot's role, under Edit Channel, Permissions`;
  const finding = missing.some(([, , status]) => status === "fail") ? fail : warn;
  return finding(`The bot lacks ${names} in ${where}`, cure);
}

/** Whether an owner takes direct messages shows only when one is sent. A shared server is all that can be known. */
async function checkOwner(read: ApiRead, handle: string, account: string, guilds: Iterable<string>): Promise<Finding> {
  let uncertain: DiscordFailure | undefined;
  for (const guild of guilds) {
    const member = await read<Partial<APIGuildMember>>(Routes.guildMember(guild, account));
    if (member.ok && member.body.user?.bot) return fail(`${handle}'s Discord id is a bot's`, "use their own user id");
    if (member.ok) return ok(`${handle} shares a Discord server with the bot`);
    if (member.code !== UNKNOWN_MEMBER && member.code !== UNKNOWN_USER) uncertain = member;
  }
  if (uncertain) return uncheckedFinding(`that ${handle} can be paged on Discord`, uncertain);
  const what = `${handle} is not in the Discord server of any room, so pages may not arrive`;
  return fail(what, `check their discord id, and ${DIRECT_CURE}`);
}

export async function inviteSteps(settings: DiscordSetup["settings"]): Promise<string[]> {
  const me = await new DiscordApi(settings).read<APIUser>(Routes.user());
  return [
    `Invite the bot to your server: ${inviteUrl(me.ok ? me.body.id : "APP_ID")}`,
    "Each owner allows direct messages from that server, which is how pages arrive.",
  ];
}

/** Only reads, and never opens the gateway, so it spends none of the day's logins. */
export async function check({ settings, rooms, members }: DiscordSetup): Promise<Finding[]> {
  const read = new DiscordApi(settings).readWithRetry(AbortSignal.timeout(TIMEOUT_MS));
  const me = await read<APIUser>(Routes.user());
  if (!me.ok && me.code === undefined && !isTransient(me)) return [fail("Discord rejected the bot token", TOKEN_CURE)];
  if (!me.ok) return [fail(me.reason, "check the network and platforms.discord.apiRoot")];
  const self = me.body.id;
  const findings = [ok(`Discord knows the bot as ${me.body.username}`), await checkIntent(read)];

  const guilds = new Set<string>();
  for (const [room, address] of rooms) {
    const where = `the Discord channel of room ${room}`;
    const channel = await read<GuildChannel>(Routes.channel(address.channel));
    if (!channel.ok) {
      const cure = `check the channel id, allow the bot View Channel, and if it is not in the server open ${inviteUrl(self)}`;
      const unseen = fail(`The bot cannot see ${where} (${address.channel})`, cure);
      findings.push(isTransient(channel) ? uncheckedFinding(where, channel) : unseen);
      continue;
    }
    if (channel.body.guild_id) guilds.add(channel.body.guild_id);
    findings.push(await checkPermissions(read, where, channel.body, self));
    if (isForum(channel.body)) {
      const what = `Room ${room} is a Discord forum, where the bot can only reply inside posts`;
      findings.push(warn(what, "use a text channel for the board, reminders and relays"));
    }
  }
  for (const { handle, role, account } of members) {
    if (account === self) {
      const what = `${handle} has the Discord id of Watchbill's own bot, whose posts are ignored`;
      findings.push(fail(what, "give Watchbill a bot of its own"));
    } else if (role === "owner" && guilds.size > 0) findings.push(await checkOwner(read, handle, account, guilds));
  }
  return findings;
}
