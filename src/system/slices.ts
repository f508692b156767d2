import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";

/** How long work that can wait may hold the thread. A page needs a few turns of the event loop, and meets a slice in each. */
export const SLICE_MS = 3;
/** Time enough for an SOS that arrived during a slice to be taken in. */
const LONGEST_OVERRUN_REST_MS = 25;
/** Time enough for the page for an SOS to be committed and sent, also on a slow disk. */
export const LONGEST_REST_MS = 50;

let sliceEndsAt = 0;
let restEndsAt = 0;
/** The rest that follows a slice that ran far over. */
let overrunRestEndsAt = 0;
let lastInLine: Promise<void> = Promise.resolve();

/** Starts no slice for `ms`, in place of any earlier rest. */
export function restFor(ms: number): void {
  restEndsAt = performance.now() + ms;
}

/** How long to rest after a slice that took `ms`. One step cannot be cut, so a slice can run far over. */
export const restAfter = (ms: number): number => (ms > 2 * SLICE_MS ? Math.min(ms, LONGEST_OVERRUN_REST_MS) : 0);

async function waitForSlice(): Promise<void> {
  await nextTurn();
  const latest = performance.now() + LONGEST_REST_MS;
  // A rest often ends early.
  while (performance.now() < Math.min(Math.max(restEndsAt, overrunRestEndsAt), latest)) await sleep(1);
  const began = performance.now();
  sliceEndsAt = began + SLICE_MS;
  setImmediate(() => {
    overrunRestEndsAt = performance.now() + restAfter(performance.now() - began);
  });
}

/**
 * Long work calls this between its small steps. Once a slice is used up, everything else gets a turn of the event loop.
 * Callers get one slice each, in order, so that many of them hold the thread no longer than one.
 */
export async function yieldIfDue(): Promise<void> {
  if (performance.now() < sliceEndsAt) return;
  lastInLine = lastInLine.then(waitForSlice);
  await lastInLine;
}
