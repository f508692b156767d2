import { Info } from "luxon";
import { DAY, MINUTE } from "./duration.ts";
import type { Instant } from "./instant.ts";

/** What a clock on the wall shows, as milliseconds since it showed 1970-01-01 00:00. Every day of it is 24 hours long. */
export type WallTime = number;

/** A zone's offsets on one UTC day. No zone changes twice in a day. */
interface DayOffsets {
  readonly before: number;
  readonly changeAt: Instant;
  readonly after: number;
}

const CACHED_ZONES = 64;
const CACHED_DAYS = 4096;
const zones = new Map<string, Map<number, DayOffsets>>();

/** The first instant after `from` with another offset, given that `to` has one. */
export function findOffsetChange(offset: (at: Instant) => number, from: Instant, to: Instant): Instant {
  const before = offset(from);
  let [low, high] = [from, to];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (offset(middle) === before) low = middle;
    else high = middle;
  }
  return high;
}

function measure(zone: string, start: Instant): DayOffsets {
  const rules = Info.normalizeZone(zone);
  const offset = (at: Instant): number => Math.round(rules.offset(at) * MINUTE);
  const [before, after] = [offset(start), offset(start + DAY)];
  return { before, after, changeAt: before === after ? start : findOffsetChange(offset, start, start + DAY) };
}

/** Milliseconds ahead of UTC, for an IANA zone or a fixed one such as "UTC+5:30". */
export function offsetAt(zone: string, at: Instant): number {
  let days = zones.get(zone);
  if (!days || days.size > CACHED_DAYS) {
    if (zones.size > CACHED_ZONES) zones.clear();
    days = new Map();
    zones.set(zone, days);
  }
  const day = Math.floor(at / DAY);
  let offsets = days.get(day);
  if (!offsets) {
    offsets = measure(zone, day * DAY);
    days.set(day, offsets);
  }
  return at < offsets.changeAt ? offsets.before : offsets.after;
}

export function wallTimeAt(zone: string, at: Instant): WallTime {
  return at + offsetAt(zone, at);
}

export function startOfDay(wall: WallTime): WallTime {
  return Math.floor(wall / DAY) * DAY;
}

/** 0 for Monday, to 6 for Sunday. */
export function weekdayOf(wall: WallTime): number {
  return (((Math.floor(wall / DAY) + 3) % 7) + 7) % 7;
}

/**
 * When the clocks show `wall`. A time that they skip moves on by the length of the gap. A time that they repeat is its
 * first occurrence, unless that is no later than `after`.
 */
export function instantAt(zone: string, wall: WallTime, after: Instant = Number.NEGATIVE_INFINITY): Instant {
  const byOld = wall - offsetAt(zone, wall - DAY);
  const byNew = wall - offsetAt(zone, wall + DAY);
  if (byOld === byNew || wallTimeAt(zone, byNew) !== wall) return byOld;
  return wallTimeAt(zone, byOld) === wall && byOld > after ? byOld : byNew;
}
