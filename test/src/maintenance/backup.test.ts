import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { DAY } from "../../../protocols/time/duration.ts";
import { backUp } from "../../../src/maintenance/backup.ts";
import { restore } from "../../../src/maintenance/restore.ts";
import { loadRecords } from "../../../src/store/loading.ts";
import { openStore, openStoreReader } from "../../../src/store/open.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";
import { redisMissing, startRedis } from "../../fakes/redis-server.ts";
import { EngineHarness, line } from "../engine/harness.ts";

const ROWS = [
  ["c/note-text/a.md", JSON.stringify({ id: "a.md", text: "a\r\nb\u2028c\u0000d\ud800 é 🚨" })],
  ...Array.from({ length: 2500 }, (_, i) => [`c/once/k${String(i).padStart(4, "0")} "x"`, `{"id":"k","at":${i}}`]),
  ["o/counter/M", '{"id":"M","last":1}'],
];

const RESUME = { resume: true };

async function rowsOf(setup) {
  const store = await openStoreReader(setup);
  const rows = await store.range({ prefix: "", limit: 1e6 }).finally(() => store.close());
  return rows.filter(([key]) => key !== "format");
}

/** A backup of a store that holds `rows`, and the place for another store. */
async function backedUp(rows = ROWS) {
  const folder = mkdtempSync(join(tmpdir(), "watchbill-backup-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [source, target] = ["source.db", "target.db"].map((name) => ({ location: join(folder, name), team: "acme" }));
  const store = await openStore(source);
  await store.commit(rows);
  const file = join(folder, "team.backup");
  await backUp(source, file).finally(() => store.close());
  return { folder, source, target, file, rewrite: (change) => writeFileSync(file, change(readFileSync(file, "utf8"))) };
}

test("a backup is private, and restores every row exactly, even as another system saved it", async () => {
  const { target, file, rewrite } = await backedUp();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  rewrite((text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`);
  expect(await restore(target, file, RESUME)).toMatchObject({ team: "acme", records: ROWS.length, waiting: 0 });
  expect(await rowsOf(target)).toEqual(ROWS);
});

test("a backup gives nobody an owner's rights, and a restore revives a revoked grant only if told to", async () => {
  const terms = { client: "c", clientName: "c", redirectUri: "", owner: "lead", agent: "vega", resource: "" };
  const grant = ["o/oauthGrant/G1", JSON.stringify({ id: "G1", ...terms, createdAt: 0, unspent: "", expiresAt: 1 })];
  const key = ["o/signing-key/acknowledge", '{"key":"signs-the-links"}'];
  const { target, file } = await backedUp([grant, key, ["o/pass/abc", "{}"]]);
  expect(readFileSync(file, "utf8")).not.toMatch(/signs-the-links|o\/pass/);
  expect(await restore(target, file, RESUME)).toMatchObject({ signedOut: 1 });
  expect(await rowsOf(target)).toMatchObject([]);
  expect(await restore(target, file, { ...RESUME, keepGrants: true })).toMatchObject({ signedOut: 0 });
  expect(await rowsOf(target)).toEqual([grant]);
});

test("a backup replaces only a backup, only by force, and leaves nothing where it fails", async () => {
  const { folder, source, file } = await backedUp();
  await expect(backUp(source, file)).rejects.toThrow("--force");
  await expect(backUp(source, source.location, { force: true })).rejects.toThrow("is not a backup");
  await expect(backUp(source, join(folder, "no/where"))).rejects.toThrow("does not exist");
  await backUp(source, file, { force: true });

  const good = readFileSync(file, "utf8");
  const store = await openStore(source);
  await store.close();
  const whole = readFileSync(source.location);
  writeFileSync(source.location, whole.fill(0xa5, whole.length / 2, whole.length / 2 + 16384));
  await expect(backUp(source, file, { force: true })).rejects.toThrow("is corrupt");
  expect(readFileSync(file, "utf8")).toEqual(good);
  expect(readdirSync(folder).filter((name) => name.includes("partial"))).toEqual([]);
});

test.each([
  ["cut short", (text) => text.slice(0, text.lastIndexOf('{"rows"'))],
  ["cut short", (text) => text.slice(0, 5000)],
  ["checksum", (text) => text.replace('"at":7}', '"at":8}')],
  ["checksum", (text) => text.replace(/^\["o\/counter.*\n/m, "")],
  ["after its end", (text) => text + text],
  ["Upgrade", (text) => text.replace(/"format":\d+/, '"format":99')],
  ["Upgrade", (text) => text.replace('"version":1', '"version":2')],
  ['the team "rival"', (text) => text.replace("acme", "rival")],
  ["not a Watchbill backup", () => ""],
])("a bad file is refused before a store is made: %s", async (cause, damage) => {
  const { target, file, rewrite } = await backedUp();
  rewrite(damage);
  await expect(restore(target, file)).rejects.toThrow(cause);
  expect(existsSync(target.location)).toBe(false);
});

test("a store that is in use or holds data is refused, and replacing it leaves nothing of the old", async () => {
  const { target, file } = await backedUp();
  const running = await openStore(target);
  await running.commit([["c/task/T9", "{}"]]);
  await expect(restore(target, file, { replace: true })).rejects.toThrow("already running");
  await running.close();
  await expect(restore(target, file)).rejects.toThrow("--replace");
  expect(await rowsOf(target)).toEqual([["c/task/T9", "{}"]]);
  await restore(target, file, { ...RESUME, replace: true });
  expect(await rowsOf(target)).toEqual(ROWS);
});

test.skipIf(redisMissing)(
  "what a failed restore leaves can be neither run nor backed up, only restored again",
  async () => {
    const { folder, file } = await backedUp([...ROWS, ["o/z/1", JSON.stringify({ text: "x".repeat(3e6) })]]);
    const redis = await startRedis({ config: ["maxmemory 3mb"] });
    onTestFinished(() => redis.stop());
    const target = { location: redis.url, team: "acme" };
    await expect(restore(target, file)).rejects.toThrow(/out of memory.*did not finish/);
    await redis.call("CONFIG", "SET", "maxmemory", 0);
    const store = await openStoreReader(target);
    await expect(loadRecords(store, APPLICATION_TABLES).finally(() => store.close())).rejects.toThrow(
      "has not finished",
    );
    await expect(backUp(target, join(folder, "half.backup"))).rejects.toThrow("has not finished");
    await restore(target, file, RESUME);
    expect(await rowsOf(target)).toHaveLength(ROWS.length + 1);
  },
);

/** A started engine on what `target` holds. */
async function runOn(target) {
  const harness = new EngineHarness();
  for (const [key, json] of await rowsOf(target)) harness.disk.rows.set(key, json);
  await harness.start();
  await harness.clock.advance(5000);
  return harness;
}

test.each([
  [{}, { sent: [], listed: ["one", "two"] }],
  [
    { resume: true, hold: true },
    { sent: [], listed: ["one", "two"] },
  ],
  [RESUME, { sent: ["one", "two"], listed: [] }],
])(
  "what waited to be sent is held unless nothing has run since, and sessions are over: %j",
  async (options, expected) => {
    const earlier = await new EngineHarness().start();
    earlier.red.usual = () => ({ ok: false, kind: "retry", reason: "Down." });
    await earlier.send(line("one"), line("two"));
    const { target, file } = await backedUp([...earlier.disk.rows, ["o/pass/abc", "{}"]]);
    expect(await restore(target, file, options)).toMatchObject({ waiting: 2, held: expected.listed.length });

    const harness = await runOn(target);
    expect(harness.disk.rows.has("o/pass/abc")).toBe(false);
    const inDoubt = harness.red.made("send").filter(({ attempt }) => attempt.maybeSentSince !== undefined);
    expect(inDoubt).toHaveLength(harness.red.made("send").length);
    const listed = (await harness.undeliverable()).map(({ text }) => text);
    expect({ sent: inDoubt.map(({ text }) => text), listed }).toEqual(expected);
  },
);

test("what a revoked token stranded is held too, but the page of an open SOS goes out", async () => {
  const earlier = await new EngineHarness().start();
  earlier.red.usual = () => ({ ok: false, kind: "permanent", unauthorized: true, reason: "Revoked." });
  earlier.pager.usual = () => ({ ok: false, kind: "retry", reason: "Down." });
  await earlier.send(line("old news"));
  await earlier.decide((ctx) => postMessage(ctx, "juno", { text: "🚨 SOS\n- Issue: the database is down" }));
  await earlier.clock.advance(1000);
  expect([...earlier.disk.rows.values()].find((json) => json.includes("old news"))).toContain('"stranded":true');
  const { target, file } = await backedUp([...earlier.disk.rows]);
  await restore(target, file);

  const harness = await runOn(target);
  expect(harness.red.posted.join()).not.toContain("old news");
  expect(harness.pager.calls[0].text).toContain("the database is down");
});

const counter = (id, last) => [`o/counter/${id}`, JSON.stringify({ id, last })];
const nextIds = async (target) =>
  (await runOn(target)).decide(({ records }) => ({
    task: Number(records.nextId("T").slice(1)),
    incident: Number(records.nextId("I").slice(1)),
    tasksEver: records.issuedCount("T"),
  }));

test("ids that may have been given out since the backup are skipped, the more the older it is", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { target, file } = await backedUp([counter("T", 40)]);
  expect(await restore(target, file)).toMatchObject({ nextTask: "T10041" });
  expect(await nextIds(target)).toEqual({ task: 10_041, incident: 10_001, tasksEver: 41 });

  vi.setSystemTime(Date.now() + DAY);
  const elsewhere = { ...target, location: `${target.location}2` };
  await restore(elsewhere, file);
  expect(await nextIds(elsewhere)).toEqual({ task: 96_441, incident: 96_401, tasksEver: 41 });
});

test("ids go on beyond those of the store that is replaced, even after a restore that was cut short", async () => {
  const { target, file } = await backedUp([counter("T", 40)]);
  for (const [rows, nextTask] of [
    [[counter("T", 70_000)], "T70001"],
    [
      [
        ["o/counter/T", null],
        ["restoring", '{"T":80000}'],
      ],
      "T80001",
    ],
  ]) {
    const store = await openStore(target);
    await store.commit(rows).finally(() => store.close());
    expect(await restore(target, file, { ...RESUME, replace: true })).toMatchObject({ nextTask });
  }
});

test("a damaged record stops no backup, and is restored only when asked for", async () => {
  const damaged = [
    ["c/once/a", '{"id":"a","at":"noon"}'],
    ["c/once/b", "{oops"],
  ];
  const { source, target, file } = await backedUp(damaged);
  expect((await backUp(source, file, { force: true })).damaged).toMatch(/^2 damaged records.* c\/once\/a \(at: /);
  await expect(restore(target, file)).rejects.toThrow(/c\/once\/a \(at: .*expected number.*--keep-damaged/);
  expect(existsSync(target.location)).toBe(false);
  await restore(target, file, { ...RESUME, keepDamaged: true });
  expect(await rowsOf(target)).toEqual([damaged[0], ["c/once/b", '"{oops"']]);
});
