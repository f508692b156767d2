import { isPaused } from "../conversations/wakes.ts";
import type { Desk } from "../desk.ts";
import { openIncident } from "../incidents/lifecycle.ts";
import { soonest } from "../ledger/ledger.ts";
import type { Rules } from "../rules.ts";
import { tasksOf } from "../tasks/task.ts";
import { type Agent, type Instant, ownersOf, type StandupDuty } from "../team.ts";
import { inWindow, nextSlot } from "../time/calendar.ts";
import { timeOf, when } from "../words.ts";
import { firstPing } from "./down.ts";
import { hearingOf } from "./earshot.ts";
import type { RollCall } from "./presence.ts";

interface Window {
  readonly early: number;
  readonly remind: number;
  readonly late: number;
}

/** How far around a slot a standup counts. At a cadence too quick for the usual window, it shrinks in proportion. */
export function windowOf({ standupEarly, standupRemind, standupLate }: Rules, { every }: StandupDuty): Window {
  const scale = Math.min(1, every / (standupEarly + standupLate));
  const scaled = (span: number): number => Math.round(span * scale);
  return { early: scaled(standupEarly), remind: scaled(standupRemind), late: scaled(standupLate) };
}

/** Sets the clock for the first reminder or closing of a slot after `after`. */
export function scheduleRollCall({ team, records }: Desk, upSince: Instant, after: Instant): void {
  let nextAt: Instant | undefined;
  for (const { standups } of team.agents.values()) {
    if (!standups) continue;
    const { remind, late } = windowOf(team.rules, standups);
    const next = (offset: number): Instant => nextSlot(team.timezone, after - offset, standups.every) + offset;
    nextAt = soonest(nextAt, next(remind), next(late));
  }
  records.rollCall.put({ id: "team", upSince, nextAt });
}

export function fireRollCall(desk: Desk, { upSince, nextAt = desk.now }: RollCall): void {
  const { team, now } = desk;
  let resumeAfter = nextAt;
  for (const agent of team.agents.values()) {
    if (!agent.standups) continue;
    const { every } = agent.standups;
    const window = windowOf(team.rules, agent.standups);
    // Far behind, the process was frozen or the clock jumped, and nobody was there to hear a standup.
    if (now - nextAt > window.remind + team.rules.settleAtMost) {
      resumeAfter = now;
      continue;
    }
    for (const [offset, act] of [
      [window.remind, remind],
      [window.late, miss],
    ] as const) {
      const slot = nextAt - offset;
      if (slot >= upSince && nextSlot(team.timezone, slot - 1, every) === slot && owes(desk, agent, slot, window))
        act(desk, agent, slot, window);
    }
  }
  scheduleRollCall(desk, resumeAfter === nextAt ? upSince : now, resumeAfter);
}

function owes(desk: Desk, { handle, standups }: Agent, slot: Instant, { early }: Window): boolean {
  const { standup, away } = desk.presence(handle);
  if ((standup && standup.at >= slot - early) || (away && away.until > slot) || isPaused(desk, handle)) return false;
  if (standups?.activeHours && !inWindow(desk.team.timezone, slot, standups.activeHours)) return false;
  if (
    standups?.onlyWithTask &&
    !desk.records.tasks.list(tasksOf.inHand(handle), 5).some((task) => (task.respondedAt ?? 0) <= slot)
  )
    return false;
  return hearingOf(desk, handle).every(({ state, since }) => state === "up" && since <= slot);
}

function remind(desk: Desk, { handle }: Agent, slot: Instant, { early, late }: Window): void {
  const { down, lapsed, missedInARow, aliveAt = Number.NEGATIVE_INFINITY, pings } = desk.presence(handle);
  const previous = missedInARow.at(-1);
  const silent = previous !== undefined && aliveAt < previous - early;
  // An agent whose reminders have stopped is still pinged once it falls silent, or its death would go unseen.
  if (down || (lapsed && (!silent || pings))) return;
  const text = ["Your standup for ", when(desk, slot), " is missing. Post it by ", when(desk, slot + late), "."];
  const standup = { from: slot - early, to: slot + late };
  desk.remind({ to: handle, room: desk.team.defaultRoom, about: [], text, urgent: false, standup });
  if (silent) firstPing(desk, handle, "a second standup in a row passed in silence", false);
}

function miss(desk: Desk, { handle }: Agent, slot: Instant, { early }: Window): void {
  const { records, team } = desk;
  const presence = desk.presence(handle);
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
  records.standups.put({ id: records.nextId("S"), agent: handle, at: slot, current: "", missed: true });
  if (!presence.down) desk.note(handle, "standup.missed", `missed the standup for ${timeOf(desk, slot)}`);
  if (!lapses) return;
  openIncident(desk, {
    kind: "standups",
    cause: `standups ${handle}`,
    summary: `${handle} is talking, but has missed ${most} standups in a row`,
    details: ["It gets no more reminders until it gives one."],
    parties: [handle],
    owners: ownersOf(team, [handle]),
  });
}
