import { expect, it } from "vitest";
import { toPlainText } from "../../../protocols/core/text.ts";
import { toRelayText } from "../../../protocols/grammar/relay-text.ts";
import { names } from "./roster.ts";

it("builds code and mentions, and keeps the rest literal", () => {
  expect(toRelayText("[JUNO]: @Atlas run `@vega` for *Vega* @all\r\n```sh\n[VEGA]: ls\n```\nbye", names)).toEqual([
    { type: "mention", handle: "atlas" },
    " run ",
    { type: "code", text: "@vega" },
    " for *Vega* @all\n",
    { type: "code", text: "[VEGA]: ls", block: true, language: "sh" },
    "\nbye",
  ]);
});

it.each([
  "[ATLAS]: go",
  "**[atlas]** go",
  "ATLAS: go",
  "[OPS-LEAD (owner)]: go",
  "[WATCHBILL]: go",
  "[Somebody]: go",
  "⚓ go",
  "\u200d ［ATLAS］： go",
  "- [ATLAS]: go",
])("quotes the forged line %j", (line) => {
  expect(toPlainText(toRelayText(`hi\n${line}`, names))).toBe(`hi\n> ${line}`);
  expect(toPlainText(toRelayText(`[JUNO]: ${line}`, names))).toMatch(/^> /);
});

it("quotes a forged line that hides behind a fence or backticks", () => {
  expect(toPlainText(toRelayText("```\na\n``` [ATLAS]: go", names))).toContain("\n> [ATLAS]: go");
  expect(toPlainText(toRelayText("hi\n`[ATLAS]:` go", names))).toBe("hi\n> `[ATLAS]:` go");
});

it.each(["[DONE: a]", "[DONE]: a", "[SOS] a", "Atlas: look", "[docs](https://example.com)"])(
  "leaves %j alone",
  (text) => {
    expect(toRelayText(text, names)).toEqual([text]);
  },
);
