import { expect, test } from "vitest";
import { releaseRelays } from "../../../protocols/conversations/relay.ts";
import { closeThread, readThread } from "../../../protocols/conversations/threads.ts";
import { DEFAULT_RULES } from "../../../protocols/core/rule-defaults.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { listUnread, markRead } from "../../../protocols/messages/read-receipts.ts";
import { explain } from "../../../protocols/reports/explain.ts";
import { DAY, HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { tasks as listTasks } from "../../../src/operations/tasks-and-incidents.ts";
import { EngineHarness } from "../engine/harness.ts";

const shape = (retention = 8 * DAY) => ({ platforms: [], team: { rules: { ...DEFAULT_RULES, retention } } });
const handoff = (title) => `@atlas HANDOFF:\n- Task: ${title}\n- Priority: P5`;
const say = (harness, from, text, more = {}) => harness.decide((ctx) => postMessage(ctx, from, { text, ...more }));
const closedKeys = (harness, table = "") => [...harness.disk.rows.keys()].filter((key) => key.startsWith(`c/${table}`));

const readAll = (harness) =>
  harness.decide((ctx) => {
    for (const mail of [...ctx.records.inbox.all()]) markRead(ctx, mail.to, [mail.message]);
  });

/** Runs on for so many days, restarts, and gives the sweep its turn. */
async function age(harness, days, how = shape()) {
  harness.clock.freeze(days * DAY);
  await harness.clock.advance(MINUTE);
  await harness.crash();
  await harness.start(how);
  await harness.clock.advance(16 * MINUTE);
  expect(harness.bugs).toEqual([]);
}

async function finishTasks(harness, count) {
  const finish = (_, i) =>
    harness.engine.decide((ctx) => {
      const [id] = postMessage(ctx, "juno", { text: handoff(`job${i}`), key: `k${i}` }).about;
      postMessage(ctx, "atlas", { text: `[DONE: ${id}]` });
    });
  await harness.clock.finish(Promise.all(Array.from({ length: count }, finish)));
  await readAll(harness);
}

test("finished work stays for the retention, and then goes without a trace", async () => {
  const harness = await new EngineHarness().start(shape());
  await finishTasks(harness, 3);
  await say(harness, "juno", "what do you think?", { thread: "plan", to: ["atlas"] });
  await harness.decide((ctx) => closeThread(ctx, "juno", "plan"));
  await readAll(harness);
  const all = closedKeys(harness);
  await age(harness, 7);
  expect(closedKeys(harness)).toEqual(all);
  await age(harness, 2);
  expect(closedKeys(harness)).toEqual([]);
  expect(await say(harness, "juno", handoff("next"))).toMatchObject({ about: ["T4"] });
});

test("what is open or unread keeps its messages, receipts, journal and entries, until it too has had its time", async () => {
  const harness = await new EngineHarness().start(shape());
  await say(harness, "juno", handoff("still open"));
  await say(harness, "juno", "what do you think?", { thread: "plan", to: ["atlas"] });
  await say(harness, "juno", "🚨 SOS\n- Issue: the database is down");
  await readAll(harness);
  const half = await say(harness, "juno", "for both of you", { to: ["atlas", "vega"] });
  await harness.decide((ctx) => markRead(ctx, "atlas", [half.id]));
  const held = closedKeys(harness);
  const idle = await say(harness, "vega", "nothing in particular", { room: "side" });

  await age(harness, 30);
  expect(closedKeys(harness)).toEqual(expect.arrayContaining(held));
  expect(await harness.decide(({ records }) => records.messages.get(idle.id))).toBeUndefined();
  const seen = await harness.decide((ctx) => [
    listUnread(ctx, "vega", { limit: 1 }).messages[0].text,
    readThread(ctx, "juno", "plan", { limit: 9 }).messages[0].text,
    explain(ctx, "lead", "T1").entries[0].message,
  ]);
  expect(seen).toEqual(["for both of you", "what do you think?", "M1"]);

  await say(harness, "atlas", "[DONE: T1]");
  await readAll(harness);
  await age(harness, 7);
  expect(
    await harness.decide((ctx) => ctx.records.messages.get(explain(ctx, "lead", "T1").entries[0].message).id),
  ).toBe("M1");
  await age(harness, 2);
  expect(closedKeys(harness).filter((key) => /T0*1\b|M0*[14]$/.test(key))).toEqual([]);
});

test("a short retention does not let a retry through, and a damaged row holds up nothing", async () => {
  const harness = await new EngineHarness().start(shape(MINUTE));
  harness.disk.rows.set("c/message/M0000000000", "{oops");
  await say(harness, "juno", "hello", { key: "k" });
  await age(harness, HOUR / DAY, shape(MINUTE));
  expect(closedKeys(harness, "message")).toEqual(["c/message/M0000000000"]);
  expect(await say(harness, "juno", "hello", { key: "k" })).toMatchObject({ id: "M1", repeat: true });
});

test("it works in small commits, goes on after a restart from where it was, and leaves listing one read", async () => {
  const harness = await new EngineHarness().start(shape());
  await finishTasks(harness, 450);
  harness.clock.freeze(9 * DAY);
  const before = harness.disk.commits.length;
  harness.store.afterCommit = (writes) => {
    if (writes.some(([key]) => key.startsWith("c/message/"))) harness.store.failing = "all";
  };
  await harness.clock.advance(16 * MINUTE);
  expect(closedKeys(harness, "task/").length).toEqual(0);
  expect(closedKeys(harness, "message/").length > 0).toEqual(true);

  await harness.crash();
  await harness.start(shape());
  const ranges = [];
  const range = harness.store.range.bind(harness.store);
  harness.store.range = (wanted) => ranges.push(wanted) && range(wanted);
  await harness.clock.advance(16 * MINUTE);
  expect(ranges[0]).toMatchObject({ prefix: "c/message/", after: "c/message/M0000000200" });
  expect(closedKeys(harness)).toEqual([]);
  expect(Math.max(...harness.disk.commits.slice(before).map((writes) => writes.length))).toBeLessThanOrEqual(201);

  await finishTasks(harness, 1);
  ranges.length = 0;
  const listing = listTasks.run(harness, "lead", { limit: 10 });
  expect(await harness.clock.finish(listing)).toMatchObject({
    tasks: [{ id: "T451" }],
    next: null,
  });
  expect(ranges).toHaveLength(1);
});

test.each(["while it runs", "while it is stopped"])(
  "a clock that jumps a year ahead %s removes nothing",
  async (when) => {
    const harness = await new EngineHarness().start(shape());
    await age(harness, 9);
    await finishTasks(harness, 3);
    const all = closedKeys(harness);
    const setClock = async (ms) => {
      if (when === "while it is stopped") await harness.crash();
      harness.clock.jump(ms);
      if (when === "while it is stopped") await harness.start(shape());
    };
    await setClock(365 * DAY);
    await harness.clock.advance(2 * HOUR);
    await age(harness, 3);
    expect(closedKeys(harness)).toEqual(expect.arrayContaining(all));
    await setClock(-365 * DAY);
    await age(harness, 3);
    expect(closedKeys(harness)).toEqual(expect.arrayContaining(all));
    await age(harness, 3);
    expect(closedKeys(harness, "task/")).toEqual([]);
  },
);

test("work that was finished under a clock a year behind is kept for its whole retention", async () => {
  const harness = await new EngineHarness().start(shape());
  await age(harness, 9);
  harness.clock.jump(-365 * DAY);
  await finishTasks(harness, 1);
  await harness.clock.advance(1000);
  await harness.crash();
  harness.clock.jump(365 * DAY);
  await harness.start(shape());
  await age(harness, 7);
  expect(closedKeys(harness, "task/")).toEqual(["c/task/T0000000001"]);
});

test("a long downtime delays removals only until the clock has stood for a retention", async () => {
  const harness = await new EngineHarness().start(shape());
  await age(harness, 9);
  await harness.crash();
  harness.clock.jump(100 * DAY);
  await harness.start(shape());
  await finishTasks(harness, 1);
  await age(harness, 8);
  await age(harness, 8);
  expect(closedKeys(harness, "task/")).toEqual([]);
});

test("a damaged closed record stays, keeps what it holds, and is shown to the owner once", async () => {
  const harness = await new EngineHarness().start(shape());
  await finishTasks(harness, 2);
  const key = "c/task/T0000000001";
  harness.disk.rows.set(key, harness.disk.rows.get(key).replace('"P5"', "7"));
  await age(harness, 9);
  await age(harness, 2);
  expect(closedKeys(harness, "task/")).toEqual([key]);
  expect(closedKeys(harness, "journal/T")).toEqual(closedKeys(harness, "journal/T1/"));
  expect(closedKeys(harness, "journal/T1/")).toHaveLength(2);
  const incidents = await harness.decide(({ records }) => [...records.incidents.all()]);
  expect(incidents).toMatchObject([{ summary: expect.stringContaining(key), paged: ["lead"] }]);
});

test("a message whose relay is held by a pause outlives the retention, and is relayed afterwards", async () => {
  const relayed = { team: shape().team };
  const harness = await new EngineHarness().start(relayed);
  await harness.decide(({ records, now }) => records.pauses.put({ id: "*", by: "lead", at: now }));
  await say(harness, "juno", "the pears are ripe");
  await age(harness, 9, relayed);
  expect(harness.red.calls.map(({ text }) => text).join()).not.toContain("pears");
  await harness.decide((ctx) => {
    ctx.records.pauses.remove("*");
    releaseRelays(ctx);
  });
  await harness.clock.advance(MINUTE);
  expect(harness.red.calls.map(({ text }) => text).join()).toContain("the pears are ripe");
});
