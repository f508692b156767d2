import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, test } from "vitest";
import { redisMissing } from "../fakes/redis-server.ts";
import { redisFor, startHandoffStream, startPair, TEAM } from "./cluster.ts";
import { Deployment, handoff, until } from "./harness.ts";
import { JUNO, telegramTeam, WORK } from "./telegram-team.ts";

const SLOW = { concurrent: true };
const roleOf = async (deployment) => (await deployment.call("/readyz")).body.role;
const titlesAt = async (deployment) => (await deployment.list("tasks")).map((task) => task.title).sort();

/** Each of `titles` was posted once: a handoff applied twice would be one task, so the messages are counted too. */
async function expectJust({ expect }, deployment, titles) {
  expect(await titlesAt(deployment)).toEqual(titles.toSorted());
  expect((await deployment.post("vega", "that was all")).body.id).toBe(`M${titles.length + 1}`);
}

/** While `fault` lasts nothing is acknowledged or confirmed, and after `cure` the same process takes it all, once. */
async function rideOut(context, { telegram, deployment }, fault, cure) {
  const { expect } = context;
  const offer = (title) => deployment.post("vega", handoff("atlas", title, "P5"), title);
  expect((await offer("before")).status).toBe(200);
  await fault();
  const said = telegram.say(JUNO, handoff("atlas", "in chat", "P5"), WORK);
  for (let tries = 0; tries < 5; tries++, await sleep(100)) expect((await offer("during")).status).toBe(503);
  expect((await deployment.call("/readyz")).status).toBe(503);
  expect((await deployment.call("/healthz")).status).toBe(200);
  expect(telegram.isConfirmed(said)).toBe(false);

  await cure();
  await until(() => telegram.isConfirmed(said));
  await until(async () => (await offer("during")).status === 200 && (await titlesAt(deployment)).length === 3);
  await expectJust(context, deployment, ["before", "during", "in chat"]);
}

describe.skipIf(redisMissing)("on Redis", SLOW, () => {
  test("with the leader killed, every post through the other node succeeds, once, and a poll goes on", async (context) => {
    const { second, leader } = await startPair(context);
    const poll = second.call("/v1/inbox?wait=60", { as: "juno" });
    const stream = startHandoffStream(second);
    await stream.more(20);
    await leader.kill();
    await stream.more(20);
    const { titles, refused } = await stream.stop();
    context.expect(refused).toEqual([]);
    context.expect(await roleOf(second)).toEqual("leader");
    await expectJust(context, second, titles);
    await second.post("vega", "@juno are you there?");
    context.expect((await poll).body.messages).toMatchObject([{ text: "@juno are you there?" }]);
  });

  test("a frozen leader is replaced, and stands by once it is thawed", async (context) => {
    const { telegram, config } = await telegramTeam(context);
    const { first, second, leader } = await startPair(context, config);
    const stream = startHandoffStream(second);
    await stream.more(20);
    leader.signal("SIGSTOP");
    telegram.say(JUNO, handoff("atlas", "in chat", "P5"), WORK);
    const stuck = first.post("vega", handoff("atlas", "at the frozen node", "P5"));
    await stream.more(20);
    leader.signal("SIGCONT");
    await stream.more(20);
    const { titles, refused } = await stream.stop();
    context.expect(refused).toEqual([]);
    if ((await stuck).status === 200) titles.push("at the frozen node");
    await until(async () => (await first.call("/readyz")).status === 200);
    context.expect(await roleOf(first)).toEqual("standby");
    context.expect(await roleOf(second)).toEqual("leader");
    await until(async () => (await titlesAt(first)).includes("in chat"));
    await expectJust(context, first, [...titles, "in chat"]);
  });

  test("a standby serves the dashboard, and its session outlives the leader", async (context) => {
    const { second, leader } = await startPair(context);
    const { url } = (await second.call("/v1/sign-in-links", { as: "lead", body: {} })).body;
    const form = { method: "POST", body: new URLSearchParams({ token: url }), redirect: "manual" } as const;
    const [cookie] = (await fetch(`${second.url}/sign-in`, form)).headers.getSetCookie()[0].split(";");
    const get = (path) => fetch(second.url + path, { headers: { cookie } });
    const page = await (await get("/")).text();
    const [script] = /\/assets\/[\w.-]+\.js/.exec(page);
    context.expect((await (await get(script)).text()).length).toBeGreaterThan(10_000);
    await leader.kill();
    const [again, overview] = await Promise.all([get("/"), get("/v1/overview")]);
    context.expect(await again.text()).toEqual(page);
    context.expect(overview.status).toEqual(200);
  });

  test("a start warns of a Redis that is allowed to lose what it acknowledged", async (context) => {
    const redis = await redisFor(context);
    await redis.call("CONFIG", "SET", "appendfsync", "everysec");
    const store = `${redis.url}?allowDataLoss=true`;
    const server = await (await Deployment.create(context, { ...TEAM, store })).start();
    const logged = () => server.stdout + server.stderr;
    await until(() => logged().includes("Watchbill is up"));
    context.expect(logged()).toMatch(/"level":"warn".*appendfsync always.*can lose acknowledged messages/);
  });

  test("while Redis is dead nothing is confirmed, and both nodes recover when it is back", async (context) => {
    const { telegram, config } = await telegramTeam(context);
    const { redis, first, second } = await startPair(context, config);
    await rideOut(context, { telegram, deployment: second }, redis.kill, redis.restart);
    await until(async () => (await first.call("/readyz")).status === 200);
  });

  test("a backup taken under load restores into SQLite and back, with the same tasks, inboxes, notes and clocks", async (context) => {
    const { expect } = context;
    const redis = await redisFor(context);
    const [source, file, back] = await Promise.all(
      [redis.url, "team.db", `${redis.url}/1`].map((store) => Deployment.create(context, { ...TEAM, store })),
    );
    const run = async (deployment, ...args) => {
      const command = deployment.spawn(args);
      return [await command.exited, command.stderr];
    };
    await source.start();
    await source.post("juno", handoff("atlas", "renew the cert", "P2"));
    await source.call("/v1/notes", { as: "juno", body: { notes: [{ path: "runbook.md", text: "rotate the keys" }] } });
    const backup = join(file.directory, "team.backup");
    const stream = startHandoffStream(source);
    await stream.more(100);
    expect(await run(source, "backup", backup)).toEqual([0, ""]);
    await stream.more(10);
    await stream.stop();

    const stateOf = async (deployment, count?: number) => ({
      tasks: (await deployment.list("tasks")).slice(0, count),
      inbox: (await deployment.call("/v1/inbox?limit=1000", { as: "atlas" })).body.messages.slice(0, count),
      note: (await deployment.call("/v1/notes/runbook.md", { as: "atlas" })).body,
    });
    const [done, refused] = await Promise.all([
      run(file, "restore", backup),
      run(source, "restore", backup, "--replace"),
    ]);
    expect(done).toEqual([0, ""]);
    expect(refused).toEqual([2, expect.stringMatching(/^watchbill: .*is running.*\n$/)]);
    await file.start();
    const restored = await stateOf(file);
    expect(restored.tasks.length).toBeGreaterThan(100);
    expect(restored.tasks[0].respondBy).toEqual(expect.any(String));
    expect(restored.note.text).toEqual("rotate the keys");
    // These agents have only the API, so the time in which no server ran is added to their response limits.
    const laterClocks = (state) => ({
      ...state,
      tasks: state.tasks.map((task) => ({
        ...task,
        respondBy: task.respondBy && expect.toSatisfy((time) => time >= task.respondBy),
      })),
    });
    expect(restored).toEqual(laterClocks(await stateOf(source, restored.tasks.length)));

    expect(await run(file, "backup", backup, "--force")).toEqual([0, ""]);
    expect(await run(back, "restore", backup)).toEqual([0, ""]);
    await back.start();
    expect(await stateOf(back)).toEqual(laterClocks(restored));
  });
});

describe("on SQLite", SLOW, () => {
  const noLimits = spawnSync("prlimit", ["--version"]).status !== 0 && !process.env.CI;
  test.skipIf(noLimits)(
    "while the disk is full nothing is confirmed, and it recovers once there is room",
    async (context) => {
      const team = await telegramTeam(context);
      const server = await team.deployment.start();
      const limit = (bytes) => () => execFileSync("prlimit", [`--pid=${server.pid}`, `--fsize=${bytes}:`]);
      await rideOut(context, team, limit(0), limit("unlimited"));
    },
  );

  test("a corrupt file is refused untouched, in one line, and a backup brings the team back", async (context) => {
    const { expect } = context;
    const deployment = await Deployment.create(context, TEAM);
    const server = await deployment.start();
    await deployment.post("juno", handoff("atlas", "renew the cert"));
    await server.kill("SIGTERM");
    expect(await deployment.spawn(["backup", "--out", "team.backup"]).exited).toBe(0);

    const path = join(deployment.directory, "watchbill.db");
    const damaged = readFileSync(path).fill(0xa5, 8192);
    writeFileSync(path, damaged);
    const refused = deployment.spawn(["run"]);
    expect(await refused.exited).toEqual(2);
    expect(refused.stderr).toEqual(expect.stringMatching(/^watchbill: .*corrupt.*\n$/));
    expect(readFileSync(path).equals(damaged)).toBe(true);

    renameSync(path, `${path}.corrupt`);
    expect(await deployment.spawn(["restore", "team.backup", "--resume"]).exited).toBe(0);
    await deployment.start();
    await expectJust(context, deployment, ["renew the cert"]);
  });
});
