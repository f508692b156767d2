import { describe, expect, test } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness } from "./harness.ts";

const SHAPE = { rooms: ["work", "humans"] };
const say = (harness: EngineHarness, from: string, text: string) =>
  harness.decide((ctx) => postMessage(ctx, from, { text }));
const pages = (harness: EngineHarness) =>
  harness.red.made("send").flatMap(({ to, text, ok }) => (to.type === "direct" && ok ? text : []));
const hear = (harness: EngineHarness, account: string, text: string) => {
  const place = { room: "work", direct: false, address: {} };
  const event = { type: "message", ref: text, place, sender: { account, bot: true }, text, at: harness.clock.now() };
  return harness.clock.finish(harness.red.listener.commit([event]));
};

describe.each([
  ["while it runs", async (harness: EngineHarness) => harness.clock.jump(-HOUR)],
  [
    "while it is stopped",
    async (harness: EngineHarness) => {
      await harness.crash();
      harness.clock.jump(-HOUR);
      await harness.start(SHAPE);
    },
  ],
])("with the clock set back an hour %s", (_, setBack) => {
  test.each([
    ["a new SOS is paged at once", ["[SOS: disk full]"], "[SOS: roof leaks]", 0, /roof leaks/],
    ["an SOS that was held is paged", ["[SOS: disk full]", "[SOS: roof leaks]"], "", 1, /roof leaks/],
    ["the ladder goes on", ["[SOS: disk full]"], "", 20, /no answer from any owner/],
    ["an escalation is parked", ["[ESCALATE: who pays]"], "", 30, /unanswered for 30/],
    ["a P1 is breached", ["@atlas HANDOFF:\n- Task: vacuum\n- Priority: P1"], "", 5, /has not answered T1/],
    ["a silent agent is found down", ["@atlas STATUS?"], "", 10, /atlas is down/],
    ["a failing check counts", ["STANDUP\n- Current: a"], "STANDUP\n- Current: a\n- Claw-bench: fail", 0, /failing/],
    [
      "five pages in a minute hold back no sixth",
      [..."abcde"].map((x) => `[ESCALATE: ${x}${x}]`),
      "[ESCALATE: tax]",
      0,
      /tax/,
    ],
  ])("%s", async (_name, before, after, minutes, words) => {
    const harness = await new EngineHarness().start(SHAPE);
    for (const text of before) await say(harness, "juno", text);
    expect(pages(harness).join()).not.toMatch(words);
    await setBack(harness);
    if (after) await say(harness, "juno", after);
    await harness.clock.advance(minutes * MINUTE + 10_000);
    expect(pages(harness).join()).toMatch(words);
  });

  test("an SOS that was settling is paged", async () => {
    const harness = await new EngineHarness().start(SHAPE);
    await hear(harness, "2", "[SOS: disk full]");
    await setBack(harness);
    await harness.clock.advance(10_000);
    expect(pages(harness)).toEqual([expect.stringContaining("disk full")]);
  });

  test("a snooze lasts as long as was asked", async () => {
    const harness = await new EngineHarness().start(SHAPE);
    await say(harness, "juno", "[SOS: disk full]");
    await harness.decide((ctx) => executeCommandText(ctx, "lead", "/snooze I1 10m"));
    await setBack(harness);
    await harness.clock.advance(9 * MINUTE);
    expect(pages(harness)).toHaveLength(1);
    await harness.clock.advance(2 * MINUTE);
    expect(pages(harness).at(-1)).toContain("back from its snooze");
  });

  test("a stranger's SOS is mirrored again after the usual 30 minutes", async () => {
    const harness = await new EngineHarness().start(SHAPE);
    await hear(harness, "99", "[SOS: disk full]");
    await harness.clock.advance(5000);
    await setBack(harness);
    await harness.clock.advance(31 * MINUTE);
    await hear(harness, "99", "[SOS: roof leaks]");
    await harness.clock.advance(5000);
    expect(harness.red.posted).toContainEqual(expect.stringMatching(/unverified.*roof leaks/));
  });

  test("a page that cannot be delivered still goes to the mirror", async () => {
    const harness = await new EngineHarness().start(SHAPE);
    harness.red.usual = harness.blue.usual = (call) => call.to?.type === "direct" && failure("retry");
    await say(harness, "juno", "[SOS: disk full]");
    await setBack(harness);
    await harness.clock.advance(15_000);
    expect(harness.red.posted).toContainEqual(expect.stringContaining("could not reach you directly"));
  });
});

test("a clock that is a day ahead for a minute takes one step of the ladder, and the rest follow its correction", async () => {
  const harness = await new EngineHarness().start(SHAPE);
  await say(harness, "juno", "[SOS: disk full]");
  await harness.clock.advance(6 * MINUTE);
  harness.clock.jump(24 * HOUR);
  await harness.clock.advance(MINUTE);
  expect(pages(harness)).toHaveLength(2);
  harness.clock.jump(-24 * HOUR);
  await harness.clock.advance(76 * MINUTE);
  expect(pages(harness)).toHaveLength(7);
});
