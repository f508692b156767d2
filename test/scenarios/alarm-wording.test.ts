import { describe, expect, test } from "vitest";
import { given, type Scenario, sos } from "./scenario.ts";

// Model-written and model-labelled.

const words = (day: Scenario) => ["notice", "hint", "echo"].flatMap((kind) => day.texts(kind as "notice"));

describe("a RESOLVED that repeats its SOS", () => {
  const after = (issue: string, text: string) =>
    given().say("09:01", "kit", sos(issue)).say("09:02", "kit", text).until("09:30");

  test.each([
    ["payment API is down", "[RESOLVED: payment API is down]"],
    ["payment API is down", "[RESOLVED: Payment API is down] Restarted it, all good"],
    ["payment API is down", "[RESOLVED: I1 the payment API is down - restarted the pod]"],
    ["payment API is down", "[RESOLVED: I1] Payment API is down: fixed by a restart."],
    ["payment API is down", '✅ RESOLVED: SOS "payment API is down"'],
    ["The payment API is down since 08:55, all calls get 502", "[RESOLVED: payment API is down]"],
    ["3 of 5 nodes are offline", "[RESOLVED: 3 of 5 nodes are offline]"],
    ["disk still full after cleanup", "[RESOLVED: disk still full after cleanup] Grew the volume."],
    ["partial outage in eu-west", "[RESOLVED: partial outage in eu-west]"],
    ["backups are failing", "[RESOLVED: backups are failing (rotated the key)]"],
  ])("%j is cleared by %j", (issue, text) => {
    const day = after(issue, text);
    expect(day.incidents).toEqual(["sos resolved"]);
    expect(day.pages.filter((page) => page > "09:03")).toEqual([]);
    expect(day.texts("notice")).toEqual([]);
  });

  test.each([
    "[RESOLVED: payment API is still down]",
    "[RESOLVED: payment API is down again]",
    "[RESOLVED: restarted it, but payment API is down]",
    "[RESOLVED: payment API is down] Not fixed for EU customers.",
    "[RESOLVED: payment API is down] Still investigating.",
    "[RESOLVED: payment API is down, 2 of 6 pods back]",
    "[RESOLVED: payment API is down] The replica is offline.",
    "[RESOLVED: mail server is down]",
  ])("%j leaves it open, and says so", (text) => {
    const day = after("payment API is down", text);
    expect(day.incidents).toEqual(["sos open"]);
    expect(words(day)).toEqual([expect.stringContaining("I1 is still open")]);
  });
});
