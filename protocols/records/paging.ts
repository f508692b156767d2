import { z } from "zod";
import type { Handle } from "../core/team.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

const PAGE_CLASSES = ["sos", "urgent", "normal"] as const;
export type PageClass = (typeof PAGE_CLASSES)[number];

/** An incident that an owner is yet to be paged about. Its id is the owner and the incident. */
const pendingPageSchema = z.object({
  id: z.string(),
  owner: handleField,
  incident: z.string(),
  /** Pages of one class are held back together, and sent together. */
  class: z.enum(PAGE_CLASSES),
  /** Who sent it, if it is an SOS. */
  sender: handleField.optional(),
  /** Why this is not the first page, if it is not, in a few words that follow the id. */
  note: z.string().optional(),
});
export type PendingPage = Infer<typeof pendingPageSchema>;

/** Names of the groups in which pending pages are listed. */
export const pendingPageGroup = {
  class: (owner: Handle, pageClass: PageClass): string => `${owner} ${pageClass}`,
  sender: (owner: Handle, sender: Handle): string => `${owner} from ${sender}`,
};

export const PENDING_PAGES: TableSpec<PendingPage> = {
  name: "owed-page",
  schema: pendingPageSchema,
  isOpen: () => true,
  groups: ({ owner, class: pageClass, sender }) => [
    pendingPageGroup.class(owner, pageClass),
    ...(sender === undefined ? [] : [pendingPageGroup.sender(owner, sender)]),
  ],
};

/** How an owner has lately been paged, and when pages that are held back go out. */
const pagingSchema = z.object({
  id: handleField,
  recent: z.array(instantField),
  /** The senders whose SOS were paged lately, each with the time of that page. */
  recentSos: z.array(z.object({ sender: handleField, at: instantField })).optional(),
  releaseAt: instantField.optional(),
});
export type Paging = Infer<typeof pagingSchema>;

export const PAGING: TableSpec<Paging> = {
  name: "paging",
  schema: pagingSchema,
  isOpen: () => true,
  dueAt: (paging) => paging.releaseAt,
};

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
