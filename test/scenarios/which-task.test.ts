import { describe, expect, test } from "vitest";
import { bell, given, handoff, sos, token } from "./scenario.ts";

/** kit hands moss each title at 09:00, and moss takes those that are marked with a star, by id. */
function holding(titles: string[], changes = {}) {
  const day = given(changes);
  for (const [i, title] of titles.entries()) {
    day.say(`09:00:${10 + 5 * i}`, "kit", handoff("moss", title.replace(/^\*/, ""), "P3"), { id: `handoff ${i + 1}` });
  }
  for (const [i, title] of titles.entries())
    if (title[0] === "*") day.say(`09:01:${10 + 5 * i}`, "moss", `[HANDLING: T${i + 1}]`);
  return day;
}

/** What became of each task, and which kinds of words the referee used. */
function after(day: ReturnType<typeof given>, text: string, saying = {}) {
  const before = day.until("09:29").sends.length;
  day.say("09:30", "moss", text, saying).until("09:31");
  const kinds = day.sends.slice(before).map(({ kind }) => kind);
  const said = ["notice", "hint", "echo"].filter((kind) => kinds.includes(kind as never)).join(" and ");
  return {
    tasks: day.tasks.map(({ status }) => status).join(" "),
    said: said || (kinds.includes("receipt") ? "reaction" : ""),
  };
}

describe("a statement that is sure gets only a reaction", () => {
  test.each([
    [["*Compress the audit logs"], "[DONE: T1]", "done"],
    [["*Compress the audit logs"], "[DONE: audit logs compressed]", "done"],
    [["*Compress the audit logs"], "[DONE: Compress the audit logs — 40 GB saved]", "done"],
    [["*Compress the audit logs"], "[DONE]", "done"],
    [["*Compress the audit logs"], "[BLOCKED: the volume is read-only]", "blocked"],
    [["*Patch the east gateway", "*Patch the west gateway"], "[DONE: west gateway patched]", "handling done"],
    [
      ["Lieferschein für die Bäckerei drucken", "Urlaubsplan prüfen"],
      "[HANDLING: Urlaubsplan prüfen]",
      "offered handling",
    ],
  ])("%j, then %j", (titles, text, tasks) => {
    expect(after(holding(titles), text)).toEqual({ tasks, said: "reaction" });
  });

  test("the assignee's own name for a task is as good as its title", () => {
    const day = holding(["Find out why checkout is slow on Mondays"]).say(
      "09:05",
      "moss",
      "[HANDLING: checkout latency profile]",
    );
    expect(after(day, "[DONE: checkout latency profile]")).toEqual({ tasks: "done", said: "reaction" });
  });
});

describe("a statement that is likely is acted on, and echoed", () => {
  test.each([
    [["*Rebuild the product index"], "[DONE: 80k listings reindexed]", "done"],
    [["*Compress the audit logs", "Email the auditor"], "[DONE: gzip saved 40 GB of logs]", "done offered"],
    [["*Compress the audit logs", "Email the auditor"], "[BLOCKED: the volume is read-only]", "blocked offered"],
    [
      ["*Compress the audit logs", "*Renew the domain"],
      "The registrar renewed the domain for two years.\n[DONE]",
      "handling done",
    ],
    [["*Compress the audit logs", "*Renew the domain"], "[DONE: logs compressed and domain renewed]", "done done"],
    [["*Check the speakers' bios"], "[DONE: all 8 are fine]", "done"],
    [["*Find out why mail bounces"], "[DONE: the DKIM key had a typo]", "done"],
    [
      ["*Scrub the tickets", "*Scrub the call logs"],
      "| call logs | [DONE: 4k rows] |\n| tickets | [BLOCKED: no key] |",
      "blocked done",
    ],
    [["Brief Aldana", "Brief Brightwell"], "[HANDLING: both briefings]", "handling handling"],
    [
      ["*Chase invoice 12 (Aldana)", "*Chase invoice 13 (Brightwell)"],
      "[DONE: Brightwell will pay on Friday]",
      "handling done",
    ],
    [["*Compress the audit logs", "Write a poem"], "[DECLINE: busy with the audit logs]", "handling declined"],
    [["*Compress the audit logs"], "[HANDLING: still going, 60% through]", "handling"],
    [["Compress the audit logs", "Renew the domain"], "[HANDLING: task 2]", "offered handling"],
    [
      ["*Lieferschein für die Bäckerei drucken", "*Urlaubsplan prüfen"],
      "[DONE: Bäckereilieferschein liegt im Fach]",
      "done handling",
    ],
    [["*Обновить сертификат на шлюзе", "*Написать отчёт"], "[DONE: сертификаты выпущены до мая]", "done handling"],
    [["*请预订周五的会议室", "*整理客户名单"], "[DONE: 名单一共三百人]", "handling done"],
    [["*請求書を発行する", "*議事録を共有する"], "[DONE: 議事録はドライブに置きました]", "handling done"],
    [["*분기 보고서 작성", "*회의실 예약"], "[DONE: 보고서를 드라이브에 올렸습니다]", "done handling"],
    [["*تجديد شهادة الخادم", "*إرسال الفاتورة"], "[DONE: الشهادة صالحة حتى مايو]", "done handling"],
  ])("%j, then %j", (titles, text, tasks) => {
    expect(after(holding(titles), text)).toEqual({ tasks, said: "echo" });
  });

  test("the echo names the task and its cure, and reaches no agent", () => {
    const day = holding(["*Rebuild the product index"], { moss: { ...token("moss"), ...bell() } }).until("09:20");
    const [wakes, mail] = [day.sent("wake").length, day.inbox("moss").length];
    day.say("09:21", "moss", "[DONE: 80k listings reindexed]").until("09:22");
    expect(day.sent("echo")).toMatchObject([
      {
        to: [],
        about: ["T1"],
        text: expect.stringMatching(/^(?!.*moss).*T1 “Rebuild the product index”.*\[REOPEN: T1\]/),
      },
    ]);
    expect(day.sends.find(({ kind }) => kind === "echo")?.route).toEqual({
      via: "room",
      room: "work",
      platforms: ["telegram"],
    });
    expect({ wakes: day.sent("wake").length, mail: day.inbox("moss").length }).toEqual({ wakes, mail });
  });

  test("over the API it comes back in the notes", () => {
    const day = holding(["*Rebuild the product index"], { moss: token("moss") });
    expect(day.post("09:20", "moss", "[DONE: 80k listings reindexed]")).toMatchObject({
      about: ["T1"],
      notes: [expect.stringContaining("[REOPEN: T1]")],
    });
  });
});

describe("other work is never started or logged in silence, and closes nothing", () => {
  test.each([
    [["*Deploy the checkout service to staging"], "[DONE: checkout service deployed to production]", "handling done"],
    [["*Restart worker-3"], "[HANDLING: restart worker-4]", "handling handling"],
    [["*Compress the audit logs"], "Also, while that runs:\n[DONE: renewed the wiki's certificate]", "handling done"],
    [
      ["*Compress the audit logs"],
      "[DONE: wiki certificate renewed]\nThe audit logs are still running.",
      "handling done",
    ],
    [["*Compress the audit logs"], "[DONE: new: compress the access logs]", "handling done"],
    [["*Compress the audit logs"], "[HANDLING: wiki certificate]", "handling handling"],
  ])("%j, then %j", (titles, text, tasks) => {
    expect(after(holding(titles), text)).toEqual({ tasks, said: "echo" });
  });

  test.each([
    ["bob", "moss reset the printer's password"],
    ["bob", "the printer's password needs a reset"],
    ["wren", "Moss, could you reset the printer's password?"],
  ])("a DONE that fits what %s asked in plain words is that job", (from, request) => {
    const day = holding(["*Rotate the audit password"]).say("09:10", from, request);
    expect(after(day, "[DONE: printer password reset]")).toEqual({ tasks: "handling done", said: "echo" });
  });

  test("new work that is started and then finished is one task", () => {
    const day = holding(["*Compress the audit logs"]).say("09:10", "moss", "[HANDLING: new: reset the printer]");
    expect(after(day, "[DONE: new: reset the printer]")).toEqual({ tasks: "handling done", said: "reaction" });
  });

  test("a repeated DONE in reply to a closed task does not close its sibling", () => {
    const day = holding(["*Send the NDA to Aldana", "*Send the NDA to Brightwell"]).say("09:10", "moss", "[DONE: T1]");
    expect(after(day, "[DONE: NDA sent]", { replyTo: "handoff 1" }).tasks).toBe("done handling");
  });

  test("a task that was logged by mistake can be withdrawn", () => {
    const day = holding(["*Compress the audit logs"]).say("09:10", "moss", "[DONE: new: gzip]");
    expect(after(day, "[CANCEL: T2]\n[DONE: T1]")).toEqual({ tasks: "done cancelled", said: "reaction" });
  });
});

describe("a statement in doubt changes nothing, and its sender is asked", () => {
  test.each([
    [["*Compress the audit logs"], "[DONE: renewed the wiki's certificate]", "handling"],
    [["Compress the audit logs"], "[HANDLING: wiki certificate]", "offered"],
    [["*Patch the east gateway", "*Patch the west gateway"], "[DONE: gateway patched]", "handling handling"],
    [["*Compress the audit logs", "*Renew the domain"], "[BLOCKED: no credentials]", "handling handling"],
    [["*Compress the audit logs", "*Renew the domain"], "[DONE: T1 renew the domain]", "handling handling"],
    [["*Compare the payroll vendors"], "[DONE: fixed the vendor link on the wiki]", "handling"],
    [
      ["*Get quotes from Aldana and Brightwell"],
      "[DONE: Aldana quotes 900]\nNo answer yet from Brightwell.",
      "handling",
    ],
    [
      ["*Rotate the password for the billing service"],
      "[DONE: Rotate the password for the search service]",
      "handling",
    ],
    [["*Renew the cert for api.example.com"], "[DONE: renewed the cert for mail.example.com]", "handling"],
    [["*Compress the audit logs"], "[DONE: T1] step 2 of 5", "handling"],
    [["*Compress the audit logs"], "[DONE: T1] failed, the disk is full", "handling"],
    [["*Compress the audit logs", "*Renew the domain"], "[DONE: T1] Renew the domain", "handling handling"],
    [["*Send the contract to Aldana"], "[DONE: contract sent to Brightwell]", "handling"],
    [["*Translate and publish the changelog"], "[DONE: changelog translated]\nNot published yet.", "handling"],
    [["*Upgrade the build hosts"], "[DONE: first batch of build hosts]", "handling"],
    [["*Upgrade the build hosts"], "[DONE: 3 of 12 hosts rebooted]", "handling"],
  ])("%j, then %j", (titles, text, tasks) => {
    const day = holding(titles);
    const reactions = day.until("09:29").sent("receipt").length;
    expect(after(day, text)).toEqual({ tasks, said: "notice" });
    expect(day.sent("receipt")).toHaveLength(reactions);
  });

  const asked = (changes = {}) =>
    holding(["*Compress the audit logs"], changes).say("09:10", "moss", "[DONE: 40 GB saved] Report in the wiki.");

  test.each(["yes", "[MOSS]: Yes.", "@watchbill yes", "Yes, that one", "T1", "I meant T1", "sí", "是的", "[DONE: T1]"])(
    "%j closes the task, with the held words as its outcome",
    (text) => {
      const day = asked();
      expect(after(day, text)).toEqual({ tasks: "done", said: "reaction" });
      expect(day.tasks[0]?.outcome).toBe("40 GB saved\nReport in the wiki.");
      expect(day.records.held.size).toBe(0);
    },
  );

  test.each(["no", "not T1", "No, that was something else.", "nein"])("%j logs it as other work", (text) => {
    const day = asked();
    expect(after(day, text)).toEqual({ tasks: "handling done", said: "echo" });
    expect(day.tasks[1]?.title).toBe("40 GB saved");
  });

  test.each(["Yes, the staging box is free", "no problem", "@wren yes", "yesterday was slow", "T1 is slow going"])(
    "%j is no answer",
    (text) => {
      const day = asked();
      expect(after(day, text).tasks).toBe("handling");
      expect(day.records.held.size).toBe(1);
    },
  );

  test("a yes to the requester is an answer, with an echo, only if the requester has said nothing", () => {
    expect(after(asked(), "@kit yes")).toEqual({ tasks: "done", said: "echo" });
    expect(after(asked().say("09:12", "kit", "@moss I assume the disk is fine."), "@kit yes").tasks).toBe("handling");
  });

  test("a yes that may answer somebody else's question closes nothing, and the sender is asked again", () => {
    const day = asked().say("09:12", "bob", "moss, shall I order more disks?");
    expect(after(day, "yes")).toEqual({ tasks: "handling", said: "echo" });
    expect(day.say("09:32", "moss", "T1").until("09:33").work).toEqual(["done moss"]);
  });

  test.each(["Yes, it was other work", "Yes, but which one is that?", "No, wait, yes it is T1"])(
    "%j is asked about again",
    (text) => {
      expect(after(asked(), text)).toEqual({ tasks: "handling", said: "notice" });
    },
  );

  test("a yes in another room, or long after other talk, is no answer", () => {
    expect(after(asked(), "yes", { room: "lab" }).tasks).toBe("handling");
    expect(asked().say("09:11", "moss", "looking at metrics").say("14:00", "moss", "Yes").until("14:01").work).toEqual([
      "handling moss",
    ]);
  });

  test("only its sender's answer counts", () => {
    expect(asked().say("09:11", "wren", "yes").say("09:12", "kit", "T1").until("09:13").work).toEqual([
      "handling moss",
    ]);
  });

  test("the requester gets the DONE itself, not the yes", () => {
    const day = asked({ kit: token("kit") })
      .say("09:11", "moss", "yes")
      .until("09:12");
    expect(day.inbox("kit")).toMatchObject([
      { from: "moss", about: ["T1"], text: expect.stringContaining("40 GB saved") },
    ]);
  });

  test("a yes to a choice of two is asked again, and an id picks one", () => {
    const day = holding(["*Patch the east gateway", "*Patch the west gateway"]).say(
      "09:10",
      "moss",
      "[DONE: gateway patched]",
    );
    expect(day.say("09:11", "moss", "yes").until("09:12").times("notice")).toEqual(["09:10", "09:11"]);
    expect(after(day, "T2")).toEqual({ tasks: "handling done", said: "reaction" });
    expect(day.records.held.size).toBe(0);
  });

  test("no to whether it is all finished keeps the task, and logs nothing", () => {
    const day = holding(["*Upgrade the build hosts"]).say("09:10", "moss", "[DONE: first batch of build hosts]");
    expect(after(day, "no")).toEqual({ tasks: "handling", said: "reaction" });
  });

  test("it shows on the board and in a page about that task, until the task closes", () => {
    const day = given().say("09:00", "kit", handoff("moss", "Restore the ledger", "P1"));
    day.say("09:01", "moss", "[DONE: snapshot 7 applied]").until("09:06");
    expect(day.texts("board").at(-1)).toMatch(/T1.*moss wrote DONE “snapshot 7 applied”/);
    expect(day.texts("page", { to: "bob" })).toEqual([expect.stringContaining("moss wrote DONE “snapshot 7 applied”")]);
    expect(day.tasks[0]?.held).toContain("snapshot 7 applied");
    day.say("09:07", "bob", "/done T1").say("09:08", "moss", "no").until("09:10");
    expect({ work: day.work, held: day.records.held.size }).toEqual({ work: ["done moss"], held: 0 });
  });

  test("an edit that mends the statement is applied, and ends the question", () => {
    const day = holding(["*Compress the audit logs"]).say("09:10", "moss", "[DONE: 40 GB saved]", { id: "d" });
    expect(after(day, "[DONE: T1] 40 GB saved", { id: "d" })).toEqual({ tasks: "done", said: "reaction" });
    expect(day.records.held.size).toBe(0);
  });
});

describe("taking a statement back", () => {
  test.each(["[REOPEN: T1]", "[HANDLING: T1]", "Sorry, too soon.\n[HANDLING: audit logs]"])(
    "after its own DONE, the assignee's %j puts the task in hand again",
    (text) => {
      const day = holding(["*Compress the audit logs"], { kit: token("kit") }).say("09:10", "moss", "[DONE: T1]");
      expect(after(day, text)).toEqual({ tasks: "handling", said: text.includes("HANDLING") ? "echo" : "reaction" });
      expect(day.inbox("kit").at(-1)).toMatchObject({ text, about: ["T1"] });
      expect(day.until("+1 09:00").texts("digest").join()).not.toContain("finished");
    },
  );

  test("a BLOCKED that names the finished task takes the DONE back too", () => {
    const day = holding(["*Compress the audit logs"]).say("09:10", "moss", "[DONE: T1]");
    expect(after(day, "[BLOCKED: audit logs - the last volume is read-only]")).toEqual({
      tasks: "blocked",
      said: "echo",
    });
  });

  test.each(["no", "No, that was not T1. T1 is still running.", "Sorry, the audit logs are not compressed yet."])(
    "%j after a DONE is told how to take it back",
    (text) => {
      const day = holding(["*Compress the audit logs"]).say("09:20", "moss", "[DONE: gzip saved 40 GB of logs]");
      expect(after(day, text)).toEqual({ tasks: "done", said: "hint" });
      expect(day.texts("hint")).toEqual([expect.stringContaining("[REOPEN: T1]")]);
    },
  );

  test("but not after an owner has closed it", () => {
    const day = holding(["*Compress the audit logs"]).say("09:10", "bob", "/done T1");
    expect(after(day, "[HANDLING: T1]")).toEqual({ tasks: "done", said: "notice" });
  });

  test("a requester takes back its CANCEL", () => {
    const day = holding(["Compress the audit logs"])
      .say("09:10", "kit", "[CANCEL: T1]")
      .say("09:11", "kit", "[REOPEN: T1]");
    expect(day.until("09:12").work).toEqual(["offered moss"]);
  });
});

test.each([
  ["[DONE: T1]", undefined],
  ["[DONE: T1] 40 GB saved", "40 GB saved"],
  ["[DONE: T1 — 40 GB saved]", "40 GB saved"],
  [
    "[DONE: Compress the audit logs]\n40 GB saved.\nSee https://example.com/r/1",
    "40 GB saved.\nSee https://example.com/r/1",
  ],
])("the outcome of %j is %j", (text, outcome) => {
  expect(holding(["*Compress the audit logs"]).say("09:10", "moss", text).until("09:11").tasks[0]?.outcome).toBe(
    outcome,
  );
});

describe("handoffs", () => {
  test("a task that has come back is handed over again", () => {
    const day = holding(["Compress the audit logs"]).say("09:10", "moss", handoff("kit", "Compress the audit logs"));
    day.say("09:20", "kit", handoff("moss", "Compress the audit logs")).until("09:21");
    expect(day.tasks).toMatchObject([{ assignee: "moss", status: "offered", respondBy: "10:20" }]);
  });

  test("a handoff that corrects the last one changes its title", () => {
    const day = holding(["Book the big room for Tuesday"]);
    day.say("09:05", "kit", `Correction, wrong day.\n${handoff("moss", "Book the big room for Thursday", "P3")}`);
    expect(day.until("09:06").tasks).toMatchObject([{ title: "Book the big room for Thursday" }]);
  });

  test("a declined task that is offered to another agent keeps its id", () => {
    const day = holding(["Compress the audit logs"]).say("09:05", "moss", "[DECLINE: T1 no access]");
    day.say("09:10", "kit", handoff("wren", "Compress the audit logs")).until("09:11");
    expect(day.tasks).toMatchObject([{ id: "T1", assignee: "wren", status: "offered", respondBy: "10:10" }]);
  });

  test("a second task with the same title is given its id", () => {
    const day = given().say(
      "09:00",
      "kit",
      handoff("moss", "Review the pull request", "P3", "Context: billing export"),
    );
    day.say("09:01", "kit", handoff("moss", "Review the pull request", "P3", "Context: login form")).until("09:02");
    expect(day.sent("echo")).toMatchObject([{ about: ["T2", "T1"] }]);
  });
});

describe("hints by state", () => {
  test("prose while an offer waits is told once which tag to write", () => {
    const day = holding(["Compress the audit logs"]).say("09:05", "moss", "Je m'en occupe tout de suite.");
    day.say("10:05", "moss", "Ça avance bien.").until("10:06");
    expect(day.sent("hint")).toMatchObject([
      { to: ["moss"], about: ["T1"], text: expect.stringContaining("[HANDLING: T1]") },
    ]);
  });

  test("prose while its SOS pages is told once how to clear it", () => {
    const day = given().say("09:00", "moss", sos()).say("09:02", "moss", "Entwarnung, alles läuft wieder.");
    day.say("09:03", "moss", "Danke fürs Warten.").until("09:04");
    expect(day.sent("hint")).toMatchObject([
      { to: ["moss"], about: ["I1"], text: expect.stringContaining("[RESOLVED: I1]") },
    ]);
  });

  test.each([
    ["All finished, 40 GB saved.", "hint"],
    ["The audit logs now take 4 GB.", "echo"],
    ["[REPORT: finished the audit logs]", "echo"],
    ["[REPORT: audit logs are half way]", "reaction"],
    ["@wren the meeting is at three", ""],
  ])("with a task in hand, %j draws %j", (text, said) => {
    expect(after(holding(["*Compress the audit logs"]), text)).toEqual({ tasks: "handling", said });
  });

  test("RESOLVED with no alarm resumes the blocked task", () => {
    const day = holding(["*Compress the audit logs"]).say("09:10", "moss", "[BLOCKED: the volume is read-only]");
    expect(after(day, "[RESOLVED: the volume is writable again]")).toEqual({ tasks: "handling", said: "echo" });
  });
});

test("a handoff that went to the wrong agent moves, and that agent is told", () => {
  const day = holding(["Compress the audit logs"]);
  day
    .say("09:05", "kit", `Sorry, I meant that for wren.\n${handoff("wren", "Compress the audit logs")}`)
    .until("09:06");
  expect(day.work).toEqual(["offered wren"]);
  expect(day.texts("notice", { to: "moss" })).toEqual([expect.stringContaining("no longer yours")]);
});
