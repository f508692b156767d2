import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** What is left to do of an owner's /done or /cancel for more tasks than one batch should close. */
const rangeCloseSchema = z.object({
  id: z.string(),
  at: instantField,
  /** The open tasks beyond `after`, up to and including `last`, are yet to be closed. */
  after: z.string(),
  last: z.string(),
  status: z.enum(["done", "cancelled"]),
  outcome: z.string(),
  by: handleField,
  /** The message that gave the command. */
  message: z.string().optional(),
});
export type RangeClose = Infer<typeof rangeCloseSchema>;

export const RANGE_CLOSES: TableSpec<RangeClose> = {
  name: "range-close",
  schema: rangeCloseSchema,
  numbered: true,
  isOpen: () => true,
  dueAt: (close) => close.at,
};
