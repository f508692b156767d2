import { beforeAll, expect, test } from "vitest";
import { DAY, TEAM } from "./owners-day.ts";
import { given, instant, type Scenario } from "./scenario.ts";

let day: Scenario;
const firstLines = (texts: string[]) => texts.map((text) => text.split("\n")[0]);
const between = (from: string, to: string) => day.sends.filter(({ at }) => at >= instant(from) && at < instant(to));
const boardAt = (time: string) => day.sent("board").findLast(({ at }) => Date.parse(at) <= instant(time))?.text;

beforeAll(() => {
  day = given(TEAM, "00:00");
  const play = (lines: typeof DAY) => {
    for (const { at, from, text } of lines) day.say(at, from, text);
  };
  play(DAY.filter(({ at }) => at < instant("17:45")));
  day.until("17:45").restart("17:46").caughtUp("17:46");
  play(DAY.filter(({ at }) => at > instant("17:45")));
});

test("a night of standups comes to one digest: what needs me, what is stuck, what finished", () => {
  const spoken = between("00:00", "08:00").filter(({ kind }) => kind !== "receipt" && kind !== "board");
  expect(spoken.map(({ kind }) => kind)).toEqual(["digest"]);
  expect(day.texts("digest")[0]).toMatch(
    /^⚓ Morning digest · nothing needs you · 1 task stuck · 1 task finished\n.*T2.*read-only.*T1/s,
  );
});

test("a bolded handoff in two posts is on the board with its id and its times", () => {
  expect(boardAt("09:06")).toContain("T3 “migrate the orders table” P2 offered, answer by 10:05, due 17:00");
});

test("a HANDLING in other words stops the clock", () => {
  expect(day.tasks[2]).toMatchObject({ status: "done", breached: false });
  expect(day.times("reminder", { about: "T3" })).toEqual([]);
});

test("one standup missed in a build draws one reminder, and no page", () => {
  const spoken = between("09:30", "11:00").filter(({ kind }) => kind !== "receipt" && kind !== "board");
  expect(spoken).toMatchObject([{ kind: "reminder", to: ["moss"] }]);
});

test("the second to claim a review is told who has it", () => {
  expect(day.texts("notice", { to: "moss", about: "T4" })).toEqual([expect.stringContaining("is held by kit")]);
});

test("a BLOCKED that names no task or person finds both", () => {
  expect(boardAt("12:16")).toMatch(/T4 .* blocked, “I need access to the legal drive”/);
  expect(day.sent("page", { about: "T4" })).toMatchObject([
    { to: ["ann"], text: expect.stringContaining("legal drive") },
  ]);
});

test("an argument reaches each owner as one question, with both positions", () => {
  const [page] = day.texts("page", { to: "ann", about: "I1" });
  expect(page).toMatch(/^[^\n]*“cron or a queue\?”\nmoss says .*all year.*kit says .*lost in May/s);
});

test("unanswered, it parks only its task, and a late answer unparks that and reaches both", () => {
  expect(boardAt("13:31")?.match(/T\d.* parked/g)).toEqual(["T5 “pick a job runner” P3 parked"]);
  expect(boardAt("15:01")).toContain("T5 “pick a job runner” P3 handling");
  expect(day.sent("notice", { about: "R2" })).toMatchObject([
    { to: ["moss", "kit"], text: expect.stringMatching(/Use a queue.*Work on T5 can go on/s) },
  ]);
});

test("a shared quota is on the board at once, and is one incident that names the cause", () => {
  expect(boardAt("14:11")?.match(/only runtime errors since 14:10/g)).toHaveLength(3);
  expect(firstLines(day.texts("page", { about: "I3" }))).toEqual(
    Array(3).fill(expect.stringMatching(/kit, moss and wren are down: .*quota/)),
  );
});

test("three failing standups are one P1", () => {
  expect(day.tasks.filter(({ priority }) => priority === "P1")).toMatchObject([{ assignee: "kit", status: "done" }]);
});

test("a DONE reaches its requester, and the digest says where the result is", () => {
  expect(day.records.tasks.get("T6")?.outcome).toBe("It is at https://files.example/q2.csv");
  expect(day.inbox("kit").map(({ text }) => text)).toContainEqual(expect.stringContaining("[DONE: ledger export]"));
  expect(day.texts("digest")[1]).toContain("by wren, for kit · `https://files.example/q2.csv`");
});

test("a restart says nothing", () => {
  expect(between("17:45", "18:00").filter(({ kind }) => kind !== "board")).toEqual([]);
});

test("a P3 at ten to midnight leaves an hourly poller two hours", () => {
  expect(day.tasks[7]).toMatchObject({ assignee: "lark", respondBy: "+1 01:50", breached: false });
});

test("a night's SOS ignores quiet hours, and then tells the others why they are woken", () => {
  expect(firstLines(day.texts("page", { about: "I5" }))).toEqual([
    "⚓ Urgent I5 · SOS from kit: “the search index is corrupt”",
    ...Array(2).fill("⚓ Urgent I5, no answer from ann in 5 min · SOS from kit: “the search index is corrupt”"),
  ]);
});

test("these are all the pages, and no owner gets two that start alike", () => {
  expect(day.pages.join(", ")).toBe(
    "13:00 bob, 13:00 ann, 13:15 ann, 13:30 bob, 13:30 ann, 15:15 ann, 15:15 bob, 15:15 cat, 15:30 ann, " +
      "+1 03:00 ann, +1 03:05 bob, +1 03:05 cat",
  );
  const previews = day.sent("page").map(({ to, text }) => `${to} ${text.slice(0, 30)}`);
  expect(new Set(previews).size).toBe(previews.length);
});
