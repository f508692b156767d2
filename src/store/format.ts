import { z } from "zod";
import {
  type ClosableReader,
  FORMAT_VERSION,
  type Row,
  requireKnownFormat,
  StoreError,
  type StoreReader,
} from "../../adapters/store/port.ts";
import { tableNameOf } from "../../protocols/ledger/table.ts";
import { checkRecord, InvalidRecord } from "../../protocols/ledger/validation.ts";
import { MIGRATIONS } from "./migrations.ts";

const FORMAT_KEY = "format";

const anyRecordSchema = z.record(z.string(), z.unknown()).readonly();

const formatSchema = z.object({
  version: z.int().min(1),
  /** Set during a migration: the rows up to and including this key are already in the next version. */
  after: z.string().optional(),
});

/** The format that a store's rows are in. */
export type StoreFormat = z.infer<typeof formatSchema>;

export const formatRow = (format: StoreFormat): Row => [FORMAT_KEY, JSON.stringify(format)];

/** Format 1 wrote no such row. Refuses a newer format. */
export async function readFormat(store: StoreReader): Promise<StoreFormat> {
  const [json] = await store.get([FORMAT_KEY]);
  const format = json === undefined ? { version: 1 } : checkRecord(formatSchema, FORMAT_KEY, json);
  if (format instanceof InvalidRecord)
    throw new StoreError(`The store's note of its format is damaged (${format.defect}). Restore a backup.`);
  requireKnownFormat(format.version, "in use");
  return format;
}

/** A row's value in the next version. What is not a JSON object stays as it is, for validation to report. */
export function convertOnce([key, json]: Row, version: number): string {
  const name = tableNameOf(key);
  const steps = MIGRATIONS[version]?.filter(({ table }) => table === name) ?? [];
  if (steps.length === 0) return json;
  const old = checkRecord(anyRecordSchema, key, json);
  if (old instanceof InvalidRecord) return json;
  const converted = steps.reduce((record, step) => step.convert(record), old);
  return converted === old ? json : JSON.stringify(converted);
}

/** A row of a store or a backup that is in the format `from`, as the current format has it. */
export function upgradeRow([key, json]: Row, from: StoreFormat): Row {
  const done = from.after !== undefined && Buffer.from(key).compare(Buffer.from(from.after)) <= 0;
  let value = json;
  for (let version = from.version + (done ? 1 : 0); version < FORMAT_VERSION; version++)
    value = convertOnce([key, value], version);
  return [key, value];
}

/** Reads an older or half-migrated store as if it were migrated. It writes nothing, and closes `store` if it fails. */
export async function upgradingReader(store: ClosableReader): Promise<ClosableReader> {
  const format = await readFormat(store).catch((error: unknown) => store.close().then(() => Promise.reject(error)));
  if (format.version === FORMAT_VERSION) return store;
  return {
    async get(keys) {
      const values = await store.get(keys);
      return keys.map((key, i) => values[i] && upgradeRow([key, values[i]], format)[1]);
    },
    range: async (range) => (await store.range(range)).map((row) => upgradeRow(row, format)),
    close: () => store.close(),
  };
}
