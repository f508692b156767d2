import type { Message, Update, User } from "grammy/types";
import type { ChatEvent, ChatMessage, ChatPlace, ChatSender } from "../../../protocols/core/chat-event.ts";
import { provesBotToBot } from "./bot-to-bot.ts";
import type { Directory } from "./directory.ts";
import { readFiles } from "./files.ts";
import { markdownOf } from "./markdown.ts";
import { formatRef } from "./ref.ts";

function person({ id, username, first_name, last_name, is_bot }: User): ChatSender {
  const name = [first_name, last_name].filter(Boolean).join(" ") || undefined;
  return { account: String(id), username, name, bot: is_bot === true };
}

function senderOf({ from, sender_chat, chat, forward_origin, via_bot }: Message): ChatSender {
  // With `sender_chat`, `from` is a stand-in that all anonymous admins and channels share.
  if (sender_chat || !from) {
    const { id, title } = sender_chat ?? chat;
    return { account: String(id), name: title, bot: false, unverified: true };
  }
  return forward_origin || via_bot ? { ...person(from), unverified: true } : person(from);
}

function placeOf({ chat, reply_to_message }: Message, topic: number | undefined, directory: Directory): ChatPlace {
  if (chat.type === "private") return { direct: true, address: { chat: chat.id } };
  const address = topic ? { chat: chat.id, topic } : { chat: chat.id };
  const title = [chat.title, reply_to_message?.forum_topic_created?.name].filter(Boolean).join(" / ") || undefined;
  return { room: directory.roomAt(address), direct: false, address, title };
}

function linkTo({ chat, message_id }: Message, topic: number | undefined): string | undefined {
  const id = chat.type === "supergroup" && /^-100(\d+)$/.exec(String(chat.id))?.[1];
  return id ? `https://t.me/c/${id}/${topic ? `${topic}/` : ""}${message_id}` : undefined;
}

function wordsOf(message: Message, me: User, directory: Directory): Pick<ChatMessage, "text" | "mentions"> {
  const accounts: string[] = [];
  const written = markdownOf(message, (account, label) => {
    accounts.push(String(account));
    const handles = directory.handles(String(account));
    const typed = label.replace(/^@/, "").toLowerCase();
    const handle = handles.length === 1 ? handles[0] : handles.find((each) => each === typed);
    return handle ? `@${handle}` : label;
  });
  const text = written.replace(/^(\/\w+)@(\w+)/gm, (whole, command: string, bot: string) =>
    bot.toLowerCase() === me.username?.toLowerCase() ? command : whole,
  );
  return { text, mentions: [...accounts, ...(written.match(/@\w+/g) ?? [])] };
}

function readMessage(message: Message, edited: boolean, me: User, directory: Directory): ChatMessage | undefined {
  // An ephemeral message has id 0.
  if (!message.message_id || !message.chat || message.from?.id === me.id) return undefined;
  const { text, mentions } = wordsOf(message, me, directory);
  if (provesBotToBot(message, me)) directory.recordBotToBot(me.id);
  const id = `${message.chat.id} ${message.message_id}`;
  if (!text && !edited) directory.textless.set(id, true);
  const files = readFiles(message);
  if (!text && !files) return undefined;
  if (message.from) directory.rememberUsername(message.from);
  // Outside a forum, a chain of replies has a thread id too.
  const topic = message.is_topic_message ? message.message_thread_id : undefined;
  const refOf = ({ message_id, from }: Pick<Message, "message_id" | "from">): string => {
    const bot = from?.is_bot && from.id !== me.id ? from.id : undefined;
    return formatRef({ chat: message.chat.id, message: message_id, topic, bot });
  };
  const parent = message.reply_to_message;
  // Whatever is not a reply in a topic points at the message that opened the topic.
  const replies = parent?.message_id && parent.message_id !== topic && !parent.forum_topic_created;
  return {
    type: "message",
    ref: refOf(message),
    place: placeOf(message, topic, directory),
    sender: senderOf(message),
    text,
    mentions,
    files,
    at: message.date * 1000,
    editedAt: edited ? (message.edit_date ?? message.date) * 1000 : undefined,
    missed: directory.textless.get(id),
    replyTo: replies ? refOf(parent) : undefined,
    link: linkTo(message, topic),
  };
}

/** The events in a batch of updates. Tells `directory` of the upgrades, usernames and ids that it shows. */
export function readUpdates(updates: readonly Update[], me: User, directory: Directory): ChatEvent[] {
  // Upgrades are read first, since a message in the new chat can arrive before the notice of the upgrade.
  for (const { message } of updates) {
    if (message?.chat && message.message_id) directory.recordMessageId(message.chat.id, message.message_id);
    if (message?.migrate_to_chat_id) directory.migrate(message.chat.id, message.migrate_to_chat_id);
    if (message?.migrate_from_chat_id) directory.migrate(message.migrate_from_chat_id, message.chat.id);
  }
  return updates.flatMap(({ message, edited_message, callback_query: press }): ChatEvent | [] => {
    if (press?.data) return { type: "button", id: String(press.id), sender: person(press.from), command: press.data };
    const carried = message ?? edited_message;
    return (carried && readMessage(carried, !message, me, directory)) ?? [];
  });
}
