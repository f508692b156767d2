import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { BACKLOG_AFTER_MS } from "../../protocols/delivery/backlog.ts";
import { RANK } from "../../protocols/delivery/ordering.ts";
import { recordSent, type SentMessage } from "../../protocols/delivery/send-results.ts";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import type { Records } from "../../protocols/records/records.ts";
import type { Batch } from "../store/batch.ts";
import { type Clock, randomId } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";
import { reviewBacklog } from "./backlog.ts";
import { DelayMonitor } from "./delays.ts";
import { DELIVERIES, DELIVERY_SERIES, type Delivery, deliveryGroups, INTERNAL_ERROR } from "./delivery.ts";
import type { DestinationQueue, ScheduledSend } from "./destination-queue.ts";
import { DestinationQueues, type QueuePosition } from "./destination-queues.ts";
import { dropIfStale, trimStaleLines } from "./drop-stale.ts";
import { mergePosts } from "./merge-posts.ts";
import { countStored, hasOverflowWork, loadOverflows } from "./overflow.ts";
import { attemptOf, prepareSend, type SendCall, type SendResult } from "./prepare-send.ts";
import { queueSend } from "./queue-send.ts";
import { Requeuer } from "./requeue.ts";
import { markUndeliverable, recordSendResult } from "./send-results.ts";
import { haveSameQueues, MissingDestination, placeName, type Senders } from "./senders.ts";
import { predecessorOf } from "./task-order.ts";
import { OutboxTransaction, type PendingLogLine } from "./transaction.ts";

/** A queue has fallen behind where it is longer than this, or where its head has waited that long. */
const BEHIND = { length: 5, waitedMs: 5000 };
/** How many stale deliveries one queue may drop in a batch. */
const MOST_SKIPS = 50;
/** How many calls one batch may start, besides those for an SOS. Each takes about a millisecond of the thread. */
const MOST_CALLS = 8;
/** How often the backlog of one room is looked through. */
const REVIEW_EVERY_MS = 10_000;

const INTERRUPTED: SendResult = { ok: false, kind: "unknown", reason: "Watchbill stopped while it was being sent." };
const successOrInterrupted = (result: SendResult): SendResult => (result.ok ? result : INTERRUPTED);

/**
 * The calls whose outcomes are not yet committed, by attempt key, each with the stamp of the term that made it. They
 * outlive a failed commit, so none is made twice.
 */
export type InFlightSends = Map<string, { readonly stamp: string; readonly result: Promise<SendResult> }>;

export function waitForCalls(inFlight: InFlightSends): Promise<unknown> {
  return Promise.all([...inFlight.values()].map(({ result }) => result));
}

export interface OutboxCounts {
  readonly waiting: number;
  readonly undeliverable: number;
}

export interface OutboxSetup {
  readonly records: Records;
  readonly clock: Clock;
  readonly log: Logger;
  readonly inFlight: InFlightSends;
  /** Queue nothing, and deliver nothing. */
  readonly observe: boolean;
  /** Where people reach this server. */
  publicUrl(): string;
  /** Whether this node is sure that it still leads. */
  isLeader(): boolean;
  /** Asks for a batch. */
  requestBatch(): void;
}

interface InFlightSend extends QueuePosition {
  readonly id: string;
  readonly key: string;
}

/**
 * Delivers what the rules send. It works inside the engine's batches: `recordResults` records the calls that have ended, `plan`
 * queues new deliveries and marks the next calls, and `takePlanned` hands them over, to be made after the commit.
 */
export class Outbox {
  readonly #setup: OutboxSetup;
  readonly #deliveries: Table<Delivery>;
  readonly #stamp: string;
  readonly #queues: DestinationQueues;
  readonly #delays: DelayMonitor;
  /** When each room's backlog was last looked through, in elapsed milliseconds. */
  readonly #reviewed = new Map<string, number>();
  readonly #requeuer = new Requeuer();
  readonly #logLines: PendingLogLine[] = [];
  readonly #planned: (InFlightSend & { readonly call: SendCall })[] = [];
  readonly #ended: (InFlightSend & { readonly result: SendResult })[] = [];
  readonly #recorded: string[] = [];
  #senders: Senders;
  /** The number of the last delivery that was put in its queue. */
  #lastEnqueued = 0;
  #nextSendAt: number | undefined;
  #state: "working" | "halted" | "closed";

  constructor(setup: OutboxSetup, senders: Senders) {
    const { records, clock, inFlight, observe } = setup;
    this.#setup = setup;
    this.#senders = senders;
    this.#deliveries = records.table(DELIVERIES);
    this.#stamp = randomId(clock);
    this.#queues = new DestinationQueues(this.#deliveries, senders);
    this.#delays = new DelayMonitor(this.#deliveries, this.#queues, clock);
    this.#state = observe ? "closed" : "working";
    if (observe) return;
    this.#refillQueues();
    const inherited = new Map(inFlight);
    inFlight.clear();
    for (const delivery of this.#deliveries.all()) {
      if (!delivery.sending) continue;
      const pending = this.#inFlightOf(delivery, this.#queues.positionOf(delivery));
      const known = inherited.get(pending.key);
      pending.queue.busy = true;
      if (!known) this.#ended.push({ ...pending, result: INTERRUPTED });
      else if (known.stamp === delivery.sending) this.#trackSend(pending, known.result, known.stamp);
      // Another node has tried since. That our own call failed says nothing about that node's call.
      else this.#trackSend(pending, known.result.then(successOrInterrupted), known.stamp);
    }
  }

  /** Takes the senders of a new config, under which a delivery may belong in another queue. Call between batches. */
  reconfigure(senders: Senders): void {
    const isSame = haveSameQueues(this.#senders, senders);
    this.#senders = senders;
    this.#queues.senders = senders;
    if (!isSame) this.#refillQueues();
  }

  #refillQueues(): void {
    this.#queues.clear();
    for (const delivery of [...this.#deliveries.all()].sort((a, b) => compareIds(a.id, b.id)))
      this.#queues.enqueue(delivery);
    this.#lastEnqueued = this.#setup.records.lastNumber(DELIVERY_SERIES);
  }

  transaction(ctx: RuleContext): OutboxTransaction {
    return new OutboxTransaction(ctx, this.#senders, this.#stamp, this.#logLines);
  }

  counts(): OutboxCounts {
    const { records } = this.#setup;
    const listed = this.#deliveries.count(deliveryGroups.failed);
    return {
      waiting: this.#deliveries.size - listed + countStored(records, false),
      undeliverable: listed + countStored(records, true),
    };
  }

  get isSendingSos(): boolean {
    return this.#deliveries.count(deliveryGroups.sos) > 0;
  }

  /** The milliseconds until the outbox needs a batch, if it will. Until `sosRestLeft` has passed, no call is due. */
  remaining(sosRestLeft: number): number | undefined {
    if (this.#state !== "working") return undefined;
    const scheduled = this.#nextSendAt !== undefined && this.#nextSendAt - this.#setup.clock.elapsed();
    return soonest(scheduled !== false && Math.max(scheduled, sosRestLeft), this.#delays.remaining());
  }

  async recordResults(batch: Batch): Promise<void> {
    const tx = this.transaction(batch.ctx);
    for (const { id, key, queue, rankQueue, result } of this.#ended.splice(0)) {
      const record = (): SentMessage | undefined => recordSendResult(tx, id, result);
      const sent = await batch.tryStep("record a delivery", record, () => this.#abandon(tx, id));
      if (sent) await batch.tryStep("tell the rules of a delivery", (ctx) => recordSent(ctx, sent));
      if (sent?.post) this.#requeuer.recordPost(sent.post.platform);
      if (sent?.post && rankQueue.recovered) this.#queues.endPauses(sent.post.platform);
      queue.busy = false;
      this.#recorded.push(key);
    }
    if (this.#state !== "working" || !hasOverflowWork(this.#setup.records)) return;
    for (const delivery of (await batch.tryStep("load waiting deliveries", loadOverflows)) ?? []) {
      this.#queues.enqueue(delivery);
      this.#reviewed.delete(placeName(delivery));
    }
  }

  /** With `onlySos`, other calls wait for a later batch. */
  async plan(batch: Batch, { onlySos }: { onlySos: boolean }): Promise<void> {
    const { records, observe, requestBatch } = this.#setup;
    const { sends } = batch.ctx;
    const tx = this.transaction(batch.ctx);
    if (this.#state === "working" && (await this.#requeuer.requeueStranded(batch, tx, this.#queues))) requestBatch();
    // Giving up on a page makes the rules send again, so this repeats until they add no more sends.
    let expanded = 0;
    while (!observe) {
      for (; expanded < sends.length; expanded++) {
        const send = sends[expanded];
        if (send && send.route.via !== "none") await batch.tryStep(`queue a ${send.kind}`, () => queueSend(tx, send));
      }
      if (this.#state === "working") await this.#dispatch(batch, tx, onlySos && this.isSendingSos ? 0 : MOST_CALLS);
      if (expanded === sends.length) break;
    }
    if (this.#state === "working" && hasOverflowWork(records)) requestBatch();
    const { undeliverable } = this.counts();
    if (undeliverable === (records.undeliverableCount.getOpen("team")?.undeliverable ?? 0)) return;
    await batch.step(() => records.undeliverableCount.put({ id: "team", undeliverable }));
    // The board shows the count, and this batch has already flushed its notifications.
    requestBatch();
  }

  /** Ends the batch. Call what it returns once the batch is committed, to make the calls that `plan` marked. */
  takePlanned(): () => void {
    const { log, inFlight, isLeader } = this.#setup;
    const [logLines, recorded, planned] = [this.#logLines.splice(0), this.#recorded.splice(0), this.#planned.splice(0)];
    return () => {
      if (this.#state === "closed") return;
      for (const { level, fields, message } of logLines) log[level](fields, message);
      for (const key of recorded) inFlight.delete(key);
      for (const { call, ...pending } of planned) {
        // After a freeze, another node may already have made this call.
        if (isLeader()) this.#trackSend(pending, this.#callAdapter(call), this.#stamp);
      }
    };
  }

  /** Starts no more calls, but goes on queueing, and records the results of those in flight. */
  halt(): void {
    if (this.#state === "working") this.#state = "halted";
  }

  /** Resolves once the calls under way have ended. */
  async waitForSends(): Promise<void> {
    await waitForCalls(this.#setup.inFlight);
  }

  close(): void {
    this.#state = "closed";
  }

  #inFlightOf(delivery: Delivery, position: QueuePosition): InFlightSend {
    return { id: delivery.id, key: attemptOf(delivery).key, ...position };
  }

  #enqueueNew(): void {
    while (this.#lastEnqueued < this.#setup.records.lastNumber(DELIVERY_SERIES))
      this.#queues.enqueue(this.#deliveries.getOpen(DELIVERY_SERIES + ++this.#lastEnqueued));
  }

  async #dispatch(batch: Batch, tx: OutboxTransaction, mostCalls: number): Promise<void> {
    const { clock } = this.#setup;
    await this.#delays.report(batch, tx);
    this.#enqueueNew();
    this.#queues.releaseFollowers();
    this.#nextSendAt = undefined;
    let reordered = false;
    for (const queue of this.#queues.active) {
      for (let skips = 0; !queue.busy; skips++) {
        const now = clock.elapsed();
        const scheduled = queue.next(now);
        if (!scheduled) this.#queues.active.delete(queue);
        const mustWait = this.#planned.length >= mostCalls && scheduled?.rankQueue.rank !== RANK.sos;
        if (!scheduled || scheduled.at > now || skips === MOST_SKIPS || mustWait) {
          this.#nextSendAt = soonest(this.#nextSendAt, scheduled?.at);
          break;
        }
        if (await this.#review(batch, tx, scheduled.delivery)) continue;
        const earlier = predecessorOf(this.#deliveries, scheduled.delivery);
        if (earlier) {
          this.#queues.waitBehind(scheduled, earlier);
          reordered = true;
          continue;
        }
        const call = await this.#begin(batch, tx, queue, scheduled);
        queue.busy = call !== undefined;
        const { delivery, rankQueue } = scheduled;
        if (!call) continue;
        this.#planned.push({ ...this.#inFlightOf(delivery, { queue, rankQueue }), call });
        this.#queues.moveToBack(queue);
      }
    }
    // Either may have added work to a queue that this loop has already passed.
    if (this.#queues.releaseFollowers() || reordered) this.#nextSendAt = clock.elapsed();
  }

  /** Looks through the backlog of a room whose next post has waited long. Says whether it did. */
  async #review(batch: Batch, tx: OutboxTransaction, next: Delivery): Promise<boolean> {
    if (next.type !== "post" || next.target.type !== "room") return false;
    if (batch.ctx.now - (next.writtenAt ?? next.queuedAt) < BACKLOG_AFTER_MS) return false;
    const now = this.#setup.clock.elapsed();
    if (now < (this.#reviewed.get(placeName(next)) ?? -Infinity) + REVIEW_EVERY_MS) return false;
    this.#reviewed.set(placeName(next), now);
    const first = await batch.tryStep("look through a backlog", () => reviewBacklog(tx, next));
    for (const { id } of first ?? []) this.#queues.enqueue(this.#deliveries.getOpen(id), RANK.handoff);
    this.#enqueueNew();
    return true;
  }

  /** Gives the call for a scheduled send. Where there is none, the delivery has left its queue. */
  #begin(
    batch: Batch,
    tx: OutboxTransaction,
    queue: DestinationQueue,
    { rankQueue, delivery }: ScheduledSend,
  ): Promise<SendCall | undefined> {
    const begin = (): SendCall | undefined => {
      if (dropIfStale(tx, delivery)) return undefined;
      const behind = rankQueue.length > BEHIND.length || batch.ctx.now - delivery.queuedAt >= BEHIND.waitedMs;
      // Where calls cost nothing, a relay is better left a message of its own, with its own author.
      // While calls fail, messages stay apart, so that each can still be left out once it is stale.
      const merge = behind && !queue.lastError && (queue.budgets.length > 0 || delivery.kind !== "relay");
      let next = trimStaleLines(tx, delivery);
      try {
        if (merge && next.type === "post") next = mergePosts(tx, next, rankQueue.behindHead());
        return prepareSend(tx, next, this.#setup.publicUrl());
      } catch (error) {
        if (!(error instanceof MissingDestination)) throw error;
        markUndeliverable(tx, next, error.message);
        return undefined;
      }
    };
    return batch.tryStep("prepare a delivery", begin, () => this.#abandon(tx, delivery.id));
  }

  /** Marks as failed a delivery on which our own code throws. It does as little as possible, so as not to throw too. */
  #abandon(tx: OutboxTransaction, id: string): undefined {
    const delivery = tx.deliveries.getOpen(id);
    if (delivery) tx.deliveries.put({ ...delivery, sending: undefined, trouble: INTERNAL_ERROR, failedAt: tx.ctx.now });
  }

  async #callAdapter(call: SendCall): Promise<SendResult> {
    try {
      return await call();
    } catch (error) {
      this.#setup.log.error({ err: error }, "An adapter threw. This is a bug in Watchbill");
      return { ok: false, kind: "permanent", reason: INTERNAL_ERROR };
    }
  }

  #trackSend(pending: InFlightSend, result: Promise<SendResult>, stamp: string): void {
    const { clock, inFlight, requestBatch } = this.#setup;
    inFlight.set(pending.key, { stamp, result });
    void result.then((result) => {
      pending.queue.recordResult(pending.rankQueue, pending.id, result, clock);
      this.#ended.push({ ...pending, result });
      requestBatch();
    });
  }
}
