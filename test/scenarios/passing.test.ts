import { expect, test } from "vitest";
import { given, handoff, instant, type Scenario } from "./scenario.ts";

const TITLE = "restore the orders database";
type Round = (priority: string, n: number) => [from: string, text: string][];

const ROUNDS: Record<string, Round> = {
  "handed back": (priority) => [
    ["moss", handoff("kit", "T1", priority)],
    ["kit", handoff("moss", "T1", priority)],
  ],
  "taken and released": () => [
    ["moss", "[HANDLING: T1]"],
    ["moss", "[RELEASE: T1]"],
  ],
  "finished and reopened": () => [
    ["moss", "[DONE: T1]"],
    ["kit", "[REOPEN: T1 it still fails]"],
  ],
  "declined and offered again": (priority, n) => [
    ["moss", "[DECLINE: T1 not mine]"],
    ["kit", handoff("moss", n % 2 ? TITLE : `please ${TITLE} today`, priority)],
  ],
};

/** Plays rounds, one message a minute from 09:02. */
function passed(round: Round | undefined, rounds: number, priority = "P2", day: Scenario = given()) {
  day.say("09:01", "kit", handoff("moss", TITLE, priority));
  const lines = Array.from({ length: rounds }, (_, n) => round?.(priority, n) ?? []).flat();
  for (const [i, [from, text]] of lines.entries()) day.say(instant("09:02") + i * 60_000, from, text);
  return day.until(instant("09:02") + lines.length * 60_000);
}

test.each(Object.keys(ROUNDS))("a task that is %s again and again opens one incident, and pages once", (way) => {
  const day = passed(ROUNDS[way], 15);
  expect(day.incidents).toEqual(["loop open"]);
  expect(
    day
      .sent("page")
      .flatMap(({ to }) => to)
      .sort(),
  ).toEqual(["ann", "bob"]);
  expect(day.texts("page")[0]).toMatch(/^⚓ I1 .*orders database.*back and forth/);
});

test.each(Object.keys(ROUNDS))("a task that is %s twice pages nobody", (way) => {
  expect(passed(ROUNDS[way], 2).pages).toEqual([]);
});

test("for a P1 the page is urgent, ignores quiet hours, and climbs", () => {
  const day = passed(ROUNDS["handed back"], 6, "P1", given({ bob: { quietHours: "08:00-12:00" } }));
  expect(day.pages.toSorted()).toEqual(["09:07 ann", "09:07 bob", "09:12 cat"]);
  expect(day.texts("page")[0]).toContain("Urgent I1");
});

test.each([
  ["moss", "[DONE: T1]"],
  ["ann", "/assign T1 wren"],
  ["ann", "/cancel T1"],
])("the incident ends with %s's %j", (from, text) => {
  expect(passed(ROUNDS["handed back"], 3).say("09:10", from, text).until("09:11").incidents).toEqual(["loop resolved"]);
});

test("the incident of a declined task ends once it is not offered again", () => {
  const day = passed(ROUNDS["declined and offered again"], 6).say("09:20", "moss", "[DECLINE: T1]");
  expect(day.until("10:19").incidents).toEqual(["loop open"]);
  expect(day.until("10:21").incidents).toEqual(["loop resolved"]);
});

test("declining different tasks is no loop", () => {
  const day = given();
  for (let n = 1; n < 9; n++) {
    day.post("09:01", "kit", handoff("moss", `review pull request ${40 + n}`));
    day.post("09:01", "moss", `[DECLINE: T${n} no time]`);
  }
  expect(day.incidents).toEqual([]);
});
