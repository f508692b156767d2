import { joinList, quote } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { releaseRelays } from "../conversations/relay.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import type { Reason } from "../records/journal.ts";
import { TEAM_SUBJECT, WHOLE_TEAM } from "../records/pause.ts";
import { releaseRoutines } from "../routines/firing.ts";
import { releaseReminders } from "../tasks/deadlines.ts";
import { syncStallClocks } from "../tasks/stall-clock.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";

function scopeOf(ctx: RuleContext, agent: string | undefined): string | Refusal {
  if (agent === undefined) return WHOLE_TEAM;
  const handle = handleOf(ctx, agent);
  if (handle && ctx.team.agents.has(handle)) return handle;
  const names = joinList([...ctx.team.agents.keys()], "or");
  return refuse(
    "invalid",
    `No agent is called ${quote(agent, 40)}. Name one of ${names}, or nobody for the whole team.`,
  );
}

const whom = (scope: string): string => (scope === WHOLE_TEAM ? "the team" : scope);

/** A change to the whole team's pause is in the team's journal and in each agent's. */
function journalPause({ ctx, by, cause }: CommandContext, scope: string, reason: Reason, verb: string): void {
  if (scope !== WHOLE_TEAM) return ctx.journal(scope, reason, `${verb} by ${by}`, cause);
  for (const subject of new Set([TEAM_SUBJECT, ...ctx.team.agents.keys()]))
    ctx.journal(subject, reason, `the whole team was ${verb} by ${by}`, cause);
}

/** Ends the wait of each runner, which may have a turn to cancel or to begin. */
function tellRunners(ctx: RuleContext): void {
  for (const { id } of ctx.records.runners.all()) ctx.changedInboxes.add(id);
}

export function pauseCommand(context: CommandContext, { agent }: CommandOf<"pause">): CommandResult {
  const { ctx, by } = context;
  const scope = scopeOf(ctx, agent);
  if (isRefusal(scope)) return scope;
  const earlier = ctx.records.pauses.getOpen(scope);
  if (earlier) return { text: [`Nothing has changed: ${earlier.by} has already paused ${whom(scope)}.`] };
  ctx.records.pauses.put({ id: scope, by, at: ctx.now });
  journalPause(context, scope, "pause.started", "paused");
  syncStallClocks(ctx);
  tellRunners(ctx);
  return {
    text: [`Paused ${whom(scope)}: wakes, relays and reminders are held until /resume. Recording and pages go on.`],
    changed: [],
  };
}

/** With no name, it ends the team's pause. Only where the team has none does it end those of single agents. */
export function resumeCommand(context: CommandContext, { agent, teamOnly }: CommandOf<"resume">): CommandResult {
  const { ctx } = context;
  const { pauses } = ctx.records;
  const scope = scopeOf(ctx, agent);
  if (isRefusal(scope)) return scope;
  if (scope !== WHOLE_TEAM && pauses.getOpen(WHOLE_TEAM))
    return refuse("conflict", "The whole team is paused. End that with /resume alone.");
  const paused = [...pauses.all()].map(({ id }) => id);
  const endsEvery = scope === WHOLE_TEAM && !teamOnly && !paused.includes(WHOLE_TEAM);
  const ending = paused.filter((id) => endsEvery || id === scope);
  if (ending.length === 0) return { text: [endsEvery ? "Nobody is paused." : `There is no pause on ${whom(scope)}.`] };
  for (const id of ending) {
    pauses.remove(id);
    journalPause(context, id, "pause.ended", "resumed");
  }
  releaseRelays(ctx);
  releaseReminders(ctx);
  releaseRoutines(ctx);
  tellRunners(ctx);
  for (const handle of ctx.team.agents.keys()) ctx.toNotify.add(handle);
  const left = scope === WHOLE_TEAM ? paused.filter((id) => !ending.includes(id)) : [];
  const rest =
    left.length > 0 ? ` ${joinList(left)} ${left.length > 1 ? "stay" : "stays"} paused, until /resume ${left[0]}.` : "";
  return { text: [`Resumed ${whom(scope)}.${rest}`], changed: [], mustBeRead: left.length > 0 };
}
