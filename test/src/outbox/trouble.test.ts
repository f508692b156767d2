import { expect, test } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { line, Rig } from "../engine/rig.ts";

const MINUTE = 60_000;
const notice = (text) => line(text, {}, { kind: "notice" });
const sos = (rig, issue) => rig.decide((ctx) => postMessage(ctx, "juno", { text: `[SOS: ${issue}]` }));
const command = (rig, text) => rig.decide((ctx) => executeCommandText(ctx, "lead", text));
const paged = (chat) => chat.made("send").flatMap(({ to, ok, text }) => (ok && to.type === "direct" ? text : []));

test("a message that alone keeps failing is shown, lets the rest by, and still goes when it can", async () => {
  const rig = await new Rig().start();
  rig.red.usual = ({ text }) => text === "poison" && failure("unknown");
  await rig.send(notice("poison"), notice("b"), notice("c"));
  await rig.clock.advance(4 * MINUTE);
  expect([rig.red.posted, await rig.undeliverable()]).toEqual([[], []]);
  await rig.clock.advance(4 * MINUTE);
  expect(rig.red.posted).toEqual(["b", "c"]);
  const [stalled] = await rig.undeliverable();
  expect(stalled).toMatchObject({ text: "poison", reason: expect.stringContaining("still trying") });

  await rig.clock.finish(rig.engine.retry(stalled.id));
  await rig.crash();
  await rig.start();
  rig.red.usual = () => undefined;
  await rig.clock.advance(MINUTE);
  expect(rig.red.posted).toEqual(["b", "c", "poison"]);
  expect(rig.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 0 });
});

test("a stalled message that is dismissed is tried no more", async () => {
  const rig = await new Rig().start();
  rig.red.usual = () => failure("retry", { retryAfterMs: MINUTE });
  await rig.send(notice("a"));
  await rig.clock.advance(6 * MINUTE);
  await rig.clock.finish(rig.engine.dismiss((await rig.undeliverable())[0].id));
  rig.red.usual = () => undefined;
  await rig.clock.advance(2 * MINUTE);
  expect([rig.red.posted, rig.engine.health().outbox]).toEqual([[], { waiting: 0, undeliverable: 0 }]);
});

test("after hours of outage, all goes out once, with at most one message ahead of its turn", async () => {
  const rig = await new Rig().start();
  const texts = Array.from({ length: 30 }, (_, i) => `n${i}`);
  rig.red.usual = () => failure("retry");
  await rig.send(...texts.map(notice));
  await rig.clock.advance(120 * MINUTE);
  expect(rig.red.calls.filter(({ at }) => at > 119 * MINUTE).length).toBeLessThan(45);
  rig.red.usual = () => undefined;
  await rig.clock.advance(MINUTE);
  const [first, ...rest] = rig.red.posted;
  expect(rest).toEqual(texts.filter((text) => text !== first));
});

test("a page that keeps failing does not hold up the next", async () => {
  const rig = await new Rig().start();
  rig.red.usual = ({ text }) => text?.includes("poison") && failure("unknown");
  await sos(rig, "poison");
  await rig.clock.advance(MINUTE);
  await sos(rig, "the database is down");
  expect(paged(rig.red)).toEqual([expect.stringContaining("the database is down")]);
});

test("a snooze drops the page that waits", async () => {
  const rig = await new Rig().start();
  rig.red.usual = ({ to }) => to?.type === "direct" && rig.clock.elapsed() < 5000 && failure("retry");
  await sos(rig, "the database is down");
  await command(rig, "/snooze I1 10m");
  await rig.clock.advance(9 * MINUTE);
  expect(paged(rig.red)).toEqual([]);
  await rig.clock.advance(2 * MINUTE);
  expect(paged(rig.red)).toHaveLength(1);
});

test("a late acknowledgement never silences a pager that has been set off again", async () => {
  const rig = await new Rig().start();
  await sos(rig, "the database is down");
  rig.pager.usual = ({ action }) => action === "acknowledge" && failure("retry");
  await command(rig, "/snooze I1 1m");
  await rig.clock.advance(MINUTE);
  rig.pager.usual = () => undefined;
  await rig.clock.advance(MINUTE);
  expect(rig.pager.calls.flatMap(({ ok, action }) => (ok ? action : []))).toEqual(["trigger", "trigger"]);
});

test("a warning that comes with every send is shown once, and a day later if it was dismissed", async () => {
  const rig = await new Rig().start();
  rig.red.usual = () => ({ warning: "The topic is closed, so its messages go to General." });
  await rig.send(notice("a"), notice("b"));
  await rig.crash();
  await rig.start();
  await rig.send(notice("c"));
  const shown = await rig.undeliverable();
  expect(shown).toMatchObject([{ text: "a" }]);
  await rig.clock.finish(rig.engine.dismiss(shown[0].id));
  await rig.send(notice("d"));
  for (const text of ["e", "f"]) {
    rig.clock.jump(24 * 60 * MINUTE);
    await rig.send(notice(text));
  }
  expect(await rig.undeliverable()).toMatchObject([{ text: "e" }]);
});
