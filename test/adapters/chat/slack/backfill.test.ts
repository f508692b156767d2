import { describe, expect } from "vitest";
import { Backfill } from "../../../../adapters/chat/slack/backfill.ts";
import { botClient } from "../../../../adapters/chat/slack/client.ts";
import { Directory } from "../../../../adapters/chat/slack/directory.ts";
import { codeOf } from "../../../../adapters/chat/slack/errors.ts";
import { Recorder, until } from "../recorder.ts";
import { test } from "./fixture.ts";

const inWork = ({ channel }: { channel?: string }) => channel === "C0WORK";
const inMinutes = (minutes: number) => ({ ts: (Date.now() / 1000 + minutes * 60).toFixed(6) });

describe("backfill", () => {
  test("begins from now, and replays nothing later", async ({ slack, listen, earlierRun }) => {
    slack.pageSize = 1;
    const root = slack.say("C0WORK", "U0ATLAS", "old");
    slack.say("C0WORK", "U0ATLAS", "newer");
    slack.say("C0WORK", "U0ATLAS", "old reply", { thread_ts: root });
    expect((await listen()).texts()).toEqual([]);
    expect((await listen(await earlierRun())).texts()).toEqual([]);
  });

  test("takes all that comes to an empty channel, though Slack's clock is behind", async (c) => {
    const cursors = await c.earlierRun();
    c.slack.say("C0WORK", "U0ATLAS", "missed", inMinutes(-60));
    expect((await c.listen(cursors)).texts()).toEqual(["missed"]);
  });

  for (const body of [{ ok: true }, { ok: true, messages: [], is_limited: true }])
    test(`replays no history that was hidden behind ${JSON.stringify(body)}`, async ({ slack, listen, earlierRun }) => {
      slack.say("C0WORK", "U0ATLAS", "old", inMinutes(-60));
      slack.fail("conversations.history", { body, times: 99 });
      const cursors = await earlierRun();
      slack.mend();
      expect((await listen(cursors)).texts()).toEqual([]);
    });

  test("remembers its first start, though Slack was out of reach", async ({ slack, start, listen }) => {
    slack.fail("auth.test", { status: 503, times: 99 });
    const first = start();
    await first.recorder.down(false);
    await first.adapter.stop();
    slack.mend();
    slack.say("C0WORK", "U0ATLAS", "missed");
    expect((await listen(first.recorder.cursors)).texts()).toEqual(["missed"]);
  });

  test("reads pages, threads, edits and direct messages, oldest first", async ({ slack, listen, earlierRun }) => {
    slack.pageSize = 2;
    const edited = slack.say("C0WORK", "U0ATLAS", "draft");
    const old = slack.say("C0WORK", "U0ATLAS", "old root");
    for (const text of ["a", "b", "c"])
      slack.say("C0WORK", "U0ATLAS", text, { thread_ts: text === "a" ? old : undefined });
    const cursors = await earlierRun();
    slack.edit(edited, "0");
    const root = slack.say("C0WORK", "U0ATLAS", "1");
    slack.say("C0HUMANS", "U0OPS", "2");
    slack.say("C0WORK", "U0JUNO", "3", { thread_ts: old });
    slack.say("C0WORK", "U0JUNO", "4", { thread_ts: root, subtype: "thread_broadcast" });
    slack.say(slack.direct("U0OPS"), "U0OPS", "5");
    slack.say("C0WORK", "U0JUNO", "6", { thread_ts: root });
    slack.say("C0WORK", "U0ATLAS", "7");
    slack.fail("conversations.replies", { status: 429, retryAfter: 0 });
    const { recorder, texts } = await listen(cursors);
    expect(texts().join("")).toBe("01234567");
    expect(recorder.eventsWhenUp).toBe(8);
    expect(recorder.messages[0]?.editedAt).toEqual(expect.any(Number));
    expect(recorder.messages[5]?.place.direct).toEqual(true);
    expect((await listen(recorder.cursors)).texts()).toEqual([]);
  });

  test("puts missed messages before live ones", async ({ slack, start, earlierRun }) => {
    const cursors = await earlierRun();
    slack.say("C0WORK", "U0ATLAS", "handoff");
    slack.onCall = (method, args) =>
      method === "conversations.history" && inWork(args) && slack.say("C0WORK", "U0JUNO", "done");
    const { recorder, texts } = start(cursors);
    await recorder.heard("done");
    expect(texts()[0]).toBe("handoff");
  });

  test("lets no live message carry the cursor over a gap", async ({ slack, start, listen, earlierRun }) => {
    const cursors = await earlierRun();
    slack.say("C0WORK", "U0ATLAS", "in the gap");
    slack.fail("conversations.history", { status: 500, times: 99, when: inWork });
    const { recorder, adapter } = start(cursors);
    await recorder.down(false);
    slack.say("C0WORK", "U0ATLAS", "live", inMinutes(5));
    await recorder.heard("live");
    // The other room works, so Slack counts as up before long.
    await recorder.up();
    await adapter.stop();
    slack.mend();
    expect((await listen(recorder.cursors)).texts()).toContain("in the gap");
  });

  test("lets no later commit carry the cursor over a failed one", async ({ slack, listen }) => {
    const { recorder, adapter } = await listen();
    recorder.beforeCommit = (events) => {
      if (JSON.stringify(events).includes("unlucky")) throw new Error("disk full");
    };
    const ts = slack.say("C0WORK", "U0ATLAS", "unlucky");
    slack.say("C0WORK", "U0ATLAS", "later", inMinutes(5));
    await recorder.heard("later");
    await adapter.stop();
    expect(slack.envelopeOf(ts).ack).toBeUndefined();
    expect((await listen(recorder.cursors)).texts()).toContain("unlucky");
  });

  test("moves the cursor with live messages, but not past one that is overtaken", async ({ slack, listen }) => {
    const { recorder, adapter } = await listen();
    const first = slack.say("C0WORK", "U0ATLAS", "first");
    await until(() => slack.envelopeOf(first).ack);
    slack.say("C0WORK", "U0ATLAS", "second", inMinutes(5));
    await recorder.heard("second");
    await adapter.stop();
    slack.say("C0WORK", "U0ATLAS", "overtaken", inMinutes(4.9));
    expect((await listen(recorder.cursors)).texts()).toEqual(["overtaken", "second"]);
  });

  test("is not up until the backfill is stored", async ({ slack, listen, earlierRun }) => {
    const cursors = await earlierRun();
    slack.say("C0WORK", "U0ATLAS", "missed");
    const recorder = new Recorder();
    let commits = 0;
    recorder.beforeCommit = () => ++commits === 1 && Promise.reject(new Error("disk full"));
    await listen(cursors, recorder);
    expect(recorder.eventsWhenUp).toBe(1);
  });

  test("goes on without a thread that it may not read", async ({ slack, listen, earlierRun }) => {
    const cursors = await earlierRun();
    slack.say("C0WORK", "U0JUNO", "hidden", { thread_ts: slack.say("C0WORK", "U0ATLAS", "root") });
    slack.fail("conversations.replies", { error: "access_denied" });
    expect((await listen(cursors)).texts()).toEqual(["root"]);
  });

  test("is down for a room that it may not read, serves the rest, and is up once invited", async ({
    slack,
    start,
    earlierRun,
  }) => {
    const cursors = await earlierRun({ "room:C0REMOVED": "1.000000" });
    expect(cursors).not.toHaveProperty("room:C0REMOVED");
    slack.channels.set("C0WORK", { name: "work", member: false });
    slack.say("C0HUMANS", "U0OPS", "still heard");
    slack.say("C0WORK", "U0ATLAS", "unheard");
    const { adapter, recorder, texts } = start(cursors);
    expect((await recorder.down(true)).reason).toMatch(/room work \(channel C0WORK\).*\/invite/);
    slack.say("C0HUMANS", "U0OPS", "live");
    await recorder.heard("live");
    expect(await adapter.send({ type: "room", room: "humans" }, { text: ["hi"] }, { key: "k" })).toMatchObject({
      ok: true,
    });
    expect(texts()).toEqual(["still heard", "live"]);
    expect(recorder.eventsWhenUp).toEqual(undefined);
    expect(recorder.cursors["room:C0WORK"]).toBe(cursors["room:C0WORK"]);
    slack.channels.set("C0WORK", { name: "work", member: true });
    slack.say("C0WORK", "U0WATCHBILL", "has joined", { subtype: "channel_join" });
    await recorder.up();
    expect(texts()).toContain("unheard");
  });

  test("goes down when a post shows that it was removed from a room", async ({ slack, listen }) => {
    const { adapter, recorder } = await listen();
    slack.channels.set("C0WORK", { name: "work", member: false });
    await adapter.send({ type: "room", room: "work" }, { text: ["hi"] }, { key: "k" });
    expect((await recorder.down(true)).reason).toContain("room work");
  });

  test("finds by asking that it was removed from a quiet room", async ({ slack, setup }) => {
    const backfill = new Backfill(botClient(setup.settings), new Directory(setup), new Recorder());
    const { signal } = new AbortController();
    await backfill.begin(["C0WORK", "C0HUMANS"], {});
    await backfill.readGaps(signal);
    await backfill.probe(signal);
    expect(backfill.lost.aborted).toBe(false);
    slack.channels.delete("C0WORK");
    await backfill.probe(signal);
    await backfill.readGaps(signal);
    expect(["C0WORK", "C0HUMANS"].map((id) => codeOf(backfill.refusalOf(id)))).toEqual([
      "channel_not_found",
      undefined,
    ]);
  });

  for (const fault of [{ error: "unknown_method" }, { status: 404 }, { body: {} }])
    test(`is up behind a proxy that answers history with ${JSON.stringify(fault)}`, async ({ slack, listen }) => {
      slack.fail("conversations.history", { ...fault, times: 99 });
      expect((await listen()).recorder.states).toEqual([{ up: true }]);
    });
});
