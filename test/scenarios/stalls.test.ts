import { describe, expect, test } from "vitest";
import { clampWaits } from "../../protocols/recovery/clock-set-back.ts";
import { recordHeartbeat } from "../../protocols/standups/standup.ts";
import { given, handoff, type Scenario, token } from "./scenario.ts";

/** moss, whose owner is bob, takes T1 at 09:02. */
const taken = (priority = "P1", config = {}) =>
  given(config)
    .say("09:01", "kit", handoff("moss", "restore the orders table", priority))
    .say("09:02", "moss", "[HANDLING: T1]");
const standup = (current: string) => `📊 STANDUP\n- Current: ${current}\n- Claw-bench: pass`;
const nudges = (day: Scenario, about = "T1") => day.times("reminder", { to: "moss", about, text: /no progress/ });
const pagesTo = (day: Scenario, to = "bob") => day.times("page", { to });

describe("a task with no progress", () => {
  test.each([
    { priority: "P1", reminder: "09:32", page: "09:47", urgent: true },
    { priority: "P2", reminder: "13:02", page: "15:02", urgent: false },
    { priority: "P3", reminder: "+1 09:02", page: "+1 21:02", urgent: false },
  ])("as $priority gets one reminder, and then one incident", ({ priority, reminder, page, urgent }) => {
    const day = taken(priority).until("+5 09:00");
    expect(nudges(day)).toEqual([reminder]);
    expect(day.pages[0]).toBe(`${page} bob`);
    expect(day.texts("page")[0]).toContain("moss has shown no progress on T1 “restore the orders table”");
    expect(day.incidents).toEqual(["stalled open"]);
    expect(day.records.incidents.getOpen("I1")).toMatchObject({ urgent });
    expect(day.tasks).toMatchObject([{ status: "handling", stalled: true }]);
  });

  test("draws nothing as a P4, or in an owner's hands", () => {
    const day = taken("P4").say("09:03", "kit", handoff("ann", "sign the lease", "P1"));
    day.say("09:04", "ann", "[HANDLING: T2]").until("+5 09:00");
    expect({ reminders: day.times("reminder"), pages: day.pages }).toEqual({ reminders: [], pages: [] });
  });

  test("follows the configured limit", () => {
    const day = taken("P2", { rules: { stallP2: "10m" } }).until("10:00");
    expect({ nudges: nudges(day), pages: day.pages }).toEqual({ nudges: ["09:12"], pages: ["09:17 bob"] });
  });

  test.each([
    ["moss", "[REPORT: T1 is half restored]"],
    ["moss", "[DONE: T1]"],
    ["moss", "[RELEASE: T1]"],
    ["kit", "[CANCEL: T1]"],
    ["bob", "/assign T1 wren"],
    ["bob", "/priority T1 P4"],
  ])("ends its incident when %s writes %s", (from, text) => {
    const day = taken().say("09:48", from, text).until("09:50");
    expect(day.incidents).toEqual(["stalled resolved"]);
    expect(day.texts("mirror", { text: /I1 resolved/ })).toHaveLength(1);
  });

  test("does not come back once an owner has resolved it, unless it moves and stalls again", () => {
    const day = taken("P2").say("15:10", "bob", "/resolve I1").until("+3 09:00");
    expect(day.pages).toEqual(["15:02 bob"]);
    day.say("+3 09:00", "moss", "[REPORT: T1 goes on]").until("+3 16:00");
    expect(day.pages).toEqual(["15:02 bob", "+3 15:00 bob"]);
  });

  test("shares one incident with its agent's other stalled tasks, until the last has news", () => {
    const day = taken("P2").say("09:03", "kit", handoff("moss", "rotate the keys"));
    day.say("09:04", "moss", "[HANDLING: T2]").say("16:00", "moss", "[REPORT: T1 goes on]").until("16:01");
    expect(day.pages).toEqual(["15:02 bob"]);
    expect(day.records.incidents.getOpen("I1")?.summary).toContain("T2");
    expect(day.say("16:02", "moss", "[REPORT: T2 goes on]").until("16:03").incidents).toEqual(["stalled resolved"]);
  });

  test("is named in the page beside another that stalls with it", () => {
    const day = given().say("09:00:30", "kit", handoff("moss", "rotate the keys"));
    day.say("09:01", "kit", handoff("moss", "vacuum the tables")).say("09:02", "moss", "[HANDLING: T1, T2]");
    expect(day.until("16:00").texts("page")).toEqual([expect.stringMatching(/on T1 .*\nAlso stalled: T2 “vacuum/)]);
  });

  test("becomes urgent after it is made a P1", () => {
    const day = taken("P2").say("16:00", "ann", "/priority T1 P1").until("16:16");
    expect(day.pages).toEqual(["15:02 bob", "16:15 bob"]);
    expect(day.texts("page")[1]).toContain("Urgent I1");
  });

  test("shows a held DONE in its page", () => {
    const day = taken().say("09:03", "moss", "[DONE: first half of restore the orders table]").until("09:50");
    expect(day.work).toEqual(["handling moss"]);
    expect(day.texts("page")[0]).toMatch(/moss wrote DONE .* has yet to answer/);
  });
});

describe("progress", () => {
  test.each([
    "[REPORT: T1 is half restored]",
    "[REPORT: the orders table is half restored]",
    "[REPORT: still working on it]",
    "[HANDLING: T1]",
    "The orders table needs another 20 minutes",
    standup("restoring the orders table"),
  ])("is the assignee's %j", (text) => {
    expect(nudges(taken().say("09:20", "moss", text).until("10:00"))).toEqual(["09:50"]);
  });

  test.each([
    ["moss", "ok"],
    ["moss", "The weather in Lisbon is lovely"],
    ["moss", "[REPORT: the CDN invoice arrived]"],
    ["moss", "[REPORT: the coffee machine by the kitchen table is broken]"],
    ["moss", "@wren can you book a table?"],
    ["moss", "[DONE: new: water the plants]"],
    ["moss", standup("reading mail")],
    ["kit", "[REPORT: T1 is half restored]"],
  ])("is not %s's %j", (from, text) => {
    expect(nudges(taken().say("09:20", from, text).until("09:40"))).toEqual(["09:32"]);
  });

  test("is not the same standup again, at another time, or in turn with another", () => {
    const day = taken().say("09:05", "moss", standup("T1, 3 of 10 shards at 09:05"));
    day.say("09:10", "moss", standup("T1, 5 of 10 shards at 09:10"));
    day.say("09:20", "moss", standup("T1, 5 of 10 shards at 09:20"));
    day.say("09:30", "moss", standup("T1, 3 of 10 shards"));
    expect(nudges(day.until("09:50"))).toEqual(["09:40"]);
  });

  test("in a heartbeat's standup counts only for the task whose words changed", () => {
    const day = taken().say("09:03", "kit", handoff("moss", "rotate the keys", "P1"));
    day.say("09:04", "moss", "[HANDLING: T2]");
    day.do("09:10", (ctx) => recordHeartbeat(ctx, "moss", { current: "T1 at 10%; T2 at 10%" }));
    day.do("09:20", (ctx) => recordHeartbeat(ctx, "moss", { current: "T1 at 10%; T2 at 60%" }));
    day.until("09:51");
    expect({ T1: nudges(day), T2: nudges(day, "T2") }).toEqual({ T1: ["09:40"], T2: ["09:50"] });
  });

  test("in a private message leaves the task public", () => {
    const day = taken("P1", { moss: token("moss") });
    day.post("09:40", "moss", "[REPORT: T1 is half restored]", { to: ["kit"], thread: "aside" });
    expect(day.until("10:00").pages).toEqual([]);
    expect(day.records.tasks.getOpen("T1")?.readers).toBeUndefined();
  });

  test("drops a reminder that has yet to be sent", () => {
    const day = taken().service("09:30", "telegram", "down").say("09:35", "moss", "[REPORT: T1 goes on]");
    expect(nudges(day.service("09:40", "telegram", "up").until("09:50"))).toEqual([]);
  });
});

describe("the stall clock", () => {
  test("is held by AWAY, and goes on where it stood", () => {
    const day = taken().say("09:12", "moss", "[AWAY: 2h]").until("11:48");
    expect({ nudges: nudges(day), pages: day.pages }).toEqual({ nudges: ["11:32"], pages: ["11:47 bob"] });
  });

  test.each([
    { ending: "answered", from: "bob", text: "/approve I1", nudge: "10:22" },
    { ending: "withdrawn", from: "moss", text: "[CANCEL: I1]", nudge: "10:22" },
    { ending: "expired", from: "kit", text: "good morning", nudge: "10:32" },
  ])("is held by a request for approval until that is $ending", ({ from, text, nudge }) => {
    const day = taken().say("09:12", "moss", "[APPROVAL: buy more disk space]").say("10:02", from, text).until("10:35");
    expect({ nudges: nudges(day), pages: day.pages }).toEqual({ nudges: [nudge], pages: ["09:12 bob"] });
  });

  test("starts again after a request for approval that names the task", () => {
    const day = taken().say("09:20", "moss", "[APPROVAL: overwrite the replica for T1]");
    expect(nudges(day.say("09:40", "bob", "/approve I1").until("10:15"))).toEqual(["10:10"]);
  });

  test("is held by a pause", () => {
    const day = taken().say("09:12", "bob", "/pause moss").say("12:12", "bob", "/resume moss");
    expect(nudges(day.until("12:40"))).toEqual(["12:32"]);
  });

  test("is held while the agent's platform is unreachable", () => {
    expect(nudges(taken().outage("09:12").caughtUp("12:12").until("12:40"))).toEqual(["12:32"]);
  });

  test.each([
    ["blocked", "", "[BLOCKED: T1 no key]"],
    ["in_review", "Review: required", "[DONE: T1]"],
    ["parked", "", "[ESCALATE: who owns T1]"],
  ])("does not run while the task is %s", (status, field, text) => {
    const day = given().say(
      "09:01",
      "kit",
      handoff("moss", "restore the orders table", "P2", field || "Context: none"),
    );
    day.say("09:02", "moss", "[HANDLING: T1]").say("09:03", "moss", text).until("+1 09:00");
    expect(day.tasks).toMatchObject([{ status }]);
    expect(nudges(day)).toEqual([]);
    expect(day.incidents).not.toContain("stalled open");
  });

  test("starts at the upgrade for work that was already in hand", () => {
    const day = taken();
    day.do("09:03", ({ records }) => {
      for (const task of [...records.tasks.all()]) records.tasks.put({ ...task, stall: undefined });
    });
    day.restart("+9 12:00").caughtUp("+9 12:00").until("+9 12:40");
    expect({ nudges: nudges(day), pages: day.pages }).toEqual({ nudges: ["+9 12:30"], pages: [] });
  });

  test.each([
    { stopped: "09:10", expected: ["12:00"] },
    { stopped: "09:33", expected: ["09:32"] },
  ])("leaves time to answer after Watchbill was stopped from $stopped", ({ stopped, expected }) => {
    const day = taken().until(stopped).restart("12:00").caughtUp("12:00").until("12:16");
    expect({ nudges: nudges(day), pages: day.pages }).toEqual({ nudges: expected, pages: ["12:15 bob"] });
  });

  test("has no more than its whole length left after the wall clock is set back", () => {
    const day = taken().until("09:10").freeze("06:00");
    day.do("06:00", clampWaits);
    expect(nudges(day.until("06:40"))).toEqual(["06:30"]);
  });
});

describe("an agent that is down", () => {
  test("has its stall added to that incident, which a P1 makes urgent, and gets its time again when back", () => {
    const day = taken().say("09:05", "kit", "@moss STATUS?").until("09:48");
    expect(day.incidents).toEqual(["agent-down open"]);
    expect(pagesTo(day)).toEqual(["09:15", "09:47"]);
    expect(day.texts("page")[1]).toMatch(/Urgent I1.*\n(?:.*\n)*Stalled: T1/);
    day.say("09:50", "moss", "I am back from the reboot").until("10:30");
    expect(day.incidents).toEqual(["agent-down resolved"]);
    expect(nudges(day)).toEqual(["10:20"]);
  });

  test("pages no second time for a P2, and stays down when the task is cancelled", () => {
    const day = taken("P2").say("09:05", "kit", "@moss STATUS?").say("16:00", "kit", "[CANCEL: T1]").until("16:05");
    expect(day.incidents).toEqual(["agent-down open"]);
    expect(day.pages).toEqual(["09:15 bob"]);
  });

  test("takes over a stall that was reported first", () => {
    const day = taken("P2").say("16:00", "kit", "@moss STATUS?").until("17:00");
    expect(day.incidents).toEqual(["stalled resolved", "agent-down open"]);
    expect(day.texts("page").at(-1)).toContain("Stalled: T1");
  });
});
