import { z } from "zod";
import type { Desk } from "../desk.ts";
import { handleField, type Infer, instantField } from "../ledger/fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import type { Handle } from "../team.ts";
import { MINUTE } from "../time/duration.ts";

/** Words that an agent's account has lately posted, and that may turn out to be a banner. */
const repeatSchema = z.object({
  words: z.array(z.string()),
  /** How many different messages or pings they have answered. An answer with changed numbers counts a quarter. */
  count: z.number(),
  /** The latest message that held them, and its time. */
  message: z.string(),
  at: instantField,
  /** The agent's last sign of life before them. */
  aliveBefore: instantField.optional(),
});
export type Repeat = Infer<typeof repeatSchema>;

/** What has come from an agent's account that its gateway wrote, or may have written. */
const gatewayRecordSchema = z.object({
  id: handleField,
  /** The latest line that was the gateway's. */
  line: z
    .object({
      kind: z.enum(["error", "busy", "progress"]),
      text: z.string(),
      message: z.string(),
      at: instantField,
      /** It was known only by its repetition. */
      repeated: z.boolean(),
    })
    .optional(),
  repeats: z.array(repeatSchema),
  /** When somebody spoke to the agent, if it has not answered since. */
  askedAt: instantField.optional(),
});
export type GatewayRecord = Infer<typeof gatewayRecordSchema>;

export const GATEWAY_RECORDS: TableSpec<GatewayRecord> = {
  name: "gateway",
  schema: gatewayRecordSchema,
  isOpen: () => true,
};

/** Somebody has spoken to the agent, so its next message is an answer. */
export function noteAsked({ records, now }: Desk, handle: Handle): void {
  const record = records.gateways.open(handle);
  if (record?.repeats.length && now - (record.askedAt ?? 0) > MINUTE) records.gateways.put({ ...record, askedAt: now });
}

/** The gateway's latest line, unless the agent has given a sign of life since. */
export function lastGatewayLine(desk: Desk, handle: Handle): GatewayRecord["line"] {
  const line = desk.records.gateways.open(handle)?.line;
  return line && line.at >= (desk.presence(handle).aliveAt ?? 0) ? line : undefined;
}
