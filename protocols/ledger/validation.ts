import { z } from "zod";

/** A stored record is not what its table's schema describes. The message names the key, the field and the cure. */
export class InvalidRecord extends Error {
  readonly key: string;
  /** What is wrong, such as `priority: Invalid option…`. It never quotes a value, which may be somebody's words. */
  readonly defect: string;

  constructor(key: string, defect: string) {
    super(
      `The stored record ${key} is damaged (${defect}). It is still in the store. Correct it with \`watchbill repair\`, or restore a backup.`,
    );
    this.key = key;
    this.defect = defect;
  }
}

/** The record as it was stored, unknown fields included, or what is wrong with it. */
export function checkRecord<R>(schema: z.ZodType<R>, key: string, json: string): R | InvalidRecord {
  let record: unknown;
  try {
    record = JSON.parse(json);
  } catch {
    return new InvalidRecord(key, "it is not JSON");
  }
  if (z.validate(schema, record)) return record as R;
  const [issue] = schema.safeParse(record).error?.issues ?? [];
  return new InvalidRecord(key, `${issue?.path.join(".") || "the whole record"}: ${issue?.message}`);
}

/** As `checkRecord`, but throws the `InvalidRecord`. */
export function parseRecord<R>(schema: z.ZodType<R>, key: string, json: string): R {
  const record = checkRecord(schema, key, json);
  if (record instanceof InvalidRecord) throw record;
  return record;
}

/** The records in some rows of one table. */
export function parseRows<R>(schema: z.ZodType<R>, rows: readonly (readonly [key: string, json: string])[]): R[] {
  return rows.map(([key, json]) => parseRecord(schema, key, json));
}
