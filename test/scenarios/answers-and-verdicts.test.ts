import { describe, expect, test } from "vitest";
import { given, handoff, type Scenario } from "./scenario.ts";

// Model-written and model-labelled.

const holding = (...titles: string[]) =>
  titles.reduce(
    (day, title, i) => day.say("09:01", "kit", handoff("moss", title)).say("09:01", "moss", `[HANDLING: T${i + 1}]`),
    given(),
  );
const statuses = (day: Scenario) => day.until("09:30").tasks.map(({ status }) => status);
const words = (day: Scenario) => ["notice", "hint", "echo"].flatMap((kind) => day.until("09:30").texts(kind));

describe("an answer in the agent's own words", () => {
  const asked = () => holding("Descale the boiler").say("09:10", "moss", "[DONE: flushed 4 litres through]");

  test.each([
    "Yes, that's correct. Thanks for checking!",
    "yes\n\nSorry about that, I didn't copy the title.",
    "Apologies for the confusion! I was referring to T1.",
    "Sí, me refiero a esa tarea.",
    "是的，就是这个任务。",
  ])("%j closes the task, with an echo", (answer) => {
    const day = asked().say("09:11", "moss", answer);
    expect(statuses(day)).toEqual(["done"]);
    expect(day.texts("echo")).toEqual([expect.stringContaining("now done")]);
  });

  test.each([
    "T1 is taking longer than I thought.",
    "Starting T1",
    "T1, it is still running.",
    "Is that T1?",
    "Yes, the van is free.",
    "@kit yes, the photos are in the drive",
  ])("%j closes nothing", (text) => {
    expect(statuses(asked().say("09:11", "moss", text))).toEqual(["handling"]);
  });

  test("a yes with other words closes nothing while an owner's question waits", () => {
    const day = holding("Descale the boiler")
      .say("09:09", "bob", "@moss did the photos arrive?")
      .say("09:10", "moss", "[DONE: flushed 4 litres through]")
      .say("09:11", "moss", "Yes, they came this morning.");
    expect(statuses(day)).toEqual(["handling"]);
  });

  test("a denial of the id logs other work", () => {
    expect(statuses(asked().say("09:11", "moss", "That was separate work, not T1."))).toEqual(["handling", "done"]);
  });

  test.each(["Yes, it's part of T1, but the second tank is still soaking.", "Yes, but it is not finished yet"])(
    "%j keeps the task open, logs nothing and is not asked again",
    (answer) => {
      const day = asked().say("09:11", "moss", answer);
      expect(statuses(day)).toEqual(["handling"]);
      expect(day.texts("notice")).toHaveLength(1);
      expect(day.texts("echo")).toEqual([expect.stringContaining("T1 stays open")]);
    },
  );

  test.each([
    ["The attic one.", ["handling", "done"]],
    ["T1. T2 is still in progress.", ["done", "handling"]],
    ["Both T1 and T2, it was the same fuse.", ["done", "done"]],
    ["The attic is tricky.", ["handling", "handling"]],
  ])("between two tasks, %j leaves %j", (answer, expected) => {
    const day = holding("Mend the light in the cellar", "Mend the light in the attic")
      .say("09:10", "moss", "[DONE: light mended]")
      .say("09:11", "moss", answer);
    expect(statuses(day)).toEqual(expected);
  });
});

describe("a DONE for less than the task", () => {
  test.each([
    ["Print and post the invoices", "[DONE: Print the invoices]"],
    ["Print and post the invoices", "[DONE: Print the invoices] Will post them after lunch."],
    ["Archive the sales and support mailboxes", "[DONE: Archive the sales mailbox]"],
    ["Archive the sales and support mailboxes", "[DONE: Archived the support mailbox]"],
    ["Renew the parking permit", "[DONE: Renew the parking permit] Renewal failed with a 403."],
    ["Renew the parking permit", "[DONE: T1] I wasn't able to renew it."],
    ["Renouveler le permis", "[DONE: T1] Je n'ai pas pu le renouveler."],
  ])("of %j, %j draws a question", (title, text) => {
    const day = holding(title).say("09:10", "moss", text);
    expect(statuses(day)).toEqual(["handling"]);
    expect(words(day)).toEqual([expect.stringContaining("Is all of T1")]);
  });

  test.each([
    "[DONE: T1] Unfortunately I have no access to the portal.",
    "[DONE: T1] Sales is archived. I'll do the support mailbox tomorrow.",
    "[DONE: T1] Sales is archived; support remains.",
  ])("%j is never taken in silence", (text) => {
    const day = holding("Archive the sales and support mailboxes").say("09:10", "moss", text);
    expect(words(day)).toEqual([expect.stringMatching(/Is all of T1|\[REOPEN: T1]/)]);
  });

  test.each([
    ["Print and post the invoices", "[DONE: Print and post the invoices] 14 letters."],
    ["Print and post the invoices", "[DONE: Post the invoices]"],
    ["Run the nightly tests", "[DONE: Run the nightly tests] The run had 212 passed and 3 failed."],
  ])("of %j, %j closes it unasked", (title, text) => {
    const day = holding(title).say("09:10", "moss", text);
    expect(statuses(day)).toEqual(["done"]);
    expect(day.texts("notice")).toEqual([]);
  });

  test("an id whose result restates another task draws a question", () => {
    const day = holding("Renew the parking permit", "Water the ferns").say(
      "09:10",
      "moss",
      "[DONE: T1] Watered the ferns.",
    );
    expect(statuses(day)).toEqual(["handling", "handling"]);
    expect(words(day)).toEqual([expect.stringContaining("Which task")]);
  });
});

describe("a review", () => {
  function inReview() {
    const day = given()
      .say("09:01", "kit", `${handoff("moss", "Reword the refund policy")}\n- Review: required`)
      .say("09:05", "moss", "[DONE: T1]")
      .until("09:06");
    const reviewer = /@(\w+) Please review/.exec(day.texts("notice")[0])[1];
    return { day, say: (at: string, text: string) => day.say(at, reviewer, text) };
  }

  test.each([
    ["[DONE: T1] Review complete. Changes requested: clause 4 is missing.", "no", "offered"],
    ["[DONE: T1] Not approved.", "no", "offered"],
    ["[DONE: Review of T1] It needs more work.", "yes", "done"],
  ])("%j draws a question, and %j leaves the task %s", (verdict, answer, status) => {
    const { day, say } = inReview();
    expect(say("09:10", verdict).until("09:11").tasks[0].status).toBe("in_review");
    expect(day.texts("notice")[1]).toContain("pass your review?");
    expect(statuses(say("09:12", answer))).toEqual([status]);
  });

  test.each([
    ["[DONE: T1]", 0],
    ["[DONE: T1] LGTM, no changes needed.", 0],
    ["[DONE: T1] Kohta 4 puuttuu.", 1],
  ])("%j passes it with %i echoes", (verdict, echoes) => {
    const { day, say } = inReview();
    expect(statuses(say("09:10", verdict))).toEqual(["done"]);
    expect(day.texts("echo")).toHaveLength(echoes);
  });

  test("a verdict in plain words draws one hint", () => {
    const { day, say } = inReview();
    say("09:10", "LGTM, approved ✅");
    expect(statuses(say("09:12", "Looks good to me."))).toEqual(["in_review"]);
    expect(day.texts("hint")).toEqual([expect.stringContaining("is still in review. Pass it with `[DONE: T1]`")]);
  });
});

describe("plain words about work", () => {
  test.each([
    ["@moss this isn't done, the second tank is still furred.", 1],
    ["@moss T1 needs more work. Please reopen it.", 1],
    ["@moss thanks, I'll take the rest from here.", 0],
  ])("a requester's %j after a DONE draws %i hints", (text, hints) => {
    const day = holding("Descale the boiler").say("09:10", "moss", "[DONE: T1]").say("09:12", "kit", text);
    expect(words(day)).toEqual(Array(hints).fill(expect.stringMatching(/@kit .*\[REOPEN: T1]/)));
  });

  test("a summary of finished and open work does not dispute the finished work", () => {
    const day = holding("Descale the boiler", "Water the ferns")
      .say("09:10", "moss", "[DONE: T1]")
      .say("09:12", "moss", "The boiler is descaled. The ferns are in progress.");
    expect(day.until("09:30").texts("hint")).toEqual([]);
  });

  test.each(["The boiler should be done in about 20 minutes.", "I expect to have it finished by noon."])(
    "the forecast %j costs no turn",
    (text) => {
      const day = holding("Descale the boiler").say("09:10", "moss", text).until("09:30");
      expect([...day.texts("hint"), ...day.texts("notice")]).toEqual([]);
    },
  );

  test("a standup that calls a task finished draws an echo", () => {
    const day = holding("Descale the boiler").say(
      "09:10",
      "moss",
      "📊 STANDUP\n- Current: idle, finished descaling the boiler",
    );
    expect(words(day)).toEqual([expect.stringContaining("is still in hand")]);
  });

  test("work that starts in another script, just after an offer to a peer, names that offer", () => {
    const day = given()
      .say("09:01", "bob", handoff("moss", "Descale the boiler"))
      .say("09:02", "kit", "[HANDLING: 给锅炉除垢]");
    expect(words(day)).toEqual([expect.stringMatching(/T2 .* new work.*T1 /)]);
  });
});
