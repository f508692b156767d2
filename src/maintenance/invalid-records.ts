import type { Row } from "../../adapters/store/port.ts";
import type { StoredRecord, Table } from "../../protocols/ledger/table.ts";
import { checkRecord, InvalidRecord } from "../../protocols/ledger/validation.ts";
import { emptyRecords } from "../store/loading.ts";
import { APPLICATION_TABLES } from "../tables.ts";

const MOST_NAMED = 20;

/** Only for the tables' schemas and keys: nothing is loaded into it. */
const TABLES = emptyRecords(APPLICATION_TABLES);

/** The table that a key belongs to, if this version knows it. */
export const tableOf = (key: string): Table<StoredRecord> | undefined => TABLES.tableOf(key);

/** What is wrong with a row in the current format, if anything. A row of an unknown table is left alone. */
export function validateRow([key, json]: Row): InvalidRecord | undefined {
  const schema = tableOf(key)?.spec.schema;
  const record = schema && checkRecord(schema, key, json);
  return record instanceof InvalidRecord ? record : undefined;
}

/** Counts the invalid records among any number of rows, and keeps the first few. */
export class InvalidRecords {
  readonly first: InvalidRecord[] = [];
  count = 0;

  check(row: Row): void {
    const problem = validateRow(row);
    if (problem && ++this.count <= MOST_NAMED) this.first.push(problem);
  }

  /** Such as `2 damaged records, first o/task/T0000000001 (priority: …)`. Undefined where there is none. */
  summary(): string | undefined {
    const [first] = this.first;
    const what = this.count === 1 ? "a damaged record," : `${this.count} damaged records, the first of them`;
    return first && `${what} ${first.key} (${first.defect})`;
  }
}
