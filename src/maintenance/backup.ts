import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { FORMAT_VERSION, type Row, type StoreSetup } from "../../adapters/store/port.ts";
import { CLOSED, OPEN } from "../../protocols/ledger/table.ts";
import { readFormat, upgradeRow } from "../store/format.ts";
import { requireRestoreFinished } from "../store/loading.ts";
import { openRawSnapshot } from "../store/open.ts";
import { readPages } from "../store/rows.ts";
import { type BackupHeader, readBackupHeader, serializeBackup } from "./backup-file.ts";
import { isOwnerCredential } from "./credential-rows.ts";
import { withFileErrors } from "./file-errors.ts";
import { InvalidRecords } from "./invalid-records.ts";

async function requireWritablePath(file: string, force: boolean): Promise<void> {
  const there = statSync(file, { throwIfNoEntry: false });
  if (!there) return;
  // Not even by force: it may be the store, the config or a device.
  if (!there.isFile() || (there.size > 0 && !(await readBackupHeader(file))))
    throw new Error(`${file} exists, and is not a backup. Name another file.`);
  if (!force) throw new Error(`${file} exists. Name another file, or give --force to replace it.`);
}

/** The file appears whole and synced, or not at all. */
async function writeAtomically(file: string, text: AsyncIterable<string>, force: boolean): Promise<void> {
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
  const handle = await open(partial, "wx", 0o600);
  try {
    await writeFile(handle, text);
    await handle.sync();
    await requireWritablePath(file, force);
    await rename(partial, file);
  } finally {
    await handle.close();
    await rm(partial, { force: true });
  }
  // Windows cannot sync a folder.
  if (process.platform === "win32") return;
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
}

interface BackupResult extends BackupHeader {
  readonly records: number;
  /** Names the invalid records, which the backup holds as they are. */
  readonly damaged: string | undefined;
}

/**
 * Writes the team's records, as they were at one instant, to `file`. A server may be running. A store in an older format
 * is backed up in that format, so that the release which wrote it can restore the file.
 */
export function backUp(setup: StoreSetup, file: string, { force = false } = {}): Promise<BackupResult> {
  return withFileErrors("write", file, async () => {
    await requireWritablePath(file, force);
    const takenAt = new Date().toISOString();
    const snapshot = await openRawSnapshot(setup);
    try {
      await requireRestoreFinished(snapshot);
      const format = await readFormat(snapshot);
      const halfMigrated = format.after !== undefined;
      const invalid = new InvalidRecords();
      let records = 0;
      async function* pages(): AsyncGenerator<Row[]> {
        for (const prefix of [CLOSED, OPEN]) {
          for await (const page of readPages(snapshot, prefix)) {
            const rows = page.filter((row) => !isOwnerCredential(row));
            const upgraded = rows.map((row) => upgradeRow(row, format));
            for (const row of upgraded) invalid.check(row);
            records += rows.length;
            yield halfMigrated ? upgraded : rows;
          }
        }
      }
      const header = { format: halfMigrated ? FORMAT_VERSION : format.version, team: setup.team, takenAt };
      await writeAtomically(file, serializeBackup(header, pages()), force);
      return { ...header, records, damaged: invalid.summary() };
    } finally {
      await snapshot.close();
    }
  });
}
