import { z } from "zod";
import type { Instant } from "../time/instant.ts";
import { ClosedRecords } from "./closed-records.ts";
import { type Deadline, DeadlineHeap } from "./deadline-heap.ts";
import type { Infer } from "./schema-fields.ts";
import {
  type Change,
  type LedgerState,
  MissingRecords,
  type StoredRecord,
  Table,
  type TableSpec,
  tableNameOf,
} from "./table.ts";
import { checkRecord, InvalidRecord, parseRecord } from "./validation.ts";

const counterSchema = z.object({
  id: z.string(),
  last: z.number(),
  /** How many numbers up to `last` were passed over, after a restore or a loss of data. */
  skipped: z.number().optional(),
});
type Counter = Infer<typeof counterSchema>;

export const COUNTERS: TableSpec<Counter> = { name: "counter", schema: counterSchema, isOpen: () => true };

/** Stale deadlines are swept out once there are this many more than twice what the last sweep left. */
const STALE_ALLOWANCE = 10_000;

/**
 * The records in memory, with what has changed since the last commit. Work runs in steps, each of which happens whole
 * or not at all. After a failed commit, throw the ledger away and load another.
 */
export class Ledger implements LedgerState {
  readonly closed: ClosedRecords;
  readonly #tables = new Map<string, Table<StoredRecord>>();
  readonly #ranks = new Map<string, number>();
  readonly #deadlines = new DeadlineHeap();
  readonly #counters: Table<Counter>;
  readonly #deferred: Deadline[] = [];
  #undo: (() => void)[] = [];
  #changed: { forgetChanges(): void }[] = [];
  #sweepAt = STALE_ALLOWANCE;

  constructor(closed = new ClosedRecords()) {
    this.closed = closed;
    this.#counters = this.table(COUNTERS);
  }

  /** The table of this kind. Ask for each kind before `load`. */
  table<R extends StoredRecord>(spec: TableSpec<R>): Table<R> {
    const known = this.#tables.get(spec.name);
    if (known) return known as unknown as Table<R>;
    const table = new Table(spec, this);
    this.#ranks.set(spec.name, this.#ranks.size);
    this.#tables.set(spec.name, table as unknown as Table<StoredRecord>);
    return table;
  }

  tables(): IterableIterator<Table<StoredRecord>> {
    return this.#tables.values();
  }

  /** The table that a store key belongs to, if anybody has asked for its kind. */
  tableOf(key: string): Table<StoredRecord> | undefined {
    return this.#tables.get(tableNameOf(key));
  }

  /** Takes one of the store's rows under `OPEN`, or throws `InvalidRecord`. A row of an unknown kind stays in the store. */
  load(key: string, json: string): void {
    const table = this.tableOf(key);
    table?.load(parseRecord(table.spec.schema, key, json));
  }

  /** Takes the store's answer for closed keys. What the ledger already knows is newer, and stays. */
  addFetched(keys: readonly string[], values: readonly (string | undefined)[]): void {
    keys.forEach((key, i) => {
      const json = values[i];
      const table = this.tableOf(key);
      if (!table || this.closed.has(key)) return;
      const record = json === undefined ? undefined : checkRecord(table.spec.schema, key, json);
      if (record instanceof InvalidRecord) this.closed.invalid.set(key, record);
      else this.closed.set(key, record);
    });
  }

  /** Takes the store's answer for a `MissingRecords` range. */
  addFetchedRange(prefix: string, rows: readonly (readonly [key: string, value: string])[]): void {
    this.closed.ranges.add(prefix);
    this.addFetched(
      rows.map(([key]) => key),
      rows.map(([, value]) => value),
    );
  }

  /** Runs `work`, undoing it if it throws. Returns `MissingRecords` where the caller must `addFetched` keys and try again. */
  step<T>(work: () => T): T | MissingRecords {
    try {
      return work();
    } catch (error) {
      for (const undo of this.#undo.reverse()) undo();
      if (error instanceof MissingRecords) return error;
      throw error;
    } finally {
      if (this.#undo.length > 0) this.#undo = [];
    }
  }

  onUndo(undo: () => void): void {
    this.#undo.push(undo);
  }

  markChanged(table: { forgetChanges(): void }): void {
    this.#changed.push(table);
  }

  /** The writes of every step since the last call. Fetched records are forgotten, so commit before reading again. */
  drain(): Change[] {
    const changes: Change[] = [];
    for (const table of this.#tables.values()) table.collectChanges(changes);
    this.closed.clear();
    this.endBatch();
    return changes;
  }

  /** Forgets which records have changed. Use `drain` instead where a store needs the writes. */
  endBatch(): void {
    for (const table of this.#changed) table.forgetChanges();
    this.#changed = [];
    if (this.#deadlines.size > this.#sweepAt) {
      this.#deadlines.prune((deadline) => this.#isCurrent(deadline));
      this.#sweepAt = 2 * this.#deadlines.size + STALE_ALLOWANCE;
    }
  }

  /** The next id of a series, such as T1, T2… for `T`. */
  nextId(series: string): string {
    const counter = this.#counters.getOpen(series);
    return series + this.#counters.put({ id: series, last: (counter?.last ?? 0) + 1, skipped: counter?.skipped }).last;
  }

  /** The number of the last id of a series. */
  lastNumber(series: string): number {
    return this.#counters.getOpen(series)?.last ?? 0;
  }

  /** How many ids of a series this store has given out. */
  issuedCount(series: string): number {
    return this.lastNumber(series) - (this.#counters.getOpen(series)?.skipped ?? 0);
  }

  /** `lastNumber` for every series. */
  lastIds(): Record<string, number> {
    const ids: Record<string, number> = {};
    for (const { id, last } of this.#counters.all()) ids[id] = last;
    return ids;
  }

  /** Moves each series on, so that its next id comes after the number given. */
  skipIds(lastIds: Readonly<Record<string, number>>): void {
    for (const [id, last] of Object.entries(lastIds))
      if (last > this.lastNumber(id)) this.#counters.put({ id, last, skipped: last - this.issuedCount(id) });
  }

  schedule(at: Instant, table: string, id: string): void {
    this.#deadlines.push({ at, table, id, rank: this.#ranks.get(table) ?? 0 });
  }

  /** The soonest deadline that is neither stale nor deferred. */
  nextDeadline(): Deadline | undefined {
    for (let deadline = this.#deadlines.peek(); deadline; deadline = this.#deadlines.peek()) {
      if (this.#isCurrent(deadline)) return deadline;
      this.#deadlines.pop();
    }
    return undefined;
  }

  /** Sets aside the deadline that `nextDeadline` gives, until `restoreDeferred`. */
  deferDeadline(): void {
    const deadline = this.nextDeadline();
    this.#deadlines.pop();
    if (deadline) this.#deferred.push(deadline);
  }

  restoreDeferred(): void {
    for (const deadline of this.#deferred.splice(0)) this.#deadlines.push(deadline);
  }

  #isCurrent(deadline: Deadline): boolean {
    const table = this.#tables.get(deadline.table);
    const record = table?.getOpen(deadline.id);
    return record !== undefined && table?.spec.dueAt?.(record) === deadline.at;
  }
}

/** The soonest of these times, leaving out what is not a time. */
export function soonest(...times: (Instant | undefined | null | false)[]): Instant | undefined {
  let result: Instant | undefined;
  for (const time of times) if (typeof time === "number" && (result === undefined || time < result)) result = time;
  return result;
}
