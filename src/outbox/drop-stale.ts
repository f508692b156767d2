import { isPagingAgain } from "../../protocols/delivery/pages.ts";
import { dropReason, recordDropped } from "../../protocols/delivery/relevance.ts";
import { trimReminder } from "../../protocols/delivery/reminders.ts";
import { type Delivery, isUnsent } from "./delivery.ts";
import { describeWay } from "./senders.ts";
import type { OutboxTransaction } from "./transaction.ts";

/** Whether a newer delivery sets the same thing. */
function isReplaced(tx: OutboxTransaction, delivery: Delivery): boolean {
  if (delivery.type === "edit" || delivery.type === "react") return tx.withSameKey(delivery).at(-1)?.id !== delivery.id;
  if (delivery.type !== "alert" || delivery.action !== "acknowledge") return false;
  const isLate = delivery.trouble !== undefined || delivery.writtenAt !== undefined;
  return isLate && isPagingAgain(tx.ctx, delivery.about);
}

/** Removes a waiting delivery if the rules no longer want it. Says whether it did. */
export function dropIfStale(tx: OutboxTransaction, delivery: Delivery): boolean {
  const reason = dropReason(tx.ctx, delivery);
  if (!reason && !isReplaced(tx, delivery)) return false;
  tx.deliveries.remove(delivery.id);
  if (reason) recordDropped(tx.ctx, delivery, reason, describeWay(delivery));
  return true;
}

/** The delivery with only the words that still matter. One that may have been sent must stay as it is. */
export function trimStaleLines<D extends Delivery>(tx: OutboxTransaction, delivery: D): D {
  const reminder = delivery.type === "post" && isUnsent(delivery) && trimReminder(tx.ctx, delivery);
  if (!reminder) return delivery;
  const { text, ...rest } = reminder;
  return { ...delivery, ...rest, pieces: [{ text }], parts: undefined };
}
