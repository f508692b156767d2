import { StoreError, type StoreSetup } from "../../adapters/store/port.ts";
import type { Records } from "../../protocols/records/records.ts";
import { openStoreReader } from "../adapters.ts";
import { readConfig } from "../config/load.ts";
import { loadRecords } from "../engine/loading.ts";
import { faultOf, type Plan, sketch } from "./plan.ts";

/** A store's open records, read without its lease. Nothing where it cannot be opened, as before the first run. */
export async function recall(setup: StoreSetup): Promise<Records | undefined> {
  const store = await openStoreReader(setup).catch((error: unknown) => {
    if (!(error instanceof StoreError)) throw error;
  });
  if (!store) return undefined;
  try {
    return await loadRecords(store);
  } finally {
    await store.close();
  }
}

/** The store that a plan names, found as the config at `file` will find it. */
export function storeOf({ team, store }: Plan, file: string): StoreSetup {
  const fault = faultOf({ team, store });
  if (fault) throw new Error(`Nothing was written: ${fault}`);
  return { location: readConfig(sketch({ store }), file).store, team };
}
