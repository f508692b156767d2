import { setTimeout } from "node:timers/promises";
import { backoffMs } from "../../protocols/time/backoff.ts";

/** Resolves after `ms`, or as soon as `signal` aborts. Never rejects. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return setTimeout(ms, undefined, { signal }).catch(() => undefined);
}

export interface Backoff {
  /** Sleeps for half to all of a span that doubles with each call, and for `atLeastMs` if that is longer. */
  wait(signal: AbortSignal, atLeastMs?: number): Promise<void>;
  /** Call once a connection has proved healthy. */
  reset(): void;
}

/** The pause between attempts to reconnect. */
export function createBackoff({ firstMs = 250, maxMs = 30_000 }: { firstMs?: number; maxMs?: number } = {}): Backoff {
  let failures = 0;
  return {
    wait: (signal, atLeastMs = 0) => sleep(Math.max(backoffMs(Math, ++failures, firstMs, maxMs), atLeastMs), signal),
    reset() {
      failures = 0;
    },
  };
}
