import { chmodSync, existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { FORMAT_VERSION, requireKnownFormat, StoreError, type StoreSetup } from "../port.ts";
import { BUSY, codeOf, connect, type Database, disconnect } from "./database.ts";

/** "WBIL", in the file's header. */
const APPLICATION_ID = 0x5742494c;
const BUSY_TIMEOUT_MS = 2000;

/** Opens the team's store inside a read transaction. Undefined if none was made yet; any other file is refused. */
export function openSnapshotOf({ location, team }: StoreSetup): Database | undefined {
  const file = statSync(location, { throwIfNoEntry: false });
  if (file && !file.isFile()) {
    throw new StoreError(`The store ${location} is not a file. Set \`store\` to a file, such as watchbill.db.`);
  }
  if (!file) return undefined;
  // SQLite would take such a file for a new one, and overwrite it and its log.
  if (file.size === 1 || (file.size === 0 && statSync(`${location}-wal`, { throwIfNoEntry: false })?.size)) {
    throw new StoreError(`The store ${location} is corrupt: it was cut short. Move it aside and restore a backup.`);
  }
  if (file.size === 0) return undefined;
  const database = connect(location, { readOnly: true, timeout: BUSY_TIMEOUT_MS });
  try {
    database.exec("BEGIN");
    if (holdsStore(database, { location, team })) return database;
  } catch (error) {
    disconnect(database);
    throw error;
  }
  disconnect(database);
  return undefined;
}

function holdsStore(database: Database, { location, team }: StoreSetup): boolean {
  const { id, format, tables } = database
    .prepare(
      `SELECT application_id AS id, user_version AS format, (SELECT count(*) FROM sqlite_schema) AS tables
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { id: number; format: number; tables: number };
  // A kill during the first start leaves an empty database.
  if (id === 0 && tables === 0) return false;
  if (id !== APPLICATION_ID) {
    throw new StoreError(`The store ${location} is another program's database. Set \`store\` to another path.`);
  }
  requireKnownFormat(format, location);
  const { name } = database.prepare("SELECT name FROM team").get() as { name: string };
  if (name !== team) {
    throw new StoreError(
      `The store ${location} belongs to the team "${name}", not "${team}". Set \`team\` back, or \`store\` to another path.`,
    );
  }
  return true;
}

/**
 * Becomes the file's one writer, until the returned connection ends. The lock is an open transaction on a side file,
 * so the system drops it when the process dies.
 */
export function lockForWriting(location: string): Database {
  mkdirSync(dirname(location), { recursive: true, mode: 0o700 });
  makePrivate(location);
  const path = `${realpathSync(location)}.lock`;
  makePrivate(path);
  const lock = connect(path, { timeout: 0 });
  try {
    // Unlike EXCLUSIVE, this is one step, so that of two processes that start together one always wins.
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return lock;
  } catch (error) {
    disconnect(lock);
    if (codeOf(error) !== BUSY) throw error;
    throw new StoreError(
      `The store ${location} is in use: another Watchbill is already running on it. Stop that one, or use Redis to run several.`,
    );
  }
}

/** Never opens a file that exists: closing any descriptor of it would drop the locks that this process holds on it. */
function makePrivate(path: string): void {
  if (!existsSync(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 });
  else if (statSync(path).mode & 0o077) chmodSync(path, 0o600);
}

/** Opens the locked file for synced writes, and lays it out if it is new. */
export function openForWriting(setup: StoreSetup): Database {
  const real = realpathSync(setup.location);
  // SQLite gives new side files the database's mode, but keeps that of any that are already there.
  for (const side of [`${real}-wal`, `${real}-shm`].filter(existsSync)) makePrivate(side);
  const database = connect(real, { timeout: BUSY_TIMEOUT_MS });
  try {
    const made = holdsStore(database, setup);
    // Otherwise a kill during the switch to WAL leaves a rollback journal, which a read-only look cannot get past.
    if (statSync(real).size === 0) database.exec("PRAGMA journal_mode = MEMORY");
    database.exec(`
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = FULL;
      PRAGMA fullfsync = ON;
      PRAGMA journal_size_limit = ${32 * 2 ** 20};
    `);
    if (!made) createTables(database, setup.team);
    return database;
  } catch (error) {
    disconnect(database);
    throw error;
  }
}

/** The records keep their rowid: new values then share pages whatever their keys, and long ones overflow later. */
function createTables(database: Database, team: string): void {
  database.exec(`
    BEGIN IMMEDIATE;
    PRAGMA application_id = ${APPLICATION_ID};
    PRAGMA user_version = ${FORMAT_VERSION};
    CREATE TABLE team (name TEXT NOT NULL) STRICT;
    CREATE TABLE records (key TEXT PRIMARY KEY NOT NULL, value TEXT NOT NULL) STRICT;
  `);
  database.prepare("INSERT INTO team VALUES (?)").run(team);
  database.exec("COMMIT");
}
