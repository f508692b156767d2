import { IANAZone } from "luxon";
import { z } from "zod";
import { type DailyWindow, parseTimeOfDay } from "../../protocols/time/calendar.ts";
import { formatDuration, parseDuration } from "../../protocols/time/duration.ts";

const MINUTES_A_DAY = 24 * 60;

/** Text that `read` understands. */
function parsedText<Value>(error: string, read: (text: string) => Value | undefined): z.ZodType<Value, string> {
  return z.string({ error }).transform((text, context) => {
    const value = read(text.trim());
    if (value === undefined) context.addIssue({ code: "custom", message: error });
    return value ?? z.NEVER;
  });
}

export function duration(least: number, most: number): z.ZodType<number, string> {
  const range = `from ${formatDuration(least)} to ${formatDuration(most)}`;
  return parsedText(`must be a duration with its unit, such as 30m or 1h30m, ${range}`, (text) => {
    const ms = text === "0" ? 0 : parseDuration(text);
    return ms !== undefined && ms >= least && ms <= most ? ms : undefined;
  });
}

function minuteOfDay(text: string): number | undefined {
  const minutes = parseTimeOfDay(text);
  return Number.isInteger(minutes) ? minutes : undefined;
}

export const timeOfDay = parsedText('must be a time of day, such as "08:00"', (text) => {
  const minutes = minuteOfDay(text);
  return minutes === MINUTES_A_DAY ? 0 : minutes;
});

export const dailyWindow = parsedText<DailyWindow>('must be two different times, such as "23:00-07:00"', (text) => {
  const [from, to, ...more] = text.split(/[-–—]|\bto\b/).map(minuteOfDay);
  if (from === undefined || to === undefined || more.length > 0 || from % MINUTES_A_DAY === to) return undefined;
  return { from: from % MINUTES_A_DAY, to };
});

/** The runtime takes some abbreviations, but not as people mean them: its BST is Bangladesh, and its EST has no summer. */
const ABBREVIATION = /^(?!GMT|[CEW]ET)[a-z]{2}T$|^[+-]/i;

export const timezone = parsedText("must be an IANA time zone, such as Europe/London or America/New_York", (name) => {
  if (name === "UTC") return name;
  if (ABBREVIATION.test(name) || !IANAZone.isValidZone(name)) return undefined;
  const official = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  return official.toLowerCase() === name.toLowerCase() ? official : name;
});

export const webUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });

export const baseUrl = webUrl
  .refine((url) => !/[?#]|\/\/[^/]*@/.test(url), "must have no password, query or fragment")
  .transform((url) => url.replace(/\/+$/, ""));

export const nonEmptyText = z.string().trim().min(1);

const splitAtCommas = (line: string): string[] => line.split(",").flatMap((item) => item.trim() || []);

/** A list, or its items on one line with commas between. */
export const textList = z.union([z.array(nonEmptyText), z.string().transform(splitAtCommas)], {
  error: "must be a list, such as [a, b]",
});

/** This machine's time zone, or UTC where it has none that a config can name. */
export const localZone = (): string =>
  timezone.safeParse(Intl.DateTimeFormat().resolvedOptions().timeZone).data ?? "UTC";
