import type { Handle } from "../core/team.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import type { Runner } from "../records/runner.ts";
import { HOUR } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import { joinList, quote, timeOf, truncate } from "./formatting.ts";
import type { RuleContext } from "./rule-context.ts";

export const RUNNER_STATES = ["idle", "turn", "failing", "silent", "stopped"] as const;

/** The agent's runner. One that has gone no longer counts once the agent has given a sign of life in another way. */
export function runnerOf(ctx: RuleContext, handle: Handle): Runner | undefined {
  const runner = ctx.records.runners.getOpen(handle);
  return runner?.goneAt !== undefined && (ctx.presenceOf(handle).aliveAt ?? 0) > runner.goneAt ? undefined : runner;
}

export function connectedRunnerOf({ records }: RuleContext, handle: Handle): Runner | undefined {
  const runner = records.runners.getOpen(handle);
  return runner?.link === "connected" ? runner : undefined;
}

/** Whether the request came from the agent's runtime, whose turn cannot go on until there is a verdict. */
export function blocksTurn({ records }: RuleContext, { id, approval, resolved }: Incident): boolean {
  const runner = approval && !resolved ? records.runners.getOpen(approval.agent) : undefined;
  return runner?.permissions.some(({ incident }) => incident === id) === true;
}

export function runnerStateOf({ link, failure, turn }: Runner): (typeof RUNNER_STATES)[number] {
  return link !== "connected" ? link : failure ? "failing" : turn ? "turn" : "idle";
}

/** When each turn of the last hour started. A time in the future is from before the clock was set back. */
export function recentStarts({ now }: RuleContext, { starts }: Runner): Instant[] {
  return starts.filter((at) => at > now - HOUR && at <= now);
}

function describeTurn(ctx: RuleContext, { id, turn, permissions }: Runner): string {
  const { startedAt = ctx.now, activeAt, tasks = [] } = turn ?? {};
  const open = new Set(ctx.records.incidents.list(incidentGroup.approvalsOf(id)).map((each) => each.id));
  const awaited = permissions.find(({ incident }) => open.has(incident))?.incident;
  const work = tasks.length > 0 ? ` on ${truncate(joinList(tasks), 40)}` : "";
  const activity = activeAt === undefined ? "no activity yet" : `last active at ${timeOf(ctx, activeAt)}`;
  return `in a turn${work} since ${timeOf(ctx, startedAt)}, ${awaited ? `waiting for approval ${awaited}` : activity}`;
}

/** What is known of the agent from its runner, in a phrase. `most` limits the cause of a failure. */
export function describeRunner(ctx: RuleContext, runner: Runner, most = 300): string {
  const { link, failure, turn, seenAt, succeededAt, waitUntil } = runner;
  const failing = failure && `failing since ${timeOf(ctx, failure.since)}: ${quote(failure.cause, most)}`;
  if (link !== "connected") {
    const gone = `runner ${link === "silent" ? "silent since" : "stopped at"} ${timeOf(ctx, seenAt)}`;
    return failing ? `${gone}, ${failing}` : gone;
  }
  if (failing) return failing;
  if (turn) return describeTurn(ctx, runner);
  if (waitUntil !== undefined) return `out of turns until ${timeOf(ctx, waitUntil)}`;
  return succeededAt === undefined ? "idle, no turn yet" : `idle, last turn at ${timeOf(ctx, succeededAt)}`;
}
