import type { SetupGuide } from "../port.ts";

export const guide: SetupGuide = {
  steps: [
    "At https://discord.com/developers/applications create an application for Watchbill alone.",
    "On its Bot page, turn Message Content Intent on, or every message will arrive empty.",
    "On the same page, choose Reset Token and copy it.",
  ],
  secrets: [{ key: "token", variable: "DISCORD_TOKEN", label: "bot token" }],
  place: { keys: ["channel"], hint: "with Developer Mode on, right-click the channel, Copy Channel ID" },
  accountHint: "with Developer Mode on, right-click the name, Copy User ID",
};
