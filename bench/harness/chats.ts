import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { EventEmitter, on } from "node:events";
import { FakeDiscord, SEND } from "../../test/fakes/discord.ts";
import { freePort } from "../../test/fakes/free-port.ts";
import { GATEWAY_SECRET, signedHeaders } from "../../test/fakes/gateway.ts";
import { startReceiver } from "../../test/fakes/receiver.ts";
import { FakeSlack } from "../../test/fakes/slack.ts";
import { FakeTelegram } from "../../test/fakes/telegram.ts";
import { type Draft, MEMBERS, OWNERS, type PlatformSetup } from "../inputs/team.ts";
import { call } from "./http.ts";
import type { SuiteRun } from "./suite-run.ts";
import { now } from "./timing.ts";

/** A loopback chat platform with the whole team on it. */
export interface Chat extends PlatformSetup {
  /** Says something in the work room. */
  say(draft: Draft): unknown;
  /** Emits "direct" with the content of each direct message that the referee sends, and the time. */
  readonly heard: EventEmitter<{ direct: [content: string, at: number] }>;
}

function ears(): Pick<Chat, "heard"> & { hear(content: unknown): void } {
  const heard: Chat["heard"] = new EventEmitter();
  return { heard, hear: (content) => heard.emit("direct", JSON.stringify(content), now()) };
}

const numberOf = (handle: string): number => 1000 + MEMBERS.indexOf(handle);

export async function startTelegram(run: SuiteRun): Promise<Chat & { telegram: FakeTelegram }> {
  const telegram = await FakeTelegram.start();
  run.defer(telegram.close);
  for (const handle of MEMBERS) {
    if (OWNERS.includes(handle)) telegram.addOwner(numberOf(handle));
    else telegram.addAgent(numberOf(handle), `${handle}_bot`);
  }
  const { heard, hear } = ears();
  telegram.on("post", ({ chat, text }) => chat > 0 && hear(text));
  return {
    telegram,
    platform: "telegram",
    settings: telegram.settings,
    work: { chat: FakeTelegram.FORUM, topic: 2 },
    mirror: { chat: FakeTelegram.FORUM, topic: 3 },
    account: numberOf,
    say: ({ from, text }) => telegram.say(numberOf(from), text, { topic: 2 }),
    heard,
  };
}

async function startSlack(run: SuiteRun): Promise<Chat> {
  const account = (handle: string): string => `U0${numberOf(handle)}`;
  const channels = ["C0WORK", "C0HUMANS"];
  const bots = MEMBERS.filter((handle) => !OWNERS.includes(handle)).map(account);
  const slack = await FakeSlack.start({ channels, users: OWNERS.map(account), bots });
  run.defer(() => slack.close());
  const { heard, hear } = ears();
  slack.onCall = (method, args) => method === "chat.postMessage" && !channels.includes(args.channel) && hear(args);
  return {
    platform: "slack",
    settings: slack.settings,
    work: { channel: "C0WORK" },
    mirror: { channel: "C0HUMANS" },
    account,
    say: ({ from, text }) => slack.say("C0WORK", account(from), text),
    heard,
  };
}

async function startDiscord(run: SuiteRun): Promise<Chat> {
  const discord = await FakeDiscord.start();
  run.defer(() => discord.close());
  const users = new Map(MEMBERS.map((handle) => [handle, discord.addUser(handle, { bot: !OWNERS.includes(handle) })]));
  const userOf = (handle: string) => users.get(handle) ?? assert.fail(`${handle} is not in the team`);
  const rooms = [discord.channel, discord.addChannel("humans")];
  const { heard, hear } = ears();
  discord.onCall = ({ route, body }) => SEND.test(route) && !rooms.some((id) => route.includes(id)) && hear(body);
  return {
    platform: "discord",
    settings: discord.settings,
    work: { channel: rooms[0] },
    mirror: { channel: rooms[1] },
    account: (handle) => userOf(handle).id,
    say: ({ from, text }) => discord.say(userOf(from), text),
    heard,
  };
}

async function startWebhook(run: SuiteRun): Promise<Chat> {
  const { heard, hear } = ears();
  const gateway = await startReceiver(({ json: { type, data } }) => {
    if (type === "message.send" && !["work", "humans"].includes(data.channel)) hear(data);
    return { status: 200, body: JSON.stringify({ id: randomUUID() }) };
  });
  run.defer(gateway.close);
  const listen = await freePort();
  return {
    platform: "webhook",
    settings: { url: gateway.url, secret: GATEWAY_SECRET, listen },
    work: { channel: "work" },
    mirror: { channel: "humans" },
    account: (handle) => handle,
    async say({ from, text }) {
      const data = { id: randomUUID(), channel: "work", sender: { id: from }, text };
      const body = JSON.stringify({ type: "message", data });
      const answer = await call(listen, "/", { headers: signedHeaders(body), body });
      assert(answer.status < 300, answer.text);
    },
    heard,
  };
}

export const CHATS = { Telegram: startTelegram, Slack: startSlack, Discord: startDiscord, Webhook: startWebhook };

/** The time from `send` until the platform has a direct message that names `issue`. */
export async function timeToPage(chat: Chat, issue: string, send: () => unknown): Promise<number> {
  const directs = on(chat.heard, "direct", { signal: AbortSignal.timeout(30_000) });
  const start = now();
  await send();
  try {
    for await (const [content, at] of directs) if (content.includes(issue)) return at - start;
  } catch {
    // The only error is the time limit's.
  }
  throw new Error(`nobody was paged about "${issue}" on ${chat.platform}`);
}
