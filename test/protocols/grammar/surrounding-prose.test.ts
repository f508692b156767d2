import { describe, expect, test } from "vitest";
import { parse } from "../../../protocols/grammar/parse.ts";

const names = new Map(["juno", "atlas"].map((name) => [name, name]));
const prose = (text: string) => parse(text, names).statements.map(({ before, after }) => ({ before, after }));

describe("the prose around a statement", () => {
  test.each([
    ["[ATLAS]: [DONE: T1]", [{}]],
    ["[ATLAS]: **[DONE: T1]** — **212** rows\n\nLog is saved.", [{ after: "212 rows\nLog is saved." }]],
    ["[ATLAS]: The _index_ is back.\nAll green. [DONE: T1] ✅", [{ before: "The index is back.\nAll green." }]],
    [
      "[DONE: T1] 212 rows\nNow the logs.\n[HANDLING: T2] Soon.",
      [{ after: "212 rows\nNow the logs." }, { before: "Now the logs.", after: "Soon." }],
    ],
    ["[DONE: T1] It took an hour. [HANDLING: T2]", [{ after: "It took an hour." }, { before: "It took an hour." }]],
    [
      "@atlas HANDOFF:\n- Task: rotate keys\n- Context: a leak\nIt is old.\n- Priority: P1\n\nShout if stuck.",
      [{ after: "Shout if stuck." }],
    ],
    ["> the quote\n[DONE: T1]\n```\nlog\n```\n[BLOCKED: none]", [{ after: "[BLOCKED: none]" }]],
    ["[DONE] backup", [{}]],
  ])("%j", (text, wanted) => {
    expect(prose(text)).toEqual(wanted);
  });

  test("keeps the words nearest to the statement", () => {
    expect(prose(`${"a".repeat(900)} near\n[DONE: T1]\nclose ${"b".repeat(4000)}`)).toEqual([
      { before: `${"a".repeat(495)} near`, after: `close ${"b".repeat(2994)}` },
    ]);
  });
});
