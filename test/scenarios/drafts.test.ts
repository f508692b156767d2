import { describe, expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

const WHOLE = "@moss **HANDOFF:**\n• Task: rotate the staging keys\n• Priority: P2";

describe("a draft that froze, and was sent again in full", () => {
  test.each([
    ["09:01:01", "@moss HANDOFF:\n- Task: rotate the ▉"],
    ["09:01:35", "@moss HANDOFF:\n- Task: rotate the ▉"],
    ["09:01:35", "@moss HANDOFF:\n- Task: rotate the sta"],
    ["09:01:35", "@moss HANDOFF:\n- Task: rotate the…"],
  ])("is one task, when resent at %s after %j", (time, draft) => {
    const day = given().say("09:01:00", "kit", draft, { id: "draft" }).say(time, "kit", WHOLE);
    day.say("09:01:50", "kit", "@moss HANDOFF:\n- Task: rotate", { id: "draft" });
    expect(day.until("09:05").tasks).toMatchObject([{ title: "rotate the staging keys", priority: "P2" }]);
  });

  test("is one SOS", () => {
    const day = given().say("09:01:00", "kit", "🚨 SOS\n- Issue: the ▉");
    day.say("09:01:30", "kit", "🚨 SOS\n- Issue: the billing database is refusing writes");
    expect(day.until("09:02").incidents).toEqual(["sos open"]);
  });

  test("is not a second handoff that only starts like the first", () => {
    const day = given().say("09:01:00", "kit", "@moss HANDOFF: restart web-1");
    day.say("09:01:30", "kit", "@moss HANDOFF: restart web-12");
    expect(day.until("09:05").tasks).toMatchObject([{ title: "restart web-1" }, { title: "restart web-12" }]);
  });
});

test("a standup's fields in a post of their own join its head", () => {
  const day = given().say("09:01:00", "kit", "📊 STANDUP");
  day.say("09:01:01", "kit", "- Current: mail\n- Claw-bench: pass\n- Blocked: none");
  expect(day.until("09:02").times("receipt")).toHaveLength(1);
});

test.each([
  "So far:\n- [done] vacuum tables\n- [pending] check the size",
  "Thinking\n\n_When it ends I will write_\n_[DONE: T1]_",
  "The last line is\n\n[DONE]\n\nand it hangs there.",
])("a task stays in hand after %j", (text) => {
  const day = given().say("09:00", "kit", handoff("moss", "vacuum tables")).say("09:01", "moss", "HANDLING: T1");
  expect(day.say("09:10", "moss", text).until("09:15").tasks).toMatchObject([{ status: "handling" }]);
});

test("a routine ALL CLEAR draws no words from the referee", () => {
  const day = given().say("09:00", "kit", "✅ ALL CLEAR — all six hosts answer").until("09:05");
  expect(day.times("notice")).toEqual([]);
});

test("ALL CLEAR ends the sender's SOS, and leaves its escalation open", () => {
  const day = given().say("09:00", "kit", "[ESCALATE: approve a bigger disk]").say("09:01", "kit", "[SOS: db down]");
  expect(day.say("09:03", "kit", "ALL CLEAR").until("09:05").incidents).toEqual(["escalation open", "sos resolved"]);
});
