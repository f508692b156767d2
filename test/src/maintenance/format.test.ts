import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { readThread } from "../../../protocols/conversations/threads.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { listUnread } from "../../../protocols/messages/read-receipts.ts";
import { explain } from "../../../protocols/reports/explain.ts";
import { taskView } from "../../../protocols/reports/views.ts";
import { MINUTE } from "../../../protocols/time/duration.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { restore } from "../../../src/maintenance/restore.ts";
import { openStore } from "../../../src/store/open.ts";
import { systemClock } from "../../../src/system/clock.ts";
import { createLog } from "../../../src/system/log.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";
import { redisMissing, startRedis } from "../../fakes/redis-server.ts";
import { Deployment, until } from "../../process/harness.ts";
import { EngineHarness } from "../engine/harness.ts";

const FIXTURE = fileURLToPath(new URL("../../fixtures/format-1.backup", import.meta.url));

async function carriesOn(location: string) {
  const setup = { location, team: "acme" };
  const { takenAt } = await restore(setup, FIXTURE, { resume: true });
  // Timers run in real time, as the store does, and only the date is the fixture's.
  let now = Date.parse(takenAt) + MINUTE;
  const clock = { ...systemClock, now: () => now, isScripted: true };
  const harness = new EngineHarness();
  const log = createLog({ stream: { write: (line) => harness.logged.push(JSON.parse(line)) } });
  const config = harness.config({ rooms: ["work", "side", "humans"] });
  const store = await openStore(setup);
  // With one node, the lease need not mind the jump below.
  const engine = new Engine({ tables: APPLICATION_TABLES, config, store: { ...store, shared: false }, log, clock });
  onTestFinished(() => engine.stop());
  await engine.start();

  const seen = await engine.decide((ctx) => ({
    tasks: ctx.records.tasks.getAll(["T1", "T2", "T3"]).map((task) => taskView(ctx, task)),
    incidents: ctx.records.incidents.getAll(["I1", "I2"]),
    outcome: ctx.records.tasks.get("T1").outcome,
    ruling: ctx.records.rulings.get("R1").text,
    inbox: listUnread(ctx, "vega", { limit: 100 }).messages.map(({ text }) => text),
    thread: readThread(ctx, "juno", "region", { limit: 10 }),
    note: [ctx.records.notes.get("runbook.md").version, ctx.records.noteTexts.get("runbook.md").text],
    item: ctx.records.notes.get("queue/audit.md").item,
    why: explain(ctx, "lead", "T1").entries.map(({ by }) => by),
    retry: postMessage(ctx, "juno", { text: "@atlas HANDOFF:\n- Task: renew the cert\n- Priority: P3", key: "cert" }),
  }));
  expect(seen).toMatchObject({
    tasks: [
      { title: "renew the cert", status: "done" },
      { title: "tidy the wiki", assignee: "atlas" },
      { title: "rotate the keys", status: "offered", priority: "P2", breached: false },
    ],
    incidents: [{ status: "resolved" }, { status: "open", kind: "sos" }],
    outcome: undefined,
    ruling: "Fail over to the replica",
    inbox: expect.arrayContaining(["Shall we shard by team?"]),
    thread: { thread: { state: "closed" }, messages: [{ text: "Which region is nearer?" }] },
    note: [2, "Restart the replica first."],
    item: { state: "claimed", holder: "vega" },
    why: ["juno", "atlas"],
    retry: { id: "M1", repeat: true },
  });
  expect(harness.red.starts).toEqual([{ offset: "in2" }]);
  expect(await engine.undeliverable()).toMatchObject([{ reason: "The room is archived." }]);
  await until(() => harness.blue.posted.some((text) => text.includes("still on its way")));

  now = Date.parse(seen.tasks[2].respondBy);
  await until(() => engine.decide(({ records }) => records.tasks.getOpen("T3").breached));
  expect(harness.bugs).toEqual([]);
}

test("the fixture is the one that format 1 wrote", () => {
  expect(hash("sha256", readFileSync(FIXTURE))).toBe(
    "ce8f5690e98b7eb9758cb3b12f44b8aedb3f75584cf668a88e00ff8b55d2e2ed",
  );
});

describe("a team stored in format 1 carries on, with its records, its outbox and its clocks", () => {
  test("in SQLite", async (context) => carriesOn(`${(await Deployment.create(context)).directory}/watchbill.db`));

  test.skipIf(redisMissing)("in Redis", async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    await carriesOn(redis.url);
  });
});
