import { nextReminderAt } from "./conversations/wakes.ts";
import type { Desk } from "./desk.ts";
import type { Stored, Table } from "./ledger/table.ts";
import { scheduleDigest } from "./mirror/digest.ts";
import { pingWait } from "./standups/down.ts";
import { scheduleRollCall } from "./standups/roll-call.ts";
import { responseLimit } from "./tasks/changes.ts";
import { blockedPageAt } from "./tasks/clocks.ts";
import type { Instant } from "./team.ts";
import { DAY, HOUR, MINUTE } from "./time/duration.ts";

/** A day, and the hour that a change to winter time adds, and one more. */
const LONGEST_DIGEST_WAIT = DAY + 2 * HOUR;

/** Puts each open record that `change` alters. */
function update<R extends Stored>(table: Table<R>, change: (record: R) => Partial<R>): void {
  for (const record of [...table.all()]) {
    const changes = change(record);
    const differs = (key: keyof R): boolean => JSON.stringify(changes[key]) !== JSON.stringify(record[key]);
    if ((Object.keys(changes) as (keyof R)[]).some(differs)) table.put({ ...record, ...changes });
  }
}

/** The time, or `latest` if that is sooner. */
function atMost<T extends Instant | undefined>(time: T, latest: Instant | undefined): T {
  return (time !== undefined && latest !== undefined && time > latest ? latest : time) as T;
}

function limitPageWaits(desk: Desk): void {
  const { records, team, now } = desk;
  const { pageOthersAfter, pageAllEvery, parkAfter } = team.rules;
  update(records.incidents, ({ climb, parkAt, snoozedUntil, snoozedFor }) => ({
    climb: climb && { ...climb, at: atMost(climb.at, now + (climb.rung === 1 ? pageOthersAfter : pageAllEvery)) },
    parkAt: atMost(parkAt, now + parkAfter),
    snoozedUntil: atMost(snoozedUntil, snoozedFor && now + snoozedFor),
  }));
  for (const { id, releaseAt } of records.paging.all()) if (releaseAt !== undefined) desk.owed.add(id);
}

function limitAgentWaits(desk: Desk): void {
  const { records, team, now } = desk;
  update(records.presence, ({ id, pings, aliveAt, seenAt, standup, away }) => ({
    pings: pings && { ...pings, nextAt: atMost(pings.nextAt, now + pingWait(desk, id, pings.sent)) },
    aliveAt: atMost(aliveAt, now),
    seenAt: atMost(seenAt, now),
    standup: standup && { ...standup, at: atMost(standup.at, now) },
    away: away && { ...away, until: atMost(away.until, now + team.rules.awayAtMost) },
  }));
  update(records.bells, (bell) => {
    const { id, rings, waiting, remindAt } = bell;
    if (!rings.some((at) => at > now)) return {};
    desk.owed.add(id);
    return {
      rings: rings.map((at) => atMost(at, now)),
      waiting: waiting?.repeat ? { ...waiting, repeat: { ...waiting.repeat, at: now } } : waiting,
      remindAt: atMost(remindAt, nextReminderAt(desk, bell)),
    };
  });
  update(records.tasks, (task) => {
    const { blocked, offeredAt, awaiting, respondBy, remindAt, stoppedAt } = task;
    const limit = awaiting && offeredAt > now ? responseLimit(team, task.priority, now) : null;
    return {
      blocked: blocked && { ...blocked, pageAt: atMost(blocked.pageAt, blockedPageAt(desk, task, now)) },
      stoppedAt: atMost(stoppedAt, now),
      ...(limit !== null &&
        respondBy !== null && {
          offeredAt: now,
          respondBy: atMost(respondBy, limit),
          remindAt: atMost(remindAt, Math.floor((now + limit) / 2)),
        }),
    };
  });
}

/** A small step back changes nothing here, so that no standup is missed twice and no digest is sent twice. */
function limitCalendar(desk: Desk): void {
  const { records, team, now } = desk;
  const shortest = Math.min(...[...team.agents.values()].flatMap(({ standups }) => standups?.every ?? []));
  if ((records.rollCall.open("team")?.nextAt ?? now) > now + shortest + MINUTE) scheduleRollCall(desk, now, now);
  if ((records.digest.open("team")?.nextAt ?? now) > now + LONGEST_DIGEST_WAIT) scheduleDigest(desk);
  update(records.presence, ({ missedInARow, hintedAt, told }) => ({
    missedInARow: missedInARow.filter((slot) => slot <= now + MINUTE),
    hintedAt: atMost(hintedAt, now),
    told: told?.map((notice) => ({ ...notice, at: atMost(notice.at, now) })),
  }));
  // An agent that owes standups only with a task in hand owes them from when it took the task.
  update(records.tasks, ({ respondedAt }) => ({ respondedAt: atMost(respondedAt, now) }));
}

function limitConversationWaits({ records, team, now }: Desk): void {
  update(records.topics, ({ lapsesAt }) => ({ lapsesAt: atMost(lapsesAt, now + team.rules.topicLapses) }));
  update(records.floors, ({ at }) => ({ at: atMost(at, now) }));
  update(records.lastWords, ({ at }) => ({ at: atMost(at, now) }));
  const until = now + team.rules.queueClaim;
  for (const ticket of [...records.tickets.all()]) {
    if (ticket.until === undefined || ticket.until <= until) continue;
    records.tickets.put({ ...ticket, until });
    const note = records.notes.get(ticket.path);
    if (note?.item) records.notes.put({ ...note, item: { ...note.item, until } });
  }
}

/**
 * Call when the wall clock may have been set back. No wait then has more than its whole length left to run, and what
 * seems to have happened in the future counts as having happened now. Dates, such as a task's deadline, stay.
 */
export function limitWaits(desk: Desk): void {
  const { records, team, now } = desk;
  const { settle, settleAtMost, outageGrace } = team.rules;
  update(records.messages, ({ settling }) => {
    if (!settling || settling.latest <= now + settleAtMost) return {};
    const latest = now + settleAtMost;
    const streaming = settling.at === settling.latest;
    return { settling: { ...settling, latest, at: streaming ? latest : atMost(now + settle, latest) } };
  });
  update(records.hearing, ({ since, giveUpAt }) =>
    since > now ? { since: now, giveUpAt: atMost(giveUpAt, now + outageGrace) } : {},
  );
  update(records.uptime, ({ at }) => ({ at: atMost(at, now) }));
  update(records.rations, ({ at }) => ({ at: atMost(at, now) }));
  update(records.board, ({ drawn }) =>
    drawn && drawn.at > now ? { drawn: { ...drawn, at: now }, redrawAt: now } : {},
  );
  limitPageWaits(desk);
  limitAgentWaits(desk);
  limitCalendar(desk);
  limitConversationWaits(desk);
  records.recall();
}
