import { describe, expect, test } from "vitest";
import { given, handoff, type Scenario } from "./scenario.ts";

// Model-written and model-labelled.

const holding = (...titles: string[]) =>
  titles.reduce(
    (day, title, i) => day.say("09:01", "kit", handoff("moss", title)).say("09:01", "moss", `[HANDLING: T${i + 1}]`),
    given(),
  );
const states = (day: Scenario) => day.until("09:30").tasks.map(({ status, assignee }) => `${assignee} ${status}`);

test.each([
  ["[DONE: Defrost the freezers A and B]", ["moss done", "moss done"]],
  ["[DONE: Defrost the freezer A, and B is next]", ["moss done", "moss handling"]],
])("with two sibling tasks, %j leaves %j", (text, expected) => {
  const day = holding("Defrost the freezer A", "Defrost the freezer B").say("09:10", "moss", text);
  expect(states(day)).toEqual(expected);
});

test("a DONE that calls itself separate is logged as other work, though it names the same system", () => {
  const text = "[DONE: Remove an old login from the orders database] Separate thing I found in the grants.";
  const day = holding("Fix the failing nightly export of the orders database").say("09:10", "moss", text);
  expect(states(day)).toEqual(["moss handling", "moss done"]);
  expect(day.texts("echo")).toEqual([expect.stringContaining("Still open: T1")]);
});

test.each([
  ["Find out which tutors have expired checks", "done"],
  ["Email the tutors about background checks and new rates", "handling"],
])("a count of 3 in 41 leaves %j %s", (title, status) => {
  const day = holding(title).say("09:10", "moss", "[DONE: 3 of 41 tutors have expired checks]");
  expect(states(day)).toEqual([`moss ${status}`]);
});

test("a DONE with a name that an owner gave to a blocked agent draws a question, and logs nothing", () => {
  const day = holding("Send the contract to Lindqvist AB for signature")
    .say("09:05", "moss", "[BLOCKED: two people could sign]")
    .say("09:06", "bob", "Karin does")
    .say("09:10", "moss", "[DONE: Signature request sent to Karin Lindqvist]");
  expect(states(day)).toEqual(["moss blocked"]);
  expect(day.texts("notice").at(-1)).toContain("mean T1");
});

test("a prompt HANDLING in another alphabet takes the only offer, with an echo", () => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "Raise the upload limit"))
    .say("09:03", "moss", "[HANDLING: 업로드 한도 상향]");
  expect(states(day)).toEqual(["moss handling"]);
  expect(day.texts("echo")).toEqual([expect.stringContaining("was read as T1")]);
});

describe("a claim on another agent's offer", () => {
  const claimedAfter = (from: string, text: string) =>
    given()
      .say("09:01", "kit", handoff("moss", "Export the churned customers"))
      .say("09:02", from, text)
      .say("09:03", "wren", "[HANDLING: T1]");

  test("moves it if that agent asked for this", () => {
    const day = claimedAfter("moss", "That needs the CRM. @wren could you take this one instead of me?");
    expect(states(day)).toEqual(["wren handling"]);
    expect(day.texts("echo")).toContainEqual(expect.stringContaining("is now wren's, as moss asked"));
    expect(day.until("11:00").pages).toEqual([]);
  });

  test.each([
    ["moss", "@wren I will use the CSV instead"],
    ["moss", "@kit can you take this over?"],
    ["kit", "@wren can you take this over?"],
  ])("is refused after %s wrote %j", (from, text) => {
    const day = claimedAfter(from, text);
    expect(states(day)).toEqual(["moss offered"]);
    expect(day.texts("notice").at(-1)).toContain("is reserved for moss");
  });
});
