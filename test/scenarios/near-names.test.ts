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
  ["Reboot worker-a for the update", "Reboot worker-b for the update", "[DONE: worker-a is back]"],
  ["Create an account for Paul", "Create an account for Paula", "[DONE: account for Paul]"],
  ["Warn the A-block tenants", "Warn the B-block tenants", "[DONE: A-block tenants] B-block is next."],
])("%j and %j are two tasks, and %j closes the first", (first, second, text) => {
  expect(states(holding(first, second).say("09:10", "moss", text))).toEqual(["done", "handling"]);
});

test.each([
  ["Archive the Millbrook Library plans", "[DONE: Archive Milbrook Library plans]"],
  ["Pull the mail logs for 3 February", "[DONE: mail logs for 3 Feb]"],
  ["Check the image permissions for the book", "[DONE: Check the image permisions for the book]"],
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

test("a handoff that only lengthens a name is a second task, and no resent draft", () => {
  const day = given().say("09:01", "kit", "@moss HANDOFF:\n- Task: Create an account for Eric");
  day.say("09:02", "kit", "@moss HANDOFF:\n- Task: Create an account for Erica").until("09:03");
  expect(day.tasks.map(({ title }) => title)).toEqual(["Create an account for Eric", "Create an account for Erica"]);
});

test("a DONE for Australia does not close the task for Austria", () => {
  const day = holding("Book the hotel in Austria").say("09:10", "moss", "[DONE: Book the hotel in Australia]");
  expect([states(day), day.times("notice")]).toEqual([["handling"], ["09:10"]]);
});

test.each([
  [
    "ステージング環境を再構築する",
    "[DONE] 別件ですが、Wikiの時刻を修正しました。ステージングの再構築は引き続き作業中です。",
  ],
  ["Move the crawler to Postgres", "[DONE] Replaced the cert on Grafana. The crawler move is still in progress."],
])("%j stays open, where a DONE names it only as work that goes on", (title, text) => {
  expect(states(holding(title).say("09:10", "moss", text))).toEqual(["handling", "done"]);
});

test("a claim with one word swapped starts no task, though an owner has used one of its words", () => {
  const day = given().say("09:00:30", "ann", "The menu launches at noon.");
  day.say("09:01", "kit", handoff("moss", "Update the spring menu on the delivery platforms"));
  day.say("09:02", "moss", "[HANDLING: spring menu on the delivery apps]");
  expect([states(day), day.times("notice")]).toEqual([["offered"], ["09:02"]]);
});
