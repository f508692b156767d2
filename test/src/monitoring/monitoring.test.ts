import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { callMonitor } from "../../../src/adapters.ts";
import { createLog } from "../../../src/log.ts";
import { keepDeadManQuiet } from "../../../src/monitoring/dead-man.ts";
import { Rig } from "../engine/rig.ts";
import { bearer, Site, tokenOf } from "../sign-in/site.ts";

vi.mock("../../../src/adapters.ts", { spy: true });

const HOUR = 3_600_000;

async function start(more = {}) {
  const site = await new Site().start(more);
  onTestFinished(() => site.stop());
  return site;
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
  const site = await start();
  const scrape = async () => {
    const lines = (await site.call("/metrics", bearer("juno"))).text.matchAll(/^(\w\S*) (\S+)$/gm);
    return Object.fromEntries([...lines].map(([, name, value]) => [name.replace("watchbill_", ""), Number(value)]));
  };
  expect((await site.call("/metrics")).status).toBe(401);
  await site.as("juno").post({ text: "@atlas HANDOFF:\n- Task: stop the leak\n- Priority: P1" });
  const before = await scrape();
  site.ahead = 6 * 60_000;
  await site.engine.decide(() => undefined);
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

  site.store.failing = "commit";
  await expect(site.as("juno").post({ text: "hello" })).rejects.toMatchObject({ status: 503 });
  const broken = await scrape();
  expect([broken.ready, broken.tasks_total]).toEqual([0, undefined]);
});

test("the monitor gets a GET", async () => {
  const { heard, url } = await listener();
  expect(await callMonitor(`${url}/ping/abc`, new AbortController().signal)).toEqual({ ok: true });
  expect(heard).toEqual([{ method: "GET", path: "/ping/abc", body: "" }]);
});

async function watched(rig) {
  const calls = [];
  const logged = [];
  const monitor = { outcome: { ok: true }, logged };
  vi.mocked(callMonitor).mockImplementation(async (url) => calls.push(url) && monitor.outcome);
  onTestFinished(() => void vi.mocked(callMonitor).mockReset());
  const log = createLog({ level: "info", stream: { write: (line) => logged.push(JSON.parse(line).msg) } });
  onTestFinished(keepDeadManQuiet(rig.engine, rig.clock, log));
  monitor.set = (url) =>
    rig.clock.finish(rig.engine.reload({ ...rig.config(), deadMan: url && { url, every: 10_000 } }));
  monitor.during = async (seconds) => {
    calls.length = 0;
    await rig.clock.advance(seconds * 1000);
    return calls.join("");
  };
  return monitor;
}

test("the dead-man URL follows reloads, and is called only while Watchbill is healthy", async () => {
  const rig = await new Rig().start();
  const monitor = await watched(rig);
  expect(await monitor.during(30)).toBe("");
  await monitor.set("a");
  expect(await monitor.during(30)).toBe("aaa");
  await monitor.set("b");
  expect(await monitor.during(5)).toBe("b");

  rig.red.listener.connection({ up: false, reason: "gone", lasting: true });
  expect(await monitor.during(10)).toBe("b");
  rig.blue.listener.connection({ up: false, reason: "gone", lasting: true });
  expect(await monitor.during(30)).toBe("");
  rig.blue.listener.connection({ up: true });
  expect(await monitor.during(2)).toBe("b");

  rig.store.failing = "commit";
  expect(await monitor.during(30)).toBe("");
  rig.store.failing = undefined;
  monitor.outcome = { ok: false, kind: "retry", reason: "It is down." };
  expect(await monitor.during(29)).toBe("bbb");
  expect(monitor.logged).toEqual(["Could not call the dead-man URL"]);
  await monitor.set(undefined);
  expect(await monitor.during(30)).toBe("");
});

test("a standby calls the dead-man URL only once it leads", async () => {
  const first = await new Rig().start({ shared: true });
  const monitor = await watched(await new Rig(first).start({ shared: true }));
  await monitor.set("a");
  expect(await monitor.during(30)).toBe("");
  await first.crash();
  expect(await monitor.during(10)).toBe("a");
});

test("a pager's link acknowledges just its incidents as its owner, across a restart, until it expires", async () => {
  const { heard, url } = await listener();
  const owners = { lead: { token: tokenOf("lead"), pagers: [{ type: "ntfy", topic: "pages", url }] } };
  const config = { owners, http: { port: 0, publicUrl: "https://ops.example" } };
  const site = await start(config);
  await site.as("juno").post({ text: "[SOS: the disk is full]" });
  const link = await vi.waitFor(() => JSON.parse(heard[0].body).actions[0].url, 20_000);
  const path = link.replace("https://ops.example", "");
  await site.as("atlas").post({ text: "[SOS: the roof leaks]" });
  await site.stop();
  await site.start(config);
  const press = async (to) => (await site.call(to, {}, "")).status;
  const states = async () => (await site.as("lead").incidents()).incidents.map((each) => each.acknowledgedBy);

  const [, claim] = /token=([\w-]+)/.exec(path);
  const another = Buffer.from(Buffer.from(claim, "base64url").toString().replace("PG1", "PG2")).toString("base64url");
  for (const wrong of [path.replace(claim, another), path.slice(0, -1), "/acknowledge"])
    expect(await press(wrong)).toBe(403);
  expect((await site.call(path)).text).toContain("Acknowledge I1");
  expect(await states()).toEqual([null, null]);
  expect([await press(path), await press(path)]).toEqual([200, 200]);
  expect(await states()).toEqual(["lead", null]);

  await site.reload({ ...config, owners: { boss: {} }, agents: { juno: { owner: "boss" } } });
  expect(await press(path)).toBe(403);
  await site.reload(config);
  site.ahead = 25 * HOUR;
  expect(await press(path)).toBe(403);
});
