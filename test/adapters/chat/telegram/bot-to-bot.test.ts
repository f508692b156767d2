import { expect, test } from "vitest";
import { provesBotToBot } from "../../../../adapters/chat/telegram/bot-to-bot.ts";

test("a bot's words prove Bot-to-Bot Mode, and its service message does not", () => {
  const proves = (content) =>
    provesBotToBot(
      { from: { id: 2, is_bot: true }, chat: { type: "supergroup" }, ...content },
      { id: 1, username: "ref_bot" },
    );
  expect({ words: proves({ text: "hello" }), service: proves({ new_chat_members: [{ id: 3 }] }) }).toEqual({
    words: true,
    service: false,
  });
});
