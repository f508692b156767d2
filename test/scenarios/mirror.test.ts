import { expect, test } from "vitest";
import { given, handoff, instant, sos, standup } from "./scenario.ts";

const ordinaryDay = (changes = {}) =>
  given(changes)
    .say("09:01", "kit", handoff("moss", "vacuum"))
    .say("09:02", "moss", "[HANDLING: T1]")
    .say("09:03", "moss", "[BLOCKED: no disk]")
    .say("09:04", "moss", "[DONE: T1]")
    .say("09:05", "wren", "[REPORT: 40 invoices sent]")
    .say("09:06", "wren", standup())
    .say("09:07", "kit", "Nice work, Moss.")
    .say("09:08", "moss", "thanks");

test("a day on which everybody behaves brings reactions, the board and one digest", () => {
  const day = ordinaryDay().until("+3 12:00");
  expect(day.kinds).toEqual(["board", "digest", "receipt"]);
  expect(day.times("digest")).toEqual(["+1 08:00"]);
  expect(day.times("receipt")).toEqual(["09:01", "09:02", "09:03", "09:04", "09:05", "09:06"]);
});

test("a mirror of work adds every handoff, BLOCKED, DONE and REPORT", () => {
  const day = ordinaryDay({ mirror: "work" })
    .say("09:10", "kit", handoff("moss", "reindex", "P1", "Review: required"))
    .say("09:11", "moss", "[DONE: T2]");
  expect(day.until("10:00").times("mirror")).toEqual(["09:01", "09:03", "09:04", "09:05", "09:10", "09:11"]);
});

test.each([
  ["kit", "[PROPOSAL: one index]", /proposal · kit proposes “one index”/],
  ["kit", "Decision: one index", /agent's decision · kit decided “one index”/],
  ["ann", "[DECISION: one index]", /Ruling R1 · from the owner ann: “one index”/],
  ["kit", "[DISAGREE: one index]", /disagreement · kit says “one index”/],
  ["kit", "[ESCALATE: one index]", /I1 · kit escalated “one index”/],
  ["kit", sos("one index"), /Urgent I1 · SOS from kit: “one index”/],
  ["kit", handoff("moss", "one index", "P1"), /P1 task · kit handed T1 “one index” to moss/],
])("%s's %j is mirrored once, with a first line that stands alone and links to it", (from, text, line) => {
  const day = given().say("09:01", from, text, { link: "https://chat.example/1" }).until("09:02");
  const firstLines = day.texts("mirror").map((each) => each.split("\n")[0]);
  expect(firstLines).toEqual([expect.stringMatching(line)]);
  expect(firstLines[0]).toContain("https://chat.example/1");
});

test("the board gives needs-you first, then each agent's state, standup and tasks", () => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "vacuum", "P2", "Deadline: 16:00"))
    .say("09:02", "moss", standup())
    .say("09:03", "wren", sos())
    .until("09:04");
  expect(day.texts("board").at(-1)).toMatch(
    /^⚓ Needs you.*\n• Urgent I1.*\n\nkit · up\nmoss · up · at 09:02 on “indexing”\n.*T1 “vacuum”.*answer by 10:01, due 16:00\nwren · up$/,
  );
});

test("the board follows a change at once, slows while changes keep coming, and always fits one message", () => {
  const day = given({}, "08:30");
  for (let i = 0; i < 200; i++)
    day.post(
      instant("09:01") + i * 1000,
      "kit",
      handoff(["moss", "wren", "all"][i % 3] as string, `job ${i} ${"long ".repeat(30)}`, "P5"),
    );
  const boards = day.until("23:00").texts("board");
  const seconds = day.sent("board").map(({ at }) => (Date.parse(at) - instant("09:01")) / 1000);
  expect(seconds.filter((second) => second >= 0)).toEqual([0, 2, 6, 14, 30, 62, 122, 182, 242]);
  expect(Math.max(...boards.map((text) => text.length))).toBeLessThan(2000);
});

test("the digest says what needs a person, what is stuck and what finished, in the team's morning", () => {
  const day = ordinaryDay({ timezone: "America/Chicago" })
    .say("09:10", "kit", handoff("wren", "send invoices"))
    .say("09:11", "wren", "[BLOCKED: no login]")
    .until("13:01");
  expect(day.times("digest")).toEqual(["13:00"]);
  expect(day.texts("digest")[0]).toMatch(/Needs you\n.*I1.*Stuck\n.*T2.*no login.*Finished\n.*T1/s);
});

test("the digest lists a P4 once it is a week old, and never a P5", () => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "tidy up", "P4"))
    .say("09:02", "kit", handoff("moss", "rewrite it all", "P5"))
    .until("+8 09:00");
  expect(day.times("digest")).toEqual(["+8 08:00"]);
  expect(day.sent("digest")[0]?.about).toEqual(["T1"]);
});

test("a digest that fell due during downtime goes out once", () => {
  const day = ordinaryDay().until("10:00").restart("+2 09:00").caughtUp("+2 09:00").until("+3 09:00");
  expect(day.times("digest")).toEqual(["+2 09:00"]);
});

test("what needs a person reaches a busy board within 10 s", () => {
  const day = given({}, "08:30");
  for (let i = 0; i < 125; i++) day.post(instant("09:01") + i * 1000, "kit", handoff("moss", `job ${i}`, "P5"));
  day.post(instant("09:01") + 125_000, "wren", sos());
  const first = day
    .until("09:10")
    .sent("board")
    .find(({ text }) => text.includes("Needs you"));
  expect(Date.parse(first.at) - instant("09:01")).toBe(132_000);
});
