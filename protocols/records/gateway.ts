import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** Text that an agent's account has posted recently, and that may turn out to be its gateway's error message. */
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
export type RepeatedAnswer = Infer<typeof repeatSchema>;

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
  /** The same, for the referee's reminders and pings. */
  remindedAt: instantField.optional(),
  /** Fingerprints of its latest tool calls. */
  calls: z.array(z.string()).optional(),
});
export type GatewayRecord = Infer<typeof gatewayRecordSchema>;

export const GATEWAY_RECORDS: TableSpec<GatewayRecord> = {
  name: "gateway",
  schema: gatewayRecordSchema,
  isOpen: () => true,
};
