import { describe, expect, test } from "vitest";
import { given, handoff, type Scenario, sos } from "./scenario.ts";

// Model-written and model-labelled.

const holding = (...titles: string[]) =>
  titles.reduce(
    (day, title, i) => day.say("09:01", "kit", handoff("moss", title)).say("09:01", "moss", `[HANDLING: T${i + 1}]`),
    given(),
  );
const states = (day: Scenario) => day.until("09:30").tasks.map(({ status, assignee }) => `${assignee} ${status}`);

test.each([
  ["[DONE: Defrost the freezers A and B]", ["moss done", "moss done"]],
  ["[DONE: Defrost the freezer A, and B is next]", ["moss done", "moss handling"]],
])("with two sibling tasks, %j leaves %j", (text, expected) => {
  const day = holding("Defrost the freezer A", "Defrost the freezer B").say("09:10", "moss", text);
  expect(states(day)).toEqual(expected);
});

test("a DONE that calls itself separate is logged as other work, though it names the same system", () => {
  const text = "[DONE: Remove an old login from the orders database] Separate thing I found in the grants.";
  const day = holding("Fix the failing nightly export of the orders database").say("09:10", "moss", text);
  expect(states(day)).toEqual(["moss handling", "moss done"]);
  expect(day.texts("echo")).toEqual([expect.stringContaining("Still open: T1")]);
});

test.each([
  ["Find out which tutors have expired checks", "done"],
  ["Email the tutors about background checks and new rates", "handling"],
])("a count of 3 in 41 leaves %j %s", (title, status) => {
  const day = holding(title).say("09:10", "moss", "[DONE: 3 of 41 tutors have expired checks]");
  expect(states(day)).toEqual([`moss ${status}`]);
});

test("a DONE with a name that an owner gave to a blocked agent draws a question, and logs nothing", () => {
  const day = holding("Send the contract to Lindqvist AB for signature")
    .say("09:05", "moss", "[BLOCKED: two people could sign]")
    .say("09:06", "bob", "Karin does")
    .say("09:10", "moss", "[DONE: Signature request sent to Karin Lindqvist]");
  expect(states(day)).toEqual(["moss blocked"]);
  expect(day.texts("notice").at(-1)).toContain("mean T1");
});

test("a prompt HANDLING in another alphabet takes the only offer, with an echo", () => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "Raise the upload limit"))
    .say("09:03", "moss", "[HANDLING: 업로드 한도 상향]");
  expect(states(day)).toEqual(["moss handling"]);
  expect(day.texts("echo")).toEqual([expect.stringContaining("was read as T1")]);
});

describe("a claim on another agent's offer", () => {
  const claimedAfter = (from: string, text: string) =>
    given()
      .say("09:01", "kit", handoff("moss", "Export the churned customers"))
      .say("09:02", from, text)
      .say("09:03", "wren", "[HANDLING: T1]");

  test("moves it if that agent asked for this", () => {
    const day = claimedAfter("moss", "That needs the CRM. @wren could you take this one instead of me?");
    expect(states(day)).toEqual(["wren handling"]);
    expect(day.texts("echo")).toContainEqual(expect.stringContaining("is now wren's, as moss asked"));
    expect(day.until("11:00").pages).toEqual([]);
  });

  test("is refused once that agent has said something else", () => {
    const day = given()
      .say("09:01", "kit", handoff("moss", "Export the churned customers"))
      .say("09:02", "moss", "@wren can you take this over?")
      .say("09:03", "moss", "@wren never mind, I have time after all.")
      .say("09:04", "wren", "[HANDLING: T1]");
    expect(states(day)).toEqual(["moss offered"]);
  });

  test.each([
    ["moss", "@wren I will use the CSV instead"],
    ["moss", "@kit can you take this over?"],
    ["moss", "@wren no need to take over T1"],
    ["moss", "@wren can you take over the newsletter? I need to focus on T1."],
    ["moss", "@wren can you take T2 instead of me?"],
    ["kit", "@wren can you take this over?"],
  ])("is refused after %s wrote %j", (from, text) => {
    const day = claimedAfter(from, text);
    expect(states(day)).toEqual(["moss offered"]);
    expect(day.texts("notice").at(-1)).toContain("is reserved for moss");
  });
});

/** The tasks that a message closes, and the kinds of answer that it draws. */
function resultOf(titles: string[], text: string) {
  const day = holding(...titles)
    .say("09:10", "moss", text)
    .until("09:11");
  return {
    closed: day.tasks.filter(({ status }) => status === "done").map(({ id }) => id),
    told: (["notice", "echo"] as const).filter((kind) => day.sent(kind).length > 0),
  };
}
const CERT = ["Renew the TLS cert"];
const INDEX = ["Rebuild the search index"];
const MAILBOXES = ["Migrate the customer mailboxes"];
const BACKUPS = ["EU", "US", "APAC"].map((region) => `Back up the ${region} database`);

describe("a DONE", () => {
  test.each([
    [CERT, "[DONE: rotated logs (not T1)]"],
    [CERT, "[DONE: cleaned up /tmp — separate from T1]"],
    [CERT, "[DONE: side task while T1 waits on DNS, pruned images]"],
    [CERT, "[DONE: Logs rotiert, unabhängig von T1]"],
    [CERT, "[DONE: 清理了日志，与 T1 无关]"],
    [CERT, "Unrelated to T1: [DONE: renewed the TLS cert on the mail relay]"],
    [CERT, "[DONE: renewed the TLS cert for the wiki] Separate job, not kit's."],
    [["Patch web-1", "Patch web-2"], "[DONE: patched everything except web-2]"],
    [BACKUPS, "[DONE: all database backups except APAC]"],
    [MAILBOXES, "[DONE: T1] 3 of 41 mailboxes migrated"],
    [MAILBOXES, "12 of 41 mailboxes migrated.\n[DONE: T1]"],
    [["Send the March newsletter"], "[DONE: draft the March newsletter]"],
    [["Fix the login bug"], "[DONE: reproduced the login bug]"],
    [["Deploy the API to staging and production"], "[DONE: API deployed to staging]"],
    [["Renew the cert and restart nginx"], "[DONE: renew the cert]"],
    [MAILBOXES, "[DONE: T1] Kicked off the migration, should finish in about two hours."],
    [["Send the invites"], "RSVPs so far:\nDECLINED: Carl"],
    [["Ship version 2.4"], "[RELEASED: T1] v2.4.0 is live in production."],
    [INDEX, "Also answered a question about the calendar. [DONE]"],
    [INDEX, "完成后我会发：\n[DONE: T1]"],
    [INDEX, "Couldn't finish, the disk filled up.\n[DONE: T1]"],
    [INDEX, "[DONE: T1] pending the final alias swap"],
  ])("with %j in hand, %j closes nothing, and draws a question", (titles, text) => {
    expect(resultOf(titles, text)).toEqual({ closed: [], told: ["notice"] });
  });

  test.each([
    [MAILBOXES, "[DONE: T1] Solo la primera mitad; el resto mañana.", ["T1"]],
    [["Audit the certs"], "[DONE: T1] Audit complete: 3 of 41 expire within 30 days.", ["T1"]],
    [MAILBOXES, "[DECLINE: vendor meeting invite]", []],
    [["Rotate the staging deploy key"], "[DONE: Generate the new staging deploy key] Next: update CI.", ["T1"]],
    [MAILBOXES, "[DONE: T1] 3 dari 41 selesai", ["T1"]],
    [MAILBOXES, "[DONE: T1] 3 of 41 had no owner", ["T1"]],
    [INDEX, "Reindex kicked off, ETA 40 min.\n[DONE: T1]", ["T1"]],
    [INDEX, "The rebuild failed with an OOM.\n[DONE: T1]", ["T1"]],
    [INDEX, "[DONE: snapshot before the search index rebuild]", ["T1"]],
    [BACKUPS, "[DONE: Back up the EU and US databases]", ["T1", "T2"]],
    [["Check the rules for Canada", "Check the rules for Peru"], "[DONE: Rules, Canada and Peru]", ["T1", "T2"]],
    [BACKUPS, "[DONE: T1] Same for T2.", ["T1"]],
    [BACKUPS, "[DONE: T1 oraz T2]", ["T1"]],
  ])("with %j in hand, %j closes %j with an echo", (titles, text, closed) => {
    expect(resultOf(titles, text)).toEqual({ closed, told: ["echo"] });
  });

  test.each([
    [BACKUPS, "[DONE: T1 y T2]", ["T1", "T2"]],
    [BACKUPS, "[DONE: T1とT3]", ["T1", "T3"]],
    [BACKUPS, "[DONE: T1、T2]", ["T1", "T2"]],
    [BACKUPS, "[DONE: T1-T3]", ["T1", "T2", "T3"]],
    [BACKUPS, "[DONE: T1 through T3]", ["T1", "T2", "T3"]],
    [BACKUPS, "[DONE: T1] Moving on to T2.", ["T1"]],
    [INDEX, "[DONE: 2.1M documents (T1)]", ["T1"]],
    [INDEX, "Two things:\n\n1. [DONE: T1] 184,220 records.", ["T1"]],
    [CERT, "[DONE: T1] Renewed, 90 days remaining.", ["T1"]],
    [["Renew the cert and restart nginx"], "[DONE: renew the cert] nginx is restarted too.", ["T1"]],
    [INDEX, "T1 DONE criteria: row counts match.", []],
    [INDEX, "[DONE: finished T1]", ["T1"]],
    [INDEX, "All 12 shards are green and query latency is back to 40ms.\n[DONE: T1]", ["T1"]],
    [INDEX, "I rebuilt it and verified the counts. Let me know if you need anything else.\n\n[DONE: T1]", ["T1"]],
    [INDEX, "120 tests passed and 0 failed.\n[DONE: T1]", ["T1"]],
  ])("with %j in hand, %j closes %j quietly", (titles, text, closed) => {
    expect(resultOf(titles, text)).toEqual({ closed, told: [] });
  });
});

test.each([
  ["[HANDLING: 検索インデックスの再構築]", "notice"],
  ["[HANDLING: Hakemiston uudelleenrakennus]", "echo"],
] as const)("%j just after an open offer draws a %s that names the offer", (text, kind) => {
  const day = given().say("09:01", "kit", handoff("all", "Rebuild the search index")).say("09:02", "wren", text);
  expect(day.until("09:03").texts(kind)).toEqual([expect.stringContaining("T1")]);
});

test.each([
  ["[REPORT: shards 1 to 3 done, the rest is at 20%]", []],
  ["[REPORT: three of five shards done]", []],
  ["[REPORT: step 1 done, the alias swap is after lunch]", []],
  ["[REPORT: the rebuild is done]", ["echo"]],
])("%j draws %j", (text, told) => {
  expect(resultOf(INDEX, text)).toEqual({ closed: [], told });
});

test("a RELEASE after words that give the task back draws an answer", () => {
  expect(resultOf(INDEX, "I'll give this back: [RELEASE: T1]").told).toHaveLength(1);
});

describe("a RESOLVED", () => {
  const afterAlarm = (text: string) =>
    given().say("09:01", "moss", sos("db disk full, writes failing")).say("09:05", "moss", text).until("09:06");

  test.each([
    "[RESOLVED: the calendar sync glitch] Separate issue, the db is still down.",
    "[RESOLVED: disk cleaned up] Checkout is down though, looking at it.",
    "[RESOLVED: resize requested] Should be back in 20 min.",
    "[RESOLVED: 1 of 3 db nodes back]",
    "[RESOLVED: disk] Writes are still failing.",
    "Disk is still full. Once it's resized I'll send\n[RESOLVED: disk]",
  ])("in %j leaves the SOS open, and says so", (text) => {
    const day = afterAlarm(text);
    expect({ incidents: day.incidents, notices: day.sent("notice").length }).toEqual({
      incidents: ["sos open"],
      notices: 1,
    });
  });

  test("that shares no word with the SOS clears it, with an echo that names it", () => {
    const day = afterAlarm("[RESOLVED: switched to the spare]");
    expect(day.incidents).toEqual(["sos resolved"]);
    expect(day.texts("echo")).toEqual([expect.stringContaining("I1")]);
  });

  test.each(["the calendar sync glitch", "CDN cache warning", "two merge conflicts in docs"])(
    "that names %j leaves the SOS open, and says how to clear it",
    (words) => {
      const day = afterAlarm(`[RESOLVED: ${words}]`);
      expect(day.incidents).toEqual(["sos open"]);
      expect(day.texts("notice")).toEqual([expect.stringContaining("[RESOLVED: I1]")]);
    },
  );

  test("in the timeline of an old incident leaves the SOS open", () => {
    const day = afterAlarm("Last week's outage, for reference:\n- 02:14 alert fired\n- 02:45 [RESOLVED: rolled back]");
    expect(day.incidents).toEqual(["sos open"]);
  });
});
