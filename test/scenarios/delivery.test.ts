import { describe, expect, test } from "vitest";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { addFault } from "../../protocols/incidents/add-fault.ts";
import { queuePage } from "../../protocols/incidents/paging.ts";
import { markRead } from "../../protocols/messages/read-receipts.ts";
import type { Incident } from "../../protocols/records/incident.ts";
import { bell, given, handoff, type Scenario, sos, standup, token } from "./scenario.ts";

const pageEntries = (day: Scenario) =>
  day
    .journal("I1")
    .filter(({ reason }) => reason.includes("page"))
    .map(({ at, detail }) => `${at} ${detail}`);

/** Adds a fault to I1, and pages an owner about it. */
const pageWithNews = (owner: string) => (ctx: RuleContext) => {
  const incident = ctx.records.incidents.getOpen("I1") as Incident;
  const fault = { parties: [], responsible: [owner] };
  queuePage(ctx, addFault(ctx, { ...incident, details: ["The replica is gone too."] }, fault), [owner]);
};

describe("a page", () => {
  test("is in the journal as paged only once it has left", () => {
    const day = given().service("09:00:02", "telegram", "down");
    day.say("09:01", "moss", "[ESCALATE: who pays]").until("09:03");
    expect(pageEntries(day)).toEqual([expect.stringMatching(/^09:01 the page to bob could not be delivered/)]);
    day.service("09:04", "telegram", "up");
    expect(pageEntries(day)).toContain("09:04 paged bob on telegram");
    expect(day.pages).toEqual(["09:04 bob"]);
  });

  test.each([
    ["/ack I1", "acknowledged"],
    ["/snooze I1 1h", "snoozed"],
    ["/resolve I1 fail over", "resolved"],
  ])("that waits is dropped by its owner's %s, and the journal says why", (command, reason) => {
    const day = given().service("09:00:02", "telegram", "down").say("09:01", "moss", sos());
    day.say("09:02", "bob", command).service("09:03", "telegram", "up");
    expect(day.pages).toEqual([]);
    expect(day.dropped()).toContainEqual(expect.objectContaining({ kind: "page", to: ["bob"], reason }));
    expect(pageEntries(day)).toContain(
      `09:02 the page to bob on telegram was dropped: the incident was ${reason} first`,
    );
    expect(pageEntries(day).join()).not.toContain("paged");
  });

  test("that is written after another owner's acknowledgement is delivered", () => {
    const day = given().say("09:01", "moss", "[ESCALATE: who pays]").say("09:02", "bob", "/ack I1");
    day.do("09:10", pageWithNews("cat"));
    expect(day.pages).toEqual(["09:01 bob", "09:10 cat"]);
  });

  test("with news is delivered, though its owner acknowledges the older page meanwhile", () => {
    const day = given().say("09:01", "moss", "[ESCALATE: who pays]").service("09:02", "telegram", "down");
    day.do("09:03", pageWithNews("bob"));
    day.say("09:04", "bob", "/ack I1").service("09:05", "telegram", "up");
    expect(day.sent("page").at(-1)).toMatchObject({ to: ["bob"], text: expect.stringContaining("replica is gone") });
  });

  test("that is refused both directly and in the mirror goes to the other owners", () => {
    const day = given({ cat: { pagers: [{ type: "ntfy", topic: "cat", url: "http://127.0.0.1:9" }] } });
    day.service("09:00:02", "telegram", "refusing").say("09:01", "moss", "[ESCALATE: who pays]").until("09:02");
    expect(day.delivered("pager cat")).toMatchObject([
      { at: "09:01", text: expect.stringMatching(/I1, since bob cannot be reached.*who pays/) },
    ]);
  });

  test("to the owner concerned outlives another owner's acknowledgement, and one from the ladder does not", () => {
    const day = given().service("09:00:02", "telegram", "down").say("09:01", "moss", sos());
    day.say("09:07", "ann", "/ack I1").service("09:08", "telegram", "up");
    expect(day.pages).toEqual(["09:08 bob"]);
  });
});

describe("a reminder that waits", () => {
  test("is dropped once its task is answered", () => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum")).service("09:30", "telegram", "down");
    day.say("09:40", "moss", "[HANDLING: T1]").service("09:50", "telegram", "up");
    expect(day.dropped()).toMatchObject([{ kind: "reminder", to: ["moss"], reason: "answered" }]);
    expect(day.sent("reminder")).toEqual([]);
  });

  test("does not ask 'Are you there?' after the answer", () => {
    const day = given().say("09:01", "kit", "@moss STATUS?").service("09:02", "telegram", "down");
    day.say("09:08", "moss", "Here, indexing.").service("09:28", "telegram", "up");
    expect(day.sent("reminder")).toEqual([]);
    expect(day.journal("moss").at(-1)).toMatchObject({ reason: "reminder.dropped" });
  });

  test("loses the ping that was answered, and keeps the task that was not", () => {
    const day = given({ rules: { respondP2: "10m" } }).service("09:00:02", "telegram", "down");
    day.say("09:01", "kit", `@moss STATUS?`).say("09:01", "kit", handoff("moss", "vacuum"));
    day.say("09:08", "moss", "Here, indexing.").service("09:09", "telegram", "up");
    expect(day.texts("reminder")).toEqual([expect.stringMatching(/^\S+ @moss T1 .* needs your response[^\n]*$/)]);
  });

  test("names only the agents whose standups are still missing", () => {
    const day = given({ standups: true }).service("09:30", "telegram", "down");
    day.say("09:36", "kit", standup()).service("09:37", "telegram", "up");
    expect(day.sent("reminder")).toMatchObject([{ to: ["moss", "wren"], text: expect.not.stringContaining("kit") }]);
  });

  test("is dropped once its standup can no longer be given", () => {
    const day = given({ standups: true }).service("09:30", "telegram", "down").service("09:55", "telegram", "up");
    expect(day.dropped()).toMatchObject([{ kind: "reminder", reason: "answered" }]);
  });
});

describe("a wake that waits", () => {
  const waiting = () => {
    const day = given({ moss: { ...token("moss"), ...bell() } }).service("09:00:02", "doorbell moss", "down");
    day.post("09:01", "kit", "@moss have a look");
    return day;
  };

  test("is dropped once the mail is read", () => {
    const day = waiting();
    day.do("09:02", (ctx) => markRead(ctx, "moss", ["M1"]));
    day.service("09:03", "doorbell moss", "up");
    expect(day.dropped("doorbell moss")).toMatchObject([{ reason: "mail-read" }]);
  });

  test("is held through a pause, and made when it ends", () => {
    const day = waiting().say("09:02", "bob", "/pause").service("09:03", "doorbell moss", "up");
    expect(day.say("09:30", "bob", "/resume").until("09:31").times("wake")).toEqual(["09:30"]);
  });
});
