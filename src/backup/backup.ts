import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { FORMAT_VERSION, type Row, type StoreSetup } from "../../adapters/store/port.ts";
import { CLOSED, OPEN } from "../../protocols/ledger/table.ts";
import { openRawSnapshot } from "../adapters.ts";
import { requireWhole } from "../engine/loading.ts";
import { formatOf, upgradeRow } from "../store/format.ts";
import { pagesOf } from "../store/rows.ts";
import { InvalidRecords } from "../store/tables.ts";
import { isOwnersAccess } from "./access.ts";
import { archiveOf, type Heading, readHeading } from "./archive.ts";
import { onFile } from "./files.ts";

async function requireRoom(file: string, force: boolean): Promise<void> {
  const there = statSync(file, { throwIfNoEntry: false });
  if (!there) return;
  // Not even by force: it may be the store, the config or a device.
  if (!there.isFile() || (there.size > 0 && !(await readHeading(file))))
    throw new Error(`${file} exists, and is not a backup. Name another file.`);
  if (!force) throw new Error(`${file} exists. Name another file, or give --force to replace it.`);
}

/** The file appears whole and synced, or not at all. */
async function writeWhole(file: string, text: AsyncIterable<string>, force: boolean): Promise<void> {
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
  const handle = await open(partial, "wx", 0o600);
  try {
    await writeFile(handle, text);
    await handle.sync();
    await requireRoom(file, force);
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

interface BackedUp extends Heading {
  readonly records: number;
  /** Names the invalid records, which the backup holds as they are. */
  readonly damaged: string | undefined;
}

/**
 * Writes the team's records, as they were at one instant, to `file`. A server may be running. A store in an older format
 * is backed up in that format, so that the release which wrote it can restore the file.
 */
export function backUp(setup: StoreSetup, file: string, { force = false } = {}): Promise<BackedUp> {
  return onFile("write", file, async () => {
    await requireRoom(file, force);
    const takenAt = new Date().toISOString();
    const snapshot = await openRawSnapshot(setup);
    try {
      await requireWhole(snapshot);
      const format = await formatOf(snapshot);
      const halfMigrated = format.after !== undefined;
      const invalid = new InvalidRecords();
      let records = 0;
      async function* pages(): AsyncGenerator<Row[]> {
        for (const prefix of [CLOSED, OPEN]) {
          for await (const page of pagesOf(snapshot, prefix)) {
            const rows = page.filter((row) => !isOwnersAccess(row));
            const upgraded = rows.map((row) => upgradeRow(row, format));
            for (const row of upgraded) invalid.check(row);
            records += rows.length;
            yield halfMigrated ? upgraded : rows;
          }
        }
      }
      const heading = { format: halfMigrated ? FORMAT_VERSION : format.version, team: setup.team, takenAt };
      await writeWhole(file, archiveOf(heading, pages()), force);
      return { ...heading, records, damaged: invalid.summary() };
    } finally {
      await snapshot.close();
    }
  });
}
