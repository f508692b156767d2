import { z } from "zod";
import type { Desk } from "../desk.ts";
import { type Infer, instantField } from "../ledger/fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import type { Handle } from "../team.ts";
import { answerOf, type Queued } from "./queued.ts";

/** A page that has reached its owner nowhere after this long is also posted in the mirror. */
export const PAGE_FALLBACK_AFTER_MS = 10_000;

/** What the last page that reached an owner said about an incident. Its id is the incident and the owner. */
const shownPageSchema = z.object({ id: z.string(), at: instantField, content: z.string() });

export const SHOWN_PAGES: TableSpec<Infer<typeof shownPageSchema>> = {
  name: "shown-page",
  schema: shownPageSchema,
  isOpen: () => false,
  closedAt: (shown) => shown.at,
};

export type PageDropReason = "resolved" | "acknowledged" | "snoozed";

type Page = Pick<Queued, "to" | "incidents" | "shows">;

function lastShown({ records }: Desk, incident: string, owner: Handle): string | undefined {
  return records.table(SHOWN_PAGES).get(`${incident} ${owner}`)?.content;
}

/** Why the page's owner no longer needs to hear of one incident. An answer covers only what its giver had been shown. */
export function pageDropReason(desk: Desk, { to: [owner = ""], shows }: Page, id: string): PageDropReason | undefined {
  const incident = desk.records.incidents.open(id);
  if (!incident) return "resolved";
  const { content, answer = "" } = shows?.[id] ?? {};
  // A page that was written after the answer says something that the answer did not cover.
  if (answerOf(incident) === "" || answerOf(incident) === answer) return undefined;

  const snoozed = incident.snoozedUntil !== undefined;
  const reason = snoozed ? "snoozed" : "acknowledged";
  if (content !== undefined && lastShown(desk, id, owner) === content) return reason;
  // The end of a snooze pages every owner concerned, so it does not matter who snoozed.
  const by = snoozed ? owner : (incident.acknowledged?.by ?? owner);
  const answeredAnOlderPage = (lastShown(desk, id, by) ?? content) !== content;
  if (answeredAnOlderPage) return undefined;
  return by === owner || !incident.owners.includes(owner) ? reason : undefined;
}

/** The incidents of a waiting page that its owner must still hear of. */
export function incidentsToPage(desk: Desk, page: Page): string[] {
  return (page.incidents ?? []).filter((id) => pageDropReason(desk, page, id) === undefined);
}

/** Records that a page has left. `way` says how, such as `on telegram`. */
export function recordPaged(desk: Desk, { to, incidents = [], shows }: Page, way: string): void {
  for (const owner of to) {
    for (const id of incidents) {
      desk.note(id, "incident.paged", `paged ${owner} ${way}`);
      const content = shows?.[id]?.content;
      if (content) desk.records.table(SHOWN_PAGES).put({ id: `${id} ${owner}`, at: desk.now, content });
    }
  }
}

/** Whether telling a pager of an old acknowledgement would silence a newer page about the same incident. */
export function isPagingAgain({ records }: Desk, incidents: readonly string[]): boolean {
  return incidents.some((id) => {
    const incident = records.incidents.open(id);
    return incident !== undefined && answerOf(incident) === "";
  });
}
