import { describe, expect, test } from "vitest";
import { bell, given, handoff, type Scenario, token } from "./scenario.ts";

/** wren has T1 in hand. */
const started = (priority = "P2", config = {}) =>
  given({ moss: { ...token("moss"), ...bell({ hearsChat: "never" }) }, ...config })
    .say("09:01", "kit", handoff("wren", "export the contacts", priority))
    .say("09:02", "wren", "[HANDLING: T1]");
const load = (priority: string, ...fields: string[]) => handoff("moss", "load the warehouse", priority, ...fields);
/** moss has T2 in hand too. */
const bothInHand = (priority = "P2") =>
  started(priority).say("09:03", "kit", load(priority)).say("09:04", "moss", "[HANDLING: T2]");
const priorities = (day: Scenario) => day.tasks.map(({ priority }) => priority);
const notices = (day: Scenario, to: string) => day.texts("notice", { to });

describe("a handoff that waits", () => {
  test.each(["After: T1", "Blockers: needs t1 first", "Depends on: T1"])(
    "by %j has no clock and wakes nobody",
    (field) => {
      const day = started().say("09:03", "kit", load("P2", field)).until("12:00");
      expect(day.tasks[1]).toMatchObject({ status: "offered", waitsFor: ["T1"], respondBy: null, breached: false });
      expect(day.sends.filter(({ to }) => to.includes("moss"))).toEqual([]);
      expect(day.pages).toEqual([]);
      expect(day.inbox("moss")).toHaveLength(1);
    },
  );

  test("gets one notice and one wake when its last blocker is done, and then its clock runs", () => {
    const day = started().say("09:03", "kit", handoff("wren", "rotate the keys"));
    day.say("09:04", "kit", load("P2", "After: T1, T2")).say("09:30", "wren", "[DONE: T1]").until("09:35");
    expect(day.tasks[2]).toMatchObject({ waitsFor: ["T2"], respondBy: null });
    day.say("09:40", "wren", "[DONE: T2]").until("09:41");
    expect(day.times("wake", { to: "moss" })).toEqual(["09:40"]);
    expect(notices(day, "moss")).toEqual([expect.stringMatching(/T2 is done, so T3 .* can start. Respond by 10:40/)]);
    day.inbox("moss");
    expect(day.until("10:41").tasks[2]).toMatchObject({ breached: true });
  });

  test.each([
    ["the DONE, for an agent who reads it", {}, true],
    ["the notice, for an agent on another platform", { telegram: undefined, slack: "U0MOSS" }, false],
  ])("counts its response time from %s", (_, moss, isLateAtOneSecond) => {
    const day = started("P2", { slack: true, moss }).say("09:03", "kit", load("P2", "After: T1"));
    day.say("09:30", "wren", "[DONE: T1]");
    expect(day.until("10:30:01").tasks[1]).toMatchObject({ breached: isLateAtOneSecond });
    expect(day.until("10:30:03").tasks[1]).toMatchObject({ breached: true });
  });

  test("counts its response time from the notice, where that was held up", () => {
    const day = started("P2", { moss: {} }).say("09:03", "kit", load("P2", "After: T1"));
    day.service("09:20", "telegram", "down").say("09:30", "wren", "[DONE: T1]").service("10:00", "telegram", "up");
    expect(day.until("10:01").tasks[1]).toMatchObject({ respondBy: "11:00" });
  });

  test("that is taken early does not stall until its wait ends", () => {
    const day = started("P1", { rules: { stallP1: "2h" } }).say("09:03", "kit", load("P1", "After: T1"));
    day.say("09:04", "moss", "[HANDLING: T2]").say("11:00", "ann", "/done T1").until("13:10");
    expect(day.times("notice", { to: "moss" })).toEqual(["11:00"]);
    expect(day.times("reminder", { to: "moss" })).toEqual(["13:00"]);
  });

  test("to anyone tells every agent but its requester", () => {
    const day = started().say("09:03", "kit", handoff("all", "load the warehouse", "P2", "After: T1"));
    day.say("09:30", "wren", "[DONE: T1]").until("09:31");
    expect(day.sent("notice")).toMatchObject([{ to: ["moss", "wren"], about: ["T2"] }]);
  });

  test("stops its clock when an edit adds After", () => {
    const day = started().say("09:03", "kit", load("P2"), { id: "a" });
    day.say("09:05", "kit", load("P2", "After: T1"), { id: "a" }).until("12:00");
    expect(day.tasks[1]).toMatchObject({ waitsFor: ["T1"], respondBy: null });
    expect(day.pages).toEqual([]);
  });

  test.each([
    ["After: T9", /cannot wait for T9, which does not exist/],
    ["After: the deploy", /After takes the id or the title of an open task/],
  ])("by %j runs at once, and its sender is told", (field, told) => {
    const day = started().say("09:03", "kit", load("P2", field)).until("09:05");
    expect(day.tasks[1]).toMatchObject({ respondBy: "10:03" });
    expect(notices(day, "kit")).toEqual([expect.stringMatching(told)]);
  });

  test("for a task that is done runs at once", () => {
    const day = started().say("09:03", "wren", "[DONE: T1]").say("09:04", "kit", load("P2", "After: T1"));
    expect(day.until("09:05").tasks[1]).toMatchObject({ respondBy: "10:04" });
  });

  test.each([
    ["kit", "[CANCEL: T1]", "cancelled"],
    ["ann", "/cancel T1", "cancelled"],
    ["wren", "[DECLINE: T1 no access]", "declined"],
  ])("tells its agent and its requester when %s writes %s", (from, text, status) => {
    const day = started().say("09:03", "kit", load("P2", "After: T1")).say("09:30", from, text).until("09:31");
    const told = day.sent("notice", { about: "T2", text: new RegExp(`T1 is ${status}`) });
    expect(told.map(({ to }) => to)).toEqual([["moss"], ["kit"]]);
    expect(day.tasks[1]).toMatchObject({ status: "offered", respondBy: "10:30" });
  });

  test("stays public when its blocker is closed in private", () => {
    const day = started("P2", { wren: token("wren") }).say("09:03", "kit", load("P2", "After: T1"));
    day.post("09:30", "wren", "[DONE: T1] the password is swordfish", { to: ["kit"], thread: "aside" });
    expect(notices(day.until("09:31"), "moss")).toEqual([expect.stringMatching(/T1 is done, so T2 “load/)]);
    expect(JSON.stringify(day.inbox("moss"))).not.toContain("swordfish");
  });
});

describe("a BLOCKED", () => {
  test.each(["[BLOCKED: waiting for T1]", "[BLOCKED: T2 - T1 must come first]", "[BLOCKED: T2] I need T1"])(
    "written as %j pages nobody, and is in hand again when T1 is done",
    (text) => {
      const day = bothInHand("P1").say("09:05", "moss", text).until("09:20");
      expect(day.tasks[1]).toMatchObject({ status: "blocked", waitsFor: ["T1"] });
      day.say("09:25", "wren", "[DONE: T1]").until("10:00");
      expect(day.times("notice", { to: "moss", text: /T1 is done/ })).toEqual(["09:25"]);
      expect(day.times("reminder", { to: "moss" })).toEqual(["09:55"]);
      expect({ work: day.work, pages: day.pages }).toEqual({ work: ["done wren", "handling moss"], pages: [] });
    },
  );

  test.each([
    "prod credentials revoked, same error as in T1",
    "the disk is full, nothing to do with T1",
    "no key (see T1)",
    "the vendor is down, which also blocks T1",
    "401 from the API, like T1",
  ])("that only mentions a task, as in %j, waits for nothing and pages", (reason) => {
    const day = bothInHand("P1").say("09:05", "moss", `[BLOCKED: T2 ${reason}]`).until("09:06");
    expect({ waitsFor: day.tasks[1]?.waitsFor, pages: day.pages }).toEqual({ pages: ["09:05 bob"] });
  });

  test.each([
    ["need creds; T1 had this too", 1],
    ["waiting for the vendor, and T1 saw the same", 1],
    ["need creds because T1 used them up", 1],
    ["T1 broke it. Need a new key", 1],
    ["no creds; waiting for T1", 0],
    ["T1 must finish first", 0],
  ])("as in %j counts a word for waiting only in the id's own clause", (reason, echoes) => {
    const day = bothInHand("P1").say("09:05", "moss", `[BLOCKED: T2 ${reason}]`).until("09:06");
    expect(day.texts("echo", { text: /T2 now waits for T1/ })).toHaveLength(echoes);
  });

  test("that holds an id and no word for waiting is told how it was read", () => {
    const day = bothInHand().say("09:05", "moss", "[BLOCKED: T2 the export from T1 is missing]").until("09:06");
    expect(day.texts("echo")).toEqual([expect.stringContaining("T2 now waits for T1, so nobody is paged")]);
    day.say("09:07", "moss", "[BLOCKED: T2 waiting for T1, same as T9]").until("09:08");
    expect({ echoes: day.texts("echo").length, notices: notices(day, "moss") }).toEqual({ echoes: 1, notices: [] });
  });

  test.each(["vendor API is down, already told ann", "vendor API is down (cc @ann)", "vendor is down, ann is aware"])(
    "that only says an owner knows, as in %j, does not page that owner",
    (reason) => {
      expect(bothInHand("P3").say("09:05", "moss", `[BLOCKED: T2 ${reason}]`).until("09:30").pages).toEqual([]);
    },
  );

  test("on the sender's own task blocks its other one", () => {
    const day = started()
      .say("09:03", "kit", handoff("wren", "rotate the keys"))
      .say("09:04", "wren", "[HANDLING: T2]");
    day.say("09:05", "wren", "[BLOCKED: waiting for T1]").until("09:06");
    expect(day.tasks).toMatchObject([{ status: "handling" }, { status: "blocked", waitsFor: ["T1"] }]);
  });

  test("on a task that is already done is told so", () => {
    const day = bothInHand().say("09:05", "wren", "[DONE: T1]").say("09:06", "moss", "[BLOCKED: waiting for T1]");
    expect(notices(day.until("09:07"), "moss")).toEqual([expect.stringMatching(/not wait for T1, which is done/)]);
  });

  test("that turns into a wait ends its incident, and one that stops being a wait pages", () => {
    const day = bothInHand("P1").say("09:05", "moss", "[BLOCKED: T2 no key]");
    day.say("09:06", "moss", "[BLOCKED: T2 waiting for T1]").until("09:15");
    expect(day.incidents).toEqual(["blocked resolved"]);
    day.say("09:20", "moss", "[BLOCKED: T2 the disk is full]").until("09:21");
    expect(day.pages).toEqual(["09:05 bob", "09:20 bob"]);
  });

  test("that would close a cycle is refused the wait", () => {
    const day = started().say("09:03", "kit", load("P2", "After: T1"));
    day.say("09:04", "kit", handoff("moss", "rotate the keys", "P2", "After: T2"));
    day.say("09:05", "wren", "[BLOCKED: T1 waiting for T3]").until("10:10");
    expect(notices(day, "wren")).toEqual([expect.stringMatching(/T1 cannot wait for T3.*cycle/)]);
    expect(day.tasks.map(({ waitsFor }) => waitsFor)).toEqual([undefined, ["T1"], ["T2"]]);
    expect(day.pages).toEqual(["10:05 cat"]);
  });

  test.each(["P2", "P3", "P5"])("that names an owner pages that owner once, as a normal page, for a %s", (priority) => {
    const day = bothInHand(priority).say("09:05", "wren", "[DONE: T1]");
    day.say("09:10", "moss", "[BLOCKED: T2 need @ann to approve the load]");
    day.say("09:20", "moss", "[BLOCKED: T2 still need ann to approve the load]").until("+1 09:00");
    expect(day.pages).toEqual(["09:10 ann"]);
    expect(day.texts("page")[0]).not.toContain("Urgent");
    expect(day.say("+1 09:01", "moss", "[HANDLING: T2]").until("+1 09:02").incidents).toEqual(["blocked resolved"]);
  });

  test("of a P1 that names an owner is still urgent, and pages the agent's owner too", () => {
    const day = bothInHand("P1").say("09:10", "moss", "[BLOCKED: T2 need @ann to approve the load]").until("09:11");
    expect(day.pages).toEqual(["09:10 ann", "09:10 bob"]);
  });
});

describe("a blocker", () => {
  test("takes on the priority of what waits, down a chain, and falls back when that is cancelled", () => {
    const day = started("P4").say("09:03", "kit", load("P3", "After: T1"));
    day.say("09:10", "kit", handoff("moss", "rotate the keys", "P1", "After: T2")).until("09:11");
    expect(priorities(day)).toEqual(["P1", "P1", "P1"]);
    expect(notices(day, "wren").at(-1)).toMatch(/T1 .* is now P1, since T2 waits for it/);
    expect(day.times("wake", { to: "moss" })).toEqual([]);
    expect(priorities(day.say("09:15", "kit", "[CANCEL: T3]").until("09:16"))).toEqual(["P3", "P3", "P1"]);
    expect(priorities(day.say("09:20", "kit", "[CANCEL: T2]").until("09:21"))).toEqual(["P4", "P3", "P1"]);
    expect(notices(day, "wren").at(-1)).toMatch(/is P4 again/);
    expect(day.until("+2 09:00").pages).toEqual([]);
  });

  test("that is unanswered gets the shorter limit, from when its agent is told", () => {
    const day = given().say("09:01", "kit", handoff("wren", "export the contacts", "P3"));
    day.say("10:00", "kit", load("P1", "After: T1")).until("10:06");
    expect(notices(day, "wren")).toEqual([expect.stringMatching(/now P1.*Respond by 10:05/)]);
    expect(day.pages).toEqual(["10:05 cat"]);
  });

  test("gains no time to answer from a wait", () => {
    const day = given().say("09:01", "kit", handoff("wren", "export the contacts", "P2"));
    expect(day.say("09:59", "kit", load("P1", "After: T1")).until("10:02").pages).toEqual(["10:01 cat"]);
  });

  test("keeps an owner's lower priority for when nothing waits", () => {
    const day = started().say("09:03", "kit", load("P1", "After: T1")).say("09:05", "ann", "/priority T1 P3");
    expect(day.until("09:06").tasks[0]).toMatchObject({ priority: "P1", ownPriority: "P3" });
    expect(priorities(day.say("09:10", "ann", "/priority T2 P5").until("09:11"))).toEqual(["P3", "P5"]);
  });
});
