import { setImmediate as turn } from "node:timers/promises";
import type { Clock } from "../../src/system/clock.ts";

/** A clock that moves only when told to, with seeded chance. */
export class VirtualClock implements Clock {
  /** How many timers and callbacks have run. */
  wakeUps = 0;
  #elapsed = 0;
  #origin: number;
  #seed: number;
  #timers = new Set<{ at: number; callback: () => void }>();

  constructor({ start = Date.parse("2027-03-01T09:00:00Z"), seed = 1 } = {}) {
    this.#origin = start;
    this.#seed = seed;
  }

  now = () => Math.floor(this.#origin + this.#elapsed);
  elapsed = () => this.#elapsed;
  soon = (run: () => void) => void this.after(0, run);

  after(ms: number, callback: () => void) {
    const timer = { at: this.#elapsed + Math.ceil(ms), callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  random() {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    return this.#seed / 2_147_483_647;
  }

  sleep = (ms: number) => new Promise<void>((resolve) => this.after(ms, resolve));

  /** Sets the wall clock forward or back. */
  jump(ms: number) {
    this.#origin += ms;
  }

  /** Time passes and no timer rings, as in a frozen process. */
  freeze(ms: number) {
    this.#elapsed += ms;
  }

  /** Runs all that falls due within `ms`, in order, letting promises settle after each. */
  async advance(ms = 0) {
    const end = this.#elapsed + ms;
    for (;;) {
      await turn();
      let next: { at: number; callback: () => void } | undefined;
      for (const timer of this.#timers) if (timer.at <= end && (!next || timer.at < next.at)) next = timer;
      if (!next) break;
      this.#timers.delete(next);
      this.#elapsed = Math.max(this.#elapsed, next.at);
      this.wakeUps++;
      next.callback();
    }
    this.#elapsed = Math.max(this.#elapsed, end);
  }

  /** Gives the result of `work`, moving time on only if it does not come without. */
  async finish<T>(work: Promise<T>): Promise<T> {
    let done = false;
    const settled = () => {
      done = true;
    };
    work.then(settled, settled);
    await this.advance();
    for (let waited = 0; !done; waited += 100) {
      if (waited > 60_000) throw new Error("It did not finish within a virtual minute.");
      await this.advance(100);
    }
    return work;
  }
}
