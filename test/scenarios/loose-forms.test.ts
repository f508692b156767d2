import { expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

// Model-written and model-labelled.

const saying = (text: string) => given().say("09:01", "kit", text).until("09:02");
const states = (day) => day.tasks.map(({ assignee, status }) => `${assignee} ${status}`);

test.each([
  "@moss HANDOFF oil the gate",
  "@moss HANDOFF · Task: oil the gate · Priority: P3",
  "@moss HANDOFF:\n- Task → oil the gate",
  "@moss HANDOFF:\n- **Task** oil the gate",
  "**HANDOFF** to @moss: oil the gate",
  ...[
    "**HANDOFF** → @moss",
    "**HANDOFF:** @moss",
    "**[HANDOFF]** @moss",
    "HANDOFF: (@moss)",
    "HANDOFF\n@moss",
    "[KIT → MOSS] HANDOFF:",
    "@kit → @moss HANDOFF",
    "HANDOFF Kit → Moss",
    "HANDOFF · @moss",
    "HANDOFF — Kit to Moss",
    "HANDOFF: from Kit to Moss",
    "HANDOFF: Moss",
    "<b>@moss HANDOFF:</b>",
    "Handing off to @moss:",
    "@moss Handoff Request",
  ].map((head) => `${head}\n- Task: oil the gate\n- Priority: P3`),
  "@moss HANDOFF:\n> Task: oil the gate\n> Priority: P3",
  "@moss HANDOFF:\n\n> Task: oil the gate\n>\n> Priority: P3",
  "# Handoff: the gate (@moss)\n- Task: oil the gate",
  "@moss <b>HANDOFF</b>\n<b>Task:</b> oil the gate",
  "@moss new task for you:\n- Task: oil the gate\n- Priority: P3",
  "@moss, handing this off to you:\n- Task: oil the gate\n- Context: it squeaks",
])("%j is a handoff", (text) => {
  expect(saying(text).tasks).toMatchObject([{ assignee: "moss", title: "oil the gate" }]);
});

test.each(["@moss HANDOFF received, thanks", "@moss HANDOFF is the tag to use"])("%j is none", (text) => {
  expect(saying(text).tasks).toEqual([]);
});

test("a handoff in plain words draws a hint", () => {
  const day = saying("Handing off to @moss: oil the gate, by five.");
  expect(day.texts("hint")).toEqual([expect.stringContaining("Your HANDOFF was not recorded")]);
});

test("an AWAY with no brackets excuses its sender from a ping", () => {
  const day = saying("AWAY 45m running the full backup").say("09:03", "moss", "@kit STATUS?");
  expect(day.until("09:30").pages).toEqual([]);
});

test.each([
  "HANDLING",
  "HANDLING the garden gate",
  "HANDLING: on it, fetching the can",
  "[HANDLING] Will have it in 10 minutes",
])("%j takes the only offer", (text) => {
  const day = saying(handoff("moss", "Oil the garden gate")).say("09:03", "moss", text).until("09:04");
  expect(states(day)).toEqual(["moss handling"]);
  expect(day.texts("notice")).toEqual([]);
});

test("work that is split off does not pass the whole task on", () => {
  const split = `I'll do the page and split the mailing off.\n\n${handoff("wren", "Mail the members about the spring offer")}`;
  const day = saying(handoff("moss", "Launch the spring offer")).say("09:03", "moss", "[HANDLING: T1]");
  expect(states(day.say("09:04", "moss", split).until("09:05"))).toEqual(["moss handling", "wren offered"]);
});

test("a requester that says it reassigns an unanswered offer moves it, whatever the new context", () => {
  const again = `No answer. Reassigning.\n\n${handoff("wren", "Get the fee schedule", "P2", "Context: moss is silent, try email")}`;
  const day = saying(handoff("moss", "Get the fee schedule", "P2", "Context: claims are bouncing"));
  expect(states(day.say("09:20", "kit", again).until("09:21"))).toEqual(["wren offered"]);
});

test("two agents that work through a list of names are in no loop", () => {
  const day = given();
  "Acme Globex Initech Umbrella Hooli Stark Wayne Wonka Tyrell Cyberdyne".split(" ").forEach((name, i) => {
    day.say(`09:${10 + 2 * i}`, "kit", `@moss Please create the account for ${name} next.`);
    day.say(`09:${11 + 2 * i}`, "moss", `@kit The account for ${name} is created, ready for the next one.`);
  });
  expect(day.until("09:40").pages).toEqual([]);
});

test.each([
  ["Update the handbook", "Only the billing part. I am keeping the server part"],
  ["Write the welcome email", "I will send it"],
])("a handoff of %j with the context %j leaves the sender its own task", (title, context) => {
  const day = saying(handoff("moss", title.replace("Write", "Send"))).say("09:03", "moss", "[HANDLING: T1]");
  day.say("09:04", "moss", handoff("wren", title, "P2", `Context: ${context}`)).until("09:05");
  expect(states(day)).toEqual(["moss handling", "wren offered"]);
});

test("a requester that says it reassigns work in hand moves it, and its assignee is told", () => {
  const day = saying(handoff("moss", "Rotate the keys")).say("09:03", "moss", "[HANDLING: T1]");
  day.say("09:20", "kit", handoff("wren", "Rotate the keys", "P2", "Context: moss is down, so I am reassigning this"));
  expect(states(day.until("09:21"))).toEqual(["wren offered"]);
  expect(day.texts("notice", { to: "moss" })).toEqual([expect.stringContaining("is no longer yours")]);
});

test("a copied title is sure, though a sibling has the same words in another order", () => {
  const day = saying(handoff("moss", "Book a train from Bern to Basel"))
    .say("09:03", "kit", handoff("moss", "Book a train from Basel to Bern"))
    .say("09:04", "moss", "[HANDLING: T1 and T2]")
    .say("09:10", "moss", "[DONE: Book a train from Basel to Bern] Seat 41.");
  expect(states(day.until("09:11"))).toEqual(["moss handling", "moss done"]);
  expect([...day.texts("notice"), ...day.texts("echo", { text: /DONE/ })]).toEqual([]);
});

test.each([
  ["Send the quote", "@moss no need to attach the old contract.", 0],
  ["Send the quote", "@moss no need to send it, they have signed.", 1],
  ["Cancel the video subscription", "@moss yes, cancel the video subscription.", 0],
])("with %j in hand, %j draws %i echoes on how to withdraw it", (title, text, echoes) => {
  const day = saying(handoff("moss", title)).say("09:03", "moss", "[HANDLING: T1]").say("09:04", "kit", text);
  expect(day.until("09:05").texts("echo")).toEqual(Array(echoes).fill(expect.stringContaining("[CANCEL: T1]")));
});

test("an open offer whose message calls one agent says that it is open, and its cure gives it to that agent", () => {
  const day = saying(`${handoff("", "Oil the gate")}\n\nThanks in advance @moss, you know it best.`);
  expect(day.texts("echo")).toEqual([expect.stringContaining("is open to anyone. To give it to moss, write")]);
  expect(states(day.say("09:03", "kit", "@moss HANDOFF: T1").until("09:04"))).toEqual(["moss offered"]);
});

test.each([
  ["Move the cron jobs to systemd", "moved the first five cron jobs to systemd"],
  ["Migrate the cron jobs to systemd", "migrated most cron jobs"],
  ["Migrate the cron jobs to systemd", "systemd migration plan for cron jobs"],
  ["Send the March newsletter", "March newsletter proofread"],
  ["Send the March newsletter", "March newsletter test send"],
])("with %j in hand, a DONE of %j is not taken in silence", (title, words) => {
  const day = saying(handoff("moss", title))
    .say("09:03", "moss", "[HANDLING: T1]")
    .say("09:20", "moss", `[DONE: ${words}]`);
  expect(day.until("09:21").texts("echo", { about: "T1" }).length + day.texts("notice", { about: "T1" }).length).toBe(
    1,
  );
});

test.each([
  ["KIT | HANDOFF | @moss\n- Task: oil the gate", "HANDOFF"],
  ["@moss HANDOFF, Task: oil the gate", "HANDOFF"],
  ["* Approval needed: delete 40 old snapshots", "APPROVAL"],
  ["The list is ready.\n- Approval needed: delete 40 old snapshots\n- Risk: low", "APPROVAL"],
  ["DECISION keep the old gate for now", "DECISION"],
  ["PROPOSAL move the regatta to Sunday", "PROPOSAL"],
  ["## Approval Required\nDelete 40 old snapshots", "APPROVAL"],
  ["**Approval:** Delete 40 old snapshots", "APPROVAL"],
  ["**Escalation:** Who owns deploys", "ESCALATE"],
  ["**Away:** 45m long build", "AWAY"],
])("%j is told that its %s was not recorded", (text, keyword) => {
  expect(saying(text).texts("hint")).toEqual([expect.stringContaining(`Your ${keyword} was not recorded`)]);
});

test.each([
  "@moss HANDOFF: oil the gate (P1, by 17:00)",
  "@moss HANDOFF: oil the gate | P1 | 17:00",
  ...[
    "- Priority P1",
    "- **Priority** P1",
    "- Priority → P1",
    "- P1",
    "🔴 **P1** · due 17:00",
    "> Priority: P1",
    "- Deadline: 17:00 / Priority: P1",
  ].map((line) => `@moss HANDOFF:\n- Task: oil the gate\n${line}`),
])("%j is a P1", (text) => {
  expect(saying(text).tasks).toMatchObject([{ priority: "P1" }]);
});

test.each([
  "@moss HANDOFF: write up the P1 from Monday",
  "@moss HANDOFF:\n- Task: sort the tickets into P1, P2 and P3",
])("%j only speaks of a P1", (text) => {
  expect(saying(text).tasks).toMatchObject([{ priority: "P3" }]);
});

test.each([
  "Next steps:\n- Finish the paint\n- HANDOFF to @moss once it is dry",
  "HANDOFF to @moss was sent at nine.",
  "Handoff received:\n- Task: oil the gate",
  "Understood. I'll use these tags: [HANDLING], [DONE], [BLOCKED], [ESCALATE].",
  "Today's tally:\nHANDOFF: 12\nDONE: 9\nSOS: 1",
  "Summary of today:\n- [APPROVAL: delete snapshots] approved by ann",
  "Yesterday's recap:\n- [ESCALATE: who owns deploys]\n- [APPROVAL: delete snapshots]",
  "Recap:\n- [ESCALATE: who owns deploys] ruled in R1",
  "Still with you, @ann:\n- APPROVAL: snapshot cleanup (I1)",
  "Overnight:\n- moss: [DONE: Research vendors]\n- wren: [APPROVAL: send 400 emails]",
  "New email from Dana. Subject: [APPROVAL NEEDED] Travel budget",
  "In an emergency, write:\n🚨 SOS\n- Issue: what broke\n- Impact: who is affected",
  "🚨 Heads up\n- Issue: a cert expires in 20 days\n- Impact: none yet\n- Action needed: none, I'll renew it",
])("%j makes no task and pages nobody", (text) => {
  const day = saying(text);
  expect([...day.tasks, ...day.pages]).toEqual([]);
});

test("a report's line that no approval is needed draws no hint", () => {
  expect(saying("**Approval required:** No, this is read-only.").texts("hint")).toEqual([]);
});

test("fields with no keyword that move the sender's task draw an echo", () => {
  const day = saying(handoff("moss", "Oil the gate")).say("09:03", "moss", "[HANDLING: T1]");
  day.say("09:10", "moss", "@bob\nTask: Oil the gate\nPriority: P2\nProgress: halfway").until("09:11");
  expect(day.texts("echo")).toEqual([expect.stringContaining("[REOPEN: T1]")]);
});

test("a standup's check is read after an arrow", () => {
  expect(saying("📊 STANDUP\n- Current → indexing\n- Claw-bench → fail").pages).toHaveLength(1);
});

test.each([
  ["on it, HANDLING the garden gate", "moss handling"],
  ["HANDLING: I've fetched the can.", "moss handling"],
  ["DONE, the garden gate swings freely!", "moss done"],
  ["DONE, BLOCKED and HANDLING are the tags", "moss offered"],
])("after an offer, %j leaves it as %j", (text, state) => {
  const day = saying(handoff("moss", "Oil the garden gate")).say("09:03", "moss", text);
  expect(states(day.until("09:04"))).toEqual([state]);
});

test("a standup that lists a task as done is told that only a tag closes it", () => {
  const day = saying(handoff("moss", "Oil the garden gate")).say("09:03", "moss", "[HANDLING: T1]");
  day.say("09:30", "moss", "STANDUP\nDONE: garden gate, no squeak\nBLOCKED: none").until("09:31");
  expect(day.texts("echo")).toEqual([expect.stringContaining("[DONE: T1]")]);
});

test("an agent that says that its fault goes on gets an echo, and a hint once it says that it is over", () => {
  const day = saying("[SOS: the queue is jammed]").say("09:02", "kit", "Still down, 400 orders to go.").until("09:03");
  expect([day.texts("echo").length, day.texts("hint").length]).toEqual([1, 0]);
  day.say("09:04", "kit", "The queue moves again.").until("09:05");
  expect(day.texts("hint")).toEqual([expect.stringContaining("[RESOLVED: I1]")]);
});

test("a HANDLING that takes back a DONE in other words reopens that task, with an echo", () => {
  const day = saying(handoff("moss", "Put next week's showtimes on the website"))
    .say("09:10", "moss", "[DONE: T1]")
    .say("09:30", "moss", "I missed a tab. Reopening. HANDLING: showtimes, adding Screen 3 now.");
  expect(states(day.until("09:31"))).toEqual(["moss handling"]);
  expect(day.texts("echo")).toEqual([expect.stringContaining("is now in hand again")]);
});

test.each([
  ["@moss HANDOFF: oil the gate (P2, by 17:00)", "2027-06-07T17:00:00Z"],
  ["@moss HANDOFF: oil the gate — P2 — due tomorrow 9am", "2027-06-08T09:00:00Z"],
  ["@moss HANDOFF:\n- Task: oil the gate\n- Timeline: by 17:00", "2027-06-07T17:00:00Z"],
  ["@moss HANDOFF: find a smith who can deliver by Friday", undefined],
])("%j is due at %s", (text, due) => {
  const { deadline } = saying(text).records.tasks.get("T1");
  expect(deadline).toBe(due ? Date.parse(due) : null);
});

test("a calendar's ACCEPTED does not start a task in silence", () => {
  expect(saying("ACCEPTED: Budget sync, Tue 10:00").texts("echo")).toEqual([expect.stringContaining("`[CANCEL: T1]`")]);
});

test.each([
  "Moss, this one is yours.\nHANDOFF:\n- Task: oil the gate",
  "HANDOFF:\n- Task: oil the gate\nMoss, can you take it?",
  "HANDOFF:\n- Task: Moss to oil the gate",
])("%j is an open offer, and an echo says how to give it to moss", (text) => {
  expect(saying(text).texts("echo")).toEqual([expect.stringContaining("To give it to moss")]);
});

test.each(["HANDOFF: send the form to Moss", "HANDOFF:\n- Task: Moss's form needs a stamp"])(
  "%j only speaks of moss",
  (text) => {
    const day = saying(text);
    expect([states(day), day.texts("echo")]).toEqual([["null offered"], []]);
  },
);

test("an SOS in HTML pages, and a task about HTML keeps its markup", () => {
  expect(saying("<b>🚨 SOS</b>\n<b>Issue:</b> the gate is open").texts("page")).toEqual([
    expect.stringContaining("“the gate is open”"),
  ]);
  expect(saying(handoff("moss", "Write the price as <b>12</b>")).tasks[0]?.title).toBe("Write the price as <b>12</b>");
});

test("a standup's fields are read in a quotation under its head, but not further down", () => {
  const fields = "> Current: indexing\n> Claw-bench: fail";
  expect(saying(`📊 STANDUP\n${fields}`).pages).toHaveLength(1);
  expect(saying(`📊 STANDUP\nAll is well. Yesterday I wrote:\n${fields}`).pages).toEqual([]);
});

test("a quoted Task under a bare DONE names the work", () => {
  const day = saying("[HANDLING: Oil the gate]").say("09:03", "kit", "[DONE]\n> Task: Prune the hedge").until("09:04");
  expect([states(day), day.texts("notice")]).toEqual([["kit handling"], [expect.stringContaining("Prune the hedge")]]);
});

test.each([
  ["DISAGREE red fades", "AGREE green will last"],
  ["**DISAGREE.** Red fades.", "✅ AGREED, green it is."],
  ["**DISAGREE**\n\nRed fades.", "AGREE"],
  ["I DISAGREE with red: it fades", "AGREE. Green will last."],
])("%j disputes a proposal, and %j ends the dispute", (objection, consent) => {
  const day = saying("[PROPOSAL: paint the gate red]").say("09:03", "moss", objection);
  const journal = day.say("09:04", "kit", consent).until("09:05").journal("D1");
  expect(JSON.stringify(journal)).toMatch(/moss disagreed: “red.*topic\.closed.*kit agreed/i);
});

test.each(["DECISION log is in the drive", "PROPOSAL for the fair was sent"])("%j draws no hint", (text) => {
  expect(saying(text).texts("hint")).toEqual([]);
});

test("the status of a record that an agent shows is not its own", () => {
  const day = saying(handoff("moss", "Update the entry for Acme")).say("09:03", "moss", "[HANDLING: T1]");
  day.say("09:04", "moss", "Here is the ticket as it stands:\nStatus: Blocked\nAccount: Acme").until("09:05");
  expect(states(day)).toEqual(["moss handling"]);
});

test("an agent that ignores its hint, and then calls the offer done in plain words, gets an echo", () => {
  const day = saying(handoff("moss", "Oil the gate")).say("09:03", "moss", "**Handling:** Oil the gate");
  day.say("09:04", "moss", "**Done:** Oil the gate").say("09:05", "moss", "**Done:** Oil the gate").until("09:06");
  expect([day.times("hint"), day.times("echo")]).toEqual([["09:03"], ["09:04"]]);
});

test.each([
  ["claimed\nPlan: give the gate a new latch", "HANDLING"],
  ["claim #4 — the latch", "HANDLING"],
  ["claim · 3f9a1c2\n- task: the latch", "HANDLING"],
  ["@moss done: the latch, in 3f9a1c2", "DONE"],
  ["@moss blocked: the latch needs a bolt", "BLOCKED"],
  ["finished (the latch)\nFiles: gate.md", "DONE"],
  ["Gate latch DONE: oiled and tested", "DONE"],
  ["RELEASE\nScope: gate/**\nState: done", "RELEASE"],
  ["claim\nState: starting on the latch\nTests: none yet\nNext: the hinge\nBlockers: none", "HANDLING"],
])("the heading of %j draws a hint, though its sender has no task", (text, tag) => {
  expect(saying(text).texts("hint")).toEqual([expect.stringContaining(`Your ${tag} was not recorded`)]);
});

test.each([
  "done",
  "Done: the import",
  "blocked: none",
  "done: the latch\ndoing: the hinge",
  "release: 2.4 is out",
  "Step 2 DONE: oiled",
])("%j has no such heading", (text) => {
  expect(saying(text).texts("hint")).toEqual([]);
});

test("a task's id may be in backticks after a keyword in capitals", () => {
  expect(states(saying(handoff("moss", "Oil the gate")).say("09:03", "moss", "CLAIM `T1`").until("09:04"))).toEqual([
    "moss handling",
  ]);
});

test("a long claim that shares a few words with the task in hand is other work", () => {
  const day = saying(
    "CLAIM: Complete the scoring engine and its golden tests, with district scores, totals and validation",
  );
  day.say(
    "09:05",
    "kit",
    "CLAIM: Complete the interactive console: catalogue, decision entry, budget feedback, help pages, validation and district output",
  );
  expect([states(day.until("09:06")), day.times("echo").at(-1)]).toEqual([["kit handling", "kit handling"], "09:05"]);
});

test("a handoff whose title reports finished work is a task, and an echo says how to cancel it", () => {
  expect(saying("Type: HANDOFF\nSubject: Gate repairs complete").texts("echo")).toEqual([
    expect.stringContaining("[CANCEL: T1]"),
  ]);
  expect(saying(handoff("moss", "Get the gate ready")).texts("echo")).toEqual([]);
});

test("a ticket that is quoted under a handoff gives it no priority", () => {
  const day = saying("@moss HANDOFF: Reply to this ticket\n> Priority: P1\n> Please refund my order");
  expect(day.tasks).toMatchObject([{ priority: "P3" }]);
  expect(saying("@moss HANDOFF: Oil the gate\n\n> Context: it squeaks\n> Priority: P1").tasks).toMatchObject([
    { priority: "P1" },
  ]);
});
