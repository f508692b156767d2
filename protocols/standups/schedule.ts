import { isPaused, platformsOf } from "../context/availability.ts";
import { timeOf, timeSpan } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { connectedRunnerOf, describeRunner } from "../context/runner-state.ts";
import type { Agent } from "../core/team.ts";
import { openIncident } from "../incidents/lifecycle.ts";
import { soonest } from "../ledger/ledger.ts";
import { startPings } from "../presence/pings.ts";
import type { StandupSchedule } from "../records/presence.ts";
import { taskGroup } from "../records/task.ts";
import { recordActivity } from "../statistics/activity.ts";
import { isInWindow, nextSlot } from "../time/calendar.ts";
import type { Instant } from "../time/instant.ts";
import { recordStandup } from "./standup.ts";
import { standupWindowOf, type Window } from "./window.ts";

/** Schedules the first reminder, or end of a slot, after `after`. */
export function scheduleStandups({ team, records }: RuleContext, upSince: Instant, after: Instant): void {
  let nextAt: Instant | undefined;
  for (const { standups } of team.agents.values()) {
    if (!standups) continue;
    const { remind, late } = standupWindowOf(team.rules, standups);
    const next = (offset: number): Instant => nextSlot(team.timezone, after - offset, standups.every) + offset;
    nextAt = soonest(nextAt, next(remind), next(late));
  }
  records.standupSchedule.put({ id: "team", upSince, nextAt });
}

export function onStandupDeadline(ctx: RuleContext, { upSince, nextAt = ctx.now }: StandupSchedule): void {
  const { team, now } = ctx;
  let resumeAfter = nextAt;
  for (const agent of team.agents.values()) {
    if (!agent.standups) continue;
    const { every } = agent.standups;
    const window = standupWindowOf(team.rules, agent.standups);
    // If this runs very late, the process was frozen or the clock jumped, and no standup could have been received.
    if (now - nextAt > window.remind + team.rules.settleAtMost) {
      resumeAfter = now;
      continue;
    }
    for (const [offset, act] of [
      [window.remind, remind],
      [window.late, recordMiss],
    ] as const) {
      const slot = nextAt - offset;
      if (slot >= upSince && nextSlot(team.timezone, slot - 1, every) === slot && owesStandup(ctx, agent, slot, window))
        if (!giveStandupForRunner(ctx, agent)) act(ctx, agent, slot, window);
    }
  }
  scheduleStandups(ctx, resumeAfter === nextAt ? upSince : now, resumeAfter);
}

function owesStandup(ctx: RuleContext, { handle, standups }: Agent, slot: Instant, { early }: Window): boolean {
  const { standup, away } = ctx.presenceOf(handle);
  if ((standup && standup.at >= slot - early) || (away && away.until > slot) || isPaused(ctx, handle)) return false;
  if (standups?.activeHours && !isInWindow(ctx.team.timezone, slot, standups.activeHours)) return false;
  if (
    standups?.onlyWithTask &&
    !ctx.records.tasks
      .list(taskGroup.inHand(handle), 5)
      .some((task) => !task.waitsFor && (task.respondedAt ?? 0) <= slot)
  )
    return false;
  return platformsOf(ctx, handle).every(({ state, since }) => state === "up" && since <= slot);
}

/** Writes the standup of an agent that has a runner, from what that has reported. It is no sign of life, and has no check. */
function giveStandupForRunner(ctx: RuleContext, { handle }: Agent): boolean {
  const runner = connectedRunnerOf(ctx, handle);
  if (!runner) return false;
  const held = ctx.records.tasks.list(taskGroup.inHand(handle), 5).map(({ id }) => id);
  const current = describeRunner(ctx, runner) + (held.length > 0 ? `; holds ${held.join(", ")}` : "");
  recordStandup(ctx, handle, { current }, { at: ctx.now, room: ctx.team.defaultRoom, cause: {}, fromRunner: true });
  return true;
}

function remind(ctx: RuleContext, { handle }: Agent, slot: Instant, { early, late }: Window): void {
  const { down, lapsed, missedInARow, aliveAt = Number.NEGATIVE_INFINITY, pings } = ctx.presenceOf(handle);
  const previous = missedInARow.at(-1);
  const silent = previous !== undefined && aliveAt < previous - early;
  // An agent that gets no more reminders is still pinged once it is silent. Otherwise nobody would notice it go down.
  if (down || (lapsed && (!silent || pings))) return;
  const text = ["Your standup for ", timeSpan(ctx, slot), " is missing. Post it by ", timeSpan(ctx, slot + late), "."];
  const standup = { from: slot - early, to: slot + late };
  ctx.remind({ to: handle, room: ctx.team.defaultRoom, about: [], text, urgent: false, standup });
  if (silent) startPings(ctx, handle, "a second standup in a row passed in silence", false);
}

function recordMiss(ctx: RuleContext, { handle }: Agent, slot: Instant, { early }: Window): void {
  const { records, team } = ctx;
  const presence = ctx.presenceOf(handle);
  const most = team.rules.missedStandupsInARow;
  const missedInARow = [...presence.missedInARow, slot].slice(-most);
  const talks =
    (presence.aliveAt ?? Number.NEGATIVE_INFINITY) >= (missedInARow[0] ?? slot) - early &&
    !presence.pings &&
    !presence.down;
  const lapses = !presence.lapsed && talks && missedInARow.length >= most;
  records.presence.put({
    ...presence,
    missedStandups: presence.missedStandups + 1,
    missedInARow,
    lapsed: presence.lapsed || lapses || undefined,
  });
  const { id } = records.standups.put({ id: records.nextId("S"), agent: handle, at: slot, current: "", missed: true });
  recordActivity(ctx, { at: slot, agent: handle, measure: "standupsMissed", about: id });
  if (!presence.down) ctx.journal(handle, "standup.missed", `missed the standup for ${timeOf(ctx, slot)}`);
  if (!lapses) return;
  openIncident(ctx, {
    kind: "standups",
    cause: `standups ${handle}`,
    summary: `${handle} is talking, but has missed ${most} standups in a row`,
    details: ["It gets no more reminders until it gives one."],
    parties: [handle],
  });
}
