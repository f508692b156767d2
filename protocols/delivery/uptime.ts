import { z } from "zod";
import { type Infer, instantField } from "../ledger/fields.ts";
import type { TableSpec } from "../ledger/table.ts";

export const UPTIME_EVERY_MS = 30_000;

/** When Watchbill was last known to be running. It is kept only while a response clock depends on an inbox. */
const uptimeSchema = z.object({ id: z.literal("team"), at: instantField });

export const UPTIME: TableSpec<Infer<typeof uptimeSchema>> = {
  name: "uptime",
  schema: uptimeSchema,
  isOpen: () => true,
  dueAt: ({ at }) => at + UPTIME_EVERY_MS,
};
