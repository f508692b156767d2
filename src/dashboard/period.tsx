import type { JSX } from "preact";
import { setParams, useAddress } from "./address.ts";
import { formatDate, formatTime } from "./time.tsx";

const PRESETS: Readonly<Record<string, string>> = {
  "24h": "Last 24 hours",
  "7d": "Last 7 days",
  "30d": "Last 30 days",
  "90d": "Last 90 days",
};
const DATE = /^\d{4}-\d\d-\d\d$/;

const isMoment = (end: string): boolean => /^\d{4}-\d\d-\d\dT/.test(end) && !Number.isNaN(Date.parse(end));
const dateOf = (end: string): string => (DATE.test(end) ? end : isMoment(end) ? formatDate(end) : "");

export const formatMoment = (at: string): string => `${formatTime(at, "day")} ${formatTime(at, "clock")}`;

/** The period in the address. `usual` stands in where the address has neither end. */
export function usePeriod(usual = ""): { since: string; until: string } {
  const { since = "", until = "" } = useAddress().params;
  return { since: since || (until ? "" : usual), until };
}

function DateBox({ label, end, value }: { label: string; end: string; value: string }): JSX.Element {
  return (
    <label class="date">
      {label}
      <input
        type="date"
        max="9999-12-31"
        value={dateOf(value)}
        onChange={({ currentTarget }) => setParams({ [end]: currentTarget.value })}
      />
    </label>
  );
}

/** Chooses the period in the address: a usual length, or two dates in the team's zone. */
export function PeriodPicker({ usual = "" }: { usual?: string }): JSX.Element {
  const { since, until } = usePeriod(usual);
  const isPreset = !until && (since === "" || Object.hasOwn(PRESETS, since));
  return (
    <>
      <select
        aria-label="Period"
        value={isPreset ? since : "other"}
        onChange={({ currentTarget }) => setParams({ since: currentTarget.value, until: "" })}
      >
        {!usual && <option value="">Any time</option>}
        {Object.entries(PRESETS).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
        {!isPreset && (
          <option value="other" disabled>
            {until || dateOf(since) ? "Chosen dates" : `Last ${since}`}
          </option>
        )}
      </select>
      <div class="dates">
        <DateBox label="From" end="since" value={since} />
        <DateBox label="To" end="until" value={until} />
      </div>
    </>
  );
}

/** Says the times of day at which a period starts and ends, where a link gave any. The date boxes cannot show them. */
export function ExactPeriod(): JSX.Element | null {
  const { since, until } = usePeriod();
  const ends = [isMoment(since) && `from ${formatMoment(since)}`, isMoment(until) && `to ${formatMoment(until)}`];
  return ends.some(Boolean) ? <p class="meta exact">Only {ends.filter(Boolean).join(" ")}</p> : null;
}
