import { quote } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { openIncident } from "../incidents/lifecycle.ts";
import { type RoutineState, routineSubject } from "../records/routine.ts";
import { endRoutineIncident, needsIncident, resolveClearedSkips } from "./skips.ts";

/** Notes how a routine's task ended, if it just has. Repeated declines open an incident, and any other end resolves it. */
export function noteOutcome(ctx: RuleContext, state: RoutineState): RoutineState {
  const { tasks, routines } = ctx.records;
  const { id: name, task: id, declines } = state;
  if (!state.isRunning || id === undefined || tasks.getOpen(id)) return state;
  const task = tasks.get(id);
  const ended = { ...state, isRunning: undefined };
  resolveClearedSkips(ctx);
  if (task?.status !== "declined") {
    if (declines?.reportedAt !== undefined) endRoutineIncident(ctx, name, `${id} was not declined`);
    return routines.put({ ...ended, declines: undefined });
  }
  const subject = routineSubject(name);
  const holder = task.closedBy ?? task.from;
  const count = (declines?.count ?? 0) + 1;
  const mustReport = needsIncident(ctx, name, count, declines?.reportedAt);
  ctx.journal(subject, "routine.declined", `${holder} declined ${id}`);
  if (mustReport)
    openIncident(ctx, {
      kind: "routine",
      cause: subject,
      summary: `The routine ${name} was declined ${count} times in a row`,
      details: [`${holder} declined ${id}${task.outcome ? `: ${quote(task.outcome, 300)}` : ""}`],
      parties: [holder],
      responsible: [holder, task.from],
    });
  return routines.put({ ...ended, declines: { count, reportedAt: mustReport ? ctx.now : declines?.reportedAt } });
}

/** Ends a batch: acts on each routine whose task has been closed. */
export function reviewRoutines(ctx: RuleContext): void {
  resolveClearedSkips(ctx);
  for (const state of [...ctx.records.routines.all()]) noteOutcome(ctx, state);
}
