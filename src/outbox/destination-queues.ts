import type { Rank } from "../../protocols/delivery/ordering.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import type { Delivery } from "./delivery.ts";
import { DestinationQueue, type RankQueue, type ScheduledSend } from "./destination-queue.ts";
import { placeName, rateLimitOf, type Senders } from "./senders.ts";

export interface QueuePosition {
  readonly queue: DestinationQueue;
  readonly rankQueue: RankQueue;
}

/** The queue of each waiting delivery. This is only in memory, and is built again from the deliveries at a start. */
export class DestinationQueues {
  /** The queues in which something may be waiting. */
  readonly active = new Set<DestinationQueue>();
  readonly #deliveries: Table<Delivery>;
  readonly #queues = new Map<string, DestinationQueue>();
  /** The deliveries that have left their queues until another has gone, by that other's id. */
  readonly #followers = new Map<string, { readonly id: string; readonly rank: Rank }[]>();
  senders: Senders;

  constructor(deliveries: Table<Delivery>, senders: Senders) {
    this.#deliveries = deliveries;
    this.senders = senders;
  }

  clear(): void {
    this.#followers.clear();
    for (const queue of this.#queues.values()) queue.clear();
  }

  positionOf(delivery: Delivery, rank = delivery.rank): QueuePosition {
    const { key, budgets } = rateLimitOf(this.senders, delivery);
    const queue = this.#queues.get(key) ?? new DestinationQueue(this.#deliveries);
    this.#queues.set(key, queue);
    queue.budgets = budgets;
    return { queue, rankQueue: queue.rankQueue(placeName(delivery), rank) };
  }

  /** Call when a platform has come back, so that its queues try again at once. */
  endPauses(platform: string): void {
    for (const [key, queue] of this.#queues) if (key.startsWith(`${platform} `)) queue.endPauses();
  }

  /** Queues a delivery. Given a better rank than its own, it is in both queues, and is sent from the quicker one. */
  enqueue(delivery: Delivery | undefined, rank?: Rank): void {
    if (!delivery || delivery.failedAt !== undefined) return;
    const { queue, rankQueue } = this.positionOf(delivery, rank);
    rankQueue.insert(delivery.id);
    this.active.add(queue);
  }

  /** Call when a queue has had its turn, so that the others get theirs. */
  moveToBack(queue: DestinationQueue): void {
    this.active.delete(queue);
    this.active.add(queue);
  }

  /** Takes a delivery out of its queue until `earlier` has gone. That one inherits its rank, if it is better. */
  waitBehind({ rankQueue, delivery }: ScheduledSend, earlier: Delivery): void {
    rankQueue.remove(delivery.id);
    const followers = this.#followers.get(earlier.id) ?? [];
    this.#followers.set(earlier.id, [...followers, { id: delivery.id, rank: rankQueue.rank }]);
    if (rankQueue.rank < earlier.rank) this.enqueue(earlier, rankQueue.rank);
  }

  /** Queues again the deliveries that no longer have to wait for another. Says whether there were any. */
  releaseFollowers(): boolean {
    const before = this.#followers.size;
    for (const [id, followers] of this.#followers) {
      const earlier = this.#deliveries.getOpen(id);
      if (earlier && earlier.failedAt === undefined) continue;
      this.#followers.delete(id);
      for (const follower of followers) this.enqueue(this.#deliveries.getOpen(follower.id), follower.rank);
    }
    return this.#followers.size < before;
  }
}
