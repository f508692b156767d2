import { FORMAT_VERSION, type Row, type StoreReader, type Write } from "../port.ts";
import { type Database, type SqlStatement, withStoreErrors } from "./database.ts";

/** No UTF-8 text holds the byte FF, so this sorts after every key with the prefix. */
const PREFIX_END = "(:prefix || x'ff')";

export function readerOf(database: Database, path: string): StoreReader {
  const select = (sql: string): SqlStatement => {
    const statement = database.prepare(sql);
    statement.setReturnArrays(true);
    return statement;
  };
  const one = select("SELECT value FROM records WHERE key = ?");
  // One bound on each side: given two, SQLite seeks by one and scans for the other.
  const forward = select(
    `SELECT key, value FROM records
     WHERE key >= max(:prefix, coalesce(:after, '')) AND key < ${PREFIX_END} AND key IS NOT :after
     ORDER BY key LIMIT :limit`,
  );
  const backward = select(
    `SELECT key, value FROM records
     WHERE key >= :prefix AND key < min(${PREFIX_END}, coalesce(:after, ${PREFIX_END}))
     ORDER BY key DESC LIMIT :limit`,
  );
  return {
    get: async (keys) => withStoreErrors(path, () => keys.map((key) => (one.get(key) as [string] | undefined)?.[0])),
    async range({ prefix, after = null, limit, reverse }) {
      const bounds = { prefix, after, limit: Math.min(limit, Number.MAX_SAFE_INTEGER) };
      return withStoreErrors(path, () => (reverse ? backward : forward).all(bounds) as Row[]);
    },
  };
}

/** Returns a function that applies writes, in order, in one synced transaction. */
export function writerOf(database: Database): (writes: readonly Write[]) => void {
  const begin = database.prepare("BEGIN IMMEDIATE");
  const commit = database.prepare("COMMIT");
  const put = database.prepare("INSERT INTO records VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value");
  const remove = database.prepare("DELETE FROM records WHERE key = ?");
  let marked = false;
  return (writes) => {
    begin.run();
    try {
      if (!marked) database.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
      for (const [key, value] of writes) {
        if (value === null) remove.run(key);
        else put.run(key, value);
      }
      commit.run();
      marked = true;
    } catch (error) {
      // SQLite rolls back by itself after some failures, such as a full disk.
      if (database.isTransaction) database.exec("ROLLBACK");
      throw error;
    }
  };
}
