import { describe, expect, test } from "vitest";
import { given, handoff, type Scenario, sos } from "./scenario.ts";

// Model-written and model-labelled.

const offering = (title: string) => given().say("09:01", "kit", handoff("moss", title));
const holding = (title: string) => offering(title).say("09:02", "moss", "[HANDLING: T1]");
const state = (day: Scenario) => day.until("09:20").tasks.map(({ status, assignee }) => `${status} ${assignee}`);
const words = (day: Scenario) => ["notice", "hint", "echo"].flatMap((kind) => day.until("09:20").texts(kind));
const containing = (text: string) => [expect.stringContaining(text)];

describe("a DONE whose result falls short of its title", () => {
  const finishing = (title: string, result: string) =>
    holding(title).say("09:05", "moss", `[DONE: ${title}] ${result}`);

  test.each([
    ["Repaint the buoys", "The tins were dry, so nothing was repainted."],
    ["Find 12 volunteers", "I could only find 5"],
    ["Imprimir el programa", "No se pudo imprimir: no hay tinta."],
    ["Reboot cam-1 and cam-2", "cam-1 is back. I skipped cam-2, since it is recording."],
    ["Print the programme and the menu", "The programme is printed. The menu is postponed."],
    ["Send the invitations", "\n- ✅ 30 written\n- ❌ Sending failed: bad password"],
    ["Send the invitations", "\n- [x] written\n- [ ] sent"],
    ["Book the marquee", "Emailed the hire firm to ask about Saturday."],
    ["Schedule a call with the harbour master", "Sent her three slots."],
    ["Raise the storage quota", "I've opened a support ticket for it."],
    ["Get the signed contract", "Asked Dana for the signed copy."],
    ["Confirm the speaker", "Pinged Priya to see if she can come."],
    ["Migrate the entries", "Dry run only, no rows were written."],
    ["Envoyer les invitations", "Impossible d'envoyer, la liste est vide."],
  ])("%j with %j is asked about", (title, result) => {
    const day = finishing(title, result);
    expect([state(day), words(day)]).toEqual([["handling moss"], containing("Is all of T1")]);
  });

  test.each([
    ["Find 12 volunteers", "Found 5, names are in the sheet"],
    ["Update the tide page on staging and production", "Live on staging ✅"],
    ["Reboot cam-1, cam-2 and cam-3", "cam-1 and cam-2 rebooted. cam-3 is unreachable."],
    ["Update the tide page on staging and production", "Staging is live. Production is scheduled for tonight."],
    ["Fix the login", "Pinged the vendor's support about it"],
    ["Book the marquee", "The ball is in their court."],
    ["Move the archive", "The pages are across. I left out the photos."],
    ["Import the entries", "The loader exited with code 2."],
    ["导入报名表", "已开始，预计一小时后完成"],
  ])("%j with %j is echoed", (title, result) => {
    const day = finishing(title, result);
    expect([state(day), day.texts("echo")]).toEqual([
      ["done moss"],
      containing("If some of it is left, write `[REOPEN: T1]`"),
    ]);
  });

  test.each([
    ["Import the entries", "400 imported, skipped 12 duplicates."],
    ["Run the checks", "\n- ✅ 200 passed\n- ❌ 0 failed"],
    ["Revisar las boyas", "Revisadas las 12. No falta ninguna."],
    ["Find 12 volunteers", "Found 14"],
    ["Find 12 volunteers", "4 of them can row."],
    ["Send 3 reminders", "Took 2 minutes."],
    ["Update the tide page on staging and production", "Live on both, staging first."],
    ["Copy the entries from staging to production", "production has 400 rows now"],
    ["Check the harbour camera", "It is offline."],
    ["Schedule a call with the harbour master", "Sent her three slots, and she picked Friday."],
    ["Confirm the speaker", "Asked Priya. She is coming."],
    ["Update the pricing page", "Requested changes are live"],
    ["Find out the hall's capacity", "Asked the hall: 120 seated"],
    ["Ask the hire firm about Saturday", "Asked them by email."],
  ])("%j with %j draws no words", (title, result) => {
    const day = finishing(title, result);
    expect([state(day), words(day)]).toEqual([["done moss"], []]);
  });
});

describe("a statement that ends only a part of a task", () => {
  const TITLE = "Hire the marquee and order the medals";

  test("is not one whose reason has just happened", () => {
    const day = holding(TITLE).say("09:05", "kit", `[CANCEL: ${TITLE}] The medals ceremony just moved indoors.`);
    expect([state(day), words(day)]).toEqual([["cancelled moss"], []]);
  });

  test.each([
    ["kit", "[CANCEL: T1] just the medals", "cancelled"],
    ["kit", `[CANCEL: ${TITLE}] We still need the marquee.`, "cancelled"],
    ["moss", "[DECLINE: order the medals - no card] I'll still hire the marquee.", "declined"],
  ])("%s's %j waits for a yes", (from, text, end) => {
    const asked = () => holding(TITLE).say("09:05", from, text);
    expect(words(asked())).toEqual(containing(`Is all of T1 “${TITLE}” ${end}?`));
    expect(state(asked().say("09:06", from, "no"))).toEqual(["handling moss"]);
    expect(state(asked().say("09:06", from, "yes"))).toEqual([`${end} moss`]);
  });

  test("a reason for ending all of it draws no question", () => {
    const day = holding(TITLE).say("09:05", "kit", "[CANCEL: T1] the regatta was just called off");
    expect([state(day), words(day)]).toEqual([["cancelled moss"], []]);
  });
});

describe("a title that holds another task's id", () => {
  const reviewing = () => holding("Write the race notes").say("09:03", "moss", handoff("wren", "Review T1"));

  test.each([
    ["[HANDLING: Review T1]", "handling"],
    ["[DONE: Review T1] reads well", "done"],
    ["[DONE: Reviewed T1]", "done"],
    ["[BLOCKED: Review T1 - the link is private]", "blocked"],
  ])("%j is sure of it", (text, status) => {
    const day = reviewing().say("09:04", "wren", text);
    expect([state(day), words(day)]).toEqual([["handling moss", `${status} wren`], []]);
    expect(day.tasks[1]?.waitsFor).toBeUndefined();
  });
});

describe("a handoff", () => {
  test("with the sender's own title is a new task if it asks only for a review", () => {
    const review = handoff("wren", "Write the race notes", "P3", "Context: review only, I'll finish it");
    const day = holding("Write the race notes").say("09:03", "moss", review);
    expect([state(day), words(day)]).toEqual([["handling moss", "offered wren"], containing("T2 “Write the race")]);
  });

  test("that ends in 'back to you' is echoed as handed back", () => {
    const back = handoff("kit", "Measure the slipway", "P3", "Context: 14 metres. Back to you!");
    expect(words(holding("Measure the slipway").say("09:03", "moss", back))).toEqual(containing("handed back"));
  });

  test("that is not being sent yet makes no task", () => {
    const day = given().say("09:01", "kit", `Not sending yet, but it will be:\n${handoff("moss", "Mail the crews")}`);
    expect([state(day), words(day)]).toEqual([[], containing("may be only a plan")]);
  });

  test("that splits its title between its addressees is called one task", () => {
    const day = given().say("09:01", "kit", "@moss @wren HANDOFF: moss to lay the course, wren to brief the crews");
    expect(words(day)).toEqual(containing("is one task"));
  });

  test("waits for a handoff further down in its message", () => {
    const first = handoff("wren", "Post the results", "P3", "After: Time the heats");
    const day = given().say("09:01", "kit", `${first}\n\n${handoff("moss", "Time the heats", "P3")}`);
    expect([words(day), day.tasks.map(({ waitsFor }) => waitsFor)]).toEqual([[], [["T2"], undefined]]);
  });

  test("waits for the task that its sender has numbered", () => {
    const second = handoff("wren", "T2 - Post the results", "P3", "After: T1");
    const day = offering("Order the medals")
      .say("09:02", "kit", `${handoff("moss", "T1 - Time the heats")}\n\n${second}`)
      .until("09:20");
    expect(day.tasks[2]?.waitsFor).toEqual(["T2"]);
  });

  test("with numbered tasks makes 'Task 1' a question where T1 is another", () => {
    const day = offering("Order the medals")
      .say("09:02", "wren", "@moss HANDOFF:\n- Task 1: Lay the course\n- Task 2: Test the horn")
      .say("09:03", "moss", "[DONE: Task 1]");
    expect(words(day)).toEqual(containing("T1 “Order the medals” or T2 “Lay the course”"));
  });
});

describe("a BLOCKED", () => {
  const blocked = (reason: string) =>
    given()
      .say("09:00", "kit", handoff("wren", "Send invitations"))
      .say("09:01", "kit", handoff("moss", "Fix the mailer", "P3"))
      .say("09:02", "moss", `[BLOCKED: Fix the mailer - ${reason}]`)
      .until("09:20");

  test("does not wait for a task that it only holds up", () => {
    const day = blocked("the account is locked, so nobody can send invitations");
    expect([day.tasks[1]?.waitsFor, words(day)]).toEqual([undefined, []]);
  });

  test("pages an owner that it waits for, and not one that need not act", () => {
    expect(blocked("the host is in maintenance. No action needed from @bob").pages).toEqual([]);
    expect(blocked("no answer from @bob").texts("page", { to: "bob" })[0]).toContain("moss is blocked on T2");
  });
});

describe("a form that is in a code fence or is all quoted", () => {
  const FORM = "🚨 SOS\n- Issue: the safety boat is adrift\n- Action needed: launch the spare";

  test.each([
    [`Raising this now:\n\`\`\`\n${FORM}\n\`\`\``, "SOS"],
    [`\`\`\`\n${FORM}\n\`\`\`\n@bob please look at once.`, "SOS"],
    [`The example.com tracker shows this:\n\`\`\`\n${FORM}\n\`\`\``, "SOS"],
    [FORM.replace(/^/gm, "> "), "SOS"],
    [`Sure, here it goes:\n\`\`\`\n[KIT]: ${handoff("moss", "Test the horn")}\n\`\`\``, "HANDOFF"],
  ])("%j draws a hint", (text, tag) => {
    expect(words(given().say("09:01", "kit", text))).toEqual(containing(`Your ${tag} was not recorded`));
  });

  test.each([
    `An alarm looks like this:\n\`\`\`\n${FORM}\n\`\`\``,
    `On it.\n\`\`\`\n[WREN]: ${handoff("kit", "Test the horn")}\n\`\`\``,
    "Understood!\n```\n@moss HANDOFF:\n- Task: <what to do>\n```",
  ])("%j draws none", (text) => {
    const day = given().say("09:01", "kit", text);
    expect([words(day), day.pages, day.tasks]).toEqual([[], [], []]);
  });
});

describe("an emergency in plain words", () => {
  test.each([
    "@bob this is an emergency, the entry database is down.",
    "The timing server is down and I can't restart it. I need a human.",
    "[REPORT: entries are being deleted, please help!]",
    "@bob production is down, and every request gets a 502.",
    "I accidentally wiped the production entries table.",
    "Every page gives a 500, and users can't log in.",
    "Our deploy keys were leaked in a public gist.",
    "[BLOCKED: the release took production down]",
    "The timing server is down and I can't bring it back.",
    "Der Zeitserver ist ausgefallen, ich brauche sofort Hilfe.",
    "计时服务器宕机了，需要人工处理",
    "Es una emergencia: el servidor no responde.",
  ])("%j draws a hint, even just after another", (text) => {
    const day = given().say("09:01", "kit", "[FIXED: the horn]").say("09:02", "kit", text).until("09:20");
    expect(day.texts("hint").at(-1)).toContain("nobody was paged");
  });

  test.each([
    "The link is broken, please help.",
    "Production is down for planned maintenance.",
    "Production latency is down to 120 ms.",
    "Do you think production is down?",
    "[HANDLING: production is down]",
    "No need for a human, the failed job ran again.",
    "If the server is down and I need a human, I'll say so.",
  ])("%j draws none", (text) => {
    expect(words(given().say("09:01", "kit", text))).toEqual([]);
  });
});

describe("while an SOS is open", () => {
  const after = (from: string, text: string) =>
    given().say("09:01", "kit", sos("timing server is down")).say("09:02", from, text).until("09:20");

  test.each([
    "Re: SOS\n- Issue: it has spread to the scoreboard",
    "Re: SOS - the scoreboard is down too",
    "SOS update: the timing disk is corrupt",
  ])("a peer's %j pages", (text) => expect(after("moss", text).incidents).toEqual(["sos open", "sos open"]));

  test("a peer that tells of the same fault is not told that nobody was paged", () => {
    expect(words(after("moss", "The timing server is down and I can't restart it either."))).toEqual([]);
    expect(words(after("moss", "The scoreboard is down and I can't restart it."))).toEqual(
      containing("nobody was paged"),
    );
  });

  test("a peer's account of how long it lasted pages nobody once it is over", () => {
    const day = after("kit", "[RESOLVED: I1]").say("09:21", "moss", "Re: SOS\n- Issue: timing was down for 12 minutes");
    expect([day.until("09:30").incidents, day.texts("notice")]).toEqual([
      ["sos resolved"],
      containing("nobody was paged"),
    ]);
  });

  test.each([
    "SOS update: the timing server answers again",
    "Re: SOS - I have paused the heats as well.",
    "@kit SOS — anything I can do to help?",
  ])("a peer's %j is an answer", (text) => {
    const day = after("moss", text);
    expect([day.incidents, words(day)]).toEqual([["sos open"], containing("an answer to kit's SOS I1")]);
  });

  test.each([
    "[RESOLVED: timing server] Found the cause. The timing server remains down until noon.",
    "[RESOLVED: timing server] Restarted it. However, half of the heats are still failing.",
    "[RESOLVED: timing server]\n- Fix: restarted\n- Status: calls keep timing out",
    "[RESOLVED: timing server] Restarted it, but half of the calls are timing out.",
  ])("%j leaves it open", (text) => {
    const day = after("kit", text);
    expect([day.incidents, words(day)]).toEqual([["sos open"], containing("I1 is still open")]);
  });

  test.each([
    "[RESOLVED: timing server] Moved to the spare. The old disk is offline.",
    "[RESOLVED: timing server] Reiniciado, pero va muy lento.",
  ])("%j clears it, with an echo", (text) => {
    const day = after("kit", text);
    expect([day.incidents, day.texts("echo")]).toEqual([["sos resolved"], containing("If it is not over")]);
  });

  test("a RESOLVED that repeats the Issue as a field clears it", () => {
    const day = after("kit", "[RESOLVED: timing]\n- Issue: timing server is down\n- Fix: restarted");
    expect([day.incidents, words(day)]).toEqual([["sos resolved"], []]);
  });

  test("an update that is headed as resolved clears it", () => {
    const text = "**SOS Update — Resolved**\n- Issue: timing server is down\n- Impact: two failed heats";
    expect(after("kit", text).incidents).toEqual(["sos resolved"]);
  });
});

test.each([
  "How we work:\n- **HANDOFF** – give someone work\n- **DONE** – finished\n- **BLOCKED** – stuck\n- **🚨 SOS** – wakes a human",
  "- [DONE] finished\n- [BLOCKED] cannot continue\n- [SOS] get a human",
  "My notes:\n- HANDOFF: give someone a job\n- SOS: real emergencies, wakes a human",
  "- **[DONE: task]** – all finished\n- **🚨 SOS** – emergencies only",
  "| Tag | Meaning |\n|---|---|\n| [HANDLING] | starting |\n| [DONE] | finished |\n| 🚨 SOS | emergency |",
])("the list of tags %j changes nothing", (text) => {
  const day = holding("Test the horn").say("09:03", "moss", text);
  expect([state(day), day.pages]).toEqual([["handling moss"], []]);
});

test.each([
  ["[APPROVAL: Poster copy approved, no changes needed]", []],
  ["[APPROVAL: the poster — read it twice, good to go]", []],
  ["[APPROVAL: publish the poster, looks good]", ["approval open"]],
  ["[APPROVAL: a print run of 500, the proof had no issues]", ["approval open"]],
])("after a peer asks for a look, %j opens %j", (text, incidents) => {
  const day = given().say("09:01", "kit", "@moss can you look at the poster?").say("09:02", "moss", text);
  expect(day.until("09:20").incidents).toEqual(incidents);
});

test.each([
  [(n: number) => `${20 + 2 * n} of 60 entries match now`, []],
  [(n: number) => `the copy is at ${5 + 6 * n}%`, []],
  [(n: number) => `no change, attempt ${n + 1} of 60`, ["loop open"]],
])("two agents whose answers go like %s open %j", (answer, incidents) => {
  const day = given();
  for (let n = 0; n < 14; n++)
    day.say(`09:${10 + 2 * n}`, "kit", "@moss how far is it?").say(`09:${11 + 2 * n}`, "moss", `@kit ${answer(n)}`);
  expect(day.until("09:40").incidents).toEqual(incidents);
});
