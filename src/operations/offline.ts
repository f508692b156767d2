import { RuleContext } from "../../protocols/context/rule-context.ts";
import { openStoreReader } from "../adapters.ts";
import type { Config } from "../config/config.ts";
import { loadRecords, runStep } from "../engine/loading.ts";
import type { Ask } from "./catalogue.ts";
import type { Reading } from "./operation.ts";
import { askAs, perform, type ReadingName } from "./perform.ts";

/**
 * Lends `use` the operations that only look, on the config's store, whether or not a server has it open. Whoever can
 * read the store can read all of it, so they ask as an owner.
 */
export async function readOffline<T>(config: Config, use: (ask: Ask<ReadingName>) => Promise<T>): Promise<T> {
  const store = await openStoreReader({ location: config.store, team: config.team.name });
  try {
    const records = await loadRecords(store);
    const ctx = new RuleContext(config.team, records, Date.now());
    const engine: Reading["engine"] = {
      config,
      decide: (work) => runStep(records, store, () => work(ctx)),
      read: async (work) => work(ctx, store),
    };
    const [owner = ""] = config.team.owners.keys();
    return await use(askAs<ReadingName>(owner, (call) => perform({ engine }, call)));
  } finally {
    await store.close();
  }
}
