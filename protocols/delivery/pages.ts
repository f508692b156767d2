import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { isSilenced } from "../incidents/add-fault.ts";
import { everyOwner, ownersPagedFor } from "../incidents/owners.ts";
import { canBePaged, queuePageInPerson, sendPages } from "../incidents/paging.ts";
import { isShownTo, recordShown, revisionOf } from "../incidents/shown-pages.ts";
import type { QueuedMessage } from "./queued-message.ts";

/** A page that has reached its owner nowhere after this long is also posted in the mirror. */
export const PAGE_FALLBACK_AFTER_MS = 10_000;

export type PageDropReason = "resolved" | "acknowledged" | "snoozed";

type QueuedPage = Pick<QueuedMessage, "to" | "about" | "incidents">;

/** Why the page's owner no longer needs to be told of one incident. A new fault ends an acknowledgement or a snooze. */
export function pageDropReason(ctx: RuleContext, page: QueuedPage, id: string): PageDropReason | undefined {
  const [owner = ""] = page.to;
  const incident = ctx.records.incidents.getOpen(id);
  if (!incident) return "resolved";
  // The end of a snooze pages every owner concerned, so it does not matter who snoozed.
  if (incident.snoozedUntil !== undefined) return "snoozed";
  if (!incident.acknowledged) return undefined;
  // An owner who acknowledged it by its id knows at least what it was opened for.
  const knows = isShownTo(owner, incident) || (incident.acknowledged.by === owner && revisionOf(incident) === 0);
  return knows || !ownersPagedFor(ctx, incident.owners).includes(owner) ? "acknowledged" : undefined;
}

/** The incidents of a waiting page that its owner must still be told of. */
export function incidentsToPage(ctx: RuleContext, page: QueuedPage): string[] {
  return (page.incidents ?? []).filter((id) => pageDropReason(ctx, page, id) === undefined);
}

/** Records that a page has left. `way` says how, such as `on telegram`. */
export function recordPaged(ctx: RuleContext, { to, about, incidents }: QueuedPage, way: string): void {
  if (!incidents) return;
  for (const owner of to) {
    for (const id of incidents) ctx.journal(id, "incident.paged", `paged ${owner} ${way}`);
    recordShown(ctx, owner, about);
  }
}

/** Every way to page an owner has failed. Unless somebody has been shown an incident, the other owners are paged. */
export function pageOtherOwners(ctx: RuleContext, owner: Handle, incidents: readonly string[]): void {
  const paged = new Set<Handle>();
  for (const incident of incidents.flatMap((id) => ctx.records.incidents.getOpen(id) ?? [])) {
    // A page that only lies in an inbox has alerted nobody.
    const isShown = [...ctx.team.owners.values()].some((each) => canBePaged(each) && isShownTo(each.handle, incident));
    // No other owner may answer a request for approval.
    if (isShown || isSilenced(incident) || incident.approval) continue;
    const others = everyOwner(ctx).filter((other) => !incident.paged.includes(other));
    queuePageInPerson(ctx, incident, others, `since ${owner} cannot be reached`);
    for (const other of others) paged.add(other);
  }
  // The batch has already flushed its notifications, so these pages are sent here.
  for (const other of paged) sendPages(ctx, other);
}

/** Whether telling a pager of an old acknowledgement would silence a newer page about the same incident. */
export function isPagingAgain({ records }: RuleContext, incidents: readonly string[]): boolean {
  return incidents.some((id) => {
    const incident = records.incidents.getOpen(id);
    return incident !== undefined && !isSilenced(incident);
  });
}
