import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import type { Post } from "../../../fakes/telegram-rules.ts";
import { until } from "../recorder.ts";
import { BASIC_GROUP, createFixture, JUNO, OWNER } from "./fixture.ts";

const UPGRADED = -1009999;

it("drains a backlog of several batches before it reports up", async () => {
  const { fake, start } = await createFixture();
  for (let i = 0; i < 250; i++) fake.say(JUNO, `message ${i}`);
  const recorder = start();
  await recorder.up();
  expect(recorder.eventsWhenUp).toBe(250);
  expect(fake.pending).toBe(0);
  expect(fake.calls[1]?.payload).toMatchObject({
    timeout: 0,
    allowed_updates: ["message", "edited_message", "callback_query"],
  });
});

it("hears an update whose id has started again from lower down", async () => {
  const { fake, start } = await createFixture();
  fake.say(JUNO, "last week");
  const recorder = start();
  await until(() => fake.polling);
  fake.nextUpdateId = 7;
  fake.say(JUNO, "this week");
  await recorder.heard("this week");
  await until(() => fake.pending === 0);
});

it("pauses between polls that come back empty at once", async () => {
  const { fake, start } = await createFixture({ impatient: true });
  await start().up();
  await sleep(200);
  expect(fake.calls.length).toBeLessThan(40);
});

it("stops in the middle of a long poll, and reports no failure", async () => {
  const { fake, adapter, start } = await createFixture();
  const recorder = start();
  await until(() => fake.polling);
  await adapter.stop();
  await until(() => !fake.polling);
  expect(recorder.states).toEqual([{ up: true }]);
});

it("leaves a webhook in place, says so, and recovers when it goes", async () => {
  const { fake, start } = await createFixture();
  fake.webhookUrl = "https://other.example/hook";
  const recorder = start();
  expect((await recorder.down(true)).reason).toContain("deleteWebhook");
  expect(fake.calls.map(({ method }) => method)).not.toContain("deleteWebhook");
  fake.webhookUrl = "";
  await recorder.up();
});

it("reports a second poller, and recovers when it goes", async () => {
  const { fake, start } = await createFixture();
  const recorder = start();
  await until(() => fake.polling);
  await fetch(`${fake.settings.apiRoot}/bot${fake.token}/getUpdates`);
  expect((await recorder.down(false)).reason).toContain("Stop the other program");
  await recorder.up();
});

it("calls the third conflict in a row lasting", async () => {
  const { fake, start } = await createFixture();
  for (let i = 0; i < 3; i++) fake.failNext("getUpdates", { status: 409, description: "Conflict" });
  const recorder = start();
  await recorder.down(true);
  expect(recorder.states).toMatchObject([{ lasting: false }, { lasting: false }, { lasting: true }]);
});

it("answers a button only after the commit, with the commit's answer", async () => {
  const { fake, start, send } = await createFixture();
  const recorder = start();
  await send("work", { buttons: [{ label: "Ack", command: "/ack I1" }] });
  let answersBeforeCommit: number | undefined;
  recorder.beforeCommit = async () => {
    await sleep(30);
    answersBeforeCommit = fake.answers.length;
  };
  const id = fake.press(OWNER, fake.posts[0] as Post, "Ack");
  expect(await until(() => fake.answers[0])).toEqual({ id, text: "Did /ack I1" });
  expect(answersBeforeCommit).toBe(0);
});

it("tells a presser that the press is not recorded while the store fails, and applies it later", async () => {
  const { fake, start, send } = await createFixture();
  const recorder = start();
  await send("work", { buttons: [{ label: "Ack", command: "/ack I1" }] });
  recorder.beforeCommit = () => fake.answers.length === 0 && Promise.reject(new Error("disk full"));
  fake.press(OWNER, fake.posts[0] as Post, "Ack");
  expect((await until(() => fake.answers[0])).text).toContain("Not recorded yet");
  expect(await until(() => recorder.events[0])).toMatchObject({ type: "button", command: "/ack I1" });
});

it.each([
  [100_000, { up: true }],
  [200_000, { up: true, lost: "presses" }],
  [25 * 3_600_000, { up: true, lost: "messages" }],
])("after %i ms away, reports %j", async (away, state) => {
  const { start } = await createFixture();
  const before = String(Date.now() - away);
  const recorder = start({ "heard-at": before });
  await recorder.up();
  expect(recorder.states).toEqual([state]);
  expect(Number(await until(() => recorder.cursors["heard-at"]))).toBeGreaterThan(Number(before) + away - 1);
});

it("is not up after the one update that a quickly repeated poll gets, though Telegram's clock is ahead", async () => {
  const { fake, start } = await createFixture();
  for (let i = 0; i < 3; i++) fake.say(JUNO, `message ${i}`, { extra: { date: Math.ceil(Date.now() / 1000) + 60 } });
  fake.failNext("getUpdates", { status: 502, afterActing: true });
  const recorder = start();
  await recorder.up();
  expect(recorder.eventsWhenUp).toBe(3);
});

it.each(["migrate_to_chat_id", "migrate_from_chat_id"])("follows an upgrade told by %s alone", async (field) => {
  const { fake, start } = await createFixture();
  const to = field === "migrate_to_chat_id";
  fake.addGroup(UPGRADED);
  fake.say(JUNO, "ahead of the news", { chat: UPGRADED });
  fake.say(OWNER, undefined, { chat: to ? BASIC_GROUP : UPGRADED, extra: { [field]: to ? UPGRADED : BASIC_GROUP } });
  expect((await start().heard("ahead")).place.room).toBe("basic");
});

it("follows an upgrade that a send finds, warns once, and remembers it across a restart", async () => {
  const first = await createFixture();
  const recorder = first.start();
  const board = await first.send("basic");
  first.fake.migrate(BASIC_GROUP, UPGRADED, { announce: false });
  expect(await first.send("basic")).toMatchObject({ ok: true, warning: expect.stringContaining(`${UPGRADED}`) });
  expect(await first.send("basic")).not.toHaveProperty("warning");
  expect(first.fake.posts.map(({ chat }) => chat)).toEqual([BASIC_GROUP, UPGRADED, UPGRADED]);
  expect(await first.adapter.edit(board.ok ? board.ref : "", { text: ["x"] })).toMatchObject({ kind: "gone" });

  const second = await createFixture();
  second.fake.addGroup(UPGRADED);
  second.fake.say(JUNO, "still here", { chat: UPGRADED });
  expect((await second.start(recorder.cursors).heard("still here")).place.room).toBe("basic");
});
