import type { z } from "zod";
import type { Instant } from "../time/instant.ts";
import type { ClosedRecords } from "./closed-records.ts";
import { IdList } from "./id-list.ts";

export interface StoredRecord {
  readonly id: string;
}

/** A key and its JSON, or null to delete it. */
export type Change = readonly [key: string, value: string | null];

/** Open records are all in memory. Closed ones stay in the store until something asks for them. */
export const OPEN = "o/";
export const CLOSED = "c/";

/** The name of the table that a store key belongs to. Empty for a key that is no record's. */
export function tableNameOf(key: string): string {
  return key.startsWith(OPEN) || key.startsWith(CLOSED) ? key.slice(OPEN.length, key.indexOf("/", OPEN.length)) : "";
}

export interface TableSpec<R extends StoredRecord> {
  readonly name: string;
  /** What a stored record must be. It only checks: it has no defaults or transforms, and unknown fields are kept. */
  readonly schema: z.ZodType<R>;
  /** Ids end in a number, which keys pad so that the store keeps them in order. */
  readonly numbered?: boolean;
  isOpen(record: R): boolean;
  /** An open record's next deadline. */
  dueAt?(record: R): Instant | undefined;
  /** The distinct groups that an open record is listed in. */
  groups?(record: R): readonly string[];
  /** When a closed record's retention starts. Without it, closed records are kept. */
  closedAt?(record: R): Instant;
  /** How many milliseconds a closed record is kept, where that is not the config's `retention`. */
  readonly keepFor?: number;
}

/** Thrown by a read of a closed record that has not been fetched. The ledger undoes the step, to run it again. */
export class MissingRecords {
  readonly keys: readonly string[];
  /** The last `limit` rows under a prefix, if those are needed too. */
  readonly range: { readonly prefix: string; readonly limit: number } | undefined;

  constructor(keys: readonly string[], range?: MissingRecords["range"]) {
    this.keys = keys;
    this.range = range;
  }
}

/** What tables share with their ledger. */
export interface LedgerState {
  readonly closed: ClosedRecords;
  onUndo(undo: () => void): void;
  /** A table has its first change since the last commit. */
  markChanged(table: { forgetChanges(): void }): void;
  schedule(at: Instant, table: string, id: string): void;
}

const NONE: readonly string[] = [];
const KEY_DIGITS = 10;

function padId(id: string): string {
  let start = id.length;
  while (start > 0 && id.charCodeAt(start - 1) >= 48 && id.charCodeAt(start - 1) <= 57) start--;
  // A typed id such as T007 must not reach T7's row.
  return id[start] === "0" ? `${id}!` : id.slice(0, start) + id.slice(start).padStart(KEY_DIGITS, "0");
}

/** Records are immutable: change one by putting a new one. */
export class Table<R extends StoredRecord> {
  readonly spec: TableSpec<R>;
  /** The store prefix of this table's closed records. */
  readonly closedPrefix: string;
  readonly #ledger: LedgerState;
  readonly #open = new Map<string, R>();
  readonly #groups = new Map<string, IdList>();
  readonly #watchers: ((before: R | undefined, after: R | undefined) => void)[] = [];
  /** Each change since the last commit. The first for an id says where the store has it. */
  #changes: { readonly id: string; readonly was: string | undefined }[] = [];

  constructor(spec: TableSpec<R>, ledger: LedgerState) {
    this.spec = spec;
    this.#ledger = ledger;
    this.closedPrefix = `${CLOSED}${spec.name}/`;
  }

  /** How many records are open. */
  get size(): number {
    return this.#open.size;
  }

  closedKey(id: string): string {
    return this.closedPrefix + (this.spec.numbered ? padId(id) : id);
  }

  getOpen(id: string): R | undefined {
    return this.#open.get(id);
  }

  /** Open or closed. Only for use in a step of the ledger, since it may throw `MissingRecords`. */
  get(id: string): R | undefined {
    const open = this.#open.get(id);
    if (open) return open;
    const key = this.closedKey(id);
    const { closed } = this.#ledger;
    if (closed.needsFetch(key)) throw closed.invalid.get(key) ?? new MissingRecords([key]);
    return closed.get(key) as R | undefined;
  }

  /** As `get`, with one fetch for all. */
  getAll(ids: readonly string[]): (R | undefined)[] {
    const keys = this.missingKeys(ids);
    if (keys.length > 0) throw new MissingRecords(keys);
    return ids.map((id) => this.get(id));
  }

  /** The last `limit` closed records whose ids begin with `start`, in key order. It may throw, as `get` does. */
  lastClosed(start: string, limit: number): R[] {
    const { closed } = this.#ledger;
    const prefix = this.closedPrefix + start;
    if (closed.needsRangeFetch(prefix)) throw new MissingRecords([], { prefix, limit });
    for (const [key, error] of closed.invalid) if (key.startsWith(prefix) && !closed.has(key)) throw error;
    const keys = [...closed.keys()].filter((key) => key.startsWith(prefix) && closed.get(key));
    return keys
      .sort()
      .slice(-limit)
      .map((key) => closed.get(key) as R);
  }

  /** The store keys that `get` would need for these ids. */
  missingKeys(ids: readonly string[]): string[] {
    const { closed } = this.#ledger;
    const keys = ids.filter((id) => !this.#open.has(id)).map((id) => this.closedKey(id));
    return keys.filter((key) => closed.needsFetch(key) && !closed.invalid.has(key));
  }

  /** Every open record, in no set order. */
  all(): IterableIterator<R> {
    return this.#open.values();
  }

  count(group: string): number {
    return this.#groups.get(group)?.size ?? 0;
  }

  countAfter(group: string, after: string): number {
    const ids = this.#groups.get(group);
    return ids ? ids.size - ids.countUpTo(after) : 0;
  }

  /** A copy of a group's open records, in id order. */
  list(group: string, limit = Number.POSITIVE_INFINITY, after?: string): R[] {
    const ids = this.#groups.get(group);
    return ids ? this.#recordsOf(ids.slice(after === undefined ? 0 : ids.countUpTo(after), limit)) : [];
  }

  /** The last `limit` open records of a group, in id order. */
  listNewest(group: string, limit: number): R[] {
    const ids = this.#groups.get(group);
    return ids ? this.#recordsOf(ids.slice(Math.max(0, ids.size - limit), limit)) : [];
  }

  /** The open record of a group with the highest id. */
  getNewest(group: string): R | undefined {
    return this.listNewest(group, 1)[0];
  }

  /** To open a closed record again, `get` it first, so that its closed row is deleted. */
  put(record: R): R {
    this.#change(record.id, record);
    return record;
  }

  /** To remove a closed record, `get` it first. */
  remove(id: string): void {
    this.#change(id, undefined);
  }

  /** Calls `watcher` on each change to the open records, loading and undoing included. */
  watch(watcher: (before: R | undefined, after: R | undefined) => void): void {
    this.#watchers.push(watcher);
  }

  /** Takes an open record from the store. */
  load(record: R): void {
    this.#setOpen(record.id, this.#open.get(record.id), record);
  }

  /** Adds the writes that the store needs to `changes`. */
  collectChanges(changes: Change[]): void {
    if (this.#changes.length === 0) return;
    const seen = new Set<string>();
    for (const { id, was } of this.#changes) {
      if (seen.has(id)) continue;
      seen.add(id);
      const closedKey = this.closedKey(id);
      const openKey = OPEN + closedKey.slice(CLOSED.length);
      const open = this.#open.get(id);
      const record = open ?? this.#ledger.closed.get(closedKey);
      if (was === OPEN && !open) changes.push([openKey, null]);
      if (was === CLOSED && (open || !record)) changes.push([closedKey, null]);
      if (record) changes.push([open ? openKey : closedKey, JSON.stringify(record)]);
    }
  }

  forgetChanges(): void {
    this.#changes = [];
  }

  #recordsOf(ids: readonly string[]): R[] {
    return ids.map((id) => this.#open.get(id) as R);
  }

  #change(id: string, record: R | undefined): void {
    const ledger = this.#ledger;
    const wasOpen = this.#open.get(id);
    const open = record && this.spec.isOpen(record) ? record : undefined;
    let was = wasOpen && OPEN;
    if (!wasOpen || !open) {
      const key = this.closedKey(id);
      const wasClosed = ledger.closed.get(key);
      if (wasClosed) was = CLOSED;
      if (wasClosed || !open) {
        const known = ledger.closed.has(key);
        ledger.closed.set(key, open ? undefined : record);
        ledger.onUndo(() => (known ? ledger.closed.set(key, wasClosed) : ledger.closed.delete(key)));
      }
    }
    if (this.#changes.push({ id, was }) === 1) ledger.markChanged(this);
    this.#setOpen(id, wasOpen, open);
    ledger.onUndo(() => {
      this.#changes.pop();
      this.#setOpen(id, open, wasOpen);
    });
  }

  #setOpen(id: string, before: R | undefined, after: R | undefined): void {
    if (before === after) return;
    if (after) this.#open.set(id, after);
    else this.#open.delete(id);
    const { spec } = this;
    if (spec.groups) this.#regroup(id, before ? spec.groups(before) : NONE, after ? spec.groups(after) : NONE);
    const deadline = after && spec.dueAt?.(after);
    if (deadline !== undefined && deadline !== (before && spec.dueAt?.(before)))
      this.#ledger.schedule(deadline, spec.name, id);
    for (const watcher of this.#watchers) watcher(before, after);
  }

  #regroup(id: string, before: readonly string[], after: readonly string[]): void {
    for (const group of before) {
      if (after.includes(group)) continue;
      const ids = this.#groups.get(group);
      ids?.remove(id);
      if (ids?.size === 0) this.#groups.delete(group);
    }
    for (const group of after) {
      if (before.includes(group)) continue;
      const ids = this.#groups.get(group) ?? new IdList();
      if (ids.size === 0) this.#groups.set(group, ids);
      ids.add(id);
    }
  }
}
