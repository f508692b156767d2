import { z } from "zod";
import type { ChatSetup, Platform, SetupGuide } from "../port.ts";

const guide: SetupGuide = {
  steps: [
    "At https://discord.com/developers/applications create an application for Watchbill alone.",
    "On its Bot page, turn Message Content Intent on, or every message will arrive empty.",
    "On the same page, choose Reset Token and copy it.",
  ],
  secrets: [{ key: "token", variable: "DISCORD_TOKEN", label: "bot token" }],
  place: { keys: ["channel"], hint: "with Developer Mode on, right-click the channel, Copy Channel ID" },
  accountHint: "with Developer Mode on, right-click the name, Copy User ID",
};

function snowflake(cure: string): z.ZodType<string> {
  const error = `must be a Discord id, all digits: ${cure}`;
  return z
    .union([z.string(), z.int().nonnegative()], { error })
    .transform((id) => String(id).trim())
    .refine((id) => /^\d{1,20}$/.test(id), { error });
}

const NO_TOKEN = "must be the bot's token, from the Bot page of the Discord Developer Portal";
const BAD_ROOT = "must be an http or https address, such as https://discord.com/api";

const settings = z.strictObject({
  token: z.string({ error: NO_TOKEN }).trim().min(1, { error: NO_TOKEN }),
  apiRoot: z.url({ protocol: /^https?$/, error: BAD_ROOT }).optional(),
});

const address = z.strictObject({
  channel: snowflake("turn on Developer Mode, right-click the channel and choose Copy Channel ID"),
});

export type DiscordSettings = z.output<typeof settings>;
export type DiscordAddress = z.output<typeof address>;
export type DiscordSetup = ChatSetup<DiscordSettings, DiscordAddress>;

export const discord: Platform<DiscordSettings, DiscordAddress> = {
  name: "discord",
  title: "Discord",
  settings,
  address,
  account: snowflake("turn on Developer Mode, right-click the user or bot and choose Copy User ID"),
  secrets: ({ token }) => [token],
  guide,
  load: () => import("./adapter.ts"),
};
