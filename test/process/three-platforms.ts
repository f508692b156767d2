import { FakeDiscord, SEND } from "../fakes/discord.ts";
import { renderAsDiscord } from "../fakes/discord-markdown.ts";
import { FakeSlack } from "../fakes/slack.ts";
import { FakeTelegram } from "../fakes/telegram.ts";
import { Deployment, tokenOf, until } from "./harness.ts";

export const PLATFORMS = ["telegram", "slack", "discord"] as const;

/**
 * This and the next two put each platform behind one shape. `say` speaks as its own agent in the room `work`.
 * `posts` gives our messages as a reader sees them, with their `room` (`direct` for the owner) and `styled` pieces.
 */
function onTelegram(fake: FakeTelegram) {
  const ids = { lead: 1001, juno: 2001 };
  fake.addOwner(ids.lead, { username: "lead_user" });
  fake.addAgent(ids.juno, "juno_bot");
  const chat = FakeTelegram.FORUM;
  const said = new Map();
  const fail = (fault) => fake.failNext("sendMessage", fault);
  return {
    fake,
    agent: "juno",
    ids,
    rooms: { work: { chat, topic: 2 }, humans: { chat, topic: 3 } },
    say(text, replyTo) {
      const message = fake.say(ids.juno, text, { topic: 2, replyTo: replyTo && { message_id: replyTo } });
      said.set(message.message_id, message);
      return message.message_id;
    },
    edit: (id, text) => fake.edit(said.get(id), text),
    posts: () =>
      fake.posts.map(({ message, text, entities, notified, topic, replyTo, pinned }) => ({
        ...{ id: message.message_id, text, replyTo, pinned, notified },
        room: { 2: "work", 3: "humans" }[topic] ?? "direct",
        styled: entities.flatMap(({ type, offset, length }) =>
          type.endsWith("mention") ? [] : text.slice(offset, offset + length),
        ),
      })),
    redeliver: (id) => fake.deliver({ message: said.get(id) }),
    dropSocket: fake.dropConnections,
    rateLimitNext: () => fail({ status: 429, parameters: { retry_after: 1 } }),
    failNextAfterPosting: () => fail({ status: 502, afterActing: true }),
    revoke: () => fake.revokeToken(),
  };
}

function onSlack(fake: FakeSlack) {
  const ids = { lead: "U0LEAD", atlas: "U0ATLAS" };
  const leaves = (node) => (node.elements ? node.elements.flatMap(leaves) : [node]);
  return {
    fake,
    agent: "atlas",
    ids,
    rooms: { work: { channel: "C0WORK" }, humans: { channel: "C0HUMANS" } },
    say: (text, thread_ts) => fake.say("C0WORK", ids.atlas, text, { thread_ts }),
    edit: (ts, text) => fake.edit(ts, text),
    posts: () =>
      fake.posts.map(({ ts, channel, blocks, text, thread_ts, pinned_to }) => {
        const sections = blocks.filter(({ type }) => type === "rich_text").flatMap(({ elements }) => elements);
        const pieces = sections.flatMap(leaves);
        const fenced = sections.filter(({ type }) => type === "rich_text_preformatted").flatMap(leaves);
        const tokens = [...text.matchAll(/<[@!](\w+)/g)].map(([, name]) => name);
        return {
          ...{ id: ts, replyTo: thread_ts === ts ? undefined : thread_ts, pinned: Boolean(pinned_to) },
          room: { C0WORK: "work", C0HUMANS: "humans" }[channel] ?? "direct",
          text: pieces.map((piece) => piece.text ?? `@${piece.user_id}`).join(""),
          styled: pieces.flatMap((piece) => (piece.style || piece.url || fenced.includes(piece) ? piece.text : [])),
          notified: [...new Set([...tokens, ...pieces.flatMap((piece) => piece.user_id ?? piece.range ?? [])])],
        };
      }),
    redeliver: (ts) => fake.deliver(fake.envelopeOf(ts)),
    dropSocket: () => fake.dropSockets(),
    rateLimitNext: () => fake.fail("chat.postMessage", { status: 429, retryAfter: 1 }),
    failNextAfterPosting: () => fake.fail("chat.postMessage", { status: 503, after: true }),
    revoke: () => fake.revoke(),
  };
}

function onDiscord(fake: FakeDiscord) {
  const [lead, vega] = [fake.addUser("lead.user"), fake.addUser("vega_bot", { bot: true })];
  const humans = fake.addChannel("humans");
  return {
    fake,
    agent: "vega",
    ids: { lead: lead.id, vega: vega.id },
    rooms: { work: { channel: fake.channel }, humans: { channel: humans } },
    say: (text, replyTo) => fake.say(vega, text, { replyTo }),
    edit: (id, text) => fake.edit(id, text),
    posts: () =>
      fake.posts.map(({ id, content, channel_id, message_reference, pinned, notified }) => ({
        ...{ id, ...renderAsDiscord(content), replyTo: message_reference?.message_id, pinned, notified },
        room: { [fake.channel]: "work", [humans]: "humans" }[channel_id] ?? "direct",
      })),
    redeliver: (id) => fake.redeliver(id),
    dropSocket: () => fake.gateway.drop(),
    rateLimitNext: () => fake.fail(SEND, { status: 429, retryAfterSeconds: 1 }),
    failNextAfterPosting: () => fake.fail(SEND, { status: 502, afterwards: true }),
    revoke: () => fake.revokeToken(),
  };
}

/**
 * A team whose rooms are on all three platforms, with one agent on each: juno on Telegram, atlas on Slack and vega on
 * Discord. `orion` has only a token. The owner `lead` has an account on each of `ownerOn`. Nothing is started yet.
 */
export async function threePlatforms(context, { ownerOn = PLATFORMS, rules = {} } = {}) {
  const chats = {
    telegram: onTelegram(await FakeTelegram.start()),
    slack: onSlack(await FakeSlack.start({ channels: ["C0WORK", "C0HUMANS"], users: ["U0LEAD"], bots: ["U0ATLAS"] })),
    discord: onDiscord(await FakeDiscord.start()),
  };
  context.onTestFinished(() => Promise.all(Object.values(chats).map(({ fake }) => fake.close())));
  const each = (give, names = PLATFORMS) => Object.fromEntries(names.map((name) => [name, give(chats[name])]));
  // The tests write `@handle` as plain text, which would otherwise draw a mention from Watchbill.
  const wake = { type: "none", hearsChat: "handle" };
  const agents = Object.entries(chats).map(([name, { agent, ids }]) => [
    agent,
    { owner: "lead", [name]: ids[agent], wake: { ...wake } },
  ]);
  const deployment = await Deployment.create(context, {
    rules: { boardEvery: "1s", ...rules },
    platforms: each(({ fake }) => fake.settings),
    rooms: { work: each(({ rooms }) => rooms.work), humans: { mirror: true, ...each(({ rooms }) => rooms.humans) } },
    owners: { lead: { token: tokenOf("lead"), ...each(({ ids }) => ids.lead, ownerOn) } },
    agents: { ...Object.fromEntries(agents), orion: { owner: "lead", token: tokenOf("orion") } },
  });
  const health = async () => (await deployment.call("/readyz")).body;
  /** Our messages in a room on a platform that hold these words. */
  const holding = (name, words, room = "work") =>
    chats[name].posts().filter((post) => post.room === room && post.text.includes(words));
  return {
    ...chats,
    deployment,
    health,
    holding,
    /** Waits for the first of those. */
    arrival: (...where) => until(() => holding(...where)[0]),
    /** Starts the process, and waits until it hears every platform and has pinned its boards. */
    async start() {
      const server = await deployment.start();
      await until(async () => Object.values((await health()).platforms).every(({ state }) => state === "up"));
      await until(() => Object.values(chats).every((chat) => chat.posts().some(({ pinned }) => pinned)));
      return server;
    },
    drained: () => until(async () => (await health()).outbox.waiting === 0),
  };
}
