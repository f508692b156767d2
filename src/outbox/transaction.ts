import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { rankOf } from "../../protocols/delivery/ordering.ts";
import { toQueuedMessage } from "../../protocols/delivery/queued-message.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import type { Send } from "../../protocols/records/send.ts";
import {
  DELIVERIES,
  DELIVERY_SERIES,
  type Delivery,
  type DeliveryLabel,
  type DeliveryPayload,
  type DeliveryProgress,
  replaceKeyOf,
} from "./delivery.ts";
import { storeDelivery } from "./overflow.ts";
import { placeName, type Senders } from "./senders.ts";

/** A log line that waits for its batch's commit. */
export interface PendingLogLine {
  readonly level: "debug" | "info" | "warn" | "error";
  readonly message: string;
  readonly fields: object;
}

/** The outbox's records, as one batch sees them. Use it only in a step of the ledger. */
export class OutboxTransaction {
  readonly ctx: RuleContext;
  readonly senders: Senders;
  readonly deliveries: Table<Delivery>;
  readonly stamp: string;
  readonly #logLines: PendingLogLine[];

  /** `stamp` is random, so that keys differ between stores, and from those used after a backup that is restored. */
  constructor(ctx: RuleContext, senders: Senders, stamp: string, logLines: PendingLogLine[]) {
    this.ctx = ctx;
    this.senders = senders;
    this.deliveries = ctx.records.table(DELIVERIES);
    this.stamp = stamp;
    this.#logLines = logLines;
  }

  labelOf(send: Send): DeliveryLabel {
    return { ...toQueuedMessage(this.ctx, send), rank: rankOf(this.ctx, send) };
  }

  /** Queues a delivery, at the back. It keeps any `key` that it has. */
  add(delivery: DeliveryPayload & DeliveryLabel & Partial<DeliveryProgress>): void {
    const { records, now } = this.ctx;
    const id = records.nextId(DELIVERY_SERIES);
    const key = delivery.key ?? `${this.stamp}-${Number(id.slice(DELIVERY_SERIES.length)).toString(36)}`;
    storeDelivery(records, { ...delivery, id, key, queuedAt: now });
  }

  /** The deliveries that set the same thing, oldest first. */
  withSameKey(delivery: DeliveryPayload & Pick<DeliveryLabel, "kind">): Delivery[] {
    const slot = replaceKeyOf(delivery);
    return slot ? this.deliveries.list(slot) : [];
  }

  /** Queues an edit or a reaction in place of those that wait to set the same thing. */
  supersede(delivery: DeliveryPayload & DeliveryLabel): void {
    for (const old of this.withSameKey(delivery)) if (!old.sending) this.deliveries.remove(old.id);
    this.add(delivery);
  }

  log(level: PendingLogLine["level"], message: string, delivery: Delivery, cause?: string): void {
    const { id, kind, about } = delivery;
    this.#logLines.push({ level, message, fields: { delivery: id, kind, to: placeName(delivery), about, cause } });
    this.ctx.records.onUndo(() => this.#logLines.pop());
  }
}
