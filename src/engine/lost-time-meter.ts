import type { Clock } from "../system/clock.ts";

/** A smaller difference is put down to rounding and to a busy machine. */
const TOLERANCE_MS = 1000;

/**
 * Measures the time on the wall clock that Watchbill did not live through. A step forward, or a machine's sleep, moves the
 * wall clock more than the monotonic one. A freeze makes a reading come later than was announced.
 */
export class LostTimeMeter {
  readonly #clock: Clock;
  #last: { readonly now: number; readonly elapsed: number } | undefined;
  #nextWithinMs = Number.POSITIVE_INFINITY;
  #lostMs = 0;
  /** Credited by batches that are not committed yet. */
  #takenMs = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Reads both clocks, and gives the milliseconds that are lost and not yet credited. */
  read(nextWithinMs: number): number {
    if (this.#clock.isScripted) return 0;
    const reading = { now: this.#clock.now(), elapsed: this.#clock.elapsed() };
    const last = this.#last ?? reading;
    const passed = reading.elapsed - last.elapsed;
    const step = reading.now - last.now - passed;
    // When the freeze began is not known, so all the time since the last reading counts.
    const frozen = passed > this.#nextWithinMs + TOLERANCE_MS ? passed : 0;
    this.#lostMs = Math.max(0, Math.round(this.#lostMs + frozen + (Math.abs(step) > TOLERANCE_MS ? step : 0)));
    this.#last = reading;
    this.#nextWithinMs = nextWithinMs;
    return this.#lostMs;
  }

  /** As `read`, for a batch that credits what it is given. */
  take(nextWithinMs: number): number {
    const lost = this.read(nextWithinMs);
    this.#takenMs += lost;
    this.#lostMs = 0;
    return lost;
  }

  recordCommitted(ms: number): void {
    this.#takenMs = Math.max(0, this.#takenMs - ms);
  }

  /** Call when a term ends. The next one credits what was not committed. The time between them is downtime, not a freeze. */
  pause(): void {
    this.#lostMs = this.read(Number.POSITIVE_INFINITY) + this.#takenMs;
    this.#takenMs = 0;
  }

  /** Call when another node leads, since this node's clock then decides nothing. */
  reset(): void {
    this.#last = undefined;
    this.#lostMs = 0;
  }
}
