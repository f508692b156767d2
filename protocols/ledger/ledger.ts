import { z } from "zod";
import type { Instant } from "../team.ts";
import { Agenda, type Due } from "./agenda.ts";
import type { Infer } from "./fields.ts";
import { type Books, type Change, type Stored, Table, type TableSpec, tableNameOf, Unfetched } from "./table.ts";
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
export class Ledger implements Books {
  readonly closed = new Map<string, Stored | undefined>();
  readonly invalid = new Map<string, InvalidRecord>();
  readonly ranges = new Set<string>();
  readonly complete: boolean;
  readonly #tables = new Map<string, Table<Stored>>();
  readonly #ranks = new Map<string, number>();
  readonly #agenda = new Agenda();
  readonly #counters: Table<Counter>;
  readonly #deferred: Due[] = [];
  #undo: (() => void)[] = [];
  #sweepAt = STALE_ALLOWANCE;

  /** A `complete` ledger has no store behind it, and keeps its closed records too. */
  constructor(complete: boolean) {
    this.complete = complete;
    this.#counters = this.table(COUNTERS);
  }

  /** The table of this kind. Ask for each kind before `load`. */
  table<R extends Stored>(spec: TableSpec<R>): Table<R> {
    const known = this.#tables.get(spec.name);
    if (known) return known as unknown as Table<R>;
    const table = new Table(spec, this);
    this.#ranks.set(spec.name, this.#ranks.size);
    this.#tables.set(spec.name, table as unknown as Table<Stored>);
    return table;
  }

  tables(): IterableIterator<Table<Stored>> {
    return this.#tables.values();
  }

  /** The table that a store key belongs to, if anybody has asked for its kind. */
  tableOf(key: string): Table<Stored> | undefined {
    return this.#tables.get(tableNameOf(key));
  }

  /** Takes one of the store's rows under `OPEN`, or throws `InvalidRecord`. A row of an unknown kind stays in the store. */
  load(key: string, json: string): void {
    const table = this.tableOf(key);
    table?.load(parseRecord(table.spec.schema, key, json));
  }

  /** Takes the store's answer for closed keys. What the ledger already knows is newer, and stays. */
  supply(keys: readonly string[], values: readonly (string | undefined)[]): void {
    keys.forEach((key, i) => {
      const json = values[i];
      const table = this.tableOf(key);
      if (!table || this.closed.has(key)) return;
      const record = json === undefined ? undefined : checkRecord(table.spec.schema, key, json);
      if (record instanceof InvalidRecord) this.invalid.set(key, record);
      else this.closed.set(key, record);
    });
  }

  /** Takes the store's answer for an `Unfetched` range. */
  supplyRange(prefix: string, rows: readonly (readonly [key: string, value: string])[]): void {
    this.ranges.add(prefix);
    this.supply(
      rows.map(([key]) => key),
      rows.map(([, value]) => value),
    );
  }

  /** Runs `work`, undoing it if it throws. Returns `Unfetched` where the caller must `supply` keys and try again. */
  step<T>(work: () => T): T | Unfetched {
    try {
      return work();
    } catch (error) {
      for (const undo of this.#undo.reverse()) undo();
      if (error instanceof Unfetched) return error;
      throw error;
    } finally {
      if (this.#undo.length > 0) this.#undo = [];
    }
  }

  onUndo(undo: () => void): void {
    this.#undo.push(undo);
  }

  /** The writes of every step since the last call. Fetched records are forgotten, so commit before reading again. */
  drain(): Change[] {
    const changes: Change[] = [];
    if (!this.complete) {
      for (const table of this.#tables.values()) table.drain(changes);
      this.closed.clear();
      this.invalid.clear();
      this.ranges.clear();
    }
    if (this.#agenda.size > this.#sweepAt) {
      this.#agenda.prune((due) => this.#stands(due));
      this.#sweepAt = 2 * this.#agenda.size + STALE_ALLOWANCE;
    }
    return changes;
  }

  /** The next id of a series, such as T1, T2… for `T`. */
  nextId(series: string): string {
    const counter = this.#counters.open(series);
    return series + this.#counters.put({ ...counter, id: series, last: (counter?.last ?? 0) + 1 }).last;
  }

  /** The number of the last id of a series. */
  issued(series: string): number {
    return this.#counters.open(series)?.last ?? 0;
  }

  /** How many ids of a series this store has given out. */
  total(series: string): number {
    return this.issued(series) - (this.#counters.open(series)?.skipped ?? 0);
  }

  /** `issued` for every series. */
  lastIds(): Record<string, number> {
    const ids: Record<string, number> = {};
    for (const { id, last } of this.#counters.all()) ids[id] = last;
    return ids;
  }

  /** Moves each series on, so that its next id comes after the number given. */
  skipIds(lastIds: Readonly<Record<string, number>>): void {
    for (const [id, last] of Object.entries(lastIds))
      if (last > this.issued(id)) this.#counters.put({ id, last, skipped: last - this.total(id) });
  }

  schedule(at: Instant, table: string, id: string): void {
    this.#agenda.push({ at, table, id, rank: this.#ranks.get(table) ?? 0 });
  }

  /** The soonest deadline that stands and is not deferred. */
  nextDue(): Due | undefined {
    for (let due = this.#agenda.peek(); due; due = this.#agenda.peek()) {
      if (this.#stands(due)) return due;
      this.#agenda.pop();
    }
    return undefined;
  }

  /** Sets aside the deadline that `nextDue` gives, until `recall`. */
  defer(): void {
    const due = this.nextDue();
    this.#agenda.pop();
    if (due) this.#deferred.push(due);
  }

  recall(): void {
    for (const due of this.#deferred.splice(0)) this.#agenda.push(due);
  }

  #stands(due: Due): boolean {
    const table = this.#tables.get(due.table);
    const record = table?.open(due.id);
    return record !== undefined && table?.spec.dueAt?.(record) === due.at;
  }
}

/** The soonest of these times, leaving out what is not a time. */
export function soonest(...times: (Instant | undefined | null | false)[]): Instant | undefined {
  let result: Instant | undefined;
  for (const time of times) if (typeof time === "number" && (result === undefined || time < result)) result = time;
  return result;
}
