import { describe, expect, test } from "vitest";
import { DEFAULT_RULES } from "../../../protocols/core/rule-defaults.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { writeNote } from "../../../protocols/notes/notes.ts";
import { applyItemAction } from "../../../protocols/notes/queue.ts";
import { DAY, HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { Rig } from "./rig.ts";

const YEAR = 365 * DAY;
const say = (rig: Rig, from: string, text: string) => rig.decide((ctx) => postMessage(ctx, from, { text }));
const posted = (rig: Rig, words: string) => rig.red.posted.filter((text) => text.includes(words));

/** The clock starts at 09:00. Juno owes a standup each hour while it has a task, and the digest is due at 11:00. */
function shapeFor(rig: Rig) {
  const { agents } = rig.config().team;
  agents.set("juno", { ...agents.get("juno"), standups: { every: HOUR, onlyWithTask: true } });
  return { rooms: ["work", "humans"], team: { agents, digestAt: 11 * 60 } };
}

describe.each(["while it runs", "while it is stopped"])(
  "once a clock that was a year ahead is corrected %s",
  (when) => {
    async function afterWrongClock(work: (rig: Rig) => Promise<unknown>) {
      const rig = new Rig();
      await rig.start(shapeFor(rig));
      rig.clock.jump(YEAR);
      await rig.clock.advance(17 * MINUTE);
      await work(rig);
      if (when === "while it is stopped") await rig.crash();
      rig.clock.jump(-YEAR);
      if (when === "while it is stopped") await rig.start(shapeFor(rig));
      return rig;
    }

    test("the next standup is owed, and the next digest is sent", async () => {
      const rig = await afterWrongClock(async (rig) => {
        await say(rig, "juno", "[HANDLING: renew the cert]");
        await say(rig, "juno", "STANDUP:\n- Current: renew the cert");
        await say(rig, "atlas", "[ESCALATE: who pays for the cert]");
      });
      await rig.clock.advance(HOUR + 45 * MINUTE);
      expect(posted(rig, "Your standup for")).toEqual([expect.stringContaining("10:00")]);
      expect(posted(rig, "Morning digest")).toHaveLength(1);
      expect(rig.bugs).toEqual([]);
    });

    test("a claim on a queue's item still expires", async () => {
      const rig = await afterWrongClock((rig) =>
        rig.decide((ctx) => {
          writeNote(ctx, "juno", { path: "queue/audit.md", text: "Audit the logs.", state: "ready" });
          applyItemAction(ctx, "atlas", "queue/audit.md", "claim");
        }),
      );
      await rig.clock.advance(DEFAULT_RULES.queueClaim + MINUTE);
      expect(await rig.decide(({ records }) => records.notes.get("queue/audit.md").item.state)).toBe("ready");
    });
  },
);

test("a step back of a few seconds repeats neither a reminder nor the digest", async () => {
  const rig = new Rig();
  await rig.start(shapeFor(rig));
  await say(rig, "atlas", "[ESCALATE: who pays for the cert]");
  await say(rig, "juno", "[HANDLING: renew the cert]");
  for (const words of ["Your standup for", "Morning digest"]) {
    while (posted(rig, words).length === 0) await rig.clock.advance(10_000);
    await say(rig, "atlas", "hello");
    rig.clock.jump(-30_000);
    await rig.clock.advance(MINUTE);
    expect(posted(rig, words)).toHaveLength(1);
  }
});
