import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { FORMAT_VERSION, LeaseLost } from "../../../adapters/store/port.ts";
import { backUp } from "../../../src/maintenance/backup.ts";
import { checkStoredRecords } from "../../../src/maintenance/check-records.ts";
import { validateRow } from "../../../src/maintenance/invalid-records.ts";
import { restore } from "../../../src/maintenance/restore.ts";
import { formatRow, upgradeRow } from "../../../src/store/format.ts";
import { migrate } from "../../../src/store/migrate.ts";
import { MIGRATIONS } from "../../../src/store/migrations.ts";
import { openRawSnapshot, openSnapshot, openStore } from "../../../src/store/open.ts";
import { systemClock } from "../../../src/system/clock.ts";
import { redisMissing, startRedis } from "../../fakes/redis-server.ts";
import { Deployment } from "../../process/harness.ts";

const FIXTURE = readFileSync(new URL("../../fixtures/format-1.backup", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => line.startsWith("["))
  .map((line) => JSON.parse(line))
  .map(([key, record]) => [key, JSON.stringify(record)]);
const DONE = JSON.parse(new Map(FIXTURE).get("c/task/T0000000001"));

const doneTask = (n, outcome) => [
  `c/task/T${String(n).padStart(10, "0")}`,
  JSON.stringify({ ...DONE, id: `T${n}`, outcome }),
];
/** Enough tasks for three pages. Every other one has an outcome worth keeping. */
const OLD = [
  ...FIXTURE,
  ...Array.from({ length: 2200 }, (_, i) => doneTask(100 + i, i % 2 ? "shipped" : `T${100 + i}`)),
];

const NODE = { id: "a", address: "http://127.0.0.1:1" };
const QUIET = { clock: systemClock };
const recordsIn = async (store) =>
  new Map((await store.range({ prefix: "", limit: 1e6 })).filter(([key]) => !/^format$|^c\/activity/.test(key)));
const readWith = (opening) => opening.then((store) => recordsIn(store).finally(() => store.close()));
const outcomes = (rows) =>
  new Set([...rows].filter(([key]) => key.startsWith("c/task/")).map(([, json]) => JSON.parse(json).outcome));

test("there are steps from every earlier format", () => {
  expect(Object.keys(MIGRATIONS).map(Number)).toEqual(Array.from({ length: FORMAT_VERSION - 1 }, (_, i) => i + 1));
});

test("every record of format 1 is valid once converted, and converting it again changes nothing", () => {
  const converted = FIXTURE.map((row) => upgradeRow(row, { version: 1 }));
  expect(converted.flatMap((row) => validateRow(row)?.message ?? [])).toEqual([]);
  expect(converted.map((row) => upgradeRow(row, { version: 1 }))).toEqual(converted);
});

test.each([
  ["T23", undefined],
  ["#t4, T5 and T6.", undefined],
  ["task T23", undefined],
  ["T23 shipped to production", "T23 shipped to production"],
  ["T23 https://example.test/pr/4", "T23 https://example.test/pr/4"],
  ["T1000s", "T1000s"],
  ["and", "and"],
  ["42", "42"],
])("the outcome %j becomes %j", (before, after) => {
  const [, json] = upgradeRow(doneTask(23, before), { version: 1 });
  expect(JSON.parse(json)).toEqual({ ...DONE, id: "T23", outcome: after });
});

test.each(["{oops", "null", '{"outcome":7}'])("a damaged row such as %s is left as it is", (json) => {
  expect(upgradeRow(["c/task/T0000000001", json], { version: 1 })).toEqual(["c/task/T0000000001", json]);
});

/** Each gives a place for a store, and reads or sets the mark by which format 1's program refuses a newer store. */
const KINDS = {
  async SQLite(directory) {
    const location = join(directory, "watchbill.db");
    const mark = async (version?: number) => {
      const database = new DatabaseSync(location);
      if (version) database.exec(`PRAGMA user_version = ${version}`);
      const { user_version } = database.prepare("PRAGMA user_version").get();
      database.close();
      return user_version;
    };
    return { location, mark };
  },
  async Redis() {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    const mark = async (version?: number) => {
      if (version) await redis.call("HSET", "watchbill:{acme}:meta", "format", version);
      return Number(await redis.call("HGET", "watchbill:{acme}:meta", "format"));
    };
    return { location: redis.url, mark };
  },
};

async function oldStore(context, kind) {
  const { directory } = await Deployment.create(context);
  const { location, mark } = await KINDS[kind](directory);
  const setup = { location, team: "acme" };
  const lead = async (ttl = 60_000, node = NODE) => {
    const store = await openStore(setup);
    await store.lease(node, ttl);
    return store;
  };
  const writer = await lead();
  await writer.commit(OLD).finally(() => writer.close());
  await mark(1);
  return { directory, setup, mark, lead };
}

describe.for(redisMissing ? ["SQLite"] : ["SQLite", "Redis"])("a format 1 store in %s", (kind) => {
  const MIGRATED = new Map(OLD.map((row) => upgradeRow(row, { version: 1 })));

  test("is migrated whole though it is killed before and after every commit, and reads the same meanwhile", async (context) => {
    const { setup, mark, lead } = await oldStore(context, kind);
    const commits = [];
    for (let run = 0, finished = false; !finished; run++) {
      const store = await lead();
      const commit = async (writes) => {
        if (run % 2 === 1) await store.commit(writes).then(() => commits.push(writes));
        throw new Error("Killed");
      };
      finished = await migrate({ ...store, commit }, QUIET).then(
        () => true,
        (error) => void expect(error.message).toBe("Killed"),
      );
      await store.close();
      expect(await mark()).toBe(commits.length > 0 ? FORMAT_VERSION : 1);
      if (run % 2 === 1) expect(await readWith(openSnapshot(setup))).toEqual(MIGRATED);
    }
    const stored = await readWith(openRawSnapshot(setup));
    expect(stored).toEqual(MIGRATED);
    expect(outcomes(stored)).toEqual(new Set([undefined, "shipped"]));
    const written = commits
      .flat()
      .map(([key]) => key)
      .filter((key) => key !== "format");
    expect(new Set(written).size).toBe(written.length);
    expect(commits.length).toBeGreaterThan(4);
  });

  test("is read, checked and backed up without a change, and its backup is migrated by a restore", async (context) => {
    const { directory, setup, mark } = await oldStore(context, kind);
    const file = join(directory, "old.backup");
    expect(await checkStoredRecords(setup)).toMatchObject([
      { status: "ok", what: expect.stringContaining("the next run migrates it") },
      { status: "ok" },
    ]);
    expect(await backUp(setup, file)).toMatchObject({ format: 1, damaged: undefined });
    expect(readFileSync(file, "utf8")).toContain('"outcome":"T100"');
    await expect(restore(setup, file)).rejects.toThrow("--replace");
    expect({ mark: await mark(), rows: await readWith(openRawSnapshot(setup)) }).toEqual({
      mark: 1,
      rows: new Map(OLD),
    });

    await restore(setup, file, { replace: true });
    expect(outcomes(await readWith(openRawSnapshot(setup)))).toEqual(new Set([undefined, "shipped"]));
  });

  test("that is half migrated is backed up in the new format", async (context) => {
    const { directory, setup, lead } = await oldStore(context, kind);
    const store = await lead();
    const commit = async (writes) => {
      await store.commit(writes);
      if (writes.some(([key]) => key === "format")) throw new Error("Killed");
    };
    await expect(migrate({ ...store, commit }, QUIET).finally(() => store.close())).rejects.toThrow("Killed");
    const file = join(directory, "half.backup");
    expect(await backUp(setup, file)).toMatchObject({ format: FORMAT_VERSION });
    expect(readFileSync(file, "utf8")).not.toMatch(/"outcome":"T\d/);
  });
});

test.skipIf(redisMissing)("a node that has lost the lease migrates nothing more", async (context) => {
  const { lead } = await oldStore(context, "Redis");
  const first = await lead(1);
  const second = await lead(60_000, { ...NODE, id: "b" });
  onTestFinished(() => Promise.all([first.close(), second.close()]).then(() => {}));
  await expect.poll(() => second.lease({ ...NODE, id: "b" }, 60_000)).toEqual({ held: true });
  await expect(migrate(first, QUIET)).rejects.toThrow(LeaseLost);
  expect(await recordsIn(second)).toEqual(new Map(OLD));
});

test("rows in a newer format are refused", async (context) => {
  const { setup, lead } = await oldStore(context, "SQLite");
  const store = await lead();
  await store.commit([formatRow({ version: FORMAT_VERSION + 1 })]);
  await expect(migrate(store, QUIET).finally(() => store.close())).rejects.toThrow("Upgrade Watchbill");
  await expect(openSnapshot(setup)).rejects.toThrow("Upgrade Watchbill");
});
