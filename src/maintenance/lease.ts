import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Store } from "../../adapters/store/port.ts";
import { LEASE_MS } from "../engine/leader-election.ts";

const POLL_MS = 200;

/** Takes the lease for a command, and gives a commit that renews it. It waits for a dead node's lease to expire. */
export async function takeLease(store: Store, command: string): Promise<Store["commit"]> {
  const node = { id: randomUUID(), address: `watchbill ${command}` };
  for (let waited = 0; ; waited += POLL_MS) {
    const lease = await store.lease(node, LEASE_MS);
    if (lease.held) break;
    const cure = `Stop every node, then ${command}.`;
    if (waited > LEASE_MS) throw new Error(`Watchbill is running on this store (${lease.leader?.address}). ${cure}`);
    await sleep(POLL_MS);
  }
  return async (writes) => {
    if (!(await store.lease(node, LEASE_MS)).held) throw new Error("A node took the store over. Stop every node.");
    await store.commit(writes);
  };
}
