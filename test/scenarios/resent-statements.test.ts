import { expect, test } from "vitest";
import { given, handoff, type Scenario } from "./scenario.ts";

// Model-written and model-labelled.

const holding = () =>
  given().say("09:01", "kit", handoff("moss", "Rebuild the search index")).say("09:02", "moss", "[HANDLING: T1]");
const withAnOffer = () => holding().say("09:03", "kit", handoff("moss", "Renew the certificate"));
const twice = (day: Scenario, text: string) => day.say("09:05", "moss", text).say("09:06", "moss", text);
const states = (day: Scenario) => day.until("09:15").tasks.map(({ status }) => status);

test.each([
  ["[DECLINE: no access to that account]", ["handling", "declined"]],
  ["[DECLINE] no access to that account", ["handling", "declined"]],
  ["[DONE: 2.1M documents reindexed]", ["done", "offered"]],
  ["[DONE: new: pruned old images]", ["handling", "offered", "done"]],
  ["【DONE：new：pruned old images】", ["handling", "offered", "done"]],
])("%j, sent twice, ends one task", (text, expected) => {
  expect(states(twice(withAnOffer(), text))).toEqual(expected);
});

test("a RELEASE that is sent twice releases one task", () => {
  const day = twice(withAnOffer(), "[RELEASE: out of time]").until("09:15");
  expect(day.tasks.map(({ assignee }) => assignee)).toEqual([null, "moss"]);
});

test("a DONE that is sent again after its question was answered logs no task", () => {
  const day = holding().say("09:04", "moss", "[DONE: 14 shards moved]").say("09:05", "moss", "yes");
  expect(states(day.say("09:06", "moss", "[DONE: 14 shards moved]"))).toEqual(["done"]);
});

test("the same words decline an offer that has come since", () => {
  const day = withAnOffer().say("09:05", "moss", "[DECLINE: no access to that account]");
  day
    .say("09:06", "kit", handoff("moss", "Pay the registrar"))
    .say("09:07", "moss", "[DECLINE: no access to that account]");
  expect(states(day)).toEqual(["handling", "declined", "declined"]);
});

test.each([
  ["2.1M documents reindexed", ["handling", "handling"], 1],
  ["Rebuild the search index", ["done", "handling"], 0],
  ["valid to June", ["handling", "done"], 0],
])("a DONE of %j, as a reply to the sender's HANDLING of another task", (words, expected, questions) => {
  const day = withAnOffer().say("09:04", "moss", "[HANDLING: T2]", { id: "claim" });
  day.say("09:05", "moss", `[DONE: ${words}]`, { replyTo: "claim" });
  expect([states(day), day.times("notice").length]).toEqual([expected, questions]);
});

test("a DONE that reports some job, as a reply to the sender's own HANDLING, is echoed", () => {
  const day = given().say("09:01", "moss", "[HANDLING: Rebuild the search index]", { id: "claim" });
  day.say("09:05", "moss", "[DONE: cleaned up old images]", { replyTo: "claim" });
  expect([states(day), day.texts("echo")]).toEqual([["done"], [expect.stringContaining("[REOPEN: T1]")]]);
});

test("a RESOLVED that is sent twice draws no words", () => {
  const day = twice(given().say("09:01", "moss", "[SOS: the payment API is down]"), "[RESOLVED: payment API is back]");
  expect([day.until("09:15").incidents, day.texts("notice")]).toEqual([["sos resolved"], []]);
});

test("the same RESOLVED clears an SOS again once an owner has reopened it", () => {
  const day = given()
    .say("09:01", "moss", "[SOS: the payment API is down]")
    .say("09:02", "moss", "[RESOLVED: it is back]");
  day.say("09:03", "ann", "/reopen I1");
  expect(day.until("09:04").incidents).toEqual(["sos open"]);
  expect(day.say("09:05", "moss", "[RESOLVED: it is back]").until("09:06").incidents).toEqual(["sos resolved"]);
});

test("a resend is echoed where its sender may mean another task", () => {
  const day = twice(withAnOffer(), "@kit [DONE]").until("09:15");
  expect(states(day)).toEqual(["done", "offered"]);
  expect(day.texts("echo").at(-1)).toContain("repeats your last message");
});

test("new work that comes round again is logged each time", () => {
  const day = given().say("09:01", "moss", "[DONE: new: hourly sync]").say("09:06", "moss", "[DONE: new: hourly sync]");
  expect(states(day)).toEqual(["done", "done"]);
});

test("the same words count again where a peer has changed the task, even within the same second", () => {
  const day = holding().say("09:05:00", "moss", "[DONE: T1]").say("09:05:00", "kit", "[REOPEN: T1] stale");
  expect(states(day.say("09:05:00", "moss", "[DONE: T1]"))).toEqual(["done"]);
  const passed = holding()
    .say("09:05:00", "moss", handoff("wren", "T1"))
    .say("09:05:00", "wren", handoff("moss", "T1"));
  expect(passed.say("09:05:00", "moss", handoff("wren", "T1")).until("09:06").work).toEqual(["offered wren"]);
});
