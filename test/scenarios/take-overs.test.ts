import { describe, expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

// Model-written and model-labelled.

const TITLE = "Fetch the parcel number from the supplier";
const inHand = (changes = {}) =>
  given(changes).say("09:01", "kit", handoff("moss", TITLE)).say("09:02", "moss", "[HANDLING: T1]");
const states = (day) => day.tasks.map(({ assignee, status }) => `${assignee} ${status}`);

describe("a claim on work in hand", () => {
  const claimedAfter = (from: string, text: string, claim = "[HANDLING: parcel number]") =>
    inHand().say("09:05", from, text).say("09:06", "wren", claim).until("09:07");

  test.each([
    ["moss", "@wren can you take this over? I have no login"],
    ["moss", "Could somebody pick this up?"],
    ["moss", "@wren could you take over the parcel number lookup?"],
    ["kit", "moss is stuck. @wren please take over"],
    ["bob", "@wren take over T1"],
    ["kit", "@wren moss has not answered. Can you do T1 instead?"],
    ["bob", "Moss's host is down. Wren, take the parcel lookup."],
  ])("moves it after %s wrote %j", (from, text) => {
    const day = claimedAfter(from, text);
    expect(states(day)).toEqual(["wren handling"]);
    expect(day.texts("echo")).toContainEqual(expect.stringContaining(`is now wren's, as ${from} asked`));
    const told = day.texts("notice", { to: "moss" });
    expect(told).toEqual(from === "moss" ? [] : [expect.stringContaining(`no longer yours: ${from} gave it to wren`)]);
  });

  test.each([
    ["moss", "@wren no need to take this over"],
    ["moss", "@wren I'll take this over"],
    ["moss", "@wren if I'm not back by three, can you take over T1?"],
    ["moss", "@wren can you handle the customer email about the parcel number?"],
    ["kit", "@wren over to you"],
    ["bob", "@wren take over T7"],
  ])("is refused after %s wrote %j", (from, text) => {
    const day = claimedAfter(from, text, "[HANDLING: T1]");
    expect(states(day)).toEqual(["moss handling"]);
    expect(day.texts("notice", { to: "wren" })).toEqual([expect.stringContaining("held by moss. Leave it.")]);
  });

  test("needs no title once it was asked for", () => {
    const day = claimedAfter("moss", "@wren can you take this over?", "[HANDLING: taking over from moss]");
    expect(states(day)).toEqual(["wren handling"]);
  });

  test("with no words is asked about, where the request may be for something new", () => {
    const day = claimedAfter("moss", "@wren a customer wants an invoice, can you take this one?", "[HANDLING]");
    expect(states(day)).toEqual(["moss handling"]);
    expect(day.texts("notice", { to: "wren" })).toEqual([expect.stringContaining("mean T1")]);
  });

  test("in plain words moves nothing, and an echo says so", () => {
    const day = claimedAfter("moss", "@wren can you take over T1?", "Sure, taking it over now.");
    expect(states(day)).toEqual(["moss handling"]);
    expect(day.texts("echo")).toContainEqual(expect.stringContaining("To take it over, write `[HANDLING: T1]`"));
  });

  test("can be undone as its echo says", () => {
    const day = claimedAfter("moss", "@wren can you take this over?")
      .say("09:08", "wren", "@moss HANDOFF: T1")
      .until("09:09");
    expect(states(day)).toEqual(["moss offered"]);
  });

  test("may be a DONE", () => {
    const day = claimedAfter("moss", "@wren can you take this over?", `[DONE: ${TITLE}] It is 4471`);
    expect(day.tasks).toMatchObject([{ assignee: "wren", status: "done", outcome: "It is 4471" }]);
  });

  test("leaves the task alone where the request describes other work", () => {
    const day = claimedAfter("moss", "@wren you take this one: read the lease contract", "[HANDLING: lease contract]");
    expect(states(day)).toEqual(["moss handling", "wren handling"]);
    expect(day.texts("echo")).toContainEqual(
      expect.stringMatching(/T2 .* is started, as new work\. T1 .* held by moss/),
    );
  });

  test("is refused to an agent that takes no orders from peers", () => {
    const day = inHand({ wren: { reportOnly: true } })
      .say("09:05", "moss", "@wren can you take this over?")
      .say("09:06", "wren", "[HANDLING: T1]")
      .until("09:07");
    expect(states(day)).toEqual(["moss handling"]);
  });
});

describe("after a refused claim", () => {
  const refused = () =>
    inHand().say("09:03", "moss", "[BLOCKED: T1 no login]").say("09:05", "wren", "[HANDLING: parcel number]");

  test.each(["All yours.", "@wren go ahead, I can't log in", "Thanks, take it.", "Go for it, I haven't started."])(
    "%j gives the task away",
    (text) => {
      const day = refused().say("09:06", "moss", text).until("09:07");
      expect(states(day)).toEqual(["wren handling"]);
      expect(day.texts("notice", { to: "wren" }).at(-1)).toContain("is now yours, as moss agreed");
      expect(day.until("11:00").pages).toEqual([]);
    },
  );

  test.each(["I have it, thanks wren.", "Go ahead if it is urgent", "Please don't take it", "Dobrze, bierz"])(
    "%j leaves the task, and draws an echo",
    (text) => {
      const day = refused().say("09:06", "moss", text).until("09:07");
      expect(states(day)).toEqual(["moss blocked"]);
      expect(day.texts("echo")).toContainEqual(
        expect.stringContaining("To give it to wren, write `@wren HANDOFF: T1`"),
      );
    },
  );

  test.each([
    ["09:06", "@kit go ahead"],
    ["09:50", "Go ahead."],
  ])("a go-ahead at %s, %j, is about something else", (at, text) => {
    expect(states(refused().say(at, "moss", text).until("09:51"))).toEqual(["moss blocked"]);
  });

  test("a go-ahead that answers somebody else's question gives nothing away", () => {
    const day = refused().say("09:06", "kit", "@moss may I restart the pool?").say("09:07", "moss", "Sure, go ahead.");
    expect(states(day.until("09:08"))).toEqual(["moss blocked"]);
  });

  test("the claimant's result is not logged in silence", () => {
    const day = refused().say("09:30", "wren", "[DONE: DHL 4471, due on Thursday]").until("09:31");
    expect(day.texts("echo")).toEqual([
      expect.stringMatching(/T2 .* is logged as done, as new work\. T1 .* held by moss/),
    ]);
  });
});

test("an owner may ask for a take-over by naming the assignee and the work", () => {
  const day = inHand()
    .say("09:05", "bob", "Moss's browser is wedged. Wren, can you take the parcel job?")
    .say("09:06", "wren", `[HANDLING: ${TITLE}]`);
  expect(states(day.until("09:07"))).toEqual(["wren handling"]);
});

describe("a task that was passed on", () => {
  const passed = () => inHand().say("09:05", "moss", "@wren HANDOFF: T1");

  test("can be taken back until it is answered", () => {
    const day = passed().say("09:10", "moss", "[HANDLING: T1]").until("09:11");
    expect(states(day)).toEqual(["moss handling"]);
    expect(day.texts("notice", { to: "wren" })).toEqual([expect.stringContaining("is no longer yours")]);
    const late = passed().say("09:06", "wren", "[HANDLING: T1]").say("09:10", "moss", "[HANDLING: T1]");
    expect(states(late.until("09:11"))).toEqual(["wren handling"]);
  });

  test("does not go back when it is declined, and an echo says so", () => {
    const day = passed().say("09:06", "wren", "[DECLINE: T1 no login]").until("09:07");
    expect(day.texts("echo")).toEqual([expect.stringContaining("does not go back to moss")]);
    expect(states(day.say("09:08", "moss", "[HANDLING: T1]").until("09:09"))).toEqual(["moss handling"]);
  });
});
