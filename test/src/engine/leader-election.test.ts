import { expect, test } from "vitest";
import { StoreError } from "../../../adapters/store/port.ts";
import { Unavailable } from "../../../src/store/unavailable.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness, hang, line } from "./harness.ts";

async function pair() {
  const one = await new EngineHarness().start({ shared: true, url: "http://127.0.0.1:1" });
  const two = await new EngineHarness(one).start({ shared: true, url: "http://127.0.0.1:2" });
  return { one, two, clock: one.clock };
}

const roles = (...rigs) => rigs.map((harness) => harness.engine.health().role);

test("a standby connects nothing, takes no input, and knows the leader", async () => {
  const { one, two, clock } = await pair();
  await clock.advance(60_000);
  expect(two.engine.health()).toMatchObject({
    ready: false,
    role: "standby",
    leader: { address: "http://127.0.0.1:1" },
  });
  expect(one.red.starts.length).toEqual(1);
  expect(two.red.starts.length).toEqual(0);
  await expect(two.engine.decide(() => 1)).rejects.toThrow(Unavailable);
  await expect(two.engine.read(() => 1)).rejects.toThrow("standby");
});

test("a leader that is cut off stands down before the standby takes over, cursors and outbox included", async () => {
  const { one, two, clock } = await pair();
  await clock.finish(one.red.listener.commit([], { offset: "7" }));
  one.red.budgets = [{ count: 1, perMs: 60_000 }];
  await one.send(line("sent"), line("waiting"));
  one.store.failing = "all";
  for (let waited = 0; waited < 3500; waited += 50) {
    await clock.advance(50);
    expect(roles(one, two)).not.toEqual(["leader", "leader"]);
  }
  expect(two.engine.health().ready).toBe(true);
  expect(one.red.listener).toEqual(undefined);
  expect(two.red.starts).toEqual([{ offset: "7" }]);
  expect(one.red.posted).toEqual(["sent"]);
  expect(two.red.posted).toEqual(["waiting"]);

  one.store.failing = undefined;
  await clock.advance(1000);
  expect(one.engine.health()).toMatchObject({
    role: "standby",
    store: "ok",
    leader: { address: "http://127.0.0.1:2" },
  });
});

test("a clean stop hands over without waiting for the lease to run out", async () => {
  const { one, two, clock } = await pair();
  await clock.finish(one.engine.stop());
  await clock.advance(500);
  expect(two.engine.health().ready).toBe(true);
});

test("a leader frozen between its commit and its send leaves the send to the next", async () => {
  const { one, two, clock } = await pair();
  one.store.afterCommit = () => {
    clock.freeze(10_000);
    one.store.failing = "commit";
    one.store.lease = () => new Promise(() => {});
  };
  await one.send(line("once")).catch(() => undefined);
  await clock.advance(2000);
  expect(one.red.calls).toEqual([]);
  expect(two.red.posted).toEqual(["once"]);
  expect(two.red.calls.at(-1).attempt.maybeSentSince).toBeDefined();
});

test("a commit that the store fences off makes the node stand by", async () => {
  const { one, clock } = await pair();
  one.disk.lease = { node: { id: "other", address: "http://127.0.0.1:3" }, until: clock.elapsed() + 60_000 };
  await expect(one.send(line("fenced"))).rejects.toThrow(Unavailable);
  expect(roles(one)).toEqual(["standby"]);
  expect(one.red.listener).toEqual(undefined);
  expect(one.red.calls).toEqual([]);
});

test("a lease that lapsed and came back does not bring back stale memory", async () => {
  const harness = await new EngineHarness().start({ shared: true });
  harness.clock.freeze(10_000);
  harness.disk.rows.set("o/counter/T", JSON.stringify({ id: "T", last: 41 }));
  await expect(harness.decide(() => 1)).rejects.toThrow(Unavailable);
  await harness.clock.advance(1000);
  expect(await harness.decide(({ records }) => records.lastNumber("T"))).toBe(41);
});

test("a node that leads again does not take its old failed call for the call that another node has made since", async () => {
  const { one, two, clock } = await pair();
  one.red.answerNext(clock.sleep(100).then(() => failure("retry")));
  await one.send(line("once"));
  // The failure is stored, but the node never hears that it was.
  one.store.afterCommit = () => {
    one.store.afterCommit = undefined;
    one.store.failing = "all";
    throw new StoreError("No answer.");
  };
  two.red.usual = hang;
  await clock.advance(10_000);
  expect(two.red.made("send")).toMatchObject([{ text: "once" }]);
  two.store.failing = "all";
  one.store.failing = undefined;
  await clock.advance(20_000);
  expect(one.red.made("send")).toMatchObject([
    { text: "once", ok: false },
    { text: "once", ok: true, attempt: { maybeSentSince: expect.any(Number) } },
  ]);
});
