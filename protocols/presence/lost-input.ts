import type { RuleContext } from "../context/rule-context.ts";
import { openIncident } from "../incidents/lifecycle.ts";
import { queuePage } from "../incidents/paging.ts";

/** What a platform has silently dropped, because an outage was longer than it keeps it. `messages` includes presses. */
export type LostInput = "presses" | "messages";

/** Tells the owners of input that they may wrongly believe that Watchbill has received. */
export function reportLostInput(ctx: RuleContext, platform: string, lost: LostInput): void {
  const { records, team } = ctx;
  const isThere = (owner: string): boolean => team.owners.get(owner)?.accounts[platform] !== undefined;
  for (const incident of [...records.incidents.all()]) {
    if (incident.status !== "open" || incident.kind === "platform" || incident.snoozedUntil !== undefined) continue;
    const owners = incident.paged.filter((owner) => isThere(owner) && incident.shown?.[owner] !== undefined);
    const remark = `not acknowledged (a button pressed while Watchbill could not hear ${platform} was lost)`;
    if (owners.length > 0) queuePage(ctx, incident, owners, remark);
  }
  if (lost === "presses") return;
  openIncident(ctx, {
    kind: "platform",
    cause: `lost messages ${platform}`,
    summary: `Messages on ${platform} may have been lost: Watchbill was away for longer than it keeps them`,
    details: ["Read the rooms, and have any handoff or SOS that has no reaction posted again."],
    parties: [],
  });
}
