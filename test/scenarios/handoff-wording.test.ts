import { describe, expect, test } from "vitest";
import { given, handoff, type Scenario } from "./scenario.ts";

// Model-written and model-labelled.

const offering = (title: string) => given().say("09:01", "kit", handoff("moss", title, "P3"));
const holding = (title: string) => offering(title).say("09:02", "moss", "[HANDLING: T1]");
const state = (day: Scenario) => day.until("09:20").tasks.map(({ status, assignee }) => `${status} ${assignee}`);
const words = (day: Scenario) => ["notice", "hint", "echo"].flatMap((kind) => day.until("09:20").texts(kind));

describe("a handoff from the holder of a like task", () => {
  test.each([
    ["Write the ferry timetable", "Review the ferry timetable"],
    ["Restore the booking database from tape", "Verify the booking database restore"],
    ["Write the ferry timetable", "T1: proofread the ferry timetable"],
    ["编写渡轮时刻表", "审核渡轮时刻表"],
  ])("%j then %j asks for a check, and draws no words", (title, check) => {
    const day = holding(title).say("09:10", "moss", handoff("wren", check, "P3"));
    expect(state(day)).toEqual(["handling moss", "offered wren"]);
    expect(words(day).filter((text) => !text.includes("Its id is T2, not T1"))).toEqual([]);
  });

  test.each([
    ["Write the ferry timetable", "Translate the ferry timetable"],
    ["Write the ferry timetable", "Write the ferry timetable summary"],
    ["Draft and print the ferry timetable", "Print the ferry timetable"],
    ["Napisać rozkład jazdy promu", "Sprawdzić rozkład jazdy promu"],
  ])("%j then %j is other work, with an echo", (title, other) => {
    const day = holding(title).say("09:10", "moss", handoff("wren", other, "P3"));
    expect(state(day)).toEqual(["handling moss", "offered wren"]);
    expect(day.texts("echo")).toEqual([expect.stringContaining("is a new task")]);
  });

  test("the same title passes it on, and `new:` does not", () => {
    const pass = (title: string) => holding("Paint the gangway").say("09:10", "moss", handoff("wren", title, "P3"));
    expect(state(pass("Paint the gangway"))).toEqual(["offered wren"]);
    const added = pass("new: Paint the gangway");
    expect(state(added)).toEqual(["handling moss", "offered wren"]);
    expect(added.tasks[1]?.title).toBe("Paint the gangway");
  });

  test("a wrong guess is undone whole by the echo's cure, and the peer is told", () => {
    const day = holding("Write the ferry timetable")
      .say("09:05", "moss", "[BLOCKED: T1 no tide tables]")
      .say("09:10", "moss", handoff("wren", "Write the ferry timetable for the north route", "P4", "Deadline: 15:00"));
    expect(day.until("09:11").texts("echo")).toEqual([expect.stringContaining("[REOPEN: T1]")]);
    day.say("09:11", "moss", "[REOPEN: T1]").until("09:20");
    expect(day.tasks).toMatchObject([
      { status: "blocked", assignee: "moss", priority: "P3", deadline: null, blockedBy: "no tide tables" },
    ]);
    expect(day.texts("notice", { to: "wren" })).toEqual([expect.stringContaining("no longer with wren")]);
  });

  test("only the handoff's sender can undo it", () => {
    const day = holding("Write the ferry timetable")
      .say("09:10", "moss", handoff("wren", "Write the ferry timetable for the north route", "P3"))
      .say("09:11", "wren", "[REOPEN: T1]");
    expect(state(day)).toEqual(["offered wren"]);
  });
});

describe("a handoff back to the requester", () => {
  const title = "Compare the harbour fees";
  const back = (context: string) => handoff("kit", title, "P3", `Context: ${context}`);

  test.each([`[DONE: ${title}]\n${back("See fees.md")}`, `${back("See fees.md")}\n\n[DONE: T1]`])(
    "beside a DONE it gives the result, and makes no task: %j",
    (text) => {
      const day = holding(title).say("09:10", "moss", text);
      expect(state(day)).toEqual(["done moss"]);
      expect(day.texts("echo")).toContainEqual(expect.stringContaining("makes no new task"));
    },
  );

  test("that calls the work finished changes nothing, and asks for a DONE", () => {
    const day = holding(title).say("09:10", "moss", back("Completed. The table is in fees.md"));
    expect(state(day)).toEqual(["handling moss"]);
    expect(day.texts("notice", { to: "moss" })).toEqual([expect.stringContaining("[DONE: T1]")]);
  });

  test("that may hold a result is echoed, and the echo's cure closes the task", () => {
    const day = holding(title).say("09:10", "moss", back("Oban £14, Mallaig £11."));
    expect(day.until("09:11").texts("echo")).toEqual([expect.stringContaining("handed back as unfinished")]);
    expect(state(day.say("09:11", "moss", "[REOPEN: T1]\n[DONE: T1]"))).toEqual(["done moss"]);
  });

  test("that asks for other work makes a task", () => {
    const day = holding(title).say("09:10", "moss", `[DONE: T1]\n${handoff("kit", "Review the harbour fees table")}`);
    expect(state(day)).toEqual(["done moss", "offered kit"]);
  });
});

describe("a handoff that is only shown", () => {
  test("a draft makes no task, and its sender is told", () => {
    const text = `Here is a draft handoff:\n\n${handoff("moss", "Grease the winch")}\n\nShall I send it?`;
    const day = given().say("09:01", "kit", text);
    expect(state(day)).toEqual([]);
    expect(day.texts("notice", { to: "kit" })).toEqual([expect.stringContaining("nothing has changed")]);
  });

  test("a copy of a finished task's handoff makes no task, but a request to do it again does", () => {
    const shown = (lead: string) =>
      offering("Grease the winch")
        .say("09:05", "moss", "[DONE: T1]")
        .say("09:10", "kit", `${lead}\n\n${handoff("moss", "Grease the winch", "P3")}`);
    expect(state(shown("This is the handoff I sent:"))).toEqual(["done moss"]);
    expect(state(shown("Please run the earlier handoff again:"))).toEqual(["done moss", "offered moss"]);
  });
});

describe("a task that was given up", () => {
  test.each(["[RELEASE: T1] no access", "[DECLINE: not my field]"])("keeps its id after %j and a handoff", (tag) => {
    const day = holding("Renew the radio licence").say(
      "09:10",
      "moss",
      `${tag}\n${handoff("wren", "Renew the radio licence", "P3")}`,
    );
    expect(day.until("09:20").tasks).toMatchObject([{ id: "T1", from: "kit", assignee: "wren", status: "offered" }]);
    expect(day.pages).toEqual([]);
  });
});

describe("a task that was passed on and finished", () => {
  const finished = () =>
    holding("Renew the radio licence")
      .say("09:03", "moss", handoff("wren", "Renew the radio licence", "P3"))
      .say("09:05", "wren", "[DONE: T1]");

  test.each(["09:06", "09:50"])("is not logged again by the passer's DONE at %s", (time) => {
    const day = finished().say(time, "moss", "@kit [DONE: Renew the radio licence] wren did it").until("10:00");
    expect(day.tasks).toHaveLength(1);
  });

  test("hours later, the same DONE is new work, with an echo", () => {
    const day = finished().say("13:00", "moss", "[DONE: Renew the radio licence]").until("13:05");
    expect(day.texts("echo")).toEqual([expect.stringMatching(/T2 .* as new work.*T1 .* is already done/)]);
  });
});

describe("a requester's own numbers", () => {
  const numbered = (firstTo: string, number: string) =>
    given()
      .say("09:01", "kit", handoff(firstTo, "Order the flares", "P3"))
      .say("09:02", "kit", handoff("moss", `${number} - Test the horn`, "P3"));

  test("do not move the task with that id, and an echo gives the real id", () => {
    const day = numbered("wren", "T1");
    expect(state(day)).toEqual(["offered wren", "offered moss"]);
    expect(day.texts("echo")).toEqual([expect.stringContaining("Its id is T2, not T1")]);
  });

  test.each([
    ["T1", "[DONE: T1 - Test the horn]"],
    ["T1", "[DONE: T1]"],
    ["T8", "[DONE: T8]"],
  ])("%s in %j means the sender's task, with an echo", (number, text) => {
    const day = numbered("wren", number).say("09:10", "moss", text);
    expect(state(day)).toEqual(["offered wren", "done moss"]);
    expect(day.texts("echo").at(-1)).toContain("was read as T2");
  });

  test("draw a question where the sender has the task with that id too", () => {
    const day = numbered("moss", "T1").say("09:10", "moss", "[DONE: T1]");
    expect(day.until("09:11").texts("notice")).toEqual([expect.stringContaining("Which task")]);
    expect(state(day.say("09:11", "moss", "T2"))).toEqual(["offered moss", "done moss"]);
  });
});
