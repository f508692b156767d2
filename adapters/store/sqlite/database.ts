import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from "@photostructure/sqlite";
import { StoreError } from "../port.ts";

export type Database = DatabaseSyncInstance;
export type SqlStatement = StatementSyncInstance;

/** SQLite's primary result codes. */
export const BUSY = 5;
const READ_ONLY = 8;
const IO_ERROR = 10;
const CORRUPT = 11;
const FULL = 13;
const CANNOT_OPEN = 14;
const NOT_A_DATABASE = 26;

export function connect(path: string, options: { readOnly?: boolean; timeout: number }): Database {
  return new DatabaseSync(path, options);
}

/** The driver keeps a closed connection's locks until garbage collection, so any transaction is ended first. */
export function disconnect(database: Database): void {
  if (!database.isOpen) return;
  if (database.isTransaction) database.exec("ROLLBACK");
  database.close();
}

/** SQLite's primary result code, or the system's error name. */
export function codeOf(error: unknown): number | string | undefined {
  const { errcode, code, message } = error as { errcode?: number; code?: string; message: string };
  // The driver's `all` throws without the code.
  if (message === "database disk image is malformed") return CORRUPT;
  return errcode === undefined ? code : errcode & 0xff;
}

/** Any failure of the driver or the file system, as one line with its cure. */
export function toStoreError(error: unknown, path: string): StoreError {
  if (error instanceof StoreError) return error;
  const cause = (error as Error).message;
  const say = (words: string): StoreError => new StoreError(`The store ${path} ${words}`, { cause: error });
  switch (codeOf(error)) {
    case NOT_A_DATABASE:
      return say("is corrupt, or is not a Watchbill store. Restore a backup, or set `store` to another path.");
    case CORRUPT:
      return say("is corrupt. Move it aside and restore a backup.");
    case FULL:
    case "ENOSPC":
    case "EDQUOT":
      return say("cannot be written: the disk is full. Free some space.");
    case IO_ERROR:
      return say(`failed with a ${cause}. Check that the disk is healthy and not full.`);
    case BUSY:
      return say("is locked by another program. Close that program.");
    case READ_ONLY:
    case CANNOT_OPEN:
    case "EACCES":
    case "EPERM":
    case "EROFS":
      return say("cannot be opened. Let this user read and write it and its folder, or set `store` to another path.");
    case "ENOTDIR":
    case "EEXIST":
      return say("cannot be made: a part of its path is a file, not a folder. Set `store` to another path.");
    default:
      return say(`failed: ${cause}`);
  }
}

/** Runs `work`, and throws nothing but a `StoreError`. */
export function withStoreErrors<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw toStoreError(error, path);
  }
}
