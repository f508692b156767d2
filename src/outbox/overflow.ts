import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { endOverflow, reportOverflow } from "../../protocols/delivery/backlog.ts";
import type { Infer } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import type { Records } from "../../protocols/records/records.ts";
import { bucketOf, DELIVERIES, type Delivery } from "./delivery.ts";
import { placeName } from "./senders.ts";

/** How many deliveries of one bucket are kept in memory. */
export const MOST_IN_MEMORY = 5000;
/** This many take a few milliseconds to load and commit. */
const MOST_LOADED_AT_ONCE = 50;

/** The deliveries of one bucket, whose name is its id, that wait in the store: those numbered `first` up to `end`. */
const overflowSchema = z.object({
  id: z.string(),
  place: z.string(),
  failed: z.boolean(),
  first: z.int(),
  end: z.int(),
  /** The rules have been told of it. */
  reported: z.boolean().optional(),
});
type Overflow = Infer<typeof overflowSchema>;

export const OVERFLOWS: TableSpec<Overflow> = { name: "overflow", schema: overflowSchema, isOpen: () => true };

/** A delivery that is not in memory. Its id is its bucket and its number there. Retention leaves it alone. */
export const STORED_DELIVERIES: TableSpec<{ readonly id: string; readonly delivery: Delivery }> = {
  name: "stored-delivery",
  schema: z.object({ id: z.string(), delivery: DELIVERIES.schema }),
  isOpen: () => false,
};

/** Puts a delivery in its bucket: in memory if there is room and none waits in the store before it, else in the store. */
export function storeDelivery(records: Records, delivery: Delivery): void {
  const deliveries = records.table(DELIVERIES);
  const overflows = records.table(OVERFLOWS);
  const bucket = bucketOf(delivery);
  if (bucket === undefined || (!overflows.getOpen(bucket) && deliveries.count(bucket) < MOST_IN_MEMORY)) {
    deliveries.put(delivery);
    return;
  }
  const failed = delivery.failedAt !== undefined;
  const overflow = overflows.getOpen(bucket) ?? { id: bucket, place: placeName(delivery), failed, first: 0, end: 0 };
  const stored = { ...delivery, unheard: undefined, writtenAt: delivery.writtenAt ?? delivery.queuedAt };
  if (deliveries.getOpen(delivery.id)) deliveries.remove(delivery.id);
  records.table(STORED_DELIVERIES).put({ id: `${bucket}/${overflow.end}`, delivery: stored });
  overflows.put({ ...overflow, end: overflow.end + 1 });
}

export function countStored(records: Records, failed: boolean): number {
  let count = 0;
  for (const each of records.table(OVERFLOWS).all()) if (each.failed === failed) count += each.end - each.first;
  return count;
}

export function hasOverflow(records: Records, place: string): boolean {
  return [...records.table(OVERFLOWS).all()].some((overflow) => overflow.place === place);
}

/** How many of an overflow can be loaded now. It waits until a whole share fits. */
function loadableCount(records: Records, { id, first, end }: Overflow): number {
  const share = Math.min(end - first, MOST_LOADED_AT_ONCE);
  return records.table(DELIVERIES).count(id) + share <= MOST_IN_MEMORY ? share : 0;
}

export function hasOverflowWork(records: Records): boolean {
  for (const each of records.table(OVERFLOWS).all())
    if (!each.reported || loadableCount(records, each) > 0) return true;
  return false;
}

/** Reports each new overflow, and loads from each that has room again. Gives what it loaded. */
export function loadOverflows(ctx: RuleContext): Delivery[] {
  const { records } = ctx;
  const overflows = records.table(OVERFLOWS);
  const stored = records.table(STORED_DELIVERIES);
  const loaded: Delivery[] = [];
  for (const overflow of [...overflows.all()]) {
    const { id, place, first, end, reported } = overflow;
    const count = loadableCount(records, overflow);
    if (reported && count === 0) continue;
    if (!reported) reportOverflow(ctx, place, MOST_IN_MEMORY);
    for (const row of stored.getAll(Array.from({ length: count }, (_, i) => `${id}/${first + i}`))) {
      if (!row) continue;
      stored.remove(row.id);
      // A restore may have marked it as failed, and so moved it to another bucket.
      if (bucketOf(row.delivery) === id) loaded.push(records.table(DELIVERIES).put(row.delivery));
      else storeDelivery(records, row.delivery);
    }
    if (first + count < end) overflows.put({ ...overflow, first: first + count, reported: true });
    else overflows.remove(id);
  }
  if (overflows.size === 0) endOverflow(ctx);
  return loaded;
}
