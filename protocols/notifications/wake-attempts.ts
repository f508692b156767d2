import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { WakeState } from "../records/wake-state.ts";
import { HOUR, MINUTE, SECOND } from "../time/duration.ts";
import { failureText, reportWakeFailure } from "./wake-failures.ts";
import { budgetAllowsAt, LONG_RUN, nextReminderAt, withPendingWake } from "./wakes.ts";

/** The delay after each failure in a row. After the last, only a new message or a reminder causes another try. */
const RETRY_AFTER = [5 * SECOND, 20 * SECOND, MINUTE, 5 * MINUTE];

/** One wake, as the outbox holds it. The outbox tries it once, and these rules decide whether to try again. */
export interface Wake {
  readonly agent: Handle;
  readonly about: readonly string[];
  readonly urgent: boolean;
  readonly key: string;
}

export interface WakeFailure {
  /** After `retry` the wake did not arrive, and after `unknown` it may have. Any other kind needs a person to fix it. */
  readonly kind: string;
  readonly reason: string;
  readonly output?: string | undefined;
  readonly retryAfterMs?: number | undefined;
  readonly turnFailed?: true;
}

/** The times of the wakes that were really sent. One that is only queued is left out. */
const sentTimesOf = ({ rings, queuedAt }: WakeState): WakeState["rings"] =>
  queuedAt === undefined ? rings : rings.slice(0, -1);

/** A queued wake was not sent, so it costs no budget. One that is `held` by a pause is sent when the pause ends. */
export function recordWakeDropped(ctx: RuleContext, agent: Handle, about: readonly string[], held: boolean): void {
  const { wakeStates } = ctx.records;
  const state = wakeStates.getOpen(agent);
  if (!state) return;
  const refunded = { ...state, rings: sentTimesOf(state), queuedAt: undefined, answered: true };
  wakeStates.put(held ? withPendingWake(refunded, { about: [...about], urgent: state.lastWasUrgent }) : refunded);
}

/** A wake is being sent. It counts against the budget from now, even if it is a retry that an owner asked for. */
export function recordWakeStart({ records, now }: RuleContext, agent: Handle): void {
  const state = records.wakeStates.getOpen(agent);
  if (!state) return;
  const rings = [...sentTimesOf(state), now];
  records.wakeStates.put({ ...state, rings, queuedAt: undefined, runningSince: now, remindAt: now + LONG_RUN });
}

/** A wake has ended. `repeatable` says whether one that may have got through can safely be made again. */
export function recordWakeEnd(
  ctx: RuleContext,
  wake: Wake,
  failed: WakeFailure | undefined,
  repeatable: boolean,
): void {
  const { records, team, now } = ctx;
  const { agent, about, urgent, key } = wake;
  const before = records.wakeStates.getOpen(agent);
  if (!before) return;
  const state = { ...before, runningSince: undefined, remindAt: nextReminderAt(ctx, before) };
  ctx.toNotify.add(agent);
  if (!failed) {
    records.wakeStates.put({ ...state, failure: undefined });
    if (before.failure) ctx.journal(agent, "wake.recovered", "its wake works again");
    if (before.failure?.shown) records.boardStale = "pressing";
    return;
  }

  const count = (before.failure?.count ?? 0) + 1;
  const heldUntil = failed.retryAfterMs ? now + Math.min(failed.retryAfterMs, HOUR) : undefined;
  const failure = { count, text: failureText(failed, team.secrets), shown: before.failure?.shown, heldUntil };
  ctx.journal(agent, "wake.failed", `its wake failed. ${failure.text}`);
  const pause =
    failed.kind === "retry" || (failed.kind === "unknown" && repeatable) ? RETRY_AFTER[count - 1] : undefined;
  const retry = { about: [...about], urgent, repeat: { at: now + (pause ?? 0), key } };
  const next = pause === undefined ? state : withPendingWake(state, retry);
  // A single failure may be temporary, so nobody is told of it if another try comes soon.
  const triesSoon = pause !== undefined && Math.max(budgetAllowsAt(ctx, state, retry), heldUntil ?? 0) < now + MINUTE;
  if (count === 1 && triesSoon && !failure.shown) records.wakeStates.put({ ...next, failure });
  else reportWakeFailure(ctx, next, failure);
}

/** After a restart, a wake that the outbox no longer holds must not block later ones. */
export function resumeWakes(ctx: RuleContext): void {
  for (const state of [...ctx.records.wakeStates.all()]) {
    if (state.runningSince === undefined) continue;
    ctx.records.wakeStates.put({ ...state, runningSince: undefined, remindAt: nextReminderAt(ctx, state) });
    ctx.toNotify.add(state.id);
  }
}
