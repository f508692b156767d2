import { Cron } from "croner";
import type { Instant } from "./instant.ts";

/**
 * The first time after `after` that a cron expression names in `zone`, if there is one. A fixed time that a clock change
 * skips or repeats comes once on that day. Throws if the expression is not valid.
 */
export function nextCronTime(expression: string, zone: string, after: Instant): Instant | undefined {
  return new Cron(expression, { timezone: zone, mode: "5-part" }).nextRun(new Date(after))?.getTime();
}
