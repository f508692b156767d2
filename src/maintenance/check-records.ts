import { setImmediate as nextTurn } from "node:timers/promises";
import { type Finding, fail, ok } from "../../adapters/results.ts";
import { FORMAT_VERSION, StoreError, type StoreReader, type StoreSetup } from "../../adapters/store/port.ts";
import { pluralize } from "../../protocols/context/formatting.ts";
import { CLOSED, OPEN } from "../../protocols/ledger/table.ts";
import { readFormat } from "../store/format.ts";
import { openStoreReader } from "../store/open.ts";
import { readPages } from "../store/rows.ts";
import { InvalidRecords } from "./invalid-records.ts";

async function checkAllRecords(store: StoreReader): Promise<Finding[]> {
  const { version } = await readFormat(store);
  const invalid = new InvalidRecords();
  let records = 0;
  for (const prefix of [OPEN, CLOSED]) {
    for await (const rows of readPages(store, prefix)) {
      for (const row of rows) invalid.check(row);
      records += rows.length;
      // SQLite answers without yielding, and other checks are waiting on the network.
      await nextTurn();
    }
  }
  const unnamed = invalid.count - invalid.first.length;
  return [
    ...(version < FORMAT_VERSION
      ? [ok(`The store is in format ${version}, and the next run migrates it to ${FORMAT_VERSION}`)]
      : []),
    ...invalid.first.map(({ key, defect }) =>
      fail(
        `The stored record ${key} is damaged (${defect})`,
        "Correct it with `watchbill repair`, or restore a backup.",
      ),
    ),
    ...(unnamed > 0
      ? [fail(`${pluralize(unnamed, "more record")} damaged`, "Repair those above, and run this again.")]
      : []),
    ...(invalid.count === 0 ? [ok(`Every stored record is valid (${records})`)] : []),
  ];
}

/** Checks every record against its schema. It finds nothing in a store that cannot be opened, as before the first run. */
export async function checkStoredRecords(setup: StoreSetup): Promise<Finding[]> {
  const store = await openStoreReader(setup).catch((error: unknown) => {
    if (!(error instanceof StoreError)) throw error;
  });
  if (!store) return [];
  return checkAllRecords(store)
    .catch((error: Error) => [fail("The store's records could not be read", error.message)])
    .finally(() => store.close());
}
