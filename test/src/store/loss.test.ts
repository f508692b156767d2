import { join } from "node:path";
import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { createLog } from "../../../src/log.ts";
import { checkpointFile } from "../../../src/store/checkpoint.ts";
import { MemoryStore } from "../../fakes/memory-store.ts";
import { Site } from "../../process/harness.ts";
import { Rig } from "../engine/rig.ts";

async function start(rig: Rig, file: string) {
  const { disk, clock } = rig;
  const log = createLog({ level: "info", stream: { write: (line) => rig.logged.push(JSON.parse(line)) } });
  rig.store = new MemoryStore(disk, clock, true);
  rig.engine = new Engine({ config: rig.config(), store: rig.store, log, clock, checkpointFile: file });
  await clock.finish(rig.engine.start());
  await clock.advance(4000);
  return rig;
}

const fileFor = async (context) => join((await Site.create(context)).directory, "checkpoint");
const handOff = async (rig, title) =>
  Number(
    (await rig.decide((ctx) => postMessage(ctx, "juno", { text: `@atlas HANDOFF:\n- Task: ${title}` }))).about[0].slice(
      1,
    ),
  );
const lossPages = (rig) => rig.pager.calls.map(({ text }) => text).filter((text) => text.includes("has lost"));

/** Leaves the disk with these rows, as a Redis that knows of no leader. */
function setBack({ disk }: Rig, rows = []) {
  disk.rows.clear();
  for (const [key, json] of rows) disk.rows.set(key, json);
  disk.lease = undefined;
  disk.term++;
}

test("a store that is emptied under its leader pages once, names the SOS that it lost, and reuses no id", async (context) => {
  const file = await fileFor(context);
  const rig = await start(new Rig(), file);
  await handOff(rig, "renew the cert");
  await rig.decide((ctx) => postMessage(ctx, "juno", { text: "🚨 SOS\n- Issue: the database is down" }));
  setBack(rig);
  await rig.clock.advance(5000);
  expect(lossPages(rig)).toEqual([
    expect.stringMatching(/all of its data.*1 open task and 1 open incident.*I1 .*the database is down/s),
  ]);
  expect(rig.logged).toContainEqual(
    expect.objectContaining({ level: "error", msg: expect.stringContaining("lost data") }),
  );
  expect(await handOff(rig, "tidy the wiki")).toBeGreaterThan(10_001);

  await rig.crash();
  await start(rig, file);
  expect(lossPages(rig)).toHaveLength(1);
});

test("a store that goes back to an earlier state while Watchbill is stopped is noticed at the start", async (context) => {
  const file = await fileFor(context);
  const rig = await start(new Rig(), file);
  await handOff(rig, "renew the cert");
  const earlier = [...rig.disk.rows];
  await handOff(rig, "tidy the wiki");
  await rig.clock.finish(rig.engine.stop());
  setBack(rig, earlier);
  await start(rig, file);
  expect(lossPages(rig)).toEqual([expect.stringContaining("has lost its latest data")]);
  expect(await handOff(rig, "rotate the keys")).toBeGreaterThan(10_002);
});

test("a standby on another machine notices a loss that its leader did not outlive", async (context) => {
  const leader = await start(new Rig(), await fileFor(context));
  const standby = await start(new Rig({ clock: leader.clock, disk: leader.disk }), await fileFor(context));
  await handOff(leader, "renew the cert");
  await leader.clock.advance(1500);
  await handOff(leader, "unseen by the standby");
  await leader.crash();
  setBack(leader);
  await standby.clock.advance(5000);
  expect(lossPages(standby)).toHaveLength(1);
  expect(await handOff(standby, "tidy the wiki")).toBeGreaterThan(10_001);
});

test("a commit that failed, a restart and a checkpoint that cannot be written are no loss", async (context) => {
  const file = join(await fileFor(context), "no/such/folder");
  const rig = await start(new Rig(), file);
  await handOff(rig, "renew the cert");
  rig.store.failing = "commit";
  await expect(handOff(rig, "never stored")).rejects.toThrow("disk is full");
  rig.store.failing = undefined;
  await rig.clock.advance(5000);
  expect(await handOff(rig, "tidy the wiki")).toBe(2);
  expect(rig.logged.filter(({ msg }) => msg.includes("Cannot write the checkpoint"))).toHaveLength(1);
  await rig.crash();
  await start(rig, file);
  expect(lossPages(rig)).toEqual([]);
});

test("a checkpoint belongs to one team on one store, whatever its password", () => {
  const of = (location, team = "acme") => checkpointFile({ location, team }, ".");
  expect(of("redis://:new@cache.test/1?replicas=1")).toBe(of("redis://cache.test/1"));
  expect(of("redis://cache.test/2")).not.toBe(of("redis://cache.test/1"));
  expect(of("redis://cache.test/1", "rival")).not.toBe(of("redis://cache.test/1"));
});
