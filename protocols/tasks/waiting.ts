import { seesOriginal } from "../context/availability.ts";
import { joinList, taskLabel, timeSpan } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { code, type Text } from "../core/text.ts";
import { sendNotice } from "../notifications/notices.ts";
import { subjectOf } from "../records/journal.ts";
import { type Task, taskGroup } from "../records/task.ts";
import type { Instant } from "../time/instant.ts";
import { blockedPageAt } from "./deadlines.ts";
import { asOffered, saveTask } from "./lifecycle.ts";
import { offerRecipients, wakeLevelOf } from "./offers.ts";
import { inheritPriority } from "./priority.ts";

/** The task with nothing left to wait for, and with the clock that its status calls for. */
function asReady(ctx: RuleContext, waiting: Task): Task {
  const task = { ...waiting, waitsFor: undefined };
  const { blocked, parked } = task;
  if (parked) {
    const ready = asReady(ctx, { ...task, status: parked.was, parked: undefined });
    return { ...ready, status: "parked", parked: { ...parked, was: ready.status } };
  }
  if (task.status === "offered") return asOffered(ctx.team, task, ctx.now);
  if (!blocked || blocked.owners) return task;
  if (blocked.tasks) return { ...task, status: "handling", blocked: undefined };
  return { ...task, blocked: { ...blocked, pageAt: blockedPageAt(ctx, task, ctx.now) } };
}

function nextStepOf(ctx: RuleContext, { id, status, waitsFor, respondBy }: Task): Text {
  if (waitsFor) return [`It still waits for ${joinList(waitsFor)}.`];
  if (status === "handling") return ["Go on with it, or write ", code(`[BLOCKED: ${id} <why>]`)];
  if (status === "parked") return ["It stays parked until an owner rules on it."];
  const take = code(`[HANDLING: ${id}]`);
  if (status === "blocked") return ["It is still blocked. To go on, write ", take];
  return [...(respondBy === null ? [] : ["Respond by ", timeSpan(ctx, respondBy), ". "]), "To take it, write ", take];
}

/** When a waiting task's agents could know that a blocker had closed. Unless they read both messages unaided, that is now. */
function endKnownAt(ctx: RuleContext, waiting: Task, { id, closedAt = ctx.now }: Task): Instant {
  const closing = ctx.journalEntries.findLast((entry) => subjectOf(entry) === id)?.message;
  if (closing === undefined || waiting.message === undefined) return ctx.now;
  const messages = ctx.records.messages.getAll([waiting.message, closing]);
  const readsBoth = (agent: Handle): boolean => messages.every((message) => seesOriginal(ctx, agent, message));
  return offerRecipients(ctx, waiting).every(readsBoth) ? closedAt : ctx.now;
}

/** Takes the blockers that have closed off a task. A blocker's words may be private, so the notice gives only its id. */
function dropClosedBlockers(ctx: RuleContext, before: Task): void {
  const { tasks } = ctx.records;
  const ids = before.waitsFor ?? [];
  const left = ids.filter((id) => tasks.getOpen(id));
  const closed = tasks.getAll(ids.filter((id) => !left.includes(id))).filter((task) => task !== undefined);
  const news = joinList(closed.map(({ id, status }) => `${id} is ${status}`));
  const readyAt = Math.max(before.offeredAt, ...closed.map((blocker) => endKnownAt(ctx, before, blocker)));
  const task =
    left.length > 0
      ? saveTask(ctx, { ...before, waitsFor: left }, "task.blocker-closed", `still waits, though ${news}`)
      : saveTask(ctx, asReady(ctx, { ...before, readyAt }), "task.wait-ended", `waits no longer, since ${news}`);
  const isUnmet = closed.some(({ status }) => status !== "done");
  if (left.length > 0 && !isUnmet) return;
  const label = `${taskLabel(task)} (${task.priority})`;
  const lead = isUnmet
    ? `${news}, so ${label} will not get all that it waited for.`
    : `${news}, so ${label} can start.`;
  const agents = offerRecipients(ctx, task);
  const notice = { kind: "notice", about: [task.id], room: task.room } as const;
  const wake = task.parked ? "none" : wakeLevelOf(task);
  sendNotice(ctx, { ...notice, to: agents, text: [`${lead} `, ...nextStepOf(ctx, task)], wake });
  if (!isUnmet || agents.includes(task.from)) return;
  const text = [`${lead} If it is no longer needed, write `, code(`[CANCEL: ${task.id}]`)];
  sendNotice(ctx, { ...notice, to: [task.from], text, wake: task.priority <= "P3" ? "normal" : "none" });
}

/**
 * Ends a batch: passes each change of a task on to the tasks that wait for it, and to those that it waits for. So a
 * task gets one notice, however many of its blockers the batch has closed.
 */
export function updateWaits(ctx: RuleContext): void {
  const { tasks } = ctx.records;
  if (tasks.count(taskGroup.withBlockers) + tasks.count(taskGroup.inheriting) === 0) return;
  const changed = new Set(ctx.journalEntries.filter(({ reason }) => reason.startsWith("task.")).map(subjectOf));
  if (changed.size === 0) return;
  const toCheck = new Set([
    ...[...changed].flatMap((id) => [id, ...(tasks.getOpen(id)?.waitsFor ?? [])]),
    ...tasks.list(taskGroup.inheriting).map(({ id }) => id),
  ]);
  // A blocker that is added again after its turn gets another, so a change goes down a whole chain.
  for (const id of toCheck) {
    toCheck.delete(id);
    const task = tasks.getOpen(id);
    if (task && inheritPriority(ctx, task)) for (const blocker of task.waitsFor ?? []) toCheck.add(blocker);
  }
  for (const id of changed)
    if (!tasks.getOpen(id)) for (const task of tasks.list(taskGroup.waitingFor(id))) dropClosedBlockers(ctx, task);
}
