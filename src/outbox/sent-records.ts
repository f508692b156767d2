import { z } from "zod";
import { buttonSchema, textSchema } from "../../protocols/core/text.ts";
import { handleField, type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import type { StoredRecord, TableSpec } from "../../protocols/ledger/table.ts";
import { PAGES } from "../../protocols/records/paging.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import { DELIVERIES, pieceSchema } from "./delivery.ts";
import { DISMISSED_DELIVERIES } from "./dismissed.ts";
import { OVERFLOWS, STORED_DELIVERIES } from "./overflow.ts";

/** Where a relayed message was posted on one platform. Its id is the platform and the message. */
const relayCopySchema = z.object({
  id: z.string(),
  at: instantField,
  room: z.string(),
  refs: z.array(z.string()),
  /** Where it shares a post: the message whose copy holds all the `pieces` and the current `refs`. */
  first: z.string().optional(),
  pieces: z.array(pieceSchema).optional(),
});
export type RelayCopy = Infer<typeof relayCopySchema>;

/** A page in a chat. Its id is the platform and the ref. */
const pageCopySchema = z.object({
  id: z.string(),
  at: instantField,
  platform: z.string(),
  ref: z.string(),
  incidents: z.array(z.string()),
  text: textSchema,
  buttons: z.array(buttonSchema),
  /** The latest news of each incident. */
  updates: z.record(z.string(), textSchema),
});
export type PageCopy = Infer<typeof pageCopySchema>;

/** Where an incident, whose id this has, was paged. */
const pagedSchema = z.object({
  id: z.string(),
  at: instantField,
  copies: z.array(z.string()),
  pagers: z.array(
    z.object({
      owner: handleField,
      pager: z.string(),
      urgent: z.boolean(),
      /** How many pages have been tried on it, and the delivery key of the last. */
      tried: z.object({ pages: z.int(), key: z.string() }).optional(),
    }),
  ),
});
export type PagedIncident = Infer<typeof pagedSchema>;

/** The board of a room on one platform, by `roomKeyOf`. */
const pinnedSchema = z.object({
  id: z.string(),
  ref: z.string(),
  /** The room's address at the time, as JSON. A room that has moved needs a new board. */
  address: z.string(),
});
type PinnedBoard = Infer<typeof pinnedSchema>;

/** The referee's words in a room that is on no platform, where only the dashboard can show them. */
const roomLineSchema = z.object({ id: z.string(), at: instantField, room: z.string(), text: z.string() });
type RoomLine = Infer<typeof roomLineSchema>;

type Timed = StoredRecord & { readonly at: Instant };

function closedTable<R extends Timed>(name: string, schema: z.ZodType<R>): TableSpec<R> {
  return { name, schema, isOpen: () => false, closedAt: (record) => record.at };
}

export const RELAY_COPIES = closedTable<RelayCopy>("relay-copy", relayCopySchema);
export const PAGE_COPIES = closedTable<PageCopy>("page-copy", pageCopySchema);
export const PAGED_INCIDENTS = closedTable<PagedIncident>("paged", pagedSchema);
export const ROOM_LINES: TableSpec<RoomLine> = { ...closedTable("room-line", roomLineSchema), numbered: true };
export const PINNED_BOARDS: TableSpec<PinnedBoard> = { name: "pinned", schema: pinnedSchema, isOpen: () => true };

export const OUTBOX_TABLES: readonly TableSpec<StoredRecord>[] = [
  DELIVERIES,
  OVERFLOWS,
  STORED_DELIVERIES,
  DISMISSED_DELIVERIES,
  RELAY_COPIES,
  PAGE_COPIES,
  PAGED_INCIDENTS,
  PAGES,
  ROOM_LINES,
  PINNED_BOARDS,
];
