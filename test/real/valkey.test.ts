import { describe, expect, test } from "vitest";
import { startRedis, startSentinel } from "../fakes/redis-server.ts";
import { TEAM } from "../process/cluster.ts";
import { Deployment, handoff, until } from "../process/harness.ts";
import { condaProgram } from "./install.ts";

const program = condaProgram("valkey-server", "9.1");

/** A primary, two replicas and a Sentinel that knows both. They go when the test ends. */
async function replicated({ onTestFinished }) {
  const running = async (starting) => {
    const server = await starting;
    onTestFinished(() => server.stop());
    return server;
  };
  const primary = await running(startRedis({ program }));
  const config = [`replicaof 127.0.0.1 ${primary.port}`];
  const replicas = await Promise.all([1, 2].map(() => running(startRedis({ program, config }))));
  await until(async () => (await primary.call("INFO", "replication")).match(/state=online/g).length === 2);
  const sentinel = await running(startSentinel(primary, { program, config: ["sentinel failover-timeout main 5000"] }));
  await until(async () => `${await sentinel.call("SENTINEL", "REPLICAS", "main")}`.match(/status,ok/g).length === 2);
  return {
    primary,
    replicas,
    sentinel,
    store: `redis+sentinel://127.0.0.1:${sentinel.port}/main?replicas=2`,
    primaryPort: async () => Number((await sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main"))[1]),
  };
}

/** Clients that post handoffs through each site until stopped, and retry each under its key until it is acknowledged. */
function postThrough(sites: Deployment[]) {
  const acknowledged = [];
  let sent = 0;
  let going = true;
  const clients = [...sites, ...sites].map(async (deployment) => {
    while (going) {
      const title = `job${sent++}`;
      await until(async () => (await deployment.post("vega", handoff("atlas", title, "P5"), title)).status === 200);
      acknowledged.push(title);
    }
  });
  return {
    more(count: number) {
      const goal = acknowledged.length + count;
      return until(() => acknowledged.length >= goal);
    },
    async stop() {
      going = false;
      await Promise.all(clients);
      return acknowledged;
    },
  };
}

const FAILOVERS = {
  "is killed": async ({ primary, primaryPort }) => {
    await primary.kill();
    await until(async () => (await primaryPort()) !== primary.port);
    await primary.restart();
  },
  "is frozen, and later thawed": async ({ primary, primaryPort }) => {
    primary.freeze();
    await until(async () => (await primaryPort()) !== primary.port);
    primary.thaw();
  },
  "is replaced on an operator's command": async ({ primary, primaryPort, sentinel }) => {
    await sentinel.call("SENTINEL", "FAILOVER", "main");
    await until(async () => (await primaryPort()) !== primary.port);
  },
};

describe.skipIf(!program)("with real Valkey and Sentinel", () => {
  test("doctor passes the store", async (context) => {
    const { store } = await replicated(context);
    const doctor = (await Deployment.create(context, { ...TEAM, store })).spawn(["doctor", "--json"]);
    await doctor.exited;
    const aboutStore = JSON.parse(doctor.stdout).checks.filter(({ what }) => /Redis|Valkey/.test(what));
    expect(new Set(aboutStore.map(({ status }) => status))).toEqual(new Set(["ok"]));
  });

  test.for(Object.keys(FAILOVERS))(
    "when the primary %s, nothing acknowledged is lost or doubled",
    async (how, context) => {
      const valkey = await replicated(context);
      const sites = await Promise.all([1, 2].map(() => Deployment.create(context, { ...TEAM, store: valkey.store })));
      for (const deployment of sites) await deployment.start();
      await sites[0].post("juno", "SOS: the database is down");
      await sites[1].call("/v1/incidents/I1/acknowledge", { as: "lead", body: {} });

      const nextNumber = async (text) => Number((await sites[0].post("vega", text)).body.id.slice(1));
      const first = await nextNumber("starting now");

      const clients = postThrough(sites);
      await clients.more(40);
      await FAILOVERS[how](valkey);
      await until(async () => (await valkey.primary.call("ROLE"))[3] === "connected");
      await clients.more(40);
      const acknowledged = await clients.stop();

      for (const deployment of sites) {
        expect((await deployment.list("tasks")).map(({ title }) => title).sort()).toEqual(acknowledged.toSorted());
        expect((await deployment.list("incidents"))[0]).toMatchObject({ id: "I1", status: "acknowledged" });
      }
      // A handoff that was applied twice would still be one task, so the messages are counted too.
      expect(await nextNumber("that was all")).toBe(first + acknowledged.length + 1);
    },
  );
});
