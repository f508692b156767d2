import type { Finding } from "../../adapters/results.ts";
import type { ClosableReader, Store, StoreSetup } from "../../adapters/store/port.ts";
import { StoreError } from "../../adapters/store/port.ts";
import { loadStoreModule } from "../adapters.ts";
import { upgradingReader } from "./format.ts";

export async function openStore(setup: StoreSetup): Promise<Store> {
  return (await loadStoreModule(setup)).openStore(setup);
}

/** Opens a store without taking its lease, so that it can be read beside a running server. An older format reads as the current one. */
export async function openStoreReader(setup: StoreSetup): Promise<ClosableReader> {
  return upgradingReader(await (await loadStoreModule(setup)).openReader(setup));
}

/** As `openStoreReader`, but gives nothing where the store cannot be opened, as before the first run. */
export function openStoreReaderIfAny(setup: StoreSetup): Promise<ClosableReader | undefined> {
  return openStoreReader(setup).catch((error) => (error instanceof StoreError ? undefined : Promise.reject(error)));
}

/** As `openStoreReader`, and every read sees the store as it was at this instant. */
export async function openSnapshot(setup: StoreSetup): Promise<ClosableReader> {
  return upgradingReader(await openRawSnapshot(setup));
}

/** As `openSnapshot`, with the rows in whatever format they are stored. */
export async function openRawSnapshot(setup: StoreSetup): Promise<ClosableReader> {
  return (await loadStoreModule(setup)).openSnapshot(setup);
}

export async function checkStore(setup: StoreSetup): Promise<Finding[]> {
  return (await loadStoreModule(setup)).check(setup);
}
