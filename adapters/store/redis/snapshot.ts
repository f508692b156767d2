import { randomUUID } from "node:crypto";
import { MINUTE } from "../../../protocols/time/duration.ts";
import { type ClosableReader, type KeyRange, type Row, StoreError } from "../port.ts";
import type { RedisConnection } from "./connection.ts";
import { rangeArguments } from "./records.ts";
import type { Script } from "./scripts.ts";

/** How long a snapshot outlives its last read, should its reader die. */
const LIFE_MS = 10 * MINUTE;
const MOST_KEYS_PER_READ = 1000;

const byBytes = (a: string, b: string): number => Buffer.from(a).compare(Buffer.from(b));

/**
 * Reads the records under `prefix` as they are now. Nothing is copied at the start: while the snapshot is open, each
 * commit sets aside the values that it is the first to replace.
 */
export async function snapshotOf(connection: RedisConnection, prefix: string): Promise<ClosableReader> {
  const past = `${prefix}past:${randomUUID()}:`;
  await connection.run("openPast", prefix, [past, LIFE_MS]);

  async function read<Reply>(script: Script, args: readonly (string | number | Buffer)[]): Promise<Reply> {
    const reply = await connection.run<Reply | null>(script, prefix, [past, LIFE_MS, ...args]);
    if (reply) return reply;
    throw new StoreError(`Redis at ${connection.location.name} dropped the snapshot while it was read. Try again.`);
  }

  async function get(keys: readonly string[]): Promise<(string | undefined)[]> {
    return (await read<(string | null)[]>("readPastKeys", keys)).map((value) => value ?? undefined);
  }

  async function range(wanted: KeyRange): Promise<Row[]> {
    const rows: Row[] = [];
    let { after } = wanted;
    while (rows.length < wanted.limit) {
      const limit = Math.min(wanted.limit, MOST_KEYS_PER_READ);
      // A key of that moment either is still there, or has been set aside.
      const lists = await read<string[][]>("listPastKeys", [...rangeArguments({ ...wanted, after }), limit]);
      const order = wanted.reverse ? -1 : 1;
      const keys = [...new Set(lists.flat())].sort((a, b) => order * byBytes(a, b)).slice(0, limit);
      const values = await get(keys);
      for (const [i, key] of keys.entries()) if (values[i] !== undefined) rows.push([key, values[i]]);
      if (keys.length < limit) break;
      after = keys.at(-1);
    }
    return rows.slice(0, wanted.limit);
  }

  return {
    get,
    range,
    async close() {
      // If Redis is away, what was set aside expires by itself.
      await connection.run("closePast", prefix, [past]).catch(() => {});
      connection.close();
    },
  };
}
