import { telegram } from "../../../../adapters/chat/telegram/platform.ts";
import type { Fault } from "../../../fakes/telegram.ts";
import type { Message, Post } from "../../../fakes/telegram-rules.ts";
import { chatContract } from "../contract.ts";
import { JUNO, OWNER, startPopulatedFake } from "./fixture.ts";

const FAULTS: Record<string, Fault> = {
  "rate-limit": { status: 429, description: "Too Many Requests: retry after 3", parameters: { retry_after: 3 } },
  "after-posting": { status: 502, description: "Bad Gateway", afterActing: true },
  permanent: { status: 403, description: "Forbidden: bot was kicked from the supergroup chat" },
};

chatContract("Telegram", async () => {
  const { fake, setup } = await startPopulatedFake();
  const said = new Map<string | undefined, Message>();
  const message = (id: string) => said.get(id) as Message;
  return {
    lacks: ["exactly-once"],
    room: "work",
    agent: { handle: "juno", account: String(JUNO), username: "juno_bot" },
    owner: { handle: "lead", account: String(OWNER), username: "web_lead" },
    secrets: [fake.token],
    limit: 4096,
    connect: async () => (await telegram.load()).connect(setup),
    say(who, text, replyTo) {
      const posted = fake.say(who === "agent" ? JUNO : OWNER, text, { topic: 2, replyTo: said.get(replyTo) });
      said.set(String(posted.message_id), posted);
      return String(posted.message_id);
    },
    posted: () =>
      fake.posts.map(({ text, entities, notified, buttons, pinned, chat, replyTo }) => ({
        text,
        styled: entities.flatMap(({ type, offset, length }) =>
          type.endsWith("mention") ? [] : [text.slice(offset, offset + length)],
        ),
        notified: notified.map(String),
        buttons: buttons.map((button) => button.text),
        pinned,
        directTo: chat > 0 ? String(chat) : undefined,
        replyTo: replyTo?.toString(),
      })),
    failNextSend: (how) => fake.failNext("sendMessage", FAULTS[how] as Fault),
    close: fake.close,
    edit: (id, text) => fake.edit(message(id), text),
    confirmed: (id) => fake.isConfirmed(message(id)),
    reactions: (id) => fake.reactions(message(id)),
    press: (label) => void fake.press(OWNER, fake.posts.at(-1) as Post, label),
    dropSocket: fake.dropConnections,
    redeliver: (id) => fake.deliver({ message: message(id) }),
    revokeToken: () => fake.revokeToken(),
  };
});
