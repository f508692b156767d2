import { createRequire } from "node:module";
import { CallThread } from "../../call-thread.ts";
import { type Store, StoreError, type StoreSetup, type Write } from "../port.ts";

const require = createRequire(import.meta.url);

/** Commits on a thread of its own, in order, so that a slow disk holds up nothing else. `close` waits for its commits. */
export function startCommitter({ location, team }: StoreSetup): Pick<Store, "commit" | "close"> {
  const thread = new CallThread<readonly Write[] | "close", string | undefined>(require.resolve("#commit-thread"), {
    workerData: { location, team },
    resourceLimits: { maxYoungGenerationSizeMb: 3 },
  });
  const crashed = ({ message }: Error): string => `The store ${location} failed: ${message}. Restart Watchbill.`;
  return {
    async commit(writes) {
      const failure = await thread.call(writes).catch(crashed);
      if (failure !== undefined) throw new StoreError(failure);
    },
    async close() {
      await thread.call("close").catch(crashed);
      await thread.end();
    },
  };
}
