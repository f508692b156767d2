import type { ChatFullInfo, ChatMember, UserFromGetMe } from "grammy/types";
import { type Finding, fail, ok, warn } from "../../results.ts";
import { type ApiCall, createApiCall } from "./client.ts";
import type { TelegramFailure } from "./errors.ts";
import type { TelegramSetup } from "./platform.ts";

type Member = TelegramSetup["members"][number];

const failedFinding = (subject: string, { what, cure }: TelegramFailure, finding = fail): Finding =>
  finding(`${subject}: ${what}`, cure ?? "Run the check again in a minute.");

const isPresent = (member: ChatMember): boolean =>
  member.status === "restricted" ? member.is_member : member.status !== "left" && member.status !== "kicked";

const PRIVACY_CURE = "In @BotFather, turn Group Privacy off, then remove the bot from the group and add it again.";
const ADMIN_CURE = "Make the bot an admin of the group, with the right to pin messages.";

async function checkWebhook(call: ApiCall): Promise<Finding> {
  const info = await call("getWebhookInfo", {});
  if (!info.ok) return failedFinding("Could not ask whether the bot has a webhook", info, warn);
  if (!info.result?.url) return ok("The bot has no webhook");
  const cure = "Give Watchbill a bot of its own, or remove the webhook with deleteWebhook.";
  return fail("The bot has a webhook, so its messages go to another program", cure);
}

function checkBotRights(name: string, chat: ChatFullInfo, bot: ChatMember, me: UserFromGetMe): Finding[] {
  if (!isPresent(bot)) return [fail(`The bot is not in ${name}`, "Add it to the group, as an admin.")];
  if (bot.status === "administrator" || bot.status === "creator") {
    const pins = bot.status === "creator" || bot.can_pin_messages || chat.permissions?.can_pin_messages;
    return [
      ok(`The bot is an admin of ${name}`),
      pins ? ok(`The bot may pin the board in ${name}`) : warn(`The bot may not pin the board in ${name}`, ADMIN_CURE),
    ];
  }
  if ((bot.status === "restricted" ? bot : chat.permissions)?.can_send_messages === false)
    return [fail(`The bot may not post in ${name}`, ADMIN_CURE)];
  return me.can_read_all_group_messages === false
    ? [fail(`The bot hears only commands and replies in ${name}`, `${ADMIN_CURE} ${PRIVACY_CURE}`)]
    : [warn(`The bot is not an admin of ${name}, so it may miss other bots and be unable to pin`, ADMIN_CURE)];
}

/** A "typing" notice is the one call that names a topic or tests a direct chat, and leaves nothing behind. */
async function refusesTyping(call: ApiCall, chat: number, topic?: number): Promise<TelegramFailure | undefined> {
  const thread = topic ? { message_thread_id: topic } : {};
  const answer = await call("sendChatAction", { chat_id: chat, action: "typing", ...thread });
  return answer.ok ? undefined : answer;
}

async function checkTopic(call: ApiCall, room: string, chat: ChatFullInfo, topic: number): Promise<Finding> {
  const cure = "Turn Topics on in the group's settings, or remove `topic` from the config.";
  if (!chat.is_forum) return fail(`Room ${room} names topic ${topic}, but its group has no topics`, cure);
  const failure = await refusesTyping(call, chat.id, topic);
  return failure?.cause === "topic"
    ? failedFinding(`Room ${room} cannot use topic ${topic}`, failure)
    : ok(`Room ${room} is in a group with topics (only a post can prove that topic ${topic} is open)`);
}

async function checkChat(call: ApiCall, id: number, { rooms }: TelegramSetup, me: UserFromGetMe): Promise<Finding[]> {
  const chat = await call("getChat", { chat_id: id });
  if (!chat.ok) return [failedFinding(`Chat ${id} is out of reach`, chat)];
  if (chat.result.type === "private") return [ok(`Chat ${id} is a private chat`)];
  if (chat.result.type === "channel")
    return [fail(`Chat ${id} is a channel, where posts have no sender`, "Put the room in a group.")];
  const bot = await call("getChatMember", { chat_id: id, user_id: me.id });
  if (!bot.ok) return [failedFinding(`The bot's rights in chat ${id} are unknown`, bot)];
  const topics = [...rooms].flatMap(([room, address]) =>
    address.chat === id && address.topic ? [checkTopic(call, room, chat.result, address.topic)] : [],
  );
  return [...checkBotRights(`chat ${id}`, chat.result, bot.result, me), ...(await Promise.all(topics))];
}

async function checkAgent(call: ApiCall, { handle, account }: Member, groups: readonly number[]): Promise<Finding> {
  let pending: TelegramFailure | undefined;
  for (const chat of groups) {
    const member = await call("getChatMember", { chat_id: chat, user_id: Number(account) });
    if (member.ok && isPresent(member.result)) return ok(`Agent ${handle} is in chat ${chat}`);
    if (!member.ok && (member.kind !== "permanent" || member.cure)) pending = member;
  }
  if (pending) return failedFinding(`Could not look for agent ${handle}`, pending, warn);
  const cure = "Add its bot to the group, or correct its id: the digits before the colon in its token.";
  return fail(`Agent ${handle} (${account}) is in none of the team's groups`, cure);
}

async function checkOwner(call: ApiCall, { handle, account }: Member, me: UserFromGetMe): Promise<Finding> {
  // The chat is found for anybody whom the bot has seen in a group, even one who never started it.
  const chat = await call("getChat", { chat_id: Number(account) });
  const failure = chat.ok ? await refusesTyping(call, Number(account)) : chat;
  const cure = `Check the id ${account}, and have ${handle} open https://t.me/${me.username}?start=owner and press Start.`;
  if (failure?.cause === "unreachable") return fail(`Owner ${handle} cannot be paged by direct message`, cure);
  return failure
    ? failedFinding(`Could not test direct messages to owner ${handle}`, failure, warn)
    : ok(`Owner ${handle} can be paged by direct message`);
}

export async function inviteSteps(settings: TelegramSetup["settings"]): Promise<string[]> {
  const me = await createApiCall(settings)("getMe", {});
  const username = me.ok ? me.result.username : "YOUR_BOT";
  return [
    ...(me.ok && me.result.can_read_all_group_messages === false ? [`Group Privacy is still on. ${PRIVACY_CURE}`] : []),
    `Add @${username} to your agents' group, as an admin that may pin messages. Each topic can be a room.`,
    `Each owner opens https://t.me/${username} and presses Start. Until then the bot may not page them.`,
  ];
}

/** Never calls getUpdates, which would end a running server's poll. */
export async function check(setup: TelegramSetup): Promise<Finding[]> {
  const { settings, rooms, members } = setup;
  const call = createApiCall(settings);
  const answer = await call("getMe", {});
  if (!answer.ok) return [failedFinding("The bot could not sign in", answer)];
  const me = answer.result;
  const chats = [...new Set([...rooms.values()].map(({ chat }) => chat))];
  const groups = chats.filter((chat) => chat < 0);
  const findings = [ok(`The token belongs to @${me.username}`), await checkWebhook(call)];
  const privacy = warn("Group Privacy is on, so the bot may not hear agents", PRIVACY_CURE);
  if (groups.length > 0) findings.push(me.can_read_all_group_messages === false ? privacy : ok("Group Privacy is off"));
  for (const chat of chats) findings.push(...(await checkChat(call, chat, setup, me)));
  for (const member of members) {
    if (member.account === String(me.id))
      findings.push(fail(`${member.handle} has the id of Watchbill's own bot`, "Give Watchbill a bot of its own."));
    else if (member.role === "owner") findings.push(await checkOwner(call, member, me));
    else if (groups.length > 0) findings.push(await checkAgent(call, member, groups));
  }
  if (members.some(({ role }) => role === "agent"))
    findings.push(ok("Bot-to-Bot Communication Mode must be on in @BotFather; only traffic can prove that it is"));
  return findings;
}
