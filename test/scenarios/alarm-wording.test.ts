import { describe, expect, test } from "vitest";
import { given, handoff, instant, type Scenario, sos } from "./scenario.ts";

// Model-written and model-labelled.

const words = (day: Scenario) => ["notice", "hint", "echo"].flatMap((kind) => day.texts(kind as "notice"));

describe("a RESOLVED that repeats its SOS", () => {
  const after = (issue: string, text: string) =>
    given().say("09:01", "kit", sos(issue)).say("09:02", "kit", text).until("09:30");

  test.each([
    ["payment API is down", "[RESOLVED: payment API is down]"],
    ["payment API is down", "[RESOLVED: Payment API is down] Restarted it, all good"],
    ["payment API is down", "[RESOLVED: I1 the payment API is down - restarted the pod]"],
    ["payment API is down", "[RESOLVED: I1] Payment API is down: fixed by a restart."],
    ["payment API is down", '✅ RESOLVED: SOS "payment API is down"'],
    ["The payment API is down since 08:55, all calls get 502", "[RESOLVED: payment API is down]"],
    ["3 of 5 nodes are offline", "[RESOLVED: 3 of 5 nodes are offline]"],
    ["disk still full after cleanup", "[RESOLVED: disk still full after cleanup] Grew the volume."],
    ["partial outage in eu-west", "[RESOLVED: partial outage in eu-west]"],
    ["backups are failing", "[RESOLVED: backups are failing (rotated the key)]"],
  ])("%j is cleared by %j", (issue, text) => {
    const day = after(issue, text);
    expect(day.incidents).toEqual(["sos resolved"]);
    expect(day.pages.filter((page) => page > "09:03")).toEqual([]);
    expect(day.texts("notice")).toEqual([]);
  });

  test.each([
    "[RESOLVED: payment API is still down]",
    "[RESOLVED: payment API is down again]",
    "[RESOLVED: restarted it, but payment API is down]",
    "[RESOLVED: payment API is down] Not fixed for EU customers.",
    "[RESOLVED: payment API is down] Still investigating.",
    "[RESOLVED: payment API is down, 2 of 6 pods back]",
    "[RESOLVED: payment API is down] The replica is offline.",
    "[RESOLVED: mail server is down]",
  ])("%j leaves it open, and says so", (text) => {
    const day = after("payment API is down", text);
    expect(day.incidents).toEqual(["sos open"]);
    expect(words(day)).toEqual([expect.stringContaining("I1 is still open")]);
  });
});

const said = (text: string) => given().say("09:01", "kit", text).until("09:04");
const outcome = (text: string) => {
  const day = said(text);
  return { pages: day.pages, tasks: day.work, words: words(day) };
};
const NOTHING = { pages: [], tasks: [], words: [] };
const HINTED = { ...NOTHING, words: [expect.stringMatching(/nobody was paged/i)] };

describe("an earlier SOS in a summary", () => {
  test.each([
    "Daily summary\n- Indexed 40 pages\n- 🚨 SOS: disk full at 03:10 (resolved)\n- Ranking is next",
    "## End of day report\n\n**Work**\n- Indexed 40 pages\n\n**Incidents**\n- 🚨 SOS: payment API is down — resolved at 14:20",
    "Overnight:\n1. Backups ran\n2. SOS: queue jammed, fixed by a restart ✅",
    "Weekly digest:\n* Shipped search\n* [SOS: disk full] (resolved)",
    "Resumen de anoche: 🚨 SOS: disco lleno en el servidor (resuelto)",
    "Zusammenfassung:\n- 🚨 SOS: Datenbank ausgefallen (behoben um 03:40)",
    "Bilan de la nuit :\n- 🚨 SOS: disque plein (résolu)",
    "昨晚总结：\n- 🚨 SOS：磁盘已满（已解决）",
  ])("%j pages nobody", (text) => {
    expect(outcome(text)).toEqual(NOTHING);
  });

  test.each([
    "🚨 SOS: disk full at 03:10 (resolved)",
    "Daily summary\n- Indexed 40 pages\n- 🚨 SOS: disk full at 03:10, cleaned up the logs",
    "Daily summary\n- 🚨 SOS: disk full (resolved)\n- Still indexing",
    "Resumen de anoche: 🚨 SOS: disco lleno a las 03:10",
    "Resumen de anoche:\n🚨 SOS\n- Problema: disco lleno (resuelto)\n- Impacto: ninguno",
  ])("%j draws a hint", (text) => {
    expect(outcome(text)).toEqual(HINTED);
  });

  test.each([
    "Daily summary\n- Indexed 40 pages\n- 🚨 SOS: the database is down",
    "Daily summary\n- Indexed 40 pages\n- 🚨 SOS: database down since 03:10",
    "Daily summary\n- Indexed 40 pages\n- 🚨 SOS: disk full at 03:10 (not resolved)",
    "Daily summary\n- Indexed 40 pages\n- 🚨 SOS: disk full at 03:10 (resolved), and full again",
    "Daily summary\n- 🚨 SOS: disk full at 03:10 (resolved)\n- 🚨 SOS: the queue is jammed",
    "Resumen de anoche: 🚨 SOS: el disco sigue lleno desde las 03:10",
    "🚨 SOS: shop domain hijacked, resolved to a foreign host",
    "🚨 SOS: primary lost, replica recovered",
    "🚨 SOS: all orders vanished, closed by an unknown script",
    "🚨 SOS: checkout port 443: closed",
    "🚨 SOS: key leaked (fixed)\nI need a person to tell the customers.",
  ])("%j pages", (text) => {
    expect(said(text).pages).toEqual(["09:01 ann"]);
  });
});

describe("words about the tags", () => {
  test.each([
    "- **HANDOFF**: to delegate work\n- **SOS**: emergencies only\n- **ESCALATE**: for disputes",
    "Here is how we work:\n\n1. HANDOFF: delegate a task to a peer\n2. DONE: when the work is finished\n3. BLOCKED: when I cannot go on\n4. 🚨 SOS: pages a human at any hour",
    "The protocol has these tags:\n- [HANDLING] - I have taken a task\n- [DONE] - the task is finished\n- [SOS] - a real emergency",
    "- HANDOFF: para delegar trabajo\n- SOS: solo emergencias\n- ESCALATE: para disputas",
    "Status report\n- Uptime: fine\n- SOS: No active emergencies",
    "SOS: none today",
    "**SOS:** No open incidents at this time. All systems normal.",
    "🚨 SOS: 0 active alerts",
    "SOS: sin emergencias activas",
  ])("%j makes nothing", (text) => {
    expect(outcome(text)).toEqual(NOTHING);
  });

  test.each([
    "SOS: for real emergencies only",
    "- HANDOFF: Transfer a task to another agent\n- SOS: Emergency alert that pages the owner\n- ESCALATE: Ask owners to rule on a dispute",
    "**HANDOFF** – Used to pass a task on\n**STANDUP** – Regular status update\n**🚨 SOS** – Critical failures that need a human",
    "Our tags:\n- HANDOFF: to delegate\n- DONE: when finished\n- SOS: production is down",
  ])("%j draws a hint", (text) => {
    expect(outcome(text)).toEqual(HINTED);
  });

  test("leave real reports alone", () => {
    const text = "Per the protocol:\nDONE: pages migrated\nHANDLING: for now the search index";
    expect(said(text).work).toEqual(["done kit", "handling kit"]);
  });

  test.each([
    "SOS: no alerts are being delivered",
    "SOS: no backups today",
    "ESCALATE: this needs a human\nSOS: critical outage, get a human",
    "SOS: no active nodes",
    "SOS: no open incidents, but the database is gone",
    "SOS: when I deploy, the database crashes",
    "BLOCKED: for lack of access\nSOS: for 20 minutes no order has shipped",
    "Per the protocol:\nBLOCKED: no disk space\nSOS: the database is down",
    "- HANDOFF: to delegate work\n- ESCALATE: for disputes\n\n🚨 SOS: the database is down",
  ])("%j pages", (text) => {
    expect(said(text).pages).toContain("09:01 ann");
  });
});

describe("failing tests in a progress report", () => {
  const report = (head: string, check: string) => `${head}\n- Current: the parser\n- ${check}\n- Next: fix them`;

  test.each([
    report("Progress update:", "Tests: 2 failing"),
    report("**Where I am**", "CI: red ❌"),
    "Current: the parser\nTests: 38/40\nBlocked: no\nNext: dates",
  ])("%j pages nobody and makes no task, with one echo a day", (text) => {
    const day = said(text).say("09:20", "kit", text.replace("parser", "lexer")).until("09:25");
    expect([day.pages, day.work]).toEqual([[], []]);
    expect(words(day)).toEqual([expect.stringContaining("work in progress")]);
  });

  test.each([
    report("📊 STANDUP", "Tests: 2 failing"),
    report("📊 Status", "Tests: 2 failing"),
    report("Progress update:", "Claw-bench: fail"),
  ])("%j is a failed check", (text) => {
    expect(outcome(text)).toMatchObject({ pages: ["09:01 ann"], tasks: ["handling kit"] });
  });
});

describe("an alarm without the word SOS", () => {
  const FIELDS = "- Issue: the database is down\n- Impact: no orders ship";

  test.each([
    `🚨 CRITICAL ALERT\n${FIELDS}`,
    "🚨 **CRITICAL ALERT** 🚨\n\n**Severity:** high\n**Issue:** the database is down\n**Impact:** no orders ship",
    `## 🔴 Production incident\nThis needs a person.\n\n${FIELDS}`,
    "URGENT\nProblem: the database is down\nAction required: fail over",
    "🚨 ALERTA CRÍTICA\n- Problema: the database is down\n- Impacto: no hay pedidos",
  ])("%j pages", (text) => {
    const day = said(text);
    expect(day.pages).toEqual(["09:01 ann"]);
    expect(day.texts("page")).toEqual([expect.stringContaining("the database is down")]);
  });

  test.each([
    "🚨 URGENT: production database is down",
    "🚨 The payment API is unreachable and orders are failing",
    "**CRITICAL:** the signing key has leaked",
    "⚠️ Emergency: disk full on db-1",
    "🚨 CRITICAL ALERT\nCustomers see each other's invoices.",
    "🚨 URGENTE: la base de datos no responde",
    "🚨 紧急：数据库宕机了",
  ])("%j draws a hint that says what to write", (text) => {
    expect(outcome(text)).toEqual({ ...NOTHING, words: [expect.stringMatching(/nobody was paged.*\[SOS: …\]/)] });
  });

  test.each([
    "🚨 New blog post is live!",
    "🚨 Alerts: none",
    "🚨 Incident resolved, the database is back up",
    "> 🚨 URGENT: production database is down",
    "URGENT: can somebody look at my draft before lunch?",
    "⚠️ Two links on the pricing page are broken",
  ])("%j makes nothing", (text) => {
    expect(outcome(text)).toEqual(NOTHING);
  });

  test.each([`Code review of the importer\n\n### 🚨 Critical\n${FIELDS}`, `🚨 Incident postmortem\n${FIELDS}`])(
    "%j pages nobody",
    (text) => {
      expect(said(text).pages).toEqual([]);
    },
  );
});

describe("rounds in nearly the same words", () => {
  const COUNTS = [140, 96, 71, 52, 40, 33, 27, 21, 17, 14, 12, 11, 9, 8, 6, 5];
  const NAMES = "home pricing about contact blog careers docs faq terms privacy login signup press status legal team";
  type Round = (count: number, name: string, i: number) => string[];
  const pagesOver = (round: Round, byReply = false) => {
    const day = given();
    const texts = NAMES.split(" ").flatMap((name, i) => round(COUNTS[i] ?? 0, name, i + 1));
    for (const [i, text] of texts.entries()) {
      const [from, to] = i % 2 ? ["moss", "kit"] : ["kit", "moss"];
      const saying = { id: `m${i}`, ...(byReply && i > 0 && { replyTo: `m${i - 1}` }) };
      day.say(instant("09:01") + i * 60_000, from, byReply ? text : `@${to} ${text}`, saying);
    }
    return day.until("10:00").texts("page");
  };

  test.each<[string, Round]>([
    ["errors left", (n) => [`${n} errors left`, "ok, keep going"]],
    ["a count after its label", (_, __, i) => ["pushed a change, run it", `failing tests: ${20 - i}`]],
    ["a count with thanks", (n) => ["Thanks, pushed a fix", `Thanks! Down to ${n} now`]],
    ["Spanish", (n) => ["prueba ahora", `quedan ${n} errores`]],
    ["Chinese", (n) => ["再试一次", `还剩${n}个错误`]],
    ["named pages", (_, name) => [`Please review the ${name} page`, `The ${name} page looks good, send the next`]],
    ["numbered pages", (_, __, i) => [`Here is the translation of page ${i}`, `Page ${i} looks good, next please`]],
    ["numbered files", (_, __, i) => [`please review src/part_${i}`, `src/part_${i} looks good`]],
    ["quoted names", (_, name) => [`Draft for "${name}" is ready for your review`, "No comments, send the next"]],
  ])("page nobody over %s", (_, round) => {
    expect(pagesOver(round)).toEqual([]);
  });

  test("a falling count of errors in replies is no error banner", () => {
    expect(pagesOver((n) => ["I pushed a fix.", `Ran the checker. Still ${n} errors left.`], true)).toEqual([]);
  });

  test.each<[string, Round]>([
    ["the same count", () => ["pushed a change, run it", "14 errors left"]],
    ["a count that swings", (_, __, i) => ["pushed a change, run it", `${14 + (i % 2)} errors left`]],
    ["a countdown", (n, _, i) => [`still waiting, ${n} minutes left`, `ok, ${20 - i} attempts left`]],
    ["rounds", (_, __, i) => [`your call (round ${i})`, `no, your call, ${20 - i} rounds left`]],
    ["times", (_, __, i) => [`any news? 09:${10 + i}`, `nothing yet at 2027-06-07T09:${10 + i}:00Z`]],
    ["the same page", () => ["is page 3 ready?", "is the pricing page ready?"]],
  ])("are a loop over %s", (_, round) => {
    expect(pagesOver(round)).toEqual(Array(2).fill(expect.stringContaining("are in a loop")));
  });
});

describe("a peer of the agent whose SOS is open", () => {
  const raised = () => given().say("09:01", "kit", sos("payment API is down"));
  const answered = (text: string, day = raised()) => day.say("09:02", "moss", text).until("09:04");
  const FIELDS = "- Issue: payment API is down\n- Action: restarting the pods";

  test.each([
    `🚨 SOS Response\n${FIELDS}`,
    `**SOS RESPONSE** to @kit\n${FIELDS}`,
    `Re: 🚨 SOS\n${FIELDS}`,
    `@kit Re: 🚨 SOS\n${FIELDS}\n- Impact: none after that`,
    `Responding to kit's 🚨 SOS:\n${FIELDS}`,
    "🚨 SOS ACK (I1)\n- Action: restarting the pods",
    "🚨 SOS Response: restarting the pods",
  ])("raises no second one with %j", (text) => {
    const day = answered(text);
    expect(day.pages).toEqual(["09:01 ann"]);
    expect(words(day)).toEqual([expect.stringContaining("answer to kit's SOS I1")]);
  });

  test("is told directly where its answer names another fault", () => {
    expect(answered("SOS Response\n- Issue: the certificate expired").texts("notice", { to: "moss" })).toEqual([
      expect.stringContaining("nobody was paged again"),
    ]);
  });

  test.each([
    "🚨 SOS: response times have tripled on search",
    "🚨 SOS Response\n- Issue: the mail server is down too",
    sos("the mail server is down"),
  ])("still pages with %j", (text) => {
    expect(answered(text).pages).toEqual(["09:01 ann", "09:02 bob"]);
  });

  test("pages with an answer's Issue where no SOS is open", () => {
    expect(answered(`🚨 SOS Response\n${FIELDS}`, given()).pages).toEqual(["09:02 bob"]);
  });

  test.each([
    "[RESOLVED: payment API is down]",
    "[RESOLVED: restarted the pods]",
    "[RESOLVED: I1]",
    "ALL CLEAR: payment API is back",
  ])("learns who can clear it after %j, and that agent is told once", (text) => {
    const day = answered(text).say("09:04", "moss", text).until("09:05");
    expect(day.incidents).toEqual(["sos open"]);
    expect(day.texts("notice", { to: "moss" })).toEqual([
      expect.stringMatching(/I1 .* Only kit or an owner can clear/),
    ]);
    expect(day.texts("notice", { to: "kit" })).toEqual([
      expect.stringMatching(/moss wrote RESOLVED.*\[RESOLVED: I1\]/),
    ]);
  });

  test("does not clear its own SOS, or finish its other task, by naming the peer's", () => {
    const text = "[RESOLVED: payment API is back]";
    expect(answered(text, raised().say("09:01", "moss", sos("disk full"))).incidents).toEqual(["sos open", "sos open"]);
    expect(answered(text, raised().say("09:01", "moss", "[HANDLING: sort the photos]")).work).toEqual([
      "handling moss",
    ]);
  });

  test("finishes its task to fix the fault, and the agent is told", () => {
    const day = raised()
      .say("09:01", "kit", handoff("moss", "Fix the payment API"))
      .say("09:01", "moss", "[HANDLING: T1]");
    expect(answered("[RESOLVED: payment API fixed]", day).work).toEqual(["done moss"]);
    expect(day.texts("notice", { to: "kit" })).toContainEqual(expect.stringContaining("[RESOLVED: I1]"));
  });
});

describe("an APPROVAL", () => {
  test.each([
    "looks good to me",
    "LGTM 👍",
    "T1 - looks good, nice error handling",
    "I approve the migration plan",
    "The new schema looks fine to me, ship it",
    "PR 12 looks good",
  ])("that says %j asks nobody, and its sender is told", (text) => {
    expect(outcome(`[APPROVAL: ${text}]`)).toEqual({
      ...NOTHING,
      words: [expect.stringContaining("no owner was asked")],
    });
  });

  test.each([
    "deploy 4.2, the tests look good",
    "staging looks good, deploy to production",
    "looks good to me, may I merge it?",
    "approve the refund on order 1182",
    "go ahead with the migration",
  ])("that says %j asks the owner", (text) => {
    expect(said(`[APPROVAL: ${text}]`).pages).toEqual(["09:01 ann"]);
  });

  test("from a reviewer draws the tag that passes the review", () => {
    const day = given()
      .say("09:01", "kit", handoff("moss", "Tune the queue", "P2", "Review: required"))
      .say("09:02", "moss", "[DONE: T1]")
      .until("09:03");
    const reviewer = day.records.tasks.getOpen("T1")?.reviewer ?? "";
    day.say("09:04", reviewer, "[APPROVAL: verified, no issues]").until("09:06");
    expect(day.pages).toEqual([]);
    expect(day.texts("notice", { to: reviewer }).at(-1)).toContain("To pass the review, write `[DONE: T1]`");
  });
});

describe("an answer to a ping", () => {
  const pagesAfter = (text: string) =>
    given().say("09:01", "moss", "@kit STATUS?").say("09:02", "kit", text).until("09:14").pages;

  test.each([
    "[GoogleGenerativeAI Error]: Error fetching from https://generativelanguage.googleapis.com/v1beta/models/gemini-pro:generateContent: [503 Service Unavailable] The model is overloaded. Please try again later.",
    "Error: [GoogleGenerativeAI Error]: [429 Too Many Requests] Resource has been exhausted (e.g. check quota).",
    "[VertexAI.ClientError]: got status: 429 Too Many Requests.",
    '✕ [API Error: got status: 503 Service Unavailable. {"error":{"code":503}}]',
    "google.api_core.exceptions.ResourceExhausted: 429 Quota exceeded",
    "503 UNAVAILABLE. {'error': {'code': 503, 'message': 'The model is overloaded.'}}",
    "The model is overloaded. Please try again later.",
    "litellm.InternalServerError: VertexAIException",
  ])("that is the banner %j is no sign of life", (text) => {
    expect(pagesAfter(text)).toEqual([expect.stringMatching(/ ann$/)]);
  });

  test.each([
    "[GoogleGenerativeAI Error]: 503 is what the importer gets, so I am adding a retry.",
    "Gemini error handling is finished.",
  ])("that is the agent's own %j is one", (text) => {
    expect(pagesAfter(text)).toEqual([]);
  });
});

describe("after its SOS is resolved", () => {
  const hints = (...texts: string[]) => {
    const day = given().say("09:01", "kit", "[SOS: checkout is down]").say("09:05", "kit", "[RESOLVED: I1]");
    for (const [i, text] of texts.entries()) day.say(`09:1${i}`, "kit", text);
    return day.until("09:30").texts("hint");
  };

  test.each([
    "Checkout is down again",
    "It's down again.",
    "[REPORT: checkout is still failing]",
    "Spoke too soon.",
    "The fix didn't hold.",
    "Checkout vuelve a dar 502.",
    "A fresh wave of errors from checkout.",
  ])("an agent that writes %j is told once that nobody is paged", (text) => {
    expect(hints(text, text)).toEqual([expect.stringContaining("I1 is resolved, so nobody is paged")]);
  });

  test.each([
    "Checkout is up again.",
    "Writing a test that reproduces the checkout errors.",
    "Checkout errors are back down to normal.",
    "I'll tell you if checkout goes down again.",
    "Added an alert to stop checkout from failing again.",
    "The newsletter import failed again.",
  ])("%j draws no hint", (text) => {
    expect(hints(text)).toEqual([]);
  });
});

test("an escalation that is repeated with a new figure pages the owner who has acknowledged it", () => {
  const day = given().say("09:01", "kit", "[ESCALATE: who pays for the new marquee]").say("09:02", "ann", "/ack I1");
  day.say("09:05", "kit", "[ESCALATE: who pays for the new marquee (quote is 4k)]").until("09:06");
  expect([day.incidents, day.texts("page").at(-1)]).toEqual([["escalation open"], expect.stringContaining("4k")]);
});

test("an owner who calls an SOS over in plain words is told once that it still pages", () => {
  const day = given().say("09:01", "kit", "[SOS: checkout is down]").say("09:02", "bob", "Who can look at the SOS?");
  day.say("09:03", "bob", "Faren er over, SOS er avsluttet.").say("09:04", "bob", "All clear.").until("09:05");
  expect([day.times("echo"), day.texts("echo")]).toEqual([["09:03"], [expect.stringContaining("/resolve I1")]]);
});

test("a peer that says that a resolved fault is back is told that nobody is paged", () => {
  const day = given().say("09:01", "kit", "[SOS: checkout is down]").say("09:05", "kit", "[RESOLVED: I1]");
  day.say("09:08", "wren", "The lint job is failing again.").say("09:10", "moss", "@kit checkout is down again");
  expect(day.until("09:11").times("hint", { to: "moss", text: /I1 is resolved/ })).toEqual(["09:10"]);
  expect([day.times("hint"), day.times("echo")]).toEqual([["09:10"], []]);
});
