import { describe, expect, test } from "vitest";
import { approvalViewFor } from "../../protocols/approvals/view.ts";
import { recordSent } from "../../protocols/delivery/send-results.ts";
import { clampWaits } from "../../protocols/recovery/clock-set-back.ts";
import { given, instant, type Scenario, sos, token } from "./scenario.ts";

const ASK = "[APPROVAL: refund 40 EUR on order 1182]";
const DIRECT = { direct: true, address: {} };

const asked = (changes = {}) => given(changes).say("09:01", "kit", ASK, { id: "ask" }).until("09:02");
const check = (day: Scenario, time: string, id = "I1", viewer = "moss") =>
  day.do(time, (ctx) => approvalViewFor(ctx, viewer, ctx.records.incidents.get(id)));
const told = (day: Scenario, to: string) => day.texts("notice", { to });

/** An owner's reply, in a direct message, to the latest thing of this kind that they were sent. */
function reply(day: Scenario, time: string, owner: string, text: string, kind = "page") {
  const { about } = day.sends.findLast((send) => send.kind === kind && send.to.includes(owner));
  const post = { platform: "telegram", ref: `post ${time}` };
  day.do(time, (ctx) => recordSent(ctx, { kind, to: [], about, post }));
  return day.say(time, owner, text, { replyTo: post.ref, place: DIRECT }).until(`${time}:30`);
}

describe("a request for approval", () => {
  test("pages only the agent's owner, with Approve and Deny, and the verdict reaches the agent and the page", () => {
    const day = asked({ kit: token("kit") });
    expect(day.pages).toEqual(["09:01 ann"]);
    expect(day.texts("page")[0]).toMatch(/kit asks for approval: “refund 40 EUR on order 1182”\n.*expires in 1/);
    expect(day.sends.find(({ kind }) => kind === "page").route.buttons).toEqual([
      { label: "Approve", command: "/approve I1" },
      { label: "Deny", command: "/deny I1" },
    ]);
    expect(day.press("09:03", "ann", "/approve I1")).toEqual("I1 is approved, in ruling R1.");
    expect(told(day, "kit")).toEqual([expect.stringContaining("I1 is approved by the owner ann, in ruling R1")]);
    expect(day.inbox("kit")).toMatchObject([{ from: "ann", role: "owner", text: expect.not.stringContaining("1182") }]);
    expect(day.texts("page-update")).toEqual(["I1 resolved · approved by ann"]);
    expect(check(day, "12:00")).toMatchObject({ verdict: "approved", by: "ann", ruling: "R1", agent: "kit" });
  });

  test("shows the owner the lines around its tag, and is refused if they do not fit", () => {
    const day = given().say("09:01", "kit", "The disk is full.\n[APPROVAL: run `rm -rf /srv/*/tmp/*`]\n- Host: db1");
    day.say("09:05", "moss", `[APPROVAL: ${"delete rows ".repeat(60)}]\n${"and tables ".repeat(60)}`).until("09:06");
    expect(day.texts("page")).toEqual([expect.stringMatching(/rm -rf \/srv\/\*\/tmp\/\*.*db1.*The disk is full/is)]);
    expect(told(day, "moss")).toEqual([expect.stringContaining("keep it to 1000 characters")]);
  });

  test("takes no answer from another owner or an agent, and the first answer stands", () => {
    const day = asked().say("09:03", "kit", "/approve I1");
    expect(day.press("09:04", "bob", "/deny I1")).toContain("Only ann can answer I1");
    day.say("09:05", "ann", "/deny I1 only up to 20").say("09:06", "ann", "/reopen I1");
    expect(day.press("09:07", "ann", "/approve I1")).toContain("already settled: denied by ann");
    expect(told(day, "ann")).toEqual([expect.stringContaining("The verdict on I1 stands")]);
    expect(check(day, "09:08")).toMatchObject({ verdict: "denied", by: "ann", reason: "only up to 20" });
  });

  test("may be answered by the owner's cover while that lasts, and by the owner throughout", () => {
    const day = asked().say("09:03", "ann", "/cover bob 1d");
    day.post("09:04", "kit", "[APPROVAL: drop the table]\n[APPROVAL: restart the gateway]");
    expect(day.texts("page", { to: "bob" }).join()).toMatch(/refund.*drop the table.*restart the gateway/s);
    expect(day.press("09:05", "cat", "/approve I1")).toContain("Only ann or bob");
    expect(day.press("09:06", "bob", "/approve I1")).toContain("I1 is approved");
    expect(day.press("09:07", "ann", "/deny I2")).toContain("I2 is denied");
    expect(day.say("09:08", "ann", "/cover off").press("09:09", "bob", "/approve I3")).toContain("Only ann can");
  });

  test.for([
    ["yes", "approved"],
    ["Yes, go ahead!", "approved"],
    ["I1 approved", "approved"],
    ["no", "denied"],
    ["No, wrong customer", "denied"],
    ["/deny wrong customer", "denied"],
  ])("is settled by the reply %s", ([text, verdict]) => {
    expect(told(reply(asked(), "09:03", "ann", text), "kit")).toEqual([expect.stringContaining(`I1 is ${verdict}`)]);
  });

  test.for([
    ...["ok", "👍", "sure", "ack", "yes but only 20", "yes if it is paid", "yes I think", "no problem", "yesterday"],
    ...["/approve I1 only up to 20", "/resolve I1 yes", "/resolve", "/ack I1", "/ack all", "/snooze I1"],
  ])("is not approved by %s, and the owner is told", (text) => {
    const day = reply(asked(), "09:03", "ann", text);
    expect(told(day, "ann")).toEqual([expect.stringMatching(/not an approval|not approved/)]);
    expect(told(day, "kit")).toEqual([]);
    expect(told(day.until("10:02"), "kit")).toEqual([expect.stringContaining("I1 has expired")]);
  });

  test("takes a yes in reply to the words that turned down an ok", () => {
    const day = reply(reply(asked(), "09:03", "ann", "ok"), "09:04", "ann", "yes", "notice");
    expect(check(day, "09:05").verdict).toEqual("approved");
  });

  test.for([
    ["watch", "approved"],
    ["work", "pending"],
  ])("is, after a yes to a line about it in the room %s, %s", ([room, verdict]) => {
    const day = asked();
    const post = { platform: "telegram", ref: "line about I1" };
    day.do("09:03", (ctx) => recordSent(ctx, { kind: "mirror", to: [], about: ["I1"], post }));
    expect(check(day.say("09:04", "ann", "yes", { room, replyTo: post.ref }), "09:05").verdict).toEqual(verdict);
  });

  test("is not approved by RESOLVED or a bare /approve, and its agent may withdraw it", () => {
    const day = asked().say("09:03", "ann", "[RESOLVED: I1]").say("09:04", "ann", "/approve");
    day.say("09:05", "kit", "[RESOLVED: refund]").say("09:06", "moss", "[RESOLVED: I1]");
    expect(check(day, "09:07").verdict).toEqual("pending");
    day.say("09:08", "kit", "[CANCEL: I1]");
    expect(check(day, "09:09")).toMatchObject({ verdict: "expired", by: null, reason: "withdrawn by kit" });
  });

  test("expires an hour after its page leaves, however long quiet hours or an outage held that", () => {
    const quiet = asked({ ann: { quietHours: "08:00-13:00" } }).until("15:00");
    expect(quiet.pages).toEqual(["13:00 ann"]);
    expect(quiet.times("notice", { to: "kit", text: /expired/ })).toEqual(["14:00"]);
    const down = given().service("09:00:30", "telegram", "down").say("09:01", "kit", ASK);
    down.service("11:30", "telegram", "up").until("13:00");
    expect(down.times("notice", { to: "kit", text: /expired/ })).toEqual(["12:30"]);
    expect(down.press("13:01", "ann", "/approve I1")).toContain("expired");
  });

  test("waits no longer than its whole time after the clock is set back", () => {
    const day = asked();
    day.do("09:03", (ctx) => {
      const incident = ctx.records.incidents.get("I1");
      ctx.records.incidents.put({ ...incident, approval: { ...incident.approval, expiresAt: instant("+3 09:00") } });
      clampWaits(ctx);
    });
    expect(day.until("11:00").times("notice", { text: /expired/ })).toEqual(["10:03"]);
  });

  test("is voided by an edit, and the new words are a new request", () => {
    const day = asked().say("09:03", "kit", ASK.replace("40", "4000"), { id: "ask" });
    expect(day.press("09:04", "ann", "/approve I1")).toContain("void");
    expect(day.texts("page")[1]).toMatch(/I2 .*4000 EUR/);
    day.say("09:05", "kit", ASK, { id: "ask" }).say("09:06", "kit", "never mind", { id: "ask" }).until("09:07");
    expect(told(day, "kit").map((text) => /I\d is void/.exec(text)?.[0])).toEqual([
      "I1 is void",
      "I2 is void",
      "I3 is void",
    ]);
  });

  test("once approved, does not cover the words of a later edit", () => {
    const day = asked()
      .say("09:03", "ann", "/approve I1")
      .say("09:04", "kit", ASK.replace("40", "4000"), { id: "ask" });
    expect(check(day, "09:05")).toMatchObject({ verdict: "approved", text: "refund 40 EUR on order 1182" });
    expect(check(day, "09:05", "I2")).toMatchObject({ verdict: "pending", text: "refund 4000 EUR on order 1182" });
    expect(told(day, "kit")[1]).toContain("I1 covers only its own words");
  });

  test("has a page of its own, pages once if repeated, and counts against the limit on open incidents", () => {
    const day = given({ rules: { openPerSender: 2 } });
    day.post("09:01", "kit", `${ASK}\n[APPROVAL: drop the table]`);
    day.post("09:02", "kit", ASK);
    expect(day.texts("page")).toEqual([expect.stringMatching(/I1 .*refund/), expect.stringMatching(/I2 .*drop/)]);
    expect(day.post("09:03", "kit", "[APPROVAL: one more]").notes[0]).toContain("open incidents");
  });

  test("has its own two buttons however many are waiting", () => {
    const day = given();
    day.post("09:01", "kit", Array.from({ length: 20 }, (_, i) => `[APPROVAL: refund order ${i + 1}]`).join("\n"));
    const pages = day.until("09:05").sends.filter(({ kind }) => kind === "page");
    for (const { route } of pages)
      expect(route.buttons.map(({ command }) => command).sort()).toEqual(
        route.incidents.flatMap((id) => [`/approve ${id}`, `/deny ${id}`]).sort(),
      );
    expect(pages.flatMap(({ route }) => route.incidents)).toEqual(Array.from({ length: 20 }, (_, i) => `I${i + 1}`));
  });

  test("in a thread shows a peer its verdict, but not its words", () => {
    const day = given({ kit: token("kit"), wren: token("wren") });
    day.post("09:01", "kit", ASK, { thread: "money", to: ["wren"] });
    day.say("09:02", "ann", "/deny I1 not for Contoso");
    expect(check(day, "09:03")).toMatchObject({ verdict: "denied", text: "(private)", reason: "(private)" });
    expect(told(day, "kit").join()).not.toMatch(/1182|Contoso/);
  });

  test("is not made by a report of one", () => {
    expect(given().say("09:01", "kit", "APPROVAL: not needed").until("09:05").pages).toEqual([]);
  });
});

describe("a question in reply to a page", () => {
  test.for([
    [ASK, "wait, which customer is that?", "approval open"],
    ["[ESCALATE: refund the customer]", "which customer is that", "escalation open"],
    [sos(), "Is it the EU queue?", "sos open"],
  ])("about %s goes to the agent, settles nothing, and its answer comes back", ([opening, question, state]) => {
    const day = reply(given().say("09:01", "kit", opening).until("09:02"), "09:02", "ann", question);
    expect(told(day, "kit")).toEqual([expect.stringContaining(`ann asks about I1: “${question}”`)]);
    day
      .say("09:03", "moss", "I1 is not mine")
      .say("09:03", "kit", "@moss lunch?")
      .say("09:04", "kit", "It is Contoso.");
    day.say("09:05", "kit", "Indexing again.").until("09:05:30");
    expect(told(day, "ann")).toEqual([
      expect.stringContaining("Your question went to kit. I1 is still open"),
      expect.stringMatching(/kit answers on I1.*“It is Contoso.”/),
    ]);
    expect(day.incidents).toEqual([state]);
  });

  test("takes a later answer that names the incident, and the owner can settle it in reply to that", () => {
    const day = reply(asked(), "09:03", "ann", "who is it for?");
    day.say("09:04", "kit", "Let me look.").say("09:09", "kit", "I1: Contoso").until("09:10");
    expect(told(day, "ann").at(-1)).toContain("“I1: Contoso”");
    expect(check(reply(day, "09:11", "ann", "yes", "notice"), "09:12").verdict).toEqual("approved");
  });

  test.for(["use https://example.com/a?b=1", "when it is done, ship it", "do it now"])("is not %s", (text) => {
    const day = reply(given().say("09:01", "kit", "[ESCALATE: ship]").until("09:02"), "09:03", "ann", text);
    expect(told(day, "kit")).toEqual([expect.stringContaining("Ruling R1")]);
  });
});

const paged = () => given().say("09:01", "kit", sos()).until("09:02");

describe("an agent's answer", () => {
  const questioned = () => paged().say("09:02", "ann", "/ask I1 which flat?");

  test.for(["Let me check.", "ok", "One moment, pulling up the lease"])("is not used up by %s", (line) => {
    const day = questioned().say("09:03", "kit", line).say("09:04", "kit", "It is the Baker Street flat.");
    expect(told(day.say("09:05", "kit", "Indexing again.").until("09:06"), "ann").at(-1)).toContain("Baker Street");
  });

  test("comes through after any number of holding lines", () => {
    const day = questioned();
    for (let minute = 10; minute < 22; minute++) day.say(`09:${minute}`, "kit", "I1 still looking");
    day.say("09:30", "kit", "I1 the zone is example.com").until("09:31");
    const answers = day.texts("notice", { to: "ann", text: /kit answers/ }).map((text) => /“(.*)”/.exec(text)?.[1]);
    expect(answers).toEqual([...Array(3).fill("I1 still looking"), "I1 the zone is example.com"]);
  });

  test("that is over the limit is reported to the agent", () => {
    const day = questioned();
    for (let minute = 10; minute <= 20; minute++) day.say(`09:${minute}`, "kit", `I1 flat ${minute} is one`);
    expect(day.until("09:21").texts("notice", { to: "ann", text: /kit answers/ })).toHaveLength(10);
    expect(told(day, "kit").at(-1)).toContain("not passed on to ann as an answer on I1");
  });

  test("names its files", () => {
    const files = [{ id: "f1", name: "lease.pdf", type: "application/pdf", size: 900 }];
    const day = questioned().say("09:03", "kit", "I1 see this", { files }).until("09:04");
    expect(told(day, "ann").at(-1)).toContain("“lease.pdf” (application/pdf, 900 B)");
  });
});

describe("a reply to an SOS page", () => {
  test.for(["hold on", "One sec", "looking", "on it", "checking the logs", "wait", "ok, give me 5 min", "I1 hang on"])(
    "only acknowledges it, if it is %s",
    (text) => {
      const day = reply(paged(), "09:02", "ann", text);
      expect({ incidents: day.incidents, kit: told(day, "kit").join() }).toEqual({
        incidents: ["sos acknowledged"],
        kit: expect.not.stringContaining("Ruling"),
      });
    },
  );

  test.for(["wait until Monday", "hold on to the old queue", "looking good, ship it"])("is a ruling: %s", (text) => {
    expect(told(reply(paged(), "09:02", "ann", text), "kit")).toEqual([expect.stringContaining("Ruling R1")]);
  });

  test("of /ask needs no id", () => {
    const day = reply(paged(), "09:02", "ann", "/ask name the queue");
    expect(told(day, "kit")).toEqual([expect.stringContaining("asks about I1: “name the queue”")]);
  });
});

describe("a command that names no request", () => {
  test.for(["/approve all", "/deny all", "/approve always", "/approve session", "/approve: all"])(
    "is refused in words, in a room and in reply to a page: %s",
    (text) => {
      const day = reply(asked().say("09:03", "ann", text), "09:04", "ann", text);
      expect(told(day, "ann")).toEqual(Array(2).fill(expect.stringContaining("one request at a time")));
      expect(told(day, "kit")).toEqual([]);
    },
  );

  test.for(["/ask the time", "/approve 3fa9c2d1"])("is answered in a direct message: %s", (text) => {
    const day = asked().say("09:03", "ann", text, { place: DIRECT }).until("09:04");
    expect(told(day, "ann")).toEqual([expect.stringContaining("Say which incident")]);
  });
});

test("/reopen takes back a resolution, withdraws its ruling, tells the agent and pages again", () => {
  const day = given().say("09:01", "kit", "[ESCALATE: which index]").say("09:02", "ann", "/resolve I1 drop both");
  day.say("09:03", "ann", "/reopen I1").say("09:04", "ann", "/reopen I1");
  expect(day.incidents).toEqual(["escalation open"]);
  expect(day.pages).toEqual(["09:01 ann", "09:03 ann"]);
  expect(told(day, "kit")[1]).toContain("reopened I1. Ruling R1 is withdrawn");
  expect(told(day, "ann")).toEqual([expect.stringContaining("I1 is not resolved")]);
  expect(day.records.rulings.get("R1").withdrawnBy).toEqual("ann");
  expect(told(day.say("09:05", "ann", "/resolve I1 keep both"), "kit")[2]).toContain("Ruling R2");
});

describe("a mistyped command", () => {
  test.for([
    ["/aprove I1", "/approve I1"],
    ["!reslove I1 fine", "/resolve I1"],
    ["/borad", "/board"],
  ])("%s gets the nearest one", ([text, nearest]) => {
    const day = asked().say("09:03", "ann", text).until("09:04");
    expect(told(day, "ann")).toEqual([expect.stringContaining(`Did you mean ${nearest}?`)]);
    expect(day.incidents).toEqual(["approval open"]);
  });

  test("in reply to a page is no ruling", () => {
    const day = reply(given().say("09:01", "kit", sos()).until("09:02"), "09:02", "ann", "/snoze 1h");
    expect(told(day, "ann")).toEqual([expect.stringContaining("Did you mean /snooze?")]);
    expect(day.incidents).toEqual(["sos open"]);
  });

  test.for(["/reset", "/status", "/back", "/aprove@other_bot I1", "/approve 3fa9c2d1 allow-once", "/ask the time"])(
    "is not %s, which is for another bot",
    (text) => expect(told(asked().say("09:03", "ann", text).until("09:04"), "ann")).toEqual([]),
  );
});
