import { expect, test } from "vitest";
import { BLANK_MESSAGE } from "../../../protocols/records/message.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness, line } from "../engine/harness.ts";

const relay = (message, text, { from = "juno", ...more } = {}) => ({
  kind: "relay",
  text: [text],
  route: {
    via: "relay",
    room: "work",
    platforms: ["red"],
    message,
    from,
    lead: [`${from}: `],
    edit: false,
    urgent: false,
    ...more,
  },
});
const edit = (message, text, more = {}) => relay(message, text, { edit: true, ...more });
const story = (harness) => harness.red.calls.map(({ method, ref, text }) => `${method} ${ref} ${text.trim()}`);

test("a reply finds the message itself on its own platform, and its copy elsewhere, after a restart", async () => {
  const harness = await new EngineHarness().start();
  await harness.decide(({ records }) =>
    records.messages.put({
      ...BLANK_MESSAGE,
      id: "M1",
      room: "work",
      chat: { platform: "blue", ref: "b7", account: "b1", direct: false, senders: [], changedAt: 0 },
    }),
  );
  await harness.send(relay("M1", "question"));
  await harness.crash();
  await harness.start();
  await harness.send(
    relay("M2", "answer", { replyTo: "M1", platforms: ["red", "blue"] }),
    line("aside", { room: "side", replyTo: "M1" }),
  );
  expect(harness.red.calls.map(({ message }) => message.replyTo)).toEqual([undefined, "r1", undefined]);
  expect(harness.blue.calls).toMatchObject([{ message: { replyTo: "b7", relay: { from: "juno" } } }]);
  expect(await harness.decide(({ records }) => records.platformPosts.get("red r1").message)).toBe("M1");
});

test("an edit changes a relay that waits, and follows one that is in flight", async () => {
  const harness = await new EngineHarness().start();
  harness.red.answerNext(harness.clock.sleep(10));
  await harness.send(relay("M1", "a"), relay("M2", "b"));
  await harness.send(edit("M1", "a2"), edit("M1", "a3"), edit("M2", "b2"), edit("M9", "never relayed"));
  await harness.clock.advance(10);
  expect(story(harness).sort()).toEqual(["edit r1 juno: a3", "send r1 juno: a", "send r2 juno: b2"]);
});

test("a relay that was refused is listed with its latest words", async () => {
  const harness = await new EngineHarness().start();
  harness.red.answerNext(failure("permanent"));
  await harness.send(relay("M1", "a stub"));
  await harness.send(edit("M1", "the whole of it"));
  expect(await harness.undeliverable()).toMatchObject([{ text: "juno: the whole of it" }]);
});

test("an edit that grows adds parts, and one that shrinks empties them", async () => {
  const harness = await new EngineHarness().start();
  harness.red.limit = 14;
  await harness.send(relay("M1", "one"));
  await harness.send(edit("M1", "one one\ntwo two"));
  await harness.send(edit("M1", "short"));
  expect(story(harness).slice(1, 3).sort()).toEqual(["edit r1 juno: one one", "send r2 juno: two two"]);
  expect(story(harness).slice(3)).toEqual(["edit r1 juno: short", "edit r2 juno: …"]);
});

test("relays that fall behind merge under their names, apart from the referee's words, and can still be edited", async () => {
  const harness = await new EngineHarness().start();
  harness.red.budgets = [{ count: 1, perMs: 6000 }];
  await harness.send(
    relay("M1", "a"),
    relay("M2", "b"),
    relay("M3", "c", { from: "atlas" }),
    line("⚓ ours"),
    relay("M4", "d"),
  );
  await harness.clock.advance(20_000);
  expect(harness.red.posted).toEqual(["juno: a", "juno: b\n\natlas: c", "⚓ ours", "juno: d"]);
  expect(harness.red.calls[1].message.relay).toBeUndefined();
  await harness.send(edit("M3", "c2", { from: "atlas" }));
  await harness.send(edit("M2", "b2"));
  expect(story(harness).at(-1)).toBe("edit r2 juno: b2\n\natlas: c2");
});

test("a platform with no budget gets each relay as a message of its own", async () => {
  const harness = await new EngineHarness().start();
  await harness.send(...Array.from({ length: 10 }, (_, i) => relay(`M${i + 1}`, "x")));
  expect(harness.red.posted).toHaveLength(10);
});

test("an edit of a copy that was deleted is let go", async () => {
  const harness = await new EngineHarness().start();
  await harness.send(relay("M1", "a"));
  harness.red.answerNext(failure("gone"));
  await harness.send(edit("M1", "b"));
  expect(harness.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 0 });
});
