import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { BACKLOG_AFTER_MS } from "../../protocols/delivery/backlog.ts";
import { RANK } from "../../protocols/delivery/ordering.ts";
import { recordSent } from "../../protocols/delivery/send-results.ts";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import type { Records } from "../../protocols/records/records.ts";
import type { Batch } from "../engine/batch.ts";
import { type Clock, randomName } from "../engine/clock.ts";
import type { Logger } from "../log.ts";
import { reviewBacklog } from "./backlog.ts";
import { attemptOf, type Call, prepare, type Result } from "./calls.ts";
import { Delays } from "./delays.ts";
import { BUG, DELIVERIES, type Delivery, deliveriesOf, SERIES } from "./delivery.ts";
import { expand } from "./expansion.ts";
import type { Lane, Turn } from "./lane.ts";
import { Lanes, type Spot } from "./lanes.ts";
import { merged } from "./merging.ts";
import { NoOutlet, type Outlets, placeOf } from "./outlets.ts";
import { countStored, needsTending, tendOverflows } from "./overflow.ts";
import { dropIfNeedless, trimmed } from "./relevance.ts";
import { Salvage } from "./salvage.ts";
import { giveUp, settle } from "./settlement.ts";
import { predecessorOf } from "./task-order.ts";
import { type Remark, Tray } from "./tray.ts";

/** A queue has fallen behind where it is longer than this, or where its head has waited that long. */
const BEHIND = { length: 5, waitedMs: 5000 };
/** How many needless deliveries one lane may clear in a batch. */
const MOST_SKIPS = 500;
/** How often the backlog of one room is looked through. */
const REVIEW_EVERY_MS = 10_000;

const INTERRUPTED: Result = { ok: false, kind: "unknown", reason: "Watchbill stopped while it was being sent." };

/** The calls whose outcomes are not yet committed, by attempt key. They outlive a failed commit, so none is made twice. */
export type Flights = Map<string, Promise<Result>>;

export interface OutboxCounts {
  readonly waiting: number;
  readonly undeliverable: number;
}

export interface OutboxSetup {
  readonly records: Records;
  readonly clock: Clock;
  readonly log: Logger;
  readonly flights: Flights;
  /** Queue nothing, and deliver nothing. */
  readonly observe: boolean;
  /** Where people reach this server. */
  publicUrl(): string;
  /** Whether this node is sure that it still leads. */
  leads(): boolean;
  /** Asks for a batch. */
  poke(): void;
}

interface Flight extends Spot {
  readonly id: string;
  readonly key: string;
}

/**
 * Delivers what the rules send. It works inside the engine's batches: `settle` records the calls that have ended, `plan`
 * queues new deliveries and marks the next calls, and `launch` makes them once all that is committed.
 */
export class Outbox {
  readonly #setup: OutboxSetup;
  readonly #deliveries: Table<Delivery>;
  readonly #stamp: string;
  readonly #lanes: Lanes;
  readonly #delays: Delays;
  /** When each room's backlog was last looked through, in elapsed milliseconds. */
  readonly #reviewed = new Map<string, number>();
  readonly #salvage = new Salvage();
  readonly #remarks: Remark[] = [];
  readonly #planned: (Flight & { readonly call: Call })[] = [];
  readonly #ended: (Flight & { readonly result: Result })[] = [];
  readonly #settled: string[] = [];
  #outlets: Outlets;
  /** The number of the last delivery that was put in its lane. */
  #placed = 0;
  #nextTurnAt: number | undefined;
  #state: "working" | "halted" | "closed";

  constructor(setup: OutboxSetup, outlets: Outlets) {
    const { records, clock, flights, observe } = setup;
    this.#setup = setup;
    this.#outlets = outlets;
    this.#deliveries = records.table(DELIVERIES);
    this.#stamp = randomName(clock);
    this.#lanes = new Lanes(this.#deliveries, outlets);
    this.#delays = new Delays(this.#deliveries, this.#lanes, clock);
    this.#state = observe ? "closed" : "working";
    if (observe) return;
    this.refit(outlets);
    const inherited = new Map(flights);
    flights.clear();
    for (const delivery of this.#deliveries.all()) {
      if (!delivery.sending) continue;
      const flight = this.#flightOf(delivery, this.#lanes.spotOf(delivery));
      const known = inherited.get(flight.key);
      flight.lane.busy = true;
      if (known) this.#follow(flight, known);
      else this.#ended.push({ ...flight, result: INTERRUPTED });
    }
  }

  /** Takes the outlets of a new config, under which each delivery may belong in another lane. Call between batches. */
  refit(outlets: Outlets): void {
    this.#outlets = outlets;
    this.#lanes.reset(outlets);
    for (const delivery of [...this.#deliveries.all()].sort((a, b) => compareIds(a.id, b.id)))
      this.#lanes.place(delivery);
    this.#placed = this.#setup.records.lastNumber(SERIES);
  }

  tray(ctx: RuleContext): Tray {
    return new Tray(ctx, this.#outlets, this.#stamp, this.#remarks);
  }

  counts(): OutboxCounts {
    const { records } = this.#setup;
    const listed = this.#deliveries.count(deliveriesOf.failed);
    return {
      waiting: this.#deliveries.size - listed + countStored(records, false),
      undeliverable: listed + countStored(records, true),
    };
  }

  /** The milliseconds until the outbox needs a batch, if it will. */
  remaining(): number | undefined {
    if (this.#state !== "working") return undefined;
    const turn = this.#nextTurnAt !== undefined && this.#nextTurnAt - this.#setup.clock.elapsed();
    return soonest(turn, this.#delays.remaining());
  }

  async settle(batch: Batch): Promise<void> {
    const tray = this.tray(batch.ctx);
    for (const { id, key, lane, queue, result } of this.#ended.splice(0)) {
      const sent = await batch.attempt(
        "record a delivery",
        () => settle(tray, id, result),
        () => this.#abandon(tray, id),
      );
      if (sent) await batch.attempt("tell the rules of a delivery", (ctx) => recordSent(ctx, sent));
      if (sent?.post) this.#salvage.posted(sent.post.platform);
      if (sent?.post && queue.recovered) this.#lanes.endPauses(sent.post.platform);
      lane.busy = false;
      this.#settled.push(key);
    }
    if (this.#state !== "working" || !needsTending(this.#setup.records)) return;
    for (const delivery of (await batch.attempt("load waiting deliveries", tendOverflows)) ?? []) {
      this.#lanes.place(delivery);
      this.#reviewed.delete(placeOf(delivery));
    }
  }

  async plan(batch: Batch): Promise<void> {
    const { records, observe, poke } = this.#setup;
    const { sends } = batch.ctx;
    const tray = this.tray(batch.ctx);
    if (this.#state === "working" && (await this.#salvage.work(batch, tray))) poke();
    // Giving up on a page makes the rules send again, so this goes round until they have no more to say.
    let expanded = 0;
    while (!observe) {
      for (let send = sends[expanded]; send; send = sends[++expanded]) {
        const next = send;
        if (next.route.via !== "none") await batch.attempt(`queue a ${next.kind}`, () => expand(tray, next));
      }
      if (this.#state === "working") await this.#dispatch(batch, tray);
      if (expanded === sends.length) break;
    }
    if (this.#state === "working" && needsTending(records)) poke();
    const { undeliverable } = this.counts();
    if (undeliverable === (records.undeliverableCount.getOpen("team")?.undeliverable ?? 0)) return;
    await batch.step(() => records.undeliverableCount.put({ id: "team", undeliverable }));
    // The board shows the count, and this batch has already concluded.
    poke();
  }

  launch(): void {
    const { log, flights, leads } = this.#setup;
    if (this.#state === "closed") return;
    for (const { level, fields, message } of this.#remarks.splice(0)) log[level](fields, message);
    for (const key of this.#settled.splice(0)) flights.delete(key);
    for (const { call, ...flight } of this.#planned.splice(0)) {
      // After a freeze, another node may already have made this call.
      if (leads()) this.#follow(flight, this.#make(call));
    }
  }

  /** Starts no more calls, but goes on queueing, and settling those under way. */
  halt(): void {
    if (this.#state === "working") this.#state = "halted";
  }

  /** Resolves once the calls under way have ended. */
  async landed(): Promise<void> {
    await Promise.all(this.#setup.flights.values());
  }

  close(): void {
    this.#state = "closed";
  }

  #flightOf(delivery: Delivery, spot: Spot): Flight {
    return { id: delivery.id, key: attemptOf(delivery).key, ...spot };
  }

  #placeNew(): void {
    while (this.#placed < this.#setup.records.lastNumber(SERIES))
      this.#lanes.place(this.#deliveries.getOpen(SERIES + ++this.#placed));
  }

  async #dispatch(batch: Batch, tray: Tray): Promise<void> {
    const { clock } = this.#setup;
    await this.#delays.report(batch, tray);
    this.#placeNew();
    this.#lanes.releaseFollowers();
    this.#nextTurnAt = undefined;
    let reordered = false;
    for (const lane of this.#lanes.active) {
      for (let skips = 0; !lane.busy; skips++) {
        const now = clock.elapsed();
        const turn = lane.next(now);
        if (!turn) this.#lanes.active.delete(lane);
        if (!turn || turn.at > now || skips === MOST_SKIPS) {
          this.#nextTurnAt = soonest(this.#nextTurnAt, turn?.at);
          break;
        }
        if (await this.#review(batch, tray, turn.delivery)) continue;
        const earlier = predecessorOf(this.#deliveries, turn.delivery);
        if (earlier) {
          this.#lanes.follow(turn, earlier);
          reordered = true;
          continue;
        }
        const call = await this.#begin(batch, tray, lane, turn);
        lane.busy = call !== undefined;
        if (call) this.#planned.push({ ...this.#flightOf(turn.delivery, { lane, queue: turn.queue }), call });
      }
    }
    // Either may have given work to a lane that has had its turn.
    if (this.#lanes.releaseFollowers() || reordered) this.#nextTurnAt = clock.elapsed();
  }

  /** Looks through the backlog of a room whose next post has waited long. Says whether it did. */
  async #review(batch: Batch, tray: Tray, next: Delivery): Promise<boolean> {
    if (next.type !== "post" || next.target.type !== "room") return false;
    if (batch.ctx.now - (next.writtenAt ?? next.queuedAt) < BACKLOG_AFTER_MS) return false;
    const now = this.#setup.clock.elapsed();
    if (now < (this.#reviewed.get(placeOf(next)) ?? -Infinity) + REVIEW_EVERY_MS) return false;
    this.#reviewed.set(placeOf(next), now);
    const first = await batch.attempt("look through a backlog", () => reviewBacklog(tray, next));
    for (const { id } of first ?? []) this.#lanes.place(this.#deliveries.getOpen(id), RANK.handoff);
    this.#placeNew();
    return true;
  }

  /** Gives the call for a turn. Where there is none, the delivery has left its queue. */
  #begin(batch: Batch, tray: Tray, lane: Lane, { queue, delivery }: Turn): Promise<Call | undefined> {
    const begin = (): Call | undefined => {
      if (dropIfNeedless(tray, delivery)) return undefined;
      const behind = queue.length > BEHIND.length || batch.ctx.now - delivery.queuedAt >= BEHIND.waitedMs;
      // Where calls cost nothing, a relay is better left a message of its own, with its own author.
      // While calls fail, messages stay apart, so that each can still be left out once it is stale.
      const merge = behind && !lane.trouble && (lane.budgets.length > 0 || delivery.kind !== "relay");
      let next = trimmed(tray, delivery);
      try {
        if (merge && next.type === "post") next = merged(tray, next, queue.behindHead());
        return prepare(tray, next, this.#setup.publicUrl());
      } catch (error) {
        if (!(error instanceof NoOutlet)) throw error;
        giveUp(tray, next, error.message);
        return undefined;
      }
    };
    return batch.attempt("prepare a delivery", begin, () => this.#abandon(tray, delivery.id));
  }

  /** Sets aside a delivery on which our own code throws, by the least that can throw again. */
  #abandon(tray: Tray, id: string): undefined {
    const delivery = tray.deliveries.getOpen(id);
    if (delivery) tray.deliveries.put({ ...delivery, sending: undefined, trouble: BUG, failedAt: tray.ctx.now });
  }

  async #make(call: Call): Promise<Result> {
    try {
      return await call();
    } catch (error) {
      this.#setup.log.error({ err: error }, "An adapter threw. This is a bug in Watchbill");
      return { ok: false, kind: "permanent", reason: BUG };
    }
  }

  #follow(flight: Flight, outcome: Promise<Result>): void {
    const { clock, flights, poke } = this.#setup;
    flights.set(flight.key, outcome);
    void outcome.then((result) => {
      flight.lane.ended(flight.queue, flight.id, result, clock);
      this.#ended.push({ ...flight, result });
      poke();
    });
  }
}
