import { isPaused, isUnreachable } from "../context/availability.ts";
import { datedTimeOf, taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { incidentGroup } from "../records/incident.ts";
import { type Task, taskGroup } from "../records/task.ts";
import type { Instant } from "../time/instant.ts";

type Stall = NonNullable<Task["stall"]>;

/** How long the task may go without progress before its reminder. Undefined for a task that cannot stall. */
function stallLimitOf({ team }: RuleContext, task: Task): number | undefined {
  // A failing check has paged an owner already, and its task was not taken by the agent.
  if (task.status !== "handling" || task.waitsFor || task.forCheck || !team.agents.has(task.assignee ?? ""))
    return undefined;
  const { stallP1, stallP2, stallP3 } = team.rules;
  return { P1: stallP1, P2: stallP2, P3: stallP3, P4: undefined, P5: undefined }[task.priority];
}

/** From when the agent's stall clocks run. Undefined while they stand still with no known end. */
function runsFromOf(ctx: RuleContext, agent: Handle): Instant | undefined {
  if (isPaused(ctx, agent) || isUnreachable(ctx, agent)) return undefined;
  // A request whose page is held overnight must not hide a stalled P1 until the morning.
  const approvalsEnd = ctx.records.incidents
    .listNewest(incidentGroup.approvalsOf(agent), 1)
    .map(({ openedAt }) => openedAt + ctx.team.rules.approvalExpires);
  return Math.max(ctx.now, ctx.presenceOf(agent).away?.until ?? ctx.now, ...approvalsEnd);
}

/** The whole time of a stage. */
const lengthOf = (stage: Stall["stage"], limit: number): number => (stage ? Math.ceil(limit / 2) : limit);

/** The task with the whole time of a stage ahead of it. With no stage, its time without progress starts now. */
export function withStallStage(ctx: RuleContext, task: Task, stage: Stall["stage"]): Task {
  const limit = stallLimitOf(ctx, task);
  if (limit === undefined) return task.stall ? { ...task, stall: undefined } : task;
  const stall = {
    since: stage && task.stall ? task.stall.since : ctx.now,
    stage,
    left: lengthOf(stage, limit),
    runsFrom: runsFromOf(ctx, task.assignee as Handle),
    standups: task.stall?.standups,
  };
  return { ...task, stall };
}

/** Starts, holds, restarts or removes the stall clock, to fit the task and its agent. `before` is the stored task. */
export function withStallSynced(ctx: RuleContext, task: Task, before: Task | undefined): Task {
  const { now } = ctx;
  const { stall, priority } = task;
  const limit = stallLimitOf(ctx, task);
  if (!stall || !before || before.assignee !== task.assignee || limit === undefined)
    return withStallStage(ctx, task, undefined);
  if (priority > before.priority) return withStallStage(ctx, task, stall.stage);
  // The owners know of it only as a normal incident.
  if (stall.stage === "reported" && priority === "P1" && before.priority !== "P1")
    return withStallStage(ctx, task, "reminded");
  const runsFrom = runsFromOf(ctx, task.assignee as Handle);
  const whole = lengthOf(stall.stage, limit);
  const isRunning = runsFrom === now && stall.runsFrom !== undefined && stall.runsFrom <= now;
  if ((isRunning || runsFrom === stall.runsFrom) && stall.left <= whole) return task;
  const used = Math.max(0, now - (stall.runsFrom ?? now));
  const left = Math.min(whole, Math.max(0, stall.left - used));
  return { ...task, stall: { ...stall, since: Math.min(stall.since, now), left, runsFrom } };
}

/** Call when these agents may have gone away, been paused, become unreachable or asked for approval, or the opposite. */
export function syncStallClocks(ctx: RuleContext, agents: Iterable<Handle> = ctx.team.agents.keys()): void {
  const { tasks } = ctx.records;
  for (const agent of agents) {
    for (const before of tasks.list(taskGroup.inHand(agent))) {
      const task = withStallSynced(ctx, before, before);
      if (task !== before) tasks.put(task);
    }
  }
}

/** What an incident says of a stalled task. Its page names the other tasks. */
export function describeStall(ctx: RuleContext, task: Task): { summary: string; details: string[] } {
  const since = datedTimeOf(ctx, task.stall?.since ?? ctx.now);
  return {
    summary: `${task.assignee} has shown no progress on ${taskLabel(task)} (${task.priority}, from ${task.from}) since ${since}`,
    details: ["This ends by itself when the agent gives news of the work. To move the work, use /assign."],
  };
}
