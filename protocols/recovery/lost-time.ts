import type { RuleContext } from "../context/rule-context.ts";
import { addClockAhead } from "../presence/clock-ahead.ts";
import type { Task } from "../records/task.ts";
import { scheduleStandups } from "../standups/schedule.ts";
import { withClockExtended } from "../tasks/lifecycle.ts";
import { formatDuration, MINUTE, SECOND } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";

/** An answer that was written during a freeze needs this long to arrive. */
const TIME_TO_READ = 5 * SECOND;

function withResponseClockMoved({ now }: RuleContext, task: Task, lost: number): Task {
  const { awaiting, respondBy, offeredAt, stoppedAt } = task;
  if (!awaiting || respondBy === null || offeredAt >= now) return task;
  const by = Math.min(lost, now - (stoppedAt ?? offeredAt));
  // The start moves too, so that the time is taken back if the clock is corrected.
  const moved = { ...withClockExtended(task, by), offeredAt: offeredAt + by };
  if (stoppedAt !== undefined) return { ...moved, stoppedAt: stoppedAt + by };
  return { ...moved, respondBy: Math.max(respondBy + by, now + TIME_TO_READ) };
}

function withStallClockMoved({ now }: RuleContext, task: Task, lost: number): Task {
  const { stall } = task;
  if (stall?.runsFrom === undefined) return task;
  // A clock that waits for the end of an AWAY moves with that end.
  const runsFrom = stall.runsFrom > now - lost ? stall.runsFrom + lost : Math.min(now, stall.runsFrom + lost);
  return { ...task, stall: { ...stall, runsFrom } };
}

/**
 * Call when the last `lost` milliseconds on the wall clock must count against no agent: the clock was set forward, or
 * the process was frozen. Dates, such as a task's deadline, stay. So do the waits before a page.
 */
export function creditLostTime(ctx: RuleContext, lost: number): void {
  const { records, now } = ctx;
  const later = (time: Instant): Instant => Math.min(now, time + lost);
  for (const before of [...records.tasks.all()]) {
    const task = withStallClockMoved(ctx, withResponseClockMoved(ctx, before, lost), lost);
    if (task !== before) records.tasks.put(task);
    if (task.respondBy === before.respondBy || task.stoppedAt !== undefined) continue;
    const detail = `Watchbill was frozen or its clock was set forward, so the response limit is ${formatDuration(lost)} later`;
    ctx.journal(task.id, "task.clock-extended", detail);
  }
  for (const presence of [...records.presence.all()]) {
    const { pings, away } = presence;
    const isAway = away !== undefined && away.until > now - lost;
    if (!pings && !isAway) continue;
    records.presence.put({
      ...presence,
      pings: pings && { ...pings, nextAt: Math.max(pings.nextAt + lost, now + TIME_TO_READ) },
      away: isAway ? { ...away, since: away.since && later(away.since), until: away.until + lost } : away,
    });
  }
  // A handoff that is still settling starts its clock from this time.
  for (const message of [...records.messages.all()]) {
    const { chat } = message;
    if (chat) records.messages.put({ ...message, chat: { ...chat, heardAt: later(chat.heardAt ?? chat.changedAt) } });
  }
  addClockAhead(ctx, lost);
  // Otherwise the same time would be given back again, as downtime.
  const uptime = records.uptime.getOpen("team");
  if (uptime) records.uptime.put({ ...uptime, at: later(uptime.at) });
  // A slot cannot move, so a standup that has lost much of its time, or the end of it, is not owed.
  const nextAt = records.standupSchedule.getOpen("team")?.nextAt;
  if (nextAt !== undefined && (lost >= MINUTE || nextAt <= now)) scheduleStandups(ctx, now, now);
}
