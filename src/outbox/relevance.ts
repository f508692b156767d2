import { isPagingAgain } from "../../protocols/delivery/pages.ts";
import { dropReason, recordDropped } from "../../protocols/delivery/relevance.ts";
import { trimReminder } from "../../protocols/delivery/reminders.ts";
import { type Delivery, isUnsent } from "./delivery.ts";
import { wayOf } from "./outlets.ts";
import type { Tray } from "./tray.ts";

/** Whether a newer delivery sets the same thing. */
function isReplaced(tray: Tray, delivery: Delivery): boolean {
  if (delivery.type === "edit" || delivery.type === "react") return tray.rivals(delivery).at(-1)?.id !== delivery.id;
  const isLate = delivery.trouble !== undefined || delivery.writtenAt !== undefined;
  return (
    delivery.type === "alert" && delivery.action === "acknowledge" && isLate && isPagingAgain(tray.ctx, delivery.about)
  );
}

/** Removes a waiting delivery if the rules no longer want it. Says whether it did. */
export function dropIfNeedless(tray: Tray, delivery: Delivery): boolean {
  const reason = dropReason(tray.ctx, delivery);
  if (!reason && !isReplaced(tray, delivery)) return false;
  tray.deliveries.remove(delivery.id);
  if (reason) recordDropped(tray.ctx, delivery, reason, wayOf(delivery));
  return true;
}

/** The delivery with only the words that still matter. One that may have been sent must stay as it is. */
export function trimmed<D extends Delivery>(tray: Tray, delivery: D): D {
  const reminder = delivery.type === "post" && isUnsent(delivery) && trimReminder(tray.ctx, delivery);
  if (!reminder) return delivery;
  const { text, ...rest } = reminder;
  return { ...delivery, ...rest, pieces: [{ text }], parts: undefined };
}
