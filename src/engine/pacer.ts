import type { Write } from "../../adapters/store/port.ts";
import type { Clock } from "../system/clock.ts";
import { LONGEST_REST_MS, restAfter, restFor, SLICE_MS } from "../system/slices.ts";

/** In characters. An SOS is committed after all that was decided before it, and this much takes a few milliseconds. */
const MOST_UNCOMMITTED = 64 * 1024;

const sizeOf = (writes: readonly Write[]): number =>
  writes.reduce((sum, [key, value]) => sum + key.length + (value?.length ?? 0), 0);

/**
 * Limits the time that batches give to work that can wait. Each kind of it gets one slice of a batch. One step cannot be
 * cut, so after slices that ran far over, all such work rests for about as long, and what arrived meanwhile goes first.
 * It also rests while the page for an SOS is being committed and sent. Times are elapsed milliseconds.
 */
export class Pacer {
  readonly #clock: Clock;
  #batchBegan = 0;
  /** How long the reads of the current batch took. */
  #readMs = 0;
  /** When the current batch began a slice that changes records. The rest of the batch counts as part of that slice. */
  #writingSince: number | undefined;
  /** The size of the writes of such batches, until they are committed. */
  #uncommitted = 0;
  #restUntil = Number.NEGATIVE_INFINITY;
  /** Once this has passed, it stays for one more batch, so that a stream of SOS cannot stop the other work for ever. */
  #sosRestUntil: number | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The milliseconds until such work may go on, or 0. */
  get restLeft(): number {
    return Math.max(this.#restUntil - this.#clock.elapsed(), this.sosRestLeft);
  }

  /** The part of `restLeft` that is for an SOS. Other sends wait this long too. */
  get sosRestLeft(): number {
    return this.#sosRestUntil === undefined ? 0 : Math.max(0, this.#sosRestUntil - this.#clock.elapsed());
  }

  /** As `restLeft`, for work that changes records. Undefined while it waits for a commit. */
  get writingRestLeft(): number | undefined {
    return this.#uncommitted > MOST_UNCOMMITTED ? undefined : this.restLeft;
  }

  beginBatch(): void {
    this.#batchBegan = this.#clock.elapsed();
  }

  /** Takes reads from the front of `queue` and runs them, for one slice. */
  async runReads<T>(queue: T[], run: (item: T) => Promise<void>): Promise<void> {
    this.#readMs = await this.#runSlice(queue, run);
  }

  /** Takes inputs from the front of `queue` and runs them, for one slice, unless such work must wait. */
  async runWrites<T>(queue: T[], run: (item: T) => Promise<void>): Promise<void> {
    if (queue.length === 0 || this.writingRestLeft !== 0) return;
    this.countWritingSince(this.#clock.elapsed());
    await this.#runSlice(queue, run);
  }

  /** Counts the current batch, from `began` until its end, as a slice that changes records. */
  countWritingSince(began: number): void {
    this.#writingSince ??= began;
  }

  /** Call when the current batch has raised an SOS. */
  restForSos(): void {
    this.#sosRestUntil ??= this.#clock.elapsed() + LONGEST_REST_MS;
  }

  /** Takes the writes of the current batch. Call what it returns once they are committed. */
  countWrites(writes: readonly Write[]): () => void {
    const size = this.#writingSince === undefined ? 0 : sizeOf(writes);
    this.#uncommitted += size;
    return () => {
      this.#uncommitted -= size;
    };
  }

  endBatch({ isSendingSos }: { isSendingSos: boolean }): void {
    const now = this.#clock.elapsed();
    this.#restUntil = Math.max(this.#restUntil, now + restAfter(this.#readMs + now - (this.#writingSince ?? now)));
    if (!isSendingSos || (this.#sosRestUntil ?? 0) <= this.#batchBegan) this.#sosRestUntil = undefined;
    this.#readMs = 0;
    this.#writingSince = undefined;
    restFor(this.restLeft);
  }

  /** Gives how long it took. */
  async #runSlice<T>(queue: T[], run: (item: T) => Promise<void>): Promise<number> {
    const began = this.#clock.elapsed();
    while (queue.length > 0 && this.#clock.elapsed() - began < SLICE_MS) await run(queue.shift() as T);
    return this.#clock.elapsed() - began;
  }
}
