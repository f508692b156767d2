import { describe, expect } from "vitest";
import { Recorder, until } from "../recorder.ts";
import { test, WORK } from "./fixture.ts";

describe("senders and places", () => {
  test("knows a bot by either id, in either shape", async ({ slack, listen }) => {
    const { recorder } = await listen();
    slack.say("C0WORK", "U0JUNO", "first");
    slack.add("C0WORK", { subtype: "bot_message", bot_id: "B0ATLAS", username: "ops-lead", text: "<@U0JUNO> second" });
    slack.add("C0WORK", { subtype: "bot_message", bot_id: "B0HOOK", username: "atlas", text: "third" });
    await recorder.heard("third");
    expect(recorder.messages).toMatchObject([
      { sender: { account: "B0JUNO", otherAccounts: ["U0JUNO"], bot: true } },
      { sender: { account: "U0ATLAS", otherAccounts: ["B0ATLAS"], username: "atlas" }, text: "@juno second" },
      { sender: { account: "B0HOOK", username: undefined, name: "atlas" } },
    ]);
  });

  test("does not take an app that holds an owner's token for the owner", async ({ slack, listen }) => {
    const { recorder } = await listen();
    slack.say("C0WORK", "U0OPS", "!resolve I1", { bot_id: "B0CONNECTOR" });
    expect((await recorder.heard("resolve")).sender).toMatchObject({ account: "B0CONNECTOR", otherAccounts: [] });
  });

  test("lists the accounts that are mentioned, and none for a name in plain text", async ({ slack, listen }) => {
    const { recorder } = await listen();
    slack.say("C0WORK", "U0OPS", "x", { text: "<@U0JUNO> first" });
    slack.say("C0WORK", "U0OPS", "x", { text: "@juno second" });
    await recorder.heard("second");
    expect(recorder.messages).toMatchObject([{ mentions: ["U0JUNO", "B0JUNO"] }, { mentions: [] }]);
  });

  test("works with none of the optional methods", async ({ slack, listen }) => {
    for (const method of ["users.info", "bots.info", "conversations.open"]) delete slack.methods[method];
    const { recorder, adapter } = await listen();
    slack.say("C0WORK", "U0JUNO", "here");
    slack.say("C0WORK", "U0OPS", "x", { text: "<@U0JUNO> go" });
    expect((await recorder.heard("go")).text).toBe("@juno go");
    const page = await adapter.send({ type: "direct", account: "U0OPS" }, { text: ["page"] }, { key: "k" });
    expect(page).toEqual({ ok: true, ref: `D0OPS:${slack.posts[0]?.ts}` });
  });

  test("tells threads, direct messages and unlisted channels apart", async ({ slack, listen }) => {
    const { recorder } = await listen();
    const root = slack.say("C0WORK", "U0ATLAS", "root");
    const reply = slack.say("C0WORK", "U0OPS", "reply", { thread_ts: root });
    slack.edit(root, "root, edited");
    slack.say(slack.direct("U0OPS"), "U0OPS", "x", { text: "<@U0WATCHBILL> !ack I1" });
    slack.say("C0OTHER", "U0GUEST", "elsewhere");
    await recorder.heard("elsewhere");
    const ref = recorder.messages[0]?.ref;
    const link = `https://fake.slack.com/archives/C0WORK/p${reply.replace(".", "")}?thread_ts=${root}&cid=C0WORK`;
    expect(recorder.messages.slice(1)).toMatchObject([
      { replyTo: ref, place: { room: "work", thread: root }, link },
      { ref, replyTo: undefined, place: { thread: undefined } },
      { text: "!ack I1", place: { direct: true, room: undefined } },
      { place: { direct: false, room: undefined, address: { channel: "C0OTHER" } } },
    ]);
  });

  test("names senders and channels for set-up", async ({ slack, listen }) => {
    const { recorder } = await listen({}, new Recorder(), { rooms: new Map(), members: [] });
    slack.say("C0OTHER", "U0GUEST", "hello");
    expect(await recorder.heard("hello")).toMatchObject({ sender: { username: "guest" }, place: { title: "other" } });
  });
});

describe("events", () => {
  test("follows a stream to its end", async ({ slack, listen }) => {
    const { recorder } = await listen();
    const ts = slack.say("C0WORK", "U0ATLAS", "[DO", { streaming_state: "in_progress" });
    slack.change(ts, { text: "[DONE: x]" });
    slack.change(ts, { streaming_state: "completed" });
    await until(() => recorder.messages.length === 3);
    expect(recorder.messages.map((m) => [m.streaming, Boolean(m.editedAt)])).toEqual([
      [true, false],
      [true, true],
      [undefined, true],
    ]);
  });

  test("acknowledges and skips what nobody said", async ({ slack, listen }) => {
    const old = slack.say("C0WORK", "U0ATLAS", "SOS from long ago");
    const { recorder, texts } = await listen();
    slack.change(old, { attachments: [{ from_url: "https://a.test", text: "a preview" }] });
    slack.say("C0WORK", "U0GUEST", "has joined", { subtype: "channel_join" });
    slack.remove(old);
    slack.emit({ type: "reaction_added", user: "U0OPS" });
    for (const socket of slack.sockets) for (const frame of ["null", '"disconnect', "{}"]) socket.send(frame);
    slack.say("C0WORK", "U0ATLAS", "marker");
    await until(() => slack.envelopes.slice(1).every(({ ack }) => ack));
    expect(texts()).toEqual(["marker"]);
    expect(recorder.states).toEqual([{ up: true }]);
  });

  test("commits a burst in order, without waiting for each commit", async ({ slack, listen }) => {
    const { recorder, texts } = await listen();
    const commit = recorder.commit.bind(recorder);
    let asked = 0;
    recorder.commit = (...given) => {
      asked++;
      return commit(...given);
    };
    recorder.beforeCommit = () => asked >= 200 || until(() => asked >= 200);
    const said = Array.from({ length: 200 }, (_, i) => `m${i}`);
    for (const text of said) slack.say("C0WORK", "U0ATLAS", text);
    await until(() => slack.envelopes.every(({ ack }) => ack));
    expect(texts()).toEqual(said);
  });

  test("acknowledges a press only once it is stored, and answers its presser alone", async ({ slack, listen }) => {
    const { recorder, adapter } = await listen();
    await adapter.send(WORK, { text: ["page"], buttons: [{ label: "Ack", command: "/ack <I1>" }] }, { key: "k" });
    const ids: string[] = [];
    recorder.beforeCommit = ([event]) => {
      if (event?.type === "button" && ids.push(event.id) === 1) throw new Error("disk full");
    };
    const press = slack.press(slack.posts[0]?.ts ?? "", "U0OPS", "Ack");
    const marker = slack.say("C0WORK", "U0ATLAS", "marker");
    await until(() => slack.envelopeOf(marker).ack);
    expect(press.ack).toBeUndefined();
    slack.deliver(press);
    await until(() => press.ack && slack.ephemerals.length > 0);
    expect(ids[1]).toBe(ids[0]);
    expect(slack.ephemerals).toMatchObject([{ channel: "C0WORK", user: "U0OPS", text: "Did /ack &lt;I1&gt;" }]);
  });

  test("takes slash commands, and answers in the acknowledgement", async ({ slack, listen }) => {
    await listen();
    const typed = ["/watchbill ack I1", "/watchbill", "/snooze I1 1h"].map((line) =>
      slack.command("C0WORK", "U0OPS", line),
    );
    await until(() => typed.every(({ ack }) => ack));
    expect(typed.map(({ ack }) => ack?.text)).toEqual(["Did /ack I1", "Did /help", "Did /snooze I1 1h"]);
  });
});

describe("the socket", () => {
  test("moves to a new socket when asked, and is never down", async ({ slack, listen }) => {
    const { recorder } = await listen();
    slack.refreshSockets();
    const ts = slack.say("C0WORK", "U0ATLAS", "meanwhile");
    await until(() => slack.connections === 2 && slack.sockets.size === 1 && slack.envelopeOf(ts).ack);
    slack.say("C0WORK", "U0ATLAS", "afterwards");
    await recorder.heard("afterwards");
    expect(recorder.states.filter(({ up }) => !up)).toEqual([]);
  });

  test("keeps trying while reconnecting fails", async ({ slack, listen }) => {
    const { recorder } = await listen();
    slack.fail("apps.connections.open", { drop: true });
    slack.dropSockets();
    await recorder.down(false);
    slack.say("C0WORK", "U0ATLAS", "unheard");
    await recorder.heard("unheard");
    await recorder.up();
  });

  test("notices from a send that the bot token is revoked", async ({ slack, listen }) => {
    const { recorder, adapter } = await listen();
    slack.revoked.add(slack.botToken);
    await adapter.send(WORK, { text: ["hello"] }, { key: "k" });
    expect((await recorder.down(true)).reason).toContain("platforms.slack.botToken");
  });

  test("names the app-level token when that is the one refused", async ({ slack, start }) => {
    slack.revoked.add(slack.appToken);
    expect((await start().recorder.down(true)).reason).toContain("platforms.slack.appToken");
  });

  test("stops while a call hangs", async ({ slack, start }) => {
    slack.fail("apps.connections.open", { until: new Promise(() => {}) });
    const { adapter, recorder } = start();
    await until(() => slack.calls.some(({ method }) => method === "apps.connections.open"));
    await adapter.stop();
    expect(recorder.states).toEqual([]);
  });
});
