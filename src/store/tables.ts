import type { Row } from "../../adapters/store/port.ts";
import type { Stored, TableSpec } from "../../protocols/ledger/table.ts";
import { checkRecord, InvalidRecord } from "../../protocols/ledger/validation.ts";
import { emptyRecords } from "../engine/loading.ts";

const TABLES = emptyRecords();

/** The table that a key belongs to, if this version knows it. */
export function specOf(key: string): TableSpec<Stored> | undefined {
  return TABLES.tableOf(key)?.spec;
}

/** What is wrong with a row in the current format, if anything. A row of an unknown table is left alone. */
export function problemWith([key, json]: Row): InvalidRecord | undefined {
  const spec = specOf(key);
  const record = spec && checkRecord(spec.schema, key, json);
  return record instanceof InvalidRecord ? record : undefined;
}
