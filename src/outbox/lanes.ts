import type { Rank } from "../../protocols/delivery/ordering.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import type { Delivery } from "./delivery.ts";
import { Lane, type Queue, type Turn } from "./lane.ts";
import { laneOf, type Outlets, placeOf } from "./outlets.ts";

export interface Spot {
  readonly lane: Lane;
  readonly queue: Queue;
}

/** Where each waiting delivery stands. This is only in memory, and is built again from the deliveries at a start. */
export class Lanes {
  /** The lanes in which something may be waiting. */
  readonly active = new Set<Lane>();
  readonly #deliveries: Table<Delivery>;
  readonly #lanes = new Map<string, Lane>();
  /** The deliveries that have left their queues until another has gone, by that other's id. */
  readonly #followers = new Map<string, { readonly id: string; readonly rank: Rank }[]>();
  #outlets: Outlets;

  constructor(deliveries: Table<Delivery>, outlets: Outlets) {
    this.#deliveries = deliveries;
    this.#outlets = outlets;
  }

  /** Empties every queue, to be filled again under these outlets. */
  reset(outlets: Outlets): void {
    this.#outlets = outlets;
    this.#followers.clear();
    for (const lane of this.#lanes.values()) lane.clear();
  }

  spotOf(delivery: Delivery, rank = delivery.rank): Spot {
    const { key, budgets } = laneOf(this.#outlets, delivery);
    const lane = this.#lanes.get(key) ?? new Lane(this.#deliveries);
    this.#lanes.set(key, lane);
    lane.budgets = budgets;
    return { lane, queue: lane.queue(placeOf(delivery), rank) };
  }

  /** A platform has come back, so none of its lanes need wait to find that out. */
  endPauses(platform: string): void {
    for (const [key, lane] of this.#lanes) if (key.startsWith(`${platform} `)) lane.endPauses();
  }

  /** Queues a delivery. Given a better rank than its own, it stands in both queues, and goes from the quicker. */
  place(delivery: Delivery | undefined, rank?: Rank): void {
    if (!delivery || delivery.failedAt !== undefined) return;
    const { lane, queue } = this.spotOf(delivery, rank);
    queue.insert(delivery.id);
    this.active.add(lane);
  }

  /** Takes a delivery out of its queue until `earlier` has gone. That one inherits its rank, if it is better. */
  follow({ queue, delivery }: Turn, earlier: Delivery): void {
    queue.remove(delivery.id);
    const followers = this.#followers.get(earlier.id) ?? [];
    this.#followers.set(earlier.id, [...followers, { id: delivery.id, rank: queue.rank }]);
    if (queue.rank < earlier.rank) this.place(earlier, queue.rank);
  }

  /** Queues again the deliveries that no longer have to wait for another. Says whether there were any. */
  releaseFollowers(): boolean {
    const before = this.#followers.size;
    for (const [id, followers] of this.#followers) {
      const earlier = this.#deliveries.getOpen(id);
      if (earlier && earlier.failedAt === undefined) continue;
      this.#followers.delete(id);
      for (const follower of followers) this.place(this.#deliveries.getOpen(follower.id), follower.rank);
    }
    return this.#followers.size < before;
  }
}
