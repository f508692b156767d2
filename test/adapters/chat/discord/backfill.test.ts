import { describe, expect, it } from "vitest";
import type { ApiRead } from "../../../../adapters/chat/discord/client.ts";
import { readHistory } from "../../../../adapters/chat/discord/history.ts";
import { until } from "../recorder.ts";
import { ALWAYS, HISTORY, HOUR, numbered, test } from "./fixture.ts";

it("asks from the cursor where the latest page is empty", async () => {
  const read = (async (_route, query) => ({ ok: true, body: query?.after === "7" ? [{ id: "8" }] : [] })) as ApiRead;
  expect(await readHistory(read, "1", { after: "7", since: 0 })).toMatchObject({ body: [{ id: "8" }] });
});

describe.concurrent("catching up on Discord", () => {
  test("begins from now, and from then on misses nothing", async ({ discord, agent, listen }) => {
    discord.clockOffsetMs = -HOUR;
    for (const text of numbered(120)) discord.say(agent, text);
    const thread = discord.addThread("old");
    discord.say(agent, "old", { channel: thread });
    discord.archive(thread);
    discord.clockOffsetMs = 0;
    const first = await listen();
    await first.adapter.stop();
    expect(first.texts()).toEqual([]);
    discord.say(agent, "revived", { channel: thread });
    expect((await listen(first.recorder.cursors)).texts()).toEqual(["revived"]);
  });

  test("takes all that comes to an empty channel, though Discord's clock is behind", async (c) => {
    c.discord.clockOffsetMs = -HOUR;
    let cursors = {};
    for (const said of [[], [], ["missed"]]) {
      for (const text of said) c.discord.say(c.agent, text);
      const run = await c.listen(cursors);
      await run.adapter.stop();
      expect(run.texts()).toEqual(said);
      cursors = run.recorder.cursors;
    }
  });

  test("leaves messages to history while too many wait for the store", async ({ discord, agent, listen }) => {
    const { recorder, texts } = await listen();
    let tries = 0;
    recorder.beforeCommit = () => Promise.reject(new Error(`disk full ${++tries}`));
    discord.say(agent, "first");
    await until(() => tries);
    for (const text of numbered(1100)) discord.say(agent, text);
    const last = discord.say(agent, "draft");
    discord.edit(last, "last");
    await until(() => tries > 3);
    recorder.beforeCommit = () => {};
    await recorder.heard("last");
    // History has only the latest version.
    expect(texts()).toEqual(["first", ...numbered(1100), "last"]);
  });

  test("reads pages, threads, archives, direct messages and edits, oldest first", async (c) => {
    const { discord, agent, owner } = c;
    const first = await c.listen();
    const stub = discord.say(agent, "stub");
    await first.recorder.heard("stub");
    await first.adapter.stop();
    discord.edit(stub, "finished");
    const [active, closed] = [discord.addThread("active"), discord.addThread("closed")];
    const places = [discord.channel, active, closed];
    for (const [i, text] of numbered(690).entries()) discord.say(agent, text, { channel: places[i % 3] as string });
    discord.say(agent, "stub two");
    discord.say(owner, "/status", { channel: discord.direct(owner) });
    discord.archive(closed);
    discord.fail(HISTORY, { status: 429, retryAfterSeconds: 0.01, times: 4 });
    const second = await c.listen(first.recorder.cursors);
    expect(second.texts()).toEqual(["finished", ...numbered(690), "stub two", "/status"]);
    expect(second.recorder.eventsWhenUp).toBe(693);
    expect(second.recorder.messages[3]?.place).toMatchObject({ room: "ops", thread: closed });
    await second.adapter.stop();
    // The search for older edits runs beside a catch-up and may give an edit again, so it gets no answer here.
    discord.onCall = ({ query }) => (query.has("before") ? new Promise(() => {}) : undefined);
    expect((await c.listen(second.recorder.cursors)).texts()).toEqual([]);
  });

  test("gives up on a long rate limit, rather than hold live messages", async ({ discord, agent, start }) => {
    discord.fail(HISTORY, { status: 429, retryAfterSeconds: 3_600, times: ALWAYS });
    const { recorder } = start();
    expect((await recorder.down(false)).reason).toContain("rate limiting");
    discord.say(agent, "live");
    await recorder.heard("live");
  });

  test("finds an edit of a recent message, made while it was stopped", async ({ discord, agent, listen }) => {
    const first = await listen();
    const id = discord.say(agent, "stub");
    await first.recorder.heard("stub");
    await first.adapter.stop();
    discord.edit(id, "finished");
    expect((await listen(first.recorder.cursors)).texts()).toEqual(["finished"]);
  });

  test("keeps live messages behind missed ones", async ({ discord, agent, listen }) => {
    const first = await listen();
    await first.adapter.stop();
    discord.say(agent, "missed");
    let said = 0;
    discord.onCall = ({ route }) =>
      route.endsWith(`${discord.channel}/messages`) && !said++ && discord.say(agent, "live");
    expect((await listen(first.recorder.cursors)).texts()).toEqual(["missed", "live"]);
  });

  test("stores no cursor past a message that failed to commit", async ({ discord, agent, listen }) => {
    const first = await listen();
    let tries = 0;
    first.recorder.beforeCommit = (events) => {
      if (JSON.stringify(events).includes("first") && ++tries) throw new Error("disk full");
    };
    discord.say(agent, "first");
    await until(() => tries);
    discord.say(agent, "second");
    await until(() => tries > 2);
    await first.adapter.stop();
    expect((await listen(first.recorder.cursors)).texts()).toEqual(["first", "second"]);
  });

  test("holds the cursor of a channel whose history comes back empty, and serves the rest", async (c) => {
    const { discord, agent } = c;
    const open = discord.addChannel("open");
    c.rooms.set("open", { channel: open });
    const first = await c.listen();
    discord.say(agent, "seen");
    await first.recorder.heard("seen");
    await first.adapter.stop();
    discord.say(agent, "in the gap");
    discord.say(agent, "elsewhere", { channel: open });
    discord.deny(discord.channel, "history");
    const second = await c.listen(first.recorder.cursors);
    discord.say(agent, "live");
    await second.recorder.heard("live");
    await second.adapter.stop();
    expect(second.texts()).toEqual(["elsewhere", "live"]);
    discord.deny(discord.channel);
    expect((await c.listen(second.recorder.cursors)).texts()).toEqual(["in the gap", "live"]);
  });

  test("is down while a room is shut to it, serves the rest, and is up once let in", async (c) => {
    const { discord, agent } = c;
    const hidden = discord.addChannel("hidden");
    c.rooms.set("vault", { channel: hidden });
    const { recorder, send, texts } = await c.listen();
    discord.deny(hidden, "view");
    discord.say(agent, "unheard", { channel: hidden });
    expect((await recorder.down(true)).reason).toMatch(/room vault .*View Channel/);
    discord.say(agent, "live");
    await recorder.heard("live");
    expect(await send({ text: ["hi"] })).toMatchObject({ ok: true });
    expect(texts()).toEqual(["live"]);
    expect(recorder.states.at(-1)?.up).toEqual(false);
    discord.deny(hidden);
    await recorder.up();
    expect(texts()).toEqual(["live", "unheard"]);
  });

  test("starts down where a room's channel does not exist", async ({ rooms, start }) => {
    rooms.set("typo", { channel: "5" });
    expect((await start().recorder.down(true)).reason).toMatch(/room typo \(channel 5\).*correct its id/);
  });

  for (const code of [0, 10003])
    test(`is up behind a proxy that answers history with 404 and code ${code}`, async ({ discord, listen }) => {
      discord.fail(HISTORY, { status: 404, code, times: ALWAYS });
      expect((await listen()).recorder.states).toEqual([{ up: true }]);
    });

  test("stays down while history fails, but still listens", async ({ discord, agent, listen, start }) => {
    const first = await listen();
    await first.adapter.stop();
    discord.say(agent, "missed");
    const mend = discord.fail(HISTORY, { status: 500, times: ALWAYS });
    const { recorder, texts } = start(first.recorder.cursors);
    await recorder.down(false);
    discord.say(agent, "live");
    await recorder.heard("live");
    expect(recorder.eventsWhenUp).toBeUndefined();
    mend();
    await recorder.up();
    expect(texts()).toContain("missed");
  });

  test("needs no route but the gateway's and a channel's history", async ({ discord, agent, listen }) => {
    discord.fail(/^(?!GET \/gateway|GET \/channels\/\d+\/messages)/, { status: 404, times: ALWAYS });
    const first = await listen();
    await first.adapter.stop();
    discord.say(agent, "missed", { channel: discord.addThread("side") });
    expect((await listen(first.recorder.cursors)).texts()).toEqual(["missed"]);
  });

  test("forgets the cursors of long archived threads, without replaying them", async ({ discord, agent, listen }) => {
    discord.clockOffsetMs = -2 * HOUR;
    const thread = discord.addThread("side");
    discord.say(agent, "old", { channel: thread });
    discord.archive(thread);
    discord.clockOffsetMs = 0;
    let cursors = { [`since:${discord.channel}`]: String(Date.now() - 3 * HOUR) };
    for (const expected of [["old"], []]) {
      const run = await listen(cursors);
      await run.adapter.stop();
      expect(run.texts()).toEqual(expected);
      cursors = run.recorder.cursors;
    }
    expect(Object.keys(cursors).join()).not.toContain(thread);
    discord.say(agent, "revived", { channel: thread });
    expect((await listen(cursors)).texts()).toEqual(["revived"]);
  });
});
