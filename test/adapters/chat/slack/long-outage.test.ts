import { describe, expect } from "vitest";
import { Backfill } from "../../../../adapters/chat/slack/backfill.ts";
import { check } from "../../../../adapters/chat/slack/checks.ts";
import { botClient } from "../../../../adapters/chat/slack/client.ts";
import { Directory } from "../../../../adapters/chat/slack/directory.ts";
import { Recorder, until } from "../recorder.ts";
import { test } from "./fixture.ts";

const hoursAgo = (hours: number) => ({ ts: (Date.now() / 1000 - hours * 3600).toFixed(6) });

describe("a long outage on Slack", () => {
  test("hides no reply or edit far back in a channel, even across a second restart", async (c) => {
    const { slack } = c;
    const [root, edited] = ["root", "draft"].map((text) => slack.say("C0WORK", "U0ATLAS", text));
    for (let i = 0; i < 1300; i++) slack.say("C0WORK", "U0GUEST", `chatter ${i}`);
    const cursors = await c.earlierRun();
    slack.say("C0WORK", "U0JUNO", "late reply", { thread_ts: root });
    slack.edit(edited, "late edit");
    slack.say("C0WORK", "U0JUNO", "news");
    // A last request of the earlier run may still arrive, so every search of old history hangs.
    const hang = { until: new Promise(() => {}), times: Number.POSITIVE_INFINITY };
    slack.fail("conversations.history", { ...hang, when: ({ latest }) => latest !== undefined });
    const cutShort = await c.listen(cursors);
    await until(() => slack.calls.some(({ args }) => args.latest));
    await cutShort.adapter.stop();
    expect(cutShort.texts()).toEqual(["news"]);

    slack.mend();
    const { recorder, texts } = await c.listen(cutShort.recorder.cursors);
    await until(() => recorder.cursors["room:C0WORK"] !== cursors["room:C0WORK"]);
    expect(texts()).toEqual(["news", "late edit", "late reply"]);
    expect(recorder.messages.map(({ missed }) => missed)).toEqual([true, false, true]);
  });

  test("hides no edit of a reply in a thread that has no new one", async ({ slack, listen, earlierRun }) => {
    const thread_ts = slack.say("C0WORK", "U0ATLAS", "root", hoursAgo(50));
    const reply = slack.say("C0WORK", "U0JUNO", "draft", { thread_ts, ...hoursAgo(49) });
    slack.say("C0WORK", "U0ATLAS", "since then");
    const cursors = await earlierRun();
    slack.edit(reply, "edited");
    expect(await (await listen(cursors)).recorder.heard("edited")).toMatchObject({ place: { thread: thread_ts } });
  });

  test("hides no end of a stream that began before it", async ({ slack, listen, earlierRun }) => {
    const finish = slack.stream("C0WORK", "U0JUNO", slack.say("C0WORK", "U0ATLAS", "root"), "Looking");
    const cursors = await earlierRun();
    finish("Looking. [SOS: down]");
    const { recorder } = await listen(cursors);
    expect(recorder.messages).toMatchObject([{ text: "Looking. [SOS: down]", editedAt: expect.any(Number) }]);
  });

  test("hides nothing in another channel where a member has spoken, until the app leaves it", async (c) => {
    const first = await c.listen();
    c.slack.say("C0OTHER", "U0ATLAS", "hello");
    await until(() => first.recorder.cursors["other:C0OTHER"]);
    await first.adapter.stop();
    c.slack.say("C0OTHER", "U0ATLAS", "[SOS: down]");
    const second = await c.listen(first.recorder.cursors);
    expect(second.texts()).toEqual(["[SOS: down]"]);
    await second.adapter.stop();
    c.slack.channels.delete("C0OTHER");
    expect(await c.earlierRun(second.recorder.cursors)).not.toHaveProperty("other:C0OTHER");
  });
});

describe("Socket Mode", () => {
  test("that is off fails the check, and keeps Slack down though a socket opens", async ({ slack, setup, start }) => {
    slack.socketMode = false;
    const failed = (await check(setup)).filter(({ status }) => status === "fail");
    expect(failed).toMatchObject([{ what: expect.stringContaining("Socket Mode is off") }]);
    const { recorder } = start();
    expect((await recorder.down(true)).reason).toContain("Socket Mode is off");
    expect(recorder.eventsWhenUp).toBeUndefined();
  });

  test("that is turned off while we listen is named as the cause", async ({ slack, listen }) => {
    const { recorder } = await listen();
    slack.refreshSockets("link_disabled");
    expect((await recorder.down(true)).reason).toContain("Socket Mode is off");
  });

  test("names too many sockets as the cause, and recovers", async ({ slack, start }) => {
    slack.otherSockets = 10;
    const { recorder } = start();
    expect((await recorder.down(false)).reason).toContain("too many sockets");
    slack.otherSockets = 0;
    await recorder.up();
  });

  test("loses nothing to another program's socket: the regular check finds it, once", async ({ slack, setup }) => {
    const recorder = new Recorder();
    const backfill = new Backfill(botClient(setup.settings), new Directory(setup), recorder);
    const { signal } = new AbortController();
    const root = slack.say("C0WORK", "U0ATLAS", "earlier", hoursAgo(1));
    await backfill.begin(["C0WORK"], {});
    await backfill.readGaps(signal);
    slack.say("C0WORK", "U0ATLAS", "taken");
    slack.say("C0WORK", "U0JUNO", "taken reply", { thread_ts: root });
    await backfill.probe(signal);
    await backfill.probe(signal);
    expect(recorder.messages.map(({ text }) => text)).toEqual(["taken", "taken reply"]);
  });
});
