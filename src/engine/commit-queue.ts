import type { KeyRange, Row, Store, StoreReader, Write } from "../../adapters/store/port.ts";

/** No batch starts while this many writes wait for a commit, so that a slow store cannot fill the memory. */
const MOST_WAITING_WRITES = 5000;

/** What a batch does once its writes, and those of every batch before it, are on disk, or cannot be. */
export interface CommitListener {
  onCommit(): void;
  onFailure(error: unknown): void;
}

/** The batches that share one commit. */
interface Group {
  readonly writes: Map<string, string | null>;
  readonly listeners: CommitListener[];
}

const newGroup = (): Group => ({ writes: new Map(), listeners: [] });

/**
 * Commits batches in order, one commit at a time. The batches that are decided during a commit share the next one.
 * Reads through it see every write that was added, committed or not.
 */
export class CommitQueue implements StoreReader {
  readonly #store: Pick<Store, "get" | "range" | "commit">;
  #committing: Group | undefined;
  #waiting = newGroup();

  /** Once `store.commit` has rejected, it must go on rejecting: later batches were decided on the lost one's results. */
  constructor(store: Pick<Store, "get" | "range" | "commit">) {
    this.#store = store;
  }

  get isIdle(): boolean {
    return this.#committing === undefined;
  }

  get isFull(): boolean {
    return this.#waiting.writes.size >= MOST_WAITING_WRITES;
  }

  add(writes: readonly Write[], listener: CommitListener): void {
    const { writes: waiting, listeners } = this.#waiting;
    for (const [key, value] of writes) waiting.set(key, value);
    // A batch that changed nothing needs only the commit that is under way.
    if (waiting.size === 0 && this.#committing) this.#committing.listeners.push(listener);
    else listeners.push(listener);
    if (!this.#committing) void this.#commitWaiting();
  }

  /** Resolves once all that was added is committed. */
  async whenCommitted(): Promise<void> {
    if (!this.isIdle) await new Promise<void>((onCommit, onFailure) => this.add([], { onCommit, onFailure }));
  }

  async get(keys: readonly string[]): Promise<(string | undefined)[]> {
    const groups = [this.#waiting, this.#committing];
    const stored = await this.#store.get(keys);
    return keys.map((key, i) => {
      const group = groups.find((each) => each?.writes.has(key));
      return group ? (group.writes.get(key) ?? undefined) : stored[i];
    });
  }

  async range(range: KeyRange): Promise<Row[]> {
    await this.whenCommitted();
    return this.#store.range(range);
  }

  async #commitWaiting(): Promise<void> {
    while (this.#waiting.listeners.length > 0) {
      const group = this.#waiting;
      this.#committing = group;
      this.#waiting = newGroup();
      try {
        if (group.writes.size > 0) await this.#store.commit([...group.writes]);
        for (const listener of group.listeners) listener.onCommit();
      } catch (error) {
        const failed = [...group.listeners, ...this.#waiting.listeners];
        this.#waiting = newGroup();
        for (const listener of failed) listener.onFailure(error);
      }
    }
    this.#committing = undefined;
  }
}
