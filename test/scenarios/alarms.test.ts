import { describe, expect, test } from "vitest";
import { markRead } from "../../protocols/messages/read-receipts.ts";
import { recordWakeEnd } from "../../protocols/notifications/wake-attempts.ts";
import { bell, given, handoff, token } from "./scenario.ts";

const apiOnly = (handle: string) => ({ ...token(handle), telegram: undefined });
const containing = (text: string) => expect.stringContaining(text);

/** The pages to ann, where kit says `first`, ann acknowledges it, and kit says `second`. */
function pagesFor(first: string, second: string) {
  const day = given().say("09:01", "kit", first).say("09:02", "ann", "/ack I1").say("09:10", "kit", second);
  return day.until("09:12").texts("page", { to: "ann" });
}

describe("an alarm with the headline of an acknowledged one", () => {
  test.each([
    ["🚨 SOS: need a human now\n", "The staging cert has expired.", "The production database is being deleted."],
    ["[SOS: need help] ", "The cert has expired.", "The backups are gone."],
    ["🚨 SOS: disk failing\n- Host: ", "db1", "payments-primary"],
    ["🚨 SOS: disk failing\n- Host: ", "db-1", "db-2"],
    ["🚨 SOS: disk failing\n- Host: ", "10.0.0.1", "10.0.0.2"],
    ["🚨 SOS\n- Issue: disk failing\n- Impact: ", "one slow query", "customer data is being lost"],
    ["🚨 SOS\n- Issue: disk failing\n- Impact: ", "0 orders lost", "900 orders lost"],
    ["[ESCALATE: need approval]\n- Context: ", "buy a 5 dollar domain", "delete all the customer backups"],
    ["[ESCALATE: need approval]\n- Context: ", "buy a 5 dollar domain", "buy a 5000 dollar domain"],
    ["[ESCALATE: need approval]\n- Request: ", "add 2 servers", "add 200 servers"],
    ["[ESCALATE: need approval] ", "May I renew the domain?", "May I wipe the archive?"],
  ])("pages with its new words: %j, %j then %j", (head, first, second) => {
    expect(pagesFor(head + first, head + second)).toEqual([containing(first), containing(second)]);
  });

  test.each([
    ["🚨 SOS: db down\nNo orders ship.", "🚨 SOS: db down\nNo orders ship."],
    ["🚨 SOS: db down\nNo orders ship.", "🚨 SOS: db down"],
    ["🚨 SOS: db down\nNo orders ship.", "🚨 SOS: DB down!\nStill no orders ship. Attempt 2."],
    ["🚨 SOS: db down\n- Impact: 9 orders failed by 09:01", "🚨 SOS: db down\n- Impact: 14 orders failed by 09:10"],
    ["[SOS: db down] Seen at 2027-06-07T09:01:00Z, for 30s.", "[SOS: db down] Seen at 2027-06-07T09:10:00Z, for 570s."],
    ["[ESCALATE: need approval]\n- Attempted: 3 restarts", "[ESCALATE: need approval]\n- Attempted: 4 restarts"],
  ])("joins quietly where it only repeats: %j then %j", (first, second) => {
    expect(pagesFor(first, second)).toHaveLength(1);
  });

  test("pages where an edit adds the new words", () => {
    const day = given().say("09:01", "kit", "[SOS: need help]", { id: "a" }).say("09:02", "ann", "/ack I1");
    day.say("09:10", "kit", "[SOS: need help] The backups are gone.", { id: "a" }).until("09:12");
    expect(day.texts("page", { to: "ann" })).toEqual([containing("need help"), containing("The backups are gone")]);
  });

  test("does not put off the page to the other owners while nobody answers", () => {
    const day = given();
    for (const [i, part] of ["disk", "queue", "cache", "proxy"].entries())
      day.say(`09:0${i + 1}`, "kit", `[SOS: need help] The ${part} is broken.`);
    expect(day.until("09:07").times("page", { to: "bob" })).toEqual(["09:06"]);
  });
});

test("a blocked P1 pages again for another reason, and counts the silence from that page", () => {
  const day = given().say("09:01", "kit", handoff("moss", "send mail", "P1"));
  day.say("09:02", "moss", "[BLOCKED: T1 no password, try 1]").say("09:03", "bob", "/ack I1");
  day.say("09:05", "moss", "[BLOCKED: T1 no password, try 2]");
  day.say("09:10", "moss", "[BLOCKED: T1 the server has been wiped]").until("09:16");
  expect(day.texts("page", { to: "bob" })).toEqual([containing("no password"), containing("has been wiped")]);
  expect(day.texts("page", { to: "ann" })).toEqual([containing("no answer from bob in 5 min")]);
});

test.each(["🚨 SOS: at the end", "🚨 SOS\n- Issue: at the end\n- Impact: no orders", "[SOS: at the end]\nmore log"])(
  "an SOS far into a message that is too long pages: %j",
  (sos) => {
    const day = given({ kit: token("kit") });
    const log = "a line of the log\n".repeat(5000);
    expect(day.post("09:01", "kit", `${log}${sos}\n\n${log}`)).toMatchObject({ about: ["I1"] });
    day.say("09:02", "moss", log + sos).until("09:03");
    expect(day.texts("page")).toEqual([containing("kit: “at the end”"), containing("moss: “at the end”")]);
  },
);

test("an SOS that is only quoted in a message that is too long pages nobody", () => {
  const day = given({ kit: token("kit") });
  const text = `${"a line of the log\n".repeat(5000)}> 🚨 SOS: from last week`;
  expect(day.post("09:01", "kit", text)).toMatchObject({ refused: "too-large" });
  expect(day.until("09:03").pages).toEqual([]);
});

test("the other owners are paged for an owner who has only an inbox, where no room is on a platform", () => {
  const pagers = [{ type: "ntfy", topic: "pages", url: "http://127.0.0.1:9" }];
  const day = given({
    ...{ platforms: undefined, rooms: { work: {} }, kit: apiOnly("kit"), moss: null, wren: null, cat: null },
    ...{ ann: apiOnly("ann"), bob: { ...apiOnly("bob"), pagers } },
  });
  day.post("09:01", "kit", "[ESCALATE: who pays]");
  expect(day.until("09:02").delivered("pager bob")).toMatchObject([
    { at: "09:01", text: containing("since ann cannot be reached · kit escalated “who pays”") },
  ]);
});

describe("nobody is blamed", () => {
  test("where a handoff comes live with a time that is long past", () => {
    const day = given().say("11:00", "kit", handoff("moss", "stop the leak", "P1", "Deadline: in 20 minutes"), {
      written: "09:00",
    });
    expect(day.until("11:10").sent("page", { to: "bob" })).toMatchObject([
      { at: containing("11:05"), text: containing("moss has not answered T1") },
    ]);
    expect(day.tasks).toMatchObject([{ deadline: "11:20" }]);
  });

  test("where a full inbox hides the handoff, until there is room for it", () => {
    const day = given({ moss: apiOnly("moss"), rules: { unreadPerInbox: 3 } });
    for (const word of ["one", "two", "three"]) day.say("09:01", "kit", `@moss look at ${word}`);
    day.say("09:02", "kit", handoff("moss", "stop the leak", "P1")).until("09:08");
    expect(day.texts("page", { about: "T1" })).toEqual([
      expect.stringMatching(/not been able to deliver T1.*inbox is full/s),
    ]);
    const ids = day.inbox("moss").map(({ id }) => id);
    day.do("09:20", (ctx) => markRead(ctx, "moss", ids));
    expect(day.inbox("moss")).toMatchObject([{ text: containing("stop the leak") }]);
    expect(day.until("09:30").times("page", { to: "bob", text: /moss has not answered/ })).toEqual(["09:25"]);
  });

  test("where a pause holds the wake, until the agent is woken", () => {
    const day = given({ moss: { ...apiOnly("moss"), ...bell() } }).say("09:01", "ann", "/pause");
    day.say("09:02", "kit", handoff("moss", "stop the leak", "P1")).until("09:08");
    expect(day.texts("page")).toEqual([expect.stringMatching(/No agent is at fault.*is paused/s)]);
    day.say("09:20", "ann", "/resume").until("09:30");
    expect(day.times("page", { to: "bob", text: /moss has not answered/ })).toEqual(["09:25"]);
  });

  test("where the wake fails", () => {
    const day = given({ moss: { ...apiOnly("moss"), ...bell() } }).service("09:01", "doorbell moss", "refusing");
    day.say("09:02", "kit", handoff("moss", "stop the leak", "P1"));
    const wake = { agent: "moss", about: ["T1"], urgent: true, key: "a" };
    day.do("09:03", (ctx) => recordWakeEnd(ctx, wake, { kind: "permanent", reason: "It exited with 1." }, false));
    expect(day.until("09:08").texts("page")).toEqual([expect.stringMatching(/No agent is at fault.*wake is failing/s)]);
    expect(day.tasks).toMatchObject([{ breached: false }]);
  });
});

test("an absence keeps its length when the clock is set back", () => {
  const day = given({}, "+300 09:00").say("+300 09:01", "kit", "[AWAY: 10m]").until("+300 09:02");
  day.restart("09:02").caughtUp("09:02");
  expect(day.until("09:11").agent("kit")).toMatchObject({ state: "away" });
  expect(day.until("09:13").agent("kit")).toMatchObject({ state: "up" });
});

describe.each(["/ack I1", "/snooze I1 2h", "/resolve I1 leave it"])(
  "%s, where a P1 has joined since the page",
  (text) => {
    const answered = () =>
      given()
        .say("09:01", "kit", handoff("moss", "send mail", "P1"))
        .say("09:03", "kit", handoff("moss", "restore the backups", "P1"))
        .say("09:09", "bob", text);

    test("shows that P1, and the paging goes on", () => {
      const day = answered().until("09:12");
      expect(day.texts("notice", { to: "bob" })).toEqual([expect.stringMatching(/Nothing has changed.*the backups/s)]);
      expect(day.texts("page", { to: "bob" })).toEqual([containing("send mail"), containing("restore the backups")]);
      expect(day.texts("page", { to: "ann" })).toEqual([containing("restore the backups")]);
    });

    test("works when it is repeated", () => {
      expect(answered().say("09:10", "bob", text).until("09:30").texts("page", { to: "ann" })).toEqual([]);
    });
  },
);

test("an SOS in an edit that takes its message over the limit pages once, and the earlier statements stand", () => {
  const start = `[KIT]: ${handoff("moss", "send mail", "P3")}`;
  const long = `${start}\n${"\nworker 7: write failed".repeat(3000)}\n\n[SOS: the disk is full]`;
  const day = given().say("09:01", "kit", start, { id: "a" }).say("09:03", "kit", long, { id: "a" });
  day.say("09:04", "kit", `${long}\nmore log`, { id: "a" }).until("09:06");
  expect(day.texts("page")).toEqual([containing("the disk is full")]);
  expect(day.do("09:07", ({ records }) => [...records.tasks.all()])).toMatchObject([
    { title: "send mail", assignee: "moss", status: "offered" },
  ]);
});
