import { isPaused } from "../context/availability.ts";
import { quote, timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { wakeForUnread } from "../notifications/wakes.ts";
import { recordAlive, recordBack, recordContact } from "../presence/signs-of-life.ts";
import type { Runner, Turn } from "../records/runner.ts";
import { withClockExtended } from "../tasks/lifecycle.ts";
import { restartStallClock } from "../tasks/stalls.ts";
import { SECOND } from "../time/duration.ts";
import { endFailure, recordFailure, retryDelayOf, silenceLimitOf } from "./health.ts";

/** What the agent has done since the last report: used a tool, only written, or waited for a verdict. */
export const ACTIVITIES = ["tool", "text", "approval"] as const;
export type Activity = (typeof ACTIVITIES)[number];

export interface RunnerReport {
  readonly activity?: Activity | undefined;
  /** The agent's program runs. */
  readonly running?: boolean | undefined;
  /** Why the program keeps failing. */
  readonly fault?: string | undefined;
  readonly mode?: string | undefined;
  readonly stopped?: boolean | undefined;
}

/** How often a runner must report, so that no clock that its reports hold back runs out between two of them. */
export function reportIntervalOf(ctx: RuleContext): number {
  const { respondP1, respondP2, stallP1, stallP2, stallP3 } = ctx.team.rules;
  return Math.max(SECOND / 4, Math.min(silenceLimitOf(ctx), respondP1, respondP2, stallP1, stallP2, stallP3) / 6);
}

/** The agent's runner, if `processId` is still the process that may take its turns. */
export function heldRunner(ctx: RuleContext, handle: Handle, processId: string): Runner | Refusal {
  const runner = ctx.records.runners.getOpen(handle);
  if (!runner) return refuse("not-found", `${handle} has no runner. Start it again.`);
  if (runner.process.id === processId && runner.link !== "stopped") return runner;
  return refuse("conflict", `Another runner has taken over ${handle}, so this one must stop.`);
}

/** The runner without its turn, whose messages stay unread. */
export function withTurnUnfinished(runner: Runner): Runner {
  const { turn, session, unfinished } = runner;
  if (!turn) return runner;
  // A model that has acted has read its prompt, and so the brief.
  const brief = turn.activeAt === undefined ? session?.brief : (turn.brief ?? session?.brief);
  return {
    ...runner,
    turn: undefined,
    session: session && { id: session.id, brief },
    unfinished: [...new Set([...turn.messages, ...unfinished])].slice(0, 200),
  };
}

const asSeen = (ctx: RuleContext, runner: Runner): Runner => ({
  ...runner,
  link: "connected",
  seenAt: ctx.now,
  goneAt: undefined,
  checkAt: ctx.now + silenceLimitOf(ctx),
});

/**
 * Makes `process` the agent's one runner, unless another is connected: then it gives that one as `holder`. `replaces`
 * is the id of a holder that the caller knows to be dead.
 */
export function claimRunner(
  ctx: RuleContext,
  handle: Handle,
  process: Runner["process"],
  replaces?: string,
): { runner: Runner } | { holder: Runner } | Refusal {
  if (!ctx.team.agents.has(handle))
    return refuse("forbidden", `${handle} is an owner, and only an agent has a runner. Use the agent's own token.`);
  const before = ctx.records.runners.getOpen(handle);
  if (before?.link === "connected" && before.process.id === process.id) return { runner: before };
  if (before?.link === "connected" && before.process.id !== replaces) return { holder: before };
  const kept = before
    ? withTurnUnfinished(before)
    : { lastTurn: 0, starts: [], unfinished: [], notes: [], permissions: [] };
  // Whoever restarts a failing agent has probably mended it, so it may try at once.
  const fresh = { ...kept, id: handle, process, link: "connected", seenAt: ctx.now, waitUntil: undefined } as const;
  const runner = ctx.records.runners.put(asSeen(ctx, fresh));
  ctx.journal(handle, "runner.started", `its runner started on ${quote(process.host, 60)}`, { by: handle });
  ctx.changedInboxes.add(handle);
  // Pings from before the runner would never reach the model.
  const presence = ctx.presenceOf(handle);
  if (presence.pings) ctx.records.presence.put({ ...presence, pings: undefined });
  recordContact(ctx, handle);
  return { runner };
}

/** Counts the model's activity as progress on the tasks of its turn. */
function recordActivity(ctx: RuleContext, runner: Runner, turn: Turn, activity: Activity, elapsed: number): void {
  const { records, now } = ctx;
  const { id } = runner;
  // A runtime may write an error as text, so text does not prove that the model ran.
  if (activity !== "text") recordAlive(ctx, id, now);
  if (activity === "text" && runner.failure) return;
  if (activity !== "approval") records.runners.put({ ...runner, turn: { ...turn, activeAt: now } });
  for (const task of turn.tasks.flatMap((each) => records.tasks.getOpen(each) ?? [])) {
    if (task.assignee !== id) continue;
    // The agent is working on the handoff, and its answer is posted only when the turn ends.
    if (task.awaiting && task.stoppedAt === undefined && activity !== "approval")
      records.tasks.put(withClockExtended(task, Math.max(0, Math.min(elapsed, now - turn.startedAt))));
    // After a reminder, only a tool or a message shows that the work moves.
    else if (task.stall && (activity === "tool" || (activity === "text" && !task.stall.stage)))
      restartStallClock(ctx, task, `has activity from ${id}'s runner`, { by: id });
  }
}

/** Records a runner's report. The report itself is contact, and no sign of life. */
export function recordReport(
  ctx: RuleContext,
  handle: Handle,
  processId: string,
  report: RunnerReport,
): Refusal | undefined {
  const { records, now } = ctx;
  const before = heldRunner(ctx, handle, processId);
  if (isRefusal(before)) return before;
  const { activity, running, fault, mode = before.mode, stopped } = report;
  const current = (): Runner => records.runners.getOpen(handle) as Runner;
  // After the clock is set back, a retry must not wait for longer than its whole delay.
  const latest = before.failure?.count ? now + retryDelayOf(before.failure.count) : Number.POSITIVE_INFINITY;
  const waitUntil = before.waitUntil && Math.min(before.waitUntil, latest);
  const runner = records.runners.put({ ...asSeen(ctx, before), mode, waitUntil });
  recordContact(ctx, handle);
  if (before.link === "silent")
    ctx.journal(handle, "runner.heard", `its runner reports again, after ${timeOf(ctx, before.seenAt)}`);
  if (mode !== undefined && mode !== before.mode)
    ctx.journal(handle, "runner.mode", `its permission mode is ${quote(mode, 60)}`);
  if (activity && runner.turn) recordActivity(ctx, runner, runner.turn, activity, now - before.seenAt);
  if (fault) recordFailure(ctx, current(), fault, "program");
  if (running && runner.failure?.count === 0) endFailure(ctx, current(), "its program runs again");
  // An agent that is down because its turn hangs is not back until that turn moves.
  if (running && !current().failure && (before.link === "silent" || !runner.turn)) recordBack(ctx, handle);
  if (!stopped) return undefined;
  const { failure } = current();
  // Whoever stops a runner by hand needs no page about it, nor does the owner of an agent that has never started.
  const told = failure && { ...failure, pageAt: fault && before.session ? failure.pageAt : undefined };
  records.runners.put({
    ...withTurnUnfinished(current()),
    link: "stopped",
    goneAt: now,
    checkAt: undefined,
    failure: told,
  });
  ctx.journal(handle, "runner.stopped", "its runner stopped", { by: handle });
  wakeForUnread(ctx, handle);
  return undefined;
}

/** The number of the turn that the runner must cancel, because an owner has paused the agent. */
export function turnToCancel(ctx: RuleContext, { id, turn }: Runner): number | undefined {
  return isPaused(ctx, id) ? turn?.number : undefined;
}
