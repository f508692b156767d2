import { type ClusterNode, LeaseLost, type Store, StoreError, type Write } from "../../adapters/store/port.ts";
import { requireValid } from "./valid-writes.ts";

/** What outlives a process: the rows and the lease. */
export class Disk {
  readonly rows = new Map<string, string>();
  readonly commits: (readonly Write[])[] = [];
  lease: { node: ClusterNode; until: number } | undefined;
  /** Rises whenever the lease is taken afresh. */
  term = 0;
}

/** One process's connection to a `Disk`, which fails on request. */
export class MemoryStore implements Store {
  readonly shared: boolean;
  /** `commit` refuses commits; `answer` applies them and then fails; `all` fails every call. */
  failing: "commit" | "answer" | "all" | undefined;
  /** Runs once a commit is applied, before it is answered. */
  afterCommit: ((writes: readonly Write[]) => unknown) | undefined;
  leaseCalls = 0;
  readonly #disk: Disk;
  readonly #elapsed: () => number;
  #node: ClusterNode | undefined;
  #term: number | undefined;

  constructor(disk: Disk, clock: { elapsed(): number }, shared = false) {
    this.#disk = disk;
    this.#elapsed = () => clock.elapsed();
    this.shared = shared;
  }

  async get(keys) {
    this.#failOn("all");
    return keys.map((key) => this.#disk.rows.get(key));
  }

  async range({ prefix, after, limit, reverse }) {
    this.#failOn("all");
    const beyond = (key) => after === undefined || (reverse ? key < after : key > after);
    const { rows } = this.#disk;
    const keys = [...rows.keys()].filter((key) => key.startsWith(prefix) && beyond(key)).sort();
    return (reverse ? keys.reverse() : keys).slice(0, limit).map((key) => [key, rows.get(key)]);
  }

  async lease(node: ClusterNode, ttlMs: number) {
    this.leaseCalls++;
    this.#failOn("all");
    this.#node = node;
    const leader = this.#leader();
    const overtaken = this.#term !== undefined && this.#term !== this.#disk.term;
    if (this.shared && (overtaken || (leader && leader.id !== node.id))) {
      this.#term = undefined;
      return { held: false as const, leader };
    }
    this.#term ??= ++this.#disk.term;
    this.#disk.lease = { node, until: this.#elapsed() + ttlMs };
    return { held: true as const };
  }

  async commit(writes: readonly Write[]) {
    requireValid(writes);
    this.#failOn("all", "commit");
    if (this.shared && (this.#term !== this.#disk.term || this.#leader()?.id !== this.#node?.id))
      throw new LeaseLost("Another node leads.");
    for (const [key, value] of writes) {
      if (value === null) this.#disk.rows.delete(key);
      else this.#disk.rows.set(key, value);
    }
    this.#disk.commits.push(writes);
    await this.afterCommit?.(writes);
    this.#failOn("answer");
  }

  async close() {
    if (!this.failing && this.#leader()?.id === this.#node?.id) this.#disk.lease = undefined;
  }

  #leader() {
    const { lease } = this.#disk;
    return lease && lease.until > this.#elapsed() ? lease.node : undefined;
  }

  #failOn(...modes) {
    if (modes.includes(this.failing)) throw new StoreError("The disk is full. Free some space.");
  }
}
