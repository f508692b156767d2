import type { ClusterNode, Store, StoreReader } from "../../adapters/store/port.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Refusal } from "../../protocols/core/refusal.ts";
import type { StoredRecord, TableSpec } from "../../protocols/ledger/table.ts";
import type { Config } from "../config/config.ts";
import type { OutboxCounts } from "../outbox/outbox.ts";
import { dismissDelivery, listUndeliverable, retryDelivery, type Undeliverable } from "../outbox/undeliverable.ts";
import { LossDetector } from "../store/loss-detector.ts";
import { toUnavailable } from "../store/unavailable.ts";
import { type Clock, systemClock } from "../system/clock.ts";
import { type Logger, logJournal } from "../system/log.ts";
import type { InputSize, KeysToFetch } from "./batcher.ts";
import { EngineCounters } from "./counters.ts";
import { Leadership } from "./leadership.ts";
import { OutagePager } from "./outage-pager.ts";
import type { PlatformHealth } from "./platforms.ts";

export interface EngineSetup {
  readonly config: Config;
  /** Open. The engine closes it when it stops. */
  readonly store: Store;
  /** Every table that the application stores beside those of the rules. */
  readonly tables: readonly TableSpec<StoredRecord>[];
  readonly log: Logger;
  readonly clock?: Clock;
  /** Record and show, but send nothing. */
  readonly observe?: boolean;
  /** Where a node on a shared store notes how far it has got, to notice a loss of data. */
  readonly checkpointFile?: string | undefined;
  /** Whether another node answers. A standby that has lost the store leaves the paging to a leader that does. */
  readonly isResponding?: (node: ClusterNode) => Promise<boolean>;
}

export interface Health {
  /** Whether this node can itself take a post. */
  readonly ready: boolean;
  readonly role: "leader" | "standby";
  readonly leader?: Pick<ClusterNode, "id" | "address"> | undefined;
  /** `ok`, or why the store cannot be used. */
  readonly store: string;
  readonly platforms: Record<string, PlatformHealth>;
  readonly outbox: OutboxCounts;
}

/** Runs the referee. It leads whenever it holds the lease and the store can commit, and stands by otherwise. */
export class Engine {
  readonly counters = new EngineCounters();
  readonly #store: Store;
  readonly #log: Logger;
  readonly #clock: Clock;
  readonly #listeners = new Set<(ctx: RuleContext) => void>();
  readonly #leaderListeners = new Set<() => void>();
  readonly #leadership: Leadership;
  readonly #outagePager: OutagePager;
  #url = "";
  #stopped: Promise<void> | undefined;

  constructor(setup: EngineSetup) {
    const { config, store, tables, log, clock = systemClock, observe = false, isResponding, checkpointFile } = setup;
    this.#store = store;
    this.#log = log;
    this.#clock = clock;
    this.#leadership = new Leadership({
      config,
      store,
      tables,
      clock,
      log,
      observe,
      counters: this.counters,
      lossDetector: checkpointFile === undefined ? undefined : new LossDetector(checkpointFile, clock, log),
      publicUrl: () => this.publicUrl,
      onCommit: (ctx) => this.#afterCommit(ctx),
      onUnstored: (from, text) => this.#outagePager.recordUnstored(from, text, true),
      onStoreError: (line) => this.#outagePager.recordFailure(line),
      onLeaderChange: () => {
        if (this.otherLeader) this.#outagePager.forgetCursors();
        for (const listener of this.#leaderListeners) listener();
      },
    });
    this.#outagePager = new OutagePager({
      clock,
      log,
      adapters: () => (observe ? undefined : this.#leadership.adapters),
      storeError: () => this.storeError,
      name: () => (store.shared ? `Watchbill at ${this.config.http.advertiseUrl ?? this.#url}` : "Watchbill"),
      leaderAnswers: async () => Boolean(this.otherLeader && (await isResponding?.(this.otherLeader))),
    });
  }

  /** What another node must show to pass this one a call. */
  get secret(): string {
    return this.#leadership.secret;
  }

  get config(): Config {
    return this.#leadership.config;
  }

  now(): number {
    return this.#clock.now();
  }

  /** Whether other nodes may serve this team. */
  get shared(): boolean {
    return this.#store.shared;
  }

  /** Whether this node can itself take a post. */
  get ready(): boolean {
    return this.#leadership.ready;
  }

  /** The node that was last known to lead, unless it is this one. */
  get otherLeader(): ClusterNode | undefined {
    const { leader } = this.#leadership;
    return leader?.secret === this.secret ? undefined : leader;
  }

  /** Why the store cannot be used, if it cannot. */
  get storeError(): string | undefined {
    return this.#leadership.storeError;
  }

  /** Where people reach this server. */
  get publicUrl(): string {
    return this.config.http.publicUrl ?? this.#url;
  }

  /**
   * Resolves once this node leads or stands by. `url` is where it listens, for other nodes. Rejects if an adapter cannot
   * be loaded or a store of its own cannot be used; a shared store is waited for.
   */
  start(url = `http://${this.config.http.host}:${this.config.http.port}`): Promise<void> {
    this.#url = url;
    return this.#leadership.start(url);
  }

  /** Takes no more inputs, finishes the accepted ones and the sends in flight, and gives up the lease and the store. */
  stop(): Promise<void> {
    this.#outagePager.stop();
    this.#stopped ??= this.#leadership.stop();
    return this.#stopped;
  }

  /**
   * Runs `work` in the next batch, and resolves after its commit. `work` may run more than once. `keysToFetch` names store keys
   * that it is likely to read, to be fetched for the whole batch at once.
   */
  decide<T>(work: (ctx: RuleContext) => T, keysToFetch?: KeysToFetch, size: InputSize = "usual"): Promise<T> {
    return this.#leadership.asLeader(({ batcher }) => batcher.decide(work, keysToFetch, size));
  }

  /** Runs `work` between batches, so it sees only what is committed. It may run more than once, and changes nothing. */
  read<T>(work: (ctx: RuleContext, store: StoreReader) => T | Promise<T>): Promise<T> {
    return this.#leadership.asLeader(({ batcher }) => batcher.read(work));
  }

  /** Takes a member's post that the API refused, so that an SOS in it still pages the owners. */
  reportUnstored(from: string, text: string): void {
    this.#outagePager.recordUnstored(from, text, false);
  }

  /** Reads committed rows straight from the store, which a standby can do too. */
  peek(keys: readonly string[]): Promise<(string | undefined)[]> {
    return this.#store.get(keys).catch((error) => Promise.reject(toUnavailable(error)));
  }

  /** Calls `listener` after each batch, once what it changed is on disk. Returns a function that stops this. */
  onCommit(listener: (ctx: RuleContext) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Calls `listener` when this node gains or loses the lease, or follows another. Returns a function that stops this. */
  onLeaderChange(listener: () => void): () => void {
    this.#leaderListeners.add(listener);
    return () => this.#leaderListeners.delete(listener);
  }

  /** Takes a new config. Rejects, with the old one still in force, where the change needs a restart. */
  reload(config: Config): Promise<void> {
    return this.#leadership.reload(config);
  }

  health(): Health {
    const { leader, term, isLeader } = this.#leadership;
    return {
      ready: this.ready,
      role: isLeader ? "leader" : "standby",
      leader: leader && { id: leader.id, address: leader.address },
      store: this.storeError ?? "ok",
      platforms: term?.platforms.health() ?? {},
      outbox: term?.services?.outbox.counts() ?? { waiting: 0, undeliverable: 0 },
    };
  }

  /** The deliveries that failed for good, oldest first. */
  undeliverable(page: { limit?: number; after?: string | undefined } = {}): Promise<Undeliverable[]> {
    return this.read(({ records }) => listUndeliverable(records, page));
  }

  /** Queues an undeliverable again. */
  retry(id: string, by?: string): Promise<Undeliverable | Refusal> {
    return this.#leadership.asLeader(({ batcher, outbox }) =>
      batcher.decide((ctx) => retryDelivery(outbox.transaction(ctx), id, by)),
    );
  }

  dismiss(id: string, by?: string): Promise<Undeliverable | Refusal> {
    return this.decide((ctx) => dismissDelivery(ctx, id, by));
  }

  #afterCommit(ctx: RuleContext): void {
    this.#outagePager.rememberCommit(ctx);
    logJournal(this.#log, ctx.journalEntries);
    for (const listener of this.#listeners) {
      try {
        listener(ctx);
      } catch (error) {
        this.#log.error({ err: error }, "A listener failed after a commit. This is a bug in Watchbill");
      }
    }
  }
}
