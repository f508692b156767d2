import type { RuleContext } from "../context/rule-context.ts";
import type { Incident } from "../records/incident.ts";
import { type Fault, startPaging } from "./lifecycle.ts";
import { chooseOwners } from "./owners.ts";
import { queuePage } from "./paging.ts";
import { revisionOf } from "./shown-pages.ts";

/** Whether an owner has acknowledged or snoozed it. */
export const isSilenced = ({ status, snoozedUntil }: Incident): boolean =>
  status === "acknowledged" || snoozedUntil !== undefined;

/** Whether adding the fault pages an owner who has been paged about the incident before. */
export function wouldPageAgain(incident: Incident, { urgent, asksAnew }: Fault): boolean {
  return isSilenced(incident) || asksAnew === true || (urgent === true && !(incident.urgent && incident.climb));
}

/**
 * Adds a fault to an incident, whose summary or details must already name it. No earlier page, acknowledgement or
 * snooze covers it. While the incident is open anyway, only owners who are new to it are paged at once.
 */
export function addFault(ctx: RuleContext, before: Incident, fault: Fault): Incident {
  const owners = chooseOwners(ctx, fault.responsible ?? fault.parties);
  const added = owners.filter((owner) => !before.owners.includes(owner));
  const incident: Incident = {
    ...before,
    revision: revisionOf(before) + 1,
    urgent: before.urgent || fault.urgent === true,
    parties: [...new Set([...before.parties, ...fault.parties])],
    owners: [...before.owners, ...added],
  };
  if (!wouldPageAgain(before, fault)) return queuePage(ctx, incident, added);
  if (incident.urgent && !before.urgent)
    return startPaging(ctx, incident, incident.kind === "breach" ? "now with a P1" : "now a P1");
  if (before.snoozedUntil !== undefined) return startPaging(ctx, incident, "with more since it was snoozed");
  const remark = before.acknowledged
    ? `with more since ${before.acknowledged.by} acknowledged it`
    : incident.kind === "blocked"
      ? "with another reason"
      : "with another P1";
  if (fault.urgent) return startPaging(ctx, incident, remark);
  // The acknowledgement still covers the earlier faults, so their owners are not paged, and no escalation restarts.
  return queuePage(ctx, { ...incident, status: "open", acknowledged: undefined }, owners, remark, false);
}

/** Pages again for an alarm that its sender has repeated, if it was acknowledged long ago or its escalation has ended. */
export function repeatAlarm(ctx: RuleContext, incident: Incident): Incident {
  const { acknowledged, urgent, climb } = incident;
  // After the clock is set back, the acknowledgement's age is unknown.
  const age = acknowledged ? ctx.now - acknowledged.at : 0;
  if (incident.snoozedUntil === undefined && (age < 0 || age > ctx.team.rules.sosPagesAgainAfter))
    return startPaging(ctx, incident, `sent again since ${acknowledged?.by} acknowledged it`);
  if (urgent && !climb && !isSilenced(incident)) return startPaging(ctx, incident, "sent again, and still unanswered");
  return ctx.records.incidents.put(incident);
}
