import { describe, expect, test } from "vitest";
import { executeCommandText } from "../../../protocols/commands/execute.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { Rig } from "./rig.ts";

const SHAPE = { rooms: ["work", "humans"] };
const say = (rig: Rig, from: string, text: string) => rig.decide((ctx) => postMessage(ctx, from, { text }));
const pages = (rig: Rig) =>
  rig.red.made("send").flatMap(({ to, text, ok }) => (to.type === "direct" && ok ? text : []));
const hear = (rig: Rig, account: string, text: string) => {
  const place = { room: "work", direct: false, address: {} };
  const event = { type: "message", ref: text, place, sender: { account, bot: true }, text, at: rig.clock.now() };
  return rig.clock.finish(rig.red.listener.commit([event]));
};

describe.each([
  ["while it runs", async (rig: Rig) => rig.clock.jump(-HOUR)],
  [
    "while it is stopped",
    async (rig: Rig) => {
      await rig.crash();
      rig.clock.jump(-HOUR);
      await rig.start(SHAPE);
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
    const rig = await new Rig().start(SHAPE);
    for (const text of before) await say(rig, "juno", text);
    expect(pages(rig).join()).not.toMatch(words);
    await setBack(rig);
    if (after) await say(rig, "juno", after);
    await rig.clock.advance(minutes * MINUTE + 10_000);
    expect(pages(rig).join()).toMatch(words);
  });

  test("an SOS that was settling is paged", async () => {
    const rig = await new Rig().start(SHAPE);
    await hear(rig, "2", "[SOS: disk full]");
    await setBack(rig);
    await rig.clock.advance(10_000);
    expect(pages(rig)).toEqual([expect.stringContaining("disk full")]);
  });

  test("a snooze lasts as long as was asked", async () => {
    const rig = await new Rig().start(SHAPE);
    await say(rig, "juno", "[SOS: disk full]");
    await rig.decide((ctx) => executeCommandText(ctx, "lead", "/snooze I1 10m"));
    await setBack(rig);
    await rig.clock.advance(9 * MINUTE);
    expect(pages(rig)).toHaveLength(1);
    await rig.clock.advance(2 * MINUTE);
    expect(pages(rig).at(-1)).toContain("back from its snooze");
  });

  test("a stranger's SOS is mirrored again after the usual 30 minutes", async () => {
    const rig = await new Rig().start(SHAPE);
    await hear(rig, "99", "[SOS: disk full]");
    await rig.clock.advance(5000);
    await setBack(rig);
    await rig.clock.advance(31 * MINUTE);
    await hear(rig, "99", "[SOS: roof leaks]");
    await rig.clock.advance(5000);
    expect(rig.red.posted).toContainEqual(expect.stringMatching(/unverified.*roof leaks/));
  });

  test("a page that cannot be delivered still goes to the mirror", async () => {
    const rig = await new Rig().start(SHAPE);
    rig.red.usual = rig.blue.usual = (call) => call.to?.type === "direct" && failure("retry");
    await say(rig, "juno", "[SOS: disk full]");
    await setBack(rig);
    await rig.clock.advance(15_000);
    expect(rig.red.posted).toContainEqual(expect.stringContaining("could not reach you directly"));
  });
});

test("a clock that is a day ahead for a minute takes one step of the ladder, and the rest follow its correction", async () => {
  const rig = await new Rig().start(SHAPE);
  await say(rig, "juno", "[SOS: disk full]");
  await rig.clock.advance(6 * MINUTE);
  rig.clock.jump(24 * HOUR);
  await rig.clock.advance(MINUTE);
  expect(pages(rig)).toHaveLength(2);
  rig.clock.jump(-24 * HOUR);
  await rig.clock.advance(76 * MINUTE);
  expect(pages(rig)).toHaveLength(7);
});
