import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** A time in which a colleague is paged in place of an owner. Its id is the owner who is away. */
const coverSchema = z.object({
  id: handleField,
  colleague: handleField,
  since: instantField,
  until: instantField,
});
export type Cover = Infer<typeof coverSchema>;

export const COVERS: TableSpec<Cover> = {
  name: "cover",
  schema: coverSchema,
  isOpen: () => true,
  dueAt: (cover) => cover.until,
};
