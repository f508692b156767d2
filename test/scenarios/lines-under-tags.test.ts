import { expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

// Model-written and model-labelled.

const saying = (text: string) =>
  given()
    .say("09:01", "kit", handoff("moss", "Test the horn"))
    .say("09:02", "kit", handoff("moss", "Send the invitations"))
    .say("09:03", "moss", "[HANDLING: T1 and T2]")
    .say("09:04", "moss", text)
    .until("09:06");
const statuses = (day) => day.tasks.map(({ status }) => status);

test.each([
  "[DONE: Send the invitations]\n- Result: 30 sent\n- Failed: 0",
  "[DONE]\n- Task: Send the invitations\n- Result: 30 sent\n- Failed: 0",
])("the fields of %j are its outcome", (text) => {
  const day = saying(text);
  expect(day.tasks[1]).toMatchObject({ status: "done", outcome: "Result: 30 sent\n- Failed: 0" });
  expect([...day.texts("echo"), ...day.texts("notice")]).toEqual([]);
});

test.each(["Result: could not Send the invitations", "Status: partial", "Sent: 18 of 30"])(
  "a DONE with the field %j is asked about",
  (field) => {
    const day = saying(`[DONE: Send the invitations]\n- ${field}`);
    expect(statuses(day)).toEqual(["handling", "handling"]);
    expect(day.texts("notice")).toEqual([expect.stringContaining("Is all of T2")]);
  },
);

test.each(["Remaining: 12", "Pending: the judges' ones", "Sent: 28\n- Failed: 2"])(
  "a DONE with the field %j is echoed",
  (field) => {
    expect(saying(`[DONE: T2]\n- ${field}`).texts("echo")).toEqual([expect.stringContaining("If some of it is left")]);
  },
);

test("a BLOCKED's fields are its reason, so the owner whom they name is paged with it", () => {
  const day = saying("[BLOCKED: Send the invitations]\n- Reason: no mail account\n- Need: @bob to make one");
  expect(day.texts("page", { to: "bob" })).toEqual([expect.stringContaining("Reason: “no mail account")]);
});

test("a BLOCKED's fields name its task, and the task that it waits for", () => {
  const day = saying("[BLOCKED]\n- Task: Send the invitations\n- Blocked by: T1");
  expect(day.tasks[1]).toMatchObject({ status: "blocked", waitsFor: ["T1"] });
});

test("a DONE that copies a title with another task's id says nothing of that task", () => {
  const day = saying("[HANDLING: new: Document T1]").say("09:07", "moss", "[DONE: Document T1]").until("09:08");
  expect(statuses(day)).toEqual(["handling", "handling", "done"]);
  expect(day.texts("echo").join()).not.toContain("changes nothing");
});

const FENCE = "```";

test.each([
  "| List | State |\n|---|---|\n| crews | ✅ |\n| judges | ❌ |",
  "| Total | Failed |\n|---|---|\n| 30 | 4 |",
  "## Completed\n- crews\n\n## Not completed\n- judges",
  "- Crews: sent\n- Judges: pending",
  "1. ✅ Write them\n2. ⏳ Post them",
  "- Written: yes\n- Posted: no",
  `${FENCE}\n$ ./mail.sh\nsmtp: error: login refused\n${FENCE}`,
  `## Summary\n${"A line about the work that was done.\n".repeat(40)}## Known issues\n- half bounced`,
])("a DONE with the report %j is echoed", (report) => {
  expect(saying(`[DONE: T2]\n${report}`).texts("echo")).toEqual([expect.stringContaining("If some of it is left")]);
});

test.each([
  "| List | Failed | Remaining |\n|---|---|---|\n| crews | 0 | 0 |",
  "| List | Before | After |\n|---|---|---|\n| crews | ❌ | ✅ |",
  "**Root cause:** sending failed on a bad password.\n**Fix:** a new password.",
  "All 30 went out.\n\n## Known issues\n- None",
  `${FENCE}\nsmtp: error: timeout\nretry OK\n${FENCE}`,
])("a DONE with the report %j draws no words", (report) => {
  const day = saying(`[DONE: T2]\n${report}`);
  expect([statuses(day), day.texts("echo"), day.texts("notice")]).toEqual([["handling", "done"], [], []]);
});

test("a DONE's fenced output is its outcome", () => {
  expect(saying(`[DONE: T2]\n${FENCE}\n30 sent\n${FENCE}`).tasks[1].outcome).toBe("30 sent");
});

test("a DONE above a list of tasks says which of them it has not closed", () => {
  expect(saying("[DONE]\n- T1: the horn is loud enough\n- T2: all 30 went out").texts("echo").join()).toContain(
    "changes nothing about T2",
  );
});

test.each([
  "[BLOCKED: T2 - no mail account]\n- Need: @bob to make one",
  "[BLOCKED: T2 - no mail account]\n**Next steps:**\n1. @bob to make one\n2. I send them",
  "Sorry to bother you, @bob.\n[BLOCKED: T2 - no mail account]\nCould you make one?",
  "[BLOCKED: T2 - no mail account, waiting for my owner to make one]",
  "[BLOCKED: T2 - no mail account, somebody must make one] @bob",
  "[BLOCKED: T2 - no mail account] Only @bob can make one.",
  "There is no mail account. I need @bob to make one.\n\n[BLOCKED: T2]",
  "[BLOCKED: T2]\n## What happened\nNo mail account.\n## What I need\n@bob to make one",
  `[BLOCKED: T2]\nNo mail account.\n${"- I asked the provider, which refused.\n".repeat(20)}Need: @bob to make one`,
])("%j pages the owner with what is needed", (text) => {
  expect(saying(text).texts("page", { to: "bob" })).toEqual([expect.stringMatching(/mail account.*make one/)]);
});

test.each([
  "[BLOCKED: T2 - the provider is down]\n- cc: @bob",
  "[BLOCKED: T2 - the provider is down]\n- Context: @bob renewed the plan today",
  "@bob [BLOCKED: T2]",
  "Sorry, @bob.\n[BLOCKED: T2 - the provider is down]\nSee https://status.example.com/?day=1",
  "[BLOCKED: T2 - the provider is down] @bob just keeping you informed.",
  "[BLOCKED: T2 - the provider is down]\nNo action needed from you, @bob.",
  "[BLOCKED: T2]\nSorry about this, @bob! The provider is down for an hour.",
  "[BLOCKED: T2 - the provider is down]\n- Requested by: @bob",
  "[BLOCKED: T2 - the provider is down]\nIf it lasts, I'll ask @bob about paper ones.",
  "Thanks, @bob.\n[BLOCKED: T2 - no addresses]\n@kit could you send them?",
])("%j pages nobody", (text) => {
  const day = saying(text);
  expect([statuses(day), day.pages]).toEqual([["handling", "blocked"], []]);
});

test.each([
  ["[BLOCKED: T2 - no sound]\nThat is because of the horn test (T1).", ["T1"]],
  ["[BLOCKED: T2 - too early]\n- Waiting on: T1", ["T1"]],
  ["[BLOCKED: T2]\nToo early.\nDepends on:\n- T1", ["T1"]],
  ["[BLOCKED: T2]\n- Reason: the provider is down\n- Next: I'll pick up T1", []],
  ["[BLOCKED: T2 - the provider is down]\n**Impact:** @kit needs this before T1", []],
  ["[BLOCKED: T2 - the provider is down]\nWhile I wait, I'll carry on with Test the horn.", []],
  ["[BLOCKED: T2]\n- Reason: the provider is down\n- Related: T1", []],
])("%j waits for %j", (text, ids) => {
  expect(saying(text).tasks[1].waitsFor ?? []).toEqual(ids);
});

test("a BLOCKED above a long run of mentions is applied", () => {
  expect(statuses(saying(`[BLOCKED: T2]\n${"@a-".repeat(500)} x y`))).toEqual(["handling", "blocked"]);
});

test("a BLOCKED that is repeated with a remark does not page again", () => {
  const day = saying("[BLOCKED: T2 need @bob to make an account]")
    .say("09:07", "bob", "/ack I1")
    .say("09:08", "moss", "[BLOCKED: T2 need @bob to make an account] The crews keep phoning about it.");
  expect(day.until("09:12").texts("page")).toHaveLength(1);
});

test.each([
  [`[APPROVAL: run this]\n${FENCE}sql\nDELETE FROM entries;\n${FENCE}`, "DELETE FROM entries;"],
  [`I want to run:\n${FENCE}\nDELETE FROM entries;\n${FENCE}\n[APPROVAL: run the above]`, "DELETE FROM entries;"],
  [`${FENCE}\ndisk full\n${FENCE}\n[APPROVAL: run this]\n${FENCE}\nrm -r old\n${FENCE}\n[BLOCKED: T2]`, "rm -r old"],
  ["> The regatta is off.\n[APPROVAL: send the draft above]", "The regatta is off."],
  ["[APPROVAL: send this mail]\n> The regatta is off.", "The regatta is off."],
  ["[APPROVAL: delete the entries]\n- Rollback: none", "Rollback: none"],
])("the page for %j shows %j", (text, words) => {
  expect(saying(text).texts("page")).toEqual([expect.stringContaining(words)]);
});

test.each([
  ["### Fixed\n- north camera\n\n### Still affected\n- south camera", "sos open"],
  ["- Fixed: north camera\n- Still affected: south camera", "sos open"],
  ["| Camera | State |\n|---|---|\n| north | up |\n| south | down |", "sos open"],
  ["- 09:00 Still down after a restart\n- 09:02 Rolled back\n\nAll healthy.", "sos resolved"],
])("a RESOLVED with the report %j leaves its %s", (report, state) => {
  const day = given()
    .say("09:01", "kit", "[SOS: the cameras are down]")
    .say("09:03", "kit", `[RESOLVED: cameras]\n${report}`);
  expect(day.until("09:05").incidents).toEqual([state]);
});

test("a BLOCKED that asks a question pages the owner who gave the task", () => {
  const day = given()
    .say("09:01", "ann", handoff("moss", "Send the invitations"))
    .say("09:02", "moss", "[BLOCKED: T1 - there are two lists]\nWhich one should I use?");
  expect(day.until("09:05").texts("page", { to: "ann" })).toEqual([expect.stringContaining("Which one")]);
});

test("an echo says that an owner who is named beside a BLOCKED is not paged", () => {
  const day = saying("[BLOCKED: T2 - no mail account]\nI believe @bob looks after those.");
  expect([day.pages, day.texts("echo")]).toEqual([[], [expect.stringContaining("not read as waiting for bob")]]);
  expect(saying("[BLOCKED: T2 - no mail account]\ncc @bob").texts("echo")).toEqual([]);
});

test("a BLOCKED that is still waiting keeps its wait", () => {
  const day = saying("[BLOCKED: T2 waiting for T1]").say("09:07", "moss", "[BLOCKED: T2 still waiting, no news]");
  expect(day.until("09:08").tasks[1].waitsFor).toEqual(["T1"]);
});

test("the words under one APPROVAL are not shown with the next", () => {
  const pages = saying("[APPROVAL: refund Ito]\nCharged twice.\n[APPROVAL: refund Roy]\nDid not race.").texts("page");
  expect(pages.join().match(/Charged twice/g)).toHaveLength(1);
});

test("the sender of a corrected APPROVAL is told that the first still waits", () => {
  const day = saying("[APPROVAL: refund $94]").say("09:07", "moss", "Please ignore that.\n[APPROVAL: refund $49]");
  expect(day.until("09:08").texts("notice")).toEqual([expect.stringContaining("[CANCEL: I1]")]);
});

test("a label on a tag's own line hides neither the words nor the tag after it", () => {
  expect(statuses(saying("[DONE: T1] Next up: [BLOCKED: T2 no addresses]"))).toEqual(["done", "blocked"]);
  expect(statuses(saying("[REPORT: all quiet] Now: [BLOCKED: T2 no addresses]"))).toEqual(["handling", "blocked"]);
  expect(saying("[DONE: T1]\n- Impact: 🚨 SOS: the horn has set off the flares").incidents).toEqual(["sos open"]);
  expect(saying("[DONE: T1] Tests: 12 passed").tasks[0].outcome).toBe("Tests: 12 passed");
  expect(saying("[BLOCKED: T2] Blocked by: T1").tasks[1].waitsFor).toEqual(["T1"]);
});

test.each(["no mail account", "need @bob to make an account"])(
  "a BLOCKED that repeats %j pages an owner whom it newly asks",
  (reason) => {
    const day = saying(`[BLOCKED: T2 - ${reason}]`).say(
      "09:07",
      "moss",
      `@ann could you make one?\n[BLOCKED: T2 - ${reason}]`,
    );
    expect(day.until("09:10").texts("page", { to: "ann" })).toEqual([expect.stringContaining(reason)]);
  },
);

test("more detail in a repeated BLOCKED reaches its incident", () => {
  const tag = "[BLOCKED: T2 need @bob to pick a list]";
  const day = saying(tag).say("09:07", "moss", `${tag} The old list has expired.`).until("09:08");
  expect(day.records.incidents.get("I1").details).toEqual([expect.stringContaining("has expired")]);
});

test("the report above a DONE that only names its task is the outcome", () => {
  const day = saying("All 30 went out, and two have replied.\n\n[DONE: Send the invitations]");
  expect(day.tasks[1]).toMatchObject({ status: "done", outcome: "All 30 went out, and two have replied." });
});

test.each([
  ["[BLOCKED: T2 need @bob to approve]\n[APPROVAL: mail 30 guests]", ["asks for approval"]],
  ["[APPROVAL: mail 30 guests]\n[BLOCKED: T2 waiting for approval from @bob]", ["asks for approval"]],
  ["[APPROVAL: pending]\n[BLOCKED: T2 need @bob to approve]", ["is blocked"]],
  ["[APPROVAL: mail 30 guests]\n[BLOCKED: T1 need @bob to approve a new horn]", ["asks for approval", "is blocked"]],
])("%j pages the owner once for each thing that it asks", (text, pages) => {
  const got = saying(text).texts("page", { to: "bob" });
  expect(pages.map((words) => got.filter((page) => page.includes(words)).length)).toEqual(pages.map(() => 1));
  expect(got).toHaveLength(pages.length);
});

test.each([
  ["The logs are full of errors, and I got this:", 1],
  ["Checked the logs, this is bad.", 1],
  ["Test output:", 0],
  ["If the queue is down I would post:", 0],
])("an SOS in a fence under %j draws %i hints", (above, hints) => {
  const day = given()
    .say("09:01", "moss", `${above}\n\`\`\`\n🚨 SOS\n- Issue: the queue is jammed\n\`\`\``)
    .until("09:02");
  expect(day.texts("hint")).toEqual(Array(hints).fill(expect.stringContaining("Your SOS was not recorded")));
});
