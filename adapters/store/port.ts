/**
 * The version of what is stored. Every commit marks the store with it, so from the first one on an older Watchbill
 * refuses the store. A store with a newer mark is refused untouched.
 */
export const FORMAT_VERSION = 2;

/** A key and its JSON value. Keys are compared by their UTF-8 bytes, and hold no NUL. */
export type Row = readonly [key: string, value: string];

/** A null value deletes the key. */
export type Write = readonly [key: string, value: string | null];

export interface KeyRange {
  readonly prefix: string;
  /** A whole key to start beyond, in the direction of travel. */
  readonly after?: string | undefined;
  readonly limit: number;
  readonly reverse?: boolean | undefined;
}

export interface ClusterNode {
  /** Unique for each run of a process. */
  readonly id: string;
  /** The base URL at which other nodes reach it. */
  readonly address: string;
  /** What other nodes show it, to prove that they can read the store. */
  readonly secret?: string | undefined;
  /** How far its confirmed commits have got, for the standbys. Each renewal of its lease replaces this. */
  readonly checkpoint?: string | undefined;
}

/** A store that has lost its data, or its last commits, knows of no other leader. */
export type Lease = { readonly held: true } | { readonly held: false; readonly leader?: ClusterNode | undefined };

/** A store that cannot be used. The message is one line with the cause and the cure, and no password. */
export class StoreError extends Error {}

/** The commit was refused, whole, because this node does not hold the lease. */
export class LeaseLost extends StoreError {}

/** Refuses data that this version cannot read. `where` names the store, without a password. */
export function requireKnownFormat(format: number, where: string): void {
  if (format <= FORMAT_VERSION) return;
  throw new StoreError(
    `The store ${where} has format version ${format}, newer than the ${FORMAT_VERSION} that this Watchbill reads. Upgrade Watchbill.`,
  );
}

export interface StoreReader {
  get(keys: readonly string[]): Promise<(string | undefined)[]>;
  range(range: KeyRange): Promise<Row[]>;
}

/** Whoever opened it must close it. */
export interface ClosableReader extends StoreReader {
  close(): Promise<void>;
}

export interface Store extends ClosableReader {
  /** Whether other nodes may stand by on it. A store that is not shared refuses a second writer when opened. */
  readonly shared: boolean;
  /**
   * Takes the lease if it is free, or renews it. Where another node has led meanwhile it first answers that the lease is
   * not held, even if it is free, so that a commit from stale memory cannot follow a renewal in.
   */
  lease(node: ClusterNode, ttlMs: number): Promise<Lease>;
  /**
   * Applies all of the writes or none, fenced by the lease, and resolves once they are synced. After any rejection
   * but `LeaseLost` they may have been applied, so the caller reads its state again.
   */
  commit(writes: readonly Write[]): Promise<void>;
  /** Gives up the lease, if held, and closes. */
  close(): Promise<void>;
}

export interface StoreSetup {
  /** An absolute file path, or a URL. */
  readonly location: string;
  readonly team: string;
}
