import type { Store, StoreReader, Write } from "../../adapters/store/port.ts";
import { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Team } from "../../protocols/core/team.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import { MissingRecords } from "../../protocols/ledger/table.ts";
import type { Records } from "../../protocols/records/records.ts";
import { clampWaits } from "../../protocols/recovery/clock-set-back.ts";
import { creditLostTime } from "../../protocols/recovery/lost-time.ts";
import { flushNotifications } from "../../protocols/referee.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { Batch } from "../store/batch.ts";
import { fetchMissing } from "../store/loading.ts";
import { Unavailable } from "../store/unavailable.ts";
import type { Clock } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";
import { CommitQueue } from "./commit-queue.ts";
import type { EngineCounters } from "./counters.ts";
import { DeadlineRunner } from "./deadlines.ts";
import { InputQueue } from "./input-queue.ts";
import type { LostTimeMeter } from "./lost-time-meter.ts";
import { Pacer } from "./pacer.ts";
import { DueTimer, RECHECK_EVERY_MS } from "./timer.ts";

/** A batch that takes much longer than this counts as a freeze. */
const BATCH_ENDS_WITHIN_MS = 2000;
/** A start or a freeze moves every task's clock. If that counted as a freeze, it would be done again without end. */
const MORE_MS_PER_OPEN_TASK = 0.2;

export type KeysToFetch = (records: Records) => readonly string[];

/** A `bulk` input may take long. It waits behind other bulk inputs, and usual ones may overtake it. */
export type InputSize = "usual" | "bulk";

export interface Input<T> {
  readonly work: (ctx: RuleContext) => T;
  readonly keysToFetch?: KeysToFetch | undefined;
  /** Gives the step that takes the place, in the same batch, of one that threw. */
  readonly fallback?: (error: unknown) => (ctx: RuleContext) => T;
}

interface Caller {
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

interface PendingInput extends Caller {
  readonly input: Input<unknown>;
}

interface PendingRead extends Caller {
  readonly work: (ctx: RuleContext, store: StoreReader) => unknown;
}

export interface BatcherSetup {
  readonly records: Records;
  /** Rejects only with `Unavailable`. */
  readonly store: StoreReader & Pick<Store, "commit">;
  readonly outbox: Outbox;
  readonly clock: Clock;
  readonly log: Logger;
  readonly counters: EngineCounters;
  readonly lostTime: LostTimeMeter;
  team(): Team;
  /** Whether this node is sure that it still leads. */
  isLeader(): boolean;
  /** Called while memory holds exactly what this batch will commit. What it returns is called after the commit. */
  onDecided(ctx: RuleContext): () => void;
  /** Memory may be ahead of the store, and must be thrown away. */
  onFailure(error: unknown): void;
}

const hasRaisedSos = (ctx: RuleContext): boolean => ctx.journalEntries.some(({ reason }) => reason === "incident.sos");

/**
 * Decides one batch at a time: the inputs that arrived together, and the deadlines that are due. The next batch is
 * decided while the last is being committed, but nothing is answered or sent before its own commit.
 * Reads, bulk inputs and a backlog of deadlines or chat events get only a part of each batch, so that they hold up no page.
 */
export class Batcher {
  readonly #setup: BatcherSetup;
  readonly #deadlines: DeadlineRunner;
  readonly #timer: DueTimer;
  readonly #commits: CommitQueue;
  readonly #pacer: Pacer;
  readonly #inputs = new InputQueue<PendingInput>();
  readonly #bulk: PendingInput[] = [];
  readonly #reads: PendingRead[] = [];
  /** The wall clock's time at the last batch. */
  #lastBatchAt = Number.NEGATIVE_INFINITY;
  #wanted = false;
  #running = false;
  #closed: Unavailable | undefined;

  constructor(setup: BatcherSetup) {
    this.#setup = setup;
    this.#pacer = new Pacer(setup.clock);
    this.#deadlines = new DeadlineRunner(setup, this.#pacer);
    this.#commits = new CommitQueue({ ...setup.store, commit: (writes) => this.#commit(writes) });
    const remaining = (): number | undefined => this.#remaining();
    this.#timer = new DueTimer(setup.clock, remaining, () => this.requestBatch());
  }

  decide<T>(work: (ctx: RuleContext) => T, keysToFetch?: KeysToFetch, size: InputSize = "usual"): Promise<T> {
    return this.#enqueue((resolve, reject) => {
      const pending = { input: { work, keysToFetch }, resolve, reject };
      if (size === "bulk") this.#bulk.push(pending);
      else this.#inputs.add(pending);
    });
  }

  /** Decides inputs from a platform in one batch, after those of every earlier call. `weight` is their `weightOf`. */
  decideFromChat<T>(inputs: readonly Input<T>[], weight: number): Promise<T>[] {
    const pending: PendingInput[] = [];
    const results = inputs.map((input) =>
      this.#enqueue<T>((resolve, reject) => pending.push({ input, resolve, reject })),
    );
    this.#inputs.addFromChat(pending, weight);
    return results;
  }

  /** An input that `work` itself asks for is decided in the batch that follows at once. */
  read<T>(work: (ctx: RuleContext, store: StoreReader) => T | Promise<T>): Promise<T> {
    return this.#enqueue((resolve, reject) => this.#reads.push({ work, resolve, reject }));
  }

  #enqueue<T>(add: (resolve: Caller["resolve"], reject: Caller["reject"]) => void): Promise<T> {
    if (this.#closed) return Promise.reject(this.#closed);
    this.requestBatch();
    return new Promise((resolve, reject) => add(resolve as Caller["resolve"], reject));
  }

  /** Asks for a batch, with or without inputs. */
  requestBatch(): void {
    this.#wanted = true;
    if (this.#running || this.#closed) return;
    this.#running = true;
    this.#setup.clock.soon(() => void this.#run());
  }

  /** Refuses all that is waiting or yet to come. A commit that is under way still answers its callers. */
  close(reason: Unavailable): void {
    this.#closed ??= reason;
    this.#setup.lostTime.pause();
    this.#timer.stop();
    for (const caller of [...this.#inputs.takeAll(), ...this.#bulk.splice(0), ...this.#reads.splice(0)])
      caller.reject(reason);
  }

  #remaining(): number | undefined {
    if (this.#running || this.#closed) return undefined;
    const now = this.#setup.clock.now();
    if (now < this.#lastBatchAt) return 0;
    const remaining = soonest(
      this.#deadlines.remaining(now),
      this.#setup.outbox.remaining(this.#pacer.sosRestLeft),
      this.#reads.length > 0 && this.#pacer.restLeft,
      (this.#bulk.length > 0 || this.#inputs.hasHeldBack) && this.#pacer.writingRestLeft,
    );
    const nextWithin = remaining === undefined ? Number.POSITIVE_INFINITY : Math.min(remaining, RECHECK_EVERY_MS);
    return this.#setup.lostTime.read(Math.max(0, nextWithin)) > 0 ? 0 : remaining;
  }

  async #run(): Promise<void> {
    const pacer = this.#pacer;
    pacer.beginBatch();
    // A read must see only what is committed. If a commit fails, its own batch reports that.
    const hasReads = this.#reads.length > 0 && pacer.restLeft === 0;
    if (hasReads || this.#commits.isFull) await this.#commits.whenCommitted().catch(() => undefined);
    const callers: Caller[] = [];
    try {
      this.#requireLeadership();
      if (hasReads) {
        await pacer.runReads(this.#reads, (read) => {
          callers.push(read);
          return this.#read(read);
        });
      }
      this.#wanted = false;
      await this.#decide(callers);
    } catch (error) {
      this.#fail(error, callers);
    }
    pacer.endBatch(this.#setup.outbox);
    this.#running = false;
    if (this.#wanted) this.requestBatch();
    else this.#timer.check();
  }

  #fail(error: unknown, callers: readonly Caller[]): void {
    this.#setup.onFailure(error);
    for (const caller of callers) caller.reject(this.#closed);
  }

  async #commit(writes: readonly Write[]): Promise<void> {
    const { store, clock, counters } = this.#setup;
    this.#requireLeadership();
    const began = clock.elapsed();
    await store.commit(writes);
    counters.recordCommit(clock.elapsed() - began);
  }

  #requireLeadership(): void {
    if (this.#closed) throw this.#closed;
    if (!this.#setup.isLeader()) throw new Unavailable("This node's lease ran out. Try again in a moment.");
  }

  #newContext(): RuleContext {
    const { records, clock } = this.#setup;
    return new RuleContext(this.#setup.team(), records, clock.now());
  }

  async #read(read: PendingRead): Promise<void> {
    const { records, store } = this.#setup;
    for (;;) {
      try {
        return read.resolve(await read.work(this.#newContext(), store));
      } catch (error) {
        if (error instanceof Unavailable) throw error;
        if (!(error instanceof MissingRecords)) return read.reject(error);
        await fetchMissing(records, store, error);
      }
    }
  }

  /** Adds each input that it takes to `callers`. */
  async #decide(callers: Caller[]): Promise<void> {
    const { records, outbox, clock, log } = this.#setup;
    const store = this.#commits;
    const pacer = this.#pacer;
    if (pacer.writingRestLeft === 0 && this.#inputs.admitHeldBack()) pacer.countWritingSince(clock.elapsed());
    const inputs = this.#inputs.takeBatch();
    for (const input of inputs) callers.push(input);
    const keys = this.#keysToFetch(inputs);
    if (keys.length > 0) records.addFetched(keys, await store.get(keys));
    const batch = new Batch(this.#newContext(), store, log);
    const { lostTime } = this.#setup;
    const lost = this.#closed ? 0 : lostTime.take(BATCH_ENDS_WITHIN_MS + MORE_MS_PER_OPEN_TASK * records.tasks.size);
    if (lost > 0) await batch.tryStep("credit lost time", (ctx) => creditLostTime(ctx, lost));
    if (batch.ctx.now < this.#lastBatchAt) await batch.tryStep("follow a clock that was set back", clampWaits);
    this.#lastBatchAt = batch.ctx.now;
    await outbox.recordResults(batch);

    const answers: (() => void)[] = [];
    const apply = async ({ input, resolve, reject }: PendingInput): Promise<void> => {
      try {
        const value = await batch.step(input.work).catch((error: unknown) => {
          if (error instanceof Unavailable || !input.fallback) throw error;
          return batch.step(input.fallback(error));
        });
        answers.push(() => resolve(value));
      } catch (error) {
        if (error instanceof Unavailable) throw error;
        reject(error);
      }
    };
    for (const input of inputs) await apply(input);
    await this.#deadlines.applySettledAheadOfBacklog(batch);
    if (hasRaisedSos(batch.ctx)) pacer.restForSos();
    await pacer.runWrites(this.#bulk, async (input) => {
      callers.push(input);
      const keys = this.#keysToFetch([input]);
      if (keys.length > 0) records.addFetched(keys, await store.get(keys));
      await apply(input);
    });
    await this.#deadlines.fire(batch);
    if (hasRaisedSos(batch.ctx)) pacer.restForSos();
    await batch.tryStep("flush a batch's notifications", flushNotifications);
    await outbox.plan(batch, { onlySos: pacer.sosRestLeft > 0 });

    const writes = records.drain();
    this.#requireLeadership();
    const afterCommit = this.#setup.onDecided(batch.ctx);
    const startSends = outbox.takePlanned();
    const countCommitted = pacer.countWrites(writes);
    store.add(writes, {
      onCommit: () => {
        lostTime.recordCommitted(lost);
        for (const answer of answers) answer();
        afterCommit();
        startSends();
        countCommitted();
        this.#timer.check();
      },
      onFailure: (error) => this.#fail(error, callers),
    });
  }

  #keysToFetch(inputs: readonly PendingInput[]): string[] {
    const keys: string[] = [];
    for (const { input } of inputs) {
      try {
        if (input.keysToFetch) for (const key of input.keysToFetch(this.#setup.records)) keys.push(key);
      } catch {
        // This is only a prefetch: the input's own step fetches what it lacks, or fails alone.
      }
    }
    return keys;
  }
}
