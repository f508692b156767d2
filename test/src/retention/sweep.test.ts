import { expect, test } from "vitest";
import { closeThread, readThread } from "../../../protocols/conversations/threads.ts";
import { DEFAULT_RULES } from "../../../protocols/core/rule-defaults.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { listUnread, markRead } from "../../../protocols/messages/read-receipts.ts";
import { explain } from "../../../protocols/reports/explain.ts";
import { DAY, HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { listPage } from "../../../src/operations/listing.ts";
import { Rig } from "../engine/rig.ts";

const shape = (retention = 8 * DAY) => ({ platforms: [], team: { rules: { ...DEFAULT_RULES, retention } } });
const handoff = (title) => `@atlas HANDOFF:\n- Task: ${title}\n- Priority: P5`;
const say = (rig, from, text, more = {}) => rig.decide((ctx) => postMessage(ctx, from, { text, ...more }));
const closedKeys = (rig, table = "") => [...rig.disk.rows.keys()].filter((key) => key.startsWith(`c/${table}`));

const readAll = (rig) =>
  rig.decide((ctx) => {
    for (const mail of [...ctx.records.inbox.all()]) markRead(ctx, mail.to, [mail.message]);
  });

/** Runs on for so many days, restarts, and gives the sweep its turn. */
async function age(rig, days, how = shape()) {
  rig.clock.freeze(days * DAY);
  await rig.clock.advance(MINUTE);
  await rig.crash();
  await rig.start(how);
  await rig.clock.advance(16 * MINUTE);
  expect(rig.bugs).toEqual([]);
}

async function finishTasks(rig, count) {
  const finish = (_, i) =>
    rig.engine.decide((ctx) => {
      const [id] = postMessage(ctx, "juno", { text: handoff(`job${i}`), key: `k${i}` }).about;
      postMessage(ctx, "atlas", { text: `[DONE: ${id}]` });
    });
  await rig.clock.finish(Promise.all(Array.from({ length: count }, finish)));
  await readAll(rig);
}

test("finished work stays for the retention, and then goes without a trace", async () => {
  const rig = await new Rig().start(shape());
  await finishTasks(rig, 3);
  await say(rig, "juno", "what do you think?", { thread: "plan", to: ["atlas"] });
  await rig.decide((ctx) => closeThread(ctx, "juno", "plan"));
  await readAll(rig);
  const all = closedKeys(rig);
  await age(rig, 7);
  expect(closedKeys(rig)).toEqual(all);
  await age(rig, 2);
  expect(closedKeys(rig)).toEqual([]);
  expect(await say(rig, "juno", handoff("next"))).toMatchObject({ about: ["T4"] });
});

test("what is open or unread keeps its messages, receipts, journal and entries, until it too has had its time", async () => {
  const rig = await new Rig().start(shape());
  await say(rig, "juno", handoff("still open"));
  await say(rig, "juno", "what do you think?", { thread: "plan", to: ["atlas"] });
  await say(rig, "juno", "🚨 SOS\n- Issue: the database is down");
  await readAll(rig);
  const half = await say(rig, "juno", "for both of you", { to: ["atlas", "vega"] });
  await rig.decide((ctx) => markRead(ctx, "atlas", [half.id]));
  const held = closedKeys(rig);
  const idle = await say(rig, "vega", "nothing in particular", { room: "side" });

  await age(rig, 30);
  expect(closedKeys(rig)).toEqual(expect.arrayContaining(held));
  expect(await rig.decide(({ records }) => records.messages.get(idle.id))).toBeUndefined();
  const seen = await rig.decide((ctx) => [
    listUnread(ctx, "vega", { limit: 1 }).messages[0].text,
    readThread(ctx, "juno", "plan", { limit: 9 }).messages[0].text,
    explain(ctx, "lead", "T1").entries[0].message,
  ]);
  expect(seen).toEqual(["for both of you", "what do you think?", "M1"]);

  await say(rig, "atlas", "[DONE: T1]");
  await readAll(rig);
  await age(rig, 7);
  expect(await rig.decide((ctx) => ctx.records.messages.get(explain(ctx, "lead", "T1").entries[0].message).id)).toBe(
    "M1",
  );
  await age(rig, 2);
  expect(closedKeys(rig).filter((key) => /T0*1\b|M0*[14]$/.test(key))).toEqual([]);
});

test("a short retention does not let a retry through, and a damaged row holds up nothing", async () => {
  const rig = await new Rig().start(shape(MINUTE));
  rig.disk.rows.set("c/message/M0000000000", "{oops");
  await say(rig, "juno", "hello", { key: "k" });
  await age(rig, HOUR / DAY, shape(MINUTE));
  expect(closedKeys(rig, "message")).toEqual(["c/message/M0000000000"]);
  expect(await say(rig, "juno", "hello", { key: "k" })).toMatchObject({ id: "M1", repeat: true });
});

test("it works in small commits, goes on after a restart from where it was, and leaves listing one read", async () => {
  const rig = await new Rig().start(shape());
  await finishTasks(rig, 450);
  rig.clock.freeze(9 * DAY);
  const before = rig.disk.commits.length;
  rig.store.afterCommit = (writes) => {
    if (writes.some(([key]) => key.startsWith("c/message/"))) rig.store.failing = "all";
  };
  await rig.clock.advance(16 * MINUTE);
  expect([closedKeys(rig, "task/").length, closedKeys(rig, "message/").length > 0]).toEqual([0, true]);

  await rig.crash();
  await rig.start(shape());
  const ranges = [];
  const range = rig.store.range.bind(rig.store);
  rig.store.range = (wanted) => ranges.push(wanted) && range(wanted);
  await rig.clock.advance(16 * MINUTE);
  expect(ranges[0]).toMatchObject({ prefix: "c/message/", after: "c/message/M0000000200" });
  expect(closedKeys(rig)).toEqual([]);
  expect(Math.max(...rig.disk.commits.slice(before).map((writes) => writes.length))).toBeLessThanOrEqual(201);

  await finishTasks(rig, 1);
  ranges.length = 0;
  const list = ({ records }, store) => listPage(records.tasks, store, { limit: 10, group: "all" });
  expect(await rig.clock.finish(rig.engine.read(list))).toMatchObject({ records: [{ id: "T451" }], next: null });
  expect(ranges).toHaveLength(1);
});

test.each(["while it runs", "while it is stopped"])(
  "a clock that jumps a year ahead %s removes nothing",
  async (when) => {
    const rig = await new Rig().start(shape());
    await age(rig, 9);
    await finishTasks(rig, 3);
    const all = closedKeys(rig);
    const setClock = async (ms) => {
      if (when === "while it is stopped") await rig.crash();
      rig.clock.jump(ms);
      if (when === "while it is stopped") await rig.start(shape());
    };
    await setClock(365 * DAY);
    await rig.clock.advance(2 * HOUR);
    await age(rig, 3);
    expect(closedKeys(rig)).toEqual(expect.arrayContaining(all));
    await setClock(-365 * DAY);
    await age(rig, 3);
    expect(closedKeys(rig)).toEqual(expect.arrayContaining(all));
    await age(rig, 3);
    expect(closedKeys(rig, "task/")).toEqual([]);
  },
);

test("work that was finished under a clock a year behind is kept for its whole retention", async () => {
  const rig = await new Rig().start(shape());
  await age(rig, 9);
  rig.clock.jump(-365 * DAY);
  await finishTasks(rig, 1);
  await rig.clock.advance(1000);
  await rig.crash();
  rig.clock.jump(365 * DAY);
  await rig.start(shape());
  await age(rig, 7);
  expect(closedKeys(rig, "task/")).toEqual(["c/task/T0000000001"]);
});

test("a long downtime delays removals only until the clock has stood for a retention", async () => {
  const rig = await new Rig().start(shape());
  await age(rig, 9);
  await rig.crash();
  rig.clock.jump(100 * DAY);
  await rig.start(shape());
  await finishTasks(rig, 1);
  await age(rig, 8);
  await age(rig, 8);
  expect(closedKeys(rig, "task/")).toEqual([]);
});

test("a damaged closed record stays, keeps what it holds, and is shown to the owner once", async () => {
  const rig = await new Rig().start(shape());
  await finishTasks(rig, 2);
  const key = "c/task/T0000000001";
  rig.disk.rows.set(key, rig.disk.rows.get(key).replace('"P5"', "7"));
  await age(rig, 9);
  await age(rig, 2);
  expect(closedKeys(rig, "task/")).toEqual([key]);
  expect(closedKeys(rig, "journal/T")).toEqual(closedKeys(rig, "journal/T1/"));
  expect(closedKeys(rig, "journal/T1/")).toHaveLength(2);
  const incidents = await rig.decide(({ records }) => [...records.incidents.all()]);
  expect(incidents).toMatchObject([{ summary: expect.stringContaining(key), paged: ["lead"] }]);
});
