import { randomUUID } from "node:crypto";
import {
  type ClusterNode,
  FORMAT_VERSION,
  type Lease,
  LeaseLost,
  requireKnownFormat,
  StoreError,
  type Write,
} from "../port.ts";
import type { RedisConnection } from "./connection.ts";

/** One continuous period as leader. Its commits are numbered, so that Redis can refuse one that arrives late. */
interface Term {
  readonly id: string;
  sent: number;
  /** The last commit that Redis confirmed. A Redis that no longer has it has lost data, which ends the term. */
  confirmed: number;
  /** The last commit that may or may not have been applied. */
  unconfirmed: number;
}

const REPLICA_WAIT_MS = 1000;

/**
 * One node's claim to write a team. Redis alone decides who leads: no clock of ours does. A term is forgotten only
 * when the caller is told that it ended, so a node never leads again without knowing that its memory is stale.
 */
export class WriterLease {
  readonly #connection: RedisConnection;
  readonly #prefix: string;
  #term: Term | undefined;

  constructor(connection: RedisConnection, prefix: string) {
    this.#connection = connection;
    this.#prefix = prefix;
  }

  async lease(node: ClusterNode, ttlMs: number): Promise<Lease> {
    const held = this.#term;
    const term = held ?? { id: randomUUID(), sent: 0, confirmed: 0, unconfirmed: 0 };
    const args = [
      node.id,
      node.address,
      Math.ceil(ttlMs),
      FORMAT_VERSION,
      term.id,
      held?.confirmed ?? "",
      node.secret ?? "",
      node.checkpoint ?? "",
    ];
    const [verdict, first, address, secret, checkpoint] = await this.#connection.run<(string | null)[]>(
      "takeLease",
      this.#prefix,
      args,
    );
    if (verdict === "format") requireKnownFormat(Number(first), this.#connection.location.name);
    if (verdict === "held" && !held) this.#term = term;
    if (verdict === "held" && this.#term === term) return { held: true };
    this.#end(term);
    if (!first || first === node.id) return { held: false };
    const leader = {
      id: first,
      address: address ?? "",
      secret: secret || undefined,
      checkpoint: checkpoint || undefined,
    };
    return { held: false, leader };
  }

  async commit(writes: readonly Write[]): Promise<void> {
    const term = this.#term;
    if (term && (await this.#apply(term, writes))) return this.#replicated();
    this.#end(term);
    throw new LeaseLost(`This node does not hold the lease on ${this.#connection.location.name}; nothing was written.`);
  }

  /** Resolves once no failed commit can still be applied, so that the next read gives the final state. */
  async resolveUnconfirmed(): Promise<void> {
    const term = this.#term;
    if (term && term.unconfirmed > term.confirmed) await this.#apply(term, []);
  }

  async resign(): Promise<void> {
    const term = this.#term;
    this.#term = undefined;
    // If Redis is away, the lease lapses by itself.
    if (term) await this.#connection.run("dropLease", this.#prefix, [term.id]).catch(() => {});
  }

  #end(term: Term | undefined): void {
    if (this.#term === term) this.#term = undefined;
  }

  async #apply(term: Term, writes: readonly Write[]): Promise<boolean> {
    const puts: string[] = [];
    const deletions: string[] = [];
    for (const [key, value] of new Map(writes)) {
      if (value === null) deletions.push(key);
      else puts.push(key, value);
    }
    const serial = ++term.sent;
    const args = [term.id, term.confirmed, serial, puts.length / 2, ...puts, ...deletions];
    try {
      const applied = (await this.#connection.run("commitWrites", this.#prefix, args)) === 1;
      if (applied) term.confirmed = serial;
      return applied;
    } catch (error) {
      term.unconfirmed = serial;
      throw error;
    }
  }

  /** A primary that has just taken over may have no replica, and must still commit. */
  async #replicasNeeded(): Promise<number> {
    const { replicas } = this.#connection.location;
    if (replicas !== "one-if-online") return replicas;
    return (await this.#connection.call((redis) => redis.info("replication"))).includes("state=online") ? 1 : 0;
  }

  async #replicated(): Promise<void> {
    const { name } = this.#connection.location;
    const replicas = await this.#replicasNeeded();
    if (replicas === 0) return;
    const reached = await this.#connection.call((redis) => redis.wait(replicas, REPLICA_WAIT_MS));
    if (reached >= replicas) return;
    throw new StoreError(`Redis at ${name} reached ${reached} of the ${replicas} replicas asked for. Bring them back.`);
  }
}
