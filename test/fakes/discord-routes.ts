import type { Call, FakeDiscord } from "./discord.ts";
import type { Channel, Message, Permission, Stored, User } from "./discord-server.ts";

export interface Body {
  readonly content?: string;
  readonly nonce?: string;
  readonly enforce_nonce?: boolean;
  readonly flags?: number;
  readonly components?: Message["components"];
  readonly allowed_mentions?: { parse?: string[]; users?: string[]; replied_user?: boolean };
  readonly message_reference?: { message_id: string; fail_if_not_exists?: boolean };
  readonly recipient_id?: string;
  readonly type?: number;
  readonly data?: Body;
}

export class Refusal extends Error {
  readonly status: number;
  readonly code: number;

  constructor(status: number, code: number, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

function refuse(status: number, code: number, message: string): never {
  throw new Refusal(status, code, message);
}

const NONCE_MS = 180_000;

function channelFor(discord: FakeDiscord, id: string, permission: Permission = "view"): Channel {
  const channel = discord.channels.get(id) ?? refuse(404, 10003, "Unknown Channel");
  if (!discord.may(channel, "view")) refuse(403, 50001, "Missing Access");
  if (!discord.may(channel, permission)) refuse(403, 50013, "Missing Permissions");
  return channel;
}

function changeable(discord: FakeDiscord, channel: string, id: string, permission?: Permission): Stored {
  if (channelFor(discord, channel, permission).thread_metadata?.archived) refuse(400, 50083, "Thread is archived");
  const stored = discord.stored.get(id);
  return stored?.message.channel_id === channel ? stored : refuse(404, 10008, "Unknown Message");
}

function validate({ content = "", nonce = "", components = [] }: Body): void {
  const ids = components.flatMap((row) => row.components ?? []).map(({ custom_id = "" }) => custom_id);
  const badButtons = components.some((row) => (row.components?.length ?? 0) > 5) || new Set(ids).size < ids.length;
  if (content.length > 2000 || nonce.length > 25 || badButtons || ids.some((id) => id.length > 100))
    refuse(400, 50035, "Invalid Form Body");
  if (!content.trim() && ids.length === 0) refuse(400, 50006, "Cannot send an empty message");
}

/** Without `allowed_mentions`, everything pings. No escape or code span stops it. */
function pinged(discord: FakeDiscord, { content = "", allowed_mentions: allowed }: Body, repliedTo?: User): string[] {
  const parses = (kind: string) => !allowed || allowed.parse?.includes(kind);
  const users = discord.mentioned(content).filter(({ id }) => parses("users") || allowed?.users?.includes(id));
  if (repliedTo && (!allowed || allowed.replied_user)) users.push(repliedTo);
  return [
    ...new Set(users.map(({ id }) => id)),
    ...(parses("everyone") && /@(everyone|here)/.test(content) ? ["everyone"] : []),
    ...(parses("roles") && /<@&\d+>/.test(content) ? ["role"] : []),
  ];
}

function create(discord: FakeDiscord, id: string, body: Body): Message {
  const channel = channelFor(discord, id, discord.channels.get(id)?.thread_metadata ? "threads" : "send");
  if (channel.type === 15) refuse(400, 50008, "Cannot send messages in a non-text channel");
  if (channel.thread_metadata?.locked) refuse(403, 160005, "Thread is locked");
  if (discord.closedDirects.has(channel.recipients?.[0]?.id ?? ""))
    refuse(403, 50007, "Cannot send messages to this user");
  validate(body);
  const { content = "", nonce, flags = 0, components = [], message_reference: reference } = body;
  const earlier = body.enforce_nonce && nonce ? discord.nonces.get(nonce) : undefined;
  if (earlier && discord.now() - Date.parse(earlier.timestamp) < NONCE_MS) return earlier;

  if (reference && !discord.may(channel, "history")) refuse(403, 160002, "Cannot reply without permission");
  const found = discord.stored.get(reference?.message_id ?? "")?.message;
  const target = found?.channel_id === id ? found : undefined;
  if (reference && !target && reference.fail_if_not_exists !== false) refuse(400, 50035, "Invalid Form Body");
  const fields = { channel: id, replyTo: target?.id, nonce, flags, components };
  const stored = discord.get(discord.say(discord.bot, content.trim(), fields));
  stored.notified = pinged(discord, body, target?.author);
  if (nonce) discord.nonces.set(nonce, stored.message);
  return stored.message;
}

/** Newest first, whichever way it is paged. */
function history(discord: FakeDiscord, id: string, query: URLSearchParams): Message[] {
  const channel = channelFor(discord, id);
  const limit = Number(query.get("limit") ?? 50);
  if (limit > 100) refuse(400, 50035, "Invalid Form Body");
  if (!discord.may(channel, "history")) return [];
  const [after, before] = [query.get("after"), query.get("before")];
  const all = [...discord.stored.values()].map(({ message }) => message).filter((each) => each.channel_id === id);
  if (after)
    return all
      .filter((each) => BigInt(each.id) > BigInt(after))
      .slice(0, limit)
      .reverse();
  return all
    .filter((each) => !before || BigInt(each.id) < BigInt(before))
    .slice(-limit)
    .reverse();
}

function archived(discord: FakeDiscord, id: string, query: URLSearchParams): object {
  if (!discord.may(channelFor(discord, id), "history")) refuse(403, 50001, "Missing Access");
  const at = (thread: Channel) => thread.thread_metadata?.archive_timestamp ?? "";
  const limit = Number(query.get("limit") ?? 50);
  const threads = discord
    .threads(true)
    .filter((thread) => thread.parent_id === id && thread.type === 11 && at(thread) < (query.get("before") ?? "9"))
    .sort((a, b) => at(b).localeCompare(at(a)));
  return { threads: threads.slice(0, limit), members: [], has_more: threads.length > limit };
}

/** By id, and not by the time of archiving. */
function archivedPrivate(discord: FakeDiscord, id: string, query: URLSearchParams): object {
  if (channelFor(discord, id).type !== 0) refuse(400, 50024, "Cannot execute action on this channel type");
  const [limit, before] = [Number(query.get("limit") ?? 50), query.get("before")];
  const threads = discord
    .threads(true)
    .filter(
      (thread) => thread.parent_id === id && thread.type === 12 && (!before || BigInt(thread.id) < BigInt(before)),
    )
    .reverse();
  return { threads: threads.slice(0, limit), members: [], has_more: threads.length > limit };
}

function respond(discord: FakeDiscord, token: string, { type, data }: Body): undefined {
  const press = discord.presses.get(token);
  if (!press || Date.now() - press.at > 3_000) refuse(404, 10062, "Unknown interaction");
  if (press.responseType) refuse(400, 40060, "Interaction has already been acknowledged.");
  Object.assign(press, { responseType: type, answer: data?.content, ephemeral: Boolean((data?.flags ?? 0) & 64) });
}

type Handler = (discord: FakeDiscord, call: Call, first: string, second: string, third: string) => unknown;

const ROUTES: Record<string, Handler> = {
  "GET /gateway/bot": ({ gateway, sessionLimit }) => {
    const { total, used, resetAfterMs: reset_after } = sessionLimit;
    const session_start_limit = {
      total,
      remaining: total - used - gateway.identifies,
      reset_after,
      max_concurrency: 1,
    };
    return { url: gateway.url, shards: 1, session_start_limit };
  },
  "GET /users/@me": ({ bot }) => bot,
  "GET /applications/@me": ({ bot, contentIntent }) => ({ id: bot.id, flags: contentIntent ? 1 << 19 : 0 }),
  "POST /users/@me/channels": (discord, { body }) => {
    const user = discord.users.get(body.recipient_id ?? "") ?? refuse(400, 50033, "Invalid Recipient(s)");
    return discord.channels.get(discord.direct(user));
  },
  "GET /guilds/*/roles": ({ roles }) => roles,
  "GET /guilds/*/members/*": ({ users }, _call, _guild, id) => {
    return { user: users.get(id) ?? refuse(404, 10007, "Unknown Member"), roles: [] };
  },
  "GET /guilds/*/threads/active": (discord) => {
    return { threads: discord.threads(false).filter((thread) => discord.may(thread, "view")), members: [] };
  },
  "GET /channels/*": (discord, _call, id) => channelFor(discord, id),
  "GET /channels/*/threads/archived/public": (discord, { query }, id) => archived(discord, id, query),
  "GET /channels/*/users/@me/threads/archived/private": (discord, { query }, id) => archivedPrivate(discord, id, query),
  "GET /channels/*/messages": (discord, { query }, id) => history(discord, id, query),
  "GET /channels/*/messages/*": (discord, _call, channel, id) => {
    channelFor(discord, channel, "history");
    const { message } = discord.stored.get(id) ?? refuse(404, 10008, "Unknown Message");
    const attachments = message.attachments.map((file) => ({ ...file, url: discord.fileUrl(file.id) }));
    return { ...message, attachments };
  },
  "POST /channels/*/messages": (discord, { body }, id) => ({ ...create(discord, id, body), nonce: body.nonce }),
  "PATCH /channels/*/messages/*": (discord, { body }, channel, id) => {
    const { message } = changeable(discord, channel, id);
    if (message.author.id !== discord.bot.id) refuse(403, 50005, "Cannot edit a message authored by another user");
    if (discord.throttlesOldEdits && discord.now() - Date.parse(message.timestamp) > 3_600_000)
      refuse(429, 30046, "Maximum number of edits to messages older than 1 hour reached.");
    validate(body);
    discord.edit(id, body.content?.trim() ?? message.content, { components: body.components ?? message.components });
    return message;
  },
  "PUT /channels/*/messages/*/reactions/*/@me": (discord, _call, channel, id, emoji) => {
    if (!/^\p{Emoji}/u.test(emoji)) refuse(400, 10014, "Unknown Emoji");
    changeable(discord, channel, id, "react").reactions.add(emoji);
  },
  "PUT /channels/*/messages/pins/*": (discord, _call, channel, id) => {
    const { message } = changeable(discord, channel, id, "pin");
    discord.edit(id, message.content, { pinned: true, edited_timestamp: message.edited_timestamp });
  },
  "POST /interactions/*/*/callback": (discord, { body }, _id, token) => respond(discord, token, body),
  "PATCH /webhooks/*/*/messages/@original": ({ presses }, { body }, _application, token) => {
    const press = presses.get(token);
    if (!press?.responseType) refuse(404, 10015, "Unknown Webhook");
    press.answer = body.content;
    return {};
  },
};

const PATTERNS = Object.entries(ROUTES).map(
  ([route, handle]) => [new RegExp(`^${route.replaceAll("*", "([^/]+)")}$`), handle] as const,
);

/** The answer's body, or nothing for a 204. Throws a `Refusal`. */
export function serve(discord: FakeDiscord, call: Call): unknown {
  for (const [pattern, handle] of PATTERNS) {
    const [matched, first = "", second = "", third = ""] = pattern.exec(call.route) ?? [];
    if (matched) return handle(discord, call, first, second, third);
  }
  return refuse(404, 0, "404: Not Found");
}
