import { setImmediate as nextTurn } from "node:timers/promises";
import { type Finding, fail, ok } from "../../adapters/results.ts";
import { FORMAT_VERSION, type StoreReader, type StoreSetup } from "../../adapters/store/port.ts";
import { pluralize } from "../../protocols/context/formatting.ts";
import { CLOSED, OPEN } from "../../protocols/ledger/table.ts";
import { readFormat } from "../store/format.ts";
import { openStoreReaderIfAny } from "../store/open.ts";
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
  const findings: Finding[] = [];
  if (version < FORMAT_VERSION)
    findings.push(ok(`The store is in format ${version}, and the next run migrates it to ${FORMAT_VERSION}`));
  const cure = "Correct it with `watchbill repair`, or restore a backup.";
  for (const { key, defect } of invalid.first)
    findings.push(fail(`The stored record ${key} is damaged (${defect})`, cure));
  if (unnamed > 0)
    findings.push(fail(`${pluralize(unnamed, "more record")} damaged`, "Repair those above, and run this again."));
  if (invalid.count === 0) findings.push(ok(`Every stored record is valid (${records})`));
  return findings;
}

/** Checks every record against its schema. It finds nothing in a store that cannot be opened, as before the first run. */
export async function checkStoredRecords(setup: StoreSetup): Promise<Finding[]> {
  const store = await openStoreReaderIfAny(setup);
  if (!store) return [];
  return checkAllRecords(store)
    .catch((error: Error) => [fail("The store's records could not be read", error.message)])
    .finally(() => store.close());
}
