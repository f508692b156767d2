import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Finding } from "../../results.ts";
import { fail, ok } from "../../results.ts";
import { type ClosableReader, type Store, StoreError, type StoreSetup } from "../port.ts";
import { startCommitter } from "./committer.ts";
import { type Database, disconnect, toStoreError, withStoreErrors } from "./database.ts";
import { lockForWriting, openForWriting, openSnapshotOf } from "./file.ts";
import { readerOf } from "./records.ts";

/** Opens the file as its one writer, making it if need be. */
export async function openStore(setup: StoreSetup): Promise<Store> {
  const { location } = setup;
  const opened: Database[] = [];
  try {
    // A read-only look comes first, so that a file that is refused is also left as it was.
    const look = openSnapshotOf(setup);
    if (look) disconnect(look);
    const lock = lockForWriting(location);
    opened.unshift(lock);
    const database = openForWriting(setup);
    opened.unshift(database);
    const reader = readerOf(database, location);
    const committer = startCommitter(setup);
    return {
      ...reader,
      shared: false,
      lease: async () => ({ held: true }),
      commit: committer.commit,
      close: async () => {
        await committer.close();
        if (database.isOpen) checkpointWal(database);
        opened.forEach(disconnect);
      },
    };
  } catch (error) {
    opened.forEach(disconnect);
    throw toStoreError(error, location);
  }
}

/** Moves the log into the main file, so that a copy of that one file, made after a clean stop, is whole. */
function checkpointWal(database: Database): void {
  try {
    database.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
  } catch {
    // On a full disk the log stays, and the next start reads it.
  }
}

/** Reads the store as it is now, whatever a running server commits later. */
export async function openReader(setup: StoreSetup): Promise<ClosableReader> {
  const { location } = setup;
  return withStoreErrors(location, () => {
    const database = openSnapshotOf(setup);
    if (!database) throw new StoreError(`There is no store at ${location} yet. \`watchbill run\` makes it.`);
    return { ...readerOf(database, location), close: async () => disconnect(database) };
  });
}

/** Every reader of a SQLite store is a snapshot. */
export const openSnapshot = (setup: StoreSetup): Promise<ClosableReader> => openReader(setup);

/** Reads the whole file for damage. Changes nothing, and is safe beside a running server. */
export async function check(setup: StoreSetup): Promise<Finding[]> {
  const { location } = setup;
  let database: Database | undefined;
  try {
    database = openSnapshotOf(setup);
    let folder = dirname(location);
    while (!existsSync(folder)) folder = dirname(folder);
    // The dot makes this fail where the nearest thing that exists is a file.
    accessSync(`${folder}/.`, constants.W_OK);
    if (!database) return [ok(`The store ${location} will be made at the first run`)];
    accessSync(location, constants.W_OK);
    const { quick_check: verdict } = database.prepare("PRAGMA quick_check(1)").get() as { quick_check: string };
    if (verdict === "ok") return [ok(`The store ${location} is sound`)];
    return [fail(`The store ${location} is corrupt`, "Move it aside and restore a backup.")];
  } catch (error) {
    return [fail("The store cannot be used", toStoreError(error, location).message)];
  } finally {
    if (database) disconnect(database);
  }
}
