import { describe, expect, test } from "vitest";
import { toPlainText } from "../../protocols/core/text.ts";
import { reportWakeFailure } from "../../protocols/notifications/wake-failures.ts";
import { clampWaits } from "../../protocols/recovery/clock-set-back.ts";
import { drawBoard } from "../../protocols/reports/board.ts";
import { coverViews } from "../../protocols/reports/schedules.ts";
import { bell, given, handoff, instant, type Scenario, sos, token } from "./scenario.ts";

const ESCALATE = "[ESCALATE: which vendor do we use]";
const NO_PARKING = { rules: { parkAfter: "300d" } };
const covers = (day: Scenario, time: string) => day.do(time, coverViews);

describe("while a colleague covers", () => {
  test("the colleague is told, and is paged in the owner's place", () => {
    const day = given().say("09:01", "ann", "/cover bob 7d").say("09:10", "moss", handoff("kit", "renew the cert"));
    day.until("10:30");
    expect(day.pages).toEqual(["10:10 bob"]);
    expect(day.texts("notice", { to: "bob" })).toEqual([
      expect.stringContaining("bob covers for ann until 14 Jun 09:01"),
    ]);
    expect(day.texts("notice", { to: "ann" })).toEqual([expect.stringContaining("bob covers for you until 14 Jun")]);
    expect(toPlainText(day.do("10:31", drawBoard))).toContain("bob covers for ann until 14 Jun 09:01");
  });

  test("unanswered incidents are paged to the colleague, and acknowledged ones are named", () => {
    const day = given(NO_PARKING).say("09:01", "kit", ESCALATE).say("09:03", "kit", sos());
    day.say("09:04", "ann", "/ack I2").say("09:05", "wren", "[ESCALATE: the invoice layout]");
    day.say("09:10", "ann", "/cover bob 7d").until("09:30");
    expect(day.texts("page", { to: "bob" })).toEqual([expect.stringContaining("I1, as cover for ann")]);
    expect(day.texts("notice", { to: "bob" })).toEqual([expect.stringContaining("Not yet resolved: I1 and I2.")]);
  });

  test("a page that quiet hours held goes to the colleague, and not to the owner in the morning", () => {
    const day = given({ ...NO_PARKING, ann: { quietHours: "09:00-12:00" } }).say("09:01", "kit", ESCALATE);
    expect(day.say("09:10", "ann", "/cover bob 7d").until("13:00").pages).toEqual(["09:10 bob"]);
  });

  test("the owner is told if the colleague's quiet hours hold pages now", () => {
    const day = given({ bob: { quietHours: "08:00-11:00" } }).say("09:01", "ann", "/cover bob 3h");
    expect(day.say("11:01", "ann", "/cover bob 3h").texts("notice", { to: "ann" })).toEqual([
      expect.stringMatching(/bob is in quiet hours, so normal pages are held until .*11:00/),
      expect.not.stringContaining("quiet hours"),
    ]);
  });

  test("a snooze is kept, and ends with a page to the colleague", () => {
    const day = given(NO_PARKING).say("09:01", "kit", ESCALATE).say("09:02", "ann", "/snooze I1 1h");
    expect(day.say("09:10", "ann", "/cover bob 7d").until("11:00").pages).toEqual(["09:01 ann", "10:02 bob"]);
  });

  test("an urgent page starts with the colleague, and climbs to everybody", () => {
    const day = given({ rules: { pageOthersAfter: "10m", pageAllTimes: 0 } }).say("09:01", "ann", "/cover bob 7d");
    day.say("09:10", "kit", sos()).until("10:00");
    expect(day.pages).toEqual(["09:10 bob", "09:20 ann", "09:20 cat"]);
    expect(day.texts("page", { to: "ann" })[0]).toContain("no answer from bob");
  });

  test("the colleague is told of a failing wake", () => {
    const day = given({ kit: bell(), ann: token("ann"), bob: token("bob") }).say("09:01", "ann", "/cover bob 7d");
    day.do("09:05", (ctx) =>
      reportWakeFailure(
        ctx,
        { id: "kit", rings: [], answered: false, lastWasUrgent: false },
        { count: 3, text: "It timed out." },
      ),
    );
    const told = (owner: string) => day.inbox(owner).some(({ text }) => text.includes("kit's wake failed"));
    expect({ ann: told("ann"), bob: told("bob") }).toEqual({ ann: false, bob: true });
  });

  test("approvals go to the colleague, who may answer them only during the cover", () => {
    const day = given().say("09:01", "kit", "[APPROVAL: refund order 1182]").say("09:05", "ann", "/cover bob 20m");
    day.say("09:06", "cat", "/deny I1").say("09:07", "bob", "/approve I1");
    day.say("09:10", "kit", "[APPROVAL: delete the old index]").say("09:30", "bob", "/approve I2").until("09:31");
    expect(day.pages).toEqual(["09:01 ann", "09:05 bob", "09:10 bob", "09:25 ann"]);
    expect(day.texts("notice", { to: "kit", text: /approved|denied/ })).toEqual([
      expect.stringContaining("I1 is approved by the owner bob"),
    ]);
    expect(day.texts("notice", { to: "bob" }).at(-1)).toContain("Only ann can answer I2");
  });

  test("a page that can reach the colleague nowhere goes to the owner after all", () => {
    const day = given({ ann: { pagers: [{ type: "ntfy", url: "http://127.0.0.1:9", topic: "ann" }] } });
    day.say("09:01", "ann", "/cover bob 7d").service("09:05", "telegram", "refusing");
    day.say("09:10", "kit", ESCALATE).until("09:15");
    expect(day.delivered("pager ann")).toMatchObject([
      { text: expect.stringContaining("since bob cannot be reached") },
    ]);
  });

  test("a restart keeps the cover", () => {
    const day = given().say("09:01", "ann", "/cover bob 7d").until("09:02").restart("10:00").caughtUp("10:00");
    expect(day.say("10:10", "kit", ESCALATE).until("10:11").pages).toEqual(["10:10 bob"]);
  });
});

describe("cover ends", () => {
  test("by itself: both are told, and what is unanswered goes back", () => {
    const day = given(NO_PARKING).say("09:01", "ann", "/cover bob 2h").say("09:10", "kit", ESCALATE);
    day.say("12:00", "kit", "[ESCALATE: the budget for servers]").until("12:05");
    expect(day.pages).toEqual(["09:10 bob", "11:01 ann", "12:00 ann"]);
    expect(day.sent("notice", { text: /no longer covers for ann/ })).toMatchObject([{ to: ["ann", "bob"] }]);
  });

  test("with /cover off", () => {
    const day = given().say("09:01", "ann", "/cover bob 7d").say("09:05", "ann", "/cover off");
    expect(day.say("09:10", "kit", ESCALATE).until("09:11").pages).toEqual(["09:10 ann"]);
    expect(day.texts("notice", { to: "bob" }).at(-1)).toContain("bob no longer covers for ann");
  });

  test("when another colleague takes over", () => {
    const day = given().say("09:01", "ann", "/cover bob 7d").say("09:05", "ann", "/cover cat 1d");
    expect(day.say("09:10", "kit", ESCALATE).until("09:11").pages).toEqual(["09:10 cat"]);
    expect(day.texts("notice", { to: "bob" }).at(-1)).toContain("You no longer cover for ann");
  });

  test("when the colleague leaves the roster", () => {
    const day = given(NO_PARKING).say("09:01", "ann", "/cover bob 7d").say("09:10", "kit", ESCALATE);
    day.reconfigure("09:20", { ...NO_PARKING, bob: null, moss: null }).until("09:30");
    expect(day.pages).toEqual(["09:10 bob", "09:20 ann"]);
    expect(day.texts("notice", { to: "ann" }).at(-1)).toContain("bob has left the roster");
  });

  test("at the end of the named day in the team's zone, across a clock change", () => {
    const day = given({ timezone: "Europe/London" }, "2027-10-28T09:00:00Z");
    day.say("2027-10-28T09:01:00Z", "ann", "/cover @Bob until Monday");
    expect(covers(day, "2027-10-28T09:02:00Z")).toEqual([
      { owner: "ann", colleague: "bob", until: "2027-11-02T00:00:00.000Z" },
    ]);
  });

  test("no later than its length from now, after the clock is set back", () => {
    const day = given({}, "+5 09:00").say("+5 09:01", "ann", "/cover bob 2h").until("+5 09:02").freeze("10:00");
    day.do("10:00", clampWaits);
    expect(Date.parse(covers(day, "10:01")[0].until)).toBe(instant("12:00"));
  });
});

describe("several covers", () => {
  test("a chain pages its last owner, and a shorter link gives the pages to the one before", () => {
    const day = given(NO_PARKING).say("09:01", "ann", "/cover bob 7d").say("09:02", "bob", "/cover cat 1h");
    expect(day.say("09:10", "kit", ESCALATE).until("11:00").pages).toEqual(["09:10 cat", "10:02 bob"]);
  });

  test("a cycle is refused, so somebody is still paged", () => {
    const day = given().say("09:01", "ann", "/cover bob 7d").say("09:02", "bob", "/cover cat 7d");
    day.say("09:03", "cat", "/cover ann 7d").say("09:10", "wren", ESCALATE).until("09:11");
    expect(day.texts("notice", { to: "cat" }).at(-1)).toContain("ann is away, and their pages come to you");
    expect(day.pages).toEqual(["09:10 cat"]);
  });
});

test.each([
  ["ann", "/cover kit 7d", "is not another owner. Name bob or cat"],
  ["ann", "/cover ann 7d", "is not another owner"],
  ["ann", "/cover bob", "Say how long"],
  ["ann", "/cover bob 0m", "is not a time in the next 366 days"],
  ["ann", "/cover bob 900d", "is not a time in the next 366 days"],
  ["ann", "/cover bob until yesterday", "is not a time"],
  ["ann", "/cover off", "Nobody covers for you"],
  ["ann", "/cover", "Nobody has cover"],
  ["kit", "/cover bob 7d", "Only an owner"],
  ["ann", "[AWAY: 7d]", "does not stop your pages. To send your pages to a colleague, write /cover"],
])("%s's %j starts no cover, and is answered", (from, text, answer) => {
  const day = given().say("09:01", from, text);
  expect(covers(day, "09:02")).toEqual([]);
  expect(day.texts("notice", { to: from })).toEqual([expect.stringContaining(answer)]);
});
