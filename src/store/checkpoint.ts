import { hash } from "node:crypto";
import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { StoreSetup } from "../../adapters/store/port.ts";
import { checkRecord, InvalidRecord } from "../../protocols/ledger/validation.ts";
import { replaceFile } from "../system/replace-file.ts";

const checkpointSchema = z.object({
  /** When the store was last seen to be this far. */
  at: z.number(),
  lastIds: z.record(z.string(), z.number()),
  open: z.object({ tasks: z.int(), incidents: z.int(), urgent: z.array(z.string()) }),
});

/** How far a shared store had got, noted outside it, so that a loss of its data can be told from a first start. */
export type Checkpoint = z.infer<typeof checkpointSchema>;

function canWriteIn(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * The checkpoint file of one team on one store. It lies beside the config, or in the working directory where the
 * config's folder is read-only, as it is under systemd and Docker Compose.
 */
export function checkpointFile({ location, team }: StoreSetup, configFolder: string): string {
  // A new password or parameter does not make it another store.
  const address = location.replace(/\?.*/s, "").replace(/\/\/.*@/s, "//");
  const name = `watchbill-${hash("sha256", `${team} ${address}`).slice(0, 8)}.checkpoint`;
  return join(canWriteIn(configFolder) ? configFolder : process.cwd(), name);
}

export function parseCheckpoint(json: string): Checkpoint | undefined {
  const checkpoint = checkRecord(checkpointSchema, "checkpoint", json);
  return checkpoint instanceof InvalidRecord ? undefined : checkpoint;
}

/** Undefined where there is no such file, or it cannot be understood. */
export function readCheckpoint(file: string): Checkpoint | undefined {
  try {
    return parseCheckpoint(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** The file changes whole or not at all, so nodes on one machine can share it. */
export function writeCheckpoint(file: string, checkpoint: Checkpoint): void {
  replaceFile(file, JSON.stringify(checkpoint), { mode: 0o600, flush: true });
}
