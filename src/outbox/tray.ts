import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { rankOf } from "../../protocols/delivery/ordering.ts";
import { toQueuedMessage } from "../../protocols/delivery/queued-message.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import type { Send } from "../../protocols/records/send.ts";
import { DELIVERIES, type Delivery, type Label, type Parcel, type Progress, SERIES, slotOf } from "./delivery.ts";
import { type Outlets, placeOf } from "./outlets.ts";
import { keep } from "./overflow.ts";

/** A log line that waits for its batch's commit. */
export interface Remark {
  readonly level: "debug" | "info" | "warn" | "error";
  readonly message: string;
  readonly fields: object;
}

/** The outbox's records, as one batch sees them. Use it only in a step of the ledger. */
export class Tray {
  readonly ctx: RuleContext;
  readonly outlets: Outlets;
  readonly deliveries: Table<Delivery>;
  readonly #stamp: string;
  readonly #remarks: Remark[];

  /** `stamp` is random, so that keys differ between stores, and from those used after a backup that is restored. */
  constructor(ctx: RuleContext, outlets: Outlets, stamp: string, remarks: Remark[]) {
    this.ctx = ctx;
    this.outlets = outlets;
    this.deliveries = ctx.records.table(DELIVERIES);
    this.#stamp = stamp;
    this.#remarks = remarks;
  }

  labelOf(send: Send): Label {
    return { ...toQueuedMessage(this.ctx, send), rank: rankOf(this.ctx, send) };
  }

  /** Queues a delivery, at the back. It keeps any `key` that it has. */
  add(delivery: Parcel & Label & Partial<Progress>): void {
    const { records, now } = this.ctx;
    const id = records.nextId(SERIES);
    const key = delivery.key ?? this.newKey(id);
    keep(records, { ...delivery, id, key, queuedAt: now });
  }

  newKey(id: string): string {
    return `${this.#stamp}-${Number(id.slice(SERIES.length)).toString(36)}`;
  }

  /** The deliveries in the same slot, oldest first. */
  rivals(delivery: Parcel & Pick<Label, "kind">): Delivery[] {
    const slot = slotOf(delivery);
    return slot ? this.deliveries.list(slot) : [];
  }

  /** Queues an edit or a reaction in place of those that wait to set the same thing. */
  supersede(delivery: Parcel & Label): void {
    for (const old of this.rivals(delivery)) if (!old.sending) this.deliveries.remove(old.id);
    this.add(delivery);
  }

  remark(level: Remark["level"], message: string, delivery: Delivery, cause?: string): void {
    const { id, kind, about } = delivery;
    this.#remarks.push({ level, message, fields: { delivery: id, kind, to: placeOf(delivery), about, cause } });
    this.ctx.records.onUndo(() => this.#remarks.pop());
  }
}
