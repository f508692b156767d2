import type { Clock } from "../system/clock.ts";
import { SLICE_MS } from "../system/slices.ts";

/** Time enough for an SOS to be taken in, committed and sent. */
const LONGEST_REST_MS = 25;

/**
 * Limits the time that batches give to work that can wait. Each kind of it gets one slice of a batch. One step cannot be
 * cut, so after a slice that ran far over, all such work rests for about as long, and what arrived meanwhile goes first.
 */
export class Pacer {
  readonly #clock: Clock;
  /** The longest slice of the current batch. */
  #longestMs = 0;
  #restUntil = Number.NEGATIVE_INFINITY;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The milliseconds until such work may go on, or 0. */
  get restLeft(): number {
    return Math.max(0, this.#restUntil - this.#clock.elapsed());
  }

  /** Takes items from the front of `queue` and runs them, for one slice. */
  async runSlice<T>(queue: T[], run: (item: T) => Promise<void>): Promise<void> {
    if (this.restLeft > 0) return;
    const began = this.#clock.elapsed();
    while (queue.length > 0 && this.#clock.elapsed() - began < SLICE_MS) await run(queue.shift() as T);
    this.countSince(began);
  }

  /** Counts the time since `began`, an elapsed time, as one slice. */
  countSince(began: number): void {
    this.#longestMs = Math.max(this.#longestMs, this.#clock.elapsed() - began);
  }

  endBatch(): void {
    if (this.#longestMs > 2 * SLICE_MS)
      this.#restUntil = this.#clock.elapsed() + Math.min(this.#longestMs, LONGEST_REST_MS);
    this.#longestMs = 0;
  }
}
