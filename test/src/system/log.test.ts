import { expect, test } from "vitest";
import { createLog, logJournal } from "../../../src/system/log.ts";

function capture(setup = {}, isTTY = false) {
  const lines = [];
  return { lines, log: createLog({ level: "info", ...setup, stream: { isTTY, write: (line) => lines.push(line) } }) };
}

test("a terminal gets a short line, and anything else JSON", () => {
  const [terminal, pipe] = [capture({}, true), capture()];
  for (const { log } of [terminal, pipe]) log.warn({ platform: "red", cause: "It is down." }, "Cannot hear");
  expect(terminal.lines[0]).toMatch(/^\d\d:\d\d:\d\d warn Cannot hear: It is down\. platform=red\n$/);
  expect(JSON.parse(pipe.lines[0])).toMatchObject({ level: "warn", msg: "Cannot hear", platform: "red" });
});

test("an error shows neither a secret nor the request that a library hung on it", () => {
  const { log, lines } = capture({ secrets: () => ['pass"word'] });
  log.error({ err: Object.assign(new Error('GET /botpass"word/send failed'), { payload: "private words" }) }, "Oops");
  expect(lines[0]).toContain("GET /bot(secret)/send failed");
  expect(lines[0]).not.toContain("private words");
});

test("incidents are logged, routine changes only at debug, and details never", () => {
  const entries = [
    { id: "T1/J1", at: 0, reason: "task.offered", detail: "private words" },
    { id: "I1/J2", at: 0, reason: "incident.sos", detail: "private words" },
  ];
  const [usual, debug] = [capture(), capture({ level: " DEBUG " })];
  for (const { log } of [usual, debug]) logJournal(log, entries);
  expect(usual.lines.map((line) => JSON.parse(line))).toMatchObject([{ level: "warn", subject: "I1" }]);
  expect(debug.lines).toHaveLength(2);
  expect(debug.lines.join()).not.toContain("private words");
});

test("an unknown level is refused with the choices", () => {
  expect(() => capture({ level: "loud" })).toThrow("WATCHBILL_LOG_LEVEL must be one of trace, debug");
});

test("a token that is known only by its shape is masked too, and the line stays JSON", () => {
  const { log, lines } = capture();
  log.warn({ cause: `refused:\nghp_${"aB3".repeat(12)}` }, "Oops");
  expect(JSON.parse(lines[0])).toMatchObject({ cause: "refused:\n(secret)" });
});
