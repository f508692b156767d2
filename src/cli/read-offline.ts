import { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Config } from "../config/config.ts";
import type { CallApi } from "../operations/catalogue.ts";
import type { ReadServices } from "../operations/operation.ts";
import { createCaller, perform, type ReadOperationName } from "../operations/perform.ts";
import { loadRecords, runStep } from "../store/loading.ts";
import { openStoreReader } from "../store/open.ts";
import { loadPastActivity } from "../store/past-activity.ts";
import { APPLICATION_TABLES } from "../tables.ts";

export type ReadCall = CallApi<ReadOperationName>;

/**
 * Gives `use` the read-only operations on the config's store, whether or not a server has it open. Whoever can
 * read the store can read all of it, so they run as an owner. `withPast` is for the report on a store that is not yet migrated.
 */
export async function readOffline<T>(
  config: Config,
  use: (call: ReadCall) => Promise<T>,
  withPast = false,
): Promise<T> {
  const store = await openStoreReader({ location: config.store, team: config.team.name });
  try {
    const records = await loadRecords(store, APPLICATION_TABLES);
    if (withPast) await loadPastActivity(store, records);
    const ctx = new RuleContext(config.team, records, Date.now());
    const engine: ReadServices["engine"] = {
      config,
      decide: (work) => runStep(records, store, () => work(ctx)),
      read: async (work) => work(ctx, store),
    };
    const [owner = ""] = config.team.owners.keys();
    return await use(createCaller<ReadOperationName>(owner, (call) => perform({ engine }, call)));
  } finally {
    await store.close();
  }
}
