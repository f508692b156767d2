import { describe, expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { dismissAll } from "../../../src/operations/undeliverable.ts";
import { MOST_IN_MEMORY } from "../../../src/outbox/overflow.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { handoff } from "../../scenarios/kit.ts";
import { line, Rig } from "../engine/rig.ts";

const MINUTE = 60_000;
const TELEGRAM = [
  { count: 1, perMs: 1000 },
  { count: 20, perMs: MINUTE },
];
const REVOKED = failure("permanent", { unauthorized: true });
const say = (rig, from, ...texts) => rig.decide((ctx) => texts.map((text) => postMessage(ctx, from, { text })));
const numbered = (count, make) => Array.from({ length: count }, (_, i) => make(i + 1));
const inRoom = (rig) =>
  rig.red.made("send").filter(({ ok, to, message }) => ok && to.room === "work" && !message.silent);
const texts = (rig) => inRoom(rig).map(({ text }) => text);

/** `atlas` has no inbox, and is only on red. */
async function start() {
  const rig = new Rig();
  const { agents } = rig.config().team;
  agents.set("atlas", { ...agents.get("atlas"), hasToken: false });
  agents.delete("twin");
  await rig.start({ team: { agents } });
  return rig;
}

describe("a destination that asks for an hour's wait", () => {
  const TOO_MANY = failure("retry", { reason: "It answered 429.", retryAfterMs: 60 * MINUTE });

  test("has its pages listed as delayed after 30 s, and gets them a minute after it asked", async () => {
    const rig = await start();
    rig.pager.answerNext(TOO_MANY);
    await say(rig, "juno", "[SOS: the disk is full]");
    await say(rig, "vega", "[ESCALATE: who pays]");
    await rig.clock.advance(30_000);
    expect(await rig.undeliverable()).toMatchObject([
      { about: expect.arrayContaining(["I1"]), reason: expect.stringMatching(/429.*delayed/) },
      { about: expect.arrayContaining(["I2"]), reason: expect.stringMatching(/429.*delayed/) },
    ]);
    await rig.clock.advance(30_000);
    expect(rig.pager.calls.filter(({ ok }) => ok)).toMatchObject([
      { incidents: ["I1"], at: MINUTE },
      { incidents: ["I2"], at: MINUTE },
    ]);
    expect(await rig.undeliverable()).toEqual([]);
  });

  test("and keeps asking is tried once a minute, while its only owner is mentioned in the mirror after 10 s", async () => {
    const rig = new Rig();
    const owners = new Map([["lead", { role: "owner", handle: "lead", accounts: {}, hasPager: true }]]);
    await rig.start({ rooms: ["work", "humans"], team: { owners } });
    rig.pager.usual = () => TOO_MANY;
    await say(rig, "juno", "[SOS: the disk is full]");
    await rig.clock.advance(90_000);
    await say(rig, "vega", "[SOS: payments time out]");
    await rig.clock.advance(3 * MINUTE);
    expect(rig.red.made("send").filter(({ text }) => text.includes("this page is here"))).toMatchObject([
      { at: 10_000, text: expect.stringContaining("disk is full") },
      { at: 100_000, text: expect.stringContaining("payments time out") },
    ]);
    expect(rig.pager.calls.map(({ at }) => at / MINUTE)).toEqual([0, 1, 2, 3, 4]);
  });

  test("is left alone by ordinary lines, which are listed after five minutes", async () => {
    const rig = await start();
    rig.red.answerNext(TOO_MANY);
    await rig.send(line("a"), line("b"));
    await rig.clock.advance(5 * MINUTE);
    expect(await rig.undeliverable()).toMatchObject([{ text: "a" }, { text: "b" }]);
    await rig.clock.advance(55 * MINUTE);
    expect(rig.red.calls.map(({ text, at }) => `${text} ${at / MINUTE}`)).toEqual(["a 0", "a 60", "b 60"]);
  });
});

describe("an owner who cannot be reached", () => {
  async function twoOwners(accounts, shape) {
    const rig = new Rig();
    const owners = new Map([
      ["lead", { role: "owner", handle: "lead", accounts, hasPager: true }],
      ["deputy", { role: "owner", handle: "deputy", accounts: { blue: "b2" }, hasPager: false }],
    ]);
    return rig.start({ team: { owners, ...shape } });
  }
  const toDeputy = (rig) => rig.blue.made("send").filter(({ to }) => to.account === "b2");

  test("by any way at all has the page go to the other owners, though it is not urgent", async () => {
    const rig = await twoOwners({ red: "1" }, {});
    rig.red.usual = rig.pager.usual = () => failure("permanent");
    rig.blue.usual = ({ to }) => to?.type === "room" && failure("permanent");
    await say(rig, "juno", "[ESCALATE: who pays]");
    await rig.clock.advance(MINUTE);
    expect(toDeputy(rig)).toMatchObject([{ text: expect.stringMatching(/since lead cannot be reached.*who pays/) }]);
  });

  test("by its pager, in a team with no chat room, has the page go to the others after 10 s", async () => {
    const rig = await twoOwners({}, { rooms: new Map([["work", { name: "work", mirror: false, platforms: [] }]]) });
    rig.pager.usual = () => failure("retry", { retryAfterMs: 60 * MINUTE });
    await say(rig, "juno", "[SOS: the disk is full]");
    await rig.clock.advance(MINUTE);
    expect(toDeputy(rig)).toMatchObject([{ at: 10_000, text: expect.stringContaining("disk is full") }]);
  });
});

test("a clock that is set back does not delay a page's other way", async () => {
  const rig = await new Rig().start({ rooms: ["work", "humans"] });
  rig.red.usual = rig.blue.usual = ({ to }) => to?.type === "direct" && failure("retry");
  await say(rig, "juno", "[SOS: the disk is full]");
  rig.clock.jump(-60 * MINUTE);
  await rig.clock.advance(10_000);
  expect(rig.red.posted).toContainEqual(expect.stringContaining("this page is here"));
});

describe("after an outage", () => {
  test.each([
    ["no answer", failure("retry")],
    ["a revoked token", REVOKED],
  ])("with %s, a new P1 goes first and 800 stale relays become one line", async (_, outcome) => {
    const rig = await start();
    rig.red.budgets = TELEGRAM;
    rig.red.usual = () => outcome;
    await say(rig, "juno", ...numbered(400, (i) => handoff("vega", `job ${i}`, "P3")));
    await rig.clock.advance(2 * MINUTE);
    await say(rig, "vega", ...numbered(400, (i) => `[DONE: T${i}]`));
    await say(rig, "juno", "Lunch is at noon.");
    await rig.clock.advance(2 * MINUTE);
    rig.red.usual = () => undefined;
    await say(rig, "juno", handoff("atlas", "stop the leak", "P1"));
    await rig.clock.advance(2 * MINUTE);
    expect(texts(rig)[0]).toContain("stop the leak");
    expect(texts(rig).slice(1).sort()).toEqual([
      expect.stringContaining("Lunch"),
      expect.stringMatching(/Left out here: 800 delayed messages .*between T1 and T400/),
    ]);
    expect(rig.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 0 });
  });

  test("the first page that gets through lets a P1 go at once, whatever the failed tries", async () => {
    const rig = await start();
    rig.red.budgets = [{ count: 5, perMs: 10 * MINUTE }];
    rig.red.usual = () => failure("retry");
    await say(rig, "juno", handoff("atlas", "stop the leak", "P1"), "[ESCALATE: who pays]");
    await rig.clock.advance(2 * MINUTE);
    rig.red.usual = () => undefined;
    await rig.clock.advance(10_000);
    expect(texts(rig)).toContainEqual(expect.stringContaining("stop the leak"));
  });

  test("a P2 passes the talk that waited, none of which is lost", async () => {
    const rig = await start();
    rig.red.budgets = TELEGRAM;
    rig.red.usual = () => failure("retry");
    await rig.send(...numbered(60, (i) => line(`talk ${i}`, {}, { kind: "notice" })));
    await say(rig, "juno", handoff("atlas", "rotate the keys"));
    await rig.clock.advance(2 * MINUTE);
    rig.red.usual = () => undefined;
    await rig.clock.advance(6 * MINUTE);
    expect(texts(rig).findIndex((text) => text.includes("rotate the keys"))).toBeLessThan(2);
    expect(texts(rig).filter((text) => text.startsWith("talk"))).toEqual(numbered(60, (i) => `talk ${i}`));
  });
});

describe("the order of one task", () => {
  const lastWord = (rig) => texts(rig).findLast((text) => /T1|stop the leak/.test(text));

  test("holds where the handoff keeps failing and has stepped aside", async () => {
    const rig = await start();
    rig.red.usual = ({ text }) => text?.includes("HANDOFF") && failure("retry");
    await say(rig, "juno", handoff("atlas", "stop the leak", "P1"));
    await rig.clock.advance(40_000);
    await say(rig, "juno", "[CANCEL: T1]", "Lunch is at noon.");
    await rig.clock.advance(1000);
    expect(texts(rig)).toEqual([expect.stringContaining("Lunch")]);
    rig.red.usual = () => undefined;
    await rig.clock.advance(MINUTE);
    expect(texts(rig).slice(1)).toEqual([expect.stringContaining("HANDOFF"), expect.stringContaining("CANCEL")]);
  });

  test("holds where the later message is urgent, and takes the handoff past the queue", async () => {
    const rig = await start();
    rig.red.budgets = TELEGRAM;
    await rig.send(...numbered(30, (i) => line(`talk ${i}`, {}, { kind: "notice" })));
    await say(rig, "juno", handoff("atlas", "stop the leak"));
    await rig.send(line("drop T1", { urgent: true }, { kind: "notice", to: ["atlas"], about: ["T1"] }));
    await rig.clock.advance(2000);
    expect(texts(rig)).toEqual(["talk 1", expect.stringContaining("HANDOFF"), "drop T1"]);
  });

  test("is mended where an owner retries the handoff after its CANCEL was delivered", async () => {
    const rig = await start();
    rig.red.usual = ({ text }) => text?.includes("HANDOFF") && failure("permanent");
    await say(rig, "juno", handoff("atlas", "stop the leak"));
    await rig.clock.advance(1000);
    await say(rig, "juno", "[CANCEL: T1]");
    rig.red.usual = () => undefined;
    await rig.clock.finish(rig.engine.retry((await rig.undeliverable())[0].id));
    await rig.clock.advance(1000);
    expect(lastWord(rig)).toMatch(/@atlas .*T1.*has been cancelled, so do not work on it/);
  });
});

describe("past the limit of memory", () => {
  const COUNT = MOST_IN_MEMORY + 700;
  const lines = numbered(COUNT, (i) => `line ${i}.`);
  const inMemory = (rig) => [...rig.disk.rows.keys()].filter((key) => key.startsWith("o/delivery/")).length;
  const overflowPages = (rig) =>
    rig.pager.calls.map(({ action, text }) => `${action} ${text.includes("More than 5000")}`);

  test("messages wait in the store, the owner is paged once, and all arrive in order after a restart", async () => {
    const rig = await start();
    rig.red.usual = () => failure("retry");
    await rig.send(...lines.map((text) => line(text)));
    await rig.clock.advance(1000);
    expect(inMemory(rig)).toBeLessThan(MOST_IN_MEMORY + 10);
    await rig.crash();
    rig.red.usual = () => undefined;
    await rig.start();
    await rig.clock.advance(MINUTE);
    expect(rig.red.posted.join().match(/line \d+\./g)).toEqual(lines);
    expect(overflowPages(rig)).toEqual(["trigger true", "resolve false"]);
    expect([...rig.disk.rows.keys()].filter((key) => /delivery|overflow/.test(key))).toEqual([]);
  });

  test("so do those that a revoked token stranded", async () => {
    const rig = await start();
    rig.red.usual = () => REVOKED;
    await rig.send(...lines.map((text) => line(text, { replyTo: "M1" })));
    await rig.clock.advance(1000);
    expect(inMemory(rig)).toBeLessThan(MOST_IN_MEMORY + 10);
    expect(rig.engine.health().outbox.undeliverable).toBeGreaterThanOrEqual(COUNT);
    await rig.crash();
    rig.red.usual = () => undefined;
    await rig.start();
    await rig.clock.advance(MINUTE);
    expect(rig.red.posted.join().match(/line \d+\./g)).toEqual(lines);
    expect(await rig.clock.finish(dismissAll.run({ engine: rig.engine }))).toEqual({ count: 0 });
  });
});
