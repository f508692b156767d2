import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

const requestSchema = z.object({
  message: z.string(),
  from: handleField,
  text: z.string(),
  at: instantField,
  /** It reads as a request. Otherwise it only informs. */
  asks: z.boolean(),
});
/** A message to an agent with no tag. A DONE that matches it better than any task is logged as separate work. */
export type PlainRequest = Infer<typeof requestSchema>;

const requestsSchema = z.object({ id: z.string(), latest: z.array(requestSchema) });

export const REQUESTS: TableSpec<Infer<typeof requestsSchema>> = {
  name: "request",
  schema: requestsSchema,
  isOpen: () => true,
};
