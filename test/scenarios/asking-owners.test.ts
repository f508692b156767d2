import { describe, expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

// Model-written and model-labelled.

const saying = (text: string) => given().say("09:01", "moss", text).until("09:02");

describe("an ESCALATE with no brackets", () => {
  test.each([
    "[MOSS]: ESCALATE @bob The supplier wants an answer by five.",
    "ESCALATING to @bob: the supplier wants an answer by five",
    "ESCALATE to bob - the supplier wants an answer by five",
    "⚠️ **ESCALATION** @bob\nThe supplier wants an answer by five.",
  ])("pages, as %j", (text) => {
    expect(saying(text).texts("page", { to: "bob" })).toEqual([expect.stringContaining("wants an answer by five")]);
  });

  test.each([
    "ESCALATE the supplier wants an answer by five",
    "@bob ESCALATE supplier wants an answer",
    "ESCALATING this to bob since I cannot decide.",
    "Escalating to @bob: the supplier wants an answer",
    "ESCALATE\nThe supplier wants an answer by five.",
    "I'm escalating this to @bob: the supplier wants a transfer.",
    "I need to escalate this to a human: the supplier wants a transfer.",
    "ESCALATE to @bob if the supplier calls",
  ])("draws a hint, as %j", (text) => {
    const day = saying(text);
    expect(day.pages).toEqual([]);
    expect(day.texts("hint")).toEqual([expect.stringContaining("Your ESCALATE was not recorded")]);
  });

  test.each(["ESCALATE is for disputes.", "No need to escalate.", "Escalating costs worry me."])(
    "is not in %j",
    (text) => {
      const day = saying(text);
      expect([...day.pages, ...day.texts("hint")]).toEqual([]);
    },
  );
});

describe("a request for approval", () => {
  const TAG = "[APPROVAL: mail the 400 members]";
  const then = (text: string) => saying(TAG).say("09:20", "moss", text).until("09:21");

  test("may be made in capitals, to its owner", () => {
    expect(saying("APPROVAL NEEDED @bob mail the 400 members").texts("page", { to: "bob" })).toEqual([
      expect.stringContaining("asks for approval"),
    ]);
  });

  test.each([
    `Still waiting on ${TAG}`,
    `@bob gentle reminder:\n${TAG}`,
    "[APPROVAL: Reminder - still waiting on the mailing]",
  ])("is not made again by %j", (text) => {
    const day = then(text);
    expect(day.texts("page")).toHaveLength(1);
    expect(day.texts("echo")).toEqual([expect.stringContaining("That is I1, which still waits")]);
  });

  test("is another request under other words, and its sender is told of the first", () => {
    const day = then(`This one is for the rowing club.\n${TAG}`);
    expect(day.texts("page")).toHaveLength(2);
    expect(day.texts("notice")).toEqual([expect.stringContaining("I1 still waits for an answer too")]);
  });

  test.each(["APPROVAL delete 14 old snapshots", "Requesting approval to buy the domain."])(
    "is hinted at by %j",
    (text) => {
      expect(saying(text).texts("hint")).toEqual([expect.stringContaining("Your APPROVAL was not recorded")]);
    },
  );

  test("that is corrected after its tag names the first", () => {
    const day = then("[APPROVAL: mail the 450 members] Correction, I forgot the juniors.");
    expect(day.texts("notice")).toEqual([expect.stringContaining("I1 still waits for an answer too")]);
  });

  test("is not withdrawn in plain words, and an echo says so", () => {
    expect(then("Please disregard my approval request.").texts("echo")).toEqual([
      expect.stringContaining("`[CANCEL: I1]`"),
    ]);
  });

  test.each(["[CANCEL: mail the 400 members]", "[CANCEL: my approval request]"])("is withdrawn by %j", (text) => {
    expect(then(text).incidents).toEqual(["approval resolved"]);
  });
});

test("an owner who calls a task off in plain words is told that it is still open", () => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "Set up a package mirror"))
    .say("09:03", "bob", "No, cancel the mirror. It costs too much.")
    .until("09:04");
  expect(day.texts("echo")).toEqual([expect.stringContaining("is still open. To withdraw it, write `[CANCEL: T1]`")]);
  expect(day.say("09:05", "bob", "[CANCEL: T1]").until("09:06").tasks[0].status).toBe("cancelled");
});

test("an ESCALATE that withdraws the sender's escalation clears it", () => {
  const day = saying("[ESCALATE: who owns deploys]").say("09:05", "moss", "[ESCALATE: withdrawn, kit and I agreed]");
  expect(day.until("09:06").incidents).toEqual(["escalation resolved"]);
});

test.each([
  "S.O.S. the backups have stopped and the disk is dying",
  "[CRITICAL] Ransomware note found on the file server.",
  "NOTFALL: Die Datenbank ist ausgefallen.",
])("%j is told to write an SOS", (text) => {
  expect(saying(text).texts("hint")).toEqual([expect.stringContaining("nobody was paged")]);
});
