import { expect, test } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { DEFAULT_RULES } from "../../../protocols/core/rule-defaults.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { dismissAll, retryAll } from "../../../src/operations/undeliverable.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { line, Rig } from "../engine/rig.ts";

const REVOKED = failure("permanent", { unauthorized: true });
const DOWN = { up: false, reason: "The token is revoked.", lasting: true };
const numbered = (count) => Array.from({ length: count }, (_, i) => `line ${i}.`);
const linesIn = (chat) => chat.posted.join("\n").match(/line \d+\./g);
const notice = (text) => line(text, {}, { kind: "notice" });

async function refusing(outcome) {
  const rig = await new Rig().start();
  rig.red.usual = () => outcome;
  return rig;
}

async function mend(rig) {
  rig.red.usual = () => undefined;
  rig.red.listener.connection({ up: true });
  await rig.clock.advance(1000);
}

test("what a revoked token stranded goes out after a restart, once, in order and merged", async () => {
  const rig = await refusing(REVOKED);
  const lines = numbered(600);
  for (const text of lines) await rig.send(line(text));
  expect(rig.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 600 });
  expect((await rig.undeliverable())[0].reason).toContain("by itself");
  await rig.crash();
  rig.red.usual = () => undefined;
  await rig.start();
  await rig.clock.advance(1000);
  expect(linesIn(rig.red)).toEqual(lines);
  expect(rig.red.posted.length).toBeLessThan(20);
  expect([rig.engine.health().outbox, rig.bugs]).toEqual([{ waiting: 0, undeliverable: 0 }, []]);
});

test("a platform's return sends what failed while it was down, and leaves what failed by itself", async () => {
  const rig = await refusing(failure("permanent"));
  await rig.send(notice("its own fault"));
  rig.red.listener.connection(DOWN);
  await rig.send(notice("in the outage"));
  await mend(rig);
  expect(rig.red.posted).toContain("in the outage");
  expect(await rig.undeliverable()).toMatchObject([{ text: "its own fault" }]);
});

test("a page that was settled and a reminder that was answered are dropped, and an open page goes", async () => {
  const rig = await refusing(REVOKED);
  rig.red.listener.connection(DOWN);
  await rig.decide((ctx) => postMessage(ctx, "juno", { text: "[SOS: the disk is full]" }));
  await rig.decide((ctx) => postMessage(ctx, "atlas", { text: "[SOS: payments time out]" }));
  await rig.clock.advance(DEFAULT_RULES.sosPageEvery);
  await rig.decide((ctx) =>
    postMessage(ctx, "juno", { text: "@atlas HANDOFF:\n- Task: renew the cert\n- Priority: P2" }),
  );
  await rig.send(line("nudge", {}, { kind: "reminder", to: ["atlas"], about: ["T1"] }));
  expect((await rig.undeliverable()).map(({ text }) => text).join()).toMatch(/SOS from juno.*SOS from atlas.*nudge/s);
  const disk = await rig.decide(({ records }) => [...records.incidents.all()].find((i) => /disk/.test(i.summary)));
  await rig.decide((ctx) => executeCommandText(ctx, "lead", `/ack ${disk.id}`));
  await rig.decide((ctx) => postMessage(ctx, "atlas", { text: "[HANDLING: T1]" }));
  await mend(rig);
  const pages = rig.red.made("send").flatMap(({ to, ok, text }) => (ok && to.type === "direct" ? text : []));
  expect(pages).toEqual([expect.stringContaining("payments time out")]);
  expect([rig.red.posted.join().includes("nudge"), await rig.undeliverable()]).toEqual([false, []]);
});

test("a token that is refused while the platform is heard is not hammered, and the next post frees the rest", async () => {
  const rig = await refusing(REVOKED);
  await rig.send(notice("early"));
  await rig.clock.advance(600_000);
  expect(rig.red.made("send")).toHaveLength(1);
  rig.red.usual = () => undefined;
  await rig.send(notice("late"));
  expect(rig.red.posted).toEqual(["late", "early"]);
});

test("an owner retries or dismisses them all at once", async () => {
  const rig = await refusing(failure("permanent"));
  const run = (operation) => rig.clock.finish(operation.run({ engine: rig.engine }));
  await rig.send(notice("a"), notice("b"));
  expect([await run(retryAll), rig.red.made("send").length]).toEqual([{ count: 2 }, 4]);
  expect([await run(dismissAll), await rig.undeliverable()]).toEqual([{ count: 2 }, []]);

  const lines = numbered(520);
  await rig.send(...lines.map(notice));
  rig.red.usual = () => undefined;
  expect([await run(retryAll), rig.red.posted]).toEqual([{ count: 520 }, lines]);
});
