import { expect, test } from "vitest";
import { given, handoff, type Scenario } from "./scenario.ts";

// Model-written and model-labelled.

const offered = (to = "moss", priority = "P2") =>
  given().say("09:01", "kit", handoff(to, "Find a stand-in oboist", priority));
const states = (day: Scenario) => day.until("09:15").tasks.map(({ assignee, status }) => `${assignee} ${status}`);
const words = (day: Scenario) => ["notice", "hint", "echo"].flatMap((kind) => day.times(kind).map(() => kind));

test.each(["HANDLING: working down the deps list", "[HANDLING: sjekker listen]"])(
  "an idle agent's %j at once takes even a P1, with an echo and no page",
  (text) => {
    const day = offered("moss", "P1").say("09:02", "moss", text);
    expect([states(day), words(day), day.pages]).toEqual([["moss handling"], ["echo"], []]);
  },
);

test("the same words are asked about if they come late, or after a request for something else", () => {
  const late = offered().say("09:10", "moss", "[HANDLING: sjekker listen]");
  const asked = offered().say("09:02", "wren", "@moss can you look at the rota?");
  for (const day of [late, asked.say("09:03", "moss", "[HANDLING: sjekker listen]")])
    expect([states(day), words(day)]).toEqual([["moss offered"], ["notice"]]);
});

test("a step that is claimed just after an offer is that offer's, and not the older task's", () => {
  const day = given().say("09:00:30", "moss", "[HANDLING: Patch the kernel]");
  day
    .say("09:01", "kit", handoff("moss", "Set up uptime alerts"))
    .say("09:03", "moss", "On it. [HANDLING: configuring monitors]");
  expect(states(day)).toEqual(["moss handling", "moss handling"]);
});

test("a step takes an open offer, and starts no task", () => {
  const day = offered("all").say("09:02", "moss", "HANDLING, I've got the agency on the phone.");
  expect([states(day), words(day)]).toEqual([["moss handling"], ["echo"]]);
});

test.each([
  ["HANDLING both!", []],
  ["HANDLING: oba", ["echo"]],
])("%j takes two offers", (text, told) => {
  const day = offered().say("09:02", "kit", handoff("moss", "Tune the piano")).say("09:03", "moss", text);
  expect([states(day), words(day)]).toEqual([["moss handling", "moss handling"], told]);
});

test("a keyword in capitals may be the verb of its sentence", () => {
  const day = offered().say("09:02", "moss", "Morning! I'm HANDLING this now.");
  expect(states(day.say("09:09", "moss", "And that's DONE! Hannah will play."))).toEqual(["moss done"]);
});

test("an offer that was refused in plain words moves when its requester hands it to another", () => {
  const day = offered().say("09:02", "moss", "Non posso, meglio chiedere a wren.");
  expect(states(day.say("09:03", "kit", handoff("wren", "Find a stand-in oboist")))).toEqual(["wren offered"]);
});

test("the same title for a second agent is a second task where the first has not refused it", () => {
  const day = offered()
    .say("09:02", "moss", "Ringing round now.")
    .say("09:03", "kit", handoff("wren", "Find a stand-in oboist"));
  expect(states(day)).toEqual(["moss offered", "wren offered"]);
});

test.each([
  "Progress:\n1. Agencies — DONE\n2. Old players — running",
  "Three asked. I'll say DONE when one agrees.",
  "You may mean last month's:\n> [DONE: Find a stand-in oboist] finished",
])("%j is news of work that goes on, and draws no words", (text) => {
  const day = offered().say("09:02", "moss", "[HANDLING: T1]").say("09:05", "moss", text);
  expect([states(day), words(day)]).toEqual([["moss handling"], []]);
});

test("new work is logged below words that Watchbill does not know", () => {
  const day = given().say("09:02", "moss", "Nebenbei, während die Kopie läuft:\n[DONE: new: Drucker geleert]");
  expect([states(day), words(day)]).toEqual([["moss done"], ["echo"]]);
});

test("a claim that puts the offer off is asked about", () => {
  const day = offered().say("09:02", "moss", "[HANDLING: nightly backup check] I'll get to Kit's after this.");
  expect([states(day), words(day)]).toEqual([["moss offered"], ["notice"]]);
});

test("a loose DONE after a request for a favour closes nothing", () => {
  const day = offered().say("09:02", "moss", "[HANDLING: T1]").say("09:03", "wren", "@moss can you take a snapshot?");
  expect([states(day.say("09:04", "moss", "That's DONE!")), words(day)]).toEqual([["moss handling"], ["notice"]]);
});

test("a blocked agent that picks its task back up starts no other", () => {
  const day = offered().say("09:02", "moss", "[BLOCKED: T1 no list]");
  expect(states(day.say("09:09", "moss", "HANDLING: I'm in, picking this back up."))).toEqual(["moss handling"]);
});

test("a requester that calls a task off above a new handoff is told that it is still open", () => {
  const day = offered().say(
    "09:05",
    "kit",
    `The oboist is back, so drop that one.\n\n${handoff("moss", "Tune the piano")}`,
  );
  expect(day.until("09:06").texts("echo")).toEqual([expect.stringContaining("[CANCEL: T1]")]);
});

const guessed = () => offered().say("09:02", "moss", "[HANDLING: rotate the web logs]");

test.each(["[DONE: rotate the web logs]", "[DONE]"])("after a guessed claim, %j draws an echo too", (text) => {
  const day = guessed().say("09:09", "moss", text);
  expect([states(day), words(day)]).toEqual([["moss done"], ["echo", "echo"]]);
});

test.each(["[DONE: T1]", "[DONE: Find a stand-in oboist]"])("after a guessed claim, %j is still sure", (text) => {
  const day = guessed().say("09:09", "moss", text);
  expect([states(day), words(day)]).toEqual([["moss done"], ["echo"]]);
});

test("a HANDLING with the id confirms a guessed claim", () => {
  const day = guessed().say("09:03", "moss", "[HANDLING: T1]").say("09:09", "moss", "[DONE: rotate the web logs]");
  expect([states(day), words(day)]).toEqual([["moss done"], ["echo"]]);
});

test("a guessed claim is no name for the task once it has been passed on", () => {
  const day = guessed().say("09:03", "moss", handoff("wren", "T1")).say("09:04", "wren", "[HANDLING: T1]");
  expect(states(day.say("09:09", "wren", "[DONE: rotate the web logs]"))).toEqual(["wren handling"]);
});

test.each(["[DONE] [T-007]", "[HANDLING: task 7]", "[DONE: #7]"])("%j names no work, and draws an echo", (text) => {
  const day = given().say("09:02", "moss", text);
  expect([states(day).length, words(day)]).toEqual([1, ["echo"]]);
});

test("a number in brackets may be the task's id", () => {
  const day = offered().say("09:02", "moss", "[HANDLING: T1]").say("09:09", "moss", "[DONE] [T-001]");
  expect([states(day), words(day)]).toEqual([["moss done"], ["echo"]]);
});
