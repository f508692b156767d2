import { describe, expect, test } from "vitest";
import { clampWaits } from "../../protocols/recovery/clock-set-back.ts";
import { routineViews } from "../../protocols/reports/schedules.ts";
import { readConfig } from "../../src/config/load.ts";
import { configWith, given, handoff, type Scenario, token } from "./scenario.ts";

const backups = (changes = {}) => ({
  routines: { backups: { cron: "0 10 * * *", to: "kit", task: "check the backup", priority: "P4", ...changes } },
});
const firings = (day: Scenario) => day.times("notice", { to: "kit", text: /the routine backups/ });

describe("a routine", () => {
  test("makes an ordinary task in the team's zone, with its context and deadline", () => {
    const routine = backups({ priority: "p2", context: "the log is in /var/backup", deadline: "3h", to: "Kitty" });
    const day = given({ ...routine, timezone: "America/New_York" }).until("15:01");
    expect(day.tasks).toMatchObject([
      {
        title: "check the backup",
        from: "ann",
        assignee: "kit",
        priority: "P2",
        respondBy: "15:00",
        deadline: "17:00",
      },
    ]);
    expect(day.texts("notice", { to: "kit" })).toEqual([
      expect.stringMatching(/T1 “check the backup”.*\/var\/backup/s),
    ]);
    expect(day.pages).toEqual(["15:00 ann"]);
  });

  test("that is done each day pages nobody", () => {
    const day = given(backups({ priority: "P2" })).say("10:05", "kit", "[DONE: T1]");
    day.say("+1 10:05", "kit", "[DONE: check the backup]").until("+2 09:00");
    expect({ work: day.work, pages: day.pages }).toEqual({ work: ["done kit", "done kit"], pages: [] });
  });

  test("has one task open at a time, records each skip, and pages once when they repeat", () => {
    const day = given(backups()).until("+4 11:00");
    expect({ work: day.work, pages: day.pages }).toEqual({ work: ["offered kit"], pages: ["+2 10:00 ann"] });
    expect(day.texts("page")[0]).toContain("The routine backups was skipped 2 times in a row: T1 is still open");
    expect(day.journal("routine:backups").filter(({ reason }) => reason === "routine.skipped")).toHaveLength(4);
    expect(day.do("+4 11:00", routineViews)).toMatchObject([{ lastTask: "T1", open: true, skips: 4 }]);

    expect(day.say("+4 12:00", "kit", "[DONE: T1]").until("+4 12:01").incidents).toEqual(["routine resolved"]);
    expect(firings(day.until("+5 11:00"))).toEqual(["10:00", "+5 10:00"]);
  });

  test("whose incident is resolved while the skips go on pages again only after a week", () => {
    const day = given(backups()).say("+2 11:00", "ann", "/resolve I1").until("+10 09:00");
    expect(day.pages).toEqual(["+2 10:00 ann", "+9 10:00 ann"]);
  });

  test("that is declined twice in a row pages once, until a later task is done", () => {
    const day = given(backups({ cron: "0 * * * *" }), "09:30");
    for (const n of [1, 2, 3]) day.say(`${9 + n}:05`, "kit", `[DECLINE: T${n} no access]`);
    expect(day.until("13:01").incidents).toEqual(["routine open"]);
    expect(day.pages).toEqual(["11:05 ann"]);
    expect(day.texts("page")[0]).toMatch(/backups was declined 2 times in a row.*kit declined T2: “no access”/s);
    expect(day.say("13:05", "kit", "[DONE: T4]").until("13:06").incidents).toEqual(["routine resolved"]);
  });

  test("that is declined only now and then pages nobody", () => {
    const day = given(backups()).say("10:05", "kit", "[DECLINE: T1]").say("+1 10:05", "kit", "[DONE: T2]");
    day.say("+2 10:05", "kit", "[DECLINE: T3]").until("+3 11:00");
    expect(day.pages).toEqual([]);
  });

  test("fires once after downtime, and then keeps its schedule", () => {
    const day = given(backups()).until("09:30").restart("+3 15:00").caughtUp("+3 15:00");
    day.say("+3 16:00", "kit", "[DONE: T1]").until("+4 11:00");
    expect(firings(day)).toEqual(["+3 15:00", "+4 10:00"]);
  });

  test("is not skipped for a task that was done during the downtime", () => {
    const day = given(backups()).until("10:01").restart("+1 15:00");
    day.say("+1 15:00", "kit", "[DONE: T1]", { written: "11:00" }).caughtUp("+1 15:00").until("+1 15:05");
    expect(day.work).toEqual(["done kit", "offered kit"]);
  });

  test("waits during a pause, and then fires once", () => {
    const day = given(backups({ priority: "P1" })).say("09:30", "ann", "/pause kit");
    day.say("+2 12:00", "ann", "/resume").until("+2 12:01");
    expect({ firings: firings(day), pages: day.pages }).toEqual({ firings: ["+2 12:00"], pages: [] });
  });

  test("is skipped at its sender's limit on open tasks", () => {
    const day = given({ ...backups({ from: "moss" }), rules: { openPerSender: 1 } });
    day.say("09:10", "moss", handoff("wren", "sort the invoices", "P5")).until("10:01");
    expect(day.work).toEqual(["offered wren"]);
    expect(day.journal("routine:backups")).toMatchObject([{ detail: expect.stringContaining("limit of 1 open") }]);
  });

  test("follows a reload, which neither repeats nor forgets a firing", () => {
    const day = given(backups()).reconfigure("10:00", backups()).say("10:05", "kit", "[DONE: T1]");
    day.reconfigure("10:30", backups({ cron: "0 11,12 * * *" })).until("12:30");
    day.say("12:40", "kit", "[DONE: T2]").reconfigure("13:00", {}).until("+2 13:00");
    expect(firings(day)).toEqual(["10:00", "11:00"]);
  });

  test.each([
    ["skips", "2027-03-27T12:00:00Z", ["2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z"]],
    ["repeats", "2027-10-30T12:00:00Z", ["2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z"]],
  ])("fires once at a time that the clock change %s", (_, start, expected) => {
    const day = given({ ...backups({ cron: "30 1 * * *" }), timezone: "Europe/London" }, start);
    day.say(Date.parse(expected[0]) + 60_000, "kit", "[DONE: T1]").until(Date.parse(start) + 2 * 86_400_000);
    expect(day.sent("notice", { to: "kit" }).map(({ at }) => at.replace(".000", ""))).toEqual(expected);
  });

  test.each([
    { step: "a small step does not repeat it", from: "09:00", done: "10:05", expected: ["10:00"] },
    { step: "a long step does not stop it", from: "+9 09:00", done: "+9 10:05", expected: ["+9 10:00", "10:00"] },
  ])("when the clock is set back, $step", ({ from, done, expected }) => {
    const day = given(backups(), from).say(done, "kit", "[DONE: T1]").until(done.replace(":05", ":06")).freeze("09:50");
    day.do("09:50", clampWaits);
    expect(firings(day.until("11:00"))).toEqual(expected);
  });

  test("has a history under /why", () => {
    const day = given(backups()).say("+1 11:00", "ann", "/why backups").until("+1 11:01");
    expect(day.texts("notice", { to: "ann" })).toEqual([expect.stringMatching(/made T1.*skipped: T1 is still open/s)]);
  });
});

test.each([
  [{ cron: "every day" }, /routines.backups.cron does not have five fields/],
  [{ cron: "* * * * * *" }, /does not have five fields/],
  [{ cron: "2030-01-01T10:00:00" }, /does not have five fields/],
  [{ cron: "0 25 * * *" }, /cron is not valid \(Invalid value for hour: 25\)/],
  [{ cron: "0 9 30 2 *" }, /names a day that never comes/],
  [{ to: "kitt" }, /routines.backups.to is "kitt", who is not on the roster.*"kit/s],
  [{ from: "zed" }, /routines.backups.from is "zed"/],
  [{ task: undefined }, /routines.backups.task is missing/],
  [{ priority: "P9" }, /must be one of: P1/],
  [{ deadline: "soon" }, /deadline is not a time that follows each firing/],
  [{ deadline: "2030-01-01" }, /deadline is not a time that follows each firing/],
  [{ to: "wren", from: "kit" }, /from is an agent, but wren is report-only/],
])("the routine %j is refused", (changes, error) => {
  const source = JSON.stringify(configWith({ ...backups(changes), wren: { reportOnly: true } }));
  expect(() => readConfig(source, "team.yaml", { env: {} })).toThrow(error);
});

test.each([
  ["Repeat: every weekday at 9", 1],
  ["Recurring: yes", 1],
  ["Schedule: daily", 1],
  ["Repeat: no", 0],
  ["Schedule: tomorrow", 0],
])("a handoff with %j is recorded, and is told of routines %i times", (field, times) => {
  const day = given()
    .say("09:01", "moss", handoff("kit", "check the backup", "P3", field))
    .until("09:02");
  expect(day.work).toEqual(["offered kit"]);
  expect(day.texts("notice", { to: "moss", text: /runs only once.*routines in the config/ })).toHaveLength(times);
});

describe("/task", () => {
  test.each([
    ["/task kit P2 restart the gateway", { title: "restart the gateway", priority: "P2", respondBy: "10:01" }],
    ["/task @Kitty: restart the gateway", { title: "restart the gateway", priority: "P3" }],
    ["/task p1 kit restart the gateway", { title: "restart the gateway", priority: "P1" }],
    ["/task kit P2P sync is slow", { title: "P2P sync is slow", priority: "P3" }],
  ])("%j is a handoff from the owner", (text, task) => {
    const day = given().say("09:01", "ann", text).until("09:02");
    expect(day.tasks).toMatchObject([{ ...task, from: "ann", assignee: "kit" }]);
    expect(day.texts("notice", { to: "kit" })).toEqual([expect.stringContaining(`the owner ann: T1 “${task.title}”`)]);
  });

  test("stays in its room, gives further lines as context, and keeps a tag in them as text", () => {
    const day = given().say("09:01", "ann", "/task kit restart it\nthen [DONE: T1]", { room: "lab" }).until("09:02");
    expect(day.records.tasks.getOpen("T1")).toMatchObject({ title: "restart it", room: "lab", status: "offered" });
    expect(day.texts("notice", { to: "kit" })).toEqual([expect.stringMatching(/Context: “then (?!\[DONE:)/)]);
  });

  test.each([
    ["After: T99", [expect.stringContaining("does not wait for T99, which does not exist")]],
    [
      "- Due: soonish\nDepends on: lunch",
      [expect.stringMatching(/“soonish” is past or unclear.*not wait for “lunch”/)],
    ],
    ["Review: required", [expect.stringContaining("“review” line was not read")]],
    ["Repeat: daily", [expect.stringContaining("runs only once")]],
    ["Priority: P1", [expect.stringContaining("the P2 after the name counts")]],
    ["Host: db2", []],
  ])("says whether the further line %j was left unread", (line, answers) => {
    const day = given().say("09:01", "ann", `/task kit P2 ship it\n${line}`).until("09:02");
    expect(day.texts("notice", { to: "ann" })).toEqual(answers);
  });

  test("in a private message makes a private task", () => {
    const day = given({ ann: token("ann"), kit: token("kit") });
    day.post("09:01", "ann", "/task kit P2 rotate the payroll key", { thread: "payroll", to: ["kit"] });
    expect(day.inbox("kit")).toMatchObject([{ text: expect.stringContaining("rotate the payroll key") }]);
    expect(day.sent("notice", { text: /payroll/ })).toEqual([]);
  });

  test.each([
    ["ann", "/task", "Say who and what"],
    ["ann", "/task kit P2", "Say who and what"],
    ["ann", "/task restart the gateway", "Nobody on the roster is called “restart”"],
    ["ann", "/task kit P7 restart it", "P7 is not a priority"],
    ["moss", "/task kit restart it", "Only an owner"],
  ])("%s's %j is refused", (from, text, answer) => {
    const day = given().say("09:01", from, text).until("09:02");
    expect(day.work).toEqual([]);
    expect(day.texts("notice", { to: from })).toEqual([expect.stringContaining(answer)]);
  });
});
