import { describe, expect, test } from "vitest";
import { recordSent, recordUndeliveredPage } from "../../protocols/delivery/send-results.ts";
import { bell, given, handoff, instant, sos, standup, token } from "./scenario.ts";

const asleep = { bob: { quietHours: "08:00-13:00" } };

describe("an SOS", () => {
  test("pages the owner, the others after 5 min, then all every 15 min, six times, through quiet hours", () => {
    const day = given(asleep).say("09:01", "moss", sos()).until("15:00");
    const rounds = ["09:21", "09:36", "09:51", "10:06", "10:21", "10:36"];
    expect(day.times("page", { to: "bob" })).toEqual(["09:01", ...rounds]);
    expect(day.times("page", { to: "cat" })).toEqual(["09:06", ...rounds]);
    expect(day.times("mirror")).toEqual(["09:01"]);
  });

  test("with no fields is still one", () => {
    expect(given().say("09:01", "moss", "🚨 SOS").until("09:02").pages).toEqual(["09:01 bob"]);
  });

  test("that is repeated joins, and pages again only if acknowledged over 30 min ago", () => {
    const day = given().say("09:01", "moss", sos()).say("09:02", "moss", sos()).say("09:03", "bob", "/ack I1");
    day.say("09:32", "moss", sos()).say("09:34", "moss", sos()).until("09:35");
    expect(day.incidents).toEqual(["sos open"]);
    expect(day.pages).toEqual(["09:01 bob", "09:34 bob"]);
  });

  test("with another issue or sender, or after the end of the first, is a new incident", () => {
    const day = given()
      .say("09:01", "moss", sos())
      .say("09:02", "moss", sos("the queue is empty"))
      .say("09:03", "kit", sos());
    day.say("09:04", "bob", "/resolve I1").say("09:05", "moss", sos()).until("09:06");
    expect(day.incidents).toEqual(["sos resolved", "sos open", "sos open", "sos open"]);
  });

  test("in a flood is merged into a page a minute, and none is dropped", () => {
    const day = given();
    for (let i = 0; i < 30; i++) day.say(instant("09:01") + i * 4000, "moss", sos(`shard ${i} is lost`));
    const pages = day.until("09:05").sent("page");
    expect(day.pages).toEqual(["09:01 bob", "09:02 bob", "09:03 bob"]);
    expect(new Set(pages.flatMap(({ about }) => about)).size).toBe(30);
    expect(day.post("09:05", "bob", "/ack all").notes).toEqual(["Acknowledged 30 incidents."]);
    expect(day.until("12:00").pages).toHaveLength(3);
  });

  test("gets through a pause, and past a command that opens its message", () => {
    const day = given({ slack: true })
      .say("09:01", "ann", "/pause")
      .say("09:02", "moss", `!help\n${sos()}`)
      .until("09:03");
    expect(day.pages).toEqual(["09:02 bob"]);
    expect(day.times("relay")).toEqual(["09:02"]);
  });

  test("is cleared by its sender, and by no other agent", () => {
    const day = given().say("09:01", "moss", sos()).say("09:02", "kit", "[RESOLVED: I1]").until("09:03");
    expect(day.incidents).toEqual(["sos open"]);
    day.say("09:04", "moss", "[RESOLVED: restarted it]").until("12:00");
    expect(day.incidents).toEqual(["sos resolved"]);
    expect(day.pages).toEqual(["09:01 bob"]);
    expect(day.times("mirror")).toEqual(["09:01", "09:04"]);
  });
});

describe("pages", () => {
  const breached = (priority = "P2") => given(asleep).say("09:01", "kit", handoff("moss", "vacuum", priority));

  test("a P1 that is breached or overdue climbs the ladder", () => {
    expect(breached("P1").until("09:12").pages).toEqual(["09:06 bob", "09:11 ann", "09:11 cat"]);
    const day = given()
      .say("09:01", "kit", handoff("moss", "vacuum", "P1", "Deadline: 10:00"))
      .say("09:02", "moss", "[HANDLING: T1]")
      .say("09:30", "moss", "[REPORT: T1 goes on]");
    expect(day.until("10:06").pages).toEqual(["10:00 bob", "10:05 ann", "10:05 cat"]);
  });

  test("one that an owner lowers comes off the ladder", () => {
    const day = given()
      .say("09:01", "kit", handoff("moss", "vacuum", "P1"))
      .say("09:02", "moss", "[BLOCKED: no disk]");
    expect(day.say("09:04", "bob", "/priority T1 P3").until("12:00").pages).toEqual(["09:02 bob"]);
  });

  test("normal ones wait out quiet hours and go as one, though the mirror does not wait", () => {
    const day = breached().say("11:00", "moss", standup("fail")).until("18:00");
    expect(day.sent("page")).toMatchObject([{ about: ["I1", "I2", "T1", "T2"] }]);
    expect(day.pages).toMatchObject(["13:00 bob"]);
    expect(day.times("mirror")).toMatchObject(["10:01", "11:00"]);
  });

  test("resolving an incident cancels its unsent page", () => {
    expect(breached().say("12:00", "moss", "[HANDLING: T1]").until("18:00").pages).toEqual([]);
  });

  test("a page has buttons, any owner's press stops the paging, and every copy shows who", () => {
    const day = given().say("09:01", "moss", sos()).until("09:07");
    expect(day.sends.find(({ kind }) => kind === "page")?.route).toMatchObject({
      buttons: [{ command: "/ack I1" }, { command: "/snooze I1" }, { command: "/resolve I1" }],
    });
    expect(day.press("09:08", "cat", "/ack I1", "once")).toEqual("Acknowledged I1.");
    expect(day.press("09:09", "cat", "/ack I1", "once")).toEqual("Acknowledged I1.");
    expect(day.until("12:00").pages).toHaveLength(3);
    expect(day.sent("page-update")).toMatchObject([
      { to: ["bob", "ann", "cat"], text: expect.stringContaining("acknowledged by cat") },
    ]);
  });

  test("one that cannot be delivered mentions its owner in the mirror, and says why", () => {
    const day = given().say("09:01", "moss", sos());
    day.do("09:02", (ctx) =>
      recordUndeliveredPage(ctx, {
        owner: "bob",
        incidents: ["I1"],
        about: [],
        text: ["I1"],
        buttons: [],
        reason: "the bot is muted",
      }),
    );
    expect(day.texts("mirror", { to: "bob" })).toEqual([expect.stringMatching(/@bob.*the bot is muted/)]);
  });

  test("a snooze pages again when it ends", () => {
    const day = given().say("09:01", "moss", sos()).say("09:02", "bob", "!snooze I1 1h").until("10:03");
    expect(day.pages).toEqual(["09:01 bob", "10:02 bob"]);
  });
});

describe("an escalation", () => {
  const escalated = (changes = {}) =>
    given(changes)
      .say("09:01", "kit", handoff("moss", "drop the old schema", "P2", "Deadline: 11:00"))
      .say("09:02", "moss", "[HANDLING: T1]\n[HANDLING: rotate logs]")
      .say("09:10", "moss", "[ESCALATE: dropping the old schema]\n- Parties: Kitty\n- Request: say yes or no");

  test("unanswered for 30 min parks only its task, stops its clocks and pages once more", () => {
    const day = escalated().until("15:00");
    expect(day.work).toEqual(["parked moss", "handling moss"]);
    expect(day.incidents).toEqual(["escalation open"]);
    expect(day.pages).toEqual(["09:10 bob", "09:10 ann", "09:40 bob", "09:40 ann"]);
    expect(day.sent("notice", { text: /Move on/ })).toMatchObject([{ to: ["moss", "kit"] }]);
  });

  test("that is acknowledged parks nothing", () => {
    const day = escalated().say("09:20", "ann", "/ack I1").until("10:30");
    expect(day.work[0]).toEqual("handling moss");
    expect(day.pages.length).toEqual(2);
  });

  test("parks on time through quiet hours, after which the owner gets one page", () => {
    const day = escalated(asleep).until("09:41");
    expect(day.work[0]).toEqual("parked moss");
    expect(day.until("15:00").times("page", { to: "bob" })).toEqual(["13:00"]);
  });

  test("ends with a ruling that reaches each party as the owner's word, and unparks the task", () => {
    const day = escalated({ kit: token("kit") })
      .say("12:40:02", "bob", "/resolve I1 keep it for a month")
      .until("12:45");
    expect(day.tasks[0]).toMatchObject({ status: "handling", deadline: "14:00" });
    expect(day.sent("notice", { text: /keep it for a month/ })).toMatchObject([
      { to: ["moss", "kit"], about: ["I1", "T1", "R1"] },
    ]);
    expect(day.inbox("kit").at(-1)).toMatchObject({ from: "bob", role: "owner" });
    expect(day.times("mirror", { text: /keep it for a month/ })).toEqual(["12:40"]);
  });

  test.each([
    ["go ahead", "resolved"],
    ["ok", "acknowledged"],
  ])("is, by the reply %j to its page, %s", (text, status) => {
    const day = escalated();
    day.do("09:11", (ctx) =>
      recordSent(ctx, { kind: "page", to: ["bob"], about: ["I1", "T1"], post: { platform: "telegram", ref: "page" } }),
    );
    day.say("09:12", "bob", text, { replyTo: "page", place: { direct: true, address: {} } });
    expect(day.until("09:13").incidents).toEqual([`escalation ${status}`]);
  });

  test("is joined by the other party's, and cleared by its sender", () => {
    const day = escalated()
      .say("09:12", "kit", "[ESCALATE: moss is sitting on T1]")
      .say("09:50", "moss", "[RESOLVED: we agreed]")
      .until("09:51");
    expect(day.incidents).toEqual(["escalation resolved"]);
    expect(day.work[0]).toEqual("handling moss");
  });

  test("by a bystander parks nobody's work", () => {
    const day = given()
      .say("09:01", "moss", "[HANDLING: vacuum]")
      .say("09:02", "wren", "[ESCALATE: I dislike T1]")
      .until("10:00");
    expect(day.work).toEqual(["handling moss"]);
  });
});

describe("owners' commands", () => {
  const ordered = (command: string) =>
    given()
      .say("09:01", "kit", handoff("moss", "vacuum", "P4"))
      .say("09:10", "cat", command)
      .until("09:11");

  test.each([
    ["/assign T1 kitty", { assignee: "kit", status: "offered" }],
    ["!priority t1 p2", { priority: "P2", respondBy: "10:10" }],
    ["/done T1", { status: "done" }],
    ["!CANCEL T1", { status: "cancelled" }],
  ])("%s changes the task, and tells its agent", (command, task) => {
    const day = ordered(command);
    expect(day.tasks).toMatchObject([task]);
    expect(day.times("receipt", { to: "cat" })).toMatchObject(["09:10"]);
    expect(day.times("notice", { to: "moss" })).toMatchObject(["09:10"]);
  });

  test.each([
    ["/board", /moss · up\n.*T1/],
    ["/why T1", /offered to moss as P4 by kit/],
    ["/whoami", /owner cat.*wren/],
    ["/help", /\/snooze I1 1h/],
    ["/done T7", /no task T7/],
    ["/assign T1 nobody", /kit, moss and wren/],
    ["/ack", /No incident is waiting/],
    ["/pause nobody", /No agent is called/],
  ])("%s is answered in words", (command, answer) => {
    expect(ordered(command).texts("notice", { to: "cat" })).toEqual([expect.stringMatching(answer)]);
  });

  test("a pause holds wakes, relays and reminders until it ends, and recording goes on", () => {
    const day = given({ slack: true, moss: bell() })
      .say("09:01", "ann", "/pause")
      .say("09:02", "kit", handoff("moss", "vacuum"))
      .until("09:45");
    expect(day.work).toEqual(["offered moss"]);
    expect(day.kinds).toEqual(["board", "receipt"]);
    day.say("09:50", "ann", "/resume").until("09:55");
    expect(day.times("wake")).toEqual(["09:50"]);
    expect(day.times("relay")).toEqual(["09:50"]);
    expect(day.times("reminder")).toEqual(["09:50"]);
  });

  test("a pause of one agent leaves the others alone", () => {
    const day = given({ standups: true, moss: bell(), wren: bell() })
      .say("09:01", "ann", "/pause moss")
      .say("09:02", "kit", "@moss @wren any news?")
      .until("09:36");
    expect(day.times("wake", { to: "moss" })).toMatchObject([]);
    expect(day.times("wake", { to: "wren" })).toMatchObject(["09:02", "09:35"]);
    expect(day.sent("reminder")).toMatchObject([{ to: ["kit", "wren"] }]);
  });
});
