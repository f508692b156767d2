import { describe, expect, test } from "vitest";
import { given, handoff, instant, token } from "./scenario.ts";

const pager = { pagers: [{ type: "ntfy", topic: "pages", url: "http://127.0.0.1:9" }] };
const apiOnly = (handle: string) => ({ ...token(handle), telegram: undefined });
const TELEGRAM = { everyMs: 3000 };

describe("a handoff that must be relayed", () => {
  const team = (changes = {}) => given({ kit: token("kit"), bob: pager, ...changes });

  test("has its whole response time from when it is delivered", () => {
    const day = team().service("09:00:02", "telegram", "down");
    day.post("09:01", "kit", handoff("moss", "vacuum"));
    day.service("09:41", "telegram", "up").until("11:00");
    expect(day.delivered().filter(({ kind }) => kind !== "mirror")).toMatchObject([
      { at: "09:41", kind: "relay" },
      { at: "10:11", kind: "reminder", text: expect.stringContaining("10:41") },
      { at: "10:41", kind: "page", text: expect.stringContaining("moss has not answered T1") },
    ]);
  });

  test.each(["down", "refusing"] as const)("to a platform that stays %s pages a person, and blames nobody", (state) => {
    const day = team().service("09:00:02", "telegram", state);
    day.post("09:01", "kit", handoff("moss", "stop the leak", "P1"));
    day.post("09:02", "kit", handoff("moss", "rotate the keys", "P1"));
    expect(day.until("+1 09:00").delivered("pager bob")[0]).toMatchObject({
      at: "09:06",
      text: expect.stringMatching(/Urgent I1 · Watchbill has not been able to deliver T1 .* to moss\nNo agent is at/),
    });
    expect(day.incidents).toEqual(["undelivered open"]);
    expect(day.tasks).toMatchObject([{ breached: false }, { breached: false }]);
  });

  test("ends that incident when it arrives", () => {
    const day = team().outage("09:00:02");
    day.post("09:01", "kit", handoff("moss", "stop the leak", "P1"));
    day.caughtUp("10:00").until("10:04");
    expect(day.incidents).toEqual(["platform resolved", "undelivered resolved"]);
    expect(day.tasks).toMatchObject([{ respondBy: "10:05", breached: false }]);
  });

  test("is told to an agent that is on none of its room's platforms", () => {
    const day = team({ slack: true, moss: { telegram: undefined, slack: "U0MOSS" } });
    day.say("09:01", "kit", handoff("moss", "vacuum"), { room: "lab" }).until("09:02");
    expect(day.delivered("slack")).toMatchObject([{ to: ["moss"], text: expect.stringContaining("kit hands you T1") }]);
    expect(day.tasks).toMatchObject([{ respondBy: "10:01" }]);
  });

  test("is not delivered by reaching a platform where its agent is not", () => {
    const day = team({ slack: true }).service("09:00:02", "telegram", "down");
    day.post("09:01", "kit", handoff("moss", "stop the leak", "P1"));
    expect(day.until("09:10").incidents).toEqual(["undelivered open"]);
  });

  test("waits while its sender is paused", () => {
    const day = team().say("09:00:05", "ann", "/pause kit");
    day.post("09:01", "kit", handoff("moss", "vacuum"));
    day.say("09:50", "ann", "/resume kit").until("10:30");
    expect(day.tasks).toMatchObject([{ respondBy: "10:50", breached: false }]);
  });

  test("is not reported for the time in which Watchbill was not running", () => {
    const day = team().service("09:00:02", "telegram", "down");
    day.post("09:01", "kit", handoff("moss", "stop the leak", "P1"));
    day.restart("11:00").until("11:00:10").caughtUp("11:00:10").until("11:04");
    expect(day.incidents).toEqual([]);
  });
});

describe("after an outage", () => {
  test("a new P1 goes first, what is stale becomes one line, and a seen handoff's CANCEL still arrives", () => {
    const day = given({ kit: token("kit"), wren: apiOnly("wren") });
    day.post("09:01", "kit", handoff("moss", "vacuum"));
    day.outage("09:02");
    for (let i = 0; i < 10; i++) {
      day.post("09:10", "kit", handoff(i < 8 ? "wren" : "moss", `job ${i}`));
      day.post("09:10", i < 8 ? "wren" : "kit", `[${i < 8 ? "DONE" : "CANCEL"}: T${i + 2}]`);
    }
    day.post("09:20", "kit", "[CANCEL: T1]");
    day.post("09:59", "kit", handoff("moss", "stop the leak", "P1"));
    day.caughtUp("10:00", ["telegram"], TELEGRAM).until("10:04");
    const inRoom = day.delivered().filter(({ kind }) => kind === "relay" || kind === "notice");
    expect(inRoom.slice(1).map(({ text }) => text)).toEqual([
      expect.stringContaining("stop the leak"),
      expect.stringContaining("CANCEL: T1]"),
      expect.stringMatching(/Left out here: 20 delayed messages .*between T2 and T11/),
    ]);
    expect(day.tasks.at(-1)).toMatchObject({ respondBy: "10:05", breached: false });
  });

  test("an urgent notice about a task does not overtake its handoff", () => {
    const day = given({ kit: token("kit") }).service("09:00:02", "telegram", "down");
    day.post("09:01", "kit", handoff("moss", "vacuum"));
    day.say("09:01:10", "ann", "/priority T1 P1");
    day.service("09:01:40", "telegram", TELEGRAM).until("09:05");
    const toMoss = day.delivered().filter(({ to }) => to.includes("moss"));
    expect(toMoss.map(({ text }) => /HANDOFF|P1/.exec(text)?.[0]).slice(0, 2)).toEqual(["HANDOFF", "P1"]);
  });

  test("a handoff that was cancelled while it waited is left out, and its cancellation passes the talk", () => {
    const day = given({ kit: token("kit") }).service("09:00:02", "telegram", "down");
    day.post("09:01", "kit", handoff("moss", "drop the table", "P1"));
    day.post("09:01:05", "kit", "@moss lunch is at noon");
    day.post("09:01:10", "kit", "[CANCEL: T1]");
    day.service("09:01:40", "telegram", TELEGRAM).until("09:05");
    const relays = day.delivered().filter(({ kind }) => kind === "relay");
    expect(relays.map(({ text }) => /HANDOFF|CANCEL|lunch/.exec(text)?.[0])).toEqual(["CANCEL", "lunch"]);
  });

  test("a handoff that is heard late runs from then for an agent that has only an inbox", () => {
    const day = given({ moss: apiOnly("moss") })
      .outage("09:02")
      .caughtUp("11:00");
    day.say("11:00", "kit", handoff("moss", "vacuum"), { written: "09:04" }).until("11:10");
    expect(day.tasks).toMatchObject([{ respondBy: "12:00", breached: false }]);
  });
});

describe("Watchbill's own downtime", () => {
  const waiting = () => {
    const day = given({ kit: token("kit"), moss: apiOnly("moss") });
    day.post("09:01", "kit", handoff("moss", "vacuum"));
    return day.until("09:21");
  };

  test("does not count against an agent that has only the API, and the time before it does", () => {
    const day = waiting().restart("12:00").caughtUp("12:00").until("13:00");
    expect({ reminders: day.times("reminder"), pages: day.pages }).toEqual({
      reminders: ["12:10"],
      pages: ["12:40 bob"],
    });
  });

  test("leaves an answer just after it in time", () => {
    const day = waiting().restart("12:00").caughtUp("12:00");
    day.post("12:01", "moss", "[HANDLING: T1]");
    expect(day.tasks).toMatchObject([{ status: "handling", breached: false }]);
  });

  test("is excused too where the process was frozen, and did not restart", () => {
    const day = waiting().freeze("12:00").until("13:00");
    expect(day.sent("page")).toMatchObject([{ at: new Date(instant("12:40")).toISOString() }]);
  });
});

describe("the count to down", () => {
  test("starts when a relayed STATUS? is delivered", () => {
    const day = given({ kit: token("kit") }).service("09:00:02", "telegram", "down");
    day.post("09:01", "kit", "@moss STATUS?");
    day.service("09:04", "telegram", "up").until("09:30");
    expect({ pings: day.times("reminder"), pages: day.pages }).toEqual({ pings: ["09:09"], pages: ["09:14 bob"] });
  });

  test("stands still while the second ping cannot be delivered, and the owner is told that", () => {
    const day = given({ bob: pager }).say("09:01", "kit", "@moss STATUS?").service("09:02", "telegram", "down");
    expect(day.until("10:00").delivered("pager bob")).toMatchObject([
      { at: "09:11", text: expect.stringContaining("not been able to deliver a ping to moss") },
    ]);
    expect(day.agent("moss")?.state).toBe("up");
    day.service("10:00", "telegram", "up").until("10:06");
    expect(day.incidents).toEqual(["undelivered resolved", "agent-down open"]);
  });

  test("reaches an agent that is on none of the room's platforms", () => {
    const day = given({ slack: true, moss: { telegram: undefined, slack: "U0MOSS" } });
    day.say("09:01", "kit", "@moss STATUS?", { room: "lab" }).until("09:02");
    expect(day.delivered("slack")).toMatchObject([{ text: expect.stringContaining("kit asks for your status") }]);
  });
});
