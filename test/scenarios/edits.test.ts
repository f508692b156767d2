import { describe, expect, test } from "vitest";
import { bell, given, handoff, instant, sos, standup } from "./scenario.ts";

describe("streaming and splitting", () => {
  test("a message is stored at once, and applied after 2 s without an edit", () => {
    const day = given().say("09:01:00", "kit", "[HANDLING: crawl]", { id: "a" });
    expect([...day.shelf.rows.values()].join()).toContain("crawl");
    day.say("09:01:01", "kit", "[HANDLING: crawl the docs]", { id: "a" });
    expect(day.until("09:01:02").tasks).toEqual([]);
    expect(day.until("09:01:03").tasks).toMatchObject([{ title: "crawl the docs" }]);
  });

  test("one that never stops changing is applied after 20 s, and draws no hint for its loose end", () => {
    const day = given();
    for (let i = 0; i < 20; i++)
      day.say(instant("09:01") + i * 1000, "kit", `[HANDLING: crawl]\n[DONE: so${"o".repeat(i)}`, { id: "a" });
    expect(day.until("09:01:19").tasks).toEqual([]);
    expect([day.until("09:01:20").work, day.times("hint")]).toEqual([["handling kit"], []]);
  });

  test("one that the platform marks as streaming waits for its end", () => {
    const day = given().say("09:01:00", "kit", "[HANDLING: crawl]", { id: "a", streaming: true });
    expect(day.until("09:01:09").tasks).toEqual([]);
    expect(day.say("09:01:10", "kit", "[HANDLING: crawl]", { id: "a" }).until("09:01:12").work).toEqual([
      "handling kit",
    ]);
  });

  test.each(["09:01:01", "09:01:40"])(
    "a continuation at %s is part of the handoff, whose clock runs from its start",
    (time) => {
      const day = given()
        .say("09:01:00", "kit", "@moss HANDOFF:\n- Task: vacuum tables")
        .say(time, "kit", "- Deadline: 16:00\n- Priority: P2");
      expect(day.until("09:05").tasks).toMatchObject([{ priority: "P2", respondBy: "10:01", deadline: "16:00" }]);
    },
  );

  test("another agent's post, or one in another room, continues nothing", () => {
    const day = given().say("09:01:00", "kit", "@moss HANDOFF:\n- Task: vacuum tables");
    day.say("09:01:01", "wren", "- Priority: P1").say("09:01:01", "kit", "- Priority: P1", { room: "lab" });
    expect(day.until("09:02").tasks).toMatchObject([{ priority: "P3" }]);
  });

  test("a redelivered message, or an older version, changes nothing", () => {
    const day = given()
      .say("09:01", "kit", "[HANDLING: crawl]", { id: "a" })
      .say("09:03", "kit", "[HANDLING: crawl docs]", { id: "a" });
    day.say("09:04", "kit", "[HANDLING: crawl blogs]", { id: "a", written: "09:02" });
    const sender = { account: "21", bot: true };
    day.hear("09:05", {
      type: "message",
      ref: "a",
      place: { room: "work", direct: false, address: {} },
      sender,
      text: "[HANDLING: crawl]",
      at: instant("09:01"),
    });
    expect(day.until("09:06").tasks).toMatchObject([{ title: "crawl docs" }]);
  });

  test("in a catch-up, clocks run from the platform's timestamp", () => {
    const day = given()
      .restart("09:20")
      .say("09:20", "kit", handoff("moss", "vacuum tables"), { written: "09:05" })
      .until("09:21");
    expect(day.caughtUp("09:21").tasks).toMatchObject([{ respondBy: "10:05" }]);
  });

  test("a response that is still settling at the limit is in time", () => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum tables")).say("10:00:59", "moss", "[HANDLING: T1]");
    expect([day.until("11:00").tasks[0]?.breached, day.incidents]).toEqual([false, []]);
  });

  test("a placeholder that becomes a reply rings its addressee once", () => {
    const day = given({ kit: bell() }).say("09:01", "kit", "Which table is slow?", { id: "q" });
    day.say("09:02", "moss", "…", { id: "a", replyTo: "q" }).say("09:03", "moss", "The orders table", { id: "a" });
    day.say("09:06", "moss", "The orders table, by far", { id: "a" });
    expect(day.until("09:10").times("wake")).toEqual(["09:03"]);
  });
});

describe("a later edit", () => {
  const edited = (from: string, first: string, second: string, day = given()) =>
    day.say("09:10", from, first, { id: "e" }).say("09:12", from, second, { id: "e" }).until("09:13");
  const withTasks = () =>
    given().say("09:01", "kit", handoff("moss", "vacuum tables")).say("09:02", "kit", handoff("moss", "rotate logs"));

  test("amends the handoff's title, priority and deadline", () => {
    const day = edited(
      "kit",
      handoff("moss", "vacuum", "P4"),
      handoff("moss", "compact every table", "P2", "Deadline: 15:00"),
    );
    expect(day.tasks).toMatchObject([
      { title: "compact every table", priority: "P2", respondBy: "10:10", deadline: "15:00" },
    ]);
  });

  test("to P1 is mirrored once, and sets no limit that has already passed", () => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum", "P3"), { id: "e" });
    day
      .say("09:30", "kit", handoff("moss", "vacuum", "P1"), { id: "e" })
      .say("09:31", "kit", handoff("moss", "vacuum it", "P1"), { id: "e" });
    expect([day.until("09:32").tasks[0]?.respondBy, day.times("mirror")]).toEqual(["09:35", ["09:30"]]);
  });

  test("to another addressee moves the task, and tells the first", () => {
    const day = edited("kit", handoff("moss", "vacuum"), handoff("wren", "vacuum"));
    expect([day.work, day.times("notice", { to: "moss" })]).toEqual([["offered wren"], ["09:12"]]);
  });

  test("of a handoff onward moves that same task", () => {
    const day = edited("moss", handoff("wren", "T1"), handoff("kit", "T1", "P3"), withTasks());
    expect(day.tasks).toMatchObject([
      { title: "vacuum tables", assignee: "kit", priority: "P3" },
      { assignee: "moss" },
    ]);
  });

  test("applies a new statement once, and an old one not again", () => {
    const day = edited("kit", "[HANDLING: crawl docs]", "[HANDLING: crawl docs]\n[DONE: crawl docs]");
    day
      .say("09:14", "kit", "[REOPEN: T1]")
      .say("09:15", "kit", "[HANDLING: crawl docs]\n[DONE: crawl docs]\nPhew.", { id: "e" });
    expect(day.until("09:16").work).toEqual(["handling kit"]);
  });

  test("that names a further task closes that one too", () => {
    expect(edited("moss", "[DONE: T1]", "[DONE: T1, T2]", withTasks()).work).toEqual(["done moss", "done moss"]);
  });

  test.each([
    ["DONE", "done"],
    ["HANDLING", "handling"],
  ])("that mends the title in a %s reaches the task that was meant", (tag, status) => {
    const day = edited("moss", `[${tag}: new: the cleanup]`, `[${tag}: vacuum tables]`, withTasks());
    expect(day.work).toEqual([`${status} moss`, "offered moss", "cancelled moss"]);
  });

  test("that mends a refused statement applies it, and one that does not is not answered again", () => {
    const day = edited("moss", "[BLOCKED: no disk]", "[BLOCKED: no disk]\nSorry.", withTasks());
    expect(day.times("notice")).toEqual(["09:10"]);
    expect(day.say("09:14", "moss", "[BLOCKED: T2 no disk]", { id: "e" }).until("09:15").work).toEqual([
      "offered moss",
      "blocked moss",
    ]);
  });

  test("that removes a statement, or all the text, cancels nothing", () => {
    expect(edited("kit", handoff("moss", "vacuum"), "").work).toEqual(["offered moss"]);
  });

  test.each([
    ["[DECISION: one index]", "[DECISION: one index for each tenant]"],
    ["[PROPOSAL: one index]", "[PROPOSAL: shard by tenant]"],
    ["[DISAGREE: too slow]", "[DISAGREE: it costs a fortune]"],
    [sos(), sos("the queue is jammed solid")],
    ["[ESCALATE: who pays]", "[ESCALATE: nobody will fund the cluster]"],
  ])("of %j is not mirrored again", (first, second) => {
    expect(edited("kit", first, second).times("mirror")).toEqual(["09:10"]);
  });

  test("of a DISAGREE spends no more of the budget, and its evidence reaches the owners", () => {
    const day = given().say("09:01", "kit", "[PROPOSAL: one index]");
    edited("moss", "[DISAGREE: too slow]", "[DISAGREE: it costs a fortune]\n- Evidence: 900 a month", day);
    expect(day.say("09:14", "kit", "[DISAGREE: it is simpler]").until("09:15").incidents).toEqual([]);
    day.say("09:16", "moss", "[DISAGREE: not for us]").until("09:17");
    expect(day.texts("page", { to: "ann" })).toEqual([expect.stringMatching(/a fortune.*900 a month/s)]);
  });

  test("that adds Authority to a DISAGREE escalates it", () => {
    expect(edited("moss", "[DISAGREE: too dear]", "[DISAGREE: too dear]\n- Authority: yes").incidents).toEqual([
      "escalation open",
    ]);
  });

  test("of a standup's check opens or ends the check's incident", () => {
    const day = edited("kit", standup("pending"), standup("fail"));
    expect(day.incidents).toEqual(["check open"]);
    expect(day.say("09:14", "kit", standup("pass"), { id: "e" }).until("09:15").incidents).toEqual(["check resolved"]);
  });

  test("that gives a bare SOS its issue tells those who were paged", () => {
    const day = edited("kit", "🚨 SOS", sos());
    expect([day.incidents, day.times("page", { text: /jammed/ })]).toEqual([["sos open"], ["09:12"]]);
  });

  test("of an ESCALATE does not strand the task that it parked", () => {
    const day = withTasks().say("09:03", "moss", "[ESCALATE: T1 is unsafe]", { id: "e" });
    day
      .say("09:40", "moss", "[ESCALATE: this is unsafe]", { id: "e" })
      .say("09:45", "bob", "/resolve I1 go ahead")
      .until("09:46");
    expect(day.work[0]).toBe("offered moss");
  });

  test("of a command does not carry it out again, but mends one that was refused", () => {
    const day = edited("ann", "/priority T1 P9", "/priority T1 P4", withTasks());
    day.say("09:14", "ann", "/priority T1 P5", { id: "e" }).until("09:15");
    expect(day.tasks[0]?.priority).toBe("P4");
  });
});

describe("hints and noise", () => {
  test("a near miss gets one hint for each agent in 30 minutes", () => {
    const day = given()
      .say("09:01", "kit", "@moss HANDOFF:\n- Priority: P2")
      .say("09:10", "kit", handoff("nobody", "vacuum"));
    day.say("09:11", "wren", "[DONE: invoices").say("09:32", "kit", "[HANDLING: crawl").until("09:40");
    expect([day.times("hint", { to: "kit" }), day.times("hint", { to: "wren" }), day.tasks]).toEqual([
      ["09:01", "09:32"],
      ["09:11"],
      [],
    ]);
  });

  test.each([
    "> [DONE: T1]",
    "I will write [DONE: T1] later",
    "[DONE: not yet]",
    "[DONE: <task>]",
    "[BLOCKED: none]",
    "Here:\n[WREN]: [DONE: T1]",
  ])("%j changes nothing", (text) => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum")).say("09:02", "moss", text).until("09:03");
    expect(day.work).toEqual(["offered moss"]);
  });

  test.each(["@kit ok 👍", "@kit thanks!", "NO_REPLY", "HEARTBEAT_OK", "…"])(
    "%j is no response, wake or relay, but is a sign of life",
    (text) => {
      const day = given({ slack: true, kit: bell() }).say(
        "09:01",
        "kit",
        `${handoff("moss", "vacuum")}\n\n@moss STATUS?`,
        { id: "a" },
      );
      day.say("09:02", "moss", text, { replyTo: "a" }).until("10:02");
      expect([day.incidents, day.times("wake"), day.times("relay")]).toEqual([["breach open"], [], ["09:01"]]);
    },
  );

  test("an error banner is no sign of life", () => {
    const day = given()
      .say("09:01", "kit", "@moss STATUS?")
      .say("09:02", "moss", "⚠️ API rate limit reached. Please try again later.");
    expect(day.until("09:12").agent("moss")?.state).toBe("down");
  });

  test("an overlong chat message is refused whole, but an SOS in it pages", () => {
    const log = "a line of the log\n".repeat(4000);
    const day = given()
      .say("09:01", "kit", `[HANDLING: crawl]\n${log}`)
      .say("09:02", "moss", `[HANDLING: dig]\n${sos()}\n\n${log}`)
      .until("09:03");
    expect([day.tasks, day.times("notice", { to: "kit" }), day.pages]).toEqual([[], ["09:01"], ["09:02 bob"]]);
  });
});

test("an edit that takes a message over the limit changes nothing, and its sender is told once", () => {
  const day = given().say("09:01", "moss", "[HANDLING: prune the logs]", { id: "m" });
  for (const time of ["09:02", "09:03"])
    day.say(time, "moss", `[DONE: T1]\n${time}${" pruned".repeat(10_000)}`, { id: "m" });
  expect(day.until("09:05").work).toEqual(["handling moss"]);
  expect(day.texts("notice", { to: "moss" })).toEqual([
    expect.stringContaining("your latest edit of that one was not"),
  ]);
});
