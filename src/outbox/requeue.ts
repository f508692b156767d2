import type { Instant } from "../../protocols/time/instant.ts";
import type { Batch } from "../store/batch.ts";
import { deliveryGroups } from "./delivery.ts";
import type { DestinationQueues } from "./destination-queues.ts";
import type { OutboxTransaction } from "./transaction.ts";
import { MOST_AT_ONCE, retryInPlace } from "./undeliverable.ts";

/** Queues again, oldest first, the deliveries that were stranded on a platform, each time that it shows that it works. */
export class Requeuer {
  /** For each platform, the `since` of the period of being up for which its stranded deliveries were gathered. */
  readonly #gathered = new Map<string, Instant>();
  readonly #due = new Set<string>();

  /** A platform can refuse our token for a while and still count as up, so a successful post also shows that it works. */
  recordPost(platform: string): void {
    this.#gathered.delete(platform);
  }

  /** Does one batch's share, and says whether more is left. */
  async requeueStranded(batch: Batch, tx: OutboxTransaction, queues: DestinationQueues): Promise<boolean> {
    for (const { id: platform, state, since } of tx.ctx.records.platformStatus.all()) {
      if (state !== "up") this.#gathered.delete(platform);
      else if (this.#gathered.get(platform) !== since) {
        this.#gathered.set(platform, since);
        for (const { id } of tx.deliveries.list(deliveryGroups.stranded(platform))) this.#due.add(id);
      }
    }
    let done = 0;
    for (const id of this.#due) {
      if (done++ === MOST_AT_ONCE) return true;
      this.#due.delete(id);
      await batch.tryStep("queue a stranded delivery", () => retryInPlace(tx, id));
      queues.enqueue(tx.deliveries.getOpen(id));
    }
    return false;
  }
}
