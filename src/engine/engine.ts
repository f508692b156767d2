import { randomBytes } from "node:crypto";
import { LeaseLost, type Node, type Store, StoreError, type StoreReader } from "../../adapters/store/port.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Refusal } from "../../protocols/core/refusal.ts";
import type { Config } from "../config/config.ts";
import { type Logger, logJournal } from "../log.ts";
import type { Flights, OutboxCounts } from "../outbox/outbox.ts";
import { dismiss, listUndeliverable, retry, type Undeliverable } from "../outbox/undeliverable.ts";
import { LossDetector } from "../store/loss-detector.ts";
import type { Wants } from "./batcher.ts";
import { type Clock, pauseAfter, randomName, systemClock, within } from "./clock.ts";
import { checkReloadable, type Kit, loadKit } from "./kit.ts";
import { Leadership } from "./leadership.ts";
import { OutagePager } from "./outage-pager.ts";
import type { PlatformHealth } from "./platforms.ts";
import { Tally } from "./tally.ts";
import { Unavailable, unavailable } from "./unavailable.ts";
import { type Duty, Watch } from "./watch.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
/** A watch that lasted this long was no false dawn, so the pauses start short again. */
const PROVEN_AFTER_MS = 10_000;
const CLOSE_WITHIN_MS = 3000;

const STANDING_BY = "This node is a standby. Try the leader, or try again in a moment.";

export interface EngineSetup {
  readonly config: Config;
  /** Open. The engine closes it when it stops. */
  readonly store: Store;
  readonly log: Logger;
  readonly clock?: Clock;
  /** Record and show, but send nothing. */
  readonly observe?: boolean;
  /** Where a node on a shared store notes how far it has got, to notice a loss of data. */
  readonly checkpointFile?: string | undefined;
  /** Whether another node answers. A standby that has lost the store leaves the paging to a leader that does. */
  readonly answers?: (node: Node) => Promise<boolean>;
}

export interface Health {
  /** Whether this node can itself take a post. */
  readonly ready: boolean;
  readonly role: "leader" | "standby";
  readonly leader?: Omit<Node, "secret"> | undefined;
  /** `ok`, or why the store cannot be used. */
  readonly store: string;
  readonly platforms: Record<string, PlatformHealth>;
  readonly outbox: OutboxCounts;
}

/** The referee at work: it leads whenever it holds the lease and the store can commit, and stands by otherwise. */
export class Engine {
  readonly tally = new Tally();
  /** What another node must show to pass this one a call. The lease holds it, and it lasts for one run. */
  readonly secret = randomBytes(32).toString("base64url");
  readonly #store: Store;
  readonly #log: Logger;
  readonly #clock: Clock;
  readonly #observe: boolean;
  readonly #listeners = new Set<(ctx: RuleContext) => void>();
  readonly #leaderListeners = new Set<() => void>();
  readonly #flights: Flights = new Map();
  readonly #outagePager: OutagePager;
  readonly #lossDetector: LossDetector | undefined;
  /** Ends the wake commands that are running. */
  #wakeStop = new AbortController();
  #config: Config;
  #url = "";
  #kit: Kit | undefined;
  #leadership: Leadership | undefined;
  #watch: Watch | undefined;
  /** Watches begin, change config and disconnect one after another. */
  #turns: Promise<unknown> = Promise.resolve();
  #cancelRetry: (() => void) | undefined;
  #failures = 0;
  #watchTrouble: string | undefined;
  #leaseTrouble: string | undefined;
  #starting: Promise<void> | undefined;
  #stopped: Promise<void> | undefined;

  constructor({ config, store, log, clock = systemClock, observe = false, answers, checkpointFile }: EngineSetup) {
    this.#config = config;
    this.#store = store;
    this.#log = log;
    this.#clock = clock;
    this.#observe = observe;
    this.#lossDetector = checkpointFile === undefined ? undefined : new LossDetector(checkpointFile, clock, log);
    this.#outagePager = new OutagePager({
      clock,
      log,
      kit: () => (observe ? undefined : this.#kit),
      trouble: () => this.trouble,
      name: () => (store.shared ? `Watchbill at ${this.#config.http.advertiseUrl ?? this.#url}` : "Watchbill"),
      leaderAnswers: async () => Boolean(this.otherLeader && (await answers?.(this.otherLeader))),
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
    return this.#leads() && this.#watch?.duty !== undefined && !this.#stopped;
  }

  /** The node that was last known to lead, unless it is this one. */
  get otherLeader(): Node | undefined {
    const leader = this.#leadership?.leader;
    return leader?.secret === this.secret ? undefined : leader;
  }

  /** Why the store cannot be used, if it cannot. */
  get trouble(): string | undefined {
    return this.#leaseTrouble ?? this.#watchTrouble;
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
    this.#starting = this.#seekLease(url).finally(() => {
      this.#starting = undefined;
    });
    await this.#starting;
    if (this.#watchTrouble && !this.#store.shared) throw new StoreError(this.#watchTrouble);
  }

  /** Takes no more inputs, finishes those in hand and the sends under way, and gives up the lease and the store. */
  stop(): Promise<void> {
    this.#stopped ??= (async () => {
      this.#outagePager.stop();
      this.#wakeStop.abort();
      if (this.#watch?.duty) await this.#watch.windDown();
      else if (this.#flights.size > 0) await within(this.#clock, CLOSE_WITHIN_MS, Promise.all(this.#flights.values()));
      this.#leadership?.stop();
      this.#lossDetector?.stop();
      this.#endWatch(new Unavailable("Watchbill is stopping. Try again in a moment."));
      await within(this.#clock, CLOSE_WITHIN_MS, this.#turns);
      await within(this.#clock, CLOSE_WITHIN_MS, this.#store.close());
    })();
    return this.#stopped;
  }

  /**
   * Runs `work` in the next batch, and resolves after its commit. `work` may run more than once. `wants` names store keys
   * that it is likely to read, to be fetched for the whole batch at once.
   */
  decide<T>(work: (ctx: RuleContext) => T, wants?: Wants): Promise<T> {
    return this.#onDuty(({ batcher }) => batcher.decide(work, wants));
  }

  /** Runs `work` between batches, so it sees only what is committed. It may run more than once, and changes nothing. */
  read<T>(work: (ctx: RuleContext, store: StoreReader) => T | Promise<T>): Promise<T> {
    return this.#onDuty(({ batcher }) => batcher.read(work));
  }

  /** Takes a member's message that could not be stored, so that an SOS in it is named if the owners are paged. */
  noteUnstored(from: string, text: string): void {
    this.#outagePager.heard(from, text);
  }

  /** Reads committed rows straight from the store, which a standby can do too. */
  peek(keys: readonly string[]): Promise<(string | undefined)[]> {
    return this.#store.get(keys).catch((error) => Promise.reject(unavailable(error)));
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
    return this.#inTurn(async () => {
      checkReloadable(this.#config, config);
      this.#kit = await loadKit(config, () => this.#wakeStop.signal);
      // In the same tick, so that no input is let in under one config and decided under the other.
      this.#config = config;
      await this.#watch?.refit(this.#kit);
    });
  }

  health(): Health {
    const leader = this.#leadership?.leader;
    const duty = this.#watch?.duty;
    return {
      ready: this.ready,
      role: this.#leads() ? "leader" : "standby",
      leader: leader && { id: leader.id, address: leader.address },
      store: this.trouble ?? "ok",
      platforms: this.#watch?.platforms.health() ?? {},
      outbox: duty?.outbox.counts() ?? { waiting: 0, undeliverable: 0 },
    };
  }

  /** The deliveries that failed for good, oldest first. */
  undeliverable(page: { limit?: number; after?: string | undefined } = {}): Promise<Undeliverable[]> {
    return this.read(({ records }) => listUndeliverable(records, page));
  }

  /** Queues an undeliverable again. */
  retry(id: string): Promise<Undeliverable | Refusal> {
    return this.#onDuty(({ batcher, outbox }) => batcher.decide((ctx) => retry(outbox.tray(ctx), id)));
  }

  dismiss(id: string): Promise<Undeliverable | Refusal> {
    return this.decide((ctx) => dismiss(ctx, id));
  }

  async #seekLease(url: string): Promise<void> {
    this.#kit = await loadKit(this.#config, () => this.#wakeStop.signal);
    if (this.#stopped) return;
    const node = { id: randomName(this.#clock), address: this.#config.http.advertiseUrl ?? url, secret: this.secret };
    const changed = (): void => {
      for (const listener of this.#leaderListeners) listener();
    };
    this.#leadership = new Leadership(this.#store, this.#clock, node, {
      gained: () => {
        if (this.#store.shared) this.#log.info("This node leads");
        this.#beginWatch();
        changed();
      },
      lost: () => {
        this.#log.warn("This node lost the lease, and stands by");
        this.#endWatch(new Unavailable(STANDING_BY));
        changed();
      },
      following: (leader) => {
        this.#watchTrouble = undefined;
        // The new leader knows nothing of this node's wake commands, and would start a second copy of each.
        this.#wakeStop.abort();
        this.#wakeStop = new AbortController();
        this.#log.info({ leader: leader.address }, "Standing by");
        changed();
      },
      asked: (error) => {
        this.#leaseTrouble = error === undefined ? undefined : this.#report(error, this.#leaseTrouble);
      },
    });
    this.#lossDetector?.start(this.#store, () => !this.#leads());
    await this.#leadership.ask();
    await this.#turns;
  }

  #leads(): boolean {
    return this.#leadership?.holds() ?? false;
  }

  #onDuty<T>(work: (duty: Duty) => Promise<T>): Promise<T> {
    const duty = this.#watch?.duty;
    if (duty && !this.#stopped) return work(duty);
    // The port opens a moment before the records are loaded, and a caller that is early need not be refused.
    if (this.#starting) return this.#starting.catch(() => undefined).then(() => this.#onDuty(work));
    const standingBy = this.#leadership?.leader && !this.#leads();
    const otherwise = standingBy ? STANDING_BY : "Watchbill is starting or stopping. Try again in a moment.";
    return Promise.reject(new Unavailable(this.trouble ?? otherwise));
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.#turns.then(work);
    this.#turns = turn.catch(() => undefined);
    return turn;
  }

  #beginWatch(): void {
    void this.#inTurn(async () => {
      if (this.#watch || this.#stopped || !this.#kit || !this.#leads()) return;
      const began = this.#clock.elapsed();
      const watch = new Watch(
        {
          store: this.#store,
          clock: this.#clock,
          log: this.#log,
          observe: this.#observe,
          flights: this.#flights,
          leads: () => this.#leads(),
          publicUrl: () => this.publicUrl,
          tally: this.tally,
          lossDetector: this.#lossDetector,
          unstored: (from, text) => this.noteUnstored(from, text),
          committed: (ctx) => this.#committed(ctx),
          failed: (reason) => this.#recover(reason, this.#clock.elapsed() - began),
        },
        this.#kit,
      );
      this.#watch = watch;
      await watch.begin();
      if (!watch.duty) return;
      if (this.#watchTrouble) this.#log.info("The store works again");
      this.#watchTrouble = undefined;
    });
  }

  #endWatch(reason: Unavailable): void {
    this.#cancelRetry?.();
    const disconnected = this.#watch?.end(reason);
    this.#watch = undefined;
    void this.#inTurn(async () => disconnected);
  }

  #recover(reason: Unavailable, lastedMs: number): void {
    this.#endWatch(reason);
    if (reason.cause instanceof LeaseLost || !this.#leads()) {
      this.#leadership?.resign();
      return;
    }
    this.#watchTrouble = this.#report(reason.cause ?? reason, this.#watchTrouble);
    this.#failures = lastedMs >= PROVEN_AFTER_MS ? 1 : this.#failures + 1;
    const pause = pauseAfter(this.#clock, this.#failures, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    this.#cancelRetry = this.#clock.after(pause, () => this.#beginWatch());
  }

  /** Logs a failure unless it is the one already `known`, and gives its line. */
  #report(error: unknown, known: string | undefined): string {
    const expected = error instanceof StoreError;
    const line = unavailable(error).message;
    this.#outagePager.failed(line);
    // A failure that `start` throws is its caller's to tell.
    const thrown = expected && this.#starting !== undefined && !this.#store.shared;
    if (line !== known && !thrown)
      this.#log.error(expected ? { cause: line } : { err: error }, "Taking no posts until the store works");
    return line;
  }

  #committed(ctx: RuleContext): void {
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
