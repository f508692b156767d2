import { describe, expect, test } from "vitest";
import { given, handoff, sos, token } from "./scenario.ts";

describe("a platform's outage", () => {
  test("stops the response clock of an agent that speaks only there, and tells the owners once", () => {
    const day = given({
      wren: token("wren"),
      bob: { pagers: [{ type: "ntfy", topic: "bob", url: "http://127.0.0.1:9" }] },
    })
      .say("09:04", "kit", handoff("moss", "vacuum"))
      .say("09:05", "kit", handoff("wren", "send invoices"));
    day.outage("09:20").outage("09:40").caughtUp("11:20").until("12:10");
    expect(day.tasks).toMatchObject([{ respondBy: "12:04" }, { respondBy: "10:05" }]);
    expect(day.incidents).toEqual(["platform resolved", "breach open", "breach open"]);
    expect(day.times("page", { to: "bob" })).toEqual(["09:21", "12:04"]);
  });

  test("stops the count to down", () => {
    const day = given().say("09:01", "kit", "@moss STATUS?").outage("09:03").caughtUp("10:03").until("10:30");
    expect(day.times("reminder")).toEqual(["10:06"]);
    expect(day.times("page", { text: /down/ })).toEqual(["10:11"]);
  });

  test("holds no slot against anybody", () => {
    const day = given({ standups: true }).outage("09:28").caughtUp("10:33").until("11:04");
    expect(day.times("reminder")).toEqual([]);
    expect(day.agent("moss")?.missedStandups).toEqual(0);
  });

  test("that is brief disturbs nobody", () => {
    expect(given().outage("09:10:00").caughtUp("09:10:40").until("10:00").kinds).toEqual(["board"]);
  });

  test("blames nobody for an answer that was given in time and heard late", () => {
    const day = given({ moss: token("moss") })
      .outage("09:02")
      .until("11:00")
      .caughtUp("11:00");
    day
      .say("11:00", "kit", handoff("moss", "vacuum"), { written: "09:04" })
      .say("11:00", "moss", "[HANDLING: T1]", { written: "09:50" });
    expect(day.until("11:05").incidents).toEqual(["platform resolved"]);
    expect(day.times("reminder")).toEqual([]);
  });
});

describe("after downtime", () => {
  const busy = () =>
    given({ wren: { owner: "bob" } })
      .say("09:01", "kit", handoff("moss", "vacuum"))
      .say("09:02", "kit", handoff("wren", "send invoices"))
      .say("09:03", "kit", handoff("wren", "chase debts"))
      .until("09:10");

  test("messages come first, and what is still due is one message for each person", () => {
    const day = busy()
      .restart("11:00:00")
      .say("11:00:05", "wren", "[HANDLING: T2]", { written: "09:45" })
      .caughtUp("11:00:06")
      .until("11:30");
    expect(day.tasks.map(({ breached }) => breached)).toEqual([true, false, true]);
    expect(day.sent("page")).toMatchObject([{ to: ["bob"], about: ["I1", "I2", "T1", "T3"] }]);
    expect(day.times("reminder")).toMatchObject([]);
  });

  test("an agent's reminders are one message", () => {
    const day = busy().restart("09:45").caughtUp("09:45:01").until("09:50");
    expect(day.sent("reminder")).toMatchObject([
      { to: ["moss"], about: ["T1"] },
      { to: ["wren"], about: ["T2", "T3"] },
    ]);
  });

  test("a late answer that came meanwhile counts as late, and pages nobody", () => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum")).until("09:10").restart("11:00");
    day.say("11:00:01", "moss", "[DONE: T1]", { written: "10:30" }).caughtUp("11:00:02").until("11:05");
    expect(day.tasks).toMatchObject([{ status: "done", breached: true }]);
    expect(day.pages).toMatchObject([]);
  });

  test("messages are applied in the order in which they were written", () => {
    const day = given({ slack: true, moss: { slack: "U0MOSS" } }).restart("10:00");
    day
      .say("10:00:01", "moss", "[DONE: vacuum]", { on: "slack", written: "09:30" })
      .say("10:00:02", "kit", handoff("moss", "vacuum"), { written: "09:20" });
    expect(day.caughtUp("10:00:03").until("10:01").tasks).toMatchObject([{ from: "kit", status: "done" }]);
  });

  test("nothing fires early or twice, however often it restarts", () => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum"));
    for (const time of ["09:01:01", "09:20", "09:31:30", "09:59", "10:01:30", "10:20"])
      day.until(time).restart(time).caughtUp(time);
    expect(day.until("11:00").times("reminder")).toEqual(["09:31"]);
    expect(day.pages).toEqual(["10:01 bob"]);
    expect(day.work).toEqual(["offered moss"]);
  });

  test("slots that fell meanwhile count against nobody", () => {
    const day = given({ standups: true }).until("09:20").restart("11:02").caughtUp("11:02").until("11:36");
    expect(day.times("reminder")).toEqual(["11:35"]);
    expect(day.agent("kit")?.missedStandups).toEqual(0);
  });

  test("a ladder and parking count from the first page that got through", () => {
    const day = given()
      .service("09:00:02", "telegram", "down")
      .say("09:01", "kit", sos())
      .say("09:01", "moss", "[HANDLING: vacuum]\n[ESCALATE: T1 is unsafe]")
      .until("09:01:10");
    day.restart("12:00").caughtUp("12:00", ["telegram"], "down").service("12:02", "telegram", "up");
    expect(day.until("12:31").times("page", { to: "cat" })).toEqual(["12:07", "12:22"]);
    expect(day.work).toEqual(["handling moss"]);
    expect(day.until("12:32").work).toEqual(["parked moss"]);
  });

  test("pings are not used up", () => {
    const day = given()
      .say("09:01", "kit", "@moss STATUS?")
      .until("09:02")
      .restart("12:00")
      .caughtUp("12:00")
      .until("12:30");
    expect(day.times("reminder")).toEqual(["12:05"]);
    expect(day.pages).toEqual(["12:10 bob"]);
  });

  test("a platform that never connects holds the other clocks for 30 s at most", () => {
    const day = given({ moss: token("moss") })
      .say("09:01", "kit", handoff("moss", "vacuum"))
      .until("09:10")
      .restart("11:00");
    expect(day.until("11:00:29").incidents).toEqual([]);
    expect(day.until("11:00:31").incidents).toEqual(["breach open"]);
  });
});

describe("a change of config", () => {
  test("keeps the work of an agent that has left, and puts it before the owners", () => {
    const day = given()
      .say("09:01", "kit", handoff("moss", "vacuum"))
      .reconfigure("09:10", { moss: null })
      .until("09:11");
    expect(day.work).toEqual(["offered moss"]);
    expect(day.texts("board").at(-1)).toEqual(expect.stringContaining("has left the roster"));
  });

  test("ends the incident of an agent that was down and has left", () => {
    const day = given().say("09:01", "kit", "@moss STATUS?").until("09:40");
    expect(day.incidents).toEqual(["agent-down open"]);
    expect(day.reconfigure("09:40", { moss: null }).until("09:41").incidents).toEqual(["agent-down resolved"]);
  });

  test("pages an agent's new owner where the old one has left", () => {
    const day = given()
      .say("09:01", "moss", "[ESCALATE: who pays]")
      .reconfigure("09:10", { bob: null, moss: { owner: "cat" } });
    expect(day.pages).toEqual(["09:01 bob", "09:10 cat"]);
  });

  test("sets the standup clock and the rules anew", () => {
    const day = given()
      .reconfigure("09:10", { moss: { standups: true }, rules: { respondP2: "10m" } })
      .say("09:11", "kit", handoff("wren", "send invoices"));
    expect(day.until("09:36").times("reminder")).toEqual(["09:16", "09:35"]);
    expect(day.pages).toEqual(["09:21 cat"]);
  });
});
