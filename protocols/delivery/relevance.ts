import { isPaused } from "../context/availability.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { recordWakeDropped } from "../notifications/wake-attempts.ts";
import { pageDropReason } from "./pages.ts";
import type { QueuedMessage } from "./queued-message.ts";
import { isReminderAnswered } from "./reminders.ts";

/** Each reason not to deliver a waiting message, and how the journal says it. */
const DROP_REASONS = {
  resolved: "the incident was resolved first",
  acknowledged: "the incident was acknowledged first",
  snoozed: "the incident was snoozed first",
  dismissed: "an owner dismissed it from the list of undeliverable messages",
  answered: "it was answered first, or its time had passed",
  cancelled: "it was cancelled first",
  "mail-read": "the mail was read first",
  paused: "the agent is paused, so it is woken when the pause ends",
} as const;
export type DropReason = keyof typeof DROP_REASONS;

/** A handoff that is only this late is followed at once by its CANCEL, and the room gets to read both. */
const HANDOFF_LATE_AFTER_MS = 5000;

function isCancelledHandoff({ records, now }: RuleContext, { about, handoffAt }: QueuedMessage): boolean {
  if (handoffAt === undefined || Math.abs(now - handoffAt) < HANDOFF_LATE_AFTER_MS) return false;
  return records.tasks.getAll(about).every((task) => task?.status === "cancelled");
}

/** Why a waiting message should no longer be delivered. Undefined where it still matters. */
export function dropReason(ctx: RuleContext, queued: QueuedMessage): DropReason | undefined {
  const { kind, incidents, to } = queued;
  if (incidents?.length) {
    const reasons = incidents.map((id) => pageDropReason(ctx, queued, id));
    return reasons.includes(undefined) ? undefined : reasons[0];
  }
  if (isCancelledHandoff(ctx, queued)) return "cancelled";
  if (kind === "reminder") return isReminderAnswered(ctx, queued) ? "answered" : undefined;
  const agent = kind === "wake" ? ctx.team.agents.get(to[0] ?? "") : undefined;
  if (!agent) return undefined;
  if (agent.hasToken && ctx.records.inbox.count(agent.handle) === 0) return "mail-read";
  return isPaused(ctx, agent.handle) ? "paused" : undefined;
}

/** Records that a waiting message was dropped. `way` says how it would have gone, such as `on telegram`. */
export function recordDropped(ctx: RuleContext, queued: QueuedMessage, reason: DropReason, way: string): void {
  const { kind, to, about, incidents = [] } = queued;
  if (reason === "cancelled") {
    const detail = `the handoff of ${about.join(", ")} ${way} was dropped: ${DROP_REASONS[reason]}`;
    for (const id of about) ctx.journal(id, `${kind}.dropped`, detail);
    return;
  }
  for (const handle of to) {
    for (const id of incidents) {
      const why = DROP_REASONS[reason === "dismissed" ? reason : (pageDropReason(ctx, queued, id) ?? reason)];
      ctx.journal(id, "incident.page-dropped", `the page to ${handle} ${way} was dropped: ${why}`);
    }
    if (incidents.length === 0)
      ctx.journal(handle, `${kind}.dropped`, `a ${kind} ${way} was dropped: ${DROP_REASONS[reason]}`);
    if (kind === "wake") recordWakeDropped(ctx, handle, about, reason === "paused");
  }
}
