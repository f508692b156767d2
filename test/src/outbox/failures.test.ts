import { expect, test } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness, line } from "../engine/harness.ts";

const MINUTE = 60_000;
const notice = (text) => line(text, {}, { kind: "notice" });
const sos = (harness, issue) => harness.decide((ctx) => postMessage(ctx, "juno", { text: `[SOS: ${issue}]` }));
const command = (harness, text) => harness.decide((ctx) => executeCommandText(ctx, "lead", text));
const paged = (chat) => chat.made("send").flatMap(({ to, ok, text }) => (ok && to.type === "direct" ? text : []));

test("a message that alone keeps failing is shown, lets the rest by, and still goes when it can", async () => {
  const harness = await new EngineHarness().start();
  harness.red.usual = ({ text }) => text === "poison" && failure("unknown");
  await harness.send(notice("poison"), notice("b"), notice("c"));
  await harness.clock.advance(4 * MINUTE);
  expect(harness.red.posted).toEqual([]);
  expect(await harness.undeliverable()).toEqual([]);
  await harness.clock.advance(4 * MINUTE);
  expect(harness.red.posted).toEqual(["b", "c"]);
  const [stalled] = await harness.undeliverable();
  expect(stalled).toMatchObject({ text: "poison", reason: expect.stringContaining("still trying") });

  await harness.clock.finish(harness.engine.retry(stalled.id));
  await harness.crash();
  await harness.start();
  harness.red.usual = () => undefined;
  await harness.clock.advance(MINUTE);
  expect(harness.red.posted).toEqual(["b", "c", "poison"]);
  expect(harness.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 0 });
});

test("a stalled message that is dismissed is tried no more", async () => {
  const harness = await new EngineHarness().start();
  harness.red.usual = () => failure("retry", { retryAfterMs: MINUTE });
  await harness.send(notice("a"));
  await harness.clock.advance(6 * MINUTE);
  await harness.clock.finish(harness.engine.dismiss((await harness.undeliverable())[0].id));
  harness.red.usual = () => undefined;
  await harness.clock.advance(2 * MINUTE);
  expect(harness.red.posted).toEqual([]);
  expect(harness.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 0 });
});

test("after hours of outage, all goes out once, with at most one message ahead of its turn", async () => {
  const harness = await new EngineHarness().start();
  const texts = Array.from({ length: 30 }, (_, i) => `n${i}`);
  harness.red.usual = () => failure("retry");
  await harness.send(...texts.map(notice));
  await harness.clock.advance(120 * MINUTE);
  expect(harness.red.calls.filter(({ at }) => at > 119 * MINUTE).length).toBeLessThan(45);
  harness.red.usual = () => undefined;
  await harness.clock.advance(MINUTE);
  const [first, ...rest] = harness.red.posted;
  expect(rest).toEqual(texts.filter((text) => text !== first));
});

test("a page that keeps failing does not hold up the next", async () => {
  const harness = await new EngineHarness().start();
  harness.red.usual = ({ text }) => text?.includes("poison") && failure("unknown");
  await sos(harness, "poison");
  await harness.clock.advance(MINUTE);
  await sos(harness, "the database is down");
  expect(paged(harness.red)).toEqual([expect.stringContaining("the database is down")]);
});

test("a snooze drops the page that waits", async () => {
  const harness = await new EngineHarness().start();
  harness.red.usual = ({ to }) => to?.type === "direct" && harness.clock.elapsed() < 5000 && failure("retry");
  await sos(harness, "the database is down");
  await command(harness, "/snooze I1 10m");
  await harness.clock.advance(9 * MINUTE);
  expect(paged(harness.red)).toEqual([]);
  await harness.clock.advance(2 * MINUTE);
  expect(paged(harness.red)).toHaveLength(1);
});

test("a late acknowledgement never silences a pager that has been set off again", async () => {
  const harness = await new EngineHarness().start();
  await sos(harness, "the database is down");
  harness.pager.usual = ({ action }) => action === "acknowledge" && failure("retry");
  await command(harness, "/snooze I1 1m");
  await harness.clock.advance(MINUTE);
  harness.pager.usual = () => undefined;
  await harness.clock.advance(MINUTE);
  expect(harness.pager.calls.flatMap(({ ok, action }) => (ok ? action : []))).toEqual(["trigger", "trigger"]);
});

test("a warning that comes with every send is shown once, and a day later if it was dismissed", async () => {
  const harness = await new EngineHarness().start();
  harness.red.usual = () => ({ warning: "The topic is closed, so its messages go to General." });
  await harness.send(notice("a"), notice("b"));
  await harness.crash();
  await harness.start();
  await harness.send(notice("c"));
  const shown = await harness.undeliverable();
  expect(shown).toMatchObject([{ text: "a" }]);
  await harness.clock.finish(harness.engine.dismiss(shown[0].id));
  await harness.send(notice("d"));
  for (const text of ["e", "f"]) {
    harness.clock.jump(24 * 60 * MINUTE);
    await harness.send(notice(text));
  }
  expect(await harness.undeliverable()).toMatchObject([{ text: "e" }]);
});
