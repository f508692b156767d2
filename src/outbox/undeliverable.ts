import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { idsOfKind } from "../../protocols/core/ids.ts";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { recordDropped } from "../../protocols/delivery/relevance.ts";
import type { Records } from "../../protocols/records/records.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { CLEARED_ERRORS, DELIVERIES, type Delivery, deliveryGroups, isUnsent } from "./delivery.ts";
import { DISMISSED_DELIVERIES } from "./dismissed.ts";
import { storeDelivery } from "./overflow.ts";
import { joinPieces } from "./post-text.ts";
import { describeWay, placeName } from "./senders.ts";
import type { OutboxTransaction } from "./transaction.ts";

/** How many are retried or dismissed in one batch, so that a long backlog holds up no page. */
export const MOST_AT_ONCE = 500;

/** A delivery that failed for good or has long been waiting, as plain JSON with ISO times. */
export const UNDELIVERABLE = z.object({
  id: z.string(),
  kind: z.string(),
  /** In words, such as `the room work on PLATFORM`. */
  destination: z.string(),
  to: z.array(z.string()).readonly(),
  about: z.array(z.string()).readonly(),
  text: z.string(),
  reason: z.string(),
  queuedAt: z.iso.datetime(),
  failedAt: z.iso.datetime(),
});
export type Undeliverable = z.output<typeof UNDELIVERABLE>;

function viewOf(delivery: Delivery): Undeliverable {
  const { id, kind, to, about, queuedAt, stalledAt, failedAt = stalledAt ?? queuedAt, trouble = "" } = delivery;
  const text = delivery.type === "post" ? joinPieces(delivery.pieces) : "text" in delivery ? delivery.text : [];
  const stillTrying = delivery.failedAt === undefined && " (It is delayed, and Watchbill is still trying.)";
  const outlook = stillTrying || (delivery.stranded ? " (It will go by itself once the platform is back.)" : "");
  const times = { queuedAt: toIso(queuedAt), failedAt: toIso(failedAt) };
  const destination = placeName(delivery);
  return { id, kind, destination, to, about, text: toPlainText(text), reason: trouble + outlook, ...times };
}

export function listUndeliverable(
  records: Records,
  page: { limit?: number; after?: string | undefined },
): Undeliverable[] {
  return records.table(DELIVERIES).list(deliveryGroups.failed, page.limit, page.after).map(viewOf);
}

export function listWaiting(records: Records, limit: number): Omit<Undeliverable, "failedAt" | "reason">[] {
  const waiting = [];
  for (const delivery of records.table(DELIVERIES).all()) {
    if ((delivery.failedAt ?? delivery.stalledAt) !== undefined) continue;
    const { failedAt: _failedAt, reason: _reason, ...view } = viewOf(delivery);
    if (waiting.push(view) === limit) break;
  }
  return waiting;
}

export function undeliverableIds(records: Records): string[] {
  const failed = records.table(DELIVERIES).list(deliveryGroups.failed);
  return failed.map(({ id }) => id);
}

function removeUndeliverable(records: Records, id: string): Undeliverable | Refusal {
  const deliveries = records.table(DELIVERIES);
  const delivery = deliveries.getOpen(id);
  if (!delivery || (delivery.failedAt ?? delivery.stalledAt) === undefined)
    return refuse("not-found", "No undeliverable message has that id. It may have been retried or dismissed already.");
  deliveries.remove(id);
  return viewOf(delivery);
}

/** Records what an owner did with a delivery, in the journals of that owner and of the delivery's tasks and incidents. */
function journalAction(
  ctx: RuleContext,
  delivery: Delivery,
  verb: "retried" | "dismissed" | "restored",
  by?: Handle,
): void {
  if (by === undefined) return;
  const { kind, about, incidents } = delivery;
  // `recordDropped` has told the incidents of a dismissed page.
  const ofIncidents = incidents && verb === "dismissed" ? [] : idsOfKind(about, "incident");
  const detail = `${by} ${verb} the undeliverable ${kind} for ${placeName(delivery)}`;
  for (const subject of [by, ...idsOfKind(about, "task"), ...ofIncidents])
    ctx.journal(subject, `delivery.${verb}`, detail, { by });
}

export function dismissDelivery(ctx: RuleContext, id: string, by?: Handle): Undeliverable | Refusal {
  const delivery = ctx.records.table(DELIVERIES).getOpen(id);
  const result = removeUndeliverable(ctx.records, id);
  if (!delivery || isRefusal(result)) return result;
  if (delivery.incidents) recordDropped(ctx, delivery, "dismissed", describeWay(delivery));
  ctx.records.table(DISMISSED_DELIVERIES).put({ id, at: ctx.now, delivery });
  journalAction(ctx, delivery, "dismissed", by);
  return result;
}

/** Lists dismissed deliveries as undeliverable again, and gives their number. */
export function restoreDeliveries(ctx: RuleContext, ids: readonly string[], by: Handle): number {
  const dismissed = ctx.records.table(DISMISSED_DELIVERIES);
  const found = dismissed.getAll([...new Set(ids)]).filter((each) => each !== undefined);
  for (const { id, at, delivery } of found) {
    dismissed.remove(id);
    // A call that was in flight when it was dismissed may have got through.
    const maybeSentSince = delivery.maybeSentSince ?? (delivery.sending ? delivery.queuedAt : undefined);
    const stopped = { failedAt: delivery.failedAt ?? at, sending: undefined, unheard: undefined, maybeSentSince };
    storeDelivery(ctx.records, { ...delivery, ...stopped });
    journalAction(ctx, delivery, "restored", by);
  }
  return found.length;
}

/** A post of which nothing can have got through need not keep to its parts, and so can merge again. */
function withoutParts(delivery: Delivery): Delivery {
  return delivery.type === "post" && isUnsent(delivery) ? { ...delivery, parts: undefined } : delivery;
}

/** A failed delivery as it waits again. Undefined where a newer one sets the same thing, which this one would undo. */
function nextTryOf(tx: OutboxTransaction, delivery: Delivery): Delivery | undefined {
  if ((tx.withSameKey(delivery).at(-1) ?? delivery).id !== delivery.id) return undefined;
  const times = { failedAt: undefined, queuedAt: tx.ctx.now, writtenAt: delivery.writtenAt ?? delivery.queuedAt };
  return { ...withoutParts(delivery), ...CLEARED_ERRORS, ...times, stranded: undefined };
}

/** Queues it again under a new id, from the part at which it failed. One that has only stalled is being tried already. */
export function retryDelivery(tx: OutboxTransaction, id: string, by?: Handle): Undeliverable | Refusal {
  const delivery = tx.deliveries.getOpen(id);
  if (delivery?.stalledAt !== undefined && delivery.failedAt === undefined) return viewOf(delivery);
  if (delivery?.failedAt === undefined) return removeUndeliverable(tx.ctx.records, id);
  journalAction(tx.ctx, delivery, "retried", by);
  const again = nextTryOf(tx, delivery);
  if (again) tx.add(again);
  return removeUndeliverable(tx.ctx.records, id);
}

/** Lets a failed delivery wait again under its own id, so that it goes before the later ones that are still waiting. */
export function retryInPlace(tx: OutboxTransaction, id: string): void {
  const delivery = tx.deliveries.getOpen(id);
  if (delivery?.failedAt === undefined) return;
  const again = nextTryOf(tx, delivery);
  if (again) storeDelivery(tx.ctx.records, again);
  else tx.deliveries.remove(id);
}
