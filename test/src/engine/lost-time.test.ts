import { describe, expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../../protocols/time/duration.ts";
import { EngineHarness } from "./harness.ts";

const HANDOFF = "@atlas HANDOFF:\n- Task: renew the cert\n- Priority: P1";
const pages = (harness: EngineHarness) => harness.pager.calls.map(({ text }) => text);
const hear = (harness: EngineHarness, account: string, text: string, at = harness.clock.now()) => {
  const place = { room: "work", direct: false, address: {} };
  const event = { type: "message", ref: text, place, sender: { account, bot: true }, text, at };
  return harness.clock.finish(harness.red.listener.commit([event]));
};

const connect = (harness: EngineHarness, up: boolean) => {
  harness.red.listener.connection(up ? { up } : { up, reason: "no answer", lasting: false });
  return harness.clock.advance(100);
};

/** Atlas is only in the chat, and has five minutes for a P1. */
async function started(shared = false) {
  const harness = new EngineHarness();
  const { agents } = harness.config().team;
  agents.delete("twin");
  agents.set("atlas", { ...agents.get("atlas"), hasToken: false });
  return harness.start({ shared, team: { agents } });
}

/** Nobody is paged for `ms`, and then the owner is. */
async function expectPageAfter(harness: EngineHarness, ms: number, words: string) {
  await harness.clock.advance(ms - 5 * SECOND);
  expect(pages(harness)).toEqual([]);
  await harness.clock.advance(25 * SECOND);
  expect({ pages: pages(harness), bugs: harness.bugs }).toEqual({ pages: [expect.stringContaining(words)], bugs: [] });
}

describe.each([
  { fault: "a clock that is set a day forward", strike: (clock) => clock.jump(DAY) },
  { fault: "a clock that is set 45 s forward", strike: (clock) => clock.jump(45 * SECOND) },
  { fault: "a freeze of 45 s", strike: (clock) => clock.freeze(45 * SECOND) },
  { fault: "a freeze of an hour", strike: (clock) => clock.freeze(HOUR) },
])("$fault", ({ strike }) => {
  test.each([false, true])("takes nothing from a chat agent's response time (shared store: %s)", async (shared) => {
    const harness = await started(shared);
    await hear(harness, "2", HANDOFF);
    await harness.clock.advance(2 * MINUTE);
    strike(harness.clock);
    await expectPageAfter(harness, 3 * MINUTE, "renew the cert");
  });

  test("takes nothing from a handoff that is still settling", async () => {
    const harness = await started();
    await hear(harness, "2", HANDOFF);
    strike(harness.clock);
    await expectPageAfter(harness, 5 * MINUTE, "renew the cert");
  });

  test("is given back only once to an agent that has only an inbox", async () => {
    const harness = await started();
    await harness.decide((ctx) => postMessage(ctx, "juno", { text: HANDOFF.replace("atlas", "vega") }));
    await harness.clock.advance(2 * MINUTE);
    strike(harness.clock);
    await expectPageAfter(harness, 3 * MINUTE, "renew the cert");
  });

  test("takes nothing from the time to answer a ping", async () => {
    const harness = await started();
    const { pingEvery } = harness.engine.config.team.rules;
    await hear(harness, "2", "@atlas STATUS?");
    await harness.clock.advance(pingEvery + MINUTE);
    strike(harness.clock);
    await expectPageAfter(harness, pingEvery - MINUTE, "atlas is down");
  });
});

test.each([45 * SECOND, DAY])("a step of %i ms takes nothing from a handoff that is read after it", async (step) => {
  const harness = await started();
  const writtenAt = harness.clock.now();
  harness.clock.jump(step);
  await connect(harness, false);
  await hear(harness, "2", HANDOFF, writtenAt);
  await connect(harness, true);
  await expectPageAfter(harness, 5 * MINUTE, "renew the cert");
});

describe("where Watchbill's clock is ten minutes ahead of the platform's", () => {
  const AHEAD = 10 * MINUTE;

  async function skewed() {
    const harness = await started();
    await connect(harness, true);
    await hear(harness, "2", "Good morning", harness.clock.now() - AHEAD);
    await harness.clock.advance(MINUTE);
    return harness;
  }

  /** Watchbill reads, in a catch-up, a handoff that has the time `at`. */
  async function catchUp(harness: EngineHarness, at: number) {
    await connect(harness, false);
    await hear(harness, "2", HANDOFF, at);
    await connect(harness, true);
  }

  test("a live handoff has its whole response time", async () => {
    const harness = await skewed();
    await hear(harness, "2", HANDOFF, harness.clock.now() - AHEAD);
    await expectPageAfter(harness, 5 * MINUTE, "renew the cert");
  });

  test("a handoff that is read two minutes late has three minutes left", async () => {
    const harness = await skewed();
    await catchUp(harness, harness.clock.now() - AHEAD - 2 * MINUTE);
    await expectPageAfter(harness, 3 * MINUTE, "renew the cert");
  });

  test("no time is added once a live message shows that the clocks agree", async () => {
    const harness = await skewed();
    await hear(harness, "2", "The clock is right again");
    await harness.clock.advance(MINUTE);
    await catchUp(harness, harness.clock.now() - 2 * MINUTE);
    await expectPageAfter(harness, 3 * MINUTE, "renew the cert");
  });

  test("a deadline that is a span counts from its arrival, and one that is a time does not move to the next day", async () => {
    const harness = await skewed();
    const now = harness.clock.now();
    const named = Math.floor(now / MINUTE) * MINUTE - MINUTE;
    const time = `${new Date(named).toISOString().slice(11, 16)} UTC`;
    await hear(harness, "2", `${HANDOFF}\n- Deadline: in 8 minutes`, now - AHEAD);
    await hear(harness, "2", `@atlas HANDOFF:\n- Task: rotate the keys\n- Deadline: ${time}`, now - AHEAD);
    await harness.clock.advance(10 * SECOND);
    const deadlines = await harness.decide(({ records }) => ({
      span: records.tasks.getOpen("T1")?.deadline,
      time: records.tasks.getOpen("T2")?.deadline,
    }));
    expect(deadlines).toEqual({ span: now + 8 * MINUTE, time: named });
  });
});

test("an answer that was written during a freeze is read before the limit that the freeze passed", async () => {
  const harness = await started();
  await hear(harness, "2", HANDOFF);
  await harness.clock.advance(5 * MINUTE - 200);
  const writtenAt = harness.clock.now() + 100;
  harness.clock.freeze(3 * SECOND);
  await harness.clock.advance(2 * SECOND);
  await hear(harness, "3", "[HANDLING: T1]", writtenAt);
  await harness.clock.advance(MINUTE);
  expect(pages(harness)).toEqual([]);
});

test("the time is taken back when the clock is corrected, so the breach is still paged", async () => {
  const harness = await started();
  await hear(harness, "2", HANDOFF);
  await harness.clock.advance(MINUTE);
  harness.clock.jump(365 * DAY);
  await harness.clock.advance(MINUTE);
  harness.clock.jump(-365 * DAY);
  await harness.clock.advance(5 * MINUTE + 10 * SECOND);
  expect(pages(harness)).toEqual([expect.stringContaining("renew the cert")]);
});

test("a handoff that is settling when the clock is set back an hour is paged after its usual time", async () => {
  const harness = await started();
  await hear(harness, "2", HANDOFF);
  harness.clock.jump(-HOUR);
  await harness.clock.advance(10 * SECOND);
  await expectPageAfter(harness, 5 * MINUTE - 10 * SECOND, "renew the cert");
});
