import { DAY, MINUTE } from "./duration.ts";
import type { Instant } from "./instant.ts";
import { findOffsetChange, instantAt, offsetAt, startOfDay, wallTimeAt, weekdayOf } from "./zone.ts";

const WEEKDAYS = "Mon Tue Wed Thu Fri Sat Sun".split(" ");
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** The first such local time strictly after `after`. Stepping from one result to the next gives one a day. */
export function nextTimeOfDay(zone: string, after: Instant, minutes: number): Instant {
  const wall = wallTimeAt(zone, after);
  const today = startOfDay(wall) + minutes * MINUTE;
  return instantAt(zone, today > wall ? today : today + DAY, after);
}

export function nextMidnight(zone: string, after: Instant): Instant {
  return nextTimeOfDay(zone, after, 0);
}

/**
 * The first slot strictly after `after`. Slots are wall-clock multiples of `everyMs` from local midnight. Where the
 * clocks change by a whole number of slots, the beat goes on evenly. Otherwise a slot at a repeated time falls once,
 * and one at a skipped time falls as the clocks change.
 */
export function nextSlot(zone: string, after: Instant, everyMs: number): Instant {
  const offset = offsetAt(zone, after);
  const midnight = startOfDay(after + offset);
  const passed = Math.floor((after + offset - midnight) / everyMs);
  const slot = midnight + Math.min((passed + 1) * everyMs, DAY);
  const onBeat = slot - offset;
  const shift = offsetAt(zone, onBeat) - offset;
  if (shift !== 0 && shift % everyMs === 0) return onBeat;
  const first = instantAt(zone, slot);
  if (shift === 0) return (onBeat - first) % everyMs === 0 ? onBeat : nextSlot(zone, onBeat, everyMs);
  return wallTimeAt(zone, first) === slot ? first : findOffsetChange((at) => offsetAt(zone, at), after, onBeat);
}

/** A window holds its start and not its end. */
export function isInWindow(zone: string, at: Instant, { from, to }: DailyWindow): boolean {
  const wall = wallTimeAt(zone, at);
  const minutes = (wall - startOfDay(wall)) / MINUTE;
  return from <= to ? minutes >= from && minutes < to : minutes >= from || minutes < to;
}

function twoDigits(value: number): string {
  return value < 10 ? `0${value}` : `${value}`;
}

/** "17:00" on the same local day as `now`, "Tue 17:00" within six days of it, else, or with no `now`, "9 Mar 17:00". */
export function formatTime(zone: string, at: Instant, now?: Instant): string {
  const wall = wallTimeAt(zone, at);
  const minutes = Math.floor((wall - startOfDay(wall)) / MINUTE);
  const time = `${twoDigits(Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}`;
  const days = now === undefined ? Infinity : Math.abs(startOfDay(wall) - startOfDay(wallTimeAt(zone, now))) / DAY;
  if (days === 0) return time;
  if (days <= 6) return `${WEEKDAYS[weekdayOf(wall)]} ${time}`;
  const date = new Date(wall);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${time}`;
}

/** Minutes after local midnight. The window wraps past midnight where `to` is less than `from`. */
export interface DailyWindow {
  readonly from: number;
  readonly to: number;
}

const TIME = /^(\d{1,2})(?:[:.h]?(\d\d)(?::(\d\d))?)?\s?(?:([ap])\.?m\.?)?$/i;

/** Minutes after midnight, up to 24:00, where the whole text is a time such as "17:00" or "5:30 pm". A bare hour is not. */
export function parseTimeOfDay(text: string): number | undefined {
  const [, hours, minutes, seconds = "0", half] = TIME.exec(text.trim()) ?? [];
  if (hours === undefined || (minutes === undefined && !half)) return undefined;
  const [hour, minute, second] = [Number(hours), Number(minutes ?? 0), Number(seconds)];
  if (minute > 59 || second > 59) return undefined;
  const afternoon = half?.toLowerCase() === "p";
  // "17:00 pm" is redundant, but "17:00 am" contradicts itself.
  if (half && hour > 12 && !afternoon) return undefined;
  const total = (half && hour <= 12 ? (hour % 12) + (afternoon ? 12 : 0) : hour) * 60 + minute + second / 60;
  return total <= 24 * 60 ? total : undefined;
}
