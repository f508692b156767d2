import type { Desk } from "../desk.ts";
import type { Handle, Instant, Team } from "../team.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import { timeOf } from "../words.ts";
import { type Bell, mailId, mailOf, WHOLE_TEAM } from "./mail.ts";
import { showFailure } from "./wake-failures.ts";

export type Ring = "none" | "normal" | "urgent";

type Waiting = NonNullable<Bell["waiting"]>;

const MOST_REFERENCES = 10;
/** Unread mail is rung for again after this long, and then after twice as long each time. */
const REMIND_AFTER = { urgent: 5 * MINUTE, normal: 15 * MINUTE };
/** Each can be a paid model run. After the last, the digest still lists the mail. */
const MOST_REMINDERS = 6;
/** The owner is told of a wake that has run for this long while mail waits. */
export const LONG_RUN = HOUR;

export function isPaused({ records }: Desk, handle: string): boolean {
  return records.pauses.size > 0 && Boolean(records.pauses.open(WHOLE_TEAM) ?? records.pauses.open(handle));
}

/** Adds to what waits for the next ring. Together with anything else, a repeat is a new wake. */
export function withWaiting(bell: Bell, more: Waiting): Bell {
  const { waiting } = bell;
  if (!waiting) return { ...bell, waiting: { ...more, about: [...new Set(more.about)].slice(0, MOST_REFERENCES) } };
  const ids = waiting.repeat ? [...more.about, ...waiting.about] : [...waiting.about, ...more.about];
  const about = [...new Set(ids)].slice(0, MOST_REFERENCES);
  return { ...bell, waiting: { about, urgent: waiting.urgent || more.urgent } };
}

/** Asks for a doorbell, for the mail `message`. Those asked for in one batch are one ring. */
export function ring(desk: Desk, handle: Handle, about: readonly string[], level: Ring, message = about[0]): void {
  const { records, team } = desk;
  const agent = team.agents.get(handle);
  if (level === "none" || !agent) return;
  const mail = message === undefined ? undefined : records.mail.open(mailId(handle, message));
  if (mail) records.mail.put({ ...mail, wakes: level });
  if (agent.wakesPerHour === undefined) return;
  const bell = records.bells.open(handle) ?? { id: handle, rings: [], answered: true, lastWasUrgent: false };
  records.bells.put(withWaiting({ ...bell, reminders: undefined }, { about: [...about], urgent: level === "urgent" }));
  desk.owed.add(handle);
}

/** The agent has been in touch, so the last ring covers no further mail. */
export function answerBell(desk: Desk, handle: Handle): void {
  const bell = desk.records.bells.open(handle);
  if (!bell || bell.answered) return;
  // It is awake now, and sees whatever that ring covered.
  const covered =
    !bell.failure && !bell.waiting?.repeat && bell.ringAt === (bell.rings.at(-1) ?? 0) + desk.team.rules.wakeCovers;
  desk.records.bells.put({ ...bell, answered: true, ...(covered && { waiting: undefined, ringAt: undefined }) });
}

/** Whether there is still something to wake the agent for. A `repeat` needs the very mail that was rung for. */
function isWakeNeeded({ team, records }: Desk, { id, answered }: Bell, repeat: boolean): boolean {
  const agent = team.agents.get(id);
  if (!agent?.wakesPerHour) return false;
  if (!agent.hasToken) return !(repeat && answered);
  return records.mail.count(repeat ? mailOf.waking(id) : id) > 0;
}

/**
 * When the hourly budget next allows a wake. A fifth of it is kept for what is urgent. A reminder leaves one wake
 * more, so that new mail is not kept waiting by old.
 */
export function budgetAllowsAt({ team, now }: Desk, { id, rings }: Bell, { urgent, repeat }: Waiting): Instant {
  const perHour = team.agents.get(id)?.wakesPerHour ?? 0;
  const isReminder = repeat !== undefined && repeat.key === undefined;
  const kept = (urgent ? 0 : Math.floor(perHour / 5)) + (isReminder ? 1 : 0);
  const oldest = rings[rings.length - Math.max(1, perHour - kept)];
  return oldest === undefined ? now : oldest + HOUR;
}

/** When to ring again for the mail that is unread now, if it stays so. */
export function nextReminderAt({ records, now }: Desk, { id, reminders = 0 }: Bell): Instant | undefined {
  if (reminders >= MOST_REMINDERS || records.mail.count(mailOf.waking(id)) === 0) return undefined;
  return now + REMIND_AFTER[records.mail.count(mailOf.urgent(id)) > 0 ? "urgent" : "normal"] * 2 ** reminders;
}

/** The one sentence of a wake. It holds ids, and never a peer's words. */
export function wakeText(team: Team, agent: Handle, about: readonly string[], urgent: boolean): string {
  const references = about.length > 0 ? ` (${about.join(", ")})` : "";
  return team.agents.get(agent)?.hasToken
    ? `${agent}, you have ${urgent ? "urgent " : ""}mail in Watchbill${references}: read your inbox.`
    : `${agent}, you have ${urgent ? "an urgent" : "a"} message in the team's chat${references}: read the room.`;
}

/** Asks for another ring for the mail that is still unread, unless one is on its way. */
function remind(desk: Desk, due: Bell): Bell {
  const { records, now } = desk;
  const { id, runningSince, reminders = 0 } = due;
  const about = records.mail.list(mailOf.waking(id), MOST_REFERENCES).map(({ message }) => message);
  const bell = records.bells.put({ ...due, remindAt: undefined });
  if (runningSince !== undefined) {
    if (about.length === 0 && !bell.waiting) return records.bells.put({ ...bell, remindAt: now + LONG_RUN });
    const text = `It has been running since ${timeOf(desk, runningSince)} while mail waits, and no other starts until it ends. If it hangs, end it and set \`timeoutSeconds\`.`;
    desk.note(id, "wake.long-running", `its wake has not ended. ${text}`);
    showFailure(desk, bell, { ...bell.failure, count: 0, text });
    return records.bells.open(id) as Bell;
  }
  if (about.length === 0 || bell.waiting) return bell;
  const waiting = { about, urgent: records.mail.count(mailOf.urgent(id)) > 0, repeat: { at: now } };
  desk.note(id, "wake.repeated", `has not read ${about.join(", ")}, so it is due another wake`);
  return records.bells.put({ ...bell, waiting, reminders: reminders + 1 });
}

/** Rings for what is waiting, or says when that can be done. Every wake starts here, be it new, a retry or a reminder. */
export function soundBell(desk: Desk, before: Bell): void {
  const { records, team, now } = desk;
  const bell = before.remindAt !== undefined && before.remindAt <= now ? remind(desk, before) : before;
  const { id, waiting } = bell;
  if (!waiting) return;
  const { urgent, about, repeat } = waiting;
  const wait = (ringAt?: number): void => void records.bells.put({ ...bell, ringAt });
  const drop = (): void => void records.bells.put({ ...bell, waiting: undefined, ringAt: undefined });
  if (!isWakeNeeded(desk, bell, repeat !== undefined)) return drop();
  if (isPaused(desk, id) || bell.runningSince !== undefined) return wait();

  const rings = bell.rings.filter((at) => at > now - HOUR);
  const coveredUntil = (rings.at(-1) ?? Number.NEGATIVE_INFINITY) + team.rules.wakeCovers;
  if (!repeat && !bell.answered && now < coveredUntil && (bell.lastWasUrgent || !urgent)) {
    // An inbox shows whether the mail is still unread when the cover ends. A room does not.
    return team.agents.get(id)?.hasToken || bell.failure ? wait(coveredUntil) : drop();
  }
  const allowedAt = Math.max(budgetAllowsAt(desk, bell, waiting), repeat?.at ?? 0, bell.failure?.heldUntil ?? 0);
  if (allowedAt > now) return wait(allowedAt);

  records.bells.put({
    ...bell,
    rings: [...rings, now],
    answered: false,
    lastWasUrgent: urgent,
    waiting: undefined,
    ringAt: undefined,
    queuedAt: now,
    remindAt: nextReminderAt(desk, bell),
  });
  desk.send({
    kind: "wake",
    to: [id],
    about,
    text: [wakeText(team, id, about, urgent)],
    route: { via: "wake", agent: id, urgent, key: repeat?.key },
  });
}

export function wakesInLastHour({ records, now }: Desk, handle: Handle): number {
  return records.bells.open(handle)?.rings.filter((at) => at > now - HOUR).length ?? 0;
}
