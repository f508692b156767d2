import { strict } from "chrono-node/en";
import { DAY } from "./duration.ts";
import { type WallTime, weekdayOf } from "./zone.ts";

/** The start of a day. One named only by its weekday comes round again, if the time of day is past. */
export interface NamedDay {
  readonly day: WallTime;
  readonly weekly?: boolean;
}

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const FRIDAY = 4;
const WEEKDAY =
  /\b(next )?(mon(?:day)?|tue(?:s|sday)?|wed(?:s|nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)\b/g;
const YEAR_FIRST = /\b(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b/g;
const YEAR_LAST = /(?<![\w/.-])(?!24\/7(?!\/))(\d\d?)(?:[-/.](\d\d?)[-/.](\d{4})|\/(\d\d?)(?:\/(\d\d))?)(?![\w/])/g;
const MONTH =
  /(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?)(?![a-z])/;
const BESIDE_MONTH = new RegExp(String.raw`\d(?:st|nd|rd|th)?(?: of)?[ .-]*${MONTH.source}|${MONTH.source}[ .-]*\d`);
const ORDINAL = /\b(\d\d?)(?:st|nd|rd|th)(?=$|[,.;)]| (?:¤|at|by|eod|cob))/;
/** chrono works in the host's zone, so it gets a fixed reference and only its day, month and year are taken. */
const REFERENCE = new Date(Date.UTC(2028, 5, 15, 12));
/** A date without a year that is at most this far back is a deadline just missed, not one next year. */
const JUST_PAST = 30 * DAY;

/** NaN for a date that does not exist. */
function dateOf(today: WallTime, year: number | undefined, month: number, day: number): WallTime {
  const thisYear = new Date(today).getUTCFullYear();
  const dates = (year === undefined ? [thisYear - 1, thisYear, thisYear + 1] : [year])
    .map((each) => new Date(Date.UTC(each, month - 1, day)))
    .filter((date) => date.getUTCMonth() === month - 1 && date.getUTCDate() === day)
    .map((date) => date.getTime());
  return dates.find((date) => year !== undefined || date >= today - JUST_PAST) ?? Number.NaN;
}

/** Every calendar date in the text; NaN for one that is impossible or could be read either way round. */
function datesIn(text: string, today: WallTime): WallTime[] {
  if (!/\d/.test(text)) return [];
  const dates = [...text.matchAll(YEAR_FIRST)].map(([, y, m, d]) => dateOf(today, Number(y), Number(m), Number(d)));
  for (const [, first, second, year, slashed, shortYear] of text.matchAll(YEAR_LAST)) {
    const [a, b] = [Number(first), Number(second ?? slashed)];
    const fullYear = year ? Number(year) : shortYear ? 2000 + Number(shortYear) : undefined;
    dates.push(a !== b && a <= 12 && b <= 12 ? Number.NaN : dateOf(today, fullYear, Math.min(a, b), Math.max(a, b)));
  }
  if (dates.length > 0) return dates;
  if (BESIDE_MONTH.test(text)) return speltDatesIn(text, today);
  const ordinal = Number(ORDINAL.exec(text)?.[1]);
  const now = new Date(today);
  const month = (now.getUTCMonth() + (ordinal < now.getUTCDate() ? 1 : 0)) % 12;
  return ordinal ? [dateOf(today, undefined, month + 1, ordinal)] : [];
}

function speltDatesIn(text: string, today: WallTime): WallTime[] {
  const dates = strict.parse(text, REFERENCE).flatMap(({ start, end }) => {
    const date = end ?? start;
    if (!date.isCertain("day") || !date.isCertain("month")) return [];
    const year = date.isCertain("year") ? Number(date.get("year")) : undefined;
    return [dateOf(today, year, Number(date.get("month")), Number(date.get("day")))];
  });
  return dates.length > 0 ? dates : [Number.NaN];
}

function workingDaysOn(today: WallTime, count: number): WallTime {
  let day = today;
  for (let left = count; left > 0; left -= weekdayOf(day) <= FRIDAY ? 1 : 0) day += DAY;
  return day;
}

function relativeDays(text: string, today: WallTime): NamedDay[] {
  const monday = today - weekdayOf(today) * DAY;
  const nextWeek = /\bnext week\b/.test(text);
  const days: NamedDay[] = [...text.matchAll(WEEKDAY)].map(([, next, name = ""]) => {
    const day = monday + WEEKDAYS.indexOf(name.slice(0, 3)) * DAY;
    if (next || nextWeek) return { day: day + 7 * DAY };
    return { day: day < today ? day + 7 * DAY : day, weekly: true };
  });
  if (/\b(?:today|tonight|this (?:morning|afternoon|evening))\b/.test(text)) days.push({ day: today });
  const tomorrow = /\b(day after )?(?:tomorrow|tmrw?)\b/.exec(text);
  if (tomorrow) days.push({ day: today + (tomorrow[1] ? 2 : 1) * DAY });
  if (days.length > 0) return days;

  const working = /\b(\d\d?|next) (?:business|working) days?\b/.exec(text);
  if (working) return [{ day: workingDaysOn(today, working[1] === "next" ? 1 : Number(working[1])) }];
  if (nextWeek) return [{ day: monday + (7 + FRIDAY) * DAY }];
  if (/\b(?:eow|this week|end of (?:the )?week)\b/.test(text)) {
    return [{ day: monday + (weekdayOf(today) > FRIDAY ? 6 : FRIDAY) * DAY }];
  }
  const month = /\b(?:eom|this month|end of (?:the |(next) )?month)\b/.exec(text);
  const date = new Date(today);
  if (!month && /\bnext (?:month|quarter|year|sprint)\b/.test(text)) return [{ day: Number.NaN }];
  return month ? [{ day: Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + (month[1] ? 2 : 1), 0) }] : [];
}

/** The day that a lower-case text names, once its times of day are taken out. A date outranks a weekday beside it. */
export function findNamedDay(text: string, today: WallTime): NamedDay | "ambiguous" | undefined {
  const dates = datesIn(text, today);
  const days = dates.length > 0 ? dates.map((day) => ({ day })) : relativeDays(text, today);
  // NaN differs even from itself.
  return days.some(({ day }) => day !== days[0]?.day) ? "ambiguous" : days.at(-1);
}
