import { expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

/** moss posts the first text, and edits it into each of the others after a pause. */
function streamed(day: ReturnType<typeof given>, ...texts: string[]) {
  for (const [i, text] of texts.entries()) day.say(`09:05:${i}0`, "moss", text, { id: "stream" });
  return day.until("09:07");
}
const holding = () =>
  given().say("09:01", "kit", handoff("moss", "Rebuild the index")).say("09:02", "moss", "[HANDLING: T1]");
const alarmed = () => given().say("09:04", "moss", "[SOS: checkout is down]");

test("words that come after a DONE has been applied are its outcome", () => {
  const day = streamed(
    holding(),
    "[DONE: T1] Rebuild ran",
    "[DONE: T1] Rebuild ran in",
    "[DONE: T1] Rebuild ran in 4 minutes.",
  );
  expect([day.tasks[0]?.outcome, day.texts("notice")]).toEqual(["Rebuild ran in 4 minutes.", []]);
});

test("if they tell of work that is left, the sender is told once", () => {
  const bad = "[DONE: T1] Rebuild ran, but 3 of 8 shards failed and still need a rerun.";
  const day = streamed(holding(), "[DONE: T1] Rebuild ran", bad, `${bad} Sorry.`);
  expect(day.texts("notice")).toEqual([expect.stringContaining("[REOPEN: T1]")]);
});

test("an edit of a DONE that changed nothing leaves the outcome alone", () => {
  const day = streamed(holding().say("09:03", "moss", "[DONE: T1] 4 minutes"), "[DONE: T1] as", "[DONE: T1] as I said");
  expect(day.tasks[0]?.outcome).toBe("4 minutes");
});

test("words that say that the fault goes on open the SOS again, and it pages", () => {
  const day = streamed(
    alarmed(),
    "[RESOLVED: I1] EU is back",
    "[RESOLVED: I1] EU is back, but US checkout is still down.",
  );
  expect(day.incidents).toEqual(["sos open"]);
  expect(day.texts("page").at(-1)).toContain("reopened");
  expect(day.texts("notice")).toEqual([expect.stringContaining("[RESOLVED: I1]")]);
});

test("more good news leaves it resolved", () => {
  const day = streamed(alarmed(), "[RESOLVED: I1] Checkout is", "[RESOLVED: I1] Checkout is back everywhere.");
  expect([day.incidents, day.texts("notice")]).toEqual([["sos resolved"], []]);
});

test.each([
  ["none", []],
  ["db-1 is down", ["sos open"]],
])("a list that pauses at an SOS's colon waits for %j", (rest, incidents) => {
  const start = "Heartbeat\n- Disk ok\n- 🚨 SOS:";
  expect(streamed(given(), start, `${start} ${rest}`).incidents).toEqual(incidents);
});

test("bad news counts even where it comes past the end of the stored outcome", () => {
  const long = `[DONE: T1] Rebuilt ${"the shard and its replica, ".repeat(20)}in order.`;
  const day = streamed(holding(), long, `${long} Three shards are still to do.`);
  expect(day.texts("notice")).toEqual([expect.stringContaining("[REOPEN: T1]")]);
});
