import { PAGE_FALLBACK_AFTER_MS } from "../../protocols/delivery/pages.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import { MINUTE } from "../../protocols/time/duration.ts";
import type { Batch } from "../store/batch.ts";
import type { Clock } from "../system/clock.ts";
import { type Delivery, deliveryGroups } from "./delivery.ts";
import type { DestinationQueues } from "./destination-queues.ts";
import { markPageDelivered, reportUndeliveredPage } from "./pages.ts";
import type { OutboxTransaction } from "./transaction.ts";
import { MOST_AT_ONCE } from "./undeliverable.ts";

/** How long the deliveries of each group may wait before somebody is told. */
const LIMITS = new Map([
  [deliveryGroups.unheard, PAGE_FALLBACK_AFTER_MS],
  [deliveryGroups.unlistedPages, 30_000],
  [deliveryGroups.unlisted, 5 * MINUTE],
]);

/** Checks how long deliveries wait, whether they are failing, held by their platform or only behind others. */
export class DelayMonitor {
  readonly #deliveries: Table<Delivery>;
  readonly #queues: DestinationQueues;
  readonly #clock: Clock;
  /** The elapsed time at which this node began to lead. Waiting before that does not count. */
  readonly #since: number;

  constructor(deliveries: Table<Delivery>, queues: DestinationQueues, clock: Clock) {
    this.#deliveries = deliveries;
    this.#queues = queues;
    this.#clock = clock;
    this.#since = clock.elapsed();
  }

  /** The milliseconds until a delivery has waited too long. */
  remaining(): number | undefined {
    return soonest(...[...LIMITS.keys()].map((group) => this.#oldest(group)?.left));
  }

  /** Sends overdue pages another way, and lists what is delayed. All of them go on waiting. */
  async report(batch: Batch, tx: OutboxTransaction): Promise<void> {
    for (const group of LIMITS.keys()) {
      for (let count = 0; count < MOST_AT_ONCE; count++) {
        const { delivery, left = 0 } = this.#oldest(group) ?? {};
        if (!delivery || left > 0) break;
        const fallBack = (): void => reportUndeliveredPage(tx, delivery);
        if (group !== deliveryGroups.unheard) await batch.step(() => this.#list(tx, delivery));
        else await batch.tryStep("report an undelivered page", fallBack, () => markPageDelivered(tx, delivery));
      }
    }
  }

  #oldest(group: string): { delivery: Delivery; left: number } | undefined {
    const [delivery] = this.#deliveries.list(group, 1);
    if (!delivery) return undefined;
    const age = this.#clock.now() - delivery.queuedAt;
    // A time in the future means that the clock was set back, and the wait so far is unknown.
    const waited = Math.min(age < 0 ? Infinity : age, this.#clock.elapsed() - this.#since);
    return { delivery, left: (LIMITS.get(group) ?? 0) - waited };
  }

  #list(tx: OutboxTransaction, delivery: Delivery): void {
    const { queue } = this.#queues.positionOf(delivery);
    const reason = delivery.trouble ?? queue.lastError ?? "It is waiting behind earlier messages.";
    if (delivery.trouble || delivery.incidents) tx.log("error", "Still undelivered", delivery, reason);
    tx.deliveries.put({ ...delivery, trouble: reason, stalledAt: tx.ctx.now });
  }
}
