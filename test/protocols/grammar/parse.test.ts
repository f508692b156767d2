import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse, speakerOf } from "../../../protocols/grammar/parse.ts";
import { grammarLike } from "./fragments.ts";
import { names, read } from "./roster.ts";

const fields = (text) => parse(text, names).statements[0]?.fields;
const hints = (text) => parse(text, names).hints.map((hint) => hint.reason);

describe("tags", () => {
  it.each(
    "handling blocked done decline release cancel reopen away resolved report proposal agree disagree decision escalate sos".split(
      " ",
    ),
  )("reads %s in any case", (type) => {
    expect(read(`[${type.toUpperCase()}: the mail relay]\n[${type}:the cache]`)).toEqual([
      `${type} the mail relay`,
      `${type} the cache`,
    ]);
  });

  it.each([
    "[VEGA] [DONE: ship it]",
    "**VEGA:** [DONE: ship it]",
    "**VEGA**: [DONE: ship it]",
    "VEGA: [DONE: ship it]",
    "Vega: [DONE: ship it]",
    "**[VEGA]**: [DONE: ship it]",
    "[**VEGA**]: [DONE: ship it]",
    "🤖 [VEGA]: [DONE: ship it]",
    "*[VEGA]:* *[DONE: ship it]*",
    "[VEGA]:[DONE: ship it]",
    "[NEWCOMER]: [DONE: ship it]",
    "`[VEGA]:` `[DONE: ship it]`",
    "`[VEGA]: [DONE: ship it]`",
    "**[VEGA]: [DONE: ship it]**",
    "_[DONE: ship it]_",
    "***[DONE: ship it]***",
    "[**DONE**: ship it]",
    "[**DONE:** ship it]",
    "[`DONE`: ship it]",
    "[DONE: **ship it**]",
    "[DONE: `ship it`]",
    "[DONE: _ship it_]",
    "[DONE: *ship* it]",
    "[ DONE : ship it ]",
    "[DONE - ship it]",
    "[DONE — ship it]",
    "[DONE ship it]",
    "✅ [DONE: ship it]",
    ":white_check_mark: [DONE: ship it]",
    "[✅ DONE: ship it]",
    "[DONE ✅: ship it]",
    "[DONE: ship it] 🎉",
    "- [DONE: ship it]",
    "• [DONE: ship it]",
    "2) [DONE: ship it]",
    "### [DONE: ship it]",
    "- [x] [DONE: ship it]",
    "- `[DONE: ship it]`",
    "✅ `[DONE: ship it]`",
    "［DONE：ship it］",
    "\ufeff[DONE:\u00a0ship\u00a0it]\r\n",
    "[DO\u200bNE: ship it]",
    "[DONE] ship it",
    "[DONE]: ship it",
    "**[DONE]** ship it",
    "**[DONE] ship it**",
    "[DONE] **ship it**",
    "[DONE] - ship it",
    "**[DONE]:** ship it",
    "[DONE:] ship it",
    "[DONE: ship\nit]",
    "[DONE:\nship it]",
    "Phew. [DONE: ship it]",
    'It says "sent." [DONE: ship it]',
    "Ready? **[DONE: ship it]** Enjoy.",
    "好了。【DONE：ship it】",
    "Finally… [DONE: ship it]",
    "**Yes!** [DONE: ship it]",
    "Phew! 🎉 [DONE: ship it]",
    "On it 👍 [DONE: ship it]",
    "[DONE: ship it] and the logs look fine",
    "[DONE: ship it](finally)",
    "```text\n[DONE: ship it]\n```",
    "```[DONE: ship it]```",
    "[VEGA]:\n```\n[DONE: ship it]\n```",
    "~~~\r\n[DONE: ship it]\r\n~~~\r\n",
    "```\nold\n```\n[DONE: ship it]",
    "> is it out?\n[DONE: ship it]",
    "Here is my update.\n[VEGA]: [DONE: ship it]",
    "\\[DONE: ship it\\]",
  ])("accepts %j", (text) => {
    expect(read(text)).toEqual(["done ship it"]);
    expect(hints(text)).toEqual([]);
  });

  it.each([
    "fix a[i][j] and [b]",
    "rename max_retry_count",
    "delete *.log and tmp/*",
    "compute 2*3*4",
    "edit __init__.py",
    "match src/**/*.ts",
    "see https://example.com/a_b_c?x=1",
    "обновить сертификат",
    "备份：数据库",
    "not-found page",
    "no-op migration",
    "task queue",
    "nothing-burger report",
    "swap <div> for <span>",
    "say hi. [DONE: y]",
    "pending invoices export",
    "call _private and _other",
  ])("keeps the text %j", (text) => expect(read(`[DONE: ${text}]`)).toEqual([`done ${text}`]));

  it.each([
    ["[DONE: a] [HANDLING: b]", ["done a", "handling b"]],
    ["**[DONE: a]**, **[HANDLING: b]**", ["done a", "handling b"]],
    ["`[DONE: a]` `[HANDLING: b]`", ["done a", "handling b"]],
    ["[DONE: a]. Moving on. [HANDLING: b]", ["done a", "handling b"]],
    ["[DONE] a. [HANDLING] b", ["done a.", "handling b"]],

    ["[DONE: a]\n  [HANDLING: b]", ["done a", "handling b"]],
    ["[DONE: a] so I can post [HANDLING: b] later", ["done a"]],
    ["@juno [DONE: a]", ["done>juno a"]],
    ["[DONE]", ["done"]],
    ["[DONE: a] once again", ["done a"]],
    ["[DONE: list the jobs not done]", ["done list the jobs not done"]],
    ["`Decision:` keep Redis", ["decision keep Redis"]],
    ["[DONE: escape `]` too]", ["done escape ] too"]],
    ["[BLOCKED: not yet approved by legal]", ["blocked not yet approved by legal"]],
    ["[BLOCKED: none of the keys work]", ["blocked none of the keys work"]],
    ["[DECISION: no]", ["decision no"]],
    ["**Decision:** keep Redis", ["decision keep Redis"]],
    ["**Proposal: keep Redis**", ["proposal keep Redis"]],
    ["Decision:\nkeep Redis", ["decision keep Redis"]],
    ["- disagree: too slow", ["disagree too slow"]],
    ["[DONE: a]\nDecision: b", ["done a", "decision b"]],
    ["Proposal: a\nDecision: b", ["proposal a", "decision b"]],
    ["[DONE: a]\nNote: it was slow. [HANDLING: b]", ["done a", "handling b"]],
    ["[DONE: a]\n@vega HANDOFF:\n- Task: b\n[HANDLING: c]", ["done a", "handoff>vega b", "handling c"]],
  ])("reads %j", (text, want) => expect(read(text)).toEqual(want));

  it("gives a tag the fields under it", () => {
    expect(fields("[DISAGREE: a]\n- Evidence: b\n- Recommendation: c\n- Decision needed: d\n- Authority: yes")).toEqual(
      {
        evidence: "b",
        recommendation: "c",
        "decision needed": "d",
        authority: "yes",
      },
    );
    expect(fields("[PROPOSAL: a] Evidence: b | Recommendation: c")).toEqual({ evidence: "b", recommendation: "c" });
  });
});

describe("what is not acted on", () => {
  it.each([
    "> [DONE: a]",
    ">[DONE: a]",
    "[VEGA]: > [DONE: a]",
    "&gt; [DONE: a]",
    "> Done. [DONE: a]",
    ">>> you said\n[DONE: a]",
    '"[DONE: a]"',
    'It said "All set. [DONE: a]" earlier',
    "~~[DONE: a]~~",
    "Write `[DONE: a]` at the end",
    "`[DONE: a]` closes it",
    "Like so. `[DONE: a]`",
    "Try `ok. [DONE: a]` next",
    "Like this: ```\n[DONE: a]\n```",
    "Like this\n```\n[DONE: a]",
    "```\n[DONE: a]\n```\nis the form",
    "```\n[DONE: a]\n```\n```\n[DONE: b]\n```",
    "See\n````\n```\n[DONE: a]\n```\n````",
    "Reply with [DONE: a]",
    "Use a tag, e.g. [DONE: a]",
    "The form is: [DONE: a]",
    "[DONE] is the tag for that",
    "I'll post ✅ [DONE: a]",
    "[DONE](https://example.com/1)",
    "[Report: March](https://example.com)",
    "[DONENESS: a]",
    "[Release notes]",
    "[STATUS: fine]",
    "[DONE: <what you did>]",
    "[DONE: {task}]",
    "HANDOFF\n- Task: [what to do]",
    "[DONE: ...]",
    "[DONE: task]",
    "[BLOCKED: reason]",
    "[AWAY: <time> <why>]",
    "[DONE: **<task>**]",
    "[DONE: &lt;task&gt;]",
    "[DONE: Not yet.]",
    "[DONE: no]",
    "[DONE] not yet",
    "[DONE: not yet, still building]",
    "[DONE: nothing]",
    "[DONE: the import (not yet)]",
    "[DONE: the import - not finished]",
    "[DONE: import not done yet]",
    "[DONE: the import, still in progress]",
    "[DONE: a] — not yet, sorry",
    "[DONE: a]?",
    "[DONE: a] will follow at noon",
    "**[DONE: a]** once the build is green",
    "SOS received, looking now",
    "SOS pages reach the owner",
    "SOS handling is fixed",
    "SOS should be rare",
    "Shipped today:\n- SOS retry logic",
    "`SOS:` is for emergencies",
    "In a real fire use 🚨 SOS",
    "Here is my standup:",
    "@atlas here is a handoff:",
    "Here is an example handoff:\n- Task: a",
    "This was Vega's standup:\n- Current: a",
    "[HANDLING: nothing]",
    "[BLOCKED: N/A]",
    "[BLOCKED: -]",
    "[BLOCKED: None right now]",
    "[BLOCKED: no]",
    "[BLOCKED] none",
    "[ESCALATE: none]",
    "[SOS: none]",
    "SOS is for emergencies",
    "SOS?",
    "Sos-free week",
    "Decision: pending",
    "The decision: keep it",
    "We spoke. Decision: keep it",
    "Done: the import",
    "Blocked: nothing",
    "Standup went well",
    "Standup: moved to ten",
    "standup",
    "Handoff: went smoothly",
    "Handoff to Atlas went fine",
    "@atlas handoff received",
    "Thanks for the handoff: all clear",
    "What is the status?",
    "Status: fine",
    "@nobody STATUS?",
    "@atlas status is green",
    "I heard back\nAtlas: [DONE: a]",
    "I heard back\nAtlas: On it! [HANDLING: a]",
    "@atlas HANDOFF:\n- Task: <task>\n- Priority: P1",
    "@<agent> HANDOFF:\n- Task: …",
    "📊 STANDUP\n- Current: <task>\n- Claw-bench: pass/fail/pending",
    "🚨 SOS\n- Issue: <what broke>",
    "⚓ Noted. [DONE: a]",
    "[WATCHBILL]: Noted. [DONE: a]",
    "[VEGA]: ⚓ Noted. [DONE: a]",
    "**[Watchbill]** [DONE: a]",
  ])("ignores %j", (text) => expect(parse(text, names)).toMatchObject({ statements: [], hints: [] }));

  it("skips a turn written for a peer until the sender's prefix returns", () => {
    expect(read("[JUNO]: [DONE: a]\n**ATLAS:** fine\n[DONE: b]\n[JUNE]: [DONE: c]")).toEqual(["done a", "done c"]);
    expect(read("Hello\n[ATLAS]: [DONE: a]\n[JUNO] [DONE: b]", "juno")).toEqual(["done b"]);
    expect(read("[DONE: a]\n[ATLAS]: [DONE: b]")).toEqual(["done a"]);
    expect(read("[JUNO]: so far\n- [ATLAS]: Sure. [DONE: a]\n[DONE: b]")).toEqual(["done b"]);
  });

  it("takes an opening prefix as a label only", () => {
    expect(read("Atlas: [DONE: a]", "juno")).toEqual(["done>atlas a"]);
    expect(parse("[ATLAS]: [DONE: a]", names, "juno")).toMatchObject({
      speaker: "atlas",
      statements: [{ subject: "a" }],
    });
  });
});

describe("handoffs", () => {
  it.each([
    "@atlas, HANDOFF",
    "@Atlas: HANDOFF",
    "Atlas, handoff:",
    "Hey @atlas — HANDOFF:",
    "HANDOFF to @atlas:",
    "Handoff to Atlas",
    "HANDOFF @atlas",
    "HANDOFF: @atlas",
    "HANDOFF → @atlas",
    "HANDOFF from @juno to @atlas:",
    "@atlas [HANDOFF]",
    "[HANDOFF] @atlas",
    "[HANDOFF to @atlas]",
    "[HANDOFF: @atlas]",
    "@atlas\nHANDOFF:",
    "@atlas\n\n## HANDOFF",
    "**@atlas HANDOFF:**",
    "**@atlas** **HANDOFF**:",
    "@atlas `HANDOFF:`",
    "@atlas 🤝 Hand-off",
    "@atlas_bot HANDOFF：",
    "I am stuck. @atlas HANDOFF:",
    "@atlas new handoff:",
    "@atlas HANDOFF: a small one",
    "[JUNO]: Atlas: HANDOFF",
    "HANDOFF\n- To: @atlas",
    "@atlas HANDOFF:\nHere are the details.",
    "@atlas HANDOFF:\n\n---",
    "@atlas HANDOFF:\nA few words first.\n",
    "<@atlas> HANDOFF:",
    "HANDOFF (to @atlas):",
    "HANDOFF — @atlas",
    "@atlas HANDOFF.",
    "@atlas here is a HANDOFF:",
    "Here's a handoff for Atlas:",
    "Atlas, HANDOFF for you:",
    "Atlas `HANDOFF:`",
    "@atlas can you take this? HANDOFF:",
  ])("reads the head %j", (head) => expect(read(`${head}\n- Task: prune logs`)).toEqual(["handoff>atlas prune logs"]));

  it.each([
    ["@atlas @vega HANDOFF:", ["atlas", "vega"]],
    ["@atlas, Vega and @june HANDOFF", ["atlas", "vega", "juno"]],
    ["@ops-lead HANDOFF", ["ops-lead"]],
    ["@everyone HANDOFF:", []],
    ["HANDOFF:", []],
    ["[handoff]", []],
    ["Handoff", []],
    ["HANDOFF to anyone:", []],
    ["Open HANDOFF:", []],
    ["Thanks @vega!\nHANDOFF:", []],
  ])("addresses %j", (head, to) =>
    expect(parse(`${head}\nTask: a`, names).statements).toMatchObject([{ type: "handoff", to }]),
  );

  it.each([
    "\n1. Task: prune logs\n2. Due: noon\n3. Prio: P2",
    "\n– Task: prune logs\n– ETA: noon\n– Priority: 2",
    "\n**Task:** prune logs\n\n**Deadline:** noon\n\n**Priority:** high",
    "\n* *Task*: `prune logs`\n* _Due_: _noon_\n* `Priority`: `P2`",
    "\n- *Task: prune logs*\n- **Due: noon**\n- `Priority: P2`",
    "\n- `Task:` prune logs\n- __Due:__ noon\n- *Priority:*P2",
    "\n📌 Task: prune logs\n:alarm_clock: Due: noon\n🔥 PRIORITY: P2 (was P3)",
    "\n-Task:prune logs\n-Due:noon\n-Priority:p2",
    "\n・Task：prune logs\n・Due：noon\n・Priority：P2",
    "\n### Task\nprune logs\n### Deadline\nnoon\n### Priority\nP2",
    "\n- Task:\n  prune logs\n- Due:\nnoon\n- Priority:\n  - P2",
    "\n- Task: prune\nlogs\n- Due: noon\n- Priority: P2\nThanks a lot!",
    "\n- Task: prune logs\n  - Due: noon\n  - Priority: P2",
    "\n  - Task: prune logs\n  - Due: noon\n  - Priority: P2\n\nNote: be careful",
    "\n| Field | Value |\n|---|---|\n| Task | prune logs |\n| Due | noon |\n| Priority | P2 |",
    "\nTask - prune logs\nDue - noon\nPriority - P2",
    " Task: prune logs Due: noon Priority: P2",
    " Task: prune logs | Due: noon | Priority: P2",
    " task: prune logs; due: noon; priority: p2",
    " • **Task:** prune logs • **Due:** noon • **Priority:** P2",
    " Task: prune logs, Due: noon, Priority: P2",
    "\n- Task: prune logs   - Due: noon   - Priority: P2",
    " 1. Task: prune logs 2. Due: noon 3. Priority: P2",
    " prune logs\n- Due: noon\n- Priority: P2",

    "\n- Task: prune logs\n- Context: none\n- Blockers: -\n- Due: noon\n- Priority: P2",
    "\n- Task: prune logs\n- Deadline (UTC): noon\n> old\n- Priority: P2",
  ])("reads the body %j", (body) => {
    expect(parse(`@atlas HANDOFF:${body}`, names).statements.map(({ shown, after, ...rest }) => rest)).toEqual([
      { type: "handoff", to: ["atlas"], subject: "prune logs", fields: { deadline: "noon", priority: "P2" } },
    ]);
  });

  it.each([
    ["HANDOFF\n- Task: renew keys for\nGitHub", ["handoff renew keys for GitHub"]],
    ["HANDOFF\n- Task: log the user, context: id", ["handoff log the user, context: id"]],
    ["[HANDOFF: prune logs]", ["handoff prune logs"]],
    ["@atlas [HANDOFF: prune logs]", ["handoff>atlas prune logs"]],
    ["@atlas HANDOFF: prune logs", ["handoff>atlas prune logs"]],
    ["@atlas HANDOFF:\n- Task: a\n\n- Task: b", ["handoff>atlas a", "handoff>atlas b"]],
    ["@atlas HANDOFF:\n- Task: a\n@vega HANDOFF:\n- Task: b", ["handoff>atlas a", "handoff>vega b"]],
    ["@atlas HANDOFF:\n- Task: a\nHANDOFF to Vega:\n- Task: b", ["handoff>atlas a", "handoff>vega b"]],
    ["@atlas HANDOFF:\n- Task: fix the Deadline: parser", ["handoff>atlas fix the Deadline: parser"]],
    ["@atlas HANDOFF:\n- Task: a\nLet me know how it goes.", ["handoff>atlas a"]],
    ["@atlas HANDOFF:\n- Task: a\n- Context: it said\n  [DONE: b]", ["handoff>atlas a"]],
    ["@vega thank you!\nHANDOFF:\n- Task: a", ["handoff a"]],
    ["STANDUP\n- Next: a\n- SOS: none\n- Handoff: to Atlas\n- Decision: b\n- Current: c", ["standup c"]],
    ["STANDUP\n- Current: a\n- SOS: disk full", ["standup a", "sos disk full"]],
  ])("reads %j", (text, want) => expect(read(text)).toEqual(want));

  it.each([
    [
      "- Context: steps:\n  - stop it\n  - Priority: P1 jobs first\n- Priority: P4",
      { context: "steps: stop it; Priority: P1 jobs first", priority: "P4" },
    ],
    [
      "- Context: see\nhttps://example.com/a_b_c\n- Repo: web_app",
      { context: "see https://example.com/a_b_c", repo: "web_app" },
    ],
    ["- Context: One.\n\nTwo.\n- Review: required", { context: "One. Two.", review: "required" }],
    ["- Context:\n```\nError: boom\n```\n- Blocker: VPN", { context: "Error: boom", blockers: "VPN" }],
    ["- Context: old one, Priority: P1\n- Priority: P3", { context: "old one", priority: "P3" }],
    ["Context: it says\n    Priority: P1\nPriority: P3", { context: "it says Priority: P1", priority: "P3" }],
    ["- Blockers:\n- Deadline: 17:30", { deadline: "17:30" }],
    ["- Blockers:\n\nShout if it breaks.", {}],
    ["- Context: a\n[ATLAS]: fine\n- Priority: P1", { context: "a" }],
  ])("reads the fields %j", (body, want) => expect(fields(`@atlas HANDOFF:\n- Task: a\n${body}`)).toEqual(want));

  it.each([
    ["probably P4, no rush", "P4"],
    ["🔴 p1", "P1"],
    ["not P1, just P3", "P3"],
    ["P0", "P1"],
    ["Ｐ２", "P2"],
    ["after the P1 work, so P3", "P3"],
    ["critical", "P1"],
    ["not urgent", "P4"],
    ["Medium", "P3"],
    ["P2 - P1 if it recurs", "P2"],
    ["P1 to P5", undefined],
    ["P1/P2/P3", undefined],
    ["P1-P5", undefined],
    ["P9", undefined],
    ["whenever", undefined],
  ])("reads the priority %j", (value, want) =>
    expect(fields(`HANDOFF\nTask: a\nPriority: ${value}`).priority).toBe(want),
  );
});

describe("other blocks", () => {
  it.each([
    "📊 STANDUP",
    "**📊 Standup**",
    ":bar_chart: STANDUP:",
    "[STANDUP]",
    "📊 [STANDUP]",
    "## Daily stand-up",
    "STANDUP (09:30)",
    "Standup update:",
    "STANDUP 09:30 UTC",
    "📊 STANDUP — Vega",
    "Morning all! 📊 STANDUP",
    "STANDUP 📊",
    "`STANDUP`",
    "Vega standup",
    "📊 Standup Vega",
    "STANDUP [VEGA]",
    "Here is my standup:",
    "Sorry, late. Here’s my 09:30 **standup**:",
  ])("reads the standup %j", (head) => {
    expect(
      parse(`[VEGA]: ${head}\n- Currently: mail\n- Claw bench: pass\n- Blockers: VPN\n- Next up: docs`, names)
        .statements,
    ).toMatchObject([{ type: "standup", subject: "mail", fields: { check: "pass", blocked: "VPN", next: "docs" } }]);
  });

  it("keeps an idle agent's standup", () => expect(read("STANDUP\nCurrent: none\nBlocked: no")).toEqual(["standup"]));

  it.each([
    ["✅ passed", "pass"],
    ["✅", "pass"],
    ["FAILED (3 tests)", "fail"],
    ["12 pass, 1 fail", "fail"],
    ["0 failures", "pass"],
    ["12 passed, 0 failed", "pass"],
    ["pass (was failing)", "pass"],
    ["not passing", "fail"],
    ["❌", "fail"],
    ["still running", "pending"],
    ["Pending", "pending"],
    ["40/40", "pass"],
    ["ran 3/14 so far", undefined],
    ["38/40 passed", "fail"],
    ["pass/fail/pending", undefined],
    ["pass, fail or pending", undefined],
    ["n/a", undefined],
  ])("reads the check %j", (value, want) => expect(fields(`STANDUP\nCurrent: a\nTests: ${value}`).check).toBe(want));

  it.each([
    "SOS: db down",
    "sos: db down",
    "🚨 SOS db down",
    "🚨🚨 **SOS** 🚨 db down",
    "**SOS:** db down",
    "SOS - db down",
    "SOS! db down",
    "🚨 SOS, db down",
    "SOS db down\n- Impact: all",
    "[SOS] db down",
    "🚨 [SOS: db down]",
    "[SOS: db down",
    "🚨 SOS — help\n- Issue: db down",
    "Oh no. 🚨 SOS\nProblem: db down",
    "🚨 SOS Issue: db down | Impact: all",
    "🚨 SOS\ndb down",
    "SOS db down",
    "@all SOS db down",
    "URGENT: SOS: db down",
    "Help, [SOS: db down]",
    "`SOS`: db down",
    "This looks bad 🚨 SOS\n- Issue: db down",
    "I'm raising an SOS:\n- Issue: db down",
  ])("reads the SOS %j", (text) => expect(read(text)).toEqual(["sos db down"]));

  it.each([
    "SOS staging is down",
    "🚨 SOS message queue is stuck",
    "🚨 SOS is anyone there",
    "🚨 SOS from Vega: db down",
  ])("does not take %j for talk about the word", (text) =>
    expect(parse(text, names).statements).toMatchObject([{ type: "sos" }]),
  );

  it("needs no fields for an SOS", () =>
    expect([read("🚨 SOS"), read("[SOS]"), read("SOS")]).toEqual([["sos"], ["sos"], ["sos"]]));

  it("names an escalation by its tag, else by its issue", () => {
    expect(parse("[ESCALATE: a]\n- Issue: b\n- Tried: c", names).statements).toMatchObject([
      { subject: "a", fields: { issue: "b", attempted: "c" } },
    ]);
    expect(read("[ESCALATE]\n- Issue: b")).toEqual(["escalate b"]);
    expect(fields("🚨 SOS\n- Action required: reboot")).toEqual({ action: "reboot" });
  });

  it.each([
    "@atlas status?",
    "Atlas, STATUS?",
    "@atlas **STATUS?**",
    "@atlas [STATUS?]",
    "STATUS? @atlas",
    "@atlas STATUS",
    "Quiet today. @atlas STATUS？",
    "@atlas\nSTATUS?",
  ])("reads the ping %j", (text) => expect(read(text)).toEqual(["status>atlas"]));
});

describe("near misses", () => {
  it.each([
    ["@atlas HANDOFF:", "no-task"],
    ["@atlas HANDOFF:\n- Task: n/a", "no-task"],
    ["HANDOFF\n- Context: a", "no-task"],
    ["@bob HANDOFF:\n- Task: a", "unknown-name"],
    ["Bob HANDOFF:\n- Task: a", "unknown-name"],
    ["HANDOFF to Bob:\n- Task: a", "unknown-name"],
    ["@atlas @bob HANDOFF: a", "unknown-name"],
    ["[DONE: a", "unclosed-tag"],
    ["[DONE: a[0]\n\nb]", "unclosed-tag"],
    ["[DONE: a]\n".repeat(51), "too-many-statements"],
  ])("hints at %j", (text, reason) => {
    const reading = parse(text, names);
    expect(reading).toMatchObject({ statements: [], hints: [{ reason }], noise: null });
    expect(parse(reading.hints[0].text, names)).toMatchObject({ statements: [], hints: [] });
  });

  it("suggests the nearest name only if one is near", () => {
    expect(parse("@atlsa HANDOFF: a", names).hints[0].text).toContain("did you mean atlas?");
    expect(parse("@bartholomew HANDOFF: a", names).hints[0].text).not.toContain("did you mean");
  });

  it("still reads the rest", () => {
    expect(read("[DONE: a\n[HANDLING: b]")).toEqual(["handling b"]);
    expect(read("[DONE: a]\n".repeat(50))).toHaveLength(50);
  });
});

describe("names", () => {
  it.each([
    ["[JUNO]: Atlas, is @VEGA's job done?", ["atlas", "vega"]],
    ["ask ops-lead or @atlas_bot.", ["ops-lead", "atlas"]],
    ["**june** and _vega_", ["juno", "vega"]],
    ["@atlas/@vega", ["atlas", "vega"]],
    ["请atlas看看", ["atlas"]],
    ["atlas@example.com me@vega.io", []],
    ["https://x.io/?q=a,atlas /srv/vega juno/src", []],
    ["atlases, vegan, atlas-2, my_juno, vega.json", []],
    ["`atlas`? no\n> vega\n```\njuno\n```", []],
  ])("finds the mentions in %j", (text, want) => expect(parse(text, names).mentions).toEqual(want));

  it("takes a plain name and colon from someone else as an address", () => {
    expect(parse("Atlas: are you there?", names, "juno")).toMatchObject({ speaker: null, mentions: ["atlas"] });
  });

  it("sees a name that was learnt later", () => {
    const learnt = new Map(names);
    expect(parse("@v3ga hi", learnt).mentions).toEqual([]);
    expect(parse("@v3ga hi", learnt.set("v3ga", "vega")).mentions).toEqual(["vega"]);
  });

  it("finds everyone only with an @", () => {
    expect(
      ["@all look", "hi @here", "all of it", "@allison", "> @all"].map((text) => parse(text, names).everyone),
    ).toEqual([true, true, false, false, false]);
  });

  it.each([
    ["\n**[June]:** hi", "juno"],
    ["```\n[VEGA]: hi\n```", "vega"],
    ["ATLAS: hi", "atlas"],
    ["[BOB]: hi", null],
    ["[DONE: atlas]", null],
    ["@atlas: hi", null],
  ])("finds the speaker of %j", (text, want) =>
    expect([speakerOf(text, names), parse(text, names).speaker]).toEqual([want, want]),
  );
});

describe("noise", () => {
  const kinds = {
    ack: [
      "ok",
      "[VEGA]: @atlas thanks 👍",
      "ok, got it!",
      "You’re welcome, Juno!",
      "will do",
      "On it.",
      "👍🏽",
      ":+1:",
      "Thanks all",
    ],
    silence: [
      "NO_REPLY",
      "`HEARTBEAT_OK`",
      "…",
      ".",
      "*silence*",
      "(no response)",
      "🔇",
      "",
      "[VEGA]:",
      "[SILENT]",
      "[NO_REPLY]",
    ],
    error: [
      "⚠️ API rate limit reached. Please try again later.",
      'API Error: 529 {"type":"error"}',
      "Error: 429 Too Many Requests",
      "Context overflow: prompt too large for the model.",
      "[VEGA]: You exceeded your current quota, please check your plan.",
      "Overloaded",
      "The AI service is temporarily overloaded. Please try again in a moment.",
      "⚠️ Agent failed before reply: timeout",
      "❌ Error: insufficient_quota",
    ],
  };
  it.each(Object.entries(kinds).flatMap(([kind, texts]) => texts.map((text) => [text, kind])))(
    "takes %j for %s",
    (text, kind) => {
      expect(parse(text, names).noise).toBe(kind);
    },
  );

  it.each([
    "yes",
    "no",
    "approved",
    "stop",
    "ok?",
    "👎",
    "@atlas",
    "42",
    "ok, but use the other key",
    "thanks\n```\nls\n```",
    "ok. [DONE: a]",
    "I hit a rate limit on the CRM",
    "Rate limit exceeded. I will retry at noon.",
    "Rate limiting is now live",
    "Error: the import lost 3 rows",
    "Rate limit: 100 a minute",
  ])("does not take %j for noise", (text) => expect(parse(text, names).noise).toBeNull());
});

describe("any text", () => {
  it("gives statements or noise, never both, and only roster handles", () => {
    fc.assert(
      fc.property(grammarLike, (text) => {
        const { statements, noise } = parse(text, names);
        expect(statements.length > 0 && noise !== null).toBe(false);
        for (const { to } of statements) expect([...names.values()]).toEqual(expect.arrayContaining([...to]));
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  it("reads the same with CRLF, and says nothing once quoted", () => {
    fc.assert(
      fc.property(grammarLike, (text) => {
        const lines = text.split(/\r\n|[\r\n\v\f\x85\u2028\u2029]/);
        expect(parse(lines.join("\r\n"), names)).toEqual(parse(lines.join("\n"), names));
        expect(read(lines.map((line) => `> ${line}`).join("\n"))).toEqual([]);
      }),
      { seed: 2, numRuns: 1000 },
    );
  });
});
