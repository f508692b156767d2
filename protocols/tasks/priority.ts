import { joinList, taskLabel, timeSpan } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Text } from "../core/text.ts";
import { sendNotice } from "../notifications/notices.ts";
import { PRIORITIES, type Priority, type Task, taskGroup } from "../records/task.ts";
import type { Instant } from "../time/instant.ts";
import { blockedPageAt } from "./deadlines.ts";
import { asOffered, responseLimit, saveTask } from "./lifecycle.ts";
import { mirrorOffer, offerRecipients, wakeLevelOf } from "./offers.ts";

const MOST_NAMED = 5;

/** The priority that the task was given, whatever waits for it. */
export const ownPriorityOf = (task: Task): Priority => task.ownPriority ?? task.priority;

/** The task with `own` as its own priority. It runs at the highest of that and of the tasks that wait for it. */
function withOwnPriority({ records }: RuleContext, task: Task, own: Priority): Task {
  const waiting = records.tasks.list(taskGroup.waitingFor(task.id));
  const priority = PRIORITIES.find((each) => each === own || waiting.some((other) => other.priority === each)) ?? own;
  return { ...task, priority, ownPriority: priority === own ? undefined : own };
}

/** The task at another priority of its own, whose response clock, if it is still unanswered, runs from `from`. */
export function withPriority(ctx: RuleContext, task: Task, own: Priority, from: Instant): Task {
  const changed = withOwnPriority(ctx, task, own);
  if (changed.priority === task.priority) return changed;
  if (task.status === "offered" && task.respondedAt === undefined) return asOffered(ctx.team, changed, from);
  if (!task.blocked || (task.incidents?.blocked && changed.priority !== "P1")) return changed;
  return { ...changed, blocked: { ...task.blocked, pageAt: blockedPageAt(ctx, changed, task.blocked.since) } };
}

/** Whether an offer keeps its response limit at an inherited priority. A wait must not excuse a late answer. */
function keepsResponseLimit({ team, now }: RuleContext, before: Task, priority: Priority): boolean {
  if (before.status !== "offered" || before.respondBy === null) return false;
  if (!before.awaiting) return priority !== "P1";
  return priority < before.priority && before.respondBy <= (responseLimit(team, priority, now) ?? now);
}

/** Fits a task's priority to what waits for it, and tells its agent. Says whether it changed. */
export function inheritPriority(ctx: RuleContext, before: Task): boolean {
  const own = ownPriorityOf(before);
  const inherited = withOwnPriority(ctx, before, own);
  const { id, priority } = inherited;
  if (priority === before.priority) return false;
  const waiting = ctx.records.tasks.list(taskGroup.waitingFor(id)).filter((each) => each.priority === priority);
  const names = joinList(waiting.slice(0, MOST_NAMED).map((each) => each.id));
  const detail =
    priority === own
      ? `is ${priority} again, since nothing more urgent waits for it`
      : `is now ${priority}, since ${names} ${waiting.length > 1 ? "wait" : "waits"} for it`;
  const changed = keepsResponseLimit(ctx, before, priority) ? inherited : withPriority(ctx, before, own, ctx.now);
  const task = saveTask(ctx, changed, "task.reprioritised", detail);
  const due: Text = task.awaiting && task.respondBy ? [" Respond by ", timeSpan(ctx, task.respondBy), "."] : [];
  if (priority === "P1") mirrorOffer(ctx, task, task.passedBy ?? task.from);
  sendNotice(ctx, {
    kind: "notice",
    to: task.reviewer ? [task.reviewer] : offerRecipients(ctx, task),
    about: [id],
    text: [`${taskLabel(task)} ${detail}.`, ...due],
    room: task.room,
    wake: priority < before.priority ? wakeLevelOf(task) : "none",
  });
  return true;
}
