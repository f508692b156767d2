import type { Desk } from "../desk.ts";
import type { Handle } from "../team.ts";
import { HOUR, MINUTE, SECOND } from "../time/duration.ts";
import { failureText, showFailure } from "./wake-failures.ts";
import { budgetAllowsAt, LONG_RUN, nextReminderAt, withWaiting } from "./wakes.ts";

/** The pause after each failure in a row. After the last, only new mail or a reminder tries again. */
const RETRY_AFTER = [5 * SECOND, 20 * SECOND, MINUTE, 5 * MINUTE];

/** One wake, as the outbox holds it. The outbox makes it once, and these rules decide on any further try. */
interface Wake {
  readonly agent: Handle;
  readonly about: readonly string[];
  readonly urgent: boolean;
  readonly key: string;
}

interface WakeFailure {
  /** `retry` did not happen, and `unknown` may have. Any other kind will not work until something is changed. */
  readonly kind: string;
  readonly reason: string;
  readonly output?: string | undefined;
  readonly retryAfterMs?: number | undefined;
}

/** A queued wake was not made, so it costs no budget. One that is `held` by a pause is rung when that ends. */
export function recordWakeDropped({ records }: Desk, agent: Handle, about: readonly string[], held: boolean): void {
  const bell = records.bells.open(agent);
  if (!bell) return;
  const rings = bell.queuedAt === undefined ? bell.rings : bell.rings.slice(0, -1);
  const refunded = { ...bell, rings, queuedAt: undefined, answered: true };
  records.bells.put(held ? withWaiting(refunded, { about: [...about], urgent: bell.lastWasUrgent }) : refunded);
}

/** A wake is being made. It counts against the budget from now, also where an owner asked for it to be tried again. */
export function recordWakeStart({ records, now }: Desk, agent: Handle): void {
  const bell = records.bells.open(agent);
  if (!bell) return;
  const rings = [...(bell.queuedAt === undefined ? bell.rings : bell.rings.slice(0, -1)), now];
  records.bells.put({ ...bell, rings, queuedAt: undefined, runningSince: now, remindAt: now + LONG_RUN });
}

/** A wake has ended. `repeatable` says whether one that may have got through can safely be made again. */
export function recordWakeEnd(desk: Desk, wake: Wake, failed: WakeFailure | undefined, repeatable: boolean): void {
  const { records, team, now } = desk;
  const { agent, about, urgent, key } = wake;
  const before = records.bells.open(agent);
  if (!before) return;
  const bell = { ...before, runningSince: undefined, remindAt: nextReminderAt(desk, before) };
  desk.owed.add(agent);
  if (!failed) {
    records.bells.put({ ...bell, failure: undefined });
    if (before.failure) desk.note(agent, "wake.recovered", "its wake works again");
    if (before.failure?.shown) records.boardStale = "pressing";
    return;
  }

  const count = (before.failure?.count ?? 0) + 1;
  const heldUntil = failed.retryAfterMs ? now + Math.min(failed.retryAfterMs, HOUR) : undefined;
  const failure = { count, text: failureText(failed, team.secrets), shown: before.failure?.shown, heldUntil };
  desk.note(agent, "wake.failed", `its wake failed. ${failure.text}`);
  const pause =
    failed.kind === "retry" || (failed.kind === "unknown" && repeatable) ? RETRY_AFTER[count - 1] : undefined;
  const retry = { about: [...about], urgent, repeat: { at: now + (pause ?? 0), key } };
  const next = pause === undefined ? bell : withWaiting(bell, retry);
  // One failure may be chance, so nobody is told of it while another try comes soon.
  const triesSoon = pause !== undefined && Math.max(budgetAllowsAt(desk, bell, retry), heldUntil ?? 0) < now + MINUTE;
  if (count === 1 && triesSoon && !failure.shown) records.bells.put({ ...next, failure });
  else showFailure(desk, next, failure);
}

/** After a restart, a wake that the outbox no longer holds must not block later ones. */
export function resumeWakes(desk: Desk): void {
  for (const bell of [...desk.records.bells.all()]) {
    if (bell.runningSince === undefined) continue;
    desk.records.bells.put({ ...bell, runningSince: undefined, remindAt: nextReminderAt(desk, bell) });
    desk.owed.add(bell.id);
  }
}
