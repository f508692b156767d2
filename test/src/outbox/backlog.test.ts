import { describe, expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { dismissAll } from "../../../src/operations/undeliverable.ts";
import { MOST_IN_MEMORY } from "../../../src/outbox/overflow.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { handoff } from "../../scenarios/scenario.ts";
import { EngineHarness, line } from "../engine/harness.ts";

const MINUTE = 60_000;
const TELEGRAM = [
  { count: 1, perMs: 1000 },
  { count: 20, perMs: MINUTE },
];
const REVOKED = failure("permanent", { unauthorized: true });
const say = (harness, from, ...texts) => harness.decide((ctx) => texts.map((text) => postMessage(ctx, from, { text })));
const numbered = (count, make) => Array.from({ length: count }, (_, i) => make(i + 1));
const inRoom = (harness) =>
  harness.red.made("send").filter(({ ok, to, message }) => ok && to.room === "work" && !message.silent);
const texts = (harness) => inRoom(harness).map(({ text }) => text);

/** `atlas` has no inbox, and is only on red. */
async function start() {
  const harness = new EngineHarness();
  const { agents } = harness.config().team;
  agents.set("atlas", { ...agents.get("atlas"), hasToken: false });
  agents.delete("twin");
  await harness.start({ team: { agents } });
  return harness;
}

describe("a destination that asks for an hour's wait", () => {
  const TOO_MANY = failure("retry", { reason: "It answered 429.", retryAfterMs: 60 * MINUTE });

  test("has its pages listed as delayed after 30 s, and gets them a minute after it asked", async () => {
    const harness = await start();
    harness.pager.answerNext(TOO_MANY);
    await say(harness, "juno", "[SOS: the disk is full]");
    await say(harness, "vega", "[ESCALATE: who pays]");
    await harness.clock.advance(30_000);
    expect(await harness.undeliverable()).toMatchObject([
      { about: expect.arrayContaining(["I1"]), reason: expect.stringMatching(/429.*delayed/) },
      { about: expect.arrayContaining(["I2"]), reason: expect.stringMatching(/429.*delayed/) },
    ]);
    await harness.clock.advance(30_000);
    expect(harness.pager.calls.filter(({ ok }) => ok)).toMatchObject([
      { incidents: ["I1"], at: MINUTE },
      { incidents: ["I2"], at: MINUTE },
    ]);
    expect(await harness.undeliverable()).toEqual([]);
  });

  test("and keeps asking is tried once a minute, while its only owner is mentioned in the mirror after 10 s", async () => {
    const harness = new EngineHarness();
    const owners = new Map([["lead", { role: "owner", handle: "lead", accounts: {}, hasPager: true }]]);
    await harness.start({ rooms: ["work", "humans"], team: { owners } });
    harness.pager.usual = () => TOO_MANY;
    await say(harness, "juno", "[SOS: the disk is full]");
    await harness.clock.advance(90_000);
    await say(harness, "vega", "[SOS: payments time out]");
    await harness.clock.advance(3 * MINUTE);
    expect(harness.red.made("send").filter(({ text }) => text.includes("this page is here"))).toMatchObject([
      { at: 10_000, text: expect.stringContaining("disk is full") },
      { at: 100_000, text: expect.stringContaining("payments time out") },
    ]);
    expect(harness.pager.calls.map(({ at }) => at / MINUTE)).toEqual([0, 1, 2, 3, 4]);
  });

  test("is left alone by ordinary lines, which are listed after five minutes", async () => {
    const harness = await start();
    harness.red.answerNext(TOO_MANY);
    await harness.send(line("a"), line("b"));
    await harness.clock.advance(5 * MINUTE);
    expect(await harness.undeliverable()).toMatchObject([{ text: "a" }, { text: "b" }]);
    await harness.clock.advance(55 * MINUTE);
    expect(harness.red.calls.map(({ text, at }) => `${text} ${at / MINUTE}`)).toEqual(["a 0", "a 60", "b 60"]);
  });
});

describe("an owner who cannot be reached", () => {
  async function twoOwners(accounts, shape) {
    const harness = new EngineHarness();
    const owners = new Map([
      ["lead", { role: "owner", handle: "lead", accounts, hasPager: true }],
      ["deputy", { role: "owner", handle: "deputy", accounts: { blue: "b2" }, hasPager: false }],
    ]);
    return harness.start({ team: { owners, ...shape } });
  }
  const toDeputy = (harness) => harness.blue.made("send").filter(({ to }) => to.account === "b2");

  test("by any way at all has the page go to the other owners, though it is not urgent", async () => {
    const harness = await twoOwners({ red: "1" }, {});
    harness.red.usual = harness.pager.usual = () => failure("permanent");
    harness.blue.usual = ({ to }) => to?.type === "room" && failure("permanent");
    await say(harness, "juno", "[ESCALATE: who pays]");
    await harness.clock.advance(MINUTE);
    expect(toDeputy(harness)).toMatchObject([
      { text: expect.stringMatching(/since lead cannot be reached.*who pays/) },
    ]);
  });

  test("by its pager, in a team with no chat room, has the page go to the others after 10 s", async () => {
    const harness = await twoOwners({}, { rooms: new Map([["work", { name: "work", mirror: false, platforms: [] }]]) });
    harness.pager.usual = () => failure("retry", { retryAfterMs: 60 * MINUTE });
    await say(harness, "juno", "[SOS: the disk is full]");
    await harness.clock.advance(MINUTE);
    expect(toDeputy(harness)).toMatchObject([{ at: 10_000, text: expect.stringContaining("disk is full") }]);
  });
});

test("a clock that is set back does not delay a page's other way", async () => {
  const harness = await new EngineHarness().start({ rooms: ["work", "humans"] });
  harness.red.usual = harness.blue.usual = ({ to }) => to?.type === "direct" && failure("retry");
  await say(harness, "juno", "[SOS: the disk is full]");
  harness.clock.jump(-60 * MINUTE);
  await harness.clock.advance(10_000);
  expect(harness.red.posted).toContainEqual(expect.stringContaining("this page is here"));
});

describe("after an outage", () => {
  test.each([
    ["no answer", failure("retry")],
    ["a revoked token", REVOKED],
  ])("with %s, a new P1 goes first and 800 stale relays become one line", async (_, outcome) => {
    const harness = await start();
    harness.red.budgets = TELEGRAM;
    harness.red.usual = () => outcome;
    await say(harness, "juno", ...numbered(400, (i) => handoff("vega", `job ${i}`, "P3")));
    await harness.clock.advance(2 * MINUTE);
    await say(harness, "vega", ...numbered(400, (i) => `[DONE: T${i}]`));
    await say(harness, "juno", "Lunch is at noon.");
    await harness.clock.advance(2 * MINUTE);
    harness.red.usual = () => undefined;
    await say(harness, "juno", handoff("atlas", "stop the leak", "P1"));
    await harness.clock.advance(2 * MINUTE);
    expect(texts(harness)[0]).toContain("stop the leak");
    expect(texts(harness).slice(1).sort()).toEqual([
      expect.stringContaining("Lunch"),
      expect.stringMatching(/Left out here: 800 delayed messages .*between T1 and T400/),
    ]);
    expect(harness.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 0 });
  });

  test("the first page that gets through lets a P1 go at once, whatever the failed tries", async () => {
    const harness = await start();
    harness.red.budgets = [{ count: 5, perMs: 10 * MINUTE }];
    harness.red.usual = () => failure("retry");
    await say(harness, "juno", handoff("atlas", "stop the leak", "P1"), "[ESCALATE: who pays]");
    await harness.clock.advance(2 * MINUTE);
    harness.red.usual = () => undefined;
    await harness.clock.advance(10_000);
    expect(texts(harness)).toContainEqual(expect.stringContaining("stop the leak"));
  });

  test("a P2 passes the talk that waited, none of which is lost", async () => {
    const harness = await start();
    harness.red.budgets = TELEGRAM;
    harness.red.usual = () => failure("retry");
    await harness.send(...numbered(60, (i) => line(`talk ${i}`, {}, { kind: "notice" })));
    await say(harness, "juno", handoff("atlas", "rotate the keys"));
    await harness.clock.advance(2 * MINUTE);
    harness.red.usual = () => undefined;
    await harness.clock.advance(6 * MINUTE);
    expect(texts(harness).findIndex((text) => text.includes("rotate the keys"))).toBeLessThan(2);
    expect(texts(harness).filter((text) => text.startsWith("talk"))).toEqual(numbered(60, (i) => `talk ${i}`));
  });
});

describe("the order of one task", () => {
  const lastWord = (harness) => texts(harness).findLast((text) => /T1|stop the leak/.test(text));

  test("holds where the handoff keeps failing and has stepped aside", async () => {
    const harness = await start();
    harness.red.usual = ({ text }) => text?.includes("HANDOFF") && failure("retry");
    await say(harness, "juno", handoff("atlas", "stop the leak", "P1"));
    await harness.clock.advance(40_000);
    await say(harness, "atlas", "[DONE: T1]", "Lunch is at noon.");
    await harness.clock.advance(1000);
    expect(texts(harness)).toEqual([expect.stringContaining("Lunch")]);
    harness.red.usual = () => undefined;
    await harness.clock.advance(MINUTE);
    expect(texts(harness).slice(1)).toEqual([expect.stringContaining("HANDOFF"), expect.stringContaining("DONE")]);
  });

  test("holds where the later message is urgent, and takes the handoff past the queue", async () => {
    const harness = await start();
    harness.red.budgets = TELEGRAM;
    await harness.send(...numbered(30, (i) => line(`talk ${i}`, {}, { kind: "notice" })));
    await say(harness, "juno", handoff("atlas", "stop the leak"));
    await harness.send(line("drop T1", { urgent: true }, { kind: "notice", to: ["atlas"], about: ["T1"] }));
    await harness.clock.advance(2000);
    expect(texts(harness)).toEqual(["talk 1", expect.stringContaining("HANDOFF"), "drop T1"]);
  });

  test("is mended where an owner retries the handoff after its CANCEL was delivered", async () => {
    const harness = await start();
    harness.red.usual = ({ text }) => text?.includes("HANDOFF") && failure("permanent");
    await say(harness, "juno", handoff("atlas", "stop the leak"));
    await harness.clock.advance(1000);
    await say(harness, "juno", "[CANCEL: T1]");
    harness.red.usual = () => undefined;
    await harness.clock.finish(harness.engine.retry((await harness.undeliverable())[0].id));
    await harness.clock.advance(1000);
    expect(lastWord(harness)).toMatch(/@atlas .*T1.*has been cancelled, so do not work on it/);
  });
});

describe("past the limit of memory", () => {
  const COUNT = MOST_IN_MEMORY + 700;
  const lines = numbered(COUNT, (i) => `line ${i}.`);
  const inMemory = (harness) => [...harness.disk.rows.keys()].filter((key) => key.startsWith("o/delivery/")).length;
  const overflowPages = (harness) =>
    harness.pager.calls.map(({ action, text }) => `${action} ${text.includes("More than 5000")}`);

  test("messages wait in the store, the owner is paged once, and all arrive in order after a restart", async () => {
    const harness = await start();
    harness.red.usual = () => failure("retry");
    await harness.send(...lines.map((text) => line(text)));
    await harness.clock.advance(1000);
    expect(inMemory(harness)).toBeLessThan(MOST_IN_MEMORY + 10);
    await harness.crash();
    harness.red.usual = () => undefined;
    await harness.start();
    await harness.clock.advance(MINUTE);
    expect(harness.red.posted.join().match(/line \d+\./g)).toEqual(lines);
    expect(overflowPages(harness)).toEqual(["trigger true", "resolve false"]);
    expect([...harness.disk.rows.keys()].filter((key) => /delivery|overflow/.test(key))).toEqual([]);
  });

  test("so do those that a revoked token stranded", async () => {
    const harness = await start();
    harness.red.usual = () => REVOKED;
    await harness.send(...lines.map((text) => line(text, { replyTo: "M1" })));
    await harness.clock.advance(1000);
    expect(inMemory(harness)).toBeLessThan(MOST_IN_MEMORY + 10);
    expect(harness.engine.health().outbox.undeliverable).toBeGreaterThanOrEqual(COUNT);
    await harness.crash();
    harness.red.usual = () => undefined;
    await harness.start();
    await harness.clock.advance(MINUTE);
    expect(harness.red.posted.join().match(/line \d+\./g)).toEqual(lines);
    expect(await harness.clock.finish(dismissAll.run({ engine: harness.engine }))).toEqual({ count: 0 });
  });
});

test.each(["retry", "unknown"] as const)(
  "a handoff that is cancelled while sends end in %s is left out, and its CANCEL is sent",
  async (kind) => {
    const harness = await start();
    const { usual } = harness.red;
    harness.red.usual = () => failure(kind);
    await say(harness, "juno", handoff("atlas", "drop the table", "P1"));
    await say(harness, "juno", "some talk");
    await harness.clock.advance(10_000);
    await say(harness, "juno", "[CANCEL: T1]");
    await harness.clock.advance(MINUTE);
    harness.red.usual = usual;
    await harness.clock.advance(MINUTE);
    expect(texts(harness).filter((text) => /HANDOFF|CANCEL/.test(text))).toEqual([
      expect.stringContaining("CANCEL: T1"),
    ]);
    expect(texts(harness)).toContainEqual(expect.stringContaining("some talk"));
  },
);
