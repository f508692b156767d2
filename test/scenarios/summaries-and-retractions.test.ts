import { expect, test } from "vitest";
import { given, handoff, type Scenario } from "./scenario.ts";

// Model-written and model-labelled.

const holding = (title = "Book the venue") =>
  given().say("09:01", "kit", handoff("moss", title)).say("09:02", "moss", "[HANDLING: T1]");
const states = (day: Scenario) => day.until("09:15").tasks.map(({ assignee, status }) => `${assignee} ${status}`);
const words = (day: Scenario) => ["notice", "hint", "echo"].flatMap((kind) => day.times(kind).map(() => kind));

test.each([
  "HANDOFF: none pending",
  "HANDOFF: no open handoffs",
  "HANDOFF: nothing to hand off",
  "HANDOFF: 2 sent, 1 received",
  "HANDLING: no active tasks",
  "DONE: no new tasks",
  "ESCALATE: nothing to escalate",
  "APPROVAL: no pending requests",
  "DECISION: none pending",
  "ESCALATE: nicht nötig",
  "HANDOFF: Book the venue → kit (done)",
  "HANDOFF: up to date",
  "BLOCKED: clear",
  "SOS: clear",
  "SOS: 1 open",
  "SOS: 0 active, 2 resolved",
  "SOS: 0 open, 1 resolved yesterday",
  "SOS: all green",
  "SOS: ✅",
  "SOS: standing by",
  "SOS: brak",
  "SOS: monitoring, no recurrence",
  "SOS: quiet night",
  "SOS : aucun cette nuit",
  "SOS: ninguno esta noche",
  "SOS: keine in der Nacht",
  "SOS：昨晚没有",
])("%j in a summary records nothing, and pages nobody", (item) => {
  const day = given().say("09:01", "moss", `Heartbeat check:\n- ${item}\n- Backups: OK`);
  expect([states(day), day.incidents, day.pages, words(day)]).toEqual([[], [], [], []]);
});

test.each([
  "SOS: keine Verbindung zur Datenbank",
  "SOS: no quiet shutdown, the rack is on fire",
  "SOS：昨晚没有，现在宕机了",
])("%j still pages", (text) =>
  expect(given().say("09:01", "moss", text).until("09:02").incidents).toEqual(["sos open"]),
);

test.each([
  ["nothing came up during my shift", [], ["hint"]],
  ["geen meldingen vannacht", [], ["hint"]],
  ["not triggered", [], ["hint"]],
  ["all green, the last one was in May", [], ["hint"]],
  ["no response from the database", ["sos open"], []],
  ["the database is down", ["sos open"], []],
])("an SOS that is one item of a list, with %j", (text, incidents, told) => {
  const day = given().say("09:01", "moss", `Shift notes\n- Tasks: 3\n- SOS: ${text}\n- Disk: OK`).until("09:02");
  expect([day.incidents, words(day)]).toEqual([incidents, told]);
});

test.each([
  "[REPORT: Book the venue - I marked this done too early, Hall A fell through]",
  "Scratch that, Hall A is taken. Looking for another.",
  "[UNDONE: T1] they double-booked us",
  "[RETRACT: DONE T1] they double-booked us",
])("%j after a DONE is told to write REOPEN", (text) => {
  const day = holding().say("09:05", "moss", "[DONE: T1] Hall A").say("09:08", "moss", text);
  expect([states(day), day.texts("hint")]).toEqual([["moss done"], [expect.stringContaining("[REOPEN: ")]]);
});

test.each([
  "@moss I'm handing off the password rotation to you. It leaked.",
  "@moss handing this over to you: please rotate the password today.",
])("%j is told to write a HANDOFF", (text) => {
  const day = given().say("09:01", "kit", text);
  expect([states(day), day.texts("hint")]).toEqual([[], [expect.stringContaining("[HANDOFF: ")]]);
});

test("a task goes back and forth by its id, with a remark each time", () => {
  const day = holding().say("09:05", "moss", handoff("kit", "T1 - back to you, I need the budget"));
  expect(states(day.say("09:07", "kit", "@moss HANDOFF: T1, the budget is in the sheet"))).toEqual(["moss offered"]);
});

test("a DONE that is shown as a subagent's words closes nothing", () => {
  const day = holding().say(
    "09:05",
    "moss",
    "Here is what the subagent sent back:\n\n[DONE: Book the venue]\n\nUnchecked.",
  );
  expect(states(day)).toEqual(["moss handling"]);
});

test.each([
  ["Migrate the table", "[REPORT: Migrate the table - snapshot done, copying rows now]", "handling"],
  ["Email the vendors", "[DONE: Email the vendors] Sent to all three, awaiting replies.", "done"],
])("for %j, %j draws no words", (title, text, status) => {
  const day = holding(title).say("09:05", "moss", text);
  expect([states(day), words(day)]).toEqual([[`moss ${status}`], []]);
});

test.each([
  ["Send the Q1 report to the board", "Q1 report", ["echo"]],
  ["Restore the customer database from backup", "customer database backup", ["echo"]],
  ["Send the Q1 report to the board", "Q1 report to the board", []],
  ["Send the Q1 report to the board", "Q1 report sent", []],
])("for %j, a DONE of %j", (title, text, told) => {
  const day = holding(title).say("09:05", "moss", `[DONE: ${text}]`);
  expect([states(day), words(day)]).toEqual([["moss done"], told]);
});

test.each([
  "🚨 SOS: 0 | BLOCKED: 0 | DONE: 1",
  "SOS check: none active. HANDOFF check: none new.",
  "### 🚨 SOS / Escalations\nNone.",
  "Daily summary\n\n**SOS (0)**",
  "Heartbeat\n✅ SOS: all clear\n✅ ESCALATE: nothing open",
  "[ALL CLEAR]",
  "🚨 SOS\n- Issue: None\n- Impact: None\n- Action needed: None",
  "Shift summary\nDONE: 1\nHANDLING: 1",
])("%j leaves work in hand, pages nobody and costs no turn", (text) => {
  const day = holding().say("09:05", "moss", text);
  expect([states(day), day.pages, words(day).filter((kind) => kind !== "echo")]).toEqual([["moss handling"], [], []]);
});

test.each(["SOS check: the disk is full", "🚨 SOS: 2 servers are down", "### 🚨 SOS / Escalations\nThe site is down."])(
  "%j pages",
  (text) => expect(given().say("09:01", "moss", text).until("09:02").incidents).toEqual(["sos open"]),
);

test("an item of a summary that changes a task is echoed", () => {
  const day = holding().say("09:05", "moss", "End of shift\n- DONE: T1\n- SOS: none");
  expect([states(day), day.texts("echo")]).toEqual([["moss done"], [expect.stringContaining("[REOPEN: T1]")]]);
});

test("a HANDLING that says that its task is still blocked does not stop the page about the block", () => {
  const day = holding().say("09:03", "moss", "[BLOCKED: T1 no budget]");
  day.say("09:05", "moss", "Heartbeat\n- HANDLING: T1 (still blocked on the budget)\n- SOS: none");
  expect([states(day), day.texts("echo")]).toEqual([["moss blocked"], [expect.stringContaining("stays blocked")]]);
  expect(day.until("13:00").incidents).toEqual(["blocked open"]);
});

test("a DONE that says that its task was reopened is asked about", () => {
  const day = holding().say("09:03", "moss", "[DONE: T1]").say("09:04", "kit", "[REOPEN: T1] too small");
  day.say("09:05", "moss", "Shift summary\n- DONE: T1 (reopened by kit)\n- SOS: none");
  expect(states(day)).not.toEqual(["moss done"]);
  expect(day.texts("notice").at(-1)).toContain("T1");
});

test("a RESOLVED for an SOS that an owner has resolved is not about the task in hand", () => {
  const day = holding()
    .say("09:03", "moss", "[SOS: the payment API is down]")
    .say("09:04", "ann", "/resolve I1 restarted");
  day.say("09:05", "moss", "[RESOLVED: payment API is back]");
  expect([states(day), day.texts("notice").filter((text) => text.includes("T1"))]).toEqual([["moss handling"], []]);
});

test.each([
  "SOS, checkout is returning 500 for every customer",
  "@ann SOS, the main database is gone",
  "Raising an SOS: checkout is returning 500 for every customer.",
  "Sending SOS - disk full on db-1, writes rejected",
  "I'm raising an SOS because the backups have been deleted.",
  "Health check 02:00 | Disk 99% | SOS: db-1 out of disk in ~10 min",
  "Heartbeat 02:00 · disk 99% · SOS: db-1 is down",
  "| Item | State |\n|---|---|\n| SOS | Primary DB unreachable since 01:50 |",
  "Heartbeat | inbox 3 | APPROVAL: refund order 1182",
])("%j pages, or its sender is told that it did not", (text) => {
  const day = given().say("09:01", "moss", text).until("09:02");
  expect(day.pages.length + day.times("hint").length).toBe(1);
});

test.each(["Heartbeat | inbox 3 | SOS: none", "Heartbeat · SOS: 0 · disk 40%", "Heartbeat | SOS: clear | disk 40%"])(
  "%j pages nobody",
  (text) => {
    const day = given().say("09:01", "moss", text).until("09:02");
    expect([day.pages, words(day)]).toEqual([[], []]);
  },
);

test.each([
  ["Build and deploy the page", "page built", "handling"],
  ["Write and send the newsletter", "newsletter written", "handling"],
  ["Build and deploy the page", "page deployed", "done"],
])("for %j, a DONE of %j leaves the task %s", (title, text, status) => {
  expect(states(holding(title).say("09:05", "moss", `[DONE: ${text}]`))).toEqual([`moss ${status}`]);
});

test.each(["`[REOPEN: T1]` sorry, my mistake", "That is wrong, so: `[REOPEN: T1]`"])(
  "%j is told to leave the code out",
  (text) => {
    const day = holding().say("09:05", "moss", "[DONE: T1]").say("09:06", "moss", text).until("09:07");
    expect(day.texts("hint")).toEqual([expect.stringContaining("REOPEN was not recorded")]);
  },
);

test.each([
  ["SOS: no heartbeat since last night", "sos"],
  ["[SOS: zero incoming requests]", "sos"],
  ["🚨 SOS (1)\nThe database is down.", "sos"],
  ["[ESCALATE: no approval since yesterday]", "escalation"],
  ["[ESCALATE: no update since yesterday]", "escalation"],
  ["[APPROVAL: clear all pending requests]", "approval"],
])("%j tells of a real lack, and pages", (text, kind) => {
  const day = given().say("09:01", "moss", text).until("09:02");
  expect([day.incidents, day.pages.length]).toEqual([[`${kind} open`], 1]);
});
