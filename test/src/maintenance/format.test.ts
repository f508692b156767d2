import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { readThread } from "../../../protocols/conversations/threads.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { listUnread } from "../../../protocols/messages/read-receipts.ts";
import { explain } from "../../../protocols/reports/explain.ts";
import { taskView } from "../../../protocols/reports/views.ts";
import { MINUTE } from "../../../protocols/time/duration.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { isOwnerCredential } from "../../../src/maintenance/credential-rows.ts";
import { tableOf } from "../../../src/maintenance/invalid-records.ts";
import { restore } from "../../../src/maintenance/restore.ts";
import { upgradeRow } from "../../../src/store/format.ts";
import { openStore } from "../../../src/store/open.ts";
import { systemClock } from "../../../src/system/clock.ts";
import { createLog } from "../../../src/system/log.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";
import { redisMissing, startRedis } from "../../fakes/redis-server.ts";
import { fixtureShape } from "../../fixtures/team.ts";
import { Deployment, until } from "../../process/harness.ts";
import { EngineHarness } from "../engine/harness.ts";

const FOLDER = fileURLToPath(new URL("../../fixtures/", import.meta.url));

/**
 * What differs between the released fixtures. `retired` lists the fields that are no longer read, `open` the open records
 * of some tables, and `cancelled` the tasks of an owner's command that had not finished.
 */
const RELEASED = [
  {
    format: 1,
    sha256: "ce8f5690e98b7eb9758cb3b12f44b8aedb3f75584cf668a88e00ff8b55d2e2ed",
    retired: ["troubledAt", "lastSosAt"],
    cursor: "in2",
    open: {
      tasks: [{ id: "T2" }, { id: "T3" }],
      incidents: [{ kind: "sos" }, { kind: "sos" }, { kind: "sos" }],
    },
    cancelled: [],
  },
  {
    format: 2,
    sha256: "44695f8adb94ad56df0e407ddc8e4f202b4937a1fcde340006a7d19ae1f191b5",
    retired: [],
    cursor: "in4",
    open: {
      tasks: [
        { id: "T2" },
        { id: "T3" },
        { id: "T4", status: "handling", stall: { stage: "reported" }, deadlineText: "17:00" },
        { id: "T5", waitsFor: ["T4"] },
        { id: "T6", status: "blocked", blocked: { owners: ["lead"] } },
        { id: "T7", status: "in_review", outcome: "in release 4.2" },
        { id: "T8", status: "offered", assignee: null },
        { id: "T11", title: "value the merger", readers: ["juno", "vega"] },
        { id: "T12", title: "check last night's backup" },
        { id: "T13", status: "handling", assignee: "rigel" },
        { id: "T14", status: "offered", assignee: "rigel" },
        { id: "T17", filesIn: ["M72"] },
      ],
      incidents: [
        { kind: "blocked", tasks: ["T6"] },
        { kind: "stalled", tasks: ["T4"] },
        { kind: "approval", approval: { agent: "juno", text: "refund order 1183" } },
        { kind: "limit", parties: ["nova"] },
        { kind: "approval", approval: { agent: "rigel" } },
        { kind: "sos" },
        { kind: "sos" },
        { kind: "sos" },
      ],
      held: [{ by: "vega", subject: "ordered sandwiches" }],
      covers: [{ id: "deputy", colleague: "lead" }],
      routines: [{ id: "backups", task: "T12" }],
      runners: [{ id: "rigel", turn: { number: 2, tasks: ["T14"] } }],
      inboxOverflows: [{ id: "nova" }],
    },
    cancelled: ["T15", "T16"],
  },
];

const fileOf = (format) => `${FOLDER}format-${format}.backup`;

/** The fixture's rows, in the current format. */
const rowsOf = (format) =>
  readFileSync(fileOf(format), "utf8")
    .split("\n")
    .filter((line) => line.startsWith("["))
    .map((line) => JSON.parse(line))
    .map(([key, record]) => upgradeRow([key, JSON.stringify(record)], { version: format }));

const recordsOf = (rows, without = []) =>
  Object.fromEntries(
    rows.map(([key, json]) => [key, JSON.parse(json, (field, value) => (without.includes(field) ? undefined : value))]),
  );

async function carriesOn({ format, cursor, open, cancelled }, location: string) {
  const setup = { location, team: "acme" };
  const { takenAt } = await restore(setup, fileOf(format), { resume: true, keepGrants: true });
  // Timers run in real time, as the store does, and only the date is the fixture's.
  let now = Date.parse(takenAt) + MINUTE;
  const clock = { ...systemClock, now: () => now, isScripted: true };
  const harness = new EngineHarness();
  const log = createLog({ stream: { write: (line) => harness.logged.push(JSON.parse(line)) } });
  const config = harness.config(fixtureShape(harness));
  const store = await openStore(setup);
  // With one node, the lease need not mind the jump below.
  const engine = new Engine({ tables: APPLICATION_TABLES, config, store: { ...store, shared: false }, log, clock });
  onTestFinished(() => engine.stop());
  const restored = recordsOf(await store.range({ prefix: "", limit: 10_000 }));
  expect(restored).toMatchObject(recordsOf(rowsOf(format).filter((row) => !isOwnerCredential(row))));

  await engine.start();
  await until(() =>
    engine.decide(({ records }) => records.tasks.getAll(cancelled).every(({ status }) => status === "cancelled")),
  );

  const seen = await engine.decide((ctx) => ({
    tasks: ctx.records.tasks.getAll(["T1", "T2", "T3"]).map((task) => taskView(ctx, task)),
    incident: ctx.records.incidents.get("I1"),
    open: Object.fromEntries(Object.keys(open).map((table) => [table, [...ctx.records[table].all()]])),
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
    incident: { status: "resolved" },
    open,
    outcome: undefined,
    ruling: "Fail over to the replica",
    inbox: expect.arrayContaining(["Shall we shard by team?"]),
    thread: { thread: { state: "closed" }, messages: [{ text: "Which region is nearer?" }] },
    note: [2, "Restart the replica first."],
    item: { state: "claimed", holder: "vega" },
    why: ["juno", "atlas"],
    retry: { id: "M1", repeat: true },
  });
  expect(harness.red.starts).toEqual([{ offset: cursor }]);
  expect(await engine.undeliverable()).toMatchObject([{ reason: "The room is archived." }]);
  await until(() => harness.blue.posted.some((text) => text.includes("still on its way")));

  now = Date.parse(seen.tasks[2].respondBy);
  await until(() => engine.decide(({ records }) => records.tasks.getOpen("T3").breached));
  expect(harness.bugs).toEqual([]);
}

test("every fixture is listed above", () => {
  const files = readdirSync(FOLDER).filter((name) => name.endsWith(".backup"));
  expect(new Set(files)).toEqual(new Set(RELEASED.map(({ format }) => `format-${format}.backup`)));
});

describe.for(RELEASED)("a team stored in format $format", (released) => {
  test("is in the fixture as its release wrote it", () => {
    expect(hash("sha256", readFileSync(fileOf(released.format)))).toBe(released.sha256);
  });

  test("has only records that pass their table's schema, and that lose no field to it", () => {
    const records = recordsOf(rowsOf(released.format), released.retired);
    const parsed = Object.entries(records).map(([key, record]) => [key, tableOf(key)?.spec.schema.parse(record)]);
    expect(Object.fromEntries(parsed)).toEqual(records);
  });

  test("carries on in SQLite, with its records, its outbox and its clocks", async (context) =>
    carriesOn(released, `${(await Deployment.create(context)).directory}/watchbill.db`));

  test.skipIf(redisMissing)("carries on in Redis", async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    await carriesOn(released, redis.url);
  });
});
