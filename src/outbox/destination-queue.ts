import type { RateLimit } from "../../adapters/chat/port.ts";
import { isTransient } from "../../adapters/results.ts";
import { RANK, type Rank } from "../../protocols/delivery/ordering.ts";
import { compareIds, positionAfter } from "../../protocols/ledger/id-list.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import { backoffMs } from "../../protocols/time/backoff.ts";
import { HOUR, MINUTE } from "../../protocols/time/duration.ts";
import type { Clock } from "../system/clock.ts";
import type { Delivery } from "./delivery.ts";
import type { SendResult } from "./prepare-send.ts";

/** The share of a budget that only pages and urgent lines may spend. */
const RESERVE = 0.2;
/** A smaller budget than this refills too soon to be worth a reserve. */
const RESERVE_FROM = 10;

const FIRST_PAUSE_MS = 250;
const URGENT = { longestPauseMs: 30_000, failures: 5, longestHoldMs: MINUTE };
const PAGE = { ...URGENT, longestPauseMs: 10_000, failures: 3 };
const NORMAL = { longestPauseMs: 30_000, failures: 20, longestHoldMs: HOUR };
/**
 * By rank: the longest pause between tries; after how many failures in a row a delivery stops holding up those behind
 * it, which is about a second for a page, a few for an urgent line and five minutes for the rest; and how long it
 * obeys a request to wait before it tries once more.
 */
const RETRY_POLICIES: Record<Rank, typeof URGENT> = {
  [RANK.sos]: PAGE,
  [RANK.page]: PAGE,
  [RANK.urgent]: URGENT,
  [RANK.handoff]: NORMAL,
  [RANK.usual]: NORMAL,
  [RANK.board]: NORMAL,
};
/** A long outage sets many deliveries aside, and together they must not overload the platform. */
const MOST_ASIDE = 10;

/**
 * The deliveries of one rank to one place, in order. Those that leave the table are skipped when they come up, so that
 * taking one out costs nothing. Times are elapsed milliseconds.
 */
export class RankQueue {
  readonly rank: Rank;
  failures = 0;
  notBefore = 0;
  /** Whether its last call worked after others had failed. */
  recovered = false;
  readonly #table: Table<Delivery>;
  #ids: string[] = [];
  #start = 0;

  constructor(table: Table<Delivery>, rank: Rank) {
    this.#table = table;
    this.rank = rank;
  }

  /** At least as many as are waiting. */
  get length(): number {
    return this.#ids.length - this.#start;
  }

  /** Puts it among the others by age, unless it is here already. */
  insert(id: string): void {
    const at = Math.max(this.#start, positionAfter(this.#ids, id));
    if (at > this.#start && this.#ids[at - 1] === id) return;
    // The ids before the head are dropped first, so that the list stays in order.
    if (at === this.#start) this.#ids.splice(0, at, id);
    else this.#ids.splice(at, 0, id);
    if (at === this.#start) this.#start = 0;
  }

  /** Says whether it was here. */
  remove(id: string): boolean {
    const index = this.#ids.indexOf(id, this.#start);
    if (index >= 0) this.#ids.splice(index, 1);
    return index >= 0;
  }

  clear(): void {
    this.#ids = [];
    this.#start = 0;
  }

  /** Not for use inside a step, whose undoing could bring back what this has passed. */
  head(): Delivery | undefined {
    while (this.length > 0 && !this.#waiting(this.#start)) this.#start++;
    if (this.#start > this.length) {
      this.#ids = this.#ids.slice(this.#start);
      this.#start = 0;
    }
    return this.#waiting(this.#start);
  }

  *behindHead(): Generator<Delivery> {
    for (let i = this.#start + 1; i < this.#ids.length; i++) {
      const delivery = this.#waiting(i);
      if (delivery) yield delivery;
    }
  }

  #waiting(index: number): Delivery | undefined {
    const delivery = this.#table.getOpen(this.#ids[index] ?? "");
    return delivery?.failedAt === undefined ? delivery : undefined;
  }
}

/** The next delivery of a `DestinationQueue`, and when it may be sent. */
export interface ScheduledSend {
  readonly rankQueue: RankQueue;
  readonly delivery: Delivery;
  readonly at: number;
}

/** Calls that go out one at a time, within shared budgets. Times are elapsed milliseconds. */
export class DestinationQueue {
  budgets: RateLimit["budgets"] = [];
  busy = false;
  /** Why the last call failed, where that may pass. */
  lastError: string | undefined;
  /** The platform last asked, at `from`, for no calls for `ms`. */
  #hold = { from: 0, ms: 0 };
  readonly #table: Table<Delivery>;
  readonly #queues = new Map<string, RankQueue>();
  /** A queue each for the deliveries that keep failing, since the fault may be their own. */
  readonly #aside = new Set<RankQueue>();
  /** When the latest calls ended. The platform counted each of them by then. */
  #calls: number[] = [];

  constructor(table: Table<Delivery>) {
    this.#table = table;
  }

  rankQueue(place: string, rank: Rank): RankQueue {
    const key = `${rank} ${place}`;
    const rankQueue = this.#queues.get(key) ?? new RankQueue(this.#table, rank);
    this.#queues.set(key, rankQueue);
    return rankQueue;
  }

  /** Empties the queues, and keeps the memory of what was spent. */
  clear(): void {
    for (const rankQueue of this.#queues.values()) rankQueue.clear();
    this.#aside.clear();
  }

  /** Records how the call for the delivery `id`, from `rankQueue`, has just ended. */
  recordResult(rankQueue: RankQueue, id: string, result: SendResult, clock: Clock): void {
    const now = clock.elapsed();
    // A call that never reached the platform used none of its budget.
    if (result.ok || result.kind !== "retry" || result.retryAfterMs) this.#spend(now);
    this.lastError = !result.ok && isTransient(result) ? result.reason : undefined;
    rankQueue.recovered = result.ok && rankQueue.failures > 0;
    if (result.ok) this.#hold = { from: 0, ms: 0 };
    if (result.ok || result.kind === "gone" || result.kind === "permanent") {
      // An outage is over, so the best rank goes next, without waiting for its backoff.
      if (rankQueue.recovered) this.endPauses();
      rankQueue.failures = 0;
    } else if (result.retryAfterMs) {
      this.#hold = { from: now, ms: result.retryAfterMs };
    } else {
      const policy = RETRY_POLICIES[rankQueue.rank];
      rankQueue.notBefore = now + backoffMs(clock, ++rankQueue.failures, FIRST_PAUSE_MS, policy.longestPauseMs);
      if (rankQueue.failures >= policy.failures) this.#setAside(rankQueue, id);
    }
  }

  /** Lets each queue that is pausing after a failure try again at once. */
  endPauses(): void {
    for (const rankQueue of this.#all()) rankQueue.notBefore = 0;
  }

  #setAside(rankQueue: RankQueue, id: string): void {
    const { rank } = rankQueue;
    // Nothing may block a page for ever, and the rules limit how many pages there are.
    const isFull = rank > RANK.page && [...this.#aside].filter((each) => each.rank === rank).length >= MOST_ASIDE;
    if (this.#aside.has(rankQueue) || isFull || !rankQueue.remove(id)) return;
    const own = new RankQueue(this.#table, rankQueue.rank);
    own.insert(id);
    own.failures = rankQueue.failures;
    own.notBefore = rankQueue.notBefore;
    this.#aside.add(own);
    rankQueue.failures = 0;
  }

  *#all(): Generator<RankQueue> {
    yield* this.#queues.values();
    yield* this.#aside;
  }

  #spend(now: number): void {
    const remembered = Math.max(0, ...this.budgets.map(({ count }) => count));
    this.#calls.push(now);
    if (this.#calls.length > 2 * remembered) this.#calls = this.#calls.slice(this.#calls.length - remembered);
  }

  /** The soonest send; among those that can go now, the best rank and then the oldest. Undefined where nothing waits. */
  next(now: number): ScheduledSend | undefined {
    let best: ScheduledSend | undefined;
    for (const rankQueue of this.#all()) {
      const delivery = rankQueue.head();
      if (!delivery) {
        this.#aside.delete(rankQueue);
        continue;
      }
      const heldUntil = this.#hold.from + Math.min(this.#hold.ms, RETRY_POLICIES[rankQueue.rank].longestHoldMs);
      // After a change of config, it may still be in flight in the queue that it had before.
      const at = delivery.sending
        ? Infinity
        : Math.max(now, heldUntil, rankQueue.notBefore, this.#budgetAllowsAt(rankQueue.rank));
      const order =
        best && (at - best.at || rankQueue.rank - best.rankQueue.rank || compareIds(delivery.id, best.delivery.id));
      if (order === undefined || order < 0) best = { rankQueue, delivery, at };
    }
    return best;
  }

  #budgetAllowsAt(rank: Rank): number {
    let at = 0;
    for (const { count, perMs } of this.budgets) {
      const reserve = rank > RANK.urgent && count >= RESERVE_FROM ? Math.ceil(count * RESERVE) : 0;
      const oldest = this.#calls[this.#calls.length - (count - reserve)];
      if (oldest !== undefined) at = Math.max(at, oldest + perMs);
    }
    return at;
  }
}
