import { join } from "node:path";
import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { checkpointFile } from "../../../src/store/checkpoint.ts";
import { createLog } from "../../../src/system/log.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";
import { MemoryStore } from "../../fakes/memory-store.ts";
import { Deployment } from "../../process/harness.ts";
import { EngineHarness } from "../engine/harness.ts";

async function start(harness: EngineHarness, file: string) {
  const { disk, clock } = harness;
  const log = createLog({ level: "info", stream: { write: (line) => harness.logged.push(JSON.parse(line)) } });
  harness.store = new MemoryStore(disk, clock, true);
  harness.engine = new Engine({
    tables: APPLICATION_TABLES,
    config: harness.config(),
    store: harness.store,
    log,
    clock,
    checkpointFile: file,
  });
  await clock.finish(harness.engine.start());
  await clock.advance(4000);
  return harness;
}

const fileFor = async (context) => join((await Deployment.create(context)).directory, "checkpoint");
const handOff = async (harness, title) =>
  Number(
    (
      await harness.decide((ctx) => postMessage(ctx, "juno", { text: `@atlas HANDOFF:\n- Task: ${title}` }))
    ).about[0].slice(1),
  );
const lossPages = (harness) => harness.pager.calls.map(({ text }) => text).filter((text) => text.includes("has lost"));

/** Leaves the disk with these rows, as a Redis that knows of no leader. */
function setBack({ disk }: EngineHarness, rows = []) {
  disk.rows.clear();
  for (const [key, json] of rows) disk.rows.set(key, json);
  disk.lease = undefined;
  disk.term++;
}

test("a store that is emptied under its leader pages once, names the SOS that it lost, and reuses no id", async (context) => {
  const file = await fileFor(context);
  const harness = await start(new EngineHarness(), file);
  await handOff(harness, "renew the cert");
  await harness.decide((ctx) => postMessage(ctx, "juno", { text: "🚨 SOS\n- Issue: the database is down" }));
  setBack(harness);
  await harness.clock.advance(5000);
  expect(lossPages(harness)).toEqual([
    expect.stringMatching(/all of its data.*1 open task and 1 open incident.*I1 .*the database is down/s),
  ]);
  expect(harness.logged).toContainEqual(
    expect.objectContaining({ level: "error", msg: expect.stringContaining("lost data") }),
  );
  expect(await handOff(harness, "tidy the wiki")).toBeGreaterThan(10_001);

  await harness.crash();
  await start(harness, file);
  expect(lossPages(harness)).toHaveLength(1);
});

test("a store that goes back to an earlier state while Watchbill is stopped is noticed at the start", async (context) => {
  const file = await fileFor(context);
  const harness = await start(new EngineHarness(), file);
  await handOff(harness, "renew the cert");
  const earlier = [...harness.disk.rows];
  await handOff(harness, "tidy the wiki");
  await harness.clock.finish(harness.engine.stop());
  setBack(harness, earlier);
  await start(harness, file);
  expect(lossPages(harness)).toEqual([expect.stringContaining("has lost its latest data")]);
  expect(await handOff(harness, "rotate the keys")).toBeGreaterThan(10_002);
});

test("a standby on another machine notices a loss that its leader did not outlive", async (context) => {
  const leader = await start(new EngineHarness(), await fileFor(context));
  const standby = await start(new EngineHarness({ clock: leader.clock, disk: leader.disk }), await fileFor(context));
  await handOff(leader, "renew the cert");
  await leader.clock.advance(1500);
  await handOff(leader, "unseen by the standby");
  await leader.crash();
  setBack(leader);
  await standby.clock.advance(5000);
  expect(lossPages(standby)).toEqual([expect.stringContaining("1 open task")]);
  expect(await handOff(standby, "tidy the wiki")).toBeGreaterThan(10_001);
});

test("a failover that drops a commit which was never confirmed is no loss", async (context) => {
  const leader = await start(new EngineHarness(), await fileFor(context));
  const standby = await start(new EngineHarness({ clock: leader.clock, disk: leader.disk }), await fileFor(context));
  await handOff(leader, "renew the cert");
  const replicated = [...leader.disk.rows];
  const commit = leader.store.commit.bind(leader.store);
  leader.store.commit = async (writes) => {
    await commit(writes);
    throw new Error("no replica has it");
  };
  await expect(handOff(leader, "only on the old primary")).rejects.toThrow();
  await leader.clock.advance(2500);
  await leader.crash();
  setBack(leader, replicated);
  await standby.clock.advance(5000);
  expect(lossPages(standby)).toEqual([]);
  expect(await handOff(standby, "tidy the wiki")).toBe(2);
});

test("a commit that failed, a restart and a checkpoint that cannot be written are no loss", async (context) => {
  const file = join(await fileFor(context), "no/such/folder");
  const harness = await start(new EngineHarness(), file);
  await handOff(harness, "renew the cert");
  harness.store.failing = "commit";
  await expect(handOff(harness, "never stored")).rejects.toThrow("disk is full");
  harness.store.failing = undefined;
  await harness.clock.advance(5000);
  expect(await handOff(harness, "tidy the wiki")).toBe(2);
  expect(harness.logged.filter(({ msg }) => msg.includes("Cannot write the checkpoint"))).toHaveLength(1);
  await harness.crash();
  await start(harness, file);
  expect(lossPages(harness)).toEqual([]);
});

test("a checkpoint belongs to one team on one store, whatever its password", () => {
  const of = (location, team = "acme") => checkpointFile({ location, team }, ".");
  expect(of("redis://:new@cache.test/1?replicas=1")).toBe(of("redis://cache.test/1"));
  expect(of("redis://cache.test/2")).not.toBe(of("redis://cache.test/1"));
  expect(of("redis://cache.test/1", "rival")).not.toBe(of("redis://cache.test/1"));
});
