import type { Store, StoreReader } from "../../adapters/store/port.ts";
import { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Team } from "../../protocols/core/team.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import { MissingRecords } from "../../protocols/ledger/table.ts";
import type { Records } from "../../protocols/records/records.ts";
import { clampWaits } from "../../protocols/recovery/clock-set-back.ts";
import { flushNotifications } from "../../protocols/referee.ts";
import type { Logger } from "../log.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { Alarm } from "./alarm.ts";
import { Batch } from "./batch.ts";
import type { Clock } from "./clock.ts";
import { Deadlines } from "./deadlines.ts";
import { fetchInto } from "./loading.ts";
import type { Tally } from "./tally.ts";
import { Unavailable } from "./unavailable.ts";

export type Wants = (records: Records) => readonly string[];

/** Gives the step that takes the place, in the same batch, of one that threw. */
type Otherwise<T> = (error: unknown) => (ctx: RuleContext) => T;

interface Caller {
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

interface Input extends Caller {
  readonly work: (ctx: RuleContext) => unknown;
  readonly wants: Wants | undefined;
  readonly otherwise: Otherwise<unknown> | undefined;
}

interface Reading extends Caller {
  readonly work: (ctx: RuleContext, store: StoreReader) => unknown;
}

export interface BatcherSetup {
  readonly records: Records;
  /** Rejects only with `Unavailable`. */
  readonly store: StoreReader & Pick<Store, "commit">;
  readonly outbox: Outbox;
  readonly clock: Clock;
  readonly log: Logger;
  readonly tally: Tally;
  team(): Team;
  /** Whether this node is sure that it still leads. */
  leads(): boolean;
  committed(ctx: RuleContext): void;
  /** Memory may be ahead of the store, and must be thrown away. */
  failed(error: unknown): void;
}

/** Runs one batch at a time: the inputs that arrived together, the clocks that are due, and one commit for them all. */
export class Batcher {
  readonly #setup: BatcherSetup;
  readonly #deadlines: Deadlines;
  readonly #alarm: Alarm;
  #inputs: Input[] = [];
  #readings: Reading[] = [];
  /** The wall clock's time at the last batch. */
  #lastBatchAt = Number.NEGATIVE_INFINITY;
  #wanted = false;
  #running = false;
  #closed: Unavailable | undefined;

  constructor(setup: BatcherSetup) {
    this.#setup = setup;
    this.#deadlines = new Deadlines(setup.records, setup.tally);
    this.#alarm = new Alarm(
      setup.clock,
      () => this.#remaining(),
      () => this.poke(),
    );
  }

  decide<T>(work: (ctx: RuleContext) => T, wants?: Wants, otherwise?: Otherwise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(this.#closed);
    this.poke();
    return new Promise((resolve, reject) => this.#inputs.push({ work, wants, otherwise, resolve, reject }));
  }

  read<T>(work: (ctx: RuleContext, store: StoreReader) => T | Promise<T>): Promise<T> {
    if (this.#closed) return Promise.reject(this.#closed);
    this.poke();
    return new Promise((resolve, reject) => this.#readings.push({ work, resolve, reject }));
  }

  /** Asks for a batch, with or without inputs. */
  poke(): void {
    this.#wanted = true;
    if (this.#running || this.#closed) return;
    this.#running = true;
    this.#setup.clock.soon(() => void this.#run());
  }

  /** Refuses all that is waiting or yet to come. A commit that is under way still answers its callers. */
  close(reason: Unavailable): void {
    this.#closed ??= reason;
    this.#alarm.stop();
    for (const caller of [...this.#inputs.splice(0), ...this.#readings.splice(0)]) caller.reject(reason);
  }

  #remaining(): number | undefined {
    if (this.#running || this.#closed) return undefined;
    const at = this.#deadlines.nextAt();
    const now = this.#setup.clock.now();
    if (now < this.#lastBatchAt) return 0;
    return soonest(at !== undefined && at - now, this.#setup.outbox.remaining());
  }

  async #run(): Promise<void> {
    const inputs = this.#inputs;
    const readings = this.#readings;
    this.#inputs = [];
    this.#readings = [];
    this.#wanted = false;
    try {
      this.#mustLead();
      for (const reading of readings) await this.#read(reading);
      await this.#decide(inputs);
    } catch (error) {
      this.#setup.failed(error);
      for (const caller of [...inputs, ...readings]) caller.reject(this.#closed);
    }
    this.#running = false;
    if (this.#wanted) this.poke();
    else this.#alarm.check();
  }

  #mustLead(): void {
    if (this.#closed) throw this.#closed;
    if (!this.#setup.leads()) throw new Unavailable("This node's lease ran out. Try again in a moment.");
  }

  #newContext(): RuleContext {
    const { records, clock } = this.#setup;
    return new RuleContext(this.#setup.team(), records, clock.now());
  }

  async #read(reading: Reading): Promise<void> {
    const { records, store } = this.#setup;
    for (;;) {
      try {
        return reading.resolve(await reading.work(this.#newContext(), store));
      } catch (error) {
        if (error instanceof Unavailable) throw error;
        if (!(error instanceof MissingRecords)) return reading.reject(error);
        await fetchInto(records, store, error);
      }
    }
  }

  async #decide(inputs: readonly Input[]): Promise<void> {
    const { records, store, outbox, log, clock, tally } = this.#setup;
    const keys = this.#wantedBy(inputs);
    if (keys.length > 0) records.addFetched(keys, await store.get(keys));
    const batch = new Batch(this.#newContext(), store, log);
    if (batch.ctx.now < this.#lastBatchAt) await batch.attempt("follow a clock that was set back", clampWaits);
    this.#lastBatchAt = batch.ctx.now;
    await outbox.settle(batch);

    const answers: (() => void)[] = [];
    for (const input of inputs) {
      try {
        const value = await batch.step(input.work).catch((error: unknown) => {
          if (error instanceof Unavailable || !input.otherwise) throw error;
          return batch.step(input.otherwise(error));
        });
        answers.push(() => input.resolve(value));
      } catch (error) {
        if (error instanceof Unavailable) throw error;
        input.reject(error);
      }
    }
    await this.#deadlines.fire(batch);
    await batch.attempt("conclude a batch", flushNotifications);
    await outbox.plan(batch);

    const writes = records.drain();
    this.#mustLead();
    if (writes.length > 0) {
      const began = clock.elapsed();
      await store.commit(writes);
      tally.committed(clock.elapsed() - began);
    }
    for (const answer of answers) answer();
    this.#setup.committed(batch.ctx);
    outbox.launch();
  }

  #wantedBy(inputs: readonly Input[]): string[] {
    const keys: string[] = [];
    for (const { wants } of inputs) {
      try {
        if (wants) for (const key of wants(this.#setup.records)) keys.push(key);
      } catch {
        // Only a head start: the input's own step fetches what it lacks, or fails alone.
      }
    }
    return keys;
  }
}
