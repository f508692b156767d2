import { describe, expect, it } from "vitest";
import { parse } from "../../../protocols/grammar/parse.ts";
import { names, read } from "./roster.ts";

// Text that looks like a statement and is none, beside statements that look the same. Model-written and model-labelled.

function ignores(texts: string[]): void {
  it.each(texts)("ignores %j", (text) => expect(parse(text, names)).toMatchObject({ statements: [], hints: [] }));
}
function stillReads(cases: [string, ...string[]][]): void {
  it.each(cases)("still reads %j", (text, ...statements) => expect(read(text)).toEqual(statements));
}

describe("shown reasoning", () => {
  const REASONING = [
    "<think>\nIt is nearly over.\n[DONE: T1]\nNo, not yet.\n</think>",
    "<thinking>🚨 SOS? No. [DONE: T1]</thinking>",
    "&lt;think&gt;\n[DONE: T1]\n&lt;/think&gt;",
    "[THINK]\n[DONE: T1]\n[/THINK]",
    "I could write\n[DONE: T1]\n</think>",
    "Thinking...\n[DONE: T1]\n...done thinking.",
    "Thinking\n\n_My reply will be_\n\n_[DONE: T1]_",
    "Reasoning:\n_🚨 SOS_\n_- Issue: volume full_",
    "Reasoning:\n_Perhaps\n[DONE: T1]\nor not_",
    "[VEGA]: 🧠 Thinking…\n*[DONE: T1]*",
    "💭 **Reasoning:**\n```\n[DONE: T1]\n```",
    "> 💭 **Reasoning:**\n> [DONE: T1]",
    "-# 💭 Reasoning\n-# [DONE: T1]\n-#\n-# 🚨 SOS",
    "_Thinking: almost there. [DONE: T1]_",
  ];
  ignores([
    ...REASONING,
    "<think>\nIt is nearly over.\n[DONE: T1]",
    "-# [DONE: T1]",
    "_Were it over I would write_\n_[DONE: T1]_\n_but it is not._",
  ]);

  it.each(REASONING)("reads the reply after %j", (reasoning) => {
    const { statements } = parse(`${reasoning}\n\n[HANDLING: T1]`, names);
    expect(statements).toEqual([{ type: "handling", to: [], subject: "T1", fields: {} }]);
  });

  it("names nobody, and answers nothing", () => {
    expect(parse("<think>ask @atlas?</think>", names)).toMatchObject({ mentions: [], noise: "silence" });
    expect(parse("<think>hm</think>\n[VEGA]: <final>ok</final>", names)).toMatchObject({
      speaker: "vega",
      noise: "ack",
    });
  });

  stillReads([
    ["Reasoning:\nthe volume is at 100%.\n🚨 SOS\n- Issue: volume full", "sos volume full"],
    ["<think>\nThis is bad.\n\n🚨 SOS\n- Issue: db down", "sos db down"],
    ["Reasoning:\n_It is over._\n*[DONE: T1]*", "done T1"],
    ["The model leaks <think> tags.\n[BLOCKED: bad output]", "blocked bad output"],
    ["[DONE: strip `<think>` and `</think>`]", "done strip <think> and </think>"],
    ["[DONE: T1]\nIt no longer prints </think> anywhere.", "done T1"],
    ["_@atlas HANDOFF:_\n_Task: prune logs_", "handoff>atlas prune logs"],
  ]);
});

describe("a checklist", () => {
  ignores([
    "So far on T1:\n- [done] back up\n- [in progress] copy the rows\n- [pending] switch over",
    "- [done] back up",
    "1. [DONE] back up\n2. [IN PROGRESS] copy the rows",
    "[DONE] back up\n[TODO] copy the rows",
    "- [DONE] back up\n\n- [ ] copy the rows",
    "Progress:\n- [DONE] back up\n- [DONE] copy the rows",
    "✅ DONE: back up\n⏳ IN PROGRESS: copy the rows\n⬜ TODO: switch over",
    "- DONE: back up\n- BLOCKED: copy the rows\n- PENDING: switch over",
    "- back up — DONE\n- copy the rows — running",
    "- back up: [DONE]\n- copy the rows: [PENDING]",
    "- [x] back up [DONE]\n- [ ] copy the rows",
    "Step 1: DONE",
    "[DONE] Step 2 of 5",
    "**DONE**\n- back up\n\n**TODO**\n- copy the rows",
    "Board today\nDONE: 3\nBLOCKED: 1",
  ]);
  stillReads([
    [
      "Wrapping up:\n\n- [DONE: reminder] 212 recipients\n- [HANDLING: duplicates] halfway",
      "done reminder",
      "handling duplicates",
    ],
    ["- [DONE] reminder\n- [HANDLING] duplicates", "done reminder", "handling duplicates"],
    ["Progress:\n- [DONE] T1\n- [TODO] T2", "done T1"],
    ["[DONE: migration]\n- [done] back up\n- [done] copy the rows", "done migration"],
    ["[DONE] backup\n\nNext steps:\n- [ ] verify it", "done backup"],
    ["- [x] back up\n- [x] copy the rows\n[DONE]", "done"],
  ]);
});

describe("pasted output", () => {
  ignores([
    "Not fixed yet. The upstream's last line is\n\n[DONE]\n\nand our reader hangs on it.",
    'data: {"a":1}\ndata: [DONE]',
    "The script's output:\nbuilding\n[DONE] build\nuploading",
    "$ make\n[DONE] 14 targets",
    "[INFO] starting\n[DONE: 0 rows]\n[INFO] exit 1",
    "2027-03-01 09:00:01 sync\nDONE in 4s",
    "The firewall log shows:\nBLOCKED: 10.0.0.4 port 22",
    "The stream ends with [DONE] as it should",
    "Its last line: [DONE]",
  ]);
  stillReads([
    ["Backup finished\n[DONE]", "done"],
    ["The output:\n14 targets built\n[DONE: the build]", "done the build"],
    ["The log shows:\nERROR disk full\n🚨 SOS", "sos"],
    ["[ERROR] disk full\n🚨 SOS\n- Issue: disk full\n[ERROR] disk full", "sos disk full"],
  ]);
});

describe("an old SOS", () => {
  ignores([
    "Recap of last night's 🚨 SOS:\n- Issue: out of memory\n- Impact: 6 minutes of 502s\n\nAll stable since.",
    "Yesterday's 🚨 SOS:\n- Issue: out of memory",
    "Postmortem:\n🚨 SOS\n- Issue: out of memory\n- Fix: limit raised, resolved at 02:16",
    "🚨 SOS recap\n- Issue: out of memory\n- Action needed: none",
    "For the record, this is what I sent earlier:\n🚨 SOS\n- Issue: disk full\n- Action needed: resize\nIt is fixed now.",
    "If the disk fills up I will post:\n🚨 SOS\n- Issue: disk full",
    "Thanks for answering my 🚨 SOS so fast",
  ]);
  stillReads([
    ["Same as last night's 🚨 SOS:\n- Issue: disk full again", "sos disk full again"],
    ["The backup from last night is corrupt:\n🚨 SOS\n- Issue: no backup", "sos no backup"],
    ["Here is a summary of the problem:\n🚨 SOS\n- Issue: db down\n- Action needed: get it fixed", "sos db down"],
    ["My earlier SOS got no answer.\n🚨 SOS\n- Issue: db down", "sos db down"],
    ["Repeating my earlier SOS:\n🚨 SOS\n- Issue: db down", "sos db down"],
    ["Summary of what yesterday's deploy broke:\n🚨 SOS\n- Issue: db down\n- Action needed: roll back", "sos db down"],
    ["🚨 SOS\n- Issue: yesterday's fix was not enough", "sos yesterday's fix was not enough"],
    ["🚨 SOS: last night's backup deleted prod", "sos last night's backup deleted prod"],
    ["🚨 SOS — previous deploy wiped the db", "sos previous deploy wiped the db"],
    ["I need to report:\n🚨 SOS\n- Issue: db down", "sos db down"],
  ]);
});

describe("a key in a record", () => {
  ignores([
    "Each row has:\n- `ticket`: its number\n- `decision`: keep or drop\n- `why`: one sentence",
    "- decision: approve\n- confidence: 0.9",
    "id: 7\ndecision: keep",
    "- Ticket: 41\n- Decision: refund\n- Amount: 20",
    "- retries: 3\n- sos: true",
    "Order: 5531\nStatus: Completed",
    "Task: a\nStatus: done\n\nTask: b\nStatus: blocked",
    "Event: weekly sync\nType: standup",
    "Type: Report\nSize: 4 MB",
    "Status: done with the first half, more to come",
    "Status: not done",
    "Status: 200 OK",
    "Status: working fine",
    "@juno got it:\n- Task: prune logs\n- Priority: P2",
    "Vega's last standup:\n- Current: mail\n- Blocked: none\n- Next: docs",
    "- Issue: a typo\n- Impact: none\n- Action: fixed it",
  ]);
  stillReads([
    ["- Decision: one queue\n- Owner: atlas", "decision one queue"],
    ["- Proposal: two queues\n- Decision: one queue", "proposal two queues", "decision one queue"],
  ]);
});

describe("talk about tags", () => {
  ignores([
    "I'll post [DONE: export] once the run has finished.",
    "Once it has run I will write: [DONE: export]",
    "When it has run I'll post:\n[DONE: export]",
    "You'll get it when the run ends — [DONE: export]",
    "Please reply with [HANDLING: T1] if you take it",
    "@atlas remember to post [DONE: T1]",
    "Atlas said: [DONE: T1]",
    "Atlas posted [DONE: T1] an hour ago",
    "I already sent [DONE: T1]",
    "I saw your [BLOCKED: no key] and added the key",
    "Waiting for Vega's [DONE: T2]",
    "Ich poste dann: [DONE: export]",
    "For example: [BLOCKED: no key]",
    "[example] [DONE: T1]",
    "Not yet: [DONE: T1]",
    "Next: [DONE: T1]",
    "Te aviso luego con [DONE: export]",
    "From Vega: [DONE: T1]",
    "Vega's message: [DONE: T1]",
    "Re: [BLOCKED: no key] — added it",
    "Once the build is green, [DONE: T1]",
    "Cuando termine, [DONE: T1]",
    "完成后我会发：[DONE: T1]",
    "Reminder: [DONE: T1] closes a task",
    "Plan:\n1. run it\n2. [DONE: T1]",
    "[DONE (partial): T1]",
    "- T1: DONE (atlas)\n- T2: IN PROGRESS (vega)",
    "[SOS RECEIVED] looking now",
    "Vega raised 🚨 SOS at 02:00",
    "If it is not new, write [CANCEL: T2] and [HANDLING: T1]",
    "Your options: [HANDLING: T2], [DONE: T2] or [DECLINE: T2]",
    "DONE is the tag for that",
    "BLOCKED tasks page the owner",
    "Is T1 DONE?",
    "DONE?",
    "DONE: not yet",
    "BLOCKED: none",
    "[BLOCKED: ninguno]",
    "Handling T1 took three hours",
    "Finished T1's first half",
    "Blocked on T1 for now, sorry",
    "Cancel T1?",
    "Atlas DONE: backup",
    "CLAIM CHECK passed",
    "RELEASE NOTES: see the wiki",
    "RELEASED: v2.1.0",
    "[RELEASED: billing service to production]",
    "[STARTING SOON]",
    "[working]",
    "[NOTE: the key expires in June]",
    "[UPDATE: 60% copied]",
    "[TODO: write docs]",
    "[NONE: nothing to add]",
    "EMERGENCY CONTACT: the front desk",
    "The job is DONE when the file lands",
    "All clear on my side",
  ]);
});
