import type { StoreSetup } from "../../adapters/store/port.ts";
import type { Records } from "../../protocols/records/records.ts";
import { readConfig } from "../config/load.ts";
import { loadRecords } from "../store/loading.ts";
import { openStoreReaderIfAny } from "../store/open.ts";
import { APPLICATION_TABLES } from "../tables.ts";
import { configErrorOf, type InitPlan, minimalConfig } from "./init-plan.ts";

/** A store's open records, read without its lease. Nothing where it cannot be opened, as before the first run. */
export async function readOpenRecords(setup: StoreSetup): Promise<Records | undefined> {
  const store = await openStoreReaderIfAny(setup);
  if (!store) return undefined;
  try {
    return await loadRecords(store, APPLICATION_TABLES);
  } finally {
    await store.close();
  }
}

/** The store that a plan names, found as the config at `file` will find it. */
export function storeOf({ team, store }: InitPlan, file: string): StoreSetup {
  const error = configErrorOf({ team, store });
  if (error) throw new Error(`Nothing was written: ${error}`);
  return { location: readConfig(minimalConfig({ store }), file).store, team };
}
