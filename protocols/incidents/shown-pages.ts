import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind } from "../core/ids.ts";
import type { Handle } from "../core/team.ts";
import type { Incident } from "../records/incident.ts";
import { PAGES, type Page } from "../records/paging.ts";

export const revisionOf = (incident: Incident): number => incident.revision ?? 0;

/** Whether a page has shown the owner the incident as it now stands. */
export const isShownTo = (owner: Handle, incident: Incident): boolean =>
  incident.shown?.[owner]?.revision === revisionOf(incident);

export function recordPage({ records, now }: RuleContext, incidents: readonly Incident[]): Page {
  const revisions = Object.fromEntries(incidents.map((incident) => [incident.id, revisionOf(incident)]));
  return records.table(PAGES).put({ id: records.nextId("PG"), at: now, revisions });
}

/** The page whose id is among these, unless retention has removed it. */
export function findPage({ records }: RuleContext, ids: readonly string[]): Page | undefined {
  const id = idsOfKind(ids, "page").at(-1);
  return id === undefined ? undefined : records.table(PAGES).get(id);
}

/** A request for approval expires some time after its first page, so that quiet hours and outages take none of that time. */
function withExpiryStarted({ team, now }: RuleContext, incident: Incident): Incident {
  const { approval } = incident;
  if (!approval || approval.paged) return incident;
  return { ...incident, approval: { ...approval, paged: true, expiresAt: now + team.rules.approvalExpires } };
}

/** The page whose id is among `about` has reached the owner, whole. */
export function recordShown(ctx: RuleContext, owner: Handle, about: readonly string[]): void {
  const { incidents } = ctx.records;
  for (const [id, revision] of Object.entries(findPage(ctx, about)?.revisions ?? {})) {
    const incident = incidents.getOpen(id);
    if (incident && (incident.shown?.[owner]?.revision ?? -1) < revision)
      incidents.put({
        ...withExpiryStarted(ctx, incident),
        shown: { ...incident.shown, [owner]: { revision, at: ctx.now } },
      });
  }
}
