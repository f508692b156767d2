import { expect, test } from "vitest";
import { replay } from "../../../src/replay/replay.ts";
import { readTranscript } from "../../../src/replay/transcript.ts";
import { given, handoff } from "../../scenarios/scenario.ts";

const { team } = given();
const AT = "2027-06-07T09:00:00Z";
const row = (changes = {}) => JSON.stringify({ at: AT, from: "kit", text: "hello", ...changes });
const read = (source: string) => readTranscript(source, "day.jsonl", team);

test("line ends, blank lines, key spellings and offsets make no difference", () => {
  const typed = '\r\n{"At":"2027-06-07 11:00+02:00","FROM":"@kit","Text":"hello","reply_to":7,"room":"Lab"}\r\n\r\n';
  expect(read(typed)).toEqual(read(row({ replyTo: "7", room: "lab" })));
});

test("lines are put in time order, and those of one instant keep theirs", () => {
  const lines = read(
    [row({ at: "2027-06-07T09:05:00Z", text: "c" }), row({ text: "a" }), row({ text: "b" })].join("\n"),
  );
  expect(lines.map(({ text }) => text)).toEqual(["a", "b", "c"]);
});

test.each([
  ["{at: hunter2}", /not JSON/],
  [`[${row()}]`, /not an object/],
  [row({ at: "2027-06-07T09:00:00" }), /"at" must be .* offset/],
  [row({ at: "2027-02-30T09:00:00Z" }), /"at"/],
  [row({ from: " " }), /"from" is missing/],
  [row({ text: null }), /"text" must be/],
  [row({ id: {} }), /"id" must be/],
  [row({ room: "attic" }), /work, lab, watch/],
])("%s is refused by its line and cause", (line, cause) => {
  expect(() => read(`${row()}\n\n${line}`)).toThrow(/^day\.jsonl:3: [^\n]*$/);
  expect(() => read(line)).toThrow(cause);
});

test("a replay takes a repeated id for an edit, follows replies, and stops at its end", () => {
  const source = [
    row({ id: "a", text: handoff("moss", "vacuum", "P4") }),
    row({ id: "a", text: handoff("moss", "vacuum", "P5"), at: "2027-06-07T09:01:00Z" }),
    row({ from: "Moss", text: "[HANDLING: that]", replyTo: "a", at: "2027-06-07T09:02:00Z" }),
    row({ from: "moss", text: "[DONE: T1]", at: "2027-06-07T10:00:00Z" }),
  ].join("\n");
  const tasks = (until?: number) => replay(team, read(source), until, { send() {} }).tasks;
  expect(tasks(Date.parse("2027-06-07T09:30:00Z"))).toMatchObject([{ priority: "P5", status: "handling" }]);
  expect(tasks()).toMatchObject([{ status: "done" }]);
});
