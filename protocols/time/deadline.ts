import { IANAZone } from "luxon";
import { nextMidnight, nextTimeOfDay, parseTimeOfDay } from "./calendar.ts";
import { DAY, findDuration, MINUTE, parseDuration } from "./duration.ts";
import type { Instant } from "./instant.ts";
import { findNamedDay } from "./named-day.ts";
import { withDayInEnglish } from "./translated-days.ts";
import { instantAt, startOfDay, wallTimeAt } from "./zone.ts";

const READ_CHARACTERS = 240;
const FURTHEST = 3660 * DAY;
const NOON = 12 * 60;
const END_OF_DAY = 24 * 60;

const ISO = /\b(\d{4}-\d\d-\d\d)t(\d\d:\d\d(?::\d\d)?)(?:[.,]\d+)?/g;
const IANA = /\b(?:africa|america|antarctica|asia|atlantic|australia|europe|indian|pacific|etc|us)(?:\/[\w+-]+){1,2}/;
/** A minus after "17:00" is an offset only after seconds or a full date: "15:00-17:00" is a range. */
const OFFSET =
  /(?:\b(?:utc|gmt) ?|(?<=:\d\d) ?(?=\+|-\d{4})|(?<=:\d\d:\d\d|-\d\d \d\d:\d\d) ?)([+-])(\d\d?)(?::?(\d\d))?\b/;
/** American names stand for the place, since people write "EST" all year. "IST" has three meanings, and is left out. */
const ZONE_NAMES: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries({
    UTC: "utc gmt z zulu",
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific",
    "Europe/London": "bst london uk",
    "Europe/Berlin": "cet cest",
    "Europe/Athens": "eet eest",
    "Europe/Moscow": "msk",
    "Asia/Singapore": "sgt hkt",
    "Asia/Tokyo": "jst kst",
    "Australia/Sydney": "aest aedt",
    "Pacific/Auckland": "nzst nzdt",
  }).flatMap(([zone, names]) => names.split(" ").map((name) => [name, zone])),
);
const ZONE_NAME = new RegExp(
  String.raw`(?:(?<=\d|[ap]\.?m\.?|noon|night|day|eod|cob) ?\(?|\b(?=utc))(${Object.keys(ZONE_NAMES).join("|")}|ist)\b`,
);
const IST_ZONES = /Kolkata|Calcutta|Dublin|Jerusalem/;

const CLOCK =
  /(?<![\w:./])(?:\d\d?(?:[:.]?\d\d(?::\d\d)?)? ?[ap]\.?m\b|\d\d?:\d\d(?::\d\d)?(?!\d)|\d\dh\d\d\b|[012]\d[0-5]0(?= ?(?:hrs|§)))/g;
const RANGE = /¤ ?(?:-|–|to|and|until) ?¤/;
const BARE_HOUR = /\b(?:at|by|before) (\d\d?)(?: ?o'?clock)?(?=$|[,;)]|\.(?!\d)| (?:§|on|in the|to|this|sharp))/;
const LATER_HALF = /\b(?:afternoon|evening|tonight|night)\b/;
/** A part of the day is due at its end. */
const NAMED_TIMES: readonly (readonly [RegExp, number])[] = [
  [/\b(?:cob|eob|(?:close|end) of (?:business|play)|end of (?:the )?work(?:ing)? ?day)\b/, 17 * 60],
  [/\b(?:first thing|start of (?:the )?(?:day|business))\b/, 9 * 60],
  [/\b(?:noon|midday|lunch(?:time)?|morning)\b/, 12 * 60],
  [/\bafternoon\b/, 18 * 60],
  [/\b(?:eod|midnight|evening|end[ -]of[ -](?:the )?day)\b/, END_OF_DAY],
];
const ASIDE = /\([^)]*\)?|(?:[;—]| [-–] (?!\d)| because | since ).*/;
const SPAN_OPENS = /^|\b(?:in|within|next|under) /g;
/** Words that make a time something other than a deadline. */
const NOT_A_DEADLINE =
  /\b(?:yesterday|ago|last (?:night|week|(?:mon|tues|wednes|thurs|fri|satur|sun)day)|not (?:before|until|today|tonight|tomorrow|this)|no (?:earlier|sooner)|(?<!day )after (?:\d|noon|lunch|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day))/;

/** Finds the zone that the text names, and puts "§" in its place. Undefined for a name that means no one zone. */
function takeZone(text: string, home: string): { zone: string; rest: string } | undefined {
  const found = IANA.exec(text) ?? OFFSET.exec(text) ?? ZONE_NAME.exec(text);
  if (!found) return { zone: home, rest: text };
  const [whole, name, hours, minutes = "00"] = found;
  const rest = `${text.slice(0, found.index)} § ${text.slice(found.index + whole.length)}`.replace(/ +/g, " ");
  if (name === undefined) return IANAZone.isValidZone(whole) ? { zone: whole, rest } : undefined;
  if (hours !== undefined) return Number(hours) <= 14 ? { zone: `UTC${name}${hours}:${minutes}`, rest } : undefined;
  const local = (name === "ist" && IST_ZONES.test(home)) || (name === "cst" && /Shanghai|Taipei/.test(home));
  const zone = local ? home : ZONE_NAMES[name];
  return zone === undefined ? undefined : { zone, rest };
}

/** Finds the time of day, and puts "¤" in its place. NaN for an impossible time, or for several. */
function takeTime(text: string): { minutes: number | undefined; rest: string } {
  const times: number[] = [];
  const laterHalf = LATER_HALF.test(text);
  // "Tonight at 2" is in the small hours.
  const earliest = text.includes("night") ? 5 * 60 : 60;
  const inHalf = (minutes: number): number =>
    laterHalf && minutes >= earliest && minutes <= NOON ? minutes + NOON : minutes;
  const rest = text.replace(CLOCK, (clock) => {
    const minutes = parseTimeOfDay(clock) ?? Number.NaN;
    times.push(clock.endsWith("m") ? minutes : inHalf(minutes));
    return "¤";
  });
  if (times.length === 2 && RANGE.test(rest)) return { minutes: times[1], rest };
  if (times.length > 0) return { minutes: times.every((each) => each === times[0]) ? times[0] : Number.NaN, rest };
  const bare = BARE_HOUR.exec(text);
  if (!bare) return { minutes: NAMED_TIMES.find(([words]) => words.test(text))?.[1], rest };
  // "At 9" is the morning and "by 5" the afternoon, as in a working day.
  const afternoon = /^[1-7]$/.test(bare[1] ?? "") && !laterHalf && !text.includes("morning");
  const minutes = inHalf(Number(bare[1]) * 60) + (afternoon ? NOON : 0);
  return { minutes: minutes <= END_OF_DAY ? minutes : Number.NaN, rest: text.replace(BARE_HOUR, "¤") };
}

/** A span that counts from the message: "45m", "within 2 hours", but not "2 hours after the build". */
function spanIn(text: string): number | undefined {
  for (const opening of text.matchAll(SPAN_OPENS)) {
    const tail = text.slice(opening.index + opening[0].length);
    const span = findDuration(tail);
    if (!span || (span.rest !== "" && tail.startsWith(span.rest.split(" ", 1)[0] ?? ""))) continue;
    return /^(?:after|before|of|from (?!now))/.test(span.rest) ? undefined : span.ms;
  }
  return undefined;
}

function readProse(text: string, at: Instant, home: string): Instant | undefined {
  const zoned = NOT_A_DEADLINE.test(text) ? undefined : takeZone(text, home);
  if (!zoned) return undefined;
  const { zone } = zoned;
  const { minutes, rest } = takeTime(zoned.rest);
  const today = startOfDay(wallTimeAt(zone, at));
  const named = findNamedDay(rest, today);
  if (named === "ambiguous" || Number.isNaN(minutes)) return undefined;
  const span = spanIn(rest);
  if (minutes === undefined && span !== undefined && (!named || named.day === today)) return at + span;
  const day = named?.day ?? (span !== undefined && span % DAY === 0 ? today + span : undefined);
  if (day === undefined) return minutes === undefined ? undefined : nextTimeOfDay(zone, at, minutes % END_OF_DAY);
  const wall = day + Math.round((minutes ?? END_OF_DAY) * MINUTE);
  const due = instantAt(zone, wall, at);
  const smallHours = rest.includes("tonight") && minutes !== undefined && minutes < 6 * 60;
  return due <= at && (named?.weekly || smallHours) ? instantAt(zone, wall + (smallHours ? 1 : 7) * DAY) : due;
}

function read(text: string, at: Instant, zone: string): Instant | undefined {
  if (text === "EOD") return nextMidnight(zone, at);
  // Without a colon or "pm", "2027" and "1.30" are not plainly times.
  const minutes = /[:m]/i.test(text) ? parseTimeOfDay(text) : undefined;
  if (minutes !== undefined) return nextTimeOfDay(zone, at, minutes % END_OF_DAY);
  const span = /^(?:\d\dh\d\d|\d{4} ?hrs)$/i.test(text) ? undefined : parseDuration(text.replace(/^(?:with)?in /, ""));
  if (span !== undefined) return at + span;
  const written = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[*`§¤]|\b_+|_+\b/g, "")
    .replace(/\s+/g, " ")
    .replace(ISO, "$1 $2")
    .replace(/\b(?:the )?next hour\b|(?<=within )the hour\b/, "in 1h")
    .trim();
  const prose = withDayInEnglish(written);
  if (prose === null) return undefined;
  // The aside in "17:00 (the cert expires Friday)" is not about the deadline. That in "Friday (by 5pm)" is.
  const aside = ASIDE.exec(prose);
  if (!aside) return readProse(prose, at, zone);
  const main = prose.replace(ASIDE, " ").trim();
  const [first, second] = aside[0].trim().split(" ").length > 2 && !/\d/.test(aside[0]) ? [main, prose] : [prose, main];
  return readProse(first, at, zone) ?? readProse(second, at, zone);
}

function readStart(text: string, at: Instant, zone: string): Instant | undefined {
  const head = text.length > READ_CHARACTERS ? text.slice(0, READ_CHARACTERS).replace(/\S*$/, "") : text;
  return read(head.trim(), at, zone);
}

/** Whether a deadline names a moment before `at`. */
export function isDeadlinePast(text: string, at: Instant, zone: string): boolean {
  return (readStart(text, at, zone) ?? at) < at;
}

/**
 * The moment that a deadline names, read in `zone` from the time `at`. A day alone means its end, and a time of day
 * alone the next one. Undefined where unreadable, ambiguous or already past, since nobody could meet it.
 */
export function parseDeadline(text: string, at: Instant, zone: string): Instant | undefined {
  const due = readStart(text, at, zone);
  return due !== undefined && due >= at && due - at <= FURTHEST ? Math.round(due) : undefined;
}
