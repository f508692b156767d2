import type { StoreSetup } from "../../adapters/store/port.ts";
import { COUNTERS } from "../../protocols/ledger/ledger.ts";
import { CLOSED, OPEN, type StoredRecord, type Table, tableNameOf } from "../../protocols/ledger/table.ts";
import { checkRecord, InvalidRecord } from "../../protocols/ledger/validation.ts";
import { requireRestoreFinished } from "../store/loading.ts";
import { migrate } from "../store/migrate.ts";
import { openStore, openStoreReader } from "../store/open.ts";
import { systemClock } from "../system/clock.ts";
import { tableOf } from "./invalid-records.ts";
import { takeLease } from "./lease.ts";

const GIVE_KEY = "Give the key as the error names it, such as o/task/T0000000001.";

function knownTable(key: string): Table<StoredRecord> {
  const table = tableOf(key);
  if (!table) throw new Error(`${key} is not the key of a record. ${GIVE_KEY}`);
  return table;
}

/** A record's JSON, whether or not it is valid. A server may be running. */
export async function readRawRecord(setup: StoreSetup, key: string): Promise<string> {
  knownTable(key);
  const store = await openStoreReader(setup);
  const [json] = await store.get([key]).finally(() => store.close());
  if (json === undefined) throw new Error(`The store has no record ${key}. ${GIVE_KEY}`);
  return json;
}

/** The JSON to store, if it is a valid record that belongs under this key. */
function validateReplacement(table: Table<StoredRecord>, key: string, json: string): string {
  const record = checkRecord(table.spec.schema, key, json);
  if (record instanceof InvalidRecord)
    throw new Error(`The new record is not valid either (${record.defect}). Nothing was changed.`);
  const ownKey = (table.spec.isOpen(record) ? OPEN : CLOSED) + table.closedKey(record.id).slice(CLOSED.length);
  if (ownKey === key) return JSON.stringify(record);
  throw new Error(`The new record belongs under ${ownKey}. Keep its id, and whether it is open. Nothing was changed.`);
}

/** Replaces one record, or with null removes it, and gives what it was. The server must be stopped. */
export async function repairRecord(setup: StoreSetup, key: string, json: string | null): Promise<string> {
  const before = await readRawRecord(setup, key);
  if (json === null && tableNameOf(key) === COUNTERS.name)
    throw new Error("Without that counter, ids would be given out twice. Correct it with --with instead.");
  const after = json === null ? null : validateReplacement(knownTable(key), key, json);
  const store = await openStore(setup);
  try {
    const commit = await takeLease(store, "repair");
    await requireRestoreFinished(store);
    await migrate({ ...store, commit }, { clock: systemClock });
    await commit([[key, after]]);
    return before;
  } finally {
    await store.close();
  }
}
