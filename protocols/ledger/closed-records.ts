import type { StoredRecord } from "./table.ts";
import type { InvalidRecord } from "./validation.ts";

/** The closed records that were fetched or written since the last commit, by store key. Undefined means absent. */
export class ClosedRecords extends Map<string, StoredRecord | undefined> {
  /** Records that were fetched and are invalid. Only a step that reads one fails. */
  readonly invalid = new Map<string, InvalidRecord>();
  /** The prefixes whose last rows were fetched. */
  readonly ranges = new Set<string>();

  needsFetch(key: string): boolean {
    return !this.has(key);
  }

  needsRangeFetch(prefix: string): boolean {
    return !this.ranges.has(prefix);
  }

  override clear(): void {
    super.clear();
    this.invalid.clear();
    this.ranges.clear();
  }
}

/** The only copy of every closed record, for a ledger that has no other store. Nothing needs a fetch. */
export class InMemoryRecords extends ClosedRecords {
  override needsFetch(): boolean {
    return false;
  }

  override needsRangeFetch(): boolean {
    return false;
  }
}
