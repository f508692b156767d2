import type { KeyRange, Row, StoreReader } from "../port.ts";
import type { RedisConnection } from "./connection.ts";

/** No UTF-8 text holds this byte, so a prefix followed by it sorts after every key with that prefix. */
const PAST_TEXT = Buffer.of(0xff);

const bound = (kind: "[" | "(", key: Buffer): Buffer => Buffer.concat([Buffer.from(kind), key]);

/** The direction, and the bounds in the order of travel. */
export function rangeArguments({ prefix, after, reverse }: KeyRange): [string, Buffer, Buffer] {
  const low = Buffer.from(prefix);
  const high = Buffer.concat([low, PAST_TEXT]);
  const from = after === undefined ? undefined : Buffer.from(after);
  if (reverse) return ["backward", bound("(", from && from.compare(high) < 0 ? from : high), bound("[", low)];
  return ["forward", from && from.compare(low) >= 0 ? bound("(", from) : bound("[", low), bound("(", high)];
}

/** Each call sees one state of the records under `prefix`. */
export function readerOf(connection: RedisConnection, prefix: string): StoreReader {
  return {
    async get(keys) {
      if (keys.length === 0) return [];
      const values = await connection.run<(string | null)[]>("readKeys", prefix, keys);
      return values.map((value) => value ?? undefined);
    },
    async range(range) {
      const args = [...rangeArguments(range), Math.min(range.limit, Number.MAX_SAFE_INTEGER)];
      const [keys, values] = await connection.run<[string[], string[]]>("readRange", prefix, args);
      return keys.map((key, i) => [key, values[i]] as Row);
    },
  };
}
