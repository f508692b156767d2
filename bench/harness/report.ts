import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";
import { percentile } from "./statistics.ts";

export interface Goal {
  readonly goal: string;
  readonly met: boolean;
}

export interface Row extends Partial<Goal> {
  readonly work: string;
  readonly figure: string;
}

/** Three significant digits, or every digit of a larger number. */
export function number(value: number): string {
  return value.toLocaleString("en", value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

export const ms = (value: number): string => `${number(value)} ms`;
export const mb = (value: number): string => `${number(value)} MB`;
export const times = (value: number): string => `${value.toFixed(2)}x`;
export const perSecond = (value: number): string => `${number(value)}/s`;

export const spread = (samples: readonly number[]): string =>
  `p50 ${ms(percentile(samples, 50))}, p99 ${ms(percentile(samples, 99))}`;

type Unit = (value: number) => string;

export function atLeast(value: number, limit: number, unit: Unit): Goal {
  return { goal: `at least ${unit(limit)}`, met: value >= limit };
}

export function atMost(value: number, limit: number, unit: Unit): Goal {
  return { goal: `at most ${unit(limit)}`, met: value <= limit };
}

export function p99Under(samples: readonly number[], limit: number): Goal {
  return { goal: `p99 under ${ms(limit)}`, met: percentile(samples, 99) < limit };
}

export function heading(words: readonly string[]): string {
  const command = ["npm run bench", ...(words.length > 0 ? ["--", ...words] : [])].join(" ");
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  const load = `The load average was ${loadavg()[0]?.toFixed(1)} at the start`;
  return `\`${command}\` on ${hardware}, ${type()}, Node ${process.versions.node}. ${load}.`;
}

export function table(rows: readonly Row[]): string {
  const lines = rows.map(({ work, figure, goal = "", met }) => [work, figure, goal, goal && (met ? "yes" : "**no**")]);
  return [["Work", "Figure", "Goal", "Met"], ["---", "---", "---", "---"], ...lines]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}
