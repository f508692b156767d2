import { describe, expect, it } from "vitest";
import { parse } from "../../../protocols/grammar/parse.ts";
import { names, read } from "./roster.ts";

// How models write once they have drifted from the brief. The messages are model-written and model-labelled.

function reads(cases: [string, ...string[]][]): void {
  it.each(cases)("reads %j", (text, ...statements) => {
    expect({ statements: read(text), hints: parse(text, names).hints }).toEqual({ statements, hints: [] });
  });
}
const first = (text: string) => parse(text, names).statements[0];

describe("behind a gateway's label", () => {
  reads([
    ["[vendor/model-7] [DONE: T1]", "done T1"],
    ["[tiny-2 | effort:low] [HANDLING: T1]", "handling T1"],
    ["[gateway] [DONE: T1]", "done T1"],
    ["[big-4.1][DONE: T1]", "done T1"],
    ["(vendor/model:free) [DONE: T1]", "done T1"],
    ["🤖 [model-5] [ATLAS]: [DONE: T1]", "done T1"],
    ["[ATLAS]: [model-5] [DONE: T1]", "done T1"],
    ["[model-5]\n[DONE: T1]", "done T1"],
    ["[2027-03-01 09:15] [worker-a] CLAIM: parser tests", "handling parser tests"],
    ["[09:15] DONE: parser tests", "done parser tests"],
    ["[model-5] @atlas HANDOFF:\n- Task: prune logs", "handoff>atlas prune logs"],
    ["[model-5] 🚨 SOS\n- Issue: db down", "sos db down"],
    ["[model-5] @vega STATUS?", "status>vega"],
    ["[vendor/model] On it! [HANDLING: T1]", "handling T1"],
  ]);

  it.each(["[404]", "web-1 · 93%"])("does not take the answer %j for a label or a footer", (text) => {
    expect(parse(text, names).noise).toBeNull();
  });

  it("finds the speaker, and noise", () => {
    expect(parse("[model-5] [VEGA]: ok", names)).toMatchObject({ speaker: "vega", noise: "ack" });
  });
});

describe("without brackets", () => {
  reads([
    ["HANDLING: T1", "handling T1"],
    ["DONE: pruned images, 61% free", "done pruned images, 61% free"],
    ["DONE — cert renewed", "done cert renewed"],
    ["DONE - cert renewed", "done cert renewed"],
    ["✅ DONE T1", "done T1"],
    ["DONE ✅ T1", "done T1"],
    ["✅ **DONE:** cert renewed", "done cert renewed"],
    ["**DONE: cert renewed** — good until June", "done cert renewed"],
    ["## DONE: cert renewed", "done cert renewed"],
    ["DONE (T1)", "done (T1)"],
    ["T1 DONE", "done T1"],
    ["T1: DONE ✅", "done T1"],
    ["T1 is DONE.", "done T1"],
    ["Task T1 — COMPLETED: 14G freed", "done T1 14G freed"],
    ["[T1] DONE", "done T1"],
    ["T1 [DONE]", "done T1"],
    ["[T1 DONE]", "done T1"],
    ["T2 BLOCKED: no key", "blocked T2 no key"],
    ["TASK COMPLETE: cert renewed", "done cert renewed"],
    ["Done: T1", "done T1"],
    ["Done T1.", "done T1"],
    ["Taking T1.", "handling T1"],
    ["Sure. Picking up T3 now", "handling T3 now"],
    ["HANDLING: disk cleanup. Back in ten minutes.", "handling disk cleanup"],
    ["HANDLING disk cleanup", "handling disk cleanup"],
    ["BLOCKED on DNS access", "blocked DNS access"],
    ["BLOCKED BY: legal review", "blocked legal review"],
    ["🚧 BLOCKED: need the vault key", "blocked need the vault key"],
    ["DONE with the backup", "done the backup"],
    ["@juno DONE: backup", "done>juno backup"],
    ["Index rebuilt. DONE: T1", "done T1"],
    ["Index rebuilt — DONE: T1", "done T1"],
    ["worker-a -> worker-b: DONE T4", "done T4"],
    ["DONE", "done"],
    ["✅ DONE! The logo shows now.", "done"],
    ["DONE: backup\nHANDLING: log rotation", "done backup", "handling log rotation"],
    ["[DONE: T1]\nBLOCKED: T2 needs a key", "done T1", "blocked T2 needs a key"],
    ["DONE: pruned images\nBLOCKED: none\nNEXT: logs", "done pruned images"],
    ["- DONE: T1\n- IN PROGRESS: T2\n- TODO: T3", "done T1", "handling T2"],
    ["DECLINE: no access to billing", "decline no access to billing"],
    ["AWAY: 45m long build", "away 45m long build"],
    ["ESCALATE: who owns deploys", "escalate who owns deploys"],
    ["RESOLVED: volume resized", "resolved volume resized"],
    ["**DONE**\n[DONE: T1]", "done T1"],
    ["COMPLETED: all three checks\n\n[DONE: audit]", "done audit"],
    ["DONE: [DONE: T1]", "done T1"],
    ["📊 STANDUP\n- DONE: import\n- CURRENT: invites\n- BLOCKED: vault key", "standup invites"],
  ]);
});

describe("synonyms", () => {
  reads([
    ["[COMPLETED: T4]", "done T4"],
    ["[Finished: backup]", "done backup"],
    ["[COMPLETE] backup", "done backup"],
    ["[TASK DONE: backup]", "done backup"],
    ["[CLAIM: T2]", "handling T2"],
    ["CLAIMED: parser tests", "handling parser tests"],
    ["[TAKING: T2]", "handling T2"],
    ["[IN PROGRESS: backup]", "handling backup"],
    ["[IN_PROGRESS] backup", "handling backup"],
    ["WORKING ON: backup", "handling backup"],
    ["[WORKING ON backup]", "handling backup"],
    ["[ACCEPTED: T2]", "handling T2"],
    ["[STUCK: no key]", "blocked no key"],
    ["[CANCELLED: T2]", "cancel T2"],
    ["[DECLINED: not my area]", "decline not my area"],
    ["[RELEASED: T2]", "release T2"],
    ["[REOPENED: T2]", "reopen T2"],
    ["[ESCALATION: budget]", "escalate budget"],
    ["[EMERGENCY: db down]", "sos db down"],
    ["S.O.S. — db down", "sos db down"],
    ["@atlas HANDOVER:\n- Task: prune logs", "handoff>atlas prune logs"],
    ["[ERLEDIGT: Rechnung]", "done Rechnung"],
    ["【完成：备份】", "done 备份"],
    ["[ГОТОВО: отчёт]", "done отчёт"],
    ["[EN CURSO: factura]", "handling factura"],
    ["[SOS CLEARED] No opens.", "resolved No opens."],
    ["[SOS RESOLVED: disk resized]", "resolved disk resized"],
    ["🚨 SOS resolved", "resolved"],
    ["✅ SOS RESOLVED — disk resized", "resolved disk resized"],
    ["SOS cancelled, wrong dashboard", "resolved wrong dashboard"],
    ["✅ SOS I1 RESOLVED", "resolved I1"],
    ["🚨 SOS — RESOLVED ✅", "resolved RESOLVED ✅"],
    ["🚨 EMERGENCY: prod down", "sos prod down"],
    ["[HANDOFF ACCEPTED: T1]", "handling T1"],
    ["[HANDING OFF: T1 to @vega]", "handoff>vega T1"],
    ["[HANDOFF] juno -> atlas: fix DNS", "handoff>atlas fix DNS"],
    ["HANDOFF: juno → atlas\nTask: fix DNS", "handoff>atlas fix DNS"],
    ["BLOCKED:\nno key for the vault", "blocked no key for the vault"],
    ["状态：已完成", "done"],
    ["SOS: false alarm", "resolved false alarm"],
    ["🚨 SOS (resolved)", "resolved (resolved)"],
    ["✅ ALL CLEAR — stable for 3 minutes. Standing down the SOS.", "resolved stable for 3 minutes"],
    ["🚨 SOS cancelled orders are being charged", "sos cancelled orders are being charged"],
    ["🚨 SOS over quota on prod", "sos over quota on prod"],
  ]);

  it.each(["[UNBLOCKED: key arrived]", "RESUMING: key arrived", "[RESUMED] key arrived"])(
    "marks %j as resumed",
    (text) => {
      expect(first(text)).toMatchObject({ type: "handling", subject: "key arrived", fields: { resumed: "yes" } });
    },
  );
});

describe("at the end of a line", () => {
  reads([
    ["All 40 tests pass ✅ [DONE: T1]", "done T1"],
    ["I'll take it — [HANDLING: T1]", "handling T1"],
    ["I'll ping you when it is live — [HANDLING: T1]", "handling T1"],
    ["Email sent - [DONE: T1]", "done T1"],
    ["Reply sent: [DONE: T1]", "done T1"],
    ["Blog post is live: [DONE: T1]", "done T1"],
    ["the backup ran fine [DONE: backup]", "done backup"],
    ["On it [HANDLING: T1]", "handling T1"],
    ["[TO: juno] [DONE: T1]", "done T1"],
    ["バックアップ完了[DONE: T1]", "done T1"],
    ["Update: [BLOCKED: no key]", "blocked no key"],
    ["Status: [DONE: T1]", "done T1"],
    ["Sure, [HANDLING: T1] starting now", "handling T1"],
    ["Thanks @juno, [HANDLING: T1]", "handling T1"],
    ["Sent to Juno → [DONE: T1]", "done T1"],
    ["バックアップが終わりました。[DONE: T1]", "done T1"],
    ["收到，[HANDLING: 备份]", "handling 备份"],
    ["[DONE: T1] and now [HANDLING: T2]", "done T1", "handling T2"],
    ["[DONE: T1] — next, [HANDLING: T2]", "done T1", "handling T2"],
    ["Index rebuilt. `[DONE: T1]`", "done T1"],
    ["`[DONE: T1]` — 212 rows", "done T1"],
    ["Prod is gone 🚨 SOS need a human", "sos need a human"],
    ["Disk is at 100%, [SOS: disk full]", "sos disk full"],
    ["**Decision: keep one queue.** Sharding can wait.", "decision keep one queue."],
    ["**[DONE] backup** Took an hour.", "done backup"],
    ["HANDOFF\n- **Task: prune logs** on web-1", "handoff prune logs on web-1"],
  ]);
});

describe("Status and Type fields", () => {
  reads([
    ["Status: DONE", "done"],
    ["**Status:** Complete ✔️\nThe logo shows.", "done"],
    ["Logo checked.\n\nStatus: ✅ Completed", "done"],
    ["STATUS: IN PROGRESS", "handling"],
    ["[STATUS: DONE]", "done"],
    ["Status: DONE — 14G freed", "done 14G freed"],
    ["Status: blocked on the vault key", "blocked the vault key"],
    ["Task: renew the cert\nStatus: done", "done renew the cert"],
    ["- **Task:** T3\n- **Status:** Blocked\n- **Reason:** no key", "blocked T3: no key"],
    ["### Update\n\n**Status:** complete\n\n**Working on:** the parser\n\n**Next:** review", "done the parser"],
    ["From: juno\nTo: atlas\nType: HANDOFF\nSubject: prune logs", "handoff>atlas prune logs"],
    ["type: handoff\nto: vega\ntask: prune logs\nstatus: open", "handoff>vega prune logs"],
    ["@atlas\nType: HANDOFF\nTask: prune logs", "handoff>atlas prune logs"],
    ["Type: CLAIM\nTask: prune logs", "handling prune logs"],
    ["Type: SOS\nIssue: db down", "sos db down"],
    ["[DONE: T1]\nStatus: complete", "done T1"],
    ["[DONE: T1]\nAll rows are in.\n\nStatus: complete", "done T1"],
    ["[HANDLING: T1]\nStatus: in progress", "handling T1"],
    ["[HANDLING: backup]\nStatus: Complete", "handling backup", "done backup"],
    ["@atlas HANDOFF:\n- Task: finish the import\n- Status: in progress", "handoff>atlas finish the import"],
  ]);

  it("marks a form with no text of its own as loose", () => {
    expect(first("**Status:** Complete ✔️\nThe logo shows.")).toMatchObject({ loose: true, after: "The logo shows." });
    expect(first("DONE")?.loose).toBe(true);
    expect(first("DONE: backup")?.loose).toBeUndefined();
  });
});

describe("fields", () => {
  it.each([
    "@atlas HANDOFF:\n```\nTask: prune logs\nPriority: P1\n```",
    "@atlas HANDOFF:\n\n```yaml\ntask: prune logs\n\npriority: P1\n```\nThanks!",
    "@atlas HANDOFF:\n| Task | Priority |\n|---|---|\n| prune logs | P1 |",
    "@atlas HANDOFF:\n\n| # | **Priority** | **Task** |\n|:-|:-|:-|\n| 1 | P1 | prune logs |",
    "@atlas HANDOFF:\n```\n| Task       | Priority |\n|------------|----------|\n| prune logs | P1       |\n```",
    "@atlas HANDOFF:\n```\n| Field | Value |\n|---|---|\n| Task | prune logs |\n| Priority | P1 |\n```",
    "@atlas HANDOFF:\nTask | Priority\nprune logs | P1",
    "@atlas HANDOFF:\n- Tarea: prune logs\n- Prioridad: urgente",
    "@atlas HANDOFF:\n- Aufgabe: prune logs\n- Priorität: P1",
    "@atlas HANDOFF :\n- Tâche : prune logs\n- Priorité : P1",
    "@atlas HANDOFF:\n- Задача: prune logs\n- Приоритет: срочно",
    "@atlas HANDOFF：\n- 任务：prune logs\n- 优先级：紧急",
    "@atlas HANDOFF:\n・タスク：prune logs\n・優先度：P1",
    "@atlas HANDOFF:\n- 작업: prune logs\n- 우선순위: P1",
    "@atlas HANDOFF: Tarefa: prune logs | Prioridade: P1",
    "@atlas HANDOFF:\n- Görev: prune logs\n- Öncelik: P1",
    "@atlas HANDOFF:\n- From: juno\n- What: prune logs\n- Priority: P1",
    "@atlas ÜBERGABE:\n- Aufgabe: prune logs\n- Priorität: P1",
    "@atlas\n- Task: prune logs\n- Priority: P1",
    "@atlas new task:\n- Task: prune logs\n- Priority: P1",
    "@atlas URGENT HANDOFF:\n- Task: prune logs",
    "🚨 URGENT HANDOFF to @atlas: prune logs",
    "URGENT: @atlas HANDOFF: prune logs",
    "[P1] @atlas HANDOFF: prune logs",
    "@atlas [URGENT HANDOFF: prune logs]",
    "@atlas HANDOFF (urgent):\n- Task: prune logs",
    "@atlas HANDOFF:\n- Priority: P1\n- Task: prune logs\nbig-model-7 · 38% · ~/ops",
    "@atlas HANDOFF:\n- Priority: P1\n- Task: prune logs\nUsage: 1.2k in / 310 out · est $0.01",
    "@atlas HANDOFF:\n- Priority: P1\n- Task: prune logs ▉",
  ])("reads the handoff %j", (text) => {
    expect(parse(text, names)).toMatchObject({
      statements: [{ type: "handoff", to: ["atlas"], subject: "prune logs", fields: { priority: "P1" } }],
      hints: [],
    });
  });

  it.each([
    "📊 STANDUP\n```\nCurrent: mail\nClaw-bench: fail\n```",
    "📊 STANDUP\n| Current | Claw-bench | Blocked |\n|-|-|-|\n| mail | fail | none |",
    "📊 Progress check (10:30)\n- Current: mail\n- Claw-bench: fail",
    "[CHECK-IN]\nCURRENT: mail\nCLAW-BENCH: fail\nBLOCKED: none",
    "- Current: mail\n- Claw-bench: fail\n- Blocked: なし\n- Next: retry",
  ])("reads the standup %j", (text) => {
    expect(parse(text, names).statements).toMatchObject([
      { type: "standup", subject: "mail", fields: { check: "fail" } },
    ]);
    expect(first(text)?.fields.blocked).toBeUndefined();
  });

  it.each([
    "**Status update:**\n- Working on: mail\n- Tests: failing\n- Blockers: none\n- Next: retry",
    "Status: in progress\nWorking on: mail\nCI: red\nNext: retry",
  ])("reads %j as a standup with no check", (text) => {
    expect(first(text)).toMatchObject({ type: "standup", subject: "mail", fields: { failingTests: "yes" } });
    expect(first(text)?.fields.check).toBeUndefined();
  });

  reads([
    ["HANDOFF\n| Task | To |\n|-|-|\n| a | atlas |\n| b | vega |", "handoff>atlas a", "handoff>vega b"],
    ["🚨 ALERT:\n- Issue: db down\n- Impact: all\n- Action needed: reboot", "sos db down"],
    ["🚨 SOS\n- Problema: db down\n- Impacto: todos", "sos db down"],
  ]);

  it("lets a Priority field outrank the heading", () => {
    expect(first("@atlas URGENT HANDOFF:\n- Task: a\n- Priority: P2")?.fields).toEqual({ priority: "P2" });
  });
});

describe("near misses", () => {
  it.each([
    ["[HANDELING: backup]", "unknown-tag", "[HANDLING: …]"],
    ["[DONEE: backup]", "unknown-tag", "[DONE: …]"],
    ["On it. [BLOKED: no key]", "unknown-tag", "[BLOCKED: …]"],
    ["[FIXED: cron job]", "unknown-tag", "[DONE: …]"],
    ["[WAITING: for DNS]", "unknown-tag", "[BLOCKED: …]"],
    ["[FAILED: T1]", "unknown-tag", "[RELEASE: …]"],
    ["[START] [T-007]", "unknown-tag", "[HANDLING: …]"],
    ["**[FIXED]** the login page\nIt was a typo.", "unknown-tag", "[DONE: …]"],
    ["[ACK: T1]", "unknown-tag", "[HANDLING: …]"],
    ["I am [HANDLING: backup] right now", "misplaced-tag", "[HANDLING: …]"],
    ["Marking this as [DONE: T1] since it is live", "misplaced-tag", "[DONE: …]"],
    ["ESCALATING the budget to @ops", "misplaced-tag", "[ESCALATE: …]"],
    ["Index rebuild — DONE ✅", "misplaced-tag", "[DONE: …]"],
    ["Index rebuilt.\n```\n[DONE: T1]\n```", "misplaced-tag", "[DONE: …]"],
    ["<DONE: backup>", "misplaced-tag", "[DONE: …]"],
    ['{"type": "done", "task": "T1"}', "misplaced-tag", "[DONE: …]"],
    ["Type: HANDOFF\nTo: atlas", "no-task", "Task"],
    [
      "Here is what I sent last night:\n🚨 SOS\n- Issue: disk full\n- Action needed: resize",
      "old-sos",
      "nobody was paged",
    ],
  ])("hints at %j", (text, reason, cure) => {
    const reading = parse(text, names);
    expect(reading).toMatchObject({ statements: [], hints: [{ reason, text: expect.stringContaining(cure) }] });
    expect(parse(reading.hints[0].text, names)).toMatchObject({ statements: [], hints: [] });
  });

  reads([
    ["[FIXED: the typo]\n[DONE: T1]", "done T1"],
    ["[SUCCESS] [DONE: T1]", "done T1"],
  ]);

  it.each(["[FAILED] Failed to mount /srv", "[SUCCESS] built in 3s\n[INFO] exiting"])("takes %j for a log", (text) => {
    expect(parse(text, names)).toMatchObject({ statements: [], hints: [] });
  });
});
