import { expect, test, vi } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { MINUTE, SECOND } from "../../../protocols/time/duration.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness } from "./harness.ts";

const SOS = "🚨 SOS\n- Issue: the disk is full";
const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);
const isPaged = (harness: EngineHarness) => harness.pager.calls.some(({ text }) => text.includes("the disk is full"));
const handOff = (harness: EngineHarness, count: number, field: string) =>
  harness.decide((ctx) => {
    for (const i of upTo(count))
      postMessage(ctx, "juno", { text: `@atlas HANDOFF:\n- Task: job ${i + 1}\n- ${field}` });
  });

test.for(["read", "bulk input"])("an SOS waits for one slow %s of many, and the rest follow in order", async (kind) => {
  const harness = await new EngineHarness().start();
  const { engine, clock } = harness;
  const steps: { i: number; isPaged: boolean }[] = [];
  const slowStep = (i: number) => () => {
    steps.push({ i, isPaged: isPaged(harness) });
    clock.freeze(30);
    if (i === 0) clock.soon(() => void engine.decide((ctx) => postMessage(ctx, "juno", { text: SOS })));
  };
  const ask = (i: number) =>
    kind === "read" ? engine.read(slowStep(i)) : engine.decide(slowStep(i), undefined, "bulk");
  await clock.finish(Promise.all(upTo(10).map(ask)));
  expect(steps).toEqual(upTo(10).map((i) => ({ i, isPaged: i > 0 })));
});

test("reads and bulk inputs that still wait are refused when the store fails", async () => {
  const harness = await new EngineHarness().start();
  const { engine, clock, store } = harness;
  const slowWrite = ({ records }) => {
    clock.freeze(30);
    return records.nextId("BEAT");
  };
  store.failing = "commit";
  const calls = upTo(3).flatMap(() => [
    engine.decide(slowWrite, undefined, "bulk"),
    engine.read(() => clock.freeze(30)),
  ]);
  const results = await clock.finish(Promise.allSettled(calls));
  // The first read comes before the first commit.
  expect(results.map(({ status }) => status)).toEqual(upTo(6).map((i) => (i === 1 ? "fulfilled" : "rejected")));
});

test("an SOS in chat overtakes a backlog of deadlines, but not its sender's earlier message", async () => {
  const harness = await new EngineHarness().start({ platforms: ["red"] });
  const { engine, clock } = harness;
  await handOff(harness, 250, "Priority: P4\n- Deadline: in 10 minutes");
  await clock.advance(10 * MINUTE - SECOND);
  clock.freeze(SECOND - 1);
  const place = { room: "work", direct: false, address: {} };
  const events = ["[RESOLVED: the disk is full]", SOS].map((text) => ({
    ...{ type: "message", ref: text, place, text },
    ...{ sender: { account: "2", bot: true }, at: clock.now() },
  }));
  await clock.finish(harness.red.listener.commit(events));
  const before = engine.counters.deadlines;
  let firedFirst: number | undefined;
  engine.onCommit(({ journalEntries }) => {
    if (journalEntries.some(({ reason }) => reason === "incident.sos")) firedFirst = engine.counters.deadlines - before;
  });
  clock.freeze(2 * SECOND);
  await clock.advance(MINUTE);
  const open = await harness.decide(({ records }) => [...records.incidents.all()].filter(({ kind }) => kind === "sos"));
  expect(firedFirst).toBeLessThan(250);
  expect(engine.counters.deadlines - before).toBeGreaterThanOrEqual(250);
  expect({ open: open.length, isPaged: isPaged(harness), bugs: harness.bugs }).toEqual({
    open: 1,
    isPaged: true,
    bugs: [],
  });
});

test("a long range is closed a part in each commit, also across a crash, and later tasks stay open", async () => {
  const first = await new EngineHarness().start({ platforms: [] as string[] });
  await handOff(first, 249, "Priority: P4");
  await first.decide((ctx) => postMessage(ctx, "juno", { text: "@atlas HANDOFF:\n- Task: tidy up\n- After: T2" }));
  first.store.afterCommit = () => {
    first.store.failing = "all";
  };
  await first
    .decide((ctx) => {
      executeCommandText(ctx, "lead", "/cancel T2-T999 a runaway");
      postMessage(ctx, "juno", { text: "@atlas HANDOFF:\n- Task: renew the cert" });
    })
    .catch(() => undefined);
  await first.crash();
  const closedRows = () =>
    [...first.disk.rows].filter(([key]) => key.startsWith("c/task/")).map(([, json]) => JSON.parse(json));
  // One by the command and 20 as deadlines. T250 goes with the task that it waits for.
  expect(
    closedRows()
      .map(({ id }) => id)
      .sort(),
  ).toEqual([...upTo(21).map((i) => `T${i + 2}`), "T250"].sort());

  const second = await new EngineHarness(first).start({ platforms: [] as string[] });
  await second.clock.advance(SECOND);
  const left = await second.decide(({ records }) => ({
    open: [...records.tasks.all()].map(({ id }) => id),
    ranges: records.rangeCloses.size,
  }));
  expect(left).toEqual({ open: ["T1", "T251"], ranges: 0 });
  const cancelled = expect.objectContaining({ status: "cancelled", closedBy: "lead", outcome: "a runaway" });
  expect(closedRows()).toEqual(upTo(249).map(() => cancelled));
});

test("a room's backlog of cancelled handoffs is dropped a few at a time, with one fetch for many", async () => {
  const harness = new EngineHarness();
  // Relays are merged only where calls are limited.
  harness.red.budgets = [{ count: 1, perMs: SECOND }];
  await harness.start({ platforms: ["red"] });
  const { clock, red, disk, store } = harness;
  red.answerNext(failure("retry", { retryAfterMs: 10 * SECOND }));
  await harness.decide((ctx) => postMessage(ctx, "juno", { text: "good morning" }));
  await handOff(harness, 301, "Priority: P4");
  await harness.decide((ctx) => executeCommandText(ctx, "lead", "/cancel T3-T301"));
  const get = vi.spyOn(store, "get");
  disk.commits.length = 0;
  await clock.advance(MINUTE);
  const drops = disk.commits.map((writes) => writes.filter(([, json]) => json?.includes("relay.dropped")).length);
  const relayed = red.made("send").flatMap(({ text }) => text.match(/Task: job \d+/g) ?? []);
  expect({ relayed, dropped: drops.reduce((a, b) => a + b) }).toEqual({
    relayed: ["Task: job 1", "Task: job 2"],
    dropped: 299,
  });
  expect(Math.max(...drops)).toBeLessThanOrEqual(100);
  expect(Math.max(...get.mock.calls.map(([keys]) => keys.length))).toBeGreaterThan(10);
});
