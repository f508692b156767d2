import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { HOUR, MINUTE, SECOND } from "../../../protocols/time/duration.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { Forwarder } from "../../../src/forwarding/forwarder.ts";
import { RateLimiter } from "../../../src/operations/rate-limiter.ts";
import { createLog } from "../../../src/system/log.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";
import { MemoryStore } from "../../fakes/memory-store.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness } from "./harness.ts";

const write = (harness) => harness.decide((ctx) => postMessage(ctx, "juno", { text: "hello" })).catch(() => undefined);
const chat = (harness, text, account = "2") => ({
  ...{ type: "message", ref: text, text, at: harness.clock.now() },
  ...{ place: { room: "work", direct: false, address: {} }, sender: { account, bot: true } },
});
const direct = (harness) => harness.red.made("send").filter(({ to, ok }) => ok && to.type === "direct");
const minutes = (calls) => calls.map(({ at }) => Math.floor(at / MINUTE));

async function broken(shape = {}, failing = "commit") {
  const harness = await new EngineHarness().start(shape);
  harness.store.failing = failing;
  await write(harness);
  return harness;
}

test("the owner is paged everywhere after a minute, then hourly, and is told of the end", async () => {
  const harness = await broken({ rooms: ["work", "humans"] });
  await harness.clock.advance(1.5 * HOUR);
  harness.store.failing = undefined;
  await harness.clock.advance(10 * MINUTE);

  const down = expect.stringContaining("unable to write to its store for 1 minute. The disk is full.");
  const over = expect.stringContaining("can write to its store again, after 90 minutes");
  expect(minutes(direct(harness))).toEqual([1, 61, 90]);
  expect(direct(harness)).toMatchObject([{ to: { account: "1" }, text: down }, {}, { text: over }]);
  expect(harness.blue.calls).toContainEqual(
    expect.objectContaining({ to: { type: "room", room: "humans" }, text: down }),
  );
  const [first, second] = harness.pager.calls;
  expect(harness.pager.calls).toMatchObject([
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
  const harness = await broken(shape);
  await harness.clock.advance(lasts);
  harness.store.failing = undefined;
  await harness.clock.advance(5 * MINUTE);
  expect({ chat: harness.red.calls, pager: harness.pager.calls }).toEqual({ chat: [], pager: [] });
});

test("a store that fails and works by turns is one outage, whatever the wall clock does", async () => {
  const harness = await new EngineHarness().start();
  for (let turn = 0; turn < 30; turn++) {
    harness.store.failing = "commit";
    await write(harness);
    harness.store.failing = undefined;
    harness.clock.jump(-HOUR);
    await harness.clock.advance(10 * SECOND);
  }
  expect(minutes(direct(harness))).toEqual([1]);
});

test("the page names a member's SOS that was refused, and one that was stored and not yet applied", async () => {
  const harness = await new EngineHarness().start({ team: { secrets: ["a-configured-secret"] } });
  await harness.clock.finish(harness.red.listener.commit([chat(harness, "[SOS: the queue is jammed]")]));
  harness.store.failing = "commit";
  const events = [chat(harness, "[SOS: a-configured-secret leaked]", "3"), chat(harness, "[SOS: forged]", "99")];
  await expect(harness.clock.finish(harness.red.listener.commit(events))).rejects.toThrow("disk is full");
  await harness.clock.advance(MINUTE);
  expect(harness.pager.calls[0].text.split("\n").filter((line) => line.startsWith("•"))).toEqual([
    "• SOS from juno, which could not be stored: “the queue is jammed”",
    "• SOS from atlas or twin, which could not be stored: “(secret) leaked”",
  ]);
});

test("a flood of SOS brings few pages, and does not hide another member's", async () => {
  const harness = await broken();
  for (let i = 1; i <= 120; i++) {
    harness.engine.reportUnstored("juno", `[SOS: retry ${i} failed]`);
    if (i === 31) harness.engine.reportUnstored("vega", "[SOS: payments are down]");
    await harness.clock.advance(10 * SECOND);
  }
  await harness.clock.advance(MINUTE);
  expect(minutes(direct(harness))).toEqual([1, 5, 20]);
  expect(direct(harness)[1].text).toContain("SOS from vega, which could not be stored: “payments are down”");
  expect(direct(harness)[2].text).toContain("“retry 1 failed”, “retry 119 failed”, “retry 120 failed” and 117 more");
});

test("a page that fails is sent again under its key, and holds up no other", async () => {
  const harness = await broken();
  harness.red.answerNext(failure("retry"), failure("retry"));
  await harness.clock.advance(2 * MINUTE);
  expect(harness.red.calls.map(({ ok, attempt }) => ({ ok, attempt }))).toEqual(
    [false, false, true].map((ok) => ({ ok, attempt: harness.red.calls[0].attempt })),
  );
  expect(harness.pager.calls).toMatchObject([{ at: MINUTE }]);
});

test("a leader that cannot reach a shared store pages, though it has lost the lease", async () => {
  const harness = await broken({ shared: true }, "all");
  await harness.clock.advance(2 * MINUTE);
  expect(harness.engine.health().role).toBe("standby");
  harness.store.failing = undefined;
  await harness.clock.advance(MINUTE);
  expect(direct(harness)).toMatchObject([
    { text: expect.stringContaining("Watchbill at http://127.0.0.1:1 has been unable to write") },
    { text: expect.stringContaining("can write to its store again") },
  ]);
});

test.each([
  { leader: "answers", pages: 0 },
  { leader: "is silent", pages: 1 },
])("a standby that has lost the store sends $pages pages while the leader $leader", async ({ leader, pages }) => {
  const { clock, disk, engine: first } = await new EngineHarness().start({ shared: true });
  const standby = new EngineHarness({ clock, disk });
  const store = new MemoryStore(disk, clock, true);
  const answers = async () => leader === "answers";
  const engine = new Engine({
    tables: APPLICATION_TABLES,
    config: standby.config(),
    store,
    clock,
    log: createLog({ level: "silent" }),
    isResponding: answers,
  });
  await clock.finish(engine.start());
  store.failing = "all";
  await clock.advance(3 * MINUTE);
  expect(direct(standby)).toHaveLength(pages);
  expect(standby.red.starts).toHaveLength(pages);

  await clock.finish(first.stop());
  store.failing = undefined;
  await clock.advance(MINUTE);
  expect({ role: engine.health().role, sent: direct(standby).length }).toEqual({ role: "leader", sent: 2 * pages });
});

test("the page names an SOS that the API refused, whether it came directly or through a standby", async () => {
  const harness = await broken();
  harness.engine.config.limits = { postsPerMinute: 60 };
  const forwarder = new Forwarder({ engine: harness.engine, rateLimiter: new RateLimiter() });
  const sos = (caller, issue) => ({ operation: "post", caller, input: { text: `[SOS: ${issue}]` } });
  const refused = { problem: { status: 503 } };
  expect(await forwarder.perform(sos("juno", "the queue is jammed"))).toMatchObject(refused);
  expect(await forwarder.performLocally({ call: sos("vega", "payments are down") })).toMatchObject(refused);
  await harness.clock.advance(MINUTE);
  expect(direct(harness)).toMatchObject([
    { text: expect.stringMatching(/juno.*queue is jammed”\n.*vega.*payments are down/) },
  ]);
});

test.each([
  { outage: "20 seconds", lasts: 20 * SECOND, urgentPages: 1 },
  { outage: "five minutes", lasts: 5 * MINUTE, urgentPages: 3 },
])("an SOS that the API refused at the end of an outage of $outage pages", async ({ lasts, urgentPages }) => {
  const harness = await broken();
  await harness.clock.advance(lasts / 2);
  harness.engine.reportUnstored("juno", "[SOS: need a human]");
  await harness.clock.advance(lasts / 2);
  harness.engine.reportUnstored("juno", "[SOS: need a human] The backups are gone.");
  harness.store.failing = undefined;
  await harness.clock.advance(35 * SECOND);
  const text = expect.stringMatching(/refused an SOS.*\n.*juno.*The backups are gone/);
  expect(direct(harness).at(-1)).toMatchObject({ text });
  expect(harness.pager.calls.at(-1)).toMatchObject({ action: "trigger", urgent: true, text });
  expect(harness.pager.calls.filter(({ urgent }) => urgent)).toHaveLength(urgentPages);
});

test("an SOS that is written in chat during the outage is paged once from memory, and applied once afterwards", async () => {
  const harness = await broken();
  await harness.clock.advance(5 * MINUTE);
  const sos = chat(harness, "[SOS: the queue is jammed]");
  const old = { ...chat(harness, "[SOS: last week's]"), at: sos.at - 7 * 24 * HOUR, editedAt: sos.at };
  for (let tries = 0; tries < 3; tries++) {
    await harness.red.listener.commit([sos, old, chat(harness, "[SOS: forged]", "99")], { read: "lost" });
    await harness.clock.advance(MINUTE);
  }
  expect(minutes(direct(harness))).toEqual([1, 5]);
  expect(direct(harness)[1].text.split("\n").slice(1)).toEqual([
    "• SOS from juno, which could not be stored: “the queue is jammed”",
    expect.stringContaining("In chat, it looks only for an SOS"),
  ]);

  harness.store.failing = undefined;
  await harness.clock.advance(5 * SECOND);
  expect(harness.red.starts.at(-1)).toEqual({});
  await harness.clock.finish(harness.red.listener.commit([sos]));
  await harness.clock.advance(MINUTE);
  const summaries = await harness.decide(({ records }) => [...records.incidents.all()].map(({ summary }) => summary));
  expect({ summaries, bugs: harness.bugs }).toEqual({ summaries: ["SOS from juno: “the queue is jammed”"], bugs: [] });
});

test("the owners are told, once, of a chat that becomes unreadable during the outage", async () => {
  const harness = await broken();
  await harness.clock.advance(5 * MINUTE);
  harness.blue.listener.connection({ up: false, reason: "Too many messages wait.", lasting: true });
  await harness.clock.advance(10 * MINUTE);
  expect(direct(harness).map(({ text }) => text.split("\n").slice(2))).toEqual([
    [],
    ["Chat on blue is unread, so watch it yourself. Too many messages wait."],
  ]);
});
