import type { Message, User } from "grammy/types";
import type { Cursors } from "../port.ts";
import type { TelegramSettings } from "./platform.ts";

/** The cursor that holds our bot's id, once a message has proved that Bot-to-Bot Communication Mode is on. */
export const HEARS_BOTS = "hears-bots";

/**
 * Whether only the mode can have brought this message. A reply to our bot, or a command that names it, also arrives
 * when just the sender has the mode on. A private chat shows nothing about groups, and a service message, such as
 * a member joining, has no words and may arrive without the mode.
 */
export function provesBotToBot(message: Message, me: User): boolean {
  const { from, sender_chat, chat, reply_to_message, text = "", caption = "" } = message;
  if (!from?.is_bot || sender_chat || chat.type === "private" || reply_to_message?.from?.id === me.id) return false;
  if (!text && !caption && !message.rich_message) return false;
  const words = `${text} ${caption} ${JSON.stringify(message.rich_message ?? "")}`;
  return !new RegExp(`/\\w+@${me.username}\\b`, "i").test(words);
}

/** A token opens with its bot's id. The proof for an earlier bot does not count. */
export const hasHeardBots = ({ token }: TelegramSettings, cursors: Cursors): boolean =>
  cursors[HEARS_BOTS] === token.split(":")[0];
