import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { ActivityEntry } from "../records/activity.ts";
import type { Incident } from "../records/incident.ts";
import type { Instant } from "../time/instant.ts";
import { recordActivity } from "./activity.ts";

/** The members who raised the incident or are at fault in it. A task's requester is a party, but is neither. */
function causersOf({ kind, cause, raised, approval, parties }: Incident): readonly Handle[] {
  if (raised) return [raised.by];
  if (approval) return [approval.agent];
  if (kind === "platform" || kind === "undelivered" || cause.startsWith("breach offer ")) return [];
  return ["breach", "overdue", "blocked", "stalled", "routine"].includes(kind) ? parties.slice(0, 1) : parties;
}

export function pageEntriesOf(incident: Incident, at: Instant): ActivityEntry[] {
  return causersOf(incident).map((agent) => ({ at, agent, measure: "pages", about: incident.id }));
}

/** Counts each incident that this batch pages about for the first time. Repeats and further owners add nothing. */
export function recordPages(ctx: RuleContext): void {
  for (const { route } of ctx.sends) {
    if (route.via !== "page") continue;
    for (const id of route.incidents) {
      const incident = ctx.records.incidents.getOpen(id);
      if (!incident || incident.pageCounted) continue;
      ctx.records.incidents.put({ ...incident, pageCounted: true });
      for (const entry of pageEntriesOf(incident, ctx.now)) recordActivity(ctx, entry);
    }
  }
}
