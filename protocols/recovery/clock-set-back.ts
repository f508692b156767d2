import type { RuleContext } from "../context/rule-context.ts";
import type { StoredRecord, Table } from "../ledger/table.ts";
import { nextReminderAt } from "../notifications/wakes.ts";
import { pingWait } from "../presence/pings.ts";
import { LONGEST_WAIT_FOR_PAGE } from "../records/approval.ts";
import { scheduleDigest } from "../reports/digest.ts";
import { scheduleRoutines } from "../routines/schedule.ts";
import { scheduleStandups } from "../standups/schedule.ts";
import { blockedPageAt } from "../tasks/deadlines.ts";
import { responseLimit } from "../tasks/lifecycle.ts";
import { syncStallClocks } from "../tasks/stall-clock.ts";
import { DAY, HOUR, MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";

/** A day, and the hour that a change to winter time adds, and one more. */
const LONGEST_DIGEST_WAIT = DAY + 2 * HOUR;

/** Puts each open record that `change` alters. */
function update<R extends StoredRecord>(table: Table<R>, change: (record: R) => Partial<R>): void {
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

function clampPageWaits(ctx: RuleContext): void {
  const { records, team, now } = ctx;
  const { pageOthersAfter, pageAllEvery, parkAfter, approvalExpires } = team.rules;
  update(records.incidents, ({ climb, parkAt, snoozedUntil, snoozedFor, approval }) => ({
    approval: approval && {
      ...approval,
      expiresAt: atMost(approval.expiresAt, now + approvalExpires + (approval.paged ? 0 : LONGEST_WAIT_FOR_PAGE)),
    },
    climb: climb && { ...climb, at: atMost(climb.at, now + (climb.rung === 1 ? pageOthersAfter : pageAllEvery)) },
    parkAt: atMost(parkAt, now + parkAfter),
    snoozedUntil: atMost(snoozedUntil, snoozedFor && now + snoozedFor),
  }));
  update(records.covers, ({ since, until }) => (since > now ? { since: now, until: now + until - since } : {}));
  for (const { id, releaseAt } of records.paging.all()) if (releaseAt !== undefined) ctx.toNotify.add(id);
}

function clampAgentWaits(ctx: RuleContext): void {
  const { records, team, now } = ctx;
  update(records.presence, ({ id, pings, aliveAt, seenAt, standup, away }) => ({
    pings: pings && { ...pings, nextAt: atMost(pings.nextAt, now + pingWait(ctx, id, pings.sent)) },
    aliveAt: atMost(aliveAt, now),
    seenAt: atMost(seenAt, now),
    standup: standup && { ...standup, at: atMost(standup.at, now) },
    away: away && {
      ...away,
      since: atMost(away.since, now),
      until: atMost(away.until, now + (away.since === undefined ? team.rules.awayAtMost : away.until - away.since)),
    },
  }));
  update(records.rangeCloses, ({ at }) => ({ at: atMost(at, now) }));
  update(records.fallbacks, ({ since }) => (since > now ? { at: now, answerBy: now } : {}));
  update(records.wakeStates, (state) => {
    const { id, rings, waiting, remindAt } = state;
    if (!rings.some((at) => at > now)) return {};
    ctx.toNotify.add(id);
    return {
      rings: rings.map((at) => atMost(at, now)),
      waiting: waiting?.repeat ? { ...waiting, repeat: { ...waiting.repeat, at: now } } : waiting,
      remindAt: atMost(remindAt, nextReminderAt(ctx, state)),
    };
  });
  update(records.tasks, (task) => {
    const { blocked, offeredAt, awaiting, respondBy, remindAt, stoppedAt } = task;
    const limit = awaiting && offeredAt > now ? responseLimit(team, task.priority, now) : null;
    return {
      blocked: blocked && { ...blocked, pageAt: atMost(blocked.pageAt, blockedPageAt(ctx, task, now)) },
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
function clampCalendar(ctx: RuleContext): void {
  const { records, team, now } = ctx;
  const shortest = Math.min(...[...team.agents.values()].flatMap(({ standups }) => standups?.every ?? []));
  if ((records.standupSchedule.getOpen("team")?.nextAt ?? now) > now + shortest + MINUTE)
    scheduleStandups(ctx, now, now);
  if ((records.digest.getOpen("team")?.nextAt ?? now) > now + LONGEST_DIGEST_WAIT) scheduleDigest(ctx);
  update(records.presence, ({ missedInARow, hintedAt, told }) => ({
    missedInARow: missedInARow.filter((slot) => slot <= now + MINUTE),
    hintedAt: atMost(hintedAt, now),
    told: told?.map((notice) => ({ ...notice, at: atMost(notice.at, now) })),
  }));
  // An agent that owes standups only with a task in hand owes them from when it took the task.
  update(records.tasks, ({ respondedAt }) => ({ respondedAt: atMost(respondedAt, now) }));
}

function clampConversationWaits({ records, team, now }: RuleContext): void {
  update(records.topics, ({ lapsesAt }) => ({ lapsesAt: atMost(lapsesAt, now + team.rules.topicLapses) }));
  update(records.lastSpeakers, ({ at }) => ({ at: atMost(at, now) }));
  update(records.lastMessages, ({ at }) => ({ at: atMost(at, now) }));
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
export function clampWaits(ctx: RuleContext): void {
  const { records, team, now } = ctx;
  const { settle, settleAtMost, outageGrace } = team.rules;
  update(records.messages, ({ settling }) => {
    if (!settling || settling.latest <= now + settleAtMost) return {};
    const latest = now + settleAtMost;
    const streaming = settling.at === settling.latest;
    return { settling: { ...settling, latest, at: streaming ? latest : atMost(now + settle, latest) } };
  });
  // The waits that a message starts, such as a response clock or a cover, count from these times.
  update(records.messages, ({ at, chat }) => ({
    at: atMost(at, now),
    chat: chat && { ...chat, changedAt: atMost(chat.changedAt, now), heardAt: atMost(chat.heardAt, now) },
  }));
  update(records.platformStatus, ({ since, giveUpAt }) =>
    since > now ? { since: now, giveUpAt: atMost(giveUpAt, now + outageGrace) } : {},
  );
  update(records.uptime, ({ at }) => ({ at: atMost(at, now) }));
  update(records.cooldowns, ({ at }) => ({ at: atMost(at, now) }));
  update(records.board, ({ drawn }) =>
    drawn && drawn.at > now ? { drawn: { ...drawn, at: now }, redrawAt: now } : {},
  );
  clampPageWaits(ctx);
  clampAgentWaits(ctx);
  syncStallClocks(ctx);
  clampCalendar(ctx);
  scheduleRoutines(ctx);
  clampConversationWaits(ctx);
  records.restoreDeferred();
}
