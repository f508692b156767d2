import type { Write } from "../../adapters/store/port.ts";
import { validateRow } from "../../src/maintenance/invalid-records.ts";

/** Fails the test that writes a record which its schema refuses, and which would so stop a user's next start. */
export function requireValid(writes: readonly Write[]) {
  for (const [key, json] of writes) {
    const problem = json === null ? undefined : validateRow([key, json]);
    if (!problem) continue;
    // Thrown outside the caller, since the engine takes a failed commit for an outage and tries again.
    process.nextTick(() => {
      throw new Error(`The code wrote a record that its schema refuses (${problem.defect}): ${key} ${json}`);
    });
  }
}
