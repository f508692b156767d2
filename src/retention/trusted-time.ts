import { z } from "zod";
import { type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import type { Instant } from "../../protocols/time/instant.ts";

/**
 * The time by which retention measures age. It moves only as time passes while Watchbill runs, and is never later than
 * the wall clock. So neither a jump forward nor the correction of a clock that was behind makes a record look older.
 * Downtime looks the same as a jump, so the wall clock is believed once it has stood for a whole retention: by then,
 * whatever was closed before the jump is really that old.
 */
export const trustedTimeSchema = z.object({
  /** Absent in a new store, where nothing is old yet. */
  now: instantField.optional(),
  /** A reading of the wall clock that is not yet believed, moved on in the same way, and how long it has stood. */
  candidate: instantField,
  stoodFor: z.number(),
});
export type TrustedTime = Infer<typeof trustedTimeSchema>;

/** The trusted time after `elapsed` more milliseconds of running, at which the wall clock shows `wall`. */
export function advanceTrustedTime(time: TrustedTime, elapsed: number, wall: Instant, retention: number): TrustedTime {
  const candidate = Math.min(time.candidate + elapsed, wall);
  const stoodFor = time.stoodFor + elapsed;
  if (stoodFor >= retention) return { now: candidate, candidate: wall, stoodFor: 0 };
  return { now: time.now === undefined ? undefined : Math.min(time.now + elapsed, wall), candidate, stoodFor };
}
