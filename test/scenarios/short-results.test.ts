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
    ["Deploy the patch to production", "Deployed to staging."],
    ["Submit the form", "The portal rejected the upload, so it is not submitted."],
    ["Submit the form", "Filled in and saved. Ready for you to click Submit."],
    ["Book the flight", "Found one at 180 EUR. Want me to book it?"],
    ["Send the invoice", "It is in the outbox, ready to go once you confirm."],
    ["Deploy the patch", "Pipeline triggered, should be live in about 10 minutes."],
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
    ["Upgrade Redis to 7.2", "Upgraded from 6.2."],
    ["Restart the relay", "Restarted. I'll keep an eye on it."],
    ["Fix the mail outage", "The relay had crashed, restarted."],
    ["Enviar el contrato", "Enviado. Todo listo."],
    ["Run the test suite on staging", "212 passed, 3 failed."],
    ["Fact-check the post", "Two dates were wrong. The rest is correct."],
    ["Sync the contacts", "412 queued contacts synced."],
    ["Book the dentist", "Scheduled for Tuesday at 10."],
  ])("%j closes with no word, with the result %j", (title, result) => {
    const day = finished(title, result);
    expect(day.tasks[0].status).toBe("done");
    expect([...day.texts("notice"), ...day.texts("echo")]).toEqual([]);
  });

  test.each([
    ["Back up all three databases", "users and orders are backed up. analytics failed."],
    ["Send the invoice", "The email bounced: no such address."],
    ["Fix the login bug", "Tried two patches, neither helped."],
    ["Set up single sign-on", "My side is configured. An admin has to enable it before it works."],
    ["Fix the login bug", "The cause is a stale cookie. Recommend clearing it at login."],
  ])("%j closes with an echo, with the result %j", (title, result) => {
    expect(finished(title, result).texts("echo")).toEqual([expect.stringContaining("If some of it is left")]);
  });
});

test("a DONE for one host does not close the task for another whose name is short", () => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "Patch the kernel on db-1"))
    .say("09:02", "moss", "[HANDLING: T1]");
  expect(day.say("09:30", "moss", "[DONE: Patch the kernel on db-2]").until("09:31").tasks[0].status).toBe("handling");
});

describe("a RESOLVED", () => {
  const cleared = (issue: string, text: string) =>
    given().say("09:01", "moss", sos(issue)).say("09:03", "moss", text).until("09:04");

  test.each([
    ["web-1 and web-2 are both down", "[RESOLVED: web-1 is back up]"],
    ["web-1 and web-2 are both down", "[RESOLVED: web-1 is back up] Working on web-2 now."],
    ["db-1 and db-2 are down", "[RESOLVED: db-1 is back]"],
    ["db-1, db-2 and db-3 stopped answering", "[RESOLVED: db-1 and db-3 are back]"],
    ["checkout and login are down", "[RESOLVED: checkout is back]"],
    ["checkout and login are down", "[RESOLVED: checkout restored] Login is still being investigated."],
    ["the database and the mailer are down", "[RESOLVED: database is back] Looking into the mailer next."],
  ])("leaves %j open, as %j", (issue, text) => {
    const day = cleared(issue, text);
    expect(day.incidents).toEqual(["sos open"]);
    expect(day.texts("notice")).toEqual([expect.stringContaining("I1 is still open")]);
  });

  test.each([
    ["web-1 and web-2 are both down", "[RESOLVED: web-1 and web-2 are back]"],
    ["web-1 and web-2 are both down", "[RESOLVED: both are back] web-1 needed a second restart."],
    ["checkout and login are down", "[RESOLVED: rolled back the bad deploy]"],
    ["checkout and login are down", "[RESOLVED: checkout and login are down]"],
    ["the database is down and checkout is failing", "[RESOLVED: database is back]"],
    ["Disk full on web-1 and nginx is down", "[RESOLVED: volume resized and nginx is back up]"],
    ["Certificate expired and logins are failing", "[RESOLVED: certificate renewed]"],
    ["the database is down", "[RESOLVED: database is back] Looking into the root cause."],
  ])("clears %j, as %j", (issue, text) => {
    const day = cleared(issue, text);
    expect(day.incidents).toEqual(["sos resolved"]);
    expect(day.texts("notice")).toEqual([]);
  });
});
