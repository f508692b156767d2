import { createHash } from "node:crypto";
import { VirtualClock } from "../fakes/virtual-clock.ts";

export const SECOND = 1000;

/** The time and the luck of one run. Everything that happens in it follows from the seed. */
export class SeededRandom {
  readonly clock: VirtualClock;
  /** Faults happen only while this is set. */
  stormy = true;
  /** Tells what happened, when a seed is replayed. */
  readonly trace: (what: string) => void;

  constructor(seed: number, print?: (line: string) => void) {
    // Neighbouring seeds would otherwise open with nearly the same draws.
    const digest = createHash("sha256").update(String(seed)).digest();
    const start = Date.parse("2027-03-01T00:00:00Z") + (digest.readUInt32BE(4) % 86_400) * SECOND;
    this.clock = new VirtualClock({ seed: (digest.readUInt32BE(0) % 2_147_483_646) + 1, start });
    this.trace = (what) => print?.(`${(this.clock.elapsed() / SECOND).toFixed(3).padStart(8)} ${what}`);
  }

  odds(probability: number) {
    return this.clock.random() < probability;
  }

  /** Whether a fault of this probability happens now. */
  strikes(probability: number) {
    return this.stormy && this.odds(probability);
  }

  /** A whole number, with both ends included. */
  between(least: number, most: number) {
    return least + Math.floor(this.clock.random() * (most - least + 1));
  }

  pick<T>(items: readonly T[]) {
    return items[this.between(0, items.length - 1)];
  }

  /** How often a kind of fault strikes in this run. Leaving kinds out lets the others reach deeper. */
  rate(most: number) {
    return this.pick([0, most / 5, most]);
  }
}
