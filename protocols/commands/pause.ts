import { joinList, quote } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { releaseRelays } from "../conversations/relay.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { WHOLE_TEAM } from "../records/pause.ts";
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
const subject = (scope: string): string => (scope === WHOLE_TEAM ? "team" : scope);

/** Ends the wait of each runner, which may have a turn to cancel or to begin. */
function tellRunners(ctx: RuleContext): void {
  for (const { id } of ctx.records.runners.all()) ctx.changedInboxes.add(id);
}

export function pauseCommand({ ctx, by, cause }: CommandContext, { agent }: CommandOf<"pause">): CommandResult {
  const scope = scopeOf(ctx, agent);
  if (isRefusal(scope)) return scope;
  ctx.records.pauses.put({ id: scope, by, at: ctx.now });
  ctx.journal(subject(scope), "pause.started", `paused by ${by}`, cause);
  syncStallClocks(ctx);
  tellRunners(ctx);
  return {
    text: [`Paused ${whom(scope)}: wakes, relays and reminders are held until /resume. Recording and pages go on.`],
    changed: [],
  };
}

export function resumeCommand({ ctx, by, cause }: CommandContext, { agent }: CommandOf<"resume">): CommandResult {
  const { pauses } = ctx.records;
  const scope = scopeOf(ctx, agent);
  if (isRefusal(scope)) return scope;
  if (scope !== WHOLE_TEAM && pauses.getOpen(WHOLE_TEAM))
    return refuse("conflict", "The whole team is paused. End that with /resume alone.");
  const ending = [...pauses.all()].filter(({ id }) => scope === WHOLE_TEAM || id === scope);
  if (ending.length === 0) return { text: [`${scope === WHOLE_TEAM ? "Nobody is" : `${scope} is not`} paused.`] };
  for (const { id } of ending) {
    pauses.remove(id);
    ctx.journal(subject(id), "pause.ended", `resumed by ${by}`, cause);
  }
  releaseRelays(ctx);
  releaseReminders(ctx);
  releaseRoutines(ctx);
  tellRunners(ctx);
  for (const handle of ctx.team.agents.keys()) ctx.toNotify.add(handle);
  return { text: [`Resumed ${whom(scope)}.`], changed: [] };
}
