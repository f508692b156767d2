import { z } from "zod";
import type { Desk } from "../desk.ts";
import { type Infer, instantField } from "../ledger/fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import type { Handle } from "../team.ts";
import type { Incident } from "./incident.ts";

/**
 * What one page showed. Its id is the last of the ids that the page's send is about, so a delivery, a reply and a link
 * all carry it.
 */
const pageSchema = z.object({
  id: z.string(),
  at: instantField,
  /** Each incident that it names, with the revision that it shows. */
  revisions: z.record(z.string(), z.int()),
});
export type Page = Infer<typeof pageSchema>;

export const PAGES: TableSpec<Page> = {
  name: "page",
  schema: pageSchema,
  numbered: true,
  isOpen: () => false,
  closedAt: (page) => page.at,
};

export const isPageId = (id: string): boolean => /^PG[1-9]\d{0,9}$/.test(id);

export const revisionOf = (incident: Incident): number => incident.revision ?? 0;

/** Whether a page has shown the owner the incident as it now stands. */
export const isShownTo = (owner: Handle, incident: Incident): boolean =>
  incident.shown?.[owner]?.revision === revisionOf(incident);

export function recordPage({ records, now }: Desk, incidents: readonly Incident[]): Page {
  const revisions = Object.fromEntries(incidents.map((incident) => [incident.id, revisionOf(incident)]));
  return records.table(PAGES).put({ id: records.nextId("PG"), at: now, revisions });
}

/** The page whose id is among these, unless retention has removed it. */
export function pageAmong({ records }: Desk, ids: readonly string[]): Page | undefined {
  const id = ids.findLast(isPageId);
  return id === undefined ? undefined : records.table(PAGES).get(id);
}

/** The page whose id is among `about` has reached the owner, whole. */
export function recordShown(desk: Desk, owner: Handle, about: readonly string[]): void {
  const { incidents } = desk.records;
  for (const [id, revision] of Object.entries(pageAmong(desk, about)?.revisions ?? {})) {
    const incident = incidents.open(id);
    if (incident && (incident.shown?.[owner]?.revision ?? -1) < revision)
      incidents.put({ ...incident, shown: { ...incident.shown, [owner]: { revision, at: desk.now } } });
  }
}
