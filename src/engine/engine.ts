import { randomBytes } from "node:crypto";
import { type ClusterNode, LeaseLost, type Store, StoreError, type StoreReader } from "../../adapters/store/port.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Refusal } from "../../protocols/core/refusal.ts";
import type { StoredRecord, TableSpec } from "../../protocols/ledger/table.ts";
import { backoffMs } from "../../protocols/time/backoff.ts";
import type { Config } from "../config/config.ts";
import type { InFlightSends, OutboxCounts } from "../outbox/outbox.ts";
import { dismissDelivery, listUndeliverable, retryDelivery, type Undeliverable } from "../outbox/undeliverable.ts";
import { LossDetector } from "../store/loss-detector.ts";
import { toUnavailable, Unavailable } from "../store/unavailable.ts";
import { type Clock, randomId, systemClock, waitAtMost } from "../system/clock.ts";
import { type Logger, logJournal } from "../system/log.ts";
import type { KeysToFetch } from "./batcher.ts";
import { EngineCounters } from "./counters.ts";
import { LeaderElection } from "./leader-election.ts";
import { type LeaderServices, LeaderTerm, type LeaderTermSetup } from "./leader-term.ts";
import { checkReloadable, type LoadedAdapters, loadAdapters } from "./load-adapters.ts";
import { OutagePager } from "./outage-pager.ts";
import type { PlatformHealth } from "./platforms.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
/** Reset the retry backoff after leading for this long. */
const RESET_BACKOFF_AFTER_MS = 10_000;
const CLOSE_WITHIN_MS = 3000;

const STANDING_BY = "This node is a standby. Try the leader, or try again in a moment.";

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
  readonly leader?: Omit<ClusterNode, "secret"> | undefined;
  /** `ok`, or why the store cannot be used. */
  readonly store: string;
  readonly platforms: Record<string, PlatformHealth>;
  readonly outbox: OutboxCounts;
}

/** Runs the referee. It leads whenever it holds the lease and the store can commit, and stands by otherwise. */
export class Engine {
  readonly counters = new EngineCounters();
  /** What another node must show to pass this one a call. The lease holds it, and it lasts for one run. */
  readonly secret = randomBytes(32).toString("base64url");
  readonly #store: Store;
  readonly #tables: EngineSetup["tables"];
  readonly #log: Logger;
  readonly #clock: Clock;
  readonly #observe: boolean;
  readonly #listeners = new Set<(ctx: RuleContext) => void>();
  readonly #leaderListeners = new Set<() => void>();
  readonly #inFlight: InFlightSends = new Map();
  readonly #outagePager: OutagePager;
  readonly #lossDetector: LossDetector | undefined;
  /** Ends the wake commands that are running. */
  #wakeStop = new AbortController();
  #config: Config;
  #url = "";
  #adapters: LoadedAdapters | undefined;
  #election: LeaderElection | undefined;
  #term: LeaderTerm | undefined;
  /** Terms begin, change config and disconnect one after another. */
  #transitions: Promise<unknown> = Promise.resolve();
  #cancelRetry: (() => void) | undefined;
  #failures = 0;
  #termError: string | undefined;
  #leaseError: string | undefined;
  #starting: Promise<void> | undefined;
  #stopped: Promise<void> | undefined;

  constructor(setup: EngineSetup) {
    const { config, store, tables, log, clock = systemClock, observe = false, isResponding, checkpointFile } = setup;
    this.#config = config;
    this.#store = store;
    this.#tables = tables;
    this.#log = log;
    this.#clock = clock;
    this.#observe = observe;
    this.#lossDetector = checkpointFile === undefined ? undefined : new LossDetector(checkpointFile, clock, log);
    this.#outagePager = new OutagePager({
      clock,
      log,
      adapters: () => (observe ? undefined : this.#adapters),
      storeError: () => this.storeError,
      name: () => (store.shared ? `Watchbill at ${this.#config.http.advertiseUrl ?? this.#url}` : "Watchbill"),
      leaderAnswers: async () => Boolean(this.otherLeader && (await isResponding?.(this.otherLeader))),
    });
  }

  get config(): Config {
    return this.#config;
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
    return this.#isLeader() && this.#term?.services !== undefined && !this.#stopped;
  }

  /** The node that was last known to lead, unless it is this one. */
  get otherLeader(): ClusterNode | undefined {
    const leader = this.#election?.leader;
    return leader?.secret === this.secret ? undefined : leader;
  }

  /** Why the store cannot be used, if it cannot. */
  get storeError(): string | undefined {
    return this.#leaseError ?? this.#termError;
  }

  /** Where people reach this server. */
  get publicUrl(): string {
    return this.#config.http.publicUrl ?? this.#url;
  }

  /**
   * Resolves once this node leads or stands by. `url` is where it listens, for other nodes. Rejects if an adapter cannot
   * be loaded or a store of its own cannot be used; a shared store is waited for.
   */
  async start(url = `http://${this.#config.http.host}:${this.#config.http.port}`): Promise<void> {
    this.#url = url;
    this.#starting = this.#startElection(url).finally(() => {
      this.#starting = undefined;
    });
    await this.#starting;
    if (this.#termError && !this.#store.shared) throw new StoreError(this.#termError);
  }

  /** Takes no more inputs, finishes the accepted ones and the sends in flight, and gives up the lease and the store. */
  stop(): Promise<void> {
    this.#stopped ??= (async () => {
      this.#outagePager.stop();
      this.#wakeStop.abort();
      if (this.#term?.services) await this.#term.drain();
      else if (this.#inFlight.size > 0)
        await waitAtMost(this.#clock, CLOSE_WITHIN_MS, Promise.all(this.#inFlight.values()));
      this.#election?.stop();
      this.#lossDetector?.stop();
      this.#endTerm(new Unavailable("Watchbill is stopping. Try again in a moment."));
      await waitAtMost(this.#clock, CLOSE_WITHIN_MS, this.#transitions);
      await waitAtMost(this.#clock, CLOSE_WITHIN_MS, this.#store.close());
    })();
    return this.#stopped;
  }

  /**
   * Runs `work` in the next batch, and resolves after its commit. `work` may run more than once. `keysToFetch` names store keys
   * that it is likely to read, to be fetched for the whole batch at once.
   */
  decide<T>(work: (ctx: RuleContext) => T, keysToFetch?: KeysToFetch): Promise<T> {
    return this.#asLeader(({ batcher }) => batcher.decide(work, keysToFetch));
  }

  /** Runs `work` between batches, so it sees only what is committed. It may run more than once, and changes nothing. */
  read<T>(work: (ctx: RuleContext, store: StoreReader) => T | Promise<T>): Promise<T> {
    return this.#asLeader(({ batcher }) => batcher.read(work));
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
    return this.#enqueueTransition(async () => {
      checkReloadable(this.#config, config);
      this.#adapters = await loadAdapters(config, () => this.#wakeStop.signal);
      // In the same tick, so that no input is let in under one config and decided under the other.
      this.#config = config;
      await this.#term?.reconfigure(this.#adapters);
    });
  }

  health(): Health {
    const leader = this.#election?.leader;
    const services = this.#term?.services;
    return {
      ready: this.ready,
      role: this.#isLeader() ? "leader" : "standby",
      leader: leader && { id: leader.id, address: leader.address },
      store: this.storeError ?? "ok",
      platforms: this.#term?.platforms.health() ?? {},
      outbox: services?.outbox.counts() ?? { waiting: 0, undeliverable: 0 },
    };
  }

  /** The deliveries that failed for good, oldest first. */
  undeliverable(page: { limit?: number; after?: string | undefined } = {}): Promise<Undeliverable[]> {
    return this.read(({ records }) => listUndeliverable(records, page));
  }

  /** Queues an undeliverable again. */
  retry(id: string): Promise<Undeliverable | Refusal> {
    return this.#asLeader(({ batcher, outbox }) => batcher.decide((ctx) => retryDelivery(outbox.transaction(ctx), id)));
  }

  dismiss(id: string): Promise<Undeliverable | Refusal> {
    return this.decide((ctx) => dismissDelivery(ctx, id));
  }

  async #startElection(url: string): Promise<void> {
    this.#adapters = await loadAdapters(this.#config, () => this.#wakeStop.signal);
    if (this.#stopped) return;
    const node = { id: randomId(this.#clock), address: this.#config.http.advertiseUrl ?? url, secret: this.secret };
    const changed = (): void => {
      for (const listener of this.#leaderListeners) listener();
    };
    this.#election = new LeaderElection(this.#store, this.#clock, node, {
      onGained: () => {
        if (this.#store.shared) this.#log.info("This node leads");
        this.#beginTerm();
        changed();
      },
      onLost: () => {
        this.#log.warn("This node lost the lease, and stands by");
        this.#endTerm(new Unavailable(STANDING_BY));
        changed();
      },
      onNewLeader: (leader) => {
        this.#termError = undefined;
        // The new leader knows nothing of this node's wake commands, and would start a second copy of each.
        this.#wakeStop.abort();
        this.#wakeStop = new AbortController();
        this.#log.info({ leader: leader.address }, "Standing by");
        changed();
      },
      onAttempt: (error) => {
        this.#leaseError = error === undefined ? undefined : this.#reportFailure(error, this.#leaseError);
      },
    });
    this.#lossDetector?.start(this.#store, () => !this.#isLeader());
    await this.#election.requestLease();
    await this.#transitions;
  }

  #isLeader(): boolean {
    return this.#election?.isLeader() ?? false;
  }

  #asLeader<T>(work: (services: LeaderServices) => Promise<T>): Promise<T> {
    const services = this.#term?.services;
    if (services && !this.#stopped) return work(services);
    // The port opens a moment before the records are loaded, and a caller that is early need not be refused.
    if (this.#starting) return this.#starting.catch(() => undefined).then(() => this.#asLeader(work));
    const standingBy = this.#election?.leader && !this.#isLeader();
    const otherwise = standingBy ? STANDING_BY : "Watchbill is starting or stopping. Try again in a moment.";
    return Promise.reject(new Unavailable(this.storeError ?? otherwise));
  }

  #enqueueTransition(work: () => Promise<void>): Promise<void> {
    const transition = this.#transitions.then(work);
    this.#transitions = transition.catch(() => undefined);
    return transition;
  }

  #beginTerm(): void {
    void this.#enqueueTransition(async () => {
      if (this.#term || this.#stopped || !this.#adapters || !this.#isLeader()) return;
      const began = this.#clock.elapsed();
      const setup: LeaderTermSetup = {
        store: this.#store,
        tables: this.#tables,
        clock: this.#clock,
        log: this.#log,
        observe: this.#observe,
        inFlight: this.#inFlight,
        isLeader: () => this.#isLeader(),
        publicUrl: () => this.publicUrl,
        counters: this.counters,
        lossDetector: this.#lossDetector,
        onUnstored: (from, text) => this.#outagePager.recordUnstored(from, text, true),
        onCommit: (ctx) => this.#afterCommit(ctx),
        onFailure: (reason) => this.#recover(reason, this.#clock.elapsed() - began),
      };
      const term = new LeaderTerm(setup, this.#adapters);
      this.#term = term;
      await term.begin();
      if (!term.services) return;
      if (this.#termError) this.#log.info("The store works again");
      this.#termError = undefined;
    });
  }

  #endTerm(reason: Unavailable): void {
    this.#cancelRetry?.();
    const disconnected = this.#term?.end(reason);
    this.#term = undefined;
    void this.#enqueueTransition(async () => disconnected);
  }

  #recover(reason: Unavailable, lastedMs: number): void {
    this.#endTerm(reason);
    if (reason.cause instanceof LeaseLost || !this.#isLeader()) return this.#election?.resign();
    this.#termError = this.#reportFailure(reason.cause ?? reason, this.#termError);
    this.#failures = lastedMs >= RESET_BACKOFF_AFTER_MS ? 1 : this.#failures + 1;
    const pause = backoffMs(this.#clock, this.#failures, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    this.#cancelRetry = this.#clock.after(pause, () => this.#beginTerm());
  }

  /** Logs a failure unless it is the one already `known`, and gives its line. */
  #reportFailure(error: unknown, known: string | undefined): string {
    const expected = error instanceof StoreError;
    const line = toUnavailable(error).message;
    this.#outagePager.recordFailure(line);
    // A failure that `start` throws is reported by its caller.
    const thrown = expected && this.#starting !== undefined && !this.#store.shared;
    if (line !== known && !thrown)
      this.#log.error(expected ? { cause: line } : { err: error }, "Taking no posts until the store works");
    return line;
  }

  #afterCommit(ctx: RuleContext): void {
    this.#outagePager.rememberCovers(ctx);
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
