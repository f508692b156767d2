import { withdrawWake } from "../../protocols/conversations/wake-attempts.ts";
import type { Delivery } from "./delivery.ts";
import { isAnswered, stillOpen } from "./pages.ts";
import type { Tray } from "./tray.ts";

/** Whether events have overtaken a waiting delivery. */
export function isNeedless(tray: Tray, delivery: Delivery): boolean {
  if (isAnswered(tray, delivery)) return true;
  switch (delivery.type) {
    case "post":
      return (
        delivery.whileAwaiting === true && !delivery.about.some((id) => tray.desk.records.tasks.open(id)?.awaiting)
      );
    case "edit":
    case "react":
      return tray.rivals(delivery).at(-1)?.id !== delivery.id;
    case "ring":
      return withdrawWake(tray.desk, delivery);
    case "alert":
      // One that is being retried may have been overtaken by a new page, which it would silence.
      return (
        delivery.action === "acknowledge" &&
        delivery.trouble !== undefined &&
        stillOpen(tray, delivery.about).length > 0
      );
    default:
      return false;
  }
}
