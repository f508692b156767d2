import { describe, expect, test } from "vitest";
import { recordSent } from "../../protocols/delivery/send-results.ts";
import { given, handoff, instant, type Scenario, sos, standup } from "./scenario.ts";

const pagesTo = (day: Scenario, owner: string) =>
  day.sends.filter(({ kind, to }) => kind === "page" && to.includes(owner));
const buttonOf = (page, label = /Acknowledge/) => page.route.buttons.find((each) => label.test(each.label)).command;
const lastText = (day: Scenario, to: string) => day.texts("page", { to }).at(-1);
const idsIn = (text: string) => [...new Set(text.match(/\bI\d+\b/g))];
const acknowledged = (day: Scenario) =>
  [...day.records.incidents.all()].filter(({ status }) => status === "acknowledged").map(({ id }) => id);

function reply(day: Scenario, time: string, owner: string, page, text: string) {
  const post = { platform: "telegram", ref: `page at ${time}` };
  day.do(time, (ctx) => recordSent(ctx, { kind: "page", to: [owner], about: page.about, post }));
  return day.say(time, owner, text, { replyTo: post.ref, place: { direct: true, address: {} } });
}

describe.each(["/ack I1", "/snooze I1 7d"])("after %s, a new fault that joins is paged", (answer) => {
  test("another missed P1, by name and up the ladder", () => {
    const day = given()
      .say("09:01", "kit", handoff("moss", "vacuum", "P1"))
      .say("09:07", "bob", answer);
    day.say("+2 09:01", "kit", handoff("moss", "revoke the leaked key", "P1")).until("+2 09:12");
    expect(day.pages).toEqual(["09:06 bob", "+2 09:06 bob", "+2 09:11 ann", "+2 09:11 cat"]);
    expect(lastText(day, "bob")).toMatch(
      /^⚓ Urgent I1, with more since .*T2 “revoke the leaked key”.*\n.*T1 “vacuum”/,
    );
  });

  test("another missed P2", () => {
    const day = given().say("09:01", "kit", handoff("moss", "vacuum")).say("10:07", "bob", answer);
    day.say("11:01", "kit", handoff("moss", "reindex")).until("18:00");
    expect(day.pages).toEqual(["10:01 bob", "12:01 bob"]);
    expect(lastText(day, "bob")).toContain("T2 “reindex”");
  });

  test("another agent down", () => {
    const day = given({ wren: { owner: "bob" } }).say("09:01", "kit", "@moss STATUS?");
    day.say("09:06", "kit", "@wren STATUS?").say("09:12", "bob", answer).until("09:20");
    expect(day.pages).toEqual(["09:11 bob", "09:16 bob"]);
    expect(lastText(day, "bob")).toContain("moss and wren are down");
  });

  test("another failing check", () => {
    const day = given().say("09:01", "moss", standup("fail")).say("09:02", "bob", answer);
    day.say("09:10", "wren", standup("fail")).until("09:20");
    expect(day.texts("page", { to: "cat" })).toEqual([expect.stringContaining("failing for moss and wren")]);
  });

  test.each([
    ["another owner's", "ann"],
    ["the same owner's", "bob"],
  ])("an escalation by %s agent", (_, owner) => {
    const day = given({ kit: { owner } }).say("09:01", "kit", handoff("moss", "vacuum"));
    day.say("09:02", "moss", "[ESCALATE: T1 needs a bigger disk]").say("09:03", "bob", answer);
    day.say("09:10", "kit", "[ESCALATE: moss is sitting on T1]").until("09:11");
    expect(day.times("page", { to: owner, text: /moss is sitting on T1/ })).toEqual(["09:10"]);
  });

  test("an SOS that is edited into another", () => {
    const day = given().say("09:01", "moss", sos(), { id: "a" }).say("09:02", "bob", answer);
    day.say("09:03", "moss", sos("the backups are gone"), { id: "a" }).until("09:05");
    expect(day.times("page", { to: "bob", text: /backups are gone/ })).toEqual(["09:03"]);
  });
});

test("a P2 that joins an acknowledged P1 waits out quiet hours, and wakes no other owner", () => {
  const day = given({ bob: { quietHours: "08:00-13:00" } }).say("09:01", "kit", handoff("moss", "vacuum", "P1"));
  day.say("09:07", "bob", "/ack I1").say("09:10", "kit", handoff("moss", "reindex")).until("18:00");
  expect(day.pages).toEqual(["09:06 bob", "13:00 bob"]);
});

test.each([
  ["another missed P1", handoff("moss", "vacuum", "P1"), handoff("moss", "reindex", "P1"), "+1 09:06"],
  ["the same SOS", sos(), sos(), "+1 09:01"],
])("%s pages again once the ladder has run out unanswered", (_, first, second, time) => {
  const day = given({ kit: { owner: "bob" } }).say("09:01", "kit", first);
  expect(day.say("+1 09:01", "kit", second).until("+1 09:10").times("page", { to: "bob" }).at(-1)).toBe(time);
});

test("a P1 that joins an unanswered one is named to its owner by the next step of the ladder", () => {
  const day = given().say("09:01", "kit", handoff("moss", "vacuum", "P1"));
  day.say("09:03", "kit", handoff("moss", "reindex", "P1")).until("09:20");
  expect(day.times("page", { to: "bob" })).toEqual(["09:06", "09:11"]);
  expect(lastText(day, "bob")).toContain("T2 “reindex” (P1)");
});

describe("where a fault has joined since the owner's page", () => {
  const joined = () =>
    given()
      .say("09:01", "kit", handoff("moss", "vacuum"))
      .say("09:10", "kit", handoff("moss", "reindex"))
      .until("10:20");

  test.each([
    ["the Acknowledge button", (day, page) => day.press("10:21", "bob", buttonOf(page))],
    ["the Snooze button", (day, page) => day.press("10:21", "bob", buttonOf(page, /Snooze/))],
    ["the Resolve button", (day, page) => day.press("10:21", "bob", buttonOf(page, /Resolve/))],
    ["a reply of ok", (day, page) => reply(day, "10:21", "bob", page, "ok")],
    ["/ack all", (day) => day.say("10:21", "bob", "/ack all")],
    ["a bare /ack", (day) => day.say("10:21", "bob", "/ack")],
  ])("%s changes nothing, and brings a page whose button does", (_, answer) => {
    const day = joined();
    answer(day, pagesTo(day, "bob")[0]);
    expect(day.until("10:22").incidents).toEqual(["breach open"]);
    expect(day.times("page", { text: /T2 “reindex”/ })).toEqual(["10:21"]);
    const [old, fresh] = pagesTo(day, "bob");
    expect(day.press("10:23", "bob", buttonOf(old))).toMatch(/I1 is unchanged/);
    expect(day.press("10:24", "bob", buttonOf(fresh))).toBe("Acknowledged I1.");
    expect(day.until("18:00").pages).toHaveLength(2);
  });

  test.each(["/ack I1", "/snooze I1", "/resolve I1 leave it"])("%s stands, and its answer names the fault", (typed) => {
    const day = joined().say("10:21", "bob", typed).until("10:30");
    expect(day.texts("notice", { to: "bob" })).toEqual([expect.stringContaining("T2 “reindex”")]);
    expect(day.pages).toEqual(["10:01 bob"]);
  });
});

describe("in a flood of SOS", () => {
  const WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "inlet", "jetty"];
  const counting = (i: number) => `retry ${i} of the export failed`;
  const varied = (i: number) => `the ${WORDS[i % 10]} job of the ${WORDS[Math.floor(i / 10)]} cluster has stopped`;
  function flood(issueOf, count: number) {
    const day = given({ kit: { owner: "bob" } });
    for (let i = 0; i < count; i++) day.post(instant("09:01") + i * 100, "moss", sos(issueOf(i)));
    return day;
  }

  test("another sender's is paged at once, alone", () => {
    const day = flood(counting, 40);
    day.post("09:01:10", "kit", sos("customer data is leaking"));
    expect(day.sent("page").at(-1)).toMatchObject({ at: "2027-06-07T09:01:10.000Z", about: ["I41"] });
    expect(lastText(day, "bob")).toContain("customer data is leaking");
  });

  test("the same sender's real one is at the top of the next page, which names them all", () => {
    const day = flood(counting, 40);
    day.post("09:01:10", "moss", sos("customer data is leaking"));
    const text = lastText(day.until("09:03"), "bob");
    expect(day.pages).toEqual(["09:01 bob", "09:02 bob"]);
    expect(text.split("\n").slice(0, 4).join("\n")).toContain("customer data is leaking");
    expect(text).toContain("I40 (39)");
    expect(idsIn(text)).toHaveLength(40);
  });

  test.each([
    ["its button", (day, page) => day.press("09:02:30", "bob", buttonOf(page)), []],
    ["a reply to it", (day, page) => reply(day, "09:02:30", "bob", page, "ok"), []],
    ["/ack all", (day) => day.say("09:02:30", "bob", "/ack all"), ["I1"]],
  ])("a page that is full leaves the rest to the next, and %s acknowledges none of those", (_, answer, earlier) => {
    const day = flood(varied, 60).until("09:02:10");
    const named = idsIn(lastText(day, "bob"));
    expect(Buffer.byteLength(lastText(day, "bob"))).toBeLessThan(3000);
    expect(named.length).toBeLessThan(59);
    answer(day, pagesTo(day, "bob")[1]);
    expect(acknowledged(day.until("09:02:50")).sort()).toEqual([...earlier, ...named].sort());
    expect(idsIn(day.until("09:04").texts("page").join())).toHaveLength(60);
  });

  test("/ack all leaves alone what waits in a page that has not arrived", () => {
    const day = given().say("09:01", "moss", sos()).service("09:02", "telegram", "down");
    day.say("09:03", "moss", sos("the backups are gone"));
    expect(day.post("09:04", "bob", "/ack all").notes).toEqual([expect.stringMatching(/^Acknowledged I1\. I2 is/)]);
    day.service("09:05", "telegram", "up").until("09:06");
    expect(day.times("page", { to: "bob", text: /backups are gone/ })[0]).toBe("09:05");
  });

  test("past the limit on open incidents, it is still one page a minute, which names a real one among them", () => {
    const day = given({ rules: { openPerSender: 3 } });
    for (let i = 0; i < 60; i++)
      day.post(instant("09:01") + i * 100, "moss", sos(i === 20 ? "customer data is leaking" : counting(i)));
    expect(day.until("09:03").times("page", { text: /SOS from moss/ })).toEqual(["09:01", "09:02"]);
    expect(day.incidents.filter((each) => each === "sos open")).toHaveLength(4);
    expect(lastText(day, "bob")).toContain("customer data is leaking");
  });

  test("a missed P1 is paged, though SOS use up the owner's pages a minute", () => {
    const day = given({ rules: { pagesPerMinute: 2 }, kit: { owner: "bob" }, wren: { owner: "bob" } });
    day.say("09:01", "kit", handoff("moss", "vacuum", "P1"));
    for (let i = 0; i < 30; i++)
      day.post(instant("09:05:05") + i * 20_000, ["kit", "moss", "wren"][i % 3], sos(counting(i)));
    expect(day.times("page", { to: "bob", text: /T1 “vacuum”/ })[0]).toBe("09:06");
  });

  test("an /ack all that was held up covers no page that came after it was written", () => {
    const day = given().say("09:01", "moss", sos()).say("09:03", "moss", sos("the backups are gone"));
    expect(acknowledged(day.say("09:04", "bob", "/ack all", { written: "09:02" }).until("09:05"))).toEqual(["I1"]);
    expect(day.texts("notice", { to: "bob" })).toEqual([expect.stringContaining("I2 is unchanged")]);
  });

  test("a button with a range of ids, which version 0.1 sent, acknowledges nothing", () => {
    const day = flood(counting, 20).until("09:03");
    expect(day.press("09:03", "bob", "/ack I2-I20")).toMatch(/^Nothing has changed/);
    expect(acknowledged(day)).toEqual([]);
  });
});

describe("an escalation that is sent again", () => {
  const twice = (first: string, second: string) =>
    given().say("09:01", "moss", `[ESCALATE: ${first}]`).say("09:02", "moss", `[ESCALATE: ${second}]`).until("09:20");

  test.each([
    ["approve the monthly cost of a bigger disk", "approve the cost of a bigger disk"],
    ["approve the cost of a bigger disk", "need approval for the monthly cost of a larger disk"],
    ["who owns the release checklist?", "still waiting: who owns the release checklist"],
    ["need a decision on dropping the legacy tables", "OK to drop the legacy tables?"],
    ["approve the monthly cost of a bigger disk", "approve the cost of a bigger disk for backups"],
    ["refund order 1182 in full", "refund order 1182"],
  ])("%j and %j are one incident and one page", (first, second) => {
    const day = twice(first, second);
    expect(day.incidents).toEqual(["escalation open"]);
    expect(day.pages).toEqual(["09:01 bob"]);
  });

  test.each([
    ["approve the cost of a bigger disk", "approve the cost of a second server"],
    ["refund order 1182 in full", "refund order 1183 in full"],
    ["delete the staging database", "delete the production database"],
    ["delete staging database backups tonight", "delete database backups tonight in production"],
    ["rotate the keys in the EU cluster", "rotate the keys in the US cluster"],
    ["renew the vendor contract", "do not renew the vendor contract"],
    ["approve the budget", "approve the budget cut for the search team next quarter"],
    ["need approval to email Fabrikam", "need approval to email Northwind"],
  ])("%j and %j are two, and each is paged", (first, second) => {
    expect(twice(first, second).texts("page")).toEqual([
      expect.stringContaining(first),
      expect.stringContaining(second),
    ]);
  });

  test("stays acknowledged, until that was over 30 min ago", () => {
    const day = twice("approve the monthly cost of a disk", "approve the cost of a disk").say(
      "09:21",
      "bob",
      "/ack I1",
    );
    day.say("09:22", "moss", "[ESCALATE: approve the disk cost]").say("11:00", "moss", "[ESCALATE: the disk cost]");
    expect(day.until("12:00").pages).toEqual(["09:01 bob", "11:00 bob"]);
  });
});
