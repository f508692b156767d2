import { z } from "zod";
import { instantField } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import { DELIVERIES, type Delivery } from "./delivery.ts";

type Dismissed = { readonly id: string; readonly at: number; readonly delivery: Delivery };

/** A delivery that an owner gave up, under its own id. It can be put back until retention removes it. */
export const DISMISSED_DELIVERIES: TableSpec<Dismissed> = {
  name: "dismissed-delivery",
  schema: z.object({ id: z.string(), at: instantField, delivery: DELIVERIES.schema }),
  numbered: true,
  isOpen: () => false,
  closedAt: ({ at }) => at,
};
