import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect } from "vitest";
import { until } from "../recorder.ts";
import { HOUR, numbered, test } from "./fixture.ts";

describe.concurrent("hearing Discord", () => {
  test("knows a webhook by its id, whatever name it takes", async ({ discord, agent, listen }) => {
    const { recorder } = await listen();
    discord.say({ id: agent.id, username: "mara.k", bot: true }, "hooked", { webhook_id: "77" });
    discord.say(agent, "slash answer", { type: 20, webhook_id: agent.id, application_id: agent.id });
    expect((await recorder.heard("hooked")).sender).toEqual({ account: "77", name: "mara.k", bot: true });
    expect((await recorder.heard("slash")).sender).toMatchObject({ account: agent.id, username: "atlas_bot" });
  });

  test("puts unannounced threads and forum posts in their parent's room, in order", async (c) => {
    const { discord, agent } = c;
    const forum = discord.addChannel("ideas", { forum: true });
    c.rooms.set("ideas", { channel: forum });
    const { recorder } = await c.listen();
    const thread = discord.addThread("side", { announce: false });
    const post = discord.addThread("plan", { parent: forum });
    const other = discord.addChannel("lounge");
    const dm = discord.direct(c.owner);
    const id = discord.say(agent, "a", { channel: thread });
    for (const channel of [post, other]) discord.say(agent, "b", { channel });
    discord.say(c.owner, "last", { channel: dm });
    await recorder.heard("last");
    expect(recorder.messages.map(({ place }) => place)).toEqual([
      { room: "ops", direct: false, thread, address: { channel: discord.channel }, title: "team" },
      { room: "ideas", direct: false, thread: post, address: { channel: forum }, title: "ideas" },
      { direct: false, address: { channel: other }, title: "lounge" },
      { direct: true, address: { channel: dm } },
    ]);
    expect(recorder.messages[0]?.link).toBe(`https://discord.com/channels/${discord.guild}/${thread}/${id}`);
  });

  test("recovers a message whose thread could not be looked up", async ({ discord, agent, listen }) => {
    const { recorder } = await listen();
    discord.fail(/^GET \/channels\/\d+$/, { status: 503 });
    discord.say(agent, "hidden", { channel: discord.addThread("side", { announce: false }) });
    expect((await recorder.heard("hidden")).place.room).toBe("ops");
  });

  test("reads embeds and components, but not unfurls or notices", async ({ discord, agent, owner, listen }) => {
    const { recorder, texts } = await listen();
    const fields = [
      { name: "Task:", value: "ship" },
      { name: "\u200b", value: "soon" },
    ];
    discord.say(agent, "", { embeds: [{ type: "rich", title: "[HANDOFF]", fields }] });
    const section = { type: 9, components: [{ type: 10, content: "two" }] };
    discord.say(agent, "", { components: [{ type: 17, components: [{ type: 10, content: "one" }, section] }] });
    const url = "https://example.com/a";
    const unfurls = [
      { type: "article", title: "SOS: no" },
      { type: "rich", url, description: "SOS: no" },
    ];
    discord.say(agent, url, { embeds: unfurls });
    discord.say(owner, "a thread's name", { type: 18 });
    const id = discord.say(owner, "plain");
    discord.edit(id, "plain", { edited_timestamp: null, embeds: unfurls });
    discord.gateway.dispatch("MESSAGE_CREATE", { channel_id: discord.channel, author: agent, embeds: 7 });
    discord.say(owner, "```\n>>> 1\n```\n>>> SOS: old\n[DONE: x]");
    await recorder.heard("old");
    const quoted = "```\n>>> 1\n```\n> SOS: old\n> [DONE: x]";
    expect(texts()).toEqual(["[HANDOFF]\nTask: ship\nsoon", "one\ntwo", url, "plain", quoted]);
  });

  test("does not vouch for a forward, or call it a reply", async ({ discord, owner, listen }) => {
    const { recorder } = await listen();
    const message_snapshots = [{ message: { content: "/approve T1" } }];
    discord.say(owner, "", { message_reference: { type: 1, message_id: "5" }, message_snapshots });
    expect(await recorder.heard("/approve")).toMatchObject({ sender: { unverified: true }, replyTo: undefined });
  });

  test("names mentions, a bot's managed role among them", async ({ discord, agent, owner, listen }) => {
    const { recorder } = await listen();
    const role = discord.roles.find(({ tags }) => tags?.bot_id === agent.id)?.id;
    const guest = discord.addUser("guest").id;
    discord.say(owner, `<@&${role}> <@!${owner.id}> <@${guest}> <#${discord.channel}> <:ship:12> <t:86400:R> <@1>`);
    expect((await recorder.heard("@")).text).toBe("@atlas @mara @guest #team :ship: 1970-01-02T00:00:00Z <@1>");
  });

  test("lists the accounts that are mentioned, and none for a name in plain text", async ({
    discord,
    agent,
    owner,
    listen,
  }) => {
    const { recorder } = await listen();
    discord.say(owner, `<@${agent.id}> first`);
    discord.say(owner, "@atlas second");
    await recorder.heard("second");
    expect(recorder.messages).toMatchObject([{ mentions: [agent.id] }, { mentions: [] }]);
  });

  test("hears an edit of a message that it never saw", async ({ discord, agent, listen }) => {
    discord.clockOffsetMs = -HOUR;
    const id = discord.say(agent, "old");
    discord.clockOffsetMs = 0;
    const { recorder } = await listen();
    discord.edit(id, "new");
    expect((await recorder.heard("new")).editedAt).toBeDefined();
  });

  test("hears a deferred answer being filled in, but not a pin", async ({ discord, agent, listen }) => {
    discord.clockOffsetMs = -HOUR;
    const old = discord.say(agent, "old");
    discord.clockOffsetMs = 0;
    const { recorder } = await listen();
    discord.edit(old, "old", { pinned: true, edited_timestamp: null });
    discord.edit(discord.say(agent, "", { flags: 128 }), "answer", { flags: 0, edited_timestamp: null });
    await recorder.heard("answer");
    expect(recorder.messages).toMatchObject([{ streaming: true }, { text: "answer", editedAt: expect.any(Number) }]);
  });

  test("commits a burst in order, in shared commits", async ({ discord, agent, listen }) => {
    const { recorder, texts } = await listen();
    let commits = 0;
    recorder.beforeCommit = () => sleep(5, commits++);
    for (const text of numbered(600)) discord.say(agent, text);
    await recorder.heard("n599");
    expect(texts()).toEqual(numbered(600));
    expect(commits).toBeLessThan(100);
  });

  test("answers a press privately, and in time when the commit is slow", async ({ discord, owner, listen }) => {
    const { recorder, send } = await listen();
    await send(
      { text: ["page"], buttons: [{ label: "Ack", command: "/ack I1" }] },
      { type: "direct", account: owner.id },
    );
    const quick = discord.press(owner, "Ack");
    await until(() => quick.answer);
    expect(quick).toMatchObject({ ephemeral: true, answer: "Did /ack I1" });
    const slow = discord.press(owner, "Ack");
    recorder.beforeCommit = () => until(() => slow.responseType);
    await until(() => slow.answer);
    expect(slow).toMatchObject({ responseType: 5, ephemeral: true, answer: "Did /ack I1" });
  });

  test("says that a press is not recorded while the store fails, and then that it is", async (c) => {
    const { recorder, send } = await c.listen();
    await send({ text: ["page"], buttons: [{ label: "Ack", command: "/ack I1" }] });
    recorder.beforeCommit = () => Promise.reject(new Error("disk full"));
    const press = c.discord.press(c.owner, "Ack");
    expect(await until(() => press.answer)).toContain("Not recorded yet");
    recorder.beforeCommit = () => {};
    await until(() => press.answer === "Did /ack I1");
  });

  test("never answers a press that was made while it was stopped, so Discord shows it as failed", async (c) => {
    await c.connect().send({ text: ["page"], buttons: [{ label: "Ack", command: "/ack I1" }] });
    const press = c.discord.press(c.owner, "Ack");
    const { recorder } = await c.listen();
    expect({ response: press.responseType, events: recorder.events }).toEqual({ response: undefined, events: [] });
  });
});

describe.concurrent("staying connected to Discord", () => {
  for (const [how, identifies] of [
    ["a cut socket", 1],
    ["a request to reconnect", 1],
    ["a lost session", 2],
  ] as const)
    test(`hears everything once after ${how}`, async ({ discord, agent, listen }) => {
      const { recorder, texts } = await listen();
      if (how === "a request to reconnect") discord.gateway.askToReconnect();
      else discord.gateway.drop({ forget: how === "a lost session" });
      await recorder.down(false);
      discord.say(agent, "meanwhile");
      await recorder.heard("meanwhile");
      await recorder.up();
      expect(texts()).toEqual(["meanwhile"]);
      expect(discord.gateway.identifies).toBe(identifies);
    });

  test("leaves a socket that answers no heartbeat", async ({ discord, start }) => {
    Object.assign(discord.gateway, { heartbeatMs: 50, answersHeartbeats: false });
    start();
    await expect(until(() => discord.gateway.connections > 1)).resolves.toBe(true);
  });

  test("names the cure for a missing intent", async ({ discord, start }) => {
    discord.contentIntent = false;
    expect((await start().recorder.down(true)).reason).toContain("Message Content Intent");
  });

  test("names the cure for a wrong token, on every call", async ({ setup, start }) => {
    setup.settings.token = "wrong";
    const { recorder, send } = start();
    expect((await recorder.down(true)).reason).toContain("reset the token");
    expect(await send({ text: ["x"] })).toMatchObject({ kind: "permanent", reason: expect.stringContaining("token") });
  });

  test("spends none of the day's last logins", async ({ discord, start }) => {
    discord.sessionLimit.used = 996;
    expect((await start().recorder.down(false)).reason).toContain("crash loop");
    expect(discord.gateway.connections).toBe(0);
  });

  test("outlasts an outage at the start", async ({ discord, listen }) => {
    discord.fail(/gateway/, {});
    expect((await listen()).recorder.states.map(({ up }) => up)).toEqual([false, true]);
  });

  test("can be stopped at any point in connecting", async ({ discord, start }) => {
    for (let ms = 0; ms < 12; ms++) {
      const { adapter, recorder } = start();
      await sleep(ms);
      await adapter.stop();
      expect(recorder.states.filter(({ up }) => !up)).toEqual([]);
    }
    await until(() => !discord.gateway.connected);
  });
});
