import { EventEmitter, once } from "node:events";
import type { TestContext } from "vitest";
import { listen, sendJson } from "../fakes/loopback.ts";
import type { FakeTelegram, SayOptions } from "../fakes/telegram.ts";

const ESCAPES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"' };
const plainText = (html: string) => html.replace(/<[^>]+>/g, "").replace(/&\w+;/g, (name) => ESCAPES[name] ?? name);

/**
 * The Bot API for a second bot in the groups of `telegram`, which serves only Watchbill's. It receives what Watchbill
 * posts, and what a test posts with `say`. Its own posts in a group reach Watchbill.
 */
export async function startAgentBot(
  { onTestFinished }: Pick<TestContext, "onTestFinished">,
  telegram: FakeTelegram,
  id: number,
  username: string,
) {
  telegram.addAgent(id, username);
  const updates = [];
  const posts = [];
  const arrivals = new EventEmitter();
  function receive(message) {
    updates.push({ update_id: updates.length + 1, message });
    arrivals.emit("update");
    return message;
  }
  telegram.on("post", ({ message, entities, chat }) => chat < 0 && receive({ ...message, entities }));

  const methods = {
    getMe: () => ({ ...telegram.users.get(id), can_join_groups: true, can_read_all_group_messages: true }),
    getWebhookInfo: () => ({ url: "", pending_update_count: 0 }),
    getChat: ({ chat_id }) => telegram.chats.get(Number(chat_id))?.info,
    async getUpdates({ offset = 0, timeout = 0 }) {
      bot.polling = true;
      const waiting = () => updates.filter(({ update_id }) => update_id >= offset);
      const signal = AbortSignal.timeout(timeout * 1000);
      if (waiting().length === 0) await once(arrivals, "update", { signal }).catch(() => {});
      return waiting();
    },
    sendMessage({ chat_id, message_thread_id: topic, text, reply_parameters: replyTo }) {
      // This bot's direct messages are in a chat of their own, which Watchbill cannot see.
      if (Number(chat_id) > 0) return { message_id: 1, date: 0, chat: { id: Number(chat_id), type: "private" }, text };
      posts.push(telegram.say(id, plainText(text), { chat: Number(chat_id), topic, replyTo }));
      return posts.at(-1);
    },
    editMessageText({ message_id, text }) {
      const message = posts.find((post) => post.message_id === message_id);
      telegram.edit(message, plainText(text));
      return message;
    },
  };
  const { url, close } = await listen(async (request, response, body) => {
    const method = methods[request.url.split("/").at(-1)];
    sendJson(response, 200, { ok: true, result: method ? await method(JSON.parse(body || "{}")) : true });
  });
  onTestFinished(close);

  const bot = {
    apiRoot: url,
    token: `${id}:loopback-token-for-the-agents-own-bot`,
    polling: false,
    posts,
    /** Somebody posts, and both bots receive it. */
    say: (from: number, text: string, options?: SayOptions) => receive(telegram.say(from, text, options)),
  };
  return bot;
}
