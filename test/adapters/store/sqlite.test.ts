import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { connect, disconnect } from "../../../adapters/store/sqlite/database.ts";
import * as sqlite from "../../../adapters/store/sqlite/store.ts";
import { closing, everything, refusal, storeContract } from "./contract.ts";

const { openStore, openReader, check } = sqlite;
const root = fs.mkdtempSync(join(tmpdir(), "watchbill-sqlite-"));
afterAll(() => fs.rmSync(root, { recursive: true }));
const fresh = () => ({ location: join(fs.mkdtempSync(join(root, "t")), "watchbill.db"), team: "acme" });

async function made(rows = 1) {
  const setup = fresh();
  const store = await openStore(setup);
  await store.commit(Array.from({ length: rows }, (_, i) => [`k/${i}`, JSON.stringify("x".repeat(300))]));
  await store.close();
  return setup;
}

function alter({ location }, sql) {
  const database = connect(location, { timeout: 0 });
  database.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
  disconnect(database);
}

/** Runs `body` in another process, with `store` open. Its lines of output come back one at a time. */
function elsewhere(setup, body, limit = "") {
  const module = new URL("../../../adapters/store/sqlite/store.ts", import.meta.url);
  const source = `const store = await (await import("${module}")).openStore(${JSON.stringify(setup)}); ${body}`;
  const node = [process.execPath, "--import", "tsx", "--input-type=module", "-e", source];
  const child = spawn("sh", ["-c", `${limit} exec "$@"`, "sh", ...node], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => child.kill("SIGKILL"));
  return { child, lines: createInterface(child.stdout) };
}

describe("keeps the contract", () => storeContract(sqlite, fresh));

it("makes missing folders, and keeps every file private", async () => {
  const location = join(root, "new", "deeper", "it's a #1?.db");
  const modes = () => fs.readdirSync(dirname(location)).map((name) => fs.statSync(join(dirname(location), name)).mode);
  const first = await openStore({ location, team: "acme" });
  expect(modes()).toEqual(Array(4).fill(0o100600));
  await first.close();
  for (const name of fs.readdirSync(dirname(location))) fs.chmodSync(join(dirname(location), name), 0o644);
  await closing(openStore({ location, team: "acme" }));
  expect(modes()).toEqual(Array(4).fill(0o100600));
});

it("is whole in its one file after a clean stop", async () => {
  const copy = fresh();
  fs.copyFileSync((await made(3)).location, copy.location);
  expect(await everything(await closing(openReader(copy)))).toHaveLength(3);
});

it.each([
  ["a newer format", (setup) => alter(setup, "PRAGMA user_version = 99"), /format version 99.*Upgrade/],
  ["another team's store", (setup) => alter(setup, "UPDATE team SET name = 'rivals'"), /"rivals", not "acme"/],
  ["another program's database", (setup) => alter(setup, "PRAGMA application_id = 0"), /another program/],
  ["a text file", ({ location }) => fs.writeFileSync(location, "team: acme\n".repeat(100)), /corrupt/],
  ["a file of one byte", ({ location }) => fs.writeFileSync(location, "x"), /corrupt/],
  ["a file that was cut short", ({ location }) => fs.truncateSync(location, 50_000), /corrupt/],
])("refuses %s, untouched", async (_name, spoil, words) => {
  const spoilt = await made(1000);
  spoil(spoilt);
  const setup = fresh();
  fs.copyFileSync(spoilt.location, setup.location);
  const before = fs.readFileSync(setup.location);
  expect(await refusal(openStore(setup))).toMatch(words);
  expect(await refusal(openReader(setup))).toMatch(words);
  expect(await check(setup)).toMatchObject([{ status: "fail", cure: expect.stringMatching(words) }]);
  expect(fs.readFileSync(setup.location).equals(before)).toBe(true);
});

it("does not start afresh on an emptied file whose log holds commits", async () => {
  const [live, emptied] = [fresh(), fresh()];
  await (await closing(openStore(live))).commit([["a", "1"]]);
  fs.copyFileSync(`${live.location}-wal`, `${emptied.location}-wal`);
  fs.writeFileSync(emptied.location, "");
  expect(await refusal(openStore(emptied))).toContain("cut short");
});

it("reports damage deep in the file, in a check and in a read", async () => {
  const setup = await made(1000);
  fs.writeFileSync(setup.location, fs.readFileSync(setup.location).fill(0xab, 160 * 1024, 192 * 1024));
  expect(await check(setup)).toMatchObject([{ status: "fail" }]);
  expect(await refusal(everything(await closing(openReader(setup))))).toContain("corrupt");
});

it("refuses a folder, and a path through a file", async () => {
  expect(await refusal(openStore({ location: root, team: "acme" }))).toContain("not a file");
  const beneath = { location: join((await made()).location, "x.db"), team: "acme" };
  expect(await refusal(openStore(beneath))).toContain("not a folder");
  expect(await check(beneath)).toMatchObject([{ status: "fail" }]);
});

it("refuses a second writer in the same process, also through a link", async () => {
  const setup = fresh();
  const store = await closing(openStore(setup));
  const linked = fresh();
  fs.symlinkSync(setup.location, linked.location);
  expect(await refusal(openStore(setup))).toContain("already running");
  expect(await refusal(openStore(linked))).toContain("already running");
  await store.commit([["a", "1"]]);
});

it("refuses a second process, and has every confirmed commit, whole, right after a SIGKILL", async () => {
  const setup = fresh();
  const { child, lines } = elsewhere(
    setup,
    `for (let n = 1; ; n++) {
      await store.commit(Array.from({ length: 50 }, (_, i) => ["k/" + i, String(n)]));
      await new Promise((resolve) => process.stdout.write(n + "\\n", resolve));
    }`,
  );
  let confirmed = 0;
  lines.on("line", (line) => (confirmed = Number(line)));
  await expect.poll(() => confirmed, { timeout: 20_000 }).toBeGreaterThan(20);
  expect(await refusal(openStore(setup))).toContain("already running");
  child.kill("SIGKILL");
  await once(child, "close");
  const values = (await everything(await closing(openStore(setup)))).map(([, value]) => Number(value));
  expect(values).toEqual(Array(50).fill(values[0]));
  expect(values[0]).toBeGreaterThanOrEqual(confirmed);
});

it("fails a commit that finds no room, whole, and takes the next that fits", async () => {
  const setup = fresh();
  const { child, lines } = elsewhere(
    setup,
    `await store.commit([["a", "1"]]);
    await store.commit([["a", "2"], ["big", "9".repeat(8e6)]]).catch((error) => console.log(error.message));
    await store.commit([["b", "3"]]);`,
    "ulimit -f 2048;",
  );
  const [[message], [status]] = await Promise.all([once(lines, "line"), once(child, "close")]);
  expect(message).toEqual(expect.stringMatching(/disk.*full/));
  expect(status).toEqual(0);
  expect(await everything(await closing(openStore(setup)))).toEqual(Object.entries({ a: "1", b: "3" }));
});
