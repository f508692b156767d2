import type { JSX } from "preact";
import { DAY, formatDuration, MINUTE, SECOND } from "../../protocols/time/duration.ts";
import { Observable, useObservable } from "./observable.ts";

const SOON = 15 * MINUTE;

/** The server's time, to the second, since this device's clock may be wrong. */
const now = new Observable(Date.now());
let ahead = 0;
let zone = "UTC";
const formats = new Map<string, Intl.DateTimeFormat>();

setInterval(() => now.set(Date.now() + ahead), 1000);

export function syncServerTime(serverTime: string, timezone: string): void {
  const drift = Date.parse(serverTime) - Date.now();
  // Smaller differences are the network's, and would make countdowns stutter.
  if (Math.abs(drift - ahead) > 1500) {
    ahead = drift;
    now.set(Date.now() + ahead);
  }
  zone = timezone;
}

const STYLES = {
  clock: { timeStyle: "short" },
  day: { day: "numeric", month: "short" },
  whole: { dateStyle: "full", timeStyle: "long" },
} as const;

/** A time in the team's zone. */
export function formatTime(at: string | number, style: keyof typeof STYLES): string {
  const format = formats.get(zone + style) ?? new Intl.DateTimeFormat("en-GB", { ...STYLES[style], timeZone: zone });
  formats.set(zone + style, format);
  return format.format(new Date(at));
}

/** The date in the team's zone, as a date box takes it. */
export const formatDate = (at: string): string => new Date(at).toLocaleDateString("sv-SE", { timeZone: zone });

function TimeLabel({ at, children, tone }: { at: string; children: string; tone?: string | undefined }): JSX.Element {
  return (
    <time dateTime={at} title={formatTime(at, "whole")} class={tone}>
      {children}
    </time>
  );
}

/** The time of day, with the date unless it is today. */
export function Timestamp({ at }: { at: string }): JSX.Element {
  const today =
    formatTime(at, "day") === formatTime(now.value, "day") && Math.abs(Date.parse(at) - now.value) < 2 * DAY;
  return <TimeLabel at={at}>{`${today ? "" : `${formatTime(at, "day")} `}${formatTime(at, "clock")}`}</TimeLabel>;
}

/** Seconds are shown only while they matter, so that the page stays still. */
export const formatSpan = (ms: number, secondsBelow = MINUTE): string =>
  formatDuration(ms - (ms % (ms < secondsBelow ? SECOND : MINUTE)));

export function Ago({ at }: { at: string }): JSX.Element {
  const ms = useObservable(now) - Date.parse(at);
  return <TimeLabel at={at}>{ms < MINUTE ? "just now" : `${formatSpan(ms)} ago`}</TimeLabel>;
}

export function Countdown({ to }: { to: string }): JSX.Element {
  const left = Date.parse(to) - useObservable(now);
  return (
    <TimeLabel at={to} tone={left < 0 ? "bad" : left < SOON ? "warn" : undefined}>
      {left < 0 ? `${formatSpan(-left)} late` : `${formatSpan(left, SOON)} left`}
    </TimeLabel>
  );
}
