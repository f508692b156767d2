import { pluralize, timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { recentStarts } from "../context/runner-state.ts";
import { openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import type { Runner } from "../records/runner.ts";
import { HOUR } from "../time/duration.ts";

/** How many turns an hour may have. A fifth of them is kept for urgent messages. */
function turnsAllowed({ team }: RuleContext, urgent: boolean): number {
  const { turnsPerHour } = team.rules;
  return Math.max(1, turnsPerHour - (urgent ? 0 : Math.floor(turnsPerHour / 5)));
}

/** Whether the hourly budget holds a turn back. The owner is told the first time, unless the agent is failing anyway. */
export function holdForBudget(ctx: RuleContext, runner: Runner, urgent: boolean): boolean {
  const { id, failure, budgetIncident } = runner;
  const starts = recentStarts(ctx, runner);
  const oldest = starts.at(-turnsAllowed(ctx, urgent));
  if (oldest === undefined) return false;
  const waitUntil = oldest + HOUR;
  const tellOwner = (): string => {
    const summary = `${id} is out of turns until ${timeOf(ctx, waitUntil)}, after ${pluralize(starts.length, "turn")} in an hour`;
    const details = [
      "Its mail waits, but an owner's message still starts a turn.",
      "Check for agents that are stuck in a loop. If the work is real, raise rules.turnsPerHour.",
    ];
    return openIncident(ctx, { kind: "limit", cause: `turns ${id}`, summary, details, parties: [id] }).id;
  };
  const told = budgetIncident ?? (failure ? undefined : tellOwner());
  if (runner.waitUntil !== waitUntil || told !== budgetIncident)
    ctx.records.runners.put({ ...runner, waitUntil, budgetIncident: told });
  return true;
}

/** Ends that incident once half of the budget is free, so that an agent at the edge does not page again and again. */
export function endBudgetIncident(ctx: RuleContext, runner: Runner): Runner {
  const { id, budgetIncident } = runner;
  if (budgetIncident === undefined || recentStarts(ctx, runner).length > turnsAllowed(ctx, false) / 2) return runner;
  const incident = ctx.records.incidents.getOpen(budgetIncident);
  if (incident) resolveIncident(ctx, incident, { how: `${id} has turns again` });
  return ctx.records.runners.put({ ...runner, budgetIncident: undefined });
}
