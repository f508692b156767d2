import { describe, expect, test } from "vitest";
import { supersededTasks } from "../../protocols/messages/read-receipts.ts";
import { writeNote } from "../../protocols/notes/notes.ts";
import { applyItemAction, claimNext } from "../../protocols/notes/queue.ts";
import { owedWorkLines } from "../../protocols/reports/views.ts";
import { recordHeartbeat } from "../../protocols/standups/standup.ts";
import { bell, given, handoff, instant, sos, standup, token } from "./scenario.ts";

const STANDUPS = { standups: { every: "30m" }, moss: { standups: false }, wren: { standups: false } };

describe("talk that costs money", () => {
  test("a fast loop is broken as a slow one is, and each owner is told once", () => {
    const day = given({ kit: bell(), moss: bell() });
    for (let i = 0; i < 44; i++) {
      const [from, to] = i % 2 ? ["moss", "kit"] : ["kit", "moss"];
      day.say(instant("09:01") + i * 5000, from, `@${to} and what about point ${i}?`);
    }
    expect(day.until("12:00").pages.toSorted()).toEqual(["09:01 ann", "09:01 bob"]);
    expect(new Set(day.times("wake"))).toEqual(new Set(["09:01"]));
  });

  test("a flood of quota errors wakes, relays and answers nothing, shows once on the board, and pages once", () => {
    const day = given({ slack: true, moss: bell() });
    for (let i = 0; i < 30; i++) day.say(instant("09:01") + i * 20_000, "kit", "@moss Error: 429 Too Many Requests");
    expect(day.until("10:00").kinds).toEqual(["board", "mirror", "page", "reminder"]);
    expect(day.pages).toEqual(["09:11 ann"]);
    expect(day.texts("board", { text: /kit · only runtime errors since 09:01/ })).toHaveLength(1);
    expect(day.say("10:01", "kit", "back again").until("10:02").texts("board").at(-1)).toContain("kit · up");
  });

  test("a heartbeat sentinel in the chat proves life, but is no standup and is not mirrored", () => {
    const day = given(STANDUPS).say("09:30", "kit", "HEARTBEAT_OK").say("10:00", "kit", "HEARTBEAT_OK").until("10:20");
    expect(day.agent("kit")).toMatchObject({ state: "up", missedStandups: 2 });
    expect(day.sent("mirror")).toEqual([]);
  });

  test("repeated standups draw no words, and change only the one board", () => {
    const day = given(STANDUPS);
    for (const time of ["09:25", "09:27", "09:30", "09:31"]) day.say(time, "kit", standup());
    expect(day.until("09:45").kinds).toEqual(["board", "receipt"]);
  });
});

describe("mail that comes late", () => {
  const stale = (day, reader) =>
    day.inbox(reader).map((mail) => day.do(0, (ctx) => supersededTasks(ctx, reader, mail)));

  test.each([
    ["cancelled", "kit", "[CANCEL: T1]"],
    ["given to another", "ann", "/assign T1 wren"],
  ])("a handoff that has since been %s is marked as superseded", (_, from, text) => {
    const day = given({ moss: token("moss") }).say("09:01", "kit", handoff("moss", "vacuum"));
    expect(stale(day.until("09:02"), "moss")).toEqual([undefined]);
    expect(stale(day.say("09:03", from, text).until("09:04"), "moss")[0]).toEqual(["T1"]);
  });

  test("an open offer is superseded for all but the agent that took it", () => {
    const day = given({ moss: token("moss"), wren: token("wren") }).say("09:01", "kit", handoff("all", "vacuum"));
    day.say("09:02", "wren", "[HANDLING: T1]").until("09:03");
    expect(stale(day, "moss")).toEqual([["T1"]]);
    expect(stale(day, "wren")).toEqual([undefined]);
  });

  test("a name in the middle of a later line still reaches its agent", () => {
    const day = given({ moss: token("moss") }).say("09:01", "kit", "The import is over.\nCould Moss look at the log?");
    expect(day.until("09:02").inbox("moss")).toHaveLength(1);
  });

  test("a handoff whose deadline has passed says so, and sets no clock", () => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum", "P4", "Deadline: 2027-06-06T17:00:00Z"));
    expect(day.until("12:00").texts("notice", { to: "kit" })).toEqual([expect.stringContaining("has already passed")]);
    expect(day.incidents).toEqual([]);
  });
});

describe("alarms", () => {
  test("two dead agents cost each owner one page in three days, and one line when the last is back", () => {
    const day = given({ ...STANDUPS, moss: {}, digest: false }).until("+3 09:00");
    expect(day.pages).toEqual(["10:15 ann", "10:15 bob"]);
    expect(day.times("reminder")).toEqual(["09:35", "10:05", "10:10"]);
    day.say("+3 09:01", "kit", "hello").say("+3 09:02", "moss", "hello").until("+3 09:03");
    expect(day.texts("mirror", { text: /I1 resolved/ })).toHaveLength(1);
  });

  test("one that an owner has dismissed does not come back, though the agent stays blocked", () => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum")).say("09:02", "moss", "[BLOCKED: no disk]");
    day.say("10:10", "bob", "/resolve I1").say("11:00", "moss", "[BLOCKED: still no disk]").until("+2 09:00");
    expect(day.pages).toEqual(["10:02 bob"]);
    expect(day.incidents).toEqual(["blocked resolved"]);
  });

  test("a word in another room answers a ping", () => {
    const day = given().say("09:01", "kit", "@moss STATUS?").say("09:04", "moss", "Running tests", { room: "lab" });
    expect(day.until("09:30").incidents).toEqual([]);
  });

  test("a model that takes a minute to answer a P1 is not chased", () => {
    const day = given()
      .say("09:01", "kit", handoff("moss", "vacuum", "P1"))
      .say("09:02:30", "moss", "[HANDLING: T1]");
    expect(day.until("09:30").sent("reminder")).toEqual([]);
    expect(day.pages).toEqual([]);
  });

  test("an agent that answers every nudge with an empty tick is alive, and still in breach", () => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum"));
    for (const time of ["09:15", "09:32", "09:45", "10:00"]) day.do(time, (ctx) => recordHeartbeat(ctx, "moss"));
    expect(day.until("10:05").agent("moss")?.state).toEqual("up");
    expect(day.incidents).toEqual(["breach open"]);
  });

  test("quiet hours are the team's, also on the night that the clocks change", () => {
    const day = given({ timezone: "America/New_York", bob: { quietHours: "23:00-07:00" } }, "2027-03-14T04:30:00Z");
    day.say("2027-03-14T04:30:00Z", "kit", handoff("moss", "vacuum")).until("2027-03-14T13:00:00Z");
    expect(day.sent("page")).toMatchObject([{ at: "2027-03-14T11:00:00.000Z" }]);
  });

  test("a question that nobody answers is in every digest until somebody does", () => {
    const day = given().say("09:01", "kit", "[ESCALATE: may I buy a licence]").until("+3 12:00");
    expect(day.texts("digest", { text: /Needs you\n.*buy a licence/ })).toHaveLength(3);
  });

  test.each(["say", "post"] as const)("an SOS among too many statements pages, and only it counts (%s)", (how) => {
    const day = given();
    day[how]("09:01", "kit", `${"[DONE: a chore]\n".repeat(60)}${sos()}`);
    expect(day.until("09:02").pages).toEqual(["09:01 ann"]);
    expect(day.tasks).toEqual([]);
  });
});

describe("agents that wait on each other", () => {
  const working = () =>
    given()
      .say("09:01", "kit", "[HANDLING: draw the schema]")
      .say("09:02", "moss", "[HANDLING: load the data]")
      .say("09:03", "wren", "[HANDLING: print the bills]");

  test("are put before the owners and told at check-in, until one moves", () => {
    const day = working()
      .say("09:04", "kit", "[BLOCKED: waiting for moss]")
      .say("09:05", "moss", "[BLOCKED: needs T1]");
    const line = "kit (T1) and moss (T2) are waiting on each other";
    expect(day.until("09:06").texts("board").at(-1)).toContain(`Needs you · 3 open tasks\n• ${line}\n\n`);
    expect(day.do("09:06", (ctx) => owedWorkLines(ctx, "kit"))).toContain(line);
    expect(day.say("09:07", "kit", "[HANDLING: T1]").until("09:08").texts("board").at(-1)).toContain(
      "Nothing needs you",
    );
  });

  test("are found in a ring of three, but not in a chain", () => {
    const day = working().say("09:04", "kit", "[BLOCKED: on moss]").say("09:05", "moss", "[BLOCKED: on wren]");
    expect(day.until("09:06").texts("board").at(-1)).toContain("Nothing needs you");
    day.say("09:07", "wren", "[BLOCKED: on kit]").until("09:08");
    expect(day.texts("board").at(-1)).toContain("kit (T1), moss (T2) and wren (T3) are waiting on each other");
  });
});

test("a report-only agent takes no peer's order through a queue either", () => {
  const day = given({ wren: { reportOnly: true } });
  for (const by of ["kit", "cat"])
    day.do("09:01", (ctx) => writeNote(ctx, by, { path: `jobs/${by}.md`, text: "Do it", state: "ready" }));
  expect(day.do("09:02", (ctx) => applyItemAction(ctx, "wren", "jobs/kit.md", "claim"))).toMatchObject({
    refused: "forbidden",
  });
  expect(day.do("09:03", (ctx) => claimNext(ctx, "wren", "jobs"))).toMatchObject({ id: "jobs/cat.md" });
  expect(day.do("09:04", (ctx) => claimNext(ctx, "moss", "jobs"))).toMatchObject({ id: "jobs/kit.md" });
});
