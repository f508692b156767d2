import { MINUTE, SECOND } from "./duration.ts";

/** Milliseconds since the Unix epoch. */
export type Instant = number;

const MOST_MINUTES = 256;
/** The start of the text for each minute lately asked for, since `toISOString` is slow and times come in runs. */
const minutes = new Map<number, string>();

export function toIso(at: Instant): string {
  const whole = Math.trunc(at);
  const minute = Math.floor(whole / MINUTE);
  let start = minutes.get(minute);
  if (start === undefined) {
    if (minutes.size >= MOST_MINUTES) minutes.clear();
    start = new Date(whole).toISOString().slice(0, -"00.000Z".length);
    minutes.set(minute, start);
  }
  const rest = String(100 * SECOND + whole - minute * MINUTE);
  return `${start}${rest.slice(1, 3)}.${rest.slice(3)}Z`;
}

export const toIsoOrNull = (at: Instant | null | undefined): string | null =>
  typeof at === "number" ? toIso(at) : null;
