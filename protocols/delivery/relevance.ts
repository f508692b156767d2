import { recordWakeDropped } from "../conversations/wake-attempts.ts";
import { isPaused } from "../conversations/wakes.ts";
import type { Desk } from "../desk.ts";
import { pageDropReason } from "./pages.ts";
import type { Queued } from "./queued.ts";
import { isReminderAnswered } from "./reminders.ts";

/** Each reason not to deliver a waiting message, and how the journal says it. */
const DROP_REASONS = {
  resolved: "the incident was resolved first",
  acknowledged: "the incident was acknowledged first",
  snoozed: "the incident was snoozed first",
  dismissed: "an owner dismissed it from the list of undeliverable messages",
  answered: "it was answered first, or its time had passed",
  "mail-read": "the mail was read first",
  paused: "the agent is paused, so it is woken when the pause ends",
} as const;
export type DropReason = keyof typeof DROP_REASONS;

/** Why a waiting message should no longer be delivered. Undefined where it still matters. */
export function dropReason(desk: Desk, queued: Queued): DropReason | undefined {
  const { kind, incidents, to } = queued;
  if (incidents?.length) {
    const reasons = incidents.map((id) => pageDropReason(desk, queued, id));
    return reasons.includes(undefined) ? undefined : reasons[0];
  }
  if (kind === "reminder") return isReminderAnswered(desk, queued) ? "answered" : undefined;
  const agent = kind === "wake" ? desk.team.agents.get(to[0] ?? "") : undefined;
  if (!agent) return undefined;
  if (agent.hasToken && desk.records.mail.count(agent.handle) === 0) return "mail-read";
  return isPaused(desk, agent.handle) ? "paused" : undefined;
}

/** Records that a waiting message was dropped. `way` says how it would have gone, such as `on telegram`. */
export function recordDropped(desk: Desk, queued: Queued, reason: DropReason, way: string): void {
  const { kind, to, about, incidents = [] } = queued;
  for (const handle of to) {
    for (const id of incidents) {
      const why = DROP_REASONS[reason === "dismissed" ? reason : (pageDropReason(desk, queued, id) ?? reason)];
      desk.note(id, "incident.page-dropped", `the page to ${handle} ${way} was dropped: ${why}`);
    }
    if (incidents.length === 0)
      desk.note(handle, `${kind}.dropped`, `a ${kind} ${way} was dropped: ${DROP_REASONS[reason]}`);
    if (kind === "wake") recordWakeDropped(desk, handle, about, reason === "paused");
  }
}
