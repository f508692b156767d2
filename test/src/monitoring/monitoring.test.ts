import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { callMonitor } from "../../../src/adapters.ts";
import { bearer, SignInServer, tokenOf } from "../server/sign-in-server.ts";

const HOUR = 3_600_000;

async function start(more = {}) {
  const server = await new SignInServer().start(more);
  onTestFinished(() => server.stop());
  return server;
}

async function listener() {
  const heard = [];
  const server = createServer(async (request, response) => {
    heard.push({ method: request.method, path: request.url, body: await text(request) });
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { heard, url: `http://127.0.0.1:${server.address().port}` };
}

test("/metrics needs a token, counts what has happened, and still answers while the store is down", async () => {
  const server = await start();
  const scrape = async () => {
    const lines = (await server.call("/metrics", bearer("juno"))).text.matchAll(/^(\w\S*) (\S+)$/gm);
    return Object.fromEntries([...lines].map(([, name, value]) => [name.replace("watchbill_", ""), Number(value)]));
  };
  expect((await server.call("/metrics")).status).toBe(401);
  await server.as("juno").post({ text: "@atlas HANDOFF:\n- Task: stop the leak\n- Priority: P1" });
  const before = await scrape();
  // In steps of under a minute, since a longer gap counts as time in which Watchbill was not running.
  for (let step = 0; step < 7; step++) {
    server.ahead += 50_000;
    await server.engine.decide(() => undefined);
  }
  const after = await scrape();
  expect(after).toMatchObject({
    'tasks_open{priority="P1",status="offered"}': 1,
    'tasks_open{priority="P2",status="offered"}': 0,
    'incidents_unresolved{kind="breach",status="open"}': 1,
    'agent_state{agent="atlas",state="up"}': 1,
    tasks_breached: 1,
    tasks_total: 1,
    outbox_undeliverable: 0,
    ready: 1,
  });
  expect(after.commits_total).toBeGreaterThan(before.commits_total);
  expect(after.deadline_lateness_seconds_total - before.deadline_lateness_seconds_total).toBeGreaterThan(60);
  expect(after.process_resident_memory_bytes).toBeGreaterThan(0);

  server.store.failing = "commit";
  await expect(server.as("juno").post({ text: "hello" })).rejects.toMatchObject({ status: 503 });
  const broken = await scrape();
  expect(broken.ready).toEqual(0);
  expect(broken.tasks_total).toEqual(undefined);
});

test("the monitor gets a GET", async () => {
  const { heard, url } = await listener();
  expect(await callMonitor(`${url}/ping/abc`, new AbortController().signal)).toEqual({ ok: true });
  expect(heard).toEqual([{ method: "GET", path: "/ping/abc", body: "" }]);
});

test("a pager's link acknowledges just its incidents as its owner, across a restart, until it expires", async () => {
  const { heard, url } = await listener();
  const owners = { lead: { token: tokenOf("lead"), pagers: [{ type: "ntfy", topic: "pages", url }] } };
  const config = { owners, http: { port: 0, publicUrl: "https://ops.example" } };
  const server = await start(config);
  await server.as("juno").post({ text: "[SOS: the disk is full]" });
  const link = await vi.waitFor(() => JSON.parse(heard[0].body).actions[0].url, 20_000);
  const path = link.replace("https://ops.example", "");
  await server.as("atlas").post({ text: "[SOS: the roof leaks]" });
  await server.stop();
  await server.start(config);
  const press = async (to) => (await server.call(to, {}, "")).status;
  const states = async () => (await server.as("lead").incidents()).incidents.map((each) => each.acknowledgedBy);

  const [, claim] = /token=([\w-]+)/.exec(path);
  const another = Buffer.from(Buffer.from(claim, "base64url").toString().replace("PG1", "PG2")).toString("base64url");
  for (const wrong of [path.replace(claim, another), path.slice(0, -1), "/acknowledge"])
    expect(await press(wrong)).toBe(403);
  expect((await server.call(path)).text).toContain("Acknowledge I1");
  expect(await states()).toEqual([null, null]);
  expect(await press(path)).toEqual(200);
  expect(await press(path)).toEqual(200);
  expect(await states()).toEqual(["lead", null]);

  await server.reload({ ...config, owners: { boss: {} }, agents: { juno: { owner: "boss" } } });
  expect(await press(path)).toBe(403);
  await server.reload(config);
  server.ahead = 25 * HOUR;
  expect(await press(path)).toBe(403);
});
