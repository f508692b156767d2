import type { RuleContext } from "../context/rule-context.ts";
import { nextCronTime } from "../time/cron.ts";
import { HOUR } from "../time/duration.ts";
import { endRoutineIncident } from "./skips.ts";

/** If the clock is set back by up to this much, no firing comes twice. After a longer step, the new time is trusted. */
const SMALL_CLOCK_STEP = 3 * HOUR;

/** Fits each routine's next time to the config and the clock. A firing that is already due stays due. */
export function scheduleRoutines(ctx: RuleContext): void {
  const { records, team, now } = ctx;
  for (const { id } of [...records.routines.all()]) {
    if (team.routines?.has(id)) continue;
    records.routines.remove(id);
    endRoutineIncident(ctx, id, `the routine ${id} was removed from the config`);
  }
  for (const { name, cron } of team.routines?.values() ?? []) {
    const state = records.routines.getOpen(name);
    if (state?.nextAt !== undefined && state.nextAt <= now) continue;
    const lastAt = state?.lastAt ?? now;
    const after = lastAt > now && lastAt <= now + SMALL_CLOCK_STEP ? lastAt : now;
    const nextAt = nextCronTime(cron, team.timezone, after);
    if (!state || nextAt !== state.nextAt) records.routines.put({ id: name, skips: 0, ...state, nextAt });
  }
}
