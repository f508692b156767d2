import { isPaused } from "../context/availability.ts";
import { timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { connectedRunnerOf } from "../context/runner-state.ts";
import type { Handle, Team } from "../core/team.ts";
import { inboxEntryId, inboxGroup } from "../records/inbox.ts";
import type { WakeLevel, WakeState } from "../records/wake-state.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import { reportWakeFailure } from "./wake-failures.ts";

type PendingWake = NonNullable<WakeState["waiting"]>;

const MOST_REFERENCES = 10;
/** An agent is woken again for unread messages after this long, and then after twice as long each time. */
const REMIND_AFTER = { urgent: 5 * MINUTE, normal: 15 * MINUTE };
/** Each repeat can cost a paid model run. After the last, the digest still lists the unread messages. */
const MOST_REMINDERS = 6;
/** The owner is told of a wake that has run for this long while messages wait. */
export const LONG_RUN = HOUR;

/** Adds to what waits for the next wake. A repeat that is merged with anything else counts as a new wake. */
export function withPendingWake(state: WakeState, more: PendingWake): WakeState {
  const { waiting } = state;
  if (!waiting) return { ...state, waiting: { ...more, about: [...new Set(more.about)].slice(0, MOST_REFERENCES) } };
  const ids = waiting.repeat ? [...more.about, ...waiting.about] : [...waiting.about, ...more.about];
  const about = [...new Set(ids)].slice(0, MOST_REFERENCES);
  return { ...state, waiting: { about, urgent: waiting.urgent || more.urgent } };
}

/** Requests a wake for the inbox entry `message`. All requests for one agent in a batch become one wake. */
export function requestWake(
  ctx: RuleContext,
  handle: Handle,
  about: readonly string[],
  level: WakeLevel,
  message = about[0],
): void {
  const { records, team } = ctx;
  const agent = team.agents.get(handle);
  if (level === "none" || !agent) return;
  const entry = message === undefined ? undefined : records.inbox.getOpen(inboxEntryId(handle, message));
  if (entry) records.inbox.put({ ...entry, wakes: level });
  if (agent.wakesPerHour === undefined) return;
  const state = records.wakeStates.getOpen(handle) ?? { id: handle, rings: [], answered: true, lastWasUrgent: false };
  const pending = { about: [...about], urgent: level === "urgent" };
  records.wakeStates.put(withPendingWake({ ...state, reminders: undefined }, pending));
  ctx.toNotify.add(handle);
}

/** Wakes the agent now for any unread messages, which its runner has left behind. */
export function wakeForUnread(ctx: RuleContext, handle: Handle): void {
  const state = ctx.records.wakeStates.getOpen(handle);
  if (!state || state.runningSince !== undefined) return;
  ctx.records.wakeStates.put({ ...state, remindAt: ctx.now });
  ctx.toNotify.add(handle);
}

/** The agent has made contact, so its next message needs a new wake. */
export function markWakeAnswered(ctx: RuleContext, handle: Handle): void {
  const state = ctx.records.wakeStates.getOpen(handle);
  if (!state || state.answered) return;
  // The agent is awake now, and sees the messages that the last wake was for.
  const covered =
    !state.failure && !state.waiting?.repeat && state.ringAt === (state.rings.at(-1) ?? 0) + ctx.team.rules.wakeCovers;
  ctx.records.wakeStates.put({ ...state, answered: true, ...(covered && { waiting: undefined, ringAt: undefined }) });
}

/** Whether there is still something to wake the agent for. For a `repeat`, the same messages must still be unread. */
function isWakeNeeded(ctx: RuleContext, { id, answered }: WakeState, repeat: boolean): boolean {
  const { team, records } = ctx;
  const agent = team.agents.get(id);
  // A runner starts the turn itself, and a wake would start a second.
  if (!agent?.wakesPerHour || connectedRunnerOf(ctx, id)) return false;
  if (!agent.hasToken) return !(repeat && answered);
  return records.inbox.count(repeat ? inboxGroup.waking(id) : id) > 0;
}

/**
 * When the hourly budget next allows a wake. A fifth of it is reserved for urgent wakes. A reminder leaves one more
 * wake unused, so that old messages do not delay new ones.
 */
export function budgetAllowsAt({ team, now }: RuleContext, { id, rings }: WakeState, wake: PendingWake): Instant {
  const { urgent, repeat } = wake;
  const perHour = team.agents.get(id)?.wakesPerHour ?? 0;
  const isReminder = repeat !== undefined && repeat.key === undefined;
  const kept = (urgent ? 0 : Math.floor(perHour / 5)) + (isReminder ? 1 : 0);
  const oldest = rings[rings.length - Math.max(1, perHour - kept)];
  return oldest === undefined ? now : oldest + HOUR;
}

/** When to wake the agent again, if its unread messages stay unread. */
export function nextReminderAt({ records, now }: RuleContext, { id, reminders = 0 }: WakeState): Instant | undefined {
  if (reminders >= MOST_REMINDERS || records.inbox.count(inboxGroup.waking(id)) === 0) return undefined;
  return now + REMIND_AFTER[records.inbox.count(inboxGroup.urgent(id)) > 0 ? "urgent" : "normal"] * 2 ** reminders;
}

/** The one sentence of a wake. It holds ids, and never a peer's words. */
export function wakeText(team: Team, agent: Handle, about: readonly string[], urgent: boolean): string {
  const references = about.length > 0 ? ` (${about.join(", ")})` : "";
  return team.agents.get(agent)?.hasToken
    ? `${agent}, you have ${urgent ? "urgent " : ""}mail in Watchbill${references}: read your inbox.`
    : `${agent}, you have ${urgent ? "an urgent" : "a"} message in the team's chat${references}: read the room.`;
}

/** Requests another wake for the messages that are still unread, unless one is already waiting. */
function repeatWake(ctx: RuleContext, due: WakeState): WakeState {
  const { records, now } = ctx;
  const { id, runningSince, reminders = 0 } = due;
  const about = records.inbox.list(inboxGroup.waking(id), MOST_REFERENCES).map(({ message }) => message);
  const state = records.wakeStates.put({ ...due, remindAt: undefined });
  if (runningSince !== undefined) {
    if (about.length === 0 && !state.waiting) return records.wakeStates.put({ ...state, remindAt: now + LONG_RUN });
    const text = `It has been running since ${timeOf(ctx, runningSince)} while mail waits, and no other starts until it ends. If it hangs, end it and set \`timeoutSeconds\`.`;
    ctx.journal(id, "wake.long-running", `its wake has not ended. ${text}`);
    reportWakeFailure(ctx, state, { ...state.failure, count: 0, text });
    return records.wakeStates.getOpen(id) as WakeState;
  }
  if (about.length === 0 || state.waiting) return state;
  const waiting = { about, urgent: records.inbox.count(inboxGroup.urgent(id)) > 0, repeat: { at: now } };
  ctx.journal(id, "wake.repeated", `has not read ${about.join(", ")}, so it will be woken again`);
  return records.wakeStates.put({ ...state, waiting, reminders: reminders + 1 });
}

/** Sends the waiting wake, or schedules it. Every wake starts here: new ones, retries and reminders. */
export function sendDueWake(ctx: RuleContext, before: WakeState): void {
  const { records, team, now } = ctx;
  const state = before.remindAt !== undefined && before.remindAt <= now ? repeatWake(ctx, before) : before;
  const { id, waiting } = state;
  if (!waiting) return;
  const { urgent, about, repeat } = waiting;
  const wait = (ringAt?: number): void => void records.wakeStates.put({ ...state, ringAt });
  const drop = (): void => void records.wakeStates.put({ ...state, waiting: undefined, ringAt: undefined });
  if (!isWakeNeeded(ctx, state, repeat !== undefined)) return drop();
  if (isPaused(ctx, id) || state.runningSince !== undefined) return wait();

  const rings = state.rings.filter((at) => at > now - HOUR);
  const coveredUntil = (rings.at(-1) ?? Number.NEGATIVE_INFINITY) + team.rules.wakeCovers;
  if (!repeat && !state.answered && now < coveredUntil && (state.lastWasUrgent || !urgent)) {
    // With an inbox we can check later whether the message is still unread. With only a room we cannot.
    return team.agents.get(id)?.hasToken || state.failure ? wait(coveredUntil) : drop();
  }
  const allowedAt = Math.max(budgetAllowsAt(ctx, state, waiting), repeat?.at ?? 0, state.failure?.heldUntil ?? 0);
  if (allowedAt > now) return wait(allowedAt);

  records.wakeStates.put({
    ...state,
    rings: [...rings, now],
    answered: false,
    lastWasUrgent: urgent,
    waiting: undefined,
    ringAt: undefined,
    queuedAt: now,
    remindAt: nextReminderAt(ctx, state),
  });
  const text = [wakeText(team, id, about, urgent)];
  ctx.send({ kind: "wake", to: [id], about, text, route: { via: "wake", agent: id, urgent, key: repeat?.key } });
}

export function wakesInLastHour({ records, now }: RuleContext, handle: Handle): number {
  return records.wakeStates.getOpen(handle)?.rings.filter((at) => at > now - HOUR).length ?? 0;
}
