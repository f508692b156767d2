import { MissingRecords, OPEN, type StoredRecord, type TableSpec } from "../../protocols/ledger/table.ts";
import { Records } from "../../protocols/records/records.ts";
import type { ReplayStore } from "../../src/replay/runner.ts";
import { requireValid } from "../fakes/valid-writes.ts";

/** A ledger over a map of rows, which fetches and commits as the engine does with a store. */
export class MapStore implements ReplayStore {
  readonly rows = new Map<string, string>();
  records = new Records();
  /** Steps since the last commit, so that a clock that spins fails its test and does not hang it. */
  #steps = 0;
  readonly #specs: TableSpec<StoredRecord>[];

  /** `specs` are tables beyond those of the rules. */
  constructor(specs: TableSpec<StoredRecord>[] = []) {
    this.#specs = specs;
  }

  step<T>(work: () => T): T {
    for (;;) {
      if (++this.#steps > 5000) throw new Error("A batch never ends");
      const result = this.records.step(work);
      if (!(result instanceof MissingRecords)) return result;
      const { keys, range } = result;
      this.records.addFetched(
        keys,
        keys.map((key) => this.rows.get(key)),
      );
      if (range) this.records.addFetchedRange(range.prefix, this.#under(range.prefix).slice(-range.limit));
    }
  }

  commit() {
    this.#steps = 0;
    const writes = this.records.drain();
    requireValid(writes);
    for (const [key, value] of writes) {
      if (value === null) this.rows.delete(key);
      else this.rows.set(key, value);
    }
  }

  /** Forgets all but the rows. */
  reload() {
    this.records = new Records();
    for (const spec of this.#specs) this.records.table(spec);
    // Each row was checked against its schema when it was written.
    for (const [key, json] of this.#under(OPEN)) this.records.tableOf(key)?.load(JSON.parse(json));
  }

  #under(prefix: string) {
    return [...this.rows].filter(([key]) => key.startsWith(prefix)).sort(([a], [b]) => (a < b ? -1 : 1));
  }
}
