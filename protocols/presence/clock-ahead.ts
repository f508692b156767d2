import type { RuleContext } from "../context/rule-context.ts";
import type { Instant } from "../time/instant.ts";

/**
 * The time on Watchbill's clock from which a message counts, where that is later than the platform's time for it.
 * A live message that seems `late` counts from its arrival, and shows how far ahead our clock may be. One that is read
 * in a catch-up is really old, so it is moved by only that much, and never past its arrival.
 */
export function timeHeard(ctx: RuleContext, platform: string, writtenAt: Instant, late: boolean): Instant | undefined {
  const { records, now } = ctx;
  const status = records.platformStatus.getOpen(platform);
  if (status?.state !== "up") return status?.clockAhead ? Math.min(now, writtenAt + status.clockAhead) : undefined;
  const clockAhead = late ? now - writtenAt : undefined;
  if (clockAhead !== status.clockAhead) records.platformStatus.put({ ...status, clockAhead });
  return late ? now : undefined;
}

/** Watchbill's clock has moved `lost` milliseconds on, away from the times of the messages that it has yet to read. */
export function addClockAhead({ records }: RuleContext, lost: number): void {
  for (const status of [...records.platformStatus.all()])
    records.platformStatus.put({ ...status, clockAhead: (status.clockAhead ?? 0) + lost });
}
