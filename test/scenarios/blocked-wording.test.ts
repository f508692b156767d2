import { describe, expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

// Model-written and model-labelled.

const working = (priority = "P3", changes = {}) =>
  given(changes)
    .say("09:01", "kit", handoff("moss", "Paint the fence", priority))
    .say("09:02", "moss", "[HANDLING: Paint the fence]");
const after = (text: string, priority?: string) => working(priority).say("09:05", "moss", text).until("09:06");
const states = (day) => day.tasks.map(({ status }) => status);

describe("a BLOCKED that comes before the handoff that it waits for", () => {
  const ask = handoff("wren", "Order the white primer");

  test.each([
    ["waiting for Order the white primer", 0],
    ["need primer from wren", 1],
  ])("with the reason %j waits for it, and is told when it ends", (reason, echoes) => {
    const blocked = `[BLOCKED: Paint the fence - ${reason}]`;
    for (const day of [after(`${blocked}\n${ask}`, "P2"), after(blocked, "P2").say("09:07", "moss", ask)]) {
      expect(day.until("09:08").tasks[0]).toMatchObject({ status: "blocked", waitsFor: ["T2"] });
      expect(day.texts("echo")).toHaveLength(echoes);
      day.say("09:09", "wren", "[HANDLING: T2]").say("10:30", "wren", "[DONE: T2]").until("10:31");
      expect(day.texts("notice", { to: "moss", about: "T1" })).toEqual([expect.stringContaining("T2")]);
      expect(day.pages).toEqual([]);
    }
  });

  test("does not wait for other work", () => {
    const day = after(`[BLOCKED: Paint the fence - waiting for dry weather]\n${ask}`);
    expect(day.tasks[0].waitsFor).toBeUndefined();
  });
});

describe("a BLOCKED that needs a person", () => {
  test.each([
    "awaiting owner approval",
    "no account, @bob set one up please",
    "human intervention required",
    "a person has to hold the ladder",
    "cannot start until @bob has approved the colour",
    "waiting for bob's answer",
    "need a human to enter the gate code",
    "necesito la aprobación de mi owner",
    "brauche die Freigabe meines Owners",
    "no paint]\n- Next step: @bob please order some\n[REPORT: brushes are clean",
    "no paint]\n- Who can unblock: @bob\n[REPORT: brushes are clean",
  ])("pages the owner for %j", (reason) => {
    expect(after(`[BLOCKED: Paint the fence - ${reason}]`).texts("page", { to: "bob" })).toEqual([
      expect.stringContaining("moss is blocked on T1"),
    ]);
  });

  test.each([
    "waiting for the owner of the house next door",
    "the land owner approval letter is in the post",
    "the script in bob's notes fails",
    "waiting for the evening, as agreed with bob",
    "cannot start until the hour that bob set",
    "waiting for the shop to reply to bob's email",
    "wie mit bob besprochen, erst am Abend",
    "bob approved the colour, but it is raining",
  ])("pages nobody for %j", (reason) => {
    expect(after(`[BLOCKED: Paint the fence - ${reason}]`).pages).toEqual([]);
  });

  test("knows a handle that is written with a space", () => {
    const owners = {
      ann: { telegram: 11 },
      bob: { telegram: 12 },
      cat: { telegram: 13 },
      "site-lead": { telegram: 14 },
    };
    const day = working("P3", { owners }).say(
      "09:05",
      "moss",
      "[BLOCKED: T1 waiting on the site lead to pick a colour]",
    );
    expect(day.until("09:06").texts("page", { to: "site-lead" })).toHaveLength(1);
  });

  test.each([
    ["09:35", "need @bob to unlock the shed", 2],
    ["09:35", "still need @bob to choose the colour, please", 1],
    ["09:07", "need @bob to unlock the shed", 1],
  ])("at %s, %j makes %i pages in all", (at, reason, pages) => {
    const day = after("[BLOCKED: T1 need @bob to choose a colour]").say(at, "moss", `[BLOCKED: T1 ${reason}]`);
    const got = day.until("09:50").texts("page", { to: "bob" });
    expect(got).toHaveLength(pages);
    expect(got.at(-1)).toContain(pages === 2 ? "unlock the shed" : "choose a colour");
  });

  test("may be about every task", () => {
    const day = working()
      .say("09:03", "moss", "[HANDLING: new: Oil the gate]")
      .say("09:05", "moss", "[BLOCKED: all tasks - locked out of the yard, need @bob]")
      .until("09:10");
    expect(states(day)).toEqual(["blocked", "blocked"]);
    expect(day.texts("page", { to: "bob" }).join()).toContain("locked out of the yard");
  });
});

describe("a BLOCKED about other work", () => {
  test("with new: starts that work as blocked", () => {
    const day = after("[BLOCKED: new: Buy a ladder - out of stock]", "P1");
    expect(day.tasks).toMatchObject([{ status: "handling" }, { status: "blocked", title: "Buy a ladder" }]);
    expect(day.pages).toEqual([]);
  });

  test.each([
    ["Buy a ladder - out of stock", 1],
    ["Need a ladder - ours is broken", 0],
  ])("without it, %j draws %i echoes", (words, echoes) => {
    const day = after(`[BLOCKED: ${words}]`);
    expect(day.texts("echo")).toEqual(Array(echoes).fill(expect.stringContaining("was read as T1")));
  });
});

test.each([
  ["[REPORT: Paint the fence - blocked, need @bob to unlock the shed]", 1],
  ["[REPORT: Paint the fence]\n- Status: Blocked", 1],
  ["[REPORT: Paint the fence - blocked off the path while it dries]", 0],
])("%j draws %i hints to write a BLOCKED", (text, hints) => {
  expect(after(text).texts("hint")).toEqual(Array(hints).fill(expect.stringContaining("[BLOCKED: T1 <why>]")));
});

test("a standup that lists a task as blocked is told that only a tag blocks it", () => {
  const day = after("📊 STANDUP\n- Current: tidying up\n- Blocked: painting the fence, as it rains");
  expect(day.texts("echo")).toEqual([expect.stringContaining("[BLOCKED: T1 <why>]")]);
});

describe("says that nobody was paged", () => {
  test.each([
    "[BLOCKED: T1 waiting for the user to pick a colour]",
    "[BLOCKED: T1 needs admin approval]",
    "[BLOCKED: T1 someone with billing access has to pay]",
    "[BLOCKED: Paint the fence - Manual intervention required]",
    "[HANDLING: T1] @bob I need you to unlock the shed first.",
    "@bob I'd like to take the old boards off. Can you approve?",
    "I need a human to look at the gate.",
    "[BLOCKED: T1 需要人工确认]",
    "[REPORT: the first coat is on. I need a decision from @bob on the second]",
    "[DECLINE: T1 - needs a card, @bob please buy the paint]",
  ])("after %j", (text) => {
    const day = after(text);
    expect(day.pages).toEqual([]);
    expect(day.texts("echo")).toEqual([expect.stringMatching(/bob\. To page them, write `\[/)]);
  });

  test("after a blocked agent asks an owner in plain words, and its cure pages", () => {
    const day = after("[BLOCKED: T1 the shed is locked]").say("09:07", "moss", "@bob could you unlock the shed?");
    expect(day.until("09:08").texts("echo").join()).toContain("`[BLOCKED: T1 need bob to <what>]`");
    day.say("09:09", "moss", "[BLOCKED: T1 need bob to unlock the shed]").until("09:10");
    expect(day.texts("page", { to: "bob" })).toEqual([expect.stringContaining("unlock the shed")]);
  });

  test("but not after talk with an owner", () => {
    expect(after("@bob would you like white or grey?").texts("echo")).toEqual([]);
  });
});

describe("beside a peer's task", () => {
  const beside = () => working().say("09:03", "kit", handoff("wren", "Order the white primer"));
  const waitsAfter = (from: string, text: string) =>
    beside()
      .say("09:05", from, text)
      .until("09:06")
      .tasks.map(({ waitsFor }) => waitsFor);

  test.each([
    ["[BLOCKED: T1 - waiting on Wren's primer]", ["T2"]],
    ["[BLOCKED: T1 - it is raining, switching to T2 in the meantime]", undefined],
    ["[BLOCKED: T1 - it is raining, which will also delay T2]", undefined],
    ["[BLOCKED: T1 - it is raining] T2 is not affected and can go ahead.", undefined],
  ])("%j waits for %j", (text, blockers) => {
    expect(waitsAfter("moss", text)[0]).toEqual(blockers);
  });

  test.each([
    ["After: None - can run in parallel with T2", undefined],
    ["Dependencies: T2", ["T2"]],
    ["Prerequisite: T2 must be complete", ["T2"]],
  ])("a handoff with %j waits for %j", (field, blockers) => {
    expect(waitsAfter("kit", handoff("moss", "Oil the gate", "P3", field))[2]).toEqual(blockers);
  });
});

test.each([
  ["BLOCKED: the shed is locked and I don't have the key", 0],
  ["BLOCKED: the paint has frozen", 0],
  ["BLOCKED: 14 callers with no number", 1],
  ["BLOCKED: a suspicious login", 1],
])("%j blocks the only task with %i echoes", (text, echoes) => {
  const day = after(text);
  expect(states(day)).toEqual(["blocked"]);
  expect(day.texts("echo")).toEqual(Array(echoes).fill(expect.stringContaining("was read as T1")));
});

test("an agent that hands its task back in plain words is shown the DECLINE", () => {
  expect(after("Only a person can do this. I'm handing it back, @kit.").texts("echo")).toEqual([
    expect.stringContaining("[DECLINE: T1 <why>]"),
  ]);
});
