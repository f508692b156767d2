import { StoreError, type StoreReader } from "../../adapters/store/port.ts";
import { MissingRecords, OPEN, type StoredRecord, type TableSpec } from "../../protocols/ledger/table.ts";
import { InvalidRecord } from "../../protocols/ledger/validation.ts";
import { Records } from "../../protocols/records/records.ts";
import { ANSWERS } from "../forwarding/once.ts";
import { OAUTH_TABLES } from "../oauth/records.ts";
import { OUTBOX_TABLES } from "../outbox/copies.ts";
import { SWEEP } from "../retention/sweep.ts";
import { SIGNING_KEYS } from "../sign-in/acknowledge-link.ts";
import { PASSES } from "../sign-in/passes.ts";
import { pagesOf } from "../store/rows.ts";
import { CURSORS } from "./cursors.ts";

/** The tables that the application keeps beside those of the rules. A table's open records load only if it is here. */
const APPLICATION_TABLES: readonly TableSpec<StoredRecord>[] = [
  CURSORS,
  SWEEP,
  ANSWERS,
  PASSES,
  SIGNING_KEYS,
  ...OAUTH_TABLES,
  ...OUTBOX_TABLES,
];

/** In the store from the first write of a restore until its last. */
export const RESTORING_KEY = "restoring";

export async function requireWhole(store: StoreReader): Promise<void> {
  if ((await store.get([RESTORING_KEY]))[0] === undefined) return;
  throw new StoreError("The store holds a restore that has not finished. Run `watchbill restore` again.");
}

/** A ledger with every table, and no records. */
export function emptyRecords(): Records {
  const records = new Records(false);
  for (const spec of APPLICATION_TABLES) records.table(spec);
  return records;
}

/** Reads every open record, and refuses a store in which one is invalid. Closed ones stay in the store. */
export async function loadRecords(store: StoreReader): Promise<Records> {
  await requireWhole(store);
  const records = emptyRecords();
  for await (const rows of pagesOf(store, OPEN)) {
    try {
      for (const [key, json] of rows) records.load(key, json);
    } catch (error) {
      throw error instanceof InvalidRecord ? new StoreError(error.message) : error;
    }
  }
  return records;
}

/** Gives the ledger what a step lacked. */
export async function fetchInto(records: Records, store: StoreReader, lacking: MissingRecords): Promise<void> {
  const { keys, range } = lacking;
  if (keys.length > 0) records.addFetched(keys, await store.get(keys));
  if (range) records.addFetchedRange(range.prefix, await store.range({ ...range, reverse: true }));
}

/** Runs `work` as one step of the ledger, again after each fetch of closed records that it turns out to need. */
export async function runStep<T>(records: Records, store: StoreReader, work: () => T): Promise<T> {
  for (;;) {
    const result = records.step(work);
    if (!(result instanceof MissingRecords)) return result;
    await fetchInto(records, store, result);
  }
}
