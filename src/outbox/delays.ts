import { PAGE_FALLBACK_AFTER_MS } from "../../protocols/delivery/pages.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import { MINUTE } from "../../protocols/time/duration.ts";
import type { Batch } from "../engine/batch.ts";
import type { Clock } from "../engine/clock.ts";
import { type Delivery, deliveriesOf } from "./delivery.ts";
import type { Lanes } from "./lanes.ts";
import { markHeard, reportUnheard } from "./pages.ts";
import type { Tray } from "./tray.ts";
import { MOST_AT_ONCE } from "./undeliverable.ts";

/** How long the deliveries of each group may wait before somebody is told. */
const LIMITS = new Map([
  [deliveriesOf.unheard, PAGE_FALLBACK_AFTER_MS],
  [deliveriesOf.unlistedPages, 30_000],
  [deliveriesOf.unlisted, 5 * MINUTE],
]);

/** Watches how long deliveries wait, whether they are failing, held by their platform or only behind others. */
export class Delays {
  readonly #deliveries: Table<Delivery>;
  readonly #lanes: Lanes;
  readonly #clock: Clock;
  /** The elapsed time at which this node began to lead. Waiting before that does not count. */
  readonly #since: number;

  constructor(deliveries: Table<Delivery>, lanes: Lanes, clock: Clock) {
    this.#deliveries = deliveries;
    this.#lanes = lanes;
    this.#clock = clock;
    this.#since = clock.elapsed();
  }

  /** The milliseconds until a delivery has waited too long. */
  remaining(): number | undefined {
    return soonest(...[...LIMITS.keys()].map((group) => this.#oldest(group)?.left));
  }

  /** Sends overdue pages another way, and lists what is delayed. All of them go on waiting. */
  async report(batch: Batch, tray: Tray): Promise<void> {
    for (const group of LIMITS.keys()) {
      for (let count = 0; count < MOST_AT_ONCE; count++) {
        const { delivery, left = 0 } = this.#oldest(group) ?? {};
        if (!delivery || left > 0) break;
        if (group !== deliveriesOf.unheard) await batch.step(() => this.#list(tray, delivery));
        else
          await batch.attempt(
            "report an unheard page",
            () => reportUnheard(tray, delivery),
            () => markHeard(tray, delivery),
          );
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

  #list(tray: Tray, delivery: Delivery): void {
    const { lane } = this.#lanes.spotOf(delivery);
    const trouble = delivery.trouble ?? lane.trouble ?? "It is waiting behind earlier messages.";
    if (delivery.trouble || delivery.incidents) tray.remark("error", "Still undelivered", delivery, trouble);
    tray.deliveries.put({ ...delivery, trouble, stalledAt: tray.ctx.now });
  }
}
