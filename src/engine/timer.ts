import type { Clock } from "../system/clock.ts";

/** Timers count elapsed time, so a jump of the wall clock is noticed only by looking again. */
export const RECHECK_EVERY_MS = 5000;

/** One timer for whatever is due next. */
export class DueTimer {
  readonly #clock: Clock;
  readonly #remaining: () => number | undefined;
  readonly #onDue: () => void;
  #armed: { readonly at: number; readonly cancel: () => void } | undefined;

  /** `remaining` gives the milliseconds until something is due, or undefined where nothing will be. */
  constructor(clock: Clock, remaining: () => number | undefined, callback: () => void) {
    this.#clock = clock;
    this.#remaining = remaining;
    this.#onDue = callback;
  }

  /** Call whenever something may have become due sooner. */
  check(): void {
    const remaining = this.#remaining();
    if (remaining === undefined) return;
    if (remaining <= 0) return this.#onDue();
    const ms = Math.min(remaining, RECHECK_EVERY_MS);
    const at = this.#clock.elapsed() + ms;
    if (this.#armed && this.#armed.at <= at) return;
    this.stop();
    const cancel = this.#clock.after(ms, () => {
      this.#armed = undefined;
      this.check();
    });
    this.#armed = { at, cancel };
  }

  stop(): void {
    this.#armed?.cancel();
    this.#armed = undefined;
  }
}
