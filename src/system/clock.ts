import type { Instant } from "../../protocols/time/instant.ts";

/** The source of time and randomness for the engine and the outbox, so that a simulation can supply its own. */
export interface Clock {
  /** The wall clock, which may jump. */
  now(): Instant;
  /** Set where a script moves the wall clock, so that each jump stands for time that has passed. */
  readonly isScripted?: boolean;
  /** Milliseconds from any origin, which never jump. */
  elapsed(): number;
  /** Calls `callback` once `ms` have elapsed. Returns a function that cancels it. */
  after(ms: number, callback: () => void): () => void;
  /** Calls `run` as soon as the input that has already arrived is taken in. */
  soon(run: () => void): void;
  /** From 0, up to but excluding 1. */
  random(): number;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.ceil(ms));
    return () => clearTimeout(timer);
  },
  soon: (run) => void setImmediate(run),
  random: () => Math.random(),
};

/** Waits until `work` resolves or rejects, but no longer than `ms`. */
export function waitAtMost(clock: Clock, ms: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const cancel = clock.after(ms, resolve);
    const done = (): void => {
      cancel();
      resolve();
    };
    work.then(done, done);
  });
}

/** Eleven random letters and digits. */
export function randomId(clock: Clock): string {
  return Math.floor(clock.random() * Number.MAX_SAFE_INTEGER)
    .toString(36)
    .padStart(11, "0");
}
