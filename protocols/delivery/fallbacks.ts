import { isPaused } from "../context/availability.ts";
import { quote, taskLabel, timeSpan } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { code, joinText, type Text } from "../core/text.ts";
import { listeningOn, offersTo, SHORT_WAIT } from "../notifications/fallbacks.ts";
import { withMentions } from "../notifications/notices.ts";
import { budgetAllowsAt, requestWake } from "../notifications/wakes.ts";
import type { Fallback } from "../records/fallback.ts";
import { inboxEntryId } from "../records/inbox.ts";
import type { Task } from "../records/task.ts";
import { saveTask, withClockRestarted } from "../tasks/lifecycle.ts";

const MOST_TASKS_SHOWN = 10;

/** Whether the agent's wake has failed, or must wait for the hourly budget. */
function isWakeStuck(ctx: RuleContext, { agent, since }: Fallback): boolean {
  const state = ctx.records.wakeStates.getOpen(agent);
  if (!state || (state.heardAt ?? 0) >= since) return false;
  if (state.failure || state.queuedAt !== undefined) return true;
  return state.waiting !== undefined && budgetAllowsAt(ctx, state, state.waiting) > ctx.now;
}

function describeHandoff(ctx: RuleContext, task: Task): Text {
  const { id, priority, passedBy, from, context, deadline } = task;
  return [
    `${passedBy ?? from} handed you ${taskLabel(task, 300)} (${priority}).`,
    ...(deadline === null ? [] : [" Finish by ", timeSpan(ctx, deadline), "."]),
    " To take it, write ",
    code(`[HANDLING: ${id}]`),
    context ? `\nContext: ${quote(context, 300)}` : "",
  ];
}

/** Mentions the agent's account in the handoff's room. The response clocks start again when that is delivered. */
function mentionAgent(ctx: RuleContext, { agent, message, urgent }: Fallback, tasks: readonly Task[]): void {
  const room = tasks[0]?.room ?? "";
  const platforms = listeningOn(ctx, agent, ctx.team.rooms.get(room)?.platforms ?? []);
  if (platforms.length === 0) return;
  const detail = `the handoff did not mention ${agent}'s account, so Watchbill mentions it`;
  for (const task of tasks)
    saveTask(ctx, withClockRestarted(ctx, { ...task, delivery: "pending" }), "task.mentioned", detail);
  const lines = tasks.map((task, i) => (i < MOST_TASKS_SHOWN ? describeHandoff(ctx, task) : [`Also ${task.id}.`]));
  ctx.send({
    kind: "notice",
    to: [agent],
    about: tasks.map(({ id }) => id),
    text: withMentions([agent], joinText(lines, "\n")),
    route: { via: "room", room, platforms, replyTo: message, hail: true, urgent },
  });
}

function wakeAgent(ctx: RuleContext, { agent, message, urgent }: Fallback, tasks: readonly Task[]): void {
  const ids = tasks.map(({ id }) => id);
  for (const id of ids) ctx.journal(id, "task.woken", `${agent} has not answered in the chat, so its wake is used`);
  requestWake(ctx, agent, message === undefined ? ids : [message, ...ids], urgent ? "urgent" : "normal");
}

/** Tells the agent of a handoff in the other way, if the first did not get through or has had no answer in time. */
export function onFallbackDeadline(ctx: RuleContext, fallback: Fallback): void {
  const { records, now } = ctx;
  const { id, agent, message, first, answerBy } = fallback;
  const checkAgain = (at: number): void => void records.fallbacks.put({ ...fallback, at });
  const tasks = offersTo(ctx, agent, fallback.tasks);
  const isRead = message !== undefined && records.inbox.get(inboxEntryId(agent, message))?.readAt !== undefined;
  if (tasks.length > 0 && !isRead) {
    if (isPaused(ctx, agent)) return checkAgain(now + SHORT_WAIT);
    const isStuck =
      first === "wake" ? isWakeStuck(ctx, fallback) : tasks.some(({ delivery }) => delivery !== undefined);
    if (!isStuck && now < answerBy) return checkAgain(answerBy);
    if (first === "mention") wakeAgent(ctx, fallback, tasks);
    else if (first === "text" || isStuck) mentionAgent(ctx, fallback, tasks);
  }
  records.fallbacks.remove(id);
}
