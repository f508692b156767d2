import { z } from "zod";
import type { Write } from "../../adapters/store/port.ts";
import { tableOf, validateRow } from "../../src/maintenance/invalid-records.ts";

const compiled = new Map<z.ZodType, z.ZodType>();

/** The tests write so many records that it pays to compile each schema. */
function isValid(key: string, json: string): boolean {
  const schema = tableOf(key)?.spec.schema;
  if (!schema) return true;
  if (!compiled.has(schema)) compiled.set(schema, z.compile(schema));
  return z.validate(compiled.get(schema), JSON.parse(json));
}

/** Fails the test that writes a record which its schema refuses, and which would so stop a user's next start. */
export function requireValid(writes: readonly Write[]) {
  for (const [key, json] of writes) {
    const problem = json === null || isValid(key, json) ? undefined : validateRow([key, json]);
    if (!problem) continue;
    // Thrown outside the caller, since the engine takes a failed commit for an outage and tries again.
    process.nextTick(() => {
      throw new Error(`The code wrote a record that its schema refuses (${problem.defect}): ${key} ${json}`);
    });
  }
}
