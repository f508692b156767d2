import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { HOUR, MINUTE, SECOND } from "../../../protocols/time/duration.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { Forwarder } from "../../../src/forwarding/forwarder.ts";
import { createLog } from "../../../src/log.ts";
import { Allowance } from "../../../src/operations/allowance.ts";
import { MemoryStore } from "../../fakes/memory-store.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { Rig } from "./rig.ts";

const write = (rig) => rig.decide((ctx) => postMessage(ctx, "juno", { text: "hello" })).catch(() => undefined);
const chat = (rig, text, account = "2") => ({
  ...{ type: "message", ref: text, text, at: rig.clock.now() },
  ...{ place: { room: "work", direct: false, address: {} }, sender: { account, bot: true } },
});
const direct = (rig) => rig.red.made("send").filter(({ to, ok }) => ok && to.type === "direct");
const minutes = (calls) => calls.map(({ at }) => Math.floor(at / MINUTE));

async function broken(shape = {}, failing = "commit") {
  const rig = await new Rig().start(shape);
  rig.store.failing = failing;
  await write(rig);
  return rig;
}

test("the owner is paged everywhere after a minute, then hourly, and is told of the end", async () => {
  const rig = await broken({ rooms: ["work", "humans"] });
  await rig.clock.advance(1.5 * HOUR);
  rig.store.failing = undefined;
  await rig.clock.advance(10 * MINUTE);

  const down = expect.stringContaining("unable to write to its store for 1 minute. The disk is full.");
  const over = expect.stringContaining("can write to its store again, after 90 minutes");
  expect(minutes(direct(rig))).toEqual([1, 61, 90]);
  expect(direct(rig)).toMatchObject([{ to: { account: "1" }, text: down }, {}, { text: over }]);
  expect(rig.blue.calls).toContainEqual(expect.objectContaining({ to: { type: "room", room: "humans" }, text: down }));
  const [first, second] = rig.pager.calls;
  expect(rig.pager.calls).toMatchObject([
    { action: "trigger", owner: "lead", urgent: true, text: down },
    { action: "trigger", urgent: true },
    { action: "trigger", urgent: false, text: over },
    { action: "resolve", incidents: first.incidents },
    { action: "resolve", incidents: second.incidents },
  ]);
});

test.each([
  { when: "the store fails for under a minute", shape: {}, lasts: 50 * SECOND },
  { when: "Watchbill only observes", shape: { observe: true }, lasts: 5 * MINUTE },
])("nobody is paged where $when", async ({ shape, lasts }) => {
  const rig = await broken(shape);
  await rig.clock.advance(lasts);
  rig.store.failing = undefined;
  await rig.clock.advance(5 * MINUTE);
  expect({ chat: rig.red.calls, pager: rig.pager.calls }).toEqual({ chat: [], pager: [] });
});

test("a store that fails and works by turns is one outage, whatever the wall clock does", async () => {
  const rig = await new Rig().start();
  for (let turn = 0; turn < 30; turn++) {
    rig.store.failing = "commit";
    await write(rig);
    rig.store.failing = undefined;
    rig.clock.jump(-HOUR);
    await rig.clock.advance(10 * SECOND);
  }
  expect(minutes(direct(rig))).toEqual([1]);
});

test("the page names a member's SOS that was refused, and one that was stored and not yet applied", async () => {
  const rig = await new Rig().start({ team: { secrets: ["a-configured-secret"] } });
  await rig.clock.finish(rig.red.listener.commit([chat(rig, "[SOS: the queue is jammed]")]));
  rig.store.failing = "commit";
  const events = [chat(rig, "[SOS: a-configured-secret leaked]", "3"), chat(rig, "[SOS: forged]", "99")];
  await expect(rig.clock.finish(rig.red.listener.commit(events))).rejects.toThrow("disk is full");
  await rig.clock.advance(MINUTE);
  expect(rig.pager.calls[0].text.split("\n").filter((line) => line.startsWith("•"))).toEqual([
    "• SOS from juno, which could not be stored: “the queue is jammed”",
    "• SOS from atlas or twin, which could not be stored: “(secret) leaked”",
  ]);
});

test("a flood of SOS brings few pages, and does not hide another member's", async () => {
  const rig = await broken();
  for (let i = 1; i <= 120; i++) {
    rig.engine.noteUnstored("juno", `[SOS: retry ${i} failed]`);
    if (i === 31) rig.engine.noteUnstored("vega", "[SOS: payments are down]");
    await rig.clock.advance(10 * SECOND);
  }
  await rig.clock.advance(MINUTE);
  expect(minutes(direct(rig))).toEqual([1, 5, 20]);
  expect(direct(rig)[1].text).toContain("SOS from vega, which could not be stored: “payments are down”");
  expect(direct(rig)[2].text).toContain("“retry 1 failed”, “retry 119 failed”, “retry 120 failed” and 117 more");
});

test("a page that fails is sent again under its key, and holds up no other", async () => {
  const rig = await broken();
  rig.red.answerNext(failure("retry"), failure("retry"));
  await rig.clock.advance(2 * MINUTE);
  expect(rig.red.calls.map(({ ok, attempt }) => ({ ok, attempt }))).toEqual(
    [false, false, true].map((ok) => ({ ok, attempt: rig.red.calls[0].attempt })),
  );
  expect(rig.pager.calls).toMatchObject([{ at: MINUTE }]);
});

test("a leader that cannot reach a shared store pages, though it has lost the lease", async () => {
  const rig = await broken({ shared: true }, "all");
  await rig.clock.advance(2 * MINUTE);
  expect(rig.engine.health().role).toBe("standby");
  rig.store.failing = undefined;
  await rig.clock.advance(MINUTE);
  expect(direct(rig)).toMatchObject([
    { text: expect.stringContaining("Watchbill at http://127.0.0.1:1 has been unable to write") },
    { text: expect.stringContaining("can write to its store again") },
  ]);
});

test.each([
  { leader: "answers", pages: 0 },
  { leader: "is silent", pages: 1 },
])("a standby that has lost the store sends $pages pages while the leader $leader", async ({ leader, pages }) => {
  const { clock, disk, engine: first } = await new Rig().start({ shared: true });
  const standby = new Rig({ clock, disk });
  const store = new MemoryStore(disk, clock, true);
  const answers = async () => leader === "answers";
  const engine = new Engine({ config: standby.config(), store, clock, log: createLog({ level: "silent" }), answers });
  await clock.finish(engine.start());
  store.failing = "all";
  await clock.advance(3 * MINUTE);
  expect(direct(standby)).toHaveLength(pages);

  await clock.finish(first.stop());
  store.failing = undefined;
  await clock.advance(MINUTE);
  expect({ role: engine.health().role, sent: direct(standby).length }).toEqual({ role: "leader", sent: 2 * pages });
});

test("the page names an SOS that the API refused, whether it came directly or through a standby", async () => {
  const rig = await broken();
  rig.engine.config.limits = { postsPerMinute: 60 };
  const forwarder = new Forwarder({ engine: rig.engine, allowance: new Allowance() });
  const sos = (caller, issue) => ({ operation: "post", caller, input: { text: `[SOS: ${issue}]` } });
  const refused = { problem: { status: 503 } };
  expect(await forwarder.perform(sos("juno", "the queue is jammed"))).toMatchObject(refused);
  expect(await forwarder.take({ call: sos("vega", "payments are down") })).toMatchObject(refused);
  await rig.clock.advance(MINUTE);
  expect(direct(rig)).toMatchObject([
    { text: expect.stringMatching(/juno.*queue is jammed”\n.*vega.*payments are down/) },
  ]);
});
