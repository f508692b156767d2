import { taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Routine } from "../core/routine.ts";
import { findIncident, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { incidentGroup } from "../records/incident.ts";
import { type RoutineState, routineSubject } from "../records/routine.ts";
import type { Task } from "../records/task.ts";
import { DAY } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";

const ROUTINE_INCIDENTS = incidentGroup.kind("routine");
const MISSES_BEFORE_INCIDENT = 2;
/** If an owner resolves the incident and the skips or declines go on, a new one opens this long after it did. */
const REPORT_AGAIN_AFTER = 7 * DAY;

/** Whether so many skips or declines in a row open an incident now. */
export function needsIncident(ctx: RuleContext, name: string, count: number, reportedAt: Instant | undefined): boolean {
  const isReported = reportedAt !== undefined && Math.abs(ctx.now - reportedAt) < REPORT_AGAIN_AFTER;
  return count >= MISSES_BEFORE_INCIDENT && !isReported && !findIncident(ctx, routineSubject(name));
}

/** Records a firing that made no task. `obstacle` is the routine's task that is still open, or else the reason in words. */
export function recordSkip(ctx: RuleContext, routine: Routine, state: RoutineState, obstacle: Task | string): void {
  const { name, to, from } = routine;
  const subject = routineSubject(name);
  const task = typeof obstacle === "string" ? undefined : obstacle;
  const reason = typeof obstacle === "string" ? obstacle : `${obstacle.id} is still open`;
  for (const each of task ? [subject, task.id] : [subject])
    ctx.journal(each, "routine.skipped", `the routine ${name} was skipped: ${reason}`);
  const skips = state.skips + 1;
  const mustReport = needsIncident(ctx, name, skips, state.reportedAt);
  ctx.records.routines.put({ ...state, skips, reportedAt: mustReport ? ctx.now : state.reportedAt });
  if (!mustReport) return;
  const holder = task?.assignee ?? to;
  openIncident(ctx, {
    kind: "routine",
    cause: subject,
    summary: `The routine ${name} was skipped ${skips} times in a row: ${reason}`,
    details: task
      ? [`It fires again once ${taskLabel(task)} is closed, as by /done ${task.id} or /cancel ${task.id}.`]
      : [],
    tasks: task ? [task.id] : [],
    parties: [holder],
    responsible: [holder, from],
  });
}

export function endRoutineIncident(ctx: RuleContext, name: string, how: string): void {
  const incident = findIncident(ctx, routineSubject(name));
  if (incident) resolveIncident(ctx, incident, { how });
}

/** Resolves the incident of each routine whose open task has been closed. */
export function resolveClearedSkips(ctx: RuleContext): void {
  for (const incident of ctx.records.incidents.list(ROUTINE_INCIDENTS)) {
    const [task] = incident.tasks;
    if (task && !ctx.records.tasks.getOpen(task))
      resolveIncident(ctx, incident, { how: `${task} is closed, so the routine can fire again` });
  }
}
