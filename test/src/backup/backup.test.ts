import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openStore, openStoreReader } from "../../../src/adapters.ts";
import { backUp } from "../../../src/backup/backup.ts";
import { restore } from "../../../src/backup/restore.ts";
import { loadRecords } from "../../../src/engine/loading.ts";
import { redisMissing, startRedis } from "../../fakes/redis-server.ts";
import { line, Rig } from "../engine/rig.ts";

const ROWS = [
  ["c/message/M1", JSON.stringify({ id: "M1", text: "a\r\nb\u2028c\u0000d\ud800 é 🚨" })],
  ...Array.from({ length: 2500 }, (_, i) => [`c/once/k${String(i).padStart(4, "0")} "x"`, `{"at":${i}}`]),
  ["o/counter/M", '{"id":"M","last":1}'],
];

async function rowsOf(setup) {
  const store = await openStoreReader(setup);
  return store.range({ prefix: "", limit: 1e6 }).finally(() => store.close());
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
  expect(await restore(target, file)).toMatchObject({ team: "acme", records: ROWS.length, waiting: 0 });
  expect(await rowsOf(target)).toEqual(ROWS);
});

test("a backup gives nobody an owner's rights, and a restore revives a revoked grant only if told to", async () => {
  const grant = ["o/oauthGrant/G1", '{"id":"G1"}'];
  const key = ["o/signing-key/acknowledge", '{"key":"signs-the-links"}'];
  const { target, file } = await backedUp([grant, key, ["o/pass/abc", "{}"]]);
  expect(readFileSync(file, "utf8")).not.toMatch(/signs-the-links|o\/pass/);
  expect([await restore(target, file), await rowsOf(target)]).toMatchObject([{ signedOut: 1 }, []]);
  expect(await restore(target, file, { keepGrants: true })).toMatchObject({ signedOut: 0 });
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
  await store.commit([["o/task/T1", "{oops"]]).finally(() => store.close());
  await expect(backUp(source, file, { force: true })).rejects.toThrow("o/task/T1 is damaged");
  expect([readFileSync(file, "utf8"), readdirSync(folder).filter((name) => name.includes("partial"))]).toEqual([
    good,
    [],
  ]);
});

test.each([
  ["cut short", (text) => text.slice(0, text.lastIndexOf('{"rows"'))],
  ["cut short", (text) => text.slice(0, 5000)],
  ["checksum", (text) => text.replace('{"at":7}', '{"at":8}')],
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
  await restore(target, file, { replace: true });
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
    await expect(loadRecords(store).finally(() => store.close())).rejects.toThrow("has not finished");
    await expect(backUp(target, join(folder, "half.backup"))).rejects.toThrow("has not finished");
    await restore(target, file);
    expect(await rowsOf(target)).toHaveLength(ROWS.length + 1);
  },
);

test.each([false, true])("what waited to be sent is in doubt, and sessions are over (hold: %s)", async (hold) => {
  const earlier = await new Rig().start();
  earlier.red.usual = () => ({ ok: false, kind: "retry", reason: "Down." });
  await earlier.send(line("one"), line("two"));
  const { target, file } = await backedUp([...earlier.disk.rows, ["o/pass/abc", "{}"]]);
  expect(await restore(target, file, { hold })).toMatchObject({ waiting: 2 });

  const rig = new Rig();
  for (const [key, json] of await rowsOf(target)) rig.disk.rows.set(key, json);
  expect(rig.disk.rows.has("o/pass/abc")).toBe(false);
  await rig.start();
  await rig.clock.advance(5000);
  const sent = rig.red.made("send").map(({ text, attempt }) => [text, attempt.maybeSentSince !== undefined]);
  const listed = (await rig.undeliverable()).map(({ text }) => text);
  expect({ sent, listed }).toEqual(
    hold
      ? { sent: [], listed: ["one", "two"] }
      : {
          sent: [
            ["one", true],
            ["two", true],
          ],
          listed: [],
        },
  );
});
