import { expect, test } from "vitest";
import { given, handoff, type Scenario } from "./scenario.ts";

// Model-written and model-labelled.

/** moss is offered each title, and takes it. */
function holding(...titles: string[]) {
  const day = given();
  for (const [i, title] of titles.entries())
    day.say(`09:0${2 * i + 1}`, "kit", handoff("moss", title)).say(`09:0${2 * i + 2}`, "moss", `[HANDLING: T${i + 1}]`);
  return day;
}
const states = (day: Scenario) => day.until("09:20").tasks.map(({ status }) => status);

test.each([
  ["Chase the invoice at Northgate Ltd", "Chase the invoice at Northgrove Ltd", "[DONE: Northgate chase]"],
  ["Warn the A-block tenants", "Warn the B-block tenants", "[DONE: A-block tenants] B-block is next."],
])("%j and %j are two tasks, and %j closes the first", (first, second, text) => {
  expect(states(holding(first, second).say("09:10", "moss", text))).toEqual(["done", "handling"]);
});

test.each([
  ["Archive the Millbrook Library plans", "[DONE: Archive Milbrook Library plans]"],
  ["Value the house at 4 Alder Court", "[DONE: value the house at 4 Alder Ct]"],
  ["Поднять базу заказов", "[DONE: база заказов поднята]"],
])("%j is closed by %j", (title, text) => {
  expect(states(holding(title).say("09:10", "moss", text))).toEqual(["done"]);
});

test("a name in a BLOCKED's reason is no other task's name", () => {
  const day = holding("Send MOT reminders for June", "Tell Mr Doyle about the clutch");
  day.say("09:10", "moss", "[BLOCKED: out of SMS credit, so the reminders can't go]");
  expect(states(day)).toEqual(["blocked", "handling"]);
});

test("an answer picks between two tasks by their labels", () => {
  const day = holding("Update Node on web-1", "Update Node on web-2").say("09:10", "moss", "[DONE: Node updated]");
  expect(states(day.say("09:11", "moss", "web-2, sorry about that."))).toEqual(["handling", "done"]);
});
