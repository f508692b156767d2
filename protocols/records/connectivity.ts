import { z } from "zod";
import { type Infer, instantField } from "../ledger/schema-fields.ts";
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

/** Whether the referee is receiving a platform's messages. */
const platformStatusSchema = z.object({
  id: z.string(),
  /** `catching-up` lasts from a start until the messages sent meanwhile are in. */
  state: z.enum(["catching-up", "up", "down"]),
  since: instantField,
  reason: z.string().optional(),
  /** When catching up counts as down, or when the owners are told that it is down. */
  giveUpAt: instantField.optional(),
  /** The owners have been told of this outage. */
  told: z.boolean().optional(),
  /** The milliseconds by which Watchbill's clock may be ahead of the times on the platform's messages. */
  clockAhead: z.number().optional(),
});
export type PlatformStatus = Infer<typeof platformStatusSchema>;

export const PLATFORM_STATUS: TableSpec<PlatformStatus> = {
  name: "hearing",
  schema: platformStatusSchema,
  isOpen: () => true,
  dueAt: (status) => status.giveUpAt,
};
