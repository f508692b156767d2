import { expect, test, vi } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { MINUTE, SECOND } from "../../../protocols/time/duration.ts";
import { EngineHarness, hang, line } from "./harness.ts";

const SOS = "🚨 SOS\n- Issue: the disk is full";
const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);
const post = (harness: EngineHarness, from: string, text: string) =>
  harness.decide((ctx) => postMessage(ctx, from, { text }));
const topicOf = ({ text }) => JSON.stringify(text).match(/disk is full|first|second|third/)?.[0];
const chatMessage = (harness: EngineHarness, ref: string, text: string) => ({
  ...{ type: "message", ref, text, place: { room: "work", direct: false, address: {} } },
  ...{ sender: { account: "2", bot: true }, at: harness.clock.now() },
});
/** Collects, for each commit that has any, how many journal entries have this reason. */
function countPerBatch({ engine }: EngineHarness, wanted: string): number[] {
  const counts: number[] = [];
  engine.onCommit(({ journalEntries }) => {
    const count = journalEntries.filter(({ reason }) => reason === wanted).length;
    if (count > 0) counts.push(count);
  });
  return counts;
}

test("the page for an SOS overtakes the owner's waiting pages, in chat and on the pager", async () => {
  const harness = await new EngineHarness().start({ platforms: ["red"] });
  const { clock, red, pager } = harness;
  const slowly = () => clock.sleep(SECOND);
  red.usual = slowly;
  pager.usual = slowly;
  for (const topic of ["first", "second", "third"]) await post(harness, "juno", `[ESCALATE: the ${topic} question]`);
  await post(harness, "atlas", SOS);
  await clock.advance(10 * SECOND);
  const order = ["first", "disk is full", "second", "third"];
  const direct = red.made("send").filter(({ to }) => to.type === "direct");
  expect({ chat: direct.map(topicOf), pager: pager.calls.map(topicOf) }).toEqual({ chat: order, pager: order });
});

test("an SOS that pages again does not overtake the pager's acknowledgement, which would silence it", async () => {
  const harness = await new EngineHarness().start({ platforms: [] as string[] });
  const { clock, pager } = harness;
  pager.answerNext(clock.sleep(3 * MINUTE));
  await post(harness, "atlas", SOS);
  await harness.decide((ctx) => executeCommandText(ctx, "lead", "/snooze I1 1m"));
  await clock.advance(3 * MINUTE + SECOND);
  expect(pager.calls.map(({ action }) => action)).toEqual(["trigger", "acknowledge", "trigger"]);
});

test.for([
  { page: "is sent", answer: (harness: EngineHarness) => harness.clock.sleep(10), waitedMs: 10 },
  { page: "hangs", answer: hang, waitedMs: 50 },
])("long work and other sends wait $waitedMs ms where the page for an SOS $page", async ({ answer, waitedMs }) => {
  const harness = await new EngineHarness().start({ platforms: ["red"] });
  const { engine, clock, red, pager } = harness;
  const began = clock.elapsed();
  const waited = () => clock.elapsed() - began;
  pager.answerNext(answer(harness));
  const bulk = engine.decide(waited, undefined, "bulk");
  await harness.decide((ctx) => {
    ctx.send({ to: [], about: [], ...line("good morning") });
    postMessage(ctx, "atlas", { text: SOS });
  });
  const read = engine.read(waited);
  await clock.advance(SECOND);
  const sent = red.made("send").find(({ to }) => to.type === "room");
  expect({ page: pager.calls[0].at - began, bulk: await bulk, read: await read, other: sent.at - began }).toEqual({
    page: 0,
    bulk: waitedMs,
    read: waitedMs,
    other: waitedMs,
  });
});

test("an SOS in every batch does not stop long work for ever", async () => {
  const harness = await new EngineHarness().start({ platforms: [] as string[] });
  const { engine, clock, pager } = harness;
  pager.usual = hang;
  let raised = 0;
  const raise = (ctx) => postMessage(ctx, "atlas", { text: `[SOS: fault ${++raised} of host${raised}]` });
  const bulk = engine.decide(() => raised, undefined, "bulk");
  for (const _ of upTo(10)) {
    await harness.decide(raise);
    clock.freeze(10);
  }
  expect(await clock.finish(bulk)).toBe(6);
});

test("large writes are committed one at a time, so that a usual input waits behind only one", async () => {
  const harness = await new EngineHarness().start({ platforms: [] as string[] });
  const { engine, clock, store, disk } = harness;
  store.afterCommit = () => clock.sleep(100);
  disk.commits.length = 0;
  const write = (id: string, text: string) => (ctx) => {
    clock.freeze(5);
    ctx.records.noteTexts.put({ id, text });
  };
  const large = upTo(3).map((i) => engine.decide(write(`large${i}`, "x".repeat(300_000)), undefined, "bulk"));
  await clock.advance(50);
  await clock.finish(Promise.all([engine.decide(write("small", "x")), ...large]));
  const notes = disk.commits.map((writes) => writes.flatMap(([key]) => key.match(/large\d|small/) ?? []));
  expect(notes.filter((ids) => ids.length > 0)).toEqual([["large0"], ["small"], ["large1"], ["large2"]]);
});

test("a backlog of deadlines goes on in small parts", async () => {
  const harness = await new EngineHarness().start({ platforms: [] as string[] });
  await harness.decide((ctx) => {
    for (const i of upTo(170))
      postMessage(ctx, "juno", { text: `@atlas HANDOFF:\n- Task: job ${i}\n- Priority: P4\n- Deadline: in 1 minute` });
  });
  const overdue = countPerBatch(harness, "task.overdue");
  await harness.clock.advance(2 * MINUTE);
  expect({ all: overdue.reduce((a, b) => a + b), largestLaterPart: Math.max(...overdue.slice(1)) }).toEqual({
    all: 170,
    largestLaterPart: 20,
  });
});

test("a batch starts only a few calls, and every queue gets its turn", async () => {
  const harness = new EngineHarness();
  const owners = upTo(20).map((i) => ({ role: "owner", handle: `owner${i}`, accounts: { red: `o${i}` } }));
  const all = new Map([...harness.config().team.owners, ...owners.map((each) => [each.handle, each])]);
  await harness.start({ platforms: ["red"], team: { owners: all } });
  const { engine, red } = harness;
  const callsBefore: number[] = [];
  engine.onCommit(() => callsBefore.push(red.calls.length));
  const signIn = ({ handle }) => line("Sign in", { via: "sign-in", owner: handle, platform: "red" });
  await harness.send(...[...owners, ...owners].map(signIn));
  await harness.clock.advance(SECOND);
  const accounts = owners.map((each) => each.accounts.red);
  expect(red.made("send").map(({ to }) => to.account)).toEqual([...accounts, ...accounts]);
  expect(Math.max(...callsBefore.map((count, i) => count - (callsBefore[i - 1] ?? count)))).toBe(8);
});

test("a flood in chat is stored in order over several batches, each call whole, and a post overtakes it", async () => {
  const harness = await new EngineHarness().start({ platforms: ["red"] });
  const { engine, clock, red, disk } = harness;
  const batches: string[][] = [];
  const seen = new Set<string>();
  engine.onCommit(() => {
    const texts = [...disk.rows].flatMap(([key, json]) => (/^.\/message\//.test(key) ? JSON.parse(json).text : []));
    const added = texts.map((text) => text.slice(0, 3)).filter((name) => !seen.has(name) && seen.add(name));
    if (added.length > 0) batches.push(added.sort());
  });
  const long = (name: string) => chatMessage(harness, name, `${name} ${"word ".repeat(6000)}`);
  const calls = ["a", "b", "c"].map((call) => red.listener.commit([long(`${call}-1`), long(`${call}-2`)], { call }));
  const posted = engine.decide((ctx) => postMessage(ctx, "atlas", { text: "api" }));
  await clock.finish(Promise.all([...calls, posted]));
  expect(batches).toEqual([
    ["a-1", "a-2", "api"],
    ["b-1", "b-2"],
    ["c-1", "c-2"],
  ]);

  const settling: number[] = [];
  engine.onCommit(({ records }) => settling.push(records.messages.size));
  await clock.advance(10 * SECOND);
  expect([...new Set(settling)].filter((count) => count < 6)).toEqual([2, 1, 0]);
});

test("chat events that a flood holds back are refused when the store fails", async () => {
  const harness = await new EngineHarness().start({ platforms: ["red"] });
  harness.store.failing = "commit";
  const text = "word ".repeat(12_000);
  const calls = ["a", "b", "c"].map((ref) => harness.red.listener.commit([chatMessage(harness, ref, text)]));
  const results = await harness.clock.finish(Promise.allSettled(calls));
  expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected", "rejected"]);
});

test("a reload that changes no destination does not sort the waiting messages again, and they still go in order", async () => {
  const harness = await new EngineHarness().start({ platforms: ["red"] });
  const { engine, clock, red } = harness;
  red.answerNext(clock.sleep(SECOND));
  const texts = upTo(30).map((i) => `line ${i}`);
  await harness.send(...texts.map((text) => line(text)));
  const lookUp = vi.fn(() => []);
  Object.defineProperty(red, "budgets", { get: lookUp });
  await clock.finish(engine.reload(harness.config({ platforms: ["red"] })));
  expect(lookUp.mock.calls.length).toBeLessThan(5);
  await clock.advance(2 * SECOND);
  expect(red.posted.join("\n").match(/line \d+/g)).toEqual(texts);
});

test.for([
  { openTasks: 2, isFreeze: true },
  { openTasks: 3000, isFreeze: false },
])("with $openTasks open tasks, is a batch of 3.5 s a freeze: $isFreeze", async ({ openTasks, isFreeze }) => {
  const harness = await new EngineHarness().start({ platforms: [] as string[] });
  await post(harness, "juno", "@vega HANDOFF:\n- Task: renew the cert\n- Priority: P1");
  await post(harness, "juno", "@vega HANDOFF:\n- Task: tidy up\n- Priority: P4");
  await harness.decide(({ records }) => {
    const task = records.tasks.getOpen("T2");
    while (records.tasks.size < openTasks) records.tasks.put({ ...task, id: records.nextId("T") });
  });
  const extended = countPerBatch(harness, "task.clock-extended");
  await harness.decide(() => harness.clock.freeze(3500));
  await harness.clock.advance(SECOND);
  expect(extended).toEqual(isFreeze ? [1] : []);
});
