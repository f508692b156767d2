import assert from "node:assert/strict";

/** By nearest rank. */
export function percentile(samples: readonly number[], rank: number): number {
  const value = samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * rank) / 100) - 1];
  assert(value !== undefined, "nothing was measured");
  return value;
}

export const median = (samples: readonly number[]): number => percentile(samples, 50);

/** The median of each round's own ratio, so that a slow spell of the machine cancels out. */
export function ratio(over: readonly number[], under: readonly number[]): number {
  return median(over.map((value, round) => value / (under[round] as number)));
}

/** The least-squares change from one sample to the next. */
export function slope(samples: readonly number[]): number {
  const middle = (samples.length - 1) / 2;
  const sum = (term: (value: number, offset: number) => number): number =>
    samples.reduce((total, value, index) => total + term(value, index - middle), 0);
  return sum((value, offset) => value * offset) / sum((_, offset) => offset * offset);
}
