import { describe, expect, test } from "vitest";
import { markRead } from "../../protocols/messages/read-receipts.ts";
import { recordContact } from "../../protocols/presence/signs-of-life.ts";
import { recordHeartbeat } from "../../protocols/standups/standup.ts";
import { given, handoff, hourly, standup, token } from "./scenario.ts";

/** Only moss owes standups. */
const duty = (standups: unknown = true, changes = {}, start?: string) =>
  given({ moss: { standups }, ...changes }, start);

describe("slots", () => {
  test.each([
    ["09:09:59", 1],
    ["09:10:00", 0],
    ["09:40:00", 0],
    ["09:40:01", 1],
  ])("a standup at %s leaves %i missed for 09:30", (time, missed) => {
    expect(duty().say(time, "moss", standup()).until("09:45").agent("moss")?.missedStandups).toBe(missed);
  });

  test("nothing is posted at the slot, and one reminder at +5 names all who are missing", () => {
    const day = given({ standups: true }).say("09:25", "kit", standup()).until("09:34:59");
    expect(day.kinds).toEqual(["board", "receipt"]);
    expect(day.until("09:45").sent("reminder")).toMatchObject([{ to: ["moss", "wren"] }]);
  });

  test("slots are in the team's zone", () => {
    expect(duty(true, { timezone: "Asia/Kathmandu" }).until("09:30").times("reminder")).toEqual(["09:20"]);
  });

  test("an agent may have another cadence, or active hours", () => {
    expect(duty({ every: "2h" }).until("12:06").times("reminder")).toEqual(["10:05", "12:05"]);
    const day = duty({ activeHours: "11:00-11:30" }).until("+1 10:59");
    expect(day.times("reminder")).toEqual(["11:05"]);
    expect(day.agent("moss")?.missedStandups).toEqual(1);
  });

  test("or owe them only while it holds a task", () => {
    const day = duty({ onlyWithTask: true })
      .say("10:15", "moss", "[HANDLING: vacuum]")
      .say("10:50", "moss", "[DONE: vacuum]");
    expect(day.until("13:00").times("reminder")).toEqual(["10:35"]);
  });

  test("one that is off, or checks in on a schedule, owes none", () => {
    const day = given({ standups: true, kit: { standups: false }, moss: hourly }).until("09:36");
    expect(day.sent("reminder")).toMatchObject([{ to: ["wren"] }]);
  });

  test.each([
    ["2027-03-28", "2027-03-27T23:31:00Z"],
    ["2027-10-31", "2027-10-30T23:31:00Z"],
  ])("no slot is lost or doubled as the clocks change on %s", (date, start) => {
    const day = duty(true, { timezone: "Europe/London" }, start).until(`${date}T03:15:00Z`);
    expect(day.agent("moss")?.missedStandups).toBe(7);
  });

  test("a heartbeat can carry the standup", () => {
    const day = duty();
    day.do("09:29", (ctx) => recordHeartbeat(ctx, "moss", { current: "vacuuming" }));
    expect(day.until("09:45").agent("moss")).toMatchObject({ missedStandups: 0, standup: { current: "vacuuming" } });
  });

  test("three missed while talking open one incident, and stop the reminders until a standup", () => {
    const day = duty();
    for (const time of ["09:25", "09:55", "10:25", "10:55", "11:25"]) day.say(time, "moss", `still digging at ${time}`);
    day.until("11:45");
    expect(day.times("reminder")).toEqual(["09:35", "10:05", "10:35"]);
    expect(day.incidents).toEqual(["standups open"]);
    expect(day.pages).toEqual(["10:40 bob"]);
    day.say("11:55", "moss", standup()).until("12:36");
    expect(day.times("reminder").at(-1)).toEqual("12:35");
    expect(day.incidents).toEqual(["standups resolved"]);
  });
});

describe("absence", () => {
  test("excuses standups and pings for that long", () => {
    const day = duty()
      .say("09:10", "moss", "[AWAY: 75m long rebuild]")
      .say("09:15", "kit", "@moss STATUS?")
      .until("10:20");
    expect(day.agent("moss")).toMatchObject({ state: "away", missedStandups: 0 });
    expect(day.until("10:26").texts("board").at(-1)).toContain("moss · up");
    expect(day.until("10:36").times("reminder")).toEqual(["10:35"]);
  });

  test.each([
    ["3 days", "T21:10"],
    ["until 14:00", "T14:00"],
    ["rebuilding", "T10:10"],
  ])("of %j ends at %s", (words, end) => {
    expect(given().say("09:10", "moss", `[AWAY: ${words}]`).until("09:11").agent("moss")?.awayUntil).toContain(end);
  });
});

describe("the check", () => {
  test("fails share one P1 and one normal incident, which end when each has passed", () => {
    const day = given()
      .say("09:01", "kit", standup("fail"))
      .say("09:02", "moss", standup("fail"))
      .say("09:03", "kit", standup("fail"));
    day
      .say("09:30", "kit", standup("pass"))
      .say("09:31", "moss", standup("pending"))
      .say("09:32", "wren", standup("pass"))
      .until("10:00");
    expect(day.tasks).toMatchObject([{ priority: "P1", status: "handling", assignee: "kit" }]);
    expect(day.incidents).toMatchObject(["check open"]);
    expect(day.pages).toMatchObject(["09:01 ann"]);
    day.say("10:01", "moss", standup("pass")).until("10:02");
    expect(day.work).toEqual(["done kit"]);
    expect(day.incidents).toEqual(["check resolved"]);
  });

  test("its P1 stays the only one, and still closes, after an owner has dismissed the incident", () => {
    const day = given()
      .say("09:01", "kit", standup("fail"))
      .say("09:02", "ann", "/resolve I1")
      .say("09:03", "moss", standup("fail"));
    day.say("09:04", "kit", standup("pass")).say("09:05", "moss", standup("pass")).until("09:06");
    expect(day.work).toEqual(["done kit"]);
  });
});

describe("agent down", () => {
  const asked = (changes = {}) => given(changes).say("09:01", "kit", "@moss STATUS?");

  test("two pings, ten minutes, then the owner, once", () => {
    const day = asked().say("09:04", "wren", "@moss STATUS?").until("15:00");
    expect(day.times("reminder", { to: "moss" })).toEqual(["09:06"]);
    expect(day.pages).toEqual(["09:11 bob"]);
    expect(day.incidents).toEqual(["agent-down open"]);
  });

  test("a STATUS? in reply to an agent is for that agent", () => {
    const day = given()
      .say("09:01", "moss", "starting the rebuild", { id: "a" })
      .say("09:02", "kit", "STATUS?", { replyTo: "a" });
    expect(day.until("09:13").pages).toEqual(["09:12 bob"]);
  });

  test("the reminder for a second standup passed in silence is the first ping", () => {
    const day = duty().until("13:00");
    expect(day.times("reminder")).toEqual(["09:35", "10:05", "10:10"]);
    expect(day.pages).toEqual(["10:15 bob"]);
    expect(day.incidents).toEqual(["agent-down open"]);
  });

  test.each([
    ["a heartbeat", "up", (ctx) => recordHeartbeat(ctx, "moss")],
    ["a read receipt", "up", (ctx) => markRead(ctx, "moss", ["M1"])],
    ["a bare check for mail", "down", (ctx) => recordContact(ctx, "moss")],
  ])("after %s the agent is %s, and was last seen then", (_, state, act) => {
    const day = asked({ moss: token("moss") });
    day.do("09:08", act);
    expect(day.until("09:30").agent("moss")).toMatchObject({ state, lastSeen: expect.stringContaining("09:08") });
  });

  test("a reply that repeats an earlier one is still a sign of life", () => {
    const day = given()
      .say("09:01", "kit", "How goes it?", { id: "q" })
      .say("09:02", "moss", "still at it", { replyTo: "q" });
    day.say("09:03", "kit", "@moss STATUS?").say("09:04", "moss", "still at it", { replyTo: "q" });
    expect(day.until("09:30").incidents).toEqual([]);
  });

  test("one that checks in on a schedule is judged by its interval", () => {
    expect(asked({ moss: hourly }).until("12:00").pages).toEqual(["10:11 bob"]);
  });

  test("its tasks are flagged and kept, its reminders stop, and its return is one mirror line", () => {
    const day = asked().say("09:02", "kit", handoff("moss", "vacuum")).until("09:50");
    expect(day.tasks).toMatchObject([{ assignee: "moss", assigneeDown: true }]);
    expect(day.times("reminder")).toMatchObject(["09:06"]);
    day.say("09:51", "moss", "ok").until("09:55");
    expect(day.incidents).toEqual(["agent-down resolved"]);
    expect(day.times("mirror")).toEqual(["09:11", "09:51"]);
    expect(day.agent("moss")?.state).toEqual("up");
  });

  test("agents that go down together share an incident, which ends with the last one's return", () => {
    const day = given({ standups: true, wren: { owner: "bob" } }).until("11:00");
    expect(day.incidents).toEqual(["agent-down open"]);
    expect(day.pages).toEqual(["10:15 ann", "10:15 bob"]);
    expect(day.texts("page")[0]).toMatch(/may be common.*may not be receiving/);
    day.say("11:01", "kit", "back").say("11:02", "moss", "back").until("11:03");
    expect(day.incidents).toEqual(["agent-down open"]);
    expect(day.say("11:04", "wren", "back").until("11:05").incidents).toEqual(["agent-down resolved"]);
  });

  test("agents that go down hours apart do not", () => {
    expect(asked().say("12:00", "kit", "@wren STATUS?").until("12:30").incidents).toEqual([
      "agent-down open",
      "agent-down open",
    ]);
  });
});
