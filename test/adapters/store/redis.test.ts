import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { LeaseLost } from "../../../adapters/store/port.ts";
import { parseLocation } from "../../../adapters/store/redis/location.ts";
import * as redis from "../../../adapters/store/redis/store.ts";
import { freePort } from "../../fakes/free-port.ts";
import { redisMissing, startRedis, startSentinel } from "../../fakes/redis-server.ts";
import { closing, everything, NODE, refusal, storeContract } from "./contract.ts";

const { openStore, openSnapshot, check } = redis;
const OTHER = { id: "node-b", address: "http://127.0.0.1:8471" };
const LONG = 60_000;
const at = (location) => ({ location, team: "acme" });
const eventually = (attempt) => vi.waitFor(attempt, { timeout: 25_000, interval: 25 });

describe("a location", () => {
  it("names a server, or Sentinels, and never shows a password", () => {
    expect(parseLocation("REDIS://me:p%2Fa@ss@[::1]/3")).toMatchObject({
      name: "REDIS://[::1]/3",
      options: { host: "::1", port: 6379, db: 3, username: "me", password: "p/a@ss" },
    });
    expect(parseLocation("rediss://cache.test:1").options.tls).toEqual({ servername: "cache.test" });
    expect(parseLocation("redis+sentinel://:pw@a,b:2/main/1?sentinelPassword=s+t&replicas=1")).toMatchObject({
      name: "redis+sentinel://a,b:2/main/1",
      replicas: 1,
      options: { name: "main", db: 1, sentinelPassword: "s+t", sentinels: [{ port: 26379 }, { host: "b", port: 2 }] },
    });
  });

  it.each([
    ["redis://:hunter2/x@127.0.0.1:1", "percent-encode"],
    ["redis://:hunter2%@127.0.0.1:1", "percent-encode"],
    ["redis://:hunter2@127.0.0.1:1/main", "cannot be read"],
    ["redis://:hunter2@127.0.0.1:1,127.0.0.1:2", "cannot be read"],
    ["redis+sentinel://:hunter2@127.0.0.1:1", "cannot be read"],
    ["redis://:hunter2@127.0.0.1:1?allowDataLoss=yes", "neither true nor false"],
    ["redis://127.0.0.1:1?password=hunter2", "unknown parameter"],
    ["redis://:hunter2@127.0.0.1:1?ca=/ca.pem", "rediss"],
    ["rediss://:hunter2@127.0.0.1:1?ca=/absent/ca.pem", "/absent/ca.pem"],
  ])("such as %s is refused", (url, words) => {
    expect(() => parseLocation(url)).toThrow(words);
    expect(() => parseLocation(url)).not.toThrow("hunter2");
  });
});

describe.skipIf(redisMissing)("on one Redis", () => {
  let server = null;
  beforeAll(async () => {
    server = await startRedis({ password: "p@ss/word", tls: true });
  });
  afterAll(() => server?.stop());
  const fresh = () => ({ location: server.url, team: randomUUID() });
  const keysOf = ({ team }) => server.call("KEYS", `*${team}*`);
  const lapsed = ({ team }) =>
    eventually(async () => expect(await server.call("EXISTS", `watchbill:{${team}}:lease`)).toBe(0));

  async function pair() {
    const setup = fresh();
    return { setup, a: await closing(openStore(setup)), b: await closing(openStore(setup)) };
  }

  describe("keeps the contract", () => storeContract(redis, fresh));

  it("has one leader, whose address a standby learns", async () => {
    const { a, b } = await pair();
    expect(await Promise.all([a.lease(NODE, LONG), a.lease(NODE, LONG)])).toEqual([{ held: true }, { held: true }]);
    expect(await b.lease(OTHER, LONG)).toEqual({ held: false, leader: NODE });
    await expect(b.commit([["k", "b"]])).rejects.toThrow(LeaseLost);
    await b.close();
    await a.commit([["k", "a"]]);
  });

  it("refuses a stale leader's commit, and keeps the new lease when the stale one closes", async () => {
    const { setup, a, b } = await pair();
    const c = await closing(openStore(setup));
    await c.lease({ ...NODE, id: "node-c" }, 1);
    await lapsed(setup);
    await a.lease(NODE, 1);
    await lapsed(setup);
    await b.lease(OTHER, LONG);
    await c.close();
    await expect(a.commit([["k", "a"]])).rejects.toThrow(LeaseLost);
    expect(await a.lease(NODE, LONG)).toEqual({ held: false, leader: OTHER });
    expect(await everything(b)).toEqual([]);
  });

  it("tells a leader that another has led, even once that one is gone, before it leads again", async () => {
    const { setup, a, b } = await pair();
    await a.lease(NODE, 1);
    await lapsed(setup);
    await b.lease(OTHER, LONG);
    await b.close();
    expect(await a.lease(NODE, LONG)).toEqual({ held: false, leader: OTHER });
    expect(await a.lease(NODE, LONG)).toEqual({ held: true });
    await a.commit([["k", "a"]]);
  });

  it("lets a leader go on if its lease lapsed and nobody took it", async () => {
    const { setup, a } = await pair();
    await a.lease(NODE, 1);
    await lapsed(setup);
    await a.commit([["k", "a"]]);
    expect(await a.lease(NODE, LONG)).toEqual({ held: true });
  });

  it("voids a failed commit that reaches Redis after its sender has read again", async () => {
    let holding = false;
    const { promise: held, resolve: hold } = deferred();
    const proxy = createServer((client) => {
      const upstream = connect(server.port, "127.0.0.1");
      upstream.on("data", (chunk) => client.destroyed || client.write(chunk));
      client.on("end", () => upstream.end());
      client.on("data", (chunk) => {
        if (!holding) return void upstream.write(chunk);
        holding = false;
        client.destroy();
        hold(() => once(upstream.end(chunk), "close"));
      });
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const store = await closing(
      openStore({ ...fresh(), location: server.url.replace(`:${server.port}`, `:${proxy.address().port}`) }),
    );
    await store.lease(NODE, LONG);
    holding = true;
    await refusal(store.commit([["k", "late"]]));
    expect(await eventually(() => everything(store))).toEqual([]);
    await (await held)();
    expect(await everything(store)).toEqual([]);
    await store.commit([["k", "next"]]);
    proxy.close();
  });

  it("keeps teams apart, each in one hash slot, and leaves no snapshot behind", async () => {
    const [one, two] = [await pair(), await pair()];
    for (const { a, setup } of [one, two]) {
      await a.lease(NODE, LONG);
      await a.commit([["k", setup.team]]);
    }
    expect(await one.a.get(["k"])).toEqual([one.setup.team]);
    const snapshot = await openSnapshot(one.setup);
    expect((await keysOf(one.setup)).map((key) => /\{(.*?)\}/.exec(key)[1])).toEqual(Array(7).fill(one.setup.team));
    await snapshot.close();
    expect(await keysOf(one.setup)).toHaveLength(4);
  });

  it("fails a read of a snapshot that has expired", async () => {
    const { setup, a } = await pair();
    await a.lease(NODE, LONG);
    await a.commit([["k", "1"]]);
    const snapshot = await closing(openSnapshot(setup));
    const copied = (await keysOf(setup)).find((key) => /past.*index/.test(key));
    expect(await server.call("PTTL", copied)).toBeGreaterThan(0);
    await server.call("DEL", copied);
    expect(await refusal(everything(snapshot))).toContain("dropped the snapshot");
  });

  it("refuses a newer format untouched, also as a standby that opened before it", async () => {
    const { setup, a } = await pair();
    await server.call("HSET", `watchbill:{${setup.team}}:meta`, "format", 99);
    expect(await refusal(openStore(setup))).toContain("Upgrade");
    expect(await refusal(a.lease(NODE, LONG))).toContain("Upgrade");
    expect(await keysOf(setup)).toHaveLength(1);
  });

  it("names a wrong password, a missing database and a Redis that is not there", async () => {
    const wrong = await refusal(openStore(at(`redis://:hunter2@127.0.0.1:${server.port}`)));
    expect(wrong).toContain("refused the password");
    expect(wrong).not.toContain("hunter2");
    expect(await refusal(openStore(at(`redis://127.0.0.1:${server.port}`)))).toContain("refused the password");
    expect(await refusal(openStore(at(`${server.url}/99`)))).toContain("no database");
    const absent = await check(at(`redis://127.0.0.1:${await freePort()}`));
    expect(absent).toMatchObject([{ status: "fail", cure: expect.stringContaining("ECONNREFUSED") }]);
  });

  it("speaks TLS, only to a certificate that it trusts", async () => {
    const url = server.url.replace("redis", "rediss").replace(`:${server.port}`, `:${server.tlsPort}`);
    expect(await refusal(openStore(at(url)))).toContain("?ca=");
    const { cert, key } = server.pem;
    const store = await closing(openStore(at(`${url}?ca=${cert}&cert=${cert}&key=${key}`)));
    expect(await store.lease(NODE, LONG)).toEqual({ held: true });
  });
});

function deferred() {
  const result = {};
  result.promise = new Promise((resolve) => Object.assign(result, { resolve }));
  return result;
}

describe.skipIf(redisMissing).concurrent("on a Redis of its own", () => {
  async function running({ onTestFinished }, starting) {
    const server = await starting;
    onTestFinished(server.stop);
    return server;
  }
  async function lead({ onTestFinished }, url) {
    const store = await closing(openStore(at(url)), onTestFinished);
    await store.lease(NODE, LONG);
    await store.commit([["a", "1"]]);
    return store;
  }

  it("follows a Sentinel failover, with every commit that a replica confirmed", async (test) => {
    const primary = await running(test, startRedis());
    const replica = await running(test, startRedis({ config: [`replicaof 127.0.0.1 ${primary.port}`] }));
    await eventually(async () => expect(await primary.call("INFO", "replication")).toContain("state=online"));
    expect(await refusal(openStore(at(replica.url)))).toContain("is a replica");
    const sentinel = await running(test, startSentinel(primary));
    const hosts = `127.0.0.1:${await freePort()},127.0.0.1:${sentinel.port}`;
    expect(await refusal(openStore(at(`redis+sentinel://${hosts}/other`)))).toContain("master's name");
    const store = await closing(openStore(at(`redis+sentinel://${hosts}/main?replicas=1`)), test.onTestFinished);
    await store.lease(NODE, LONG);
    await eventually(() => store.commit([["a", "1"]]));
    await eventually(async () =>
      expect(`${await sentinel.call("SENTINEL", "REPLICAS", "main")}`).toContain("status,ok"),
    );
    await primary.kill();
    expect(await eventually(() => store.lease(NODE, LONG))).toEqual({ held: true });
    // Sentinel cuts the new primary's connections once more, as it finishes.
    expect(await eventually(() => everything(store))).toEqual([["a", "1"]]);
    await eventually(async () => expect(await refusal(store.commit([["a", "2"]]))).toContain("0 of the 1 replicas"));
  });

  it("with Sentinel, by default confirms no commit that an online replica lacks, and goes on with none", async (test) => {
    const primary = await running(test, startRedis());
    const replica = await running(test, startRedis({ config: [`replicaof 127.0.0.1 ${primary.port}`] }));
    const sentinel = await running(test, startSentinel(primary));
    const store = await closing(openStore(at(`redis+sentinel://127.0.0.1:${sentinel.port}/main`)), test.onTestFinished);
    await store.lease(NODE, LONG);
    await eventually(async () => expect(await primary.call("INFO", "replication")).toContain("state=online"));
    replica.freeze();
    expect(await refusal(store.commit([["a", "2"]]))).toContain("0 of the 1 replicas");
    await replica.kill();
    await eventually(() => store.commit([["a", "3"]]));
    expect(await everything(store)).toEqual([["a", "3"]]);
  });

  it("reaches Sentinel and its primary with TLS and passwords", async (test) => {
    const primary = await running(test, startRedis({ tls: true, password: "one" }));
    const { cert, key } = primary.pem;
    const tlsPort = await freePort();
    const files = [`tls-cert-file ${cert}`, `tls-key-file ${key}`, `tls-ca-cert-file ${cert}`, "tls-auth-clients no"];
    const config = [`tls-port ${tlsPort}`, "tls-replication yes", ...files, "sentinel auth-pass main one"];
    await running(test, startSentinel({ port: primary.tlsPort }, { password: "two", config }));
    const store = await lead(test, `rediss+sentinel://:one@127.0.0.1:${tlsPort}/main?ca=${cert}&sentinelPassword=two`);
    expect(await store.get(["a"])).toEqual(["1"]);
  });

  it("times out on a frozen Redis, and then reads what became of the commit", async (test) => {
    const server = await running(test, startRedis());
    const store = await lead(test, server.url);
    server.freeze();
    expect(await refusal(store.commit(Object.entries({ a: "2", b: "2" })))).toContain("timed out");
    server.thaw();
    const [a, b = "1"] = await eventually(() => store.get(["a", "b"]));
    expect(a).toBe(b);
    await store.commit([["a", "3"]]);
  });

  it("fails while Redis is dead, sends nothing later, and goes on by itself", async (test) => {
    const server = await running(test, startRedis());
    const store = await lead(test, server.url);
    await server.kill();
    expect(await refusal(store.commit([["b", "2"]]))).toContain("cannot be reached");
    await server.restart();
    await eventually(() => store.commit([["c", "3"]]));
    expect(await everything(store)).toEqual(Object.entries({ a: "1", c: "3" }));
  });

  it("ends the term when Redis comes back without a commit that it confirmed", async (test) => {
    const server = await running(test, startRedis({ config: ["appendonly no", "save 3600 1"] }));
    const store = await lead(test, `${server.url}?allowDataLoss=true`);
    await server.call("SAVE");
    await store.commit([["b", "2"]]);
    await server.restart();
    expect(await eventually(() => store.lease(NODE, LONG))).toEqual({ held: false });
    expect(await store.lease(NODE, LONG)).toEqual({ held: true });
    expect(await everything(store)).toEqual([["a", "1"]]);
  });

  it("commits all or nothing as memory runs out, and can still lead, read and delete", async (test) => {
    const server = await running(test, startRedis({ config: ["maxmemory 4mb"] }));
    const store = await lead(test, server.url);
    const rows = Array.from({ length: 3000 }, (_, i) => [`k/${i}`, "9".repeat(500)]);
    await store.commit(rows);
    await server.call("CONFIG", "SET", "maxmemory", "1");
    expect(await refusal(store.commit(Object.entries({ a: null, b: "2" })))).toContain("out of memory");
    expect(await store.lease(NODE, LONG)).toEqual({ held: true });
    await store.commit(rows.map(([key]) => [key, null]));
    expect(await everything(store)).toEqual([["a", "1"]]);
    await server.call("CONFIG", "SET", "maxmemory", "0");
    await store.commit([["b", "2"]]);
  });

  it("loses no record to volatile-lru when memory is full, and stays fenced without its lease", async (test) => {
    const server = await running(test, startRedis({ config: ["maxmemory-policy volatile-lru"] }));
    expect((await check(at(server.url))).map(({ status }) => status)).toEqual(["ok", "ok"]);
    const store = await lead(test, server.url);
    const snapshot = await closing(openSnapshot(at(server.url)), test.onTestFinished);
    await server.call("CONFIG", "SET", "maxmemory", "1");
    expect(await refusal(store.commit([["b", "2"]]))).toContain("out of memory");
    await server.call("CONFIG", "SET", "maxmemory", "0");
    expect(await refusal(everything(snapshot))).toContain("dropped the snapshot");
    const other = await closing(openStore(at(server.url)), test.onTestFinished);
    expect(await other.lease(OTHER, LONG)).toEqual({ held: true });
    await expect(store.commit([["b", "2"]])).rejects.toThrow(LeaseLost);
    expect(await everything(other)).toEqual([["a", "1"]]);
  });

  const NO_CONFIG = 'rename-command CONFIG ""';
  it.for([
    [["maxmemory-policy allkeys-lru"], "fail", "noeviction"],
    [["maxmemory-policy allkeys-lfu", NO_CONFIG], "fail", "settings of a managed Redis"],
    [["maxmemory-policy volatile-lru", NO_CONFIG], "warn", "appendfsync always"],
    [["appendonly no"], "fail", "appendonly yes"],
    [["appendonly no", "save 60 1"], "fail", "appendonly yes"],
    [["appendonly no", NO_CONFIG], "fail", "allowDataLoss=true"],
    [["appendfsync everysec"], "fail", "appendfsync always"],
    [["appendfsync no"], "fail", "allowDataLoss=true"],
    [[NO_CONFIG], "warn", "appendfsync always"],
  ])("judges %j", async ([config, status, cure], test) => {
    const setup = at((await running(test, startRedis({ config }))).url);
    const faults = (await check(setup)).filter((finding) => finding.status !== "ok");
    expect(faults[0]).toMatchObject({ status, cure: expect.stringContaining(cure) });
    if (status === "fail") expect(await refusal(openStore(setup))).toContain(cure);
    else await lead(test, setup.location);
  });
});
