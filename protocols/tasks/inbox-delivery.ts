import { isPaused } from "../context/availability.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { runnerOf } from "../context/runner-state.ts";
import type { Handle } from "../core/team.ts";
import { budgetAllowsAt } from "../notifications/wakes.ts";
import { inboxGroup } from "../records/inbox.ts";
import type { Message } from "../records/message.ts";
import type { Runner } from "../records/runner.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { saveTask, withClockRestarted } from "./lifecycle.ts";
import { offerRecipients } from "./offers.ts";

const MOST_UNREAD_WEIGHED = 200;

/** Why a runner has not shown an offer to its agent's model, if it has not. */
function runnerObstacleOf(ctx: RuleContext, task: Task, { id, link, failure, turn }: Runner): Task["obstacle"] {
  const { inbox, messages } = ctx.records;
  const isDown = link !== "connected" || failure !== undefined;
  if (!isDown && turn?.tasks.includes(task.id)) return undefined;
  const unread = inbox
    .list(inboxGroup.waking(id), MOST_UNREAD_WEIGHED)
    .flatMap((entry) => (entry.reminder ? [] : entry.message));
  if (!messages.getAll(unread).some((message) => message?.about.includes(task.id))) return undefined;
  return isPaused(ctx, id) ? "paused" : isDown ? "runner-down" : "runner-busy";
}

/** Why an agent that depends on a wake has had none since the offer, where it has not been in touch either. */
function wakeObstacleOf(ctx: RuleContext, task: Task, handle: Handle): Task["obstacle"] {
  const { records, now } = ctx;
  const runner = runnerOf(ctx, handle);
  if (runner) return runnerObstacleOf(ctx, task, runner);
  const state = records.wakeStates.getOpen(handle);
  // A retry that is still running has shown nothing yet.
  if (
    !state ||
    (state.runningSince !== undefined && !state.failure?.count) ||
    records.inbox.count(inboxGroup.waking(handle)) === 0
  )
    return undefined;
  if (Math.max(state.heardAt ?? 0, ctx.presenceOf(handle).seenAt ?? 0) >= task.offeredAt) return undefined;
  if (isPaused(ctx, handle)) return "paused";
  if (state.failure) return "wake-failed";
  return state.waiting && budgetAllowsAt(ctx, state, state.waiting) > now ? "wake-budget" : undefined;
}

/** The offer as one that has reached nobody, if it is only in the inboxes of agents that Watchbill has not woken. */
export function asUnwoken(ctx: RuleContext, task: Task): Task | undefined {
  if (task.delivery !== "inbox") return undefined;
  const obstacles = offerRecipients(ctx, task).map((handle) => wakeObstacleOf(ctx, task, handle));
  if (obstacles.length === 0 || obstacles.includes(undefined)) return undefined;
  return { ...task, delivery: "pending", obstacle: obstacles[0] };
}

function startClocks(ctx: RuleContext, handle: Handle, canSee: (task: Task) => boolean): void {
  const { records, now } = ctx;
  for (const task of records.tasks.list(taskGroup.delivery("pending"))) {
    if (!task.obstacle || !canSee(task) || !offerRecipients(ctx, task).includes(handle)) continue;
    if (!records.uptime.getOpen("team")) records.uptime.put({ id: "team", at: now });
    const delivered = withClockRestarted(ctx, { ...task, delivery: "inbox", obstacle: undefined });
    saveTask(ctx, delivered, "task.delivered", `reached ${handle} in its inbox`);
  }
}

/** The agent has been woken, or has read its inbox. Starts the response clocks that waited for that. */
export function startClocksOnWake(ctx: RuleContext, handle: Handle): void {
  startClocks(ctx, handle, ({ obstacle }) => obstacle !== "full-inbox");
}

/** These messages have at last found room in the agent's inbox, or in a turn. Starts the response clocks of their handoffs. */
export function startClocksOnRefill(ctx: RuleContext, handle: Handle, messages: readonly Message[]): void {
  const about = new Set(messages.flatMap((message) => message.about));
  if (about.size > 0) startClocks(ctx, handle, ({ id }) => about.has(id));
}
