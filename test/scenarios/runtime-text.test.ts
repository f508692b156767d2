import { describe, expect, test } from "vitest";
import { given, handoff, type Scenario, sos } from "./scenario.ts";

// Model-written and model-labelled.

const DRESSES: Record<string, (text: string) => string> = {
  "a model's label": (text) => `[acme/large-2] ${text}`,
  "a label and a prefix": (text) => `[acme/large-2] [MOSS]: ${text}`,
  reasoning: (text) => `<think>Is it finished, or is it still blocked? No. Not T9.</think>\n${text}`,
  "a footer": (text) => `${text}\n\nUsage: 1.2k in / 340 out · est $0.01`,
  "a footer in italics": (text) => `${text}\n\n_Usage: 1.2k in / 340 out · est $0.01_`,
};
const holding = () =>
  given().say("09:01", "kit", handoff("moss", "Prepare the board deck")).say("09:02", "moss", "[HANDLING: T1]");
const states = (day: Scenario) => day.until("09:15").tasks.map(({ status }) => status);
const words = (day: Scenario) => ["notice", "hint", "echo"].flatMap((kind) => day.times(kind).map(() => kind));
const asked = () => holding().say("09:05", "moss", "[DONE: 14 slides uploaded to Drive]");

describe.each(Object.entries(DRESSES))("with %s", (_, dressed) => {
  test.each([
    ["yes", ["done"]],
    ["T1", ["done"]],
    ["no", ["handling", "done"]],
  ])("%j answers a question", (answer, expected) => {
    const day = asked().say("09:06", "moss", dressed(answer));
    expect([states(day), day.times("notice").length]).toEqual([expected, 1]);
  });

  test("an outcome is the sender's words alone", () => {
    const day = holding().say("09:05", "moss", dressed("[DONE: T1] 14 slides"));
    expect(day.until("09:15").tasks).toMatchObject([{ status: "done", outcome: "14 slides" }]);
  });

  test("small talk draws no hint", () => {
    const day = holding().say("09:05", "moss", dressed("Lovely weather here."));
    expect([states(day), words(day)]).toEqual([["handling"], []]);
  });

  test("prose under an SOS draws its hint", () => {
    const day = given().say("09:01", "moss", sos()).say("09:05", "moss", dressed("The queue moves."));
    expect(day.until("09:06").texts("hint")).toEqual([expect.stringContaining("[RESOLVED: I1]")]);
  });
});

test.each([
  "[Clawd] yes",
  "[Mon 2027-03-01 09:06 UTC] yes",
  "@kit yes",
  "yes @kit",
  "yes\n\n— Moss",
  "Hi team! Yes.",
  "🎉 **Yes**",
  "Yes.\n\nLet me know if you need anything else!",
  "> Does your DONE mean T1?\n\nyes",
  ":white_check_mark: yes",
])("%j is a yes", (answer) => expect(states(asked().say("09:06", "moss", answer))).toEqual(["done"]));

test.each([
  ["Morning all, I am out until 11.", "done"],
  ["Is everybody ready?", "handling"],
  ["@moss restart the gateway", "handling"],
])("after an owner's %j, a yes leaves the task %s", (text, status) => {
  expect(states(asked().say("09:06", "ann", text).say("09:07", "moss", "yes"))).toEqual([status]);
});

test("an answer may name the member whom a side job was for", () => {
  const day = asked().say("09:06", "moss", "No — that was a side job for @wren. The deck is still in progress.");
  expect(states(day)).toEqual(["handling", "done"]);
});

test("a yes to a member is no answer", () => {
  expect(states(asked().say("09:06", "moss", "yes @wren"))).toEqual(["handling"]);
});

test("an answer may say in brackets why the other task is not meant", () => {
  const day = holding().say("09:03", "moss", "[HANDLING: new: Renew the certificate]");
  day.say("09:05", "moss", "[DONE: all in place]").say("09:06", "moss", "T2 (T1 is still waiting on figures)");
  expect(states(day)).toEqual(["handling", "done"]);
});

test("a late answer may open with an apology", () => {
  const day = asked()
    .say("09:06", "moss", "[REPORT: disk at 60%]")
    .say("09:50", "moss", "Sorry for the late answer: T1");
  expect(day.until("09:51").work).toEqual(["done moss"]);
});

test("one message answers two questions, each by its own id", () => {
  const day = given();
  const titles = [
    "Back up the orders database",
    "Back up the users database",
    "Rotate the EU key",
    "Rotate the US key",
  ];
  for (const [i, title] of titles.entries()) day.say(`09:0${i + 1}`, "moss", `[HANDLING: new: ${title}]`);
  day.say("09:06", "moss", "[BLOCKED: rotate the key - vault sealed]").say("09:07", "moss", "[DONE: database backup]");
  expect(states(day.say("09:08", "moss", "T4 and T2"))).toEqual(["handling", "done", "handling", "blocked"]);
});
