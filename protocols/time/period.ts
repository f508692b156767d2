import { DateTime } from "luxon";
import { DAY, HOUR, parseDuration } from "./duration.ts";
import type { Instant } from "./instant.ts";
import { instantAt, startOfDay, wallTimeAt } from "./zone.ts";

const MOST_HOURS = 48;
const MOST_PARTS = 45;
const DATE = /^\d{4}-\d\d-\d\d$/;
/** A query turns the plus of an offset into a space. */
const DATE_AND_TIME = /^(\d{4}-\d\d-\d\d)[T ](\S+)(?: (\d\d(?::?\d\d)?))?$/i;

/** It holds `since`, and not `until`. */
export interface Period {
  readonly since: Instant;
  readonly until: Instant;
}

export const isInPeriod = (at: Instant, { since, until }: Period): boolean => at >= since && at < until;

/**
 * One end of a period: a time ago such as `36h`, a date, or a date and time. Without an offset it is in the zone. A date
 * stands for its whole day, so it is the day's start for `since` and its end for `until`.
 */
export function parsePeriodEnd(text: string, end: keyof Period, now: Instant, zone: string): Instant | undefined {
  const ago = parseDuration(text);
  if (ago !== undefined) return Math.max(0, now - ago);
  const [, date, time, offset] = DATE_AND_TIME.exec(text) ?? [];
  const iso = DATE.test(text) ? text : date && `${date}T${time}${offset ? `+${offset}` : ""}`;
  const parsed = iso ? DateTime.fromISO(iso, { zone }) : undefined;
  if (!parsed?.isValid) return undefined;
  return Math.max(0, (end === "until" && !date ? parsed.plus({ days: 1 }).startOf("day") : parsed).toMillis());
}

/** Where each part of a trend starts: at `since`, and then at local hours, at local days, or at every so many days. */
export function splitPeriod(zone: string, { since, until }: Period): Instant[] {
  const starts = [since];
  const wall = wallTimeAt(zone, since);
  const days = Math.ceil((until - since) / DAY / MOST_PARTS);
  const startOf = (part: number): Instant =>
    until - since <= MOST_HOURS * HOUR
      ? since - (wall % HOUR) + part * HOUR
      : instantAt(zone, startOfDay(wall) + part * days * DAY);
  for (let part = 1; until > since && startOf(part) < until; part++) starts.push(startOf(part));
  return starts;
}
