import { slack as platform } from "../../../../adapters/chat/slack/platform.ts";
import type { Json } from "../../../fakes/slack-workspace.ts";
import { chatContract } from "../contract.ts";
import { createFixture } from "./fixture.ts";

const FAULTS = {
  "rate-limit": { status: 429, retryAfter: 2 },
  "after-posting": { status: 503, after: true },
  permanent: { error: "restricted_action" },
};

const inside = (blocks: Json[], type: string): Json[] =>
  blocks.filter((b) => b.type === type).flatMap((b) => b.elements);

chatContract("Slack", async () => {
  const { slack, setup, close } = await createFixture();
  const module = await platform.load();
  return {
    lacks: [],
    room: "work",
    agent: { handle: "atlas", account: "U0ATLAS" },
    owner: { handle: "ops-lead", account: "U0OPS" },
    secrets: platform.secrets(slack.settings),
    limit: 4000,
    connect: () => module.connect(setup),
    say: (who, text, thread_ts) => slack.say("C0WORK", who === "agent" ? "U0ATLAS" : "U0OPS", text, { thread_ts }),
    posted: () =>
      slack.posts.map((post) => {
        const pieces: Json[] = inside(post.blocks, "rich_text").flatMap((section) => section.elements);
        const tokens = [...post.text.matchAll(/<[@!](\w+)/g)].map((match) => match[1]);
        return {
          text: pieces.map((piece) => piece.text ?? `@${piece.user_id}`).join(""),
          styled: pieces.filter((piece) => piece.style || piece.url).map((piece) => piece.text),
          notified: [...new Set([...tokens, ...pieces.flatMap((piece) => piece.user_id ?? piece.range ?? [])])],
          buttons: inside(post.blocks, "actions").map((button) => button.text.text),
          pinned: Boolean(post.pinned_to),
          directTo: slack.channels.get(post.channel)?.user,
          replyTo: post.thread_ts,
        };
      }),
    failNextSend: (how) => slack.fail("chat.postMessage", FAULTS[how]),
    close,
    edit: (ts, text) => slack.edit(ts, text),
    confirmed: (ts) => Boolean(slack.envelopeOf(ts).ack),
    reactions: (ts) => slack.message(ts).reactions.map(({ name }: Json) => name),
    press: (label) => void slack.press(slack.posts.at(-1)?.ts ?? "", "U0OPS", label),
    dropSocket: () => slack.dropSockets(),
    redeliver: (ts) => slack.deliver(slack.envelopeOf(ts)),
    revokeToken: () => slack.revoke(),
  };
});
