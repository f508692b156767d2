import { StoreError, type StoreReader } from "../../adapters/store/port.ts";
import { MissingRecords, OPEN, type StoredRecord, type TableSpec } from "../../protocols/ledger/table.ts";
import { InvalidRecord } from "../../protocols/ledger/validation.ts";
import { Records } from "../../protocols/records/records.ts";
import { readPages } from "./rows.ts";

/** In the store from the first write of a restore until its last. */
export const RESTORING_KEY = "restoring";

export async function requireRestoreFinished(store: StoreReader): Promise<void> {
  if ((await store.get([RESTORING_KEY]))[0] === undefined) return;
  throw new StoreError("The store holds a restore that has not finished. Run `watchbill restore` again.");
}

/** A ledger with the rules' tables and `tables`, and no records. */
export function emptyRecords(tables: readonly TableSpec<StoredRecord>[]): Records {
  const records = new Records();
  for (const spec of tables) records.table(spec);
  return records;
}

/** Reads every open record, and refuses a store in which one is invalid. Closed ones stay in the store. */
export async function loadRecords(store: StoreReader, tables: readonly TableSpec<StoredRecord>[]): Promise<Records> {
  await requireRestoreFinished(store);
  const records = emptyRecords(tables);
  for await (const rows of readPages(store, OPEN)) {
    try {
      for (const [key, json] of rows) records.load(key, json);
    } catch (error) {
      throw error instanceof InvalidRecord ? new StoreError(error.message) : error;
    }
  }
  return records;
}

/** Gives the ledger what a step lacked. */
export async function fetchMissing(records: Records, store: StoreReader, lacking: MissingRecords): Promise<void> {
  const { keys, range } = lacking;
  if (keys.length > 0) records.addFetched(keys, await store.get(keys));
  if (range) records.addFetchedRange(range.prefix, await store.range({ ...range, reverse: true }));
}

/** Runs `work` as one step of the ledger, again after each fetch of closed records that it turns out to need. */
export async function runStep<T>(records: Records, store: StoreReader, work: () => T): Promise<T> {
  for (;;) {
    const result = records.step(work);
    if (!(result instanceof MissingRecords)) return result;
    await fetchMissing(records, store, result);
  }
}
