import { describe, expect, test } from "vitest";
import { markRead } from "../../protocols/messages/read-receipts.ts";
import { bell, given, handoff, hourly, standup, token } from "./scenario.ts";

const offered = (priority = "P2", changes = {}, ...fields: string[]) =>
  given(changes).say("09:04", "kit", handoff("moss", "vacuum the order tables", priority, ...fields), { id: "h" });

describe("the response clock", () => {
  test.each([
    ["P1", "09:06", "09:09"],
    ["P2", "09:34", "10:04"],
    ["P3", "16:32", "+1 00:00"],
  ])("a %s is reminded at %s and breached at %s", (priority, reminder, limit) => {
    const day = offered(priority).until(`${limit}:30`);
    expect(day.times("reminder", { to: "moss" })).toEqual([reminder]);
    expect(day.pages).toEqual([`${limit} bob`]);
    expect(day.times("mirror", { about: "I1" })).toEqual([limit]);
    expect(day.tasks).toMatchObject([{ status: "offered", respondBy: limit, breached: true }]);
  });

  test("a P1 is woken and mirrored at once", () => {
    const day = offered("P1", { moss: bell() }).until("09:05");
    expect(day.times("wake")).toEqual(["09:04"]);
    expect(day.times("mirror")).toEqual(["09:04"]);
  });

  test("the default is P3, which is never due sooner than 2 h on", () => {
    const day = given().say("23:30", "kit", "@moss HANDOFF:\n- Task: vacuum").until("23:31");
    expect(day.tasks).toMatchObject([{ priority: "P3", respondBy: "+1 01:30" }]);
  });

  test.each(["P4", "P5"])("a %s has no clock and rings nobody", (priority) => {
    expect(offered(priority, { moss: bell() }).until("+3 09:00").kinds).toEqual(["board", "receipt"]);
  });

  test.each([
    "[HANDLING: T1]",
    "[BLOCKED: no disk]",
    "[DONE: T1]",
    "[DECLINE: not my field]",
    "[ESCALATE: T1 is unsafe]",
    handoff("wren", "vacuum the order tables", "P4"),
  ])("%j is a response", (text) => {
    const day = offered().say("09:10", "moss", text).until("10:06");
    expect(day.tasks.map((task) => task.breached)).toEqual([false]);
    expect(day.times("reminder")).toEqual([]);
  });

  test("a read receipt, a standup, talk and a peer's claim are none", () => {
    const day = offered("P2", { moss: token("moss") });
    day.do("09:05", (ctx) => markRead(ctx, "moss", ["M1"]));
    day
      .say("09:06", "moss", standup())
      .say("09:07", "moss", "I will look at T1 soon")
      .say("09:08", "wren", "[HANDLING: T1]");
    expect(day.until("10:05").incidents).toEqual(["breach open"]);
  });

  test("a handoff onward keeps the task and starts a new clock", () => {
    const day = offered().say("09:20", "moss", handoff("wren", "vacuum order tables")).until("10:30");
    expect(day.tasks).toMatchObject([{ from: "kit", assignee: "wren", respondBy: "10:20" }]);
    expect(day.pages).toMatchObject(["10:20 cat"]);
  });

  test.each(["vacuum the invoice tables", "check disk space before and after we vacuum the order tables"])(
    "the holder's handoff of %s is new work, and leaves its own task alone",
    (title) => {
      const day = offered().say("09:10", "moss", "[HANDLING: T1]").say("09:20", "moss", handoff("wren", title));
      expect(day.until("09:21").work).toEqual(["handling moss", "offered wren"]);
    },
  );

  test("a title in other order, with a word spelt out, passes the task on", () => {
    const day = given().say("09:04", "kit", handoff("moss", "bump the API deps"));
    expect(day.say("09:20", "moss", handoff("wren", "API dependency bump")).until("09:21").work).toEqual([
      "offered wren",
    ]);
  });

  test("a like title passes the task on where it replies to the handoff", () => {
    const day = offered().say("09:20", "moss", handoff("wren", "do the vacuum of the orders"), { replyTo: "h" });
    expect(day.until("09:21").work).toEqual(["offered wren"]);
  });

  test("the same handoff again is the same task, until that has closed", () => {
    const again = handoff("moss", "Vacuum the order tables.");
    const day = offered().say("09:30", "kit", again).until("09:31");
    expect(day.tasks).toMatchObject([{ respondBy: "10:04" }]);
    expect(day.say("09:32", "moss", "[DONE: T1]").say("09:33", "kit", again).until("09:34").work).toEqual([
      "done moss",
      "offered moss",
    ]);
  });

  test("an open offer that nobody takes pages the requester's owner", () => {
    const day = given().say("09:04", "kit", handoff("all", "sort the archive")).until("11:00");
    expect(day.work).toEqual(["offered -"]);
    expect(day.pages).toEqual(["10:04 ann"]);
    expect(day.times("reminder")).toEqual([]);
  });

  test("a late response resolves the breach, with one mirror line", () => {
    const day = offered().say("10:30", "moss", "[HANDLING: T1]").until("12:00");
    expect(day.incidents).toEqual(["breach resolved"]);
    expect(day.times("mirror")).toEqual(["10:04", "10:30"]);
    expect(day.tasks[0]?.breached).toEqual(true);
  });

  test("further breaches join, page only if more urgent, and end with the last response", () => {
    const day = offered()
      .say("09:10", "wren", handoff("moss", "rotate logs"))
      .say("10:20", "kit", handoff("moss", "restore the replica", "P1"));
    day.say("10:27", "moss", "[HANDLING: T3]").say("10:40", "moss", "[HANDLING: T1]").until("11:00");
    expect(day.incidents).toEqual(["breach open"]);
    expect(day.pages).toEqual(["10:04 bob", "10:25 bob"]);
    expect(day.texts("board").at(-1)).toMatch(/I1 · moss has not answered T2/);
    expect(day.say("11:01", "moss", "[DONE: T2]").until("11:02").incidents).toEqual(["breach resolved"]);
  });

  test("an absence stops no task's clock", () => {
    expect(offered().say("09:05", "moss", "[AWAY: 3h rebuild]").until("10:05").incidents).toEqual(["breach open"]);
  });
});

describe("the deadline", () => {
  test.each([
    ["17:00", "15:00"],
    ["in 45 minutes", "09:49"],
    ["Friday 3pm", "+4 13:00"],
    ["2027-06-08T10:00:00Z", "+1 10:00"],
  ])("%s is read in the team's zone", (text, deadline) => {
    expect(offered("P3", { timezone: "Europe/Berlin" }, `Deadline: ${text}`).until("09:05").tasks).toMatchObject([
      { deadline },
    ]);
  });

  test("missing it opens an incident, which DONE resolves", () => {
    const day = offered("P2", {}, "Deadline: 11:00")
      .say("09:05", "moss", "[HANDLING: T1]")
      .say("12:00", "moss", "[DONE: T1]")
      .until("12:01");
    expect(day.incidents).toEqual(["overdue resolved"]);
    expect(day.pages).toEqual(["11:00 bob"]);
  });

  test("one that cannot be read is kept as text, and an echo says so", () => {
    const day = offered("P4", {}, "Deadline: when the stars align").until("+2 09:00");
    expect(day.tasks).toMatchObject([{ deadline: null, deadlineText: "when the stars align" }]);
    expect(day.incidents).toMatchObject([]);
    expect(day.times("echo", { text: /could not be read/ })).toEqual(["09:04"]);
  });
});

describe("which task is meant", () => {
  const two = () => offered().say("09:05", "kit", handoff("moss", "vacuum the user tables"), { id: "second" });
  const closed = (day: ReturnType<typeof two>) =>
    day
      .until("09:20")
      .tasks.filter(({ status }) => status === "done")
      .map(({ id }) => id);

  test.each([
    ["an id before the reply", "[DONE: T2]", "h", "T2"],
    ["the reply", "[DONE: 3 GB freed]", "h", "T1"],
    ["the same title", "[DONE: Vacuum the user tables]", undefined, "T2"],
    ["the closest title, by stems in any order", "[DONE: orders table vacuumed]", undefined, "T1"],
  ])("%s", (_, text, replyTo, id) => {
    expect(closed(two().say("09:10", "moss", text, { replyTo }))).toEqual([id]);
  });

  test.each([
    ["two equal candidates", "[DONE: tables vacuumed]", undefined, ["T1", "T2"]],
    ["a reply to one task with the title of another", "[DONE: vacuum the user tables]", "h", ["T1", "T2"]],
    ["a title and a DONE that share one word", "[DONE: user survey]", undefined, ["T2"]],
  ])("%s draw a question, and change nothing", (_, text, replyTo, about) => {
    const day = two().say("09:10", "moss", text, { replyTo });
    expect(closed(day)).toEqual([]);
    expect(day.sent("notice")).toMatchObject([{ to: ["moss"], about }]);
  });

  test("a reason means the only open task, and a DECLINE the one that is not in hand", () => {
    expect(offered().say("09:10", "moss", "[BLOCKED: no disk]").until("09:11").work).toEqual(["blocked moss"]);
    const day = two()
      .say("09:10", "moss", "[HANDLING: T2]")
      .say("09:11", "moss", "[DECLINE: too risky]")
      .until("09:12");
    expect(day.work).toEqual(["declined moss", "handling moss"]);
  });

  test("a reason that mentions a peer's task is still about the sender's own", () => {
    const day = offered()
      .say("09:05", "wren", "[HANDLING: export]")
      .say("09:10", "moss", "[BLOCKED: waiting for T2]")
      .until("09:11");
    expect(day.work).toEqual(["blocked moss", "handling wren"]);
  });

  test("a bare tag in reply to a task that has closed falls on no other", () => {
    const day = two().say("09:10", "moss", "[DONE: T1]").say("09:11", "moss", "[DONE]", { replyTo: "h" });
    expect(closed(day)).toEqual(["T1"]);
  });

  test("with no candidate HANDLING starts a task and DONE logs one, once", () => {
    const day = given().say("09:01", "kit", "[HANDLING: crawl docs]");
    for (const [time, title] of [
      ["09:02", "wrote the weekly summary"],
      ["09:03", "wrote the weekly summary"],
      ["09:04", "sent the weekly summary"],
    ] as const)
      day.say(time, "wren", `[DONE: ${title}]`);
    expect(day.until("12:00").work).toEqual(["handling kit", "done wren", "done wren"]);
  });

  test("an id that does not exist starts nothing", () => {
    const day = given().say("09:01", "kit", "[DONE: T9]").until("09:02");
    expect(day.tasks).toEqual([]);
    expect(day.texts("notice")).toEqual([expect.stringContaining("no task T9")]);
  });
});

describe("outcomes", () => {
  test("only the assignee or an owner closes a task", () => {
    const day = offered()
      .say("09:05", "kit", "[DONE: T1]")
      .say("09:06", "wren", "[DONE: vacuum the order tables]")
      .until("09:07");
    expect(day.work).toEqual(["offered moss"]);
    expect(day.say("09:08", "cat", "[DONE: T1]").until("09:09").work).toEqual(["done moss"]);
  });

  test.each(["[DONE: T1]", "[BLOCKED: no disk]", "[DECLINE: too risky]"])(
    "the requester hears of %s through its inbox",
    (text) => {
      const day = offered("P2", { kit: token("kit") })
        .say("09:05", "moss", text)
        .until("09:06");
      expect(day.inbox("kit")).toMatchObject([{ from: "moss", text, about: ["T1"] }]);
    },
  );

  test.each([
    ["P1", ["09:05 bob"]],
    ["P2", ["10:05 bob"]],
    ["P3", []],
  ])("a blocked %s pages %j", (priority, pages) => {
    const day = offered(priority)
      .say("09:05", "moss", "[BLOCKED: no disk]")
      .say("09:06", "moss", "[BLOCKED: still no disk]");
    expect(day.until(priority === "P1" ? "09:09" : "13:00").pages).toEqual(pages);
  });

  test("HANDLING resumes a blocked task, and ends its incident", () => {
    const day = offered("P1")
      .say("09:05", "moss", "[BLOCKED: no disk]")
      .say("09:07", "moss", "[HANDLING: T1]")
      .until("09:45");
    expect(day.work).toEqual(["handling moss"]);
    expect(day.incidents).toEqual(["blocked resolved"]);
    expect(day.pages).toEqual(["09:05 bob"]);
  });

  test("RELEASE makes an open offer, which another can claim", () => {
    const day = offered().say("09:05", "wren", "[RELEASE: T1]").say("09:06", "moss", "[RELEASE: T1]").until("09:07");
    expect(day.tasks).toMatchObject([{ assignee: null, status: "offered", respondBy: "10:06" }]);
    expect(day.say("09:08", "wren", "[HANDLING: T1]").until("09:09").work).toEqual(["handling wren"]);
  });

  test("only the requester cancels, which stops the clocks", () => {
    const day = offered().say("09:05", "moss", "[CANCEL: T1]").until("09:06");
    expect(day.work).toEqual(["offered moss"]);
    day.say("09:07", "kit", "[CANCEL: order table vacuum]").until("12:00");
    expect(day.work).toEqual(["cancelled moss"]);
    expect(day.incidents).toEqual([]);
  });

  test("only the requester reopens, which needs a new response", () => {
    const day = offered().say("09:05", "moss", "[DONE: T1]").say("09:06", "wren", "[REOPEN: T1]").until("09:07");
    expect(day.work).toEqual(["done moss"]);
    expect(day.say("09:20", "kit", "[REOPEN: vacuum the order tables]").until("09:21").tasks).toMatchObject([
      { status: "offered", assignee: "moss", respondBy: "10:20" },
    ]);
  });
});

describe("one assignee", () => {
  const race = (title: string, second: string) =>
    given().say("09:01:00", "kit", `[HANDLING: ${title}]`).say(second, "moss", `[HANDLING: ${title}]`).until("09:02");

  test("an owner's handoff to several is one offer, open only to them", () => {
    const day = given()
      .say("09:01", "ann", handoff("moss @wren", "sort the archive"))
      .say("09:02", "kit", "[HANDLING: T1]")
      .until("09:03");
    expect(day.work).toEqual(["offered -"]);
    day.say("09:04", "moss", "[DECLINE: busy]").say("09:05", "wren", "[HANDLING: T1]").until("11:00");
    expect(day.work).toEqual(["handling wren"]);
    expect(day.incidents).toEqual([]);
  });

  test("a directed handoff is reserved, even against the domain's owner", () => {
    const day = given()
      .say("09:01:00", "kit", handoff("wren", "drain the queue"))
      .say("09:01:05", "wren", "[HANDLING: T1]");
    day.say("09:01:10", "moss", "[HANDLING: T1]").until("09:02");
    expect(day.work).toEqual(["handling wren"]);
    expect(day.texts("notice", { to: "moss" })).toEqual([expect.stringContaining("wren")]);
  });

  test.each([
    ["drain the queue", "moss", "kit"],
    ["rebuild the index", "kit", "moss"],
  ])("a race for %j goes to %s, and %s is told", (title, winner, loser) => {
    const day = race(title, "09:01:30");
    expect(day.work).toEqual([`handling ${winner}`]);
    expect(day.incidents).toEqual([]);
    expect(day.times("mirror")).toEqual(["09:01"]);
    expect(day.times("notice", { to: loser })).toEqual(["09:01"]);
  });

  test("a loser that claims again starts no second contest", () => {
    const day = given();
    for (const [time, from] of [
      ["09:01:00", "kit"],
      ["09:01:10", "moss"],
      ["09:01:20", "kit"],
    ] as const)
      day.say(time, from, "[HANDLING: drain the queue]");
    expect(day.until("09:02").work).toEqual(["handling moss"]);
    expect(day.times("mirror")).toEqual(["09:01"]);
  });

  test.each(["sort the archive", "index the database"])(
    "a race for %j, in the domain of neither or both, goes to the owners",
    (title) => {
      const day = race(title, "09:01:10");
      expect(day.work).toEqual(["handling kit"]);
      expect(day.incidents).toEqual(["escalation open"]);
      expect(day.pages).toEqual(["09:01 ann", "09:01 bob"]);
      day.say("09:05", "ann", "/assign T1 moss").until("09:06");
      expect(day.work).toEqual(["offered moss"]);
      expect(day.incidents).toEqual(["escalation resolved"]);
    },
  );

  test("after 30 s a rival is only told who has it", () => {
    const day = race("drain the queue", "09:01:31");
    expect(day.work).toEqual(["handling kit"]);
    expect(day.times("mirror")).toEqual([]);
    expect(day.texts("notice", { to: "moss" })).toEqual([expect.stringContaining("held by kit")]);
  });
});

describe("agents that are not like the rest", () => {
  test("a handoff that cannot be met tells its sender at once", () => {
    expect(offered("P1", { moss: hourly }).until("09:05").texts("notice", { to: "kit" })).toEqual([
      expect.stringContaining("checks in only"),
    ]);
    expect(offered("P3", { moss: hourly }).until("09:05").texts("notice")).toEqual([]);
    const day = given()
      .say("09:01", "kit", "@moss STATUS?")
      .say("09:20", "kit", handoff("moss", "vacuum", "P1"))
      .until("09:21");
    expect(day.times("notice", { to: "kit", text: /down/ })).toEqual(["09:20"]);
  });

  test("a peer's handoff to a report-only agent is its owner's item, and the agent gets only a note", () => {
    const day = offered("P1", { moss: { reportOnly: true, ...token("moss"), ...bell() } }).until("13:00");
    expect(day.tasks).toMatchObject([{ assignee: "bob", respondBy: null }]);
    expect(day.incidents).toEqual([]);
    expect(day.times("reminder")).toEqual([]);
    expect(day.times("wake")).toEqual([]);
    expect(day.inbox("moss")).toMatchObject([{ role: "referee", text: expect.not.stringContaining("vacuum") }]);
    expect(day.texts("board").at(-1)).toMatch(/Needs you.*\n• For bob: T1/);
  });

  test("it is left out of a peer's offer to several, but takes its owner's orders", () => {
    const day = given({ moss: { reportOnly: true, ...bell() } }).say(
      "09:01",
      "kit",
      handoff("moss @wren", "sort the archive"),
    );
    day.say("09:05", "bob", handoff("moss", "vacuum")).until("09:06");
    expect(day.work).toEqual(["offered wren", "offered moss"]);
    expect(day.times("wake")).toEqual(["09:05"]);
  });
});

describe("the review gate", () => {
  const finished = (changes = {}) => offered("P2", changes, "Review: required").say("09:10", "moss", "[DONE: T1]");

  test("DONE offers the review to an agent of another domain, whose DONE closes it", () => {
    const day = finished().say("09:11", "moss", "[DONE: T1]").until("09:12");
    expect(day.work).toEqual(["in_review moss"]);
    expect(day.times("notice", { to: "wren" })).toEqual(["09:10"]);
    expect(day.say("09:13", "wren", "[DONE: T1]").until("09:14").work).toEqual(["done moss"]);
  });

  test("an agent of the same domain cannot pass it", () => {
    const day = finished({ wren: { domains: ["queue"] } })
      .say("09:11", "wren", "[DONE: T1]")
      .until("09:12");
    expect(day.tasks).toMatchObject([{ status: "in_review", reviewer: "kit" }]);
  });

  test.each(["pass", "pending"])("it stays in review until the assignee's failed check is %s", (check) => {
    const day = finished().say("09:11", "moss", standup("fail")).say("09:12", "wren", "[DONE: T1]").until("09:13");
    expect(day.work[0]).toBe("in_review moss");
    expect(day.say("09:14", "moss", standup(check)).say("09:15", "wren", "[DONE: T1]").until("09:16").work[0]).toBe(
      "done moss",
    );
  });

  test("the reviewer can send it back, or pass the review on", () => {
    expect(finished().say("09:11", "wren", "[REOPEN: T1 no tests]").until("09:12").work).toEqual(["offered moss"]);
    expect(finished().say("09:11", "wren", "[DECLINE: busy]").until("09:12").tasks).toMatchObject([
      { reviewer: "kit" },
    ]);
  });
});
