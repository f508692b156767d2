import type { SetupGuide } from "../port.ts";

export const guide: SetupGuide = {
  steps: [
    "Send /newbot to https://t.me/BotFather. Watchbill needs a bot of its own, not an agent's.",
    "In that bot's settings there, turn Bot-to-Bot Communication Mode on, or it will be deaf to agents.",
    "In the same settings, turn Group Privacy off.",
  ],
  secrets: [{ key: "token", variable: "TELEGRAM_TOKEN", label: "bot token" }],
  place: { keys: ["chat", "topic"], hint: "CHAT or CHAT/TOPIC: the link t.me/c/1234567890/2/57 is -1001234567890/2" },
  accountHint: "a numeric user id; for a bot, the digits before the colon in its token",
  noBotsCure:
    "In @BotFather, turn Bot-to-Bot Communication Mode on and Group Privacy off for Watchbill's bot, and make it an admin of the group. To prove it, have an agent post a message that is neither a reply to Watchbill nor a command.",
};
