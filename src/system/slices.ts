import { setImmediate as nextTurn } from "node:timers/promises";

/** How long work that can wait may hold the thread. A page needs a few turns of the event loop, and meets a slice in each. */
export const SLICE_MS = 3;

let sliceEndsAt = 0;
let lastInLine: Promise<void> = Promise.resolve();

/**
 * Long work calls this between its small steps. Once a slice is used up, everything else gets a turn of the event loop.
 * Callers get one slice each, in order, so that many of them hold the thread no longer than one.
 */
export async function yieldIfDue(): Promise<void> {
  if (performance.now() < sliceEndsAt) return;
  lastInLine = lastInLine.then(() => nextTurn());
  await lastInLine;
  sliceEndsAt = performance.now() + SLICE_MS;
}
