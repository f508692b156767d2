import { describe, expect, test } from "vitest";
import { DEFAULT_RULES } from "../../../protocols/core/rule-defaults.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { writeNote } from "../../../protocols/notes/notes.ts";
import { applyItemAction } from "../../../protocols/notes/queue.ts";
import { DAY, HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { EngineHarness } from "./harness.ts";

const YEAR = 365 * DAY;
const say = (harness: EngineHarness, from: string, text: string) =>
  harness.decide((ctx) => postMessage(ctx, from, { text }));
const posted = (harness: EngineHarness, words: string) => harness.red.posted.filter((text) => text.includes(words));

/** The clock starts at 09:00. Juno owes a standup each hour while it has a task, and the digest is due at 11:00. */
function shapeFor(harness: EngineHarness) {
  const { agents } = harness.config().team;
  agents.set("juno", { ...agents.get("juno"), standups: { every: HOUR, onlyWithTask: true } });
  return { rooms: ["work", "humans"], team: { agents, digestAt: 11 * 60 } };
}

describe.each(["while it runs", "while it is stopped"])(
  "once a clock that was a year ahead is corrected %s",
  (when) => {
    async function afterWrongClock(work: (harness: EngineHarness) => Promise<unknown>) {
      const harness = new EngineHarness();
      await harness.start(shapeFor(harness));
      harness.clock.jump(YEAR);
      await harness.clock.advance(17 * MINUTE);
      await work(harness);
      if (when === "while it is stopped") await harness.crash();
      harness.clock.jump(-YEAR);
      if (when === "while it is stopped") await harness.start(shapeFor(harness));
      return harness;
    }

    test("the next standup is owed, and the next digest is sent", async () => {
      const harness = await afterWrongClock(async (harness) => {
        await say(harness, "juno", "[HANDLING: renew the cert]");
        await say(harness, "juno", "STANDUP:\n- Current: renew the cert");
        await say(harness, "atlas", "[ESCALATE: who pays for the cert]");
      });
      await harness.clock.advance(HOUR + 45 * MINUTE);
      expect(posted(harness, "Your standup for")).toEqual([expect.stringContaining("10:00")]);
      expect(posted(harness, "Morning digest")).toHaveLength(1);
      expect(harness.bugs).toEqual([]);
    });

    test("a claim on a queue's item still expires", async () => {
      const harness = await afterWrongClock((harness) =>
        harness.decide((ctx) => {
          writeNote(ctx, "juno", { path: "queue/audit.md", text: "Audit the logs.", state: "ready" });
          applyItemAction(ctx, "atlas", "queue/audit.md", "claim");
        }),
      );
      await harness.clock.advance(DEFAULT_RULES.queueClaim + MINUTE);
      expect(await harness.decide(({ records }) => records.notes.get("queue/audit.md").item.state)).toBe("ready");
    });
  },
);

test("a step back of a few seconds repeats neither a reminder nor the digest", async () => {
  const harness = new EngineHarness();
  await harness.start(shapeFor(harness));
  await say(harness, "atlas", "[ESCALATE: who pays for the cert]");
  await say(harness, "juno", "[HANDLING: renew the cert]");
  for (const words of ["Your standup for", "Morning digest"]) {
    while (posted(harness, words).length === 0) await harness.clock.advance(10_000);
    await say(harness, "atlas", "hello");
    harness.clock.jump(-30_000);
    await harness.clock.advance(MINUTE);
    expect(posted(harness, words)).toHaveLength(1);
  }
});
