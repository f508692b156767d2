import { randomBytes } from "node:crypto";
import { type ClusterNode, LeaseLost, StoreError } from "../../adapters/store/port.ts";
import { backoffMs } from "../../protocols/time/backoff.ts";
import type { Config } from "../config/config.ts";
import { type InFlightSends, waitForCalls } from "../outbox/outbox.ts";
import { toUnavailable, Unavailable } from "../store/unavailable.ts";
import { randomId, waitAtMost } from "../system/clock.ts";
import { LeaderElection } from "./leader-election.ts";
import { type LeaderServices, LeaderTerm, type LeaderTermSetup } from "./leader-term.ts";
import { checkReloadable, type LoadedAdapters, loadAdapters } from "./load-adapters.ts";
import { LostTimeMeter } from "./lost-time-meter.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
/** Reset the retry backoff after leading for this long. */
const RESET_BACKOFF_AFTER_MS = 10_000;
const CLOSE_WITHIN_MS = 3000;

const STANDING_BY = "This node is a standby. Try the leader, or try again in a moment.";

export interface LeadershipSetup extends Omit<LeaderTermSetup, "inFlight" | "lostTime" | "isLeader" | "onFailure"> {
  readonly config: Config;
  /** This node gained or lost the lease, or follows another node. */
  onLeaderChange(): void;
  onStoreError(line: string): void;
}

/** Runs a `LeaderTerm` whenever this node holds the lease, and begins another after one fails. */
export class Leadership {
  /** What another node must show to pass this one a call. The lease holds it, and it lasts for one run. */
  readonly secret = randomBytes(32).toString("base64url");
  config: Config;
  adapters: LoadedAdapters | undefined;
  term: LeaderTerm | undefined;
  readonly #setup: LeadershipSetup;
  readonly #inFlight: InFlightSends = new Map();
  /** It outlasts a term, since a step of the clock can end one. */
  readonly #lostTime: LostTimeMeter;
  /** Ends the wake commands that are running. */
  #wakeStop = new AbortController();
  #election: LeaderElection | undefined;
  /** Terms begin, change config and disconnect one after another. */
  #transitions: Promise<unknown> = Promise.resolve();
  #cancelRetry: (() => void) | undefined;
  #failures = 0;
  #termError: string | undefined;
  #leaseError: string | undefined;
  #starting: Promise<void> | undefined;
  #stopped = false;

  constructor(setup: LeadershipSetup) {
    this.#setup = setup;
    this.config = setup.config;
    this.#lostTime = new LostTimeMeter(setup.clock);
  }

  get isLeader(): boolean {
    return this.#election?.isLeader() ?? false;
  }

  /** Whether this node can itself take a post. */
  get ready(): boolean {
    return this.isLeader && this.term?.services !== undefined && !this.#stopped;
  }

  /** The node that was last known to lead, which may be this one. */
  get leader(): ClusterNode | undefined {
    return this.#election?.leader;
  }

  /** Why the store cannot be used, if it cannot. */
  get storeError(): string | undefined {
    return this.#leaseError ?? this.#termError;
  }

  /** Resolves once this node leads or stands by. */
  async start(url: string): Promise<void> {
    this.#starting = this.#startElection(url).finally(() => {
      this.#starting = undefined;
    });
    await this.#starting;
    if (this.#termError && !this.#setup.store.shared) throw new StoreError(this.#termError);
  }

  /** Finishes the accepted inputs and the sends in flight, and gives up the lease and the store. */
  async stop(): Promise<void> {
    const { clock, store, lossDetector } = this.#setup;
    this.#stopped = true;
    this.#wakeStop.abort();
    if (this.term?.services) await this.term.drain();
    else if (this.#inFlight.size > 0) await waitAtMost(clock, CLOSE_WITHIN_MS, waitForCalls(this.#inFlight));
    this.#election?.stop();
    lossDetector?.stop();
    this.#endTerm(new Unavailable("Watchbill is stopping. Try again in a moment."));
    await waitAtMost(clock, CLOSE_WITHIN_MS, this.#transitions);
    await waitAtMost(clock, CLOSE_WITHIN_MS, store.close());
  }

  reload(config: Config): Promise<void> {
    return this.#enqueueTransition(async () => {
      checkReloadable(this.config, config);
      this.adapters = await loadAdapters(config, () => this.#wakeStop.signal);
      // In the same tick, so that no input is let in under one config and decided under the other.
      this.config = config;
      await this.term?.reconfigure(this.adapters);
    });
  }

  /** Rejects with `Unavailable` unless this node leads. */
  asLeader<T>(work: (services: LeaderServices) => Promise<T>): Promise<T> {
    const services = this.term?.services;
    if (services && !this.#stopped) return work(services);
    // The port opens a moment before the records are loaded, and a caller that is early need not be refused.
    if (this.#starting) return this.#starting.catch(() => undefined).then(() => this.asLeader(work));
    const standingBy = this.leader && !this.isLeader;
    const otherwise = standingBy ? STANDING_BY : "Watchbill is starting or stopping. Try again in a moment.";
    return Promise.reject(new Unavailable(this.storeError ?? otherwise));
  }

  async #startElection(url: string): Promise<void> {
    const { store, clock, log, lossDetector, onLeaderChange } = this.#setup;
    this.adapters = await loadAdapters(this.config, () => this.#wakeStop.signal);
    if (this.#stopped) return;
    const id = randomId(clock);
    const address = this.config.http.advertiseUrl ?? url;
    const node = (): ClusterNode => ({ id, address, secret: this.secret, checkpoint: lossDetector?.checkpoint });
    this.#election = new LeaderElection(store, clock, node, {
      onGained: () => {
        if (store.shared) log.info("This node leads");
        this.#beginTerm();
        onLeaderChange();
      },
      onLost: () => {
        log.warn("This node lost the lease, and stands by");
        this.#endTerm(new Unavailable(STANDING_BY));
        onLeaderChange();
      },
      onNewLeader: (leader) => {
        this.#termError = undefined;
        this.#lostTime.reset();
        // The new leader knows nothing of this node's wake commands, and would start a second copy of each.
        this.#wakeStop.abort();
        this.#wakeStop = new AbortController();
        log.info({ leader: leader.address }, "Standing by");
        onLeaderChange();
      },
      onFollowing: ({ checkpoint }) => {
        if (checkpoint) lossDetector?.recordLeader(checkpoint);
      },
      onAttempt: (error) => {
        this.#leaseError = error === undefined ? undefined : this.#reportFailure(error, this.#leaseError);
      },
    });
    lossDetector?.start();
    await this.#election.requestLease();
    await this.#transitions;
  }

  #enqueueTransition(work: () => Promise<void>): Promise<void> {
    const transition = this.#transitions.then(work);
    this.#transitions = transition.catch(() => undefined);
    return transition;
  }

  #beginTerm(): void {
    void this.#enqueueTransition(async () => {
      if (this.term || this.#stopped || !this.adapters || !this.isLeader) return;
      const began = this.#setup.clock.elapsed();
      const setup: LeaderTermSetup = {
        ...this.#setup,
        inFlight: this.#inFlight,
        lostTime: this.#lostTime,
        isLeader: () => this.isLeader,
        onFailure: (reason) => this.#recover(reason, this.#setup.clock.elapsed() - began),
      };
      const term = new LeaderTerm(setup, this.adapters);
      this.term = term;
      await term.begin();
      if (!term.services) return;
      if (this.#termError) this.#setup.log.info("The store works again");
      this.#termError = undefined;
    });
  }

  #endTerm(reason: Unavailable): void {
    this.#cancelRetry?.();
    const disconnected = this.term?.end(reason);
    this.term = undefined;
    void this.#enqueueTransition(async () => disconnected);
  }

  #recover(reason: Unavailable, lastedMs: number): void {
    this.#endTerm(reason);
    if (reason.cause instanceof LeaseLost || !this.isLeader) return this.#election?.resign();
    this.#termError = this.#reportFailure(reason.cause ?? reason, this.#termError);
    this.#failures = lastedMs >= RESET_BACKOFF_AFTER_MS ? 1 : this.#failures + 1;
    const pause = backoffMs(this.#setup.clock, this.#failures, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    this.#cancelRetry = this.#setup.clock.after(pause, () => this.#beginTerm());
  }

  /** Logs a failure unless it is the one already `known`, and gives its line. */
  #reportFailure(error: unknown, known: string | undefined): string {
    const expected = error instanceof StoreError;
    const line = toUnavailable(error).message;
    this.#setup.onStoreError(line);
    // A failure that `start` throws is reported by its caller.
    const thrown = expected && this.#starting !== undefined && !this.#setup.store.shared;
    if (line !== known && !thrown)
      this.#setup.log.error(expected ? { cause: line } : { err: error }, "Taking no posts until the store works");
    return line;
  }
}
