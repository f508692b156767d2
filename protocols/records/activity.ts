import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { MEASURES } from "./measures.ts";
import { PRIORITIES } from "./task-status.ts";

/** One thing that the report counts, as it was when it happened. It holds no users' words, and is never changed. */
const activityEntrySchema = z.object({
  at: instantField,
  /** Null for an offer to several agents that none of them answered in time. */
  agent: handleField.nullable(),
  measure: z.enum(MEASURES),
  /** One, if absent. Minus one takes back an earlier entry, and has that entry's time. */
  amount: z.number().optional(),
  /** The task, incident or standup. */
  about: z.string().optional(),
  priority: z.enum(PRIORITIES).optional(),
  /** How long a response took, and how long it was allowed to take, in milliseconds. */
  took: z.number().optional(),
  allowed: z.number().optional(),
});
export type ActivityEntry = Infer<typeof activityEntrySchema>;

const activitySchema = z.object({ id: z.string(), entries: z.array(activityEntrySchema) });
export type Activity = Infer<typeof activitySchema>;

const latestActivitySchema = activitySchema.extend({
  /** The team's sums for the digest's next weekly line. */
  week: z.object({ since: instantField, sums: z.partialRecord(z.enum(MEASURES), z.number()) }).optional(),
});

/** The latest entries. There is one, with the id `team`, so all the entries of a commit share one write. */
export const LATEST_ACTIVITY: TableSpec<Infer<typeof latestActivitySchema>> = {
  name: "activity",
  schema: latestActivitySchema,
  isOpen: () => true,
};

/** The time of a block's last entry, with which its id begins. */
const endOf = ({ id }: { readonly id: string }): number => Number.parseInt(id, 10);

/** Earlier entries, in blocks. Ids sort by time. */
export const ACTIVITY_BLOCKS: TableSpec<Activity> = {
  name: "activity-block",
  schema: activitySchema,
  isOpen: () => false,
  closedAt: endOf,
};

const activityTotalsSchema = z.object({
  id: z.string(),
  /** The times of the block's first and last entries. */
  from: instantField,
  to: instantField,
  /** For each measure and agent that has an entry. The agent is empty where the entries have none. */
  sums: z.array(z.tuple([z.string(), z.enum(MEASURES), z.number()])),
});
export type ActivityTotals = Infer<typeof activityTotalsSchema>;

/** The sums of the block with the same id, so that a report need not read the entries. */
export const ACTIVITY_TOTALS: TableSpec<ActivityTotals> = {
  name: "activity-totals",
  schema: activityTotalsSchema,
  isOpen: () => false,
  closedAt: endOf,
};
