import type { JSX } from "preact";
import { DAY, formatDuration, MINUTE, SECOND } from "../../protocols/time/duration.ts";
import { Shared, useShared } from "./shared.ts";

const SOON = 15 * MINUTE;

/** The server's time, to the second, since this device's clock may be wrong. */
const now = new Shared(Date.now());
let ahead = 0;
let zone = "UTC";
const formats = new Map<string, Intl.DateTimeFormat>();

setInterval(() => now.set(Date.now() + ahead), 1000);

export function keepTime(serverTime: string, timezone: string): void {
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
export function spell(at: string | number, style: keyof typeof STYLES): string {
  const format = formats.get(zone + style) ?? new Intl.DateTimeFormat("en-GB", { ...STYLES[style], timeZone: zone });
  formats.set(zone + style, format);
  return format.format(new Date(at));
}

function Stamp({ at, children, tone }: { at: string; children: string; tone?: string | undefined }): JSX.Element {
  return (
    <time dateTime={at} title={spell(at, "whole")} class={tone}>
      {children}
    </time>
  );
}

/** The time of day, with the date unless it is today. */
export function When({ at }: { at: string }): JSX.Element {
  const today = spell(at, "day") === spell(now.value, "day") && Math.abs(Date.parse(at) - now.value) < 2 * DAY;
  return <Stamp at={at}>{`${today ? "" : `${spell(at, "day")} `}${spell(at, "clock")}`}</Stamp>;
}

/** Seconds are shown only while they matter, so that the page stays still. */
export const span = (ms: number, secondsBelow = MINUTE): string =>
  formatDuration(ms - (ms % (ms < secondsBelow ? SECOND : MINUTE)));

export function Ago({ at }: { at: string }): JSX.Element {
  const ms = useShared(now) - Date.parse(at);
  return <Stamp at={at}>{ms < MINUTE ? "just now" : `${span(ms)} ago`}</Stamp>;
}

export function Countdown({ to }: { to: string }): JSX.Element {
  const left = Date.parse(to) - useShared(now);
  return (
    <Stamp at={to} tone={left < 0 ? "bad" : left < SOON ? "warn" : undefined}>
      {left < 0 ? `${span(-left)} late` : `${span(left, SOON)} left`}
    </Stamp>
  );
}
