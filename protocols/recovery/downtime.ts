import type { RuleContext } from "../context/rule-context.ts";
import { UPTIME_EVERY_MS } from "../records/connectivity.ts";
import { taskGroup } from "../records/task.ts";
import { withClockExtended, withClockRestarted } from "../tasks/lifecycle.ts";
import { formatDuration } from "../time/duration.ts";

/** Gives the time since Watchbill last ran back to each handoff that only Watchbill could show. */
export function extendForDowntime(ctx: RuleContext): void {
  const { records, now } = ctx;
  const { tasks } = records;
  for (const task of tasks.list(taskGroup.delivery("pending")))
    if (!task.incidents?.undelivered) tasks.put({ ...withClockRestarted(ctx, task), stoppedAt: now });
  const uptime = records.uptime.getOpen("team");
  if (!uptime) return;
  records.uptime.put({ id: "team", at: now });
  for (const task of tasks.list(taskGroup.delivery("inbox"))) {
    const lost = now - Math.max(uptime.at, task.offeredAt);
    if (lost <= 0 || task.stoppedAt !== undefined) continue;
    tasks.put(withClockExtended(task, lost));
    const detail = `Watchbill was not running, so the response limit is ${formatDuration(lost)} later`;
    ctx.journal(task.id, "task.clock-extended", detail);
  }
}

/** Excuses a gap that no restart explains: the process was frozen, or its machine slept. Says whether there was one. */
export function extendForFreeze(ctx: RuleContext): boolean {
  const frozen = ctx.now - (ctx.records.uptime.getOpen("team")?.at ?? ctx.now) > 2 * UPTIME_EVERY_MS;
  if (frozen) extendForDowntime(ctx);
  return frozen;
}

export function recordUptime(ctx: RuleContext): void {
  const { records, now } = ctx;
  extendForFreeze(ctx);
  if (records.tasks.count(taskGroup.delivery("inbox")) > 0) records.uptime.put({ id: "team", at: now });
  else records.uptime.remove("team");
}
