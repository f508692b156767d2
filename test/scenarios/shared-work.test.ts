import { describe, expect, test } from "vitest";
import { given, handoff, type Scenario } from "./scenario.ts";

// Model-written and model-labelled.

const offering = (title: string) => given().say("09:01", "kit", handoff("moss", title));
const holding = (title: string, claim = title) => offering(title).say("09:02", "moss", `[HANDLING: ${claim}]`);
const state = (day: Scenario) => day.until("09:20").tasks.map(({ status, assignee }) => `${status} ${assignee}`);
const words = (day: Scenario) => ["notice", "hint", "echo"].flatMap((kind) => day.until("09:20").texts(kind));

describe("a wait that names its blocker by title", () => {
  const delegated = (reason: string) =>
    holding("Print the regatta programme")
      .say("09:03", "moss", handoff("wren", "Get the sponsor's logo"))
      .say("09:04", "moss", `[BLOCKED: Print the regatta programme - ${reason}]`)
      .say("09:05", "wren", "[HANDLING: Get the sponsor's logo]");

  test.each(["waiting for Get the sponsor's logo", 'needs "get the sponsor’s logo" first'])(
    "%j pages nobody, draws no echo, and ends with its blocker",
    (reason) => {
      const day = delegated(reason).say("11:30", "wren", "[DONE: Get the sponsor's logo]").until("11:35");
      expect([day.pages, day.texts("echo")]).toEqual([[], []]);
      expect(day.texts("notice", { to: "moss" })).toEqual([expect.stringContaining("T2 is done, so T1")]);
    },
  );

  test("a loose name is echoed", () => {
    const day = delegated("waiting for wren's logo").until("11:30");
    expect(day.tasks[0]?.waitsFor).toEqual(["T2"]);
    expect(day.texts("echo")).toEqual([expect.stringContaining("T1 now waits for T2 “Get the sponsor's logo”")]);
  });

  test.each(["the press is jammed", "no paper, and this holds up Get the sponsor's logo", "waiting for paper"])(
    "%j waits for no task, and pages",
    (reason) => {
      const day = delegated(reason).until("11:30");
      expect(day.tasks[0]?.waitsFor).toBeUndefined();
      expect(day.texts("page", { to: "bob" })[0]).toContain("moss is blocked on T1");
    },
  );

  test("After takes several titles, and the task has no response clock", () => {
    const day = offering("Export the entries")
      .say("09:01", "kit", handoff("moss", "Check the tides and currents"))
      .say(
        "09:02",
        "kit",
        handoff("wren", "Draw the heats", "P2", "After: Check the tides and currents, Export the entries"),
      );
    expect(words(day)).toEqual([]);
    expect(day.tasks[2]).toMatchObject({ waitsFor: ["T2", "T1"], respondBy: null });
  });

  test("After with the title of a finished task waits for nothing, and costs no turn", () => {
    const day = offering("Export the entries")
      .say("09:02", "moss", "[DONE: T1]")
      .say("09:03", "kit", handoff("wren", "Draw the heats", "P2", "After: Export the entries"));
    expect(words(day)).toEqual([expect.stringContaining("T2 does not wait for T1, which is done")]);
    expect(day.texts("notice")).toEqual([]);
  });

  test("a BLOCKED with no task that names an owner is told that nobody is paged", () => {
    expect(words(given().say("09:01", "moss", "[BLOCKED: need @bob to sign in]"))).toEqual([
      expect.stringContaining("nobody is paged"),
    ]);
  });
});

describe("a declined task", () => {
  const declined = (changes = {}) =>
    given(changes)
      .say("09:01", "kit", handoff("moss", "Book the slipway"))
      .say("09:02", "moss", "[DECLINE: Book the slipway - no calendar]");

  test.each([
    ["wren", "[HANDLING: Book the slipway]", "handling wren"],
    ["wren", "[HANDLING: T1]", "handling wren"],
    ["wren", "[DONE: Book the slipway] Tuesday", "done wren"],
    ["kit", "[HANDLING: Book the slipway]", "handling kit"],
  ])("is taken by %s's %j, with an echo", (from, text, end) => {
    const day = declined().say("09:05", from, text);
    expect(state(day)).toEqual([end]);
    expect(day.tasks[0]).toMatchObject({ from: "kit", priority: "P2" });
    expect(day.texts("echo")).toEqual([expect.stringContaining("was read as T1")]);
  });

  test("is not made twice when its requester then offers it to the volunteer", () => {
    const day = declined()
      .say("09:05", "wren", "[HANDLING: Book the slipway]")
      .say("09:06", "kit", handoff("wren", "Book the slipway"));
    expect(state(day)).toEqual(["handling wren"]);
  });

  test("is left alone by other work, by a report-only agent, and after a day", () => {
    const statusAfter = (day: Scenario) => day.until("+2 09:00").tasks[0]?.status;
    expect(statusAfter(declined().say("09:05", "wren", "[HANDLING: Book the crane]"))).toBe("declined");
    expect(statusAfter(declined({ wren: { reportOnly: true } }).say("09:05", "wren", "[HANDLING: T1]"))).toBe(
      "declined",
    );
    expect(statusAfter(declined().say("+1 10:00", "wren", "[HANDLING: T1]"))).toBe("declined");
  });
});

describe("a requester's handoff of the same title to another agent", () => {
  test.each(["Fetch the spare sail", "T1"])("%j moves a blocked task, and its holder is told", (title) => {
    const day = holding("Fetch the spare sail")
      .say("09:03", "moss", "[BLOCKED: T1 no key to the store]")
      .say("09:04", "kit", handoff("wren", title));
    expect(state(day)).toEqual(["offered wren"]);
    expect(day.texts("notice", { to: "moss" })).toEqual([expect.stringContaining("no longer yours")]);
  });

  test("leaves a task in hand, and says how to end the older one", () => {
    const day = holding("Fetch the spare sail").say("09:04", "kit", handoff("wren", "Fetch the spare sail"));
    expect(state(day)).toEqual(["handling moss", "offered wren"]);
    expect(day.texts("echo")).toEqual([expect.stringContaining("If it replaces T1, write `[CANCEL: T1]`")]);
  });
});

describe("work that is shared out", () => {
  test("a shorter list is a task of its own", () => {
    const day = holding("Label the charts in Danish, Dutch and German").say(
      "09:05",
      "moss",
      handoff("wren", "Label the charts in Dutch and German"),
    );
    expect(state(day)).toEqual(["handling moss", "offered wren"]);
  });

  test.each(["You take the north half, I'll do the rest", "It needs testing on the water"])(
    "the same title with the context %j is echoed",
    (context) => {
      const day = holding("Survey the moorings").say(
        "09:05",
        "moss",
        handoff("wren", "Survey the moorings", "P2", `Context: ${context}`),
      );
      expect(words(day)).toEqual([expect.stringContaining("write `[REOPEN: T1]` to undo that")]);
    },
  );

  test("a request to each of several agents is told that it makes one task", () => {
    const day = given().say("09:01", "kit", handoff("all", "Rotate your keys", "P3", "Context: Each of you, please"));
    expect(day.until("09:05").texts("notice", { to: "kit" })).toEqual([
      expect.stringContaining("one handoff for each"),
    ]);
  });
});

describe("a part of a task", () => {
  test.each([
    ["Draft the notice and post it at the harbour", "Draft the notice"],
    ["Patch OpenSSL on web-1, web-2 and db-1", "Patch OpenSSL on web-1"],
    ["1. Drain the bilge 2. Charge the battery 3. Stow the lines", "Drain the bilge"],
    ["Redactar el aviso y enviarlo al puerto", "Redactar el aviso"],
    ["撰写通知并发送给全体船员", "撰写通知"],
  ])("of %j, claimed and done as %j, closes nothing and draws a question", (title, part) => {
    const day = holding(title, part).say("09:10", "moss", `[DONE: ${part}]`);
    expect(state(day)).toEqual(["handling moss"]);
    expect(day.texts("notice")).toEqual([expect.stringContaining("Is all of T1")]);
  });

  test("a step that is claimed and done under its own name is echoed", () => {
    const day = holding("Migrate the logbook to Ghost", "Export the logbook pages");
    expect(words(day.say("09:10", "moss", "[DONE: Export the logbook pages]"))).toEqual([
      expect.stringContaining("[REOPEN: T1]"),
    ]);
  });

  test.each([
    "Job started in the background.",
    "Submitted, ETA 3 hours.",
    "Sent, awaiting their signature.",
    "Leider war das nicht möglich.",
    "失败了，已回滚。",
  ])("a DONE whose result is %j is not taken in silence", (result) => {
    const day = holding("Register the new tender").say("09:10", "moss", `[DONE: Register the new tender] ${result}`);
    expect(words(day)).toEqual([expect.stringContaining("T1")]);
  });

  test.each(["Import the members, batch 1 of 3", "Chase the last 3 of 12 fees", "Repaint the hull (step 2/5)"])(
    "the count in the title %j draws no words",
    (title) => {
      const day = holding(title).say("09:10", "moss", `[DONE: ${title}] ok`);
      expect([state(day), words(day)]).toEqual([["done moss"], []]);
    },
  );

  test.each([
    ["a hotel for the Kiel trip", "handling moss"],
    ["the Kiel trip", "cancelled moss"],
  ])("cancelling %j leaves it %s", (named, end) => {
    const day = holding("Book flights and a hotel for the Kiel trip").say("09:10", "kit", `[CANCEL: ${named}]`);
    expect(state(day)).toEqual([end]);
  });
});

describe("a title among like ones", () => {
  test("a repeated DONE leaves the sibling in hand open", () => {
    const day = holding("Back up the crew database")
      .say("09:03", "kit", handoff("moss", "Verify the crew database backup"))
      .say("09:05", "moss", "[DONE: Back up the crew database]\n[HANDLING: Verify the crew database backup]")
      .say("09:08", "moss", "[DONE: Back up the crew database] Correction: 2.4 GB");
    expect(state(day)).toEqual(["done moss", "handling moss"]);
  });

  test("an exact title in a reply to a sibling's handoff costs no turn", () => {
    const day = offering("Rotate the logs")
      .say("09:02", "kit", handoff("moss", "Renew the certificate"), { id: "last" })
      .say("09:03", "moss", "[HANDLING: Rotate the logs]", { replyTo: "last" })
      .say("09:08", "moss", "[DONE: Rotate the logs]", { replyTo: "last" });
    expect([state(day), day.texts("notice")]).toEqual([["done moss", "offered moss"], []]);
  });

  test("a shortened title that is also an owner's favour is echoed", () => {
    const day = holding("Restart the radio server after the evening migration")
      .say("09:05", "bob", "@moss it hangs, please restart the radio server now")
      .say("09:06", "moss", "[DONE: Restart the radio server]");
    expect(words(day)).toEqual([expect.stringContaining("[REOPEN: T1]")]);
  });

  test("the title of a cancelled twin means the task that replaced it", () => {
    const day = holding("Write the monthly berth report")
      .say("09:03", "moss", handoff("wren", "Finish the monthly berth write-up"))
      .say("09:04", "moss", `[CANCEL: T2]\n${handoff("wren", "T1")}`)
      .say("09:05", "wren", "[HANDLING: Finish the monthly berth write-up]");
    expect(state(day)).toEqual(["handling wren", "cancelled wren"]);
  });
});
