import type { ClusterNode, Lease, Store } from "../../adapters/store/port.ts";
import type { Clock } from "../system/clock.ts";

export const LEASE_MS = 3000;
/** We stop acting this long before the store would give the lease away. */
const MARGIN_MS = 250;
const RENEW_EVERY_MS = 750;
const POLL_EVERY_MS = 400;

export interface ElectionListener {
  onGained(): void;
  /** Another node may have written since, so memory is stale even if the lease comes back. */
  onLost(): void;
  /** Another node leads, which is not the one that did before. */
  onNewLeader(leader: ClusterNode): void;
  /** Told each time that another node is found to hold the lease. */
  onFollowing(leader: ClusterNode): void;
  /** Told of each try: the error where the store could not be asked, else undefined. */
  onAttempt(error: unknown): void;
}

/** Takes the lease when it is free, and keeps it. */
export class LeaderElection {
  /** The node that was last known to lead, which may be this one. */
  leader: ClusterNode | undefined;
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #node: () => ClusterNode;
  readonly #listener: ElectionListener;
  /** When we asked for the lease that we hold, by both clocks: a machine's sleep stops one, and a person may set the other. */
  #requestedAt: { readonly elapsed: number; readonly now: number } | undefined;
  #cancelRequest: (() => void) | undefined;
  #cancelExpiry: (() => void) | undefined;
  #stopped = false;

  constructor(store: Store, clock: Clock, node: () => ClusterNode, listener: ElectionListener) {
    this.#store = store;
    this.#clock = clock;
    this.#node = node;
    this.#listener = listener;
  }

  /** Whether no other node can be leading at this instant. */
  isLeader(): boolean {
    return this.#requestedAt !== undefined && (!this.#store.shared || this.#remainingMs(this.#requestedAt) > 0);
  }

  /** Asks for the lease now, and from then on until `stop`. Never rejects. */
  async requestLease(): Promise<void> {
    const asked = { elapsed: this.#clock.elapsed(), now: this.#clock.now() };
    let lease: Lease | undefined;
    let failure: unknown;
    try {
      lease = await this.#store.lease(this.#node(), LEASE_MS);
    } catch (error) {
      failure = error;
    }
    if (this.#stopped) return;
    this.#listener.onAttempt(failure);
    if (!this.isLeader() || lease?.held === false) this.resign();
    if (lease?.held) this.#hold(asked);
    else if (lease) this.#follow(lease.leader);
    if (this.isLeader() && !this.#store.shared) return;
    const pause = lease?.held ? RENEW_EVERY_MS : POLL_EVERY_MS;
    this.#cancelRequest = this.#clock.after(pause, () => void this.requestLease());
  }

  /** Stands by, until the store next says that the lease is ours. */
  resign(): void {
    if (!this.#requestedAt) return;
    this.#requestedAt = undefined;
    this.leader = undefined;
    this.#cancelExpiry?.();
    this.#listener.onLost();
  }

  stop(): void {
    this.#stopped = true;
    this.#cancelRequest?.();
    this.#cancelExpiry?.();
  }

  #remainingMs(asked: { readonly elapsed: number; readonly now: number }): number {
    return LEASE_MS - MARGIN_MS - Math.max(this.#clock.elapsed() - asked.elapsed, this.#clock.now() - asked.now);
  }

  #hold(asked: { readonly elapsed: number; readonly now: number }): void {
    const held = this.#requestedAt !== undefined;
    if (this.#store.shared) {
      const left = this.#remainingMs(asked);
      if (left <= 0) return;
      this.#cancelExpiry?.();
      this.#cancelExpiry = this.#clock.after(left, () => this.resign());
    }
    this.#requestedAt = asked;
    this.leader = this.#node();
    if (!held) this.#listener.onGained();
  }

  #follow(leader: ClusterNode | undefined): void {
    const known = this.leader?.id === leader?.id;
    this.leader = leader;
    if (!leader) return;
    this.#listener.onFollowing(leader);
    if (!known) this.#listener.onNewLeader(leader);
  }
}
