import { expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

// Model-written and model-labelled.

const after = (text: string) => given().say("09:01", "moss", text).until("09:02");
const tasksOf = (day: ReturnType<typeof given>) => day.tasks.map(({ assignee, title }) => `${assignee}: ${title}`);

test.each([
  "🚨 URGENTE SOS: base de datos caída",
  "🚨 ¡SOS! La base de datos está caída",
  "🚨 紧急 SOS:数据库宕机",
  "🚨 緊急SOS:本番DBが停止しています",
  "🚨 СРОЧНО SOS: база данных недоступна",
  "The restore failed so I am raising an 🚨 SOS: prod db is down",
  "Hi team, sorry to interrupt — SOS: the payments API is returning 500s",
  "I'm raising an SOS: the prod cluster is unreachable.",
  "Heads-up.\n**Kit:** stop your crawler now.\n\n🚨 SOS\n- Issue: db-1 down",
  "SOS: nothing is responding",
  "🚨 SOS raised: db-1 is down",
  "SOS: 0.5% of payments go through",
  "🔴 CRITICAL / SOS: prod DB is down",
  "**Severity:** SOS\n**Issue:** primary DB is down\n**Impact:** all users",
  "> [!CAUTION]\n> SOS: production database is down",
  "### Escalation\n**Parties:** moss, kit\n**Issue:** we disagree on who owns deploys\n**Request:** please rule",
  "[REQUESTING APPROVAL: drop the legacy_users table]",
  "[APROBACIÓN: reembolsar el pedido 1182]",
])("%j pages the owner", (text) => {
  expect(after(text).pages).toContain("09:01 bob");
});

test.each([
  ["🆘 prod db is down, need a human now", "Your SOS was not recorded"],
  ["🚨 Muy urgente SOS: base de datos caída", "Your SOS was not recorded"],
  ["Nyt seuraava HANDOFF:\n- Task: Rotate the key", "Your HANDOFF was not recorded"],
  ["Equipo, tenemos un SOS: la base de datos está caída.", "Your SOS was not recorded"],
  ["**Escalate:** kit and I both claim the deploy, need a ruling", "Your ESCALATE was not recorded"],
  ["[AWAITING APPROVAL: drop the legacy_users table]", "write [APPROVAL: …]"],
  ["**Approval request:** delete 14 old snapshots (2.1 TB)", "Your APPROVAL was not recorded"],
  ["Before I proceed, I'll need [APPROVAL: delete the staging cluster]", "Your APPROVAL was not recorded"],
  ["HANDOFFS:\n1. @kit — rotate the key (P1)\n2. @wren — email the customers", "Your HANDOFF was not recorded"],
])("%j draws a hint", (text, hint) => {
  expect(after(text).texts("hint")).toEqual([expect.stringContaining(hint)]);
});

test.each([
  "Key rotated.\nESCALATION: not required",
  "[ESCALATE: none needed]",
  "[APPROVAL: not needed]",
  "Weekly summary\n- Tasks done: 12\n- SOS: 0\n- Escalations: 1",
  "SOS: none today, all systems green.",
  "## SOS\nNothing to report.",
  "### SOS\nNone this week.",
  "Riepilogo:\n- SOS: nessuno oggi",
  "[REPORT: weekly review]\n- SOS: one on Tuesday, cleared after 12 minutes",
  "SOS runbook updated with the new failover steps.",
  "SOS von gestern ist erledigt, die Ursache war ein volles Volume.",
  "SOS не нужен, диск заполнен только на 70%.",
  "My plan if the migration fails:\n1. Roll back\n2. 🚨 SOS if customers are affected",
  "Timeline:\n02:10 disk full\n02:14 🚨 SOS raised\n02:30 volume resized",
  "如果磁盘超过95%，我会发 🚨 SOS。目前一切正常。",
  "Understood: tags when I start and finish, and 🚨 SOS only for emergencies.",
  "En cas d'urgence, utilise 🚨 SOS. Sinon, un simple message suffit.",
  "SOS résolu : la base de données est de nouveau en ligne.",
  "ESCALATION: not required at this stage, I can handle it.",
  "About the SOS: I have written it up.",
  "Escalation: if this fails twice, the runbook says to page the owner.",
])("%j opens no incident", (text) => {
  expect(after(text).incidents).toEqual([]);
});

test.each([
  "Since kit is away, @wren HANDOFF:",
  "Over to you @wren HANDOFF:",
  "One more thing for @wren — HANDOFF:",
  "HANDOFF para @wren:",
  "HANDOFF\n- For: wren",
  "HANDOFF\n- Owner: @wren",
])("a handoff under %j makes its task", (head) => {
  expect(tasksOf(after(`${head}\n- Task: Rotate the key\n- Priority: P1`))).toEqual(["wren: Rotate the key"]);
});

test("numbered tasks under one head are a task each", () => {
  const day = after("@wren HANDOFF:\n- Task 1: Renew the cert\n- Task 2: Prune images");
  expect(tasksOf(day)).toEqual(["wren: Renew the cert", "wren: Prune images"]);
});

test.each([
  ["Announce the new deploy key once T1 is done", ["moss", "wren"]],
  ["Announce the new deploy key (follow-up to T1)", ["moss", "wren"]],
  ["Take over the deploy key rotation (T1)", ["wren"]],
])("the holder's handoff of %j leaves tasks with %j", (title, holders) => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "Rotate the deploy key"))
    .say("09:02", "moss", "[HANDLING: T1]")
    .say("09:03", "moss", handoff("wren", title));
  expect(day.until("09:04").tasks.map(({ assignee }) => assignee)).toEqual(holders);
});

test.each([
  ["And for @kit:", "kit"],
  ["Also, one more:", "wren"],
])("a second task under %j goes to %s", (lead, to) => {
  const day = after(`@wren HANDOFF:\n- Task: Renew the cert\n\n${lead}\n- Task: Prune images`);
  expect(tasksOf(day)).toEqual(["wren: Renew the cert", `${to}: Prune images`]);
});

test.each([
  ["🚨 P1 — @wren HANDOFF:\n- Task: Rotate the key", ["P1"]],
  ["@wren HANDOFF:\n- Task: Rotate the key (urgent, P1)", ["P1"]],
  ["@wren HANDOFF:\n- Task: Rotate the key\n- Priority: ASAP", ["P2"]],
  ["@wren HANDOFF:\n- Task: Rotate the key\n- Priority: Not critical, but today please", ["P3"]],
  ["@wren HANDOFF:\n- Task 1: Rotate the key\n- Task 2: Prune images\n- Priority: P1 (both)", ["P1", "P1"]],
])("%j has the priority %j", (text, priorities) => {
  expect(after(text).tasks.map(({ priority }) => priority)).toEqual(priorities);
});

test("a priority that cannot be read is echoed", () => {
  const day = after("@wren HANDOFF:\n- Task: Rotate the key\n- Priority: kiireellinen");
  expect(day.texts("echo")).toEqual([expect.stringContaining("T1 is P3, since its priority “kiireellinen”")]);
});

test.each([
  [19, 2],
  [12, 1],
])("one title with a link to pull request 12 and then %i is %i tasks", (number, count) => {
  const review = (pull: number) => `@wren HANDOFF:\n- Task: Review the PR\n- Link: https://git.test/a/pull/${pull}`;
  expect(after(review(12)).say("09:03", "moss", review(number)).until("09:04").tasks).toHaveLength(count);
});

test("a requester that hands on the bare id of a task in another's hands is refused", () => {
  const day = given()
    .say("09:01", "kit", handoff("moss", "Rotate the key"))
    .say("09:02", "moss", "[HANDLING: T1]")
    .say("09:03", "kit", handoff("wren", "T1"))
    .until("09:04");
  expect(tasksOf(day)).toEqual(["moss: Rotate the key"]);
  expect(day.texts("notice")).toEqual([expect.stringContaining("T1 is not an open task that you can hand on")]);
});
