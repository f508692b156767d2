import { expect, it } from "vitest";
import { joinContinuation } from "../../../protocols/grammar/continuation.ts";
import { parse } from "../../../protocols/grammar/parse.ts";
import { names } from "./roster.ts";

const open = "[JUNO]: @atlas HANDOFF:\n- Task: prune logs\n- Context: they grow";
const whole = (previous, next) => parse(joinContinuation(previous, next, names) ?? "", names).statements;

it.each([
  [open, "- Priority: P2"],
  [open, "**Priority:** P2\n\nThanks!"],
  [open, "[JUNO]: - Priority: P2"],
  [`${open} (1/2)`, "(2/2) - Priority: P2"],
  [`${open}\n[1/2]`, "[JUNO]: (cont.)\nPriority: P2 (2/2)"],
  [open, "- Repo: web\n- Priority: P2"],
  [`\`\`\`\n${open}\n\`\`\``, "```\n- Priority: P2\n```"],
])("joins %j and %j", (previous, next) => {
  expect(whole(previous, next)).toMatchObject([
    { subject: "prune logs", fields: { context: "they grow", priority: "P2" } },
  ]);
});

it("joins a head and its fields", () => {
  expect(whole("@atlas HANDOFF:", "- Task: a")).toMatchObject([{ to: ["atlas"], subject: "a" }]);
  expect(whole("Standup", "Current: a")).toMatchObject([{ type: "standup", subject: "a" }]);
  expect(whole("🚨 SOS", "Issue: a")).toMatchObject([{ type: "sos", subject: "a" }]);
});

it("joins a value that was cut", () => {
  const [statement] = whole(`${open}${" and grow".repeat(220)}`, "Without end.\n- Priority: P1");
  expect(statement.fields).toEqual({ context: expect.stringMatching(/grow Without end\.$/), priority: "P1" });
});

it("joins a further paragraph that ends with the missing fields, and keeps it out of the title", () => {
  expect(whole(open, "The disk is small.\n- Priority: P1")).toMatchObject([
    { fields: { context: "they grow The disk is small.", priority: "P1" } },
  ]);
  expect(whole("HANDOFF\n- Task: a", "The disk is small.\n- Priority: P1")).toMatchObject([
    { subject: "a", fields: { priority: "P1" } },
  ]);
});

it("closes a tag", () => {
  expect(whole("[DONE: prune the", "old logs]")).toMatchObject([{ type: "done", subject: "prune the old logs" }]);
  expect(whole("[SOS: the disk", "is full]")).toMatchObject([{ type: "sos", subject: "the disk is full" }]);
});

it.each([
  [open, "ok"],
  [open, "Lunch: who is in?"],
  [open, "[DONE: a]"],
  [open, "- Priority: P1\n[DONE: a]"],
  [open, "- Task: another"],
  [open, "and one more\n- Task: another\n- Priority: P1"],
  [open, "About the wiki job:\n- Priority: P1"],
  [open, "@vega yours is different.\n- Priority: P1"],
  [open, "[VEGA]: - Priority: P1"],
  [open, "> - Priority: P1"],
  [open, "- Current: a"],
  [`${open}\n\nThat is all.`, "Priority: lunch"],
  ["Hello there", "- Priority: P1"],
  ["[DONE: a]", "Next: lunch"],
  ["[DONE: a", "see rows[0]"],
  [`${open}${" and grow".repeat(220)}`, "Anyone for lunch?"],
])("keeps %j and %j apart", (previous, next) => expect(joinContinuation(previous, next, names)).toBeNull());
