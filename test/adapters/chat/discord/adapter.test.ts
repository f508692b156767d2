import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { describe, expect, it } from "vitest";
import { runGateway } from "../../../../adapters/chat/discord/gateway.ts";
import { discord as platform } from "../../../../adapters/chat/discord/platform.ts";
import { formatRef, idBefore } from "../../../../adapters/chat/discord/ref.ts";
import { SEND } from "../../../fakes/discord.ts";
import { renderAsDiscord } from "../../../fakes/discord-markdown.ts";
import { chatContract } from "../contract.ts";
import { createFixture, HOUR, test } from "./fixture.ts";

const FAULTS = {
  "rate-limit": { status: 429, retryAfterSeconds: 1.5 },
  "after-posting": { status: 502, afterwards: true },
  permanent: { status: 403, code: 50013 },
};

chatContract("Discord", async () => {
  const { discord, agent, owner, connect, close } = await createFixture();
  return {
    lacks: ["confirmation"],
    room: "ops",
    agent: { handle: "atlas", account: agent.id, username: agent.username },
    owner: { handle: "mara", account: owner.id, username: owner.username },
    secrets: [discord.token],
    limit: 2000,
    connect: () => connect().adapter,
    say: (who, text, replyTo) => discord.say(who === "agent" ? agent : owner, text, { replyTo }),
    posted: () =>
      discord.posts.map((post) => ({
        ...post,
        ...renderAsDiscord(post.content),
        buttons: post.components.flatMap((row) => row.components ?? []).map(({ label = "" }) => label),
        replyTo: post.message_reference?.message_id,
      })),
    failNextSend: (how) => void discord.fail(SEND, FAULTS[how]),
    close,
    edit: (id, text) => discord.edit(id, text),
    reactions: (id) => [...discord.get(id).reactions],
    press: (label) => void discord.press(owner, label),
    dropSocket: () => discord.gateway.drop(),
    redeliver: (id) => discord.redeliver(id),
    revokeToken: () => discord.revokeToken(),
  };
});

test("edits of messages over an hour old are paced apart from the rest", async ({ discord, connect }) => {
  const laneAt = (at: number) =>
    connect().adapter.rateLimit({ type: "beside", ref: formatRef(discord.channel, idBefore(at)) }, "edit");
  const [old, fresh] = [laneAt(Date.now() - 2 * HOUR), laneAt(Date.now())];
  expect(old.budgets).toEqual([{ count: 2, perMs: 20_000 }]);
  expect(fresh.budgets).toEqual([{ count: 5, perMs: 5000 }]);
  expect(old.key).not.toBe(fresh.key);
});

it("ends a gateway socket that is still opening", async () => {
  const mute = createServer().listen(0, "127.0.0.1");
  await once(mute, "listening");
  const control = new AbortController();
  const limit = { total: 1, remaining: 1, reset_after: 0, max_concurrency: 1 };
  const info = { url: `ws://127.0.0.1:${(mute.address() as AddressInfo).port}`, shards: 1, session_start_limit: limit };
  const ended = runGateway({ token: "t", info, session: null, signal: control.signal, onEvent() {} });
  const [socket] = await once(mute, "connection");
  await once(socket, "data");
  control.abort();
  await once(socket, "end");
  expect(await ended).toEqual({ code: undefined, session: null });
  mute.close();
});

describe.concurrent("checking a Discord set-up", () => {
  test("passes a sound one, with reads alone", async ({ discord, check }) => {
    expect((await check()).map(({ status }) => status)).toEqual(["ok", "ok", "ok", "ok"]);
    expect(discord.calls.filter(({ route }) => !route.startsWith("GET"))).toEqual([]);
    expect(discord.gateway.connections).toBe(0);
  });

  test("names each fault", async ({ discord, rooms, members, check }) => {
    discord.contentIntent = false;
    discord.deny(discord.channel, "history", "pin");
    const forum = discord.addChannel("ideas", { forum: true });
    discord.deny(forum, "react");
    rooms.set("typo", { channel: "5" }).set("ideas", { channel: forum });
    members.push(
      { handle: "lee", role: "owner", account: "6" },
      { handle: "twin", role: "agent", account: discord.bot.id },
    );
    const faults = (await check()).flatMap(({ status, what }) => (status === "ok" ? [] : `${status}: ${what}`));
    expect(faults).toEqual(
      [
        /^fail: .*intent is off/,
        /^fail: .*lacks Read Message History, Pin Messages in .* ops/,
        /^fail: .*cannot see .* typo/,
        /^warn: .*lacks Add Reactions/,
        /^warn: .*forum/,
        /^fail: lee is not in/,
        /^fail: twin .* own bot/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test("stops at a rejected token", async ({ discord, check }) => {
    discord.revokeToken();
    expect(await check()).toMatchObject([{ status: "fail", cure: expect.stringContaining("reset the token") }]);
  });

  test("takes a token and an address as people paste them", async ({ setup, check }) => {
    const { token, apiRoot } = setup.settings;
    Object.assign(setup.settings, platform.settings.parse({ token: ` Bot ${token}\r\n`, apiRoot: `${apiRoot}/v10/` }));
    expect((await check())[0]?.status).toBe("ok");
  });

  it("takes ids as strings or exact numbers only", () => {
    expect(platform.address.parse({ channel: 42 })).toEqual({ channel: "42" });
    for (const id of [2 ** 60, "#general", -1]) expect(platform.account.safeParse(id).success).toBe(false);
  });
});
