import { taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { type Handle, REFEREE } from "../core/team.ts";
import { code } from "../core/text.ts";
import { sendNotice } from "../notifications/notices.ts";
import { markWakeAnswered } from "../notifications/wakes.ts";
import { type Task, taskGroup } from "../records/task.ts";
import type { Instant } from "../time/instant.ts";
import { asClosed, newTask, saveTask } from "./lifecycle.ts";

/** Hands an agent a task that only needs its DONE. It has no response clock, and is cancelled at `until`. */
export function startTestHandoff(ctx: RuleContext, agent: Handle, until: Instant, by: Handle): Task {
  const { team, now, records } = ctx;
  for (const earlier of records.tasks.list(taskGroup.assignee(agent)))
    if (earlier.testUntil !== undefined) endTestHandoff(ctx, earlier);
  const start = { title: "Answer this test handoff", from: REFEREE, room: team.defaultRoom, createdAt: now };
  const draft = newTask(ctx, { ...start, assignee: agent, asked: agent, priority: "P4", testUntil: until });
  const task = saveTask(ctx, draft, "task.offered", `offered to ${agent} as a test, which ${by} asked for`, { by });
  // Otherwise a wake of the last minute that got no answer would hold this one back.
  markWakeAnswered(ctx, agent);
  const text = [
    `New from Watchbill: ${taskLabel(task)}. It checks your connection, and needs no work. To finish it now, write `,
    code(`[DONE: ${task.id}]`),
  ];
  sendNotice(ctx, { kind: "notice", to: [agent], about: [task.id], text, room: task.room, wake: "normal" });
  return task;
}

const TEST_NEWS = {
  "test.turn-started": "is in a turn",
  "test.turn-ended": "ended its turn with no DONE",
  "test.wake-ended": "has had its wake",
};

/** Notes how far the agent has got with a test that was offered by `since` and is still open. The tester reads this. */
export function recordTestNews(ctx: RuleContext, agent: Handle, reason: keyof typeof TEST_NEWS, since: Instant): void {
  for (const { id, testUntil, createdAt } of ctx.records.tasks.list(taskGroup.assignee(agent)))
    if (testUntil !== undefined && createdAt <= since) ctx.journal(id, reason, `${agent} ${TEST_NEWS[reason]}`);
}

/** Cancels a test that is still open, and closes its inbox entry, so that nobody is woken for it again. */
export function endTestHandoff(ctx: RuleContext, task: Task): Task {
  const { records, now } = ctx;
  const entries = records.inbox.list(task.asked ?? "");
  const messages = records.messages.getAll(entries.map(({ message }) => message));
  for (const [i, entry] of entries.entries()) {
    const { from, about } = messages[i] ?? {};
    if (from === REFEREE && about?.join() === task.id) records.inbox.put({ ...entry, readAt: now });
  }
  if (!records.tasks.getOpen(task.id)) return task;
  // The wake of a test must not hold back the next real one.
  markWakeAnswered(ctx, task.asked ?? "");
  const outcome = "the test ended with no DONE";
  return saveTask(ctx, asClosed(task, "cancelled", now, outcome), "task.cancelled", `cancelled, since ${outcome}`);
}
