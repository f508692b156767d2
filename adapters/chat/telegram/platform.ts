import { z } from "zod";
import type { Platform } from "../port.ts";
import { hasHeardBots } from "./bot-to-bot.ts";
import { guide } from "./guide.ts";
import type { TelegramAddress, TelegramSettings } from "./setup.ts";

/** A whole number, written with or without quotes. */
function id(pattern: RegExp, error: string): z.ZodType<string> {
  return z
    .union([z.number(), z.string()], { error })
    .transform((value) => String(value).trim())
    .refine((value) => pattern.test(value) && Number.isSafeInteger(Number(value)), { error });
}

const GENERAL_TOPIC = 1;

export const telegram: Platform<TelegramSettings, TelegramAddress> = {
  name: "telegram",
  title: "Telegram",
  settings: z.strictObject({
    token: z.string().trim().min(1, { error: "must be the bot's token, from @BotFather" }),
    apiRoot: z
      .url({ protocol: /^https?$/, error: "must be an http or https URL, such as https://api.telegram.org" })
      .transform((url) => url.replace(/\/+$/, ""))
      .optional(),
  }),
  address: z.strictObject({
    chat: id(/^-?[1-9]\d*$/, "must be the chat's numeric id, such as -1001234567890").transform(Number),
    // Links show General as topic 1, but the Bot API refuses that id.
    topic: id(/^[1-9]\d*$/, "must be the topic's number: the 2 in t.me/c/1234567890/2")
      .transform((topic) => (Number(topic) === GENERAL_TOPIC ? undefined : Number(topic)))
      .optional(),
  }),
  account: id(/^[1-9]\d*$/, "must be a numeric Telegram user id, such as 123456789, not a @username"),
  secrets: (settings) => [settings.token],
  guide,
  hasHeardBots,
  load: async () => {
    const [{ connect }, { check, inviteSteps }] = await Promise.all([import("./adapter.ts"), import("./checks.ts")]);
    return { connect, check, inviteSteps };
  },
};
