import { describe, expect, test } from "vitest";
import { given, handoff, type Scenario, sos, standup } from "./scenario.ts";

const BANNER = "⚠️ Agent failed before reply: All models failed (2): anthropic/claude: 429 rate limit";
const DIRECT = { room: null, direct: true, address: {} };

const holding = (title: string) =>
  given().say("09:01", "kit", handoff("moss", title)).say("09:02", "moss", "[HANDLING: T1]");
const asked = () => given().say("09:01", "kit", "[APPROVAL: drop the old table]");
const words = (day: Scenario) => [...day.texts("echo"), ...day.texts("hint"), ...day.texts("notice")];
const containing = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));

test("an agent whose check fails is told of its P1 task, once", () => {
  const day = given().say("09:01", "kit", standup("fail")).say("09:05", "kit", standup("fail")).until("09:06");
  expect(day.texts("notice", { to: "kit" })).toEqual(
    containing("T1 “Fix the failing Claw-bench check” (P1) is now yours"),
  );
});

describe("a priority in a one-line handoff", () => {
  test.for([
    ["fix DNS. P2", "P2"],
    ["fix DNS P2", "P2"],
    ["fix DNS (p2)", "P2"],
    ["fix DNS - priority: high", "P2"],
    ["fix DNS, low priority", "P4"],
    ["fix DNS. Priority 2.", "P2"],
    ["fix DNS, it's a P1!", "P1"],
    ["P2: fix DNS", "P2"],
    ["P2 fix DNS", "P2"],
    ["[P2] fix DNS", "P2"],
    ["Urgent: fix DNS", "P1"],
  ])("is read in %s", ([text, priority]) => {
    const day = given().say("09:01", "ann", `@moss HANDOFF: ${text}`).say("09:02", "ann", `/task wren ${text}`);
    expect(day.until("09:03").tasks).toMatchObject([
      { title: "fix DNS", priority },
      { title: "fix DNS", priority },
    ]);
  });

  test.for(["write up yesterday's P1", "P1 incident review", "lower the alert to P4", "tag what is urgent"])(
    "is not read in %s",
    (title) => {
      const day = given().say("09:01", "ann", `@moss HANDOFF: ${title}`).until("09:02");
      expect(day.tasks).toMatchObject([{ title, priority: "P3" }]);
    },
  );
});

describe("an owner's talk while a request waits", () => {
  test.for(["yes go ahead kit", "@kit yes, approved", "ok", "@kit no, not today"])(
    "%s draws the command, once",
    (text) => {
      const day = asked().say("09:03", "ann", text).say("09:04", "ann", "yes!").until("09:05");
      expect(day.texts("notice", { to: "ann" })).toEqual(containing("Send `/approve I1` or `/deny I1`"));
      expect(day.incidents).toEqual(["approval open"]);
    },
  );

  test.for([
    ["ann", "@moss yes, go ahead"],
    ["ann", "lunch is at one"],
    ["bob", "yes"],
  ])("from %s, %s draws nothing", ([owner, text]) => {
    expect(words(asked().say("09:03", owner, text).until("09:04"))).toEqual([]);
  });
});

describe("a command with no id", () => {
  const answer = (command: string) =>
    holding("vacuum")
      .say("09:03", "kit", "[ESCALATE: the budget]")
      .say("09:04", "bob", "/resolve I1")
      .say("09:05", "kit", "[APPROVAL: drop the old table]")
      .say("09:06", "kit", sos())
      .say("09:07", "ann", command)
      .until("09:08")
      .texts("notice", { to: "ann" });

  test.for([
    ["/approve", /incident:\n• \/approve I2 · kit asks for approval.*$/],
    ["/resolve", /incident:\n• \/resolve I3 your ruling · SOS from kit.*$/],
    ["/ack", /incident:\n• \/ack I3 .*\n• \/ack I2 .*$/],
    ["/done", /task:\n• \/done T1 · T1 “vacuum”$/],
  ] as const)("%s names the candidates", ([command, text]) => {
    expect(answer(command)).toEqual([expect.stringMatching(text)]);
  });

  test("/status is answered only where no other bot can be meant", () => {
    const day = given().say("09:01", "ann", "/status").say("09:02", "ann", "/status", { place: DIRECT });
    expect(words(day.say("09:03", "ann", "/status T1").until("09:04"))).toEqual(containing("/board?", "/why T1?"));
  });
});

describe("talk that misses no statement draws no words", () => {
  const working = () => holding("Add the invoice PDF export endpoint");
  const blocked = () => working().say("09:03", "moss", "[BLOCKED: T1 need an S3 bucket for the files]");
  test.for<[string, () => Scenario]>([
    ["@wren No, invoices only for now.", working],
    ["Back again. [REPORT: the export endpoint is about half done]", working],
    ["Waiting for Watchbill to confirm.", () => working().say("09:03", "moss", "[APPROVAL: add an index]")],
    ["Will do first thing tomorrow!", () => working().say("09:03", "moss", "[ESCALATE: streaming or signed URLs]")],
    [
      "Noted, I'll pick it up after the export.",
      () => blocked().say("09:04", "kit", handoff("moss", "tidy logs", "P4")),
    ],
    [handoff("wren", "Check the wording of the invoice footer"), blocked],
  ])("%s", ([text, start]) => {
    expect(words(start().say("09:10", "moss", text).until("09:11"))).toEqual([]);
  });
});

describe("a DONE", () => {
  test.for(["[DONE: T1] valid to May", "[DONE: T1 it loads in half the time]", "[DONE: T1] @wren good to go."])(
    "%s closes its task with no words",
    (text) => {
      const day = holding("Speed up the page").say("09:10", "moss", text).until("09:11");
      expect({ work: day.work, words: words(day) }).toEqual({ work: ["done moss"], words: [] });
    },
  );

  test("closes the task of which it has more telling words", () => {
    const day = holding("update the pricing page screenshots, tomorrow is fine")
      .say("09:03", "moss", "📊 STANDUP\n- Current: screenshots\n- Claw-bench: pass\n- Next: status page")
      .say("09:04", "kit", handoff("moss", "Post an incident note on the status page"))
      .say("09:05", "moss", "[HANDLING: status page incident note]")
      .say("09:10", "moss", "[DONE: Status page updated]");
    expect(day.until("09:11").work).toEqual(["handling moss", "done moss"]);
  });

  const held = () =>
    holding("Run the regression suite").say("09:10", "moss", "[DONE: T1 first half]").say("09:11", "moss", standup());

  test("that is held is asked about in the stall reminder, and a yes then closes it", () => {
    const day = held().until("13:15");
    expect(day.texts("reminder")).toEqual(containing("Is all of T1 “Run the regression suite” finished?"));
    expect(day.say("13:16", "moss", "yes").until("13:17").work).toEqual(["done moss"]);
  });

  test("that is held is asked about again when its sender says later that the work is finished", () => {
    const day = held().say("11:00", "bob", "@moss is it over?").say("11:01", "moss", "Yes, it finished at 10:20.");
    expect(day.until("11:02").texts("hint")).toEqual(containing("Is all of T1"));
    expect(day.say("11:03", "moss", "yes").until("11:04").work).toEqual(["done moss"]);
  });
});

describe("incidents about one matter", () => {
  const disputed = () =>
    given()
      .say("09:01", "kit", "[PROPOSAL: return a signed URL instead of streaming the PDF]")
      .say("09:02", "moss", "[DISAGREE: signed URLs break the preview]")
      .say("09:03", "kit", "[DISAGREE: streaming ties up workers]")
      .say("09:04", "moss", "[DISAGREE: they leak, and these are invoices]");

  test("a party's ESCALATE joins its dispute, and one ruling ends both", () => {
    const day = disputed().say("09:05", "moss", "[ESCALATE: streaming vs signed URLs for invoice PDFs]");
    expect(day.until("09:06").texts("echo")).toEqual(containing("added to I1"));
    expect(day.say("09:07", "ann", "/resolve I1 stream").until("09:08").incidents).toEqual(["escalation resolved"]);
  });

  test("one with words of its own stays apart, and the ruling's answer names it", () => {
    const day = disputed().say("09:05", "moss", "[ESCALATE: signed URLs or streaming for payroll]");
    day.say("09:07", "ann", "/resolve I1 stream").until("09:08");
    expect(day.incidents).toEqual(["escalation resolved", "escalation open"]);
    expect(day.texts("notice", { to: "ann" })).toEqual(containing("I2 looks the same, and is not resolved"));
  });

  test("two agents' SOS each page, and name the other", () => {
    const day = given()
      .say("09:01", "kit", sos("production API returning 500s, connections exhausted"))
      .say("09:02", "moss", sos("production API is returning 500s"))
      .say("09:03", "kit", "[RESOLVED: rolled back]")
      .until("09:23");
    const pages = day.texts("page", { to: "bob", about: "I2" });
    expect(pages).toEqual(containing("same as I1, which is open", "same as I1, which is resolved: cleared by kit"));
    expect(day.texts("echo")).toEqual(containing("I2 looks the same as I1"));
  });
});

test("a breach page gives the date, and says that the agent posts only errors", () => {
  const day = given().say("09:01", "kit", handoff("moss", "vacuum")).say("09:58", "moss", BANNER).until("10:02");
  expect(day.texts("page", { text: /has not answered/ })).toEqual([
    expect.stringMatching(/due 7 Jun 10:01\nmoss has posted only errors since 09:58\n.*429 rate limit/),
  ]);
});
