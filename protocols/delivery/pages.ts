import type { Desk } from "../desk.ts";
import { isSilenced } from "../incidents/joining.ts";
import { page, sendPages } from "../incidents/paging.ts";
import { isShownTo, recordShown, revisionOf } from "../incidents/shown.ts";
import type { Handle } from "../team.ts";
import type { Queued } from "./queued.ts";

/** A page that has reached its owner nowhere after this long is also posted in the mirror. */
export const PAGE_FALLBACK_AFTER_MS = 10_000;

export type PageDropReason = "resolved" | "acknowledged" | "snoozed";

type Page = Pick<Queued, "to" | "about" | "incidents">;

/** Why the page's owner no longer needs to hear of one incident. A new fault ends an acknowledgement or a snooze. */
export function pageDropReason(desk: Desk, { to: [owner = ""] }: Page, id: string): PageDropReason | undefined {
  const incident = desk.records.incidents.open(id);
  if (!incident) return "resolved";
  // The end of a snooze pages every owner concerned, so it does not matter who snoozed.
  if (incident.snoozedUntil !== undefined) return "snoozed";
  if (!incident.acknowledged) return undefined;
  // An owner who acknowledged it by its id knows at least what it was opened for.
  const knows = isShownTo(owner, incident) || (incident.acknowledged.by === owner && revisionOf(incident) === 0);
  return knows || !incident.owners.includes(owner) ? "acknowledged" : undefined;
}

/** The incidents of a waiting page that its owner must still hear of. */
export function incidentsToPage(desk: Desk, page: Page): string[] {
  return (page.incidents ?? []).filter((id) => pageDropReason(desk, page, id) === undefined);
}

/** Records that a page has left. `way` says how, such as `on telegram`. */
export function recordPaged(desk: Desk, { to, about, incidents }: Page, way: string): void {
  if (!incidents) return;
  for (const owner of to) {
    for (const id of incidents) desk.note(id, "incident.paged", `paged ${owner} ${way}`);
    recordShown(desk, owner, about);
  }
}

/** Every way to page an owner has failed. Unless somebody has been shown an incident, the other owners are paged. */
export function pageOtherOwners(desk: Desk, owner: Handle, incidents: readonly string[]): void {
  const paged = new Set<Handle>();
  for (const incident of incidents.flatMap((id) => desk.records.incidents.open(id) ?? [])) {
    const isShown = Object.values(incident.shown ?? {}).some(({ revision }) => revision === revisionOf(incident));
    if (isShown || isSilenced(incident)) continue;
    const others = [...desk.team.owners.keys()].filter((other) => !incident.paged.includes(other));
    page(desk, incident, others, `since ${owner} cannot be reached`);
    for (const other of others) paged.add(other);
  }
  // The batch has concluded by now.
  for (const other of paged) sendPages(desk, other);
}

/** Whether telling a pager of an old acknowledgement would silence a newer page about the same incident. */
export function isPagingAgain({ records }: Desk, incidents: readonly string[]): boolean {
  return incidents.some((id) => {
    const incident = records.incidents.open(id);
    return incident !== undefined && !isSilenced(incident);
  });
}
