import { describe, expect, test } from "vitest";
import { given, handoff, sos } from "./scenario.ts";

// Model-written and model-labelled.

describe("a DONE that names its task", () => {
  const finished = (title: string, result: string) =>
    given()
      .say("09:01", "kit", handoff("moss", title))
      .say("09:02", "moss", `[HANDLING: ${title}]`)
      .say("09:30", "moss", `[DONE: ${title}] ${result}`)
      .until("09:31");

  test.each([
    ["Send the price list", "Draft saved, ready for your review."],
    ["Send the price list", "\n- Status: Draft saved\n- Next: send once cat approves"],
    ["Deploy the patch to production", "PR #88 is open and ready for review."],
    ["Deploy the patch to production", "Deployed to staging. Production follows tonight."],
    ["Migrate the ledger", "Handed off to @wren, who will run it."],
    ["Migrate the ledger", "\n- Outcome: Unsuccessful"],
  ])("%j is asked about, with the result %j", (title, result) => {
    const day = finished(title, result);
    expect(day.tasks[0].status).toBe("handling");
    expect(day.texts("notice")).toEqual([expect.stringContaining("Is all of T1")]);
  });

  test.each([
    ["Write the price list", "Draft saved, ready for your review."],
    ["Send the draft contract", "The draft is with their lawyer."],
    ["Send the price list", "Used your draft. It went out at 09:20."],
    ["Fix the login bug", "PR #88 is open and ready for review."],
    ["Forward the complaint", "Passed it on to the legal team."],
    ["Book the dentist", "Scheduled for Tuesday at 10."],
  ])("%j closes with no word, with the result %j", (title, result) => {
    const day = finished(title, result);
    expect(day.tasks[0].status).toBe("done");
    expect([...day.texts("notice"), ...day.texts("echo")]).toEqual([]);
  });
});

describe("a RESOLVED", () => {
  const cleared = (issue: string, text: string) =>
    given().say("09:01", "moss", sos(issue)).say("09:03", "moss", text).until("09:04");

  test.each([
    ["web-1 and web-2 are both down", "[RESOLVED: web-1 is back up]"],
    ["web-1 and web-2 are both down", "[RESOLVED: web-1 is back up] Working on web-2 now."],
    ["the database and the mailer are down", "[RESOLVED: database is back] Looking into the mailer next."],
  ])("leaves %j open, as %j", (issue, text) => {
    const day = cleared(issue, text);
    expect(day.incidents).toEqual(["sos open"]);
    expect(day.texts("notice")).toEqual([expect.stringContaining("I1 is still open")]);
  });

  test.each([
    ["web-1 and web-2 are both down", "[RESOLVED: web-1 and web-2 are back]"],
    ["web-1 and web-2 are both down", "[RESOLVED: both are back] web-1 needed a second restart."],
    ["the database is down", "[RESOLVED: database is back] Looking into the root cause."],
  ])("clears %j, as %j", (issue, text) => {
    const day = cleared(issue, text);
    expect(day.incidents).toEqual(["sos resolved"]);
    expect(day.texts("notice")).toEqual([]);
  });
});
