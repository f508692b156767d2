import type { Desk } from "../desk.ts";
import { postponed, restarted } from "../tasks/changes.ts";
import { tasksOf } from "../tasks/task.ts";
import { spellDuration } from "../time/duration.ts";
import { UPTIME_EVERY_MS } from "./uptime.ts";

/** Gives the time since Watchbill last ran back to each handoff that only Watchbill could show. */
export function excuseDowntime(desk: Desk): void {
  const { records, now } = desk;
  const { tasks } = records;
  for (const task of tasks.list(tasksOf.delivery("pending")))
    if (!task.incidents?.undelivered) tasks.put({ ...restarted(desk, task), stoppedAt: now });
  const uptime = records.uptime.open("team");
  if (!uptime) return;
  records.uptime.put({ id: "team", at: now });
  for (const task of tasks.list(tasksOf.delivery("inbox"))) {
    const lost = now - Math.max(uptime.at, task.offeredAt);
    if (lost <= 0 || task.stoppedAt !== undefined) continue;
    tasks.put(postponed(task, lost));
    const detail = `Watchbill was not running, so the response limit is ${spellDuration(lost)} later`;
    desk.note(task.id, "task.clock-extended", detail);
  }
}

/** Excuses a gap that no restart explains: the process was frozen, or its machine slept. Says whether there was one. */
export function excuseFreeze(desk: Desk): boolean {
  const frozen = desk.now - (desk.records.uptime.open("team")?.at ?? desk.now) > 2 * UPTIME_EVERY_MS;
  if (frozen) excuseDowntime(desk);
  return frozen;
}

export function recordUptime(desk: Desk): void {
  const { records, now } = desk;
  excuseFreeze(desk);
  if (records.tasks.count(tasksOf.delivery("inbox")) > 0) records.uptime.put({ id: "team", at: now });
  else records.uptime.remove("team");
}
