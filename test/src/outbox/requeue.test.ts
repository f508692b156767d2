import { expect, test } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { DEFAULT_RULES } from "../../../protocols/core/rule-defaults.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { dismissAll, retryAll } from "../../../src/operations/undeliverable.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness, line } from "../engine/harness.ts";

const REVOKED = failure("permanent", { unauthorized: true });
const DOWN = { up: false, reason: "The token is revoked.", lasting: true };
const numbered = (count) => Array.from({ length: count }, (_, i) => `line ${i}.`);
const linesIn = (chat) => chat.posted.join("\n").match(/line \d+\./g);
const notice = (text) => line(text, {}, { kind: "notice" });

async function refusing(outcome) {
  const harness = await new EngineHarness().start();
  harness.red.usual = () => outcome;
  return harness;
}

async function mend(harness) {
  harness.red.usual = () => undefined;
  harness.red.listener.connection({ up: true });
  await harness.clock.advance(1000);
}

test("what a revoked token stranded goes out after a restart, once, in order and merged", async () => {
  const harness = await refusing(REVOKED);
  const lines = numbered(600);
  for (const text of lines) await harness.send(line(text));
  expect(harness.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 600 });
  expect((await harness.undeliverable())[0].reason).toContain("by itself");
  await harness.crash();
  harness.red.usual = () => undefined;
  await harness.start();
  await harness.clock.advance(1000);
  expect(linesIn(harness.red)).toEqual(lines);
  expect(harness.red.posted.length).toBeLessThan(20);
  expect(harness.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 0 });
  expect(harness.bugs).toEqual([]);
});

test("a platform's return sends what failed while it was down, and leaves what failed by itself", async () => {
  const harness = await refusing(failure("permanent"));
  await harness.send(notice("its own fault"));
  harness.red.listener.connection(DOWN);
  await harness.send(notice("in the outage"));
  await mend(harness);
  expect(harness.red.posted).toContain("in the outage");
  expect(await harness.undeliverable()).toMatchObject([{ text: "its own fault" }]);
});

test("a page that was settled and a reminder that was answered are dropped, and an open page goes", async () => {
  const harness = await refusing(REVOKED);
  harness.red.listener.connection(DOWN);
  await harness.decide((ctx) => postMessage(ctx, "juno", { text: "[SOS: the disk is full]" }));
  await harness.decide((ctx) => postMessage(ctx, "atlas", { text: "[SOS: payments time out]" }));
  await harness.clock.advance(DEFAULT_RULES.sosPageEvery);
  await harness.decide((ctx) =>
    postMessage(ctx, "juno", { text: "@atlas HANDOFF:\n- Task: renew the cert\n- Priority: P2" }),
  );
  await harness.send(line("nudge", {}, { kind: "reminder", to: ["atlas"], about: ["T1"] }));
  expect((await harness.undeliverable()).map(({ text }) => text).join()).toMatch(
    /SOS from juno.*SOS from atlas.*nudge/s,
  );
  const disk = await harness.decide(({ records }) => [...records.incidents.all()].find((i) => /disk/.test(i.summary)));
  await harness.decide((ctx) => executeCommandText(ctx, "lead", `/ack ${disk.id}`));
  await harness.decide((ctx) => postMessage(ctx, "atlas", { text: "[HANDLING: T1]" }));
  await mend(harness);
  const pages = harness.red.made("send").flatMap(({ to, ok, text }) => (ok && to.type === "direct" ? text : []));
  expect(pages).toEqual([expect.stringContaining("payments time out")]);
  expect(harness.red.posted.join().includes("nudge")).toEqual(false);
  expect(await harness.undeliverable()).toEqual([]);
});

test("a token that is refused while the platform is heard is not hammered, and the next post frees the rest", async () => {
  const harness = await refusing(REVOKED);
  await harness.send(notice("early"));
  await harness.clock.advance(600_000);
  expect(harness.red.made("send")).toHaveLength(1);
  harness.red.usual = () => undefined;
  await harness.send(notice("late"));
  expect(harness.red.posted).toEqual(["late", "early"]);
});

test("an owner retries or dismisses them all at once", async () => {
  const harness = await refusing(failure("permanent"));
  const run = (operation) => harness.clock.finish(operation.run({ engine: harness.engine }));
  await harness.send(notice("a"), notice("b"));
  expect(await run(retryAll)).toEqual({ count: 2 });
  expect(harness.red.made("send").length).toEqual(4);
  expect(await run(dismissAll)).toEqual({ count: 2 });
  expect(await harness.undeliverable()).toEqual([]);

  const lines = numbered(520);
  await harness.send(...lines.map(notice));
  harness.red.usual = () => undefined;
  expect(await run(retryAll)).toEqual({ count: 520 });
  expect(harness.red.posted).toEqual(lines);
});

test("a stranded message goes before a later one about its task that is still waiting", async () => {
  const harness = await refusing(REVOKED);
  const aboutTask = (text) => line(text, {}, { kind: "notice", about: ["T1"] });
  harness.red.listener.connection(DOWN);
  await harness.send(aboutTask("start T1"));
  harness.red.usual = () => failure("retry");
  await harness.send(aboutTask("stop T1"));
  await mend(harness);
  await harness.clock.advance(30_000);
  expect(harness.red.posted.filter((text) => text.includes("T1"))).toEqual(["start T1", "stop T1"]);
});
