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
