import { z } from "zod";
import type { ChatSetup, Platform, SetupGuide } from "../port.ts";
import { hasHeardBots } from "./bot-to-bot.ts";

const guide: SetupGuide = {
  steps: [
    "Send /newbot to https://t.me/BotFather. Watchbill needs a bot of its own, not an agent's.",
    "In that bot's settings there, turn Bot-to-Bot Communication Mode on, or it will not receive agents' messages.",
    "In the same settings, turn Group Privacy off.",
  ],
  secrets: [{ key: "token", variable: "TELEGRAM_TOKEN", label: "bot token" }],
  place: { keys: ["chat", "topic"], hint: "CHAT or CHAT/TOPIC: the link t.me/c/1234567890/2/57 is -1001234567890/2" },
  accountHint: "a numeric user id; for a bot, the digits before the colon in its token",
  noBotsCure:
    "In @BotFather, turn Bot-to-Bot Communication Mode on and Group Privacy off for Watchbill's bot, and make it an admin of the group. To prove it, have an agent post a message that is neither a reply to Watchbill nor a command.",
};

/** A whole number, written with or without quotes. */
function id(pattern: RegExp, error: string): z.ZodType<string> {
  return z
    .union([z.number(), z.string()], { error })
    .transform((value) => String(value).trim())
    .refine((value) => pattern.test(value) && Number.isSafeInteger(Number(value)), { error });
}

const GENERAL_TOPIC = 1;

const settings = z.strictObject({
  token: z.string().trim().min(1, { error: "must be the bot's token, from @BotFather" }),
  apiRoot: z
    .url({ protocol: /^https?$/, error: "must be an http or https URL, such as https://api.telegram.org" })
    .transform((url) => url.replace(/\/+$/, ""))
    .optional(),
});

export interface TelegramAddress {
  readonly chat: number;
  /** Absent for a chat without topics, and for the General topic. */
  readonly topic?: number | undefined;
}

export type TelegramSettings = z.output<typeof settings>;
export type TelegramSetup = ChatSetup<TelegramSettings, TelegramAddress>;

export const telegram: Platform<TelegramSettings, TelegramAddress> = {
  name: "telegram",
  title: "Telegram",
  settings,
  address: z.strictObject({
    chat: id(/^-?[1-9]\d*$/, "must be the chat's numeric id, such as -1001234567890").transform(Number),
    // Links show General as topic 1, but the Bot API refuses that id.
    topic: id(/^[1-9]\d*$/, "must be the topic's number: the 2 in t.me/c/1234567890/2")
      .transform((topic) => (Number(topic) === GENERAL_TOPIC ? undefined : Number(topic)))
      .optional(),
  }),
  account: id(/^[1-9]\d*$/, "must be a numeric Telegram user id, such as 123456789, not a @username"),
  secrets: ({ token }) => [token],
  guide,
  hasHeardBots,
  load: () => import("./adapter.ts"),
};
