import { isPaused, mayHavePendingInput } from "../context/availability.ts";
import { timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Routine } from "../core/routine.ts";
import { describeLimit, findReachedLimit } from "../limits/counts.ts";
import { type RoutineState, routineSubject } from "../records/routine.ts";
import { createOffer } from "../tasks/create-offer.ts";
import { nextCronTime } from "../time/cron.ts";
import { MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import { noteOutcome } from "./declines.ts";
import { endRoutineIncident, recordSkip } from "./skips.ts";

/** Makes the routine's task, unless a pause, its last task or a limit stops that. `remark` is for the journal. */
function fireRoutine(ctx: RuleContext, routine: Routine, due: RoutineState, remark: string): void {
  const { records, team } = ctx;
  const { name } = routine;
  const state = noteOutcome(ctx, due);
  if (isPaused(ctx, routine.to)) {
    if (!state.held) ctx.journal(routineSubject(name), "routine.held", "held until the pause ends");
    records.routines.put({ ...state, held: true });
    return;
  }
  const limit = findReachedLimit(ctx, "tasks", routine.from);
  const obstacle = records.tasks.getOpen(state.task ?? "") ?? (limit && describeLimit(ctx, limit));
  if (obstacle) return recordSkip(ctx, routine, { ...state, held: undefined }, obstacle);
  const task = createOffer(ctx, { ...routine, room: team.defaultRoom, origin: `the routine ${name}` });
  const { nextAt, lastAt, declines } = state;
  records.routines.put({ id: name, nextAt, lastAt, declines, task: task.id, isRunning: true, skips: 0 });
  ctx.journal(routineSubject(name), "routine.fired", `made ${task.id}${remark}`);
  // A new task ends an incident about skips, but not one about declines.
  if (declines?.reportedAt === undefined) endRoutineIncident(ctx, name, `the routine ${name} has made ${task.id}`);
}

/** The next time counts from now, so any number of firings that were missed give one. */
export function onRoutineDeadline(ctx: RuleContext, state: RoutineState): void {
  const { records, team, now } = ctx;
  const routine = team.routines?.get(state.id);
  if (!routine) return records.routines.remove(state.id);
  const dueAt = state.nextAt ?? now;
  const remark = now - dueAt > MINUTE ? `, to catch up for the time since ${timeOf(ctx, dueAt)}` : "";
  fireRoutine(ctx, routine, { ...state, lastAt: now, nextAt: nextCronTime(routine.cron, team.timezone, now) }, remark);
  records.boardStale ??= "routine";
}

/** Whether a message that closes the routine's last task may be on its way. */
export function shouldDeferRoutine(ctx: RuleContext, state: RoutineState, at: Instant): boolean {
  const task = ctx.records.tasks.getOpen(state.task ?? "");
  return task !== undefined && mayHavePendingInput(ctx, [task.from, task.reviewer ?? task.assignee ?? task.from], at);
}

/** Fires once each routine that fell due during a pause that has now ended. */
export function releaseRoutines(ctx: RuleContext): void {
  for (const state of [...ctx.records.routines.all()]) {
    const routine = state.held && ctx.team.routines?.get(state.id);
    if (routine) fireRoutine(ctx, routine, state, ", to catch up after a pause");
  }
}
