import { z } from "zod";
import type { Handle } from "../core/team.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** How often a task has been handed on, released, reopened or declined. Its id is the task's. */
const passCountSchema = z.object({
  id: z.string(),
  title: z.string(),
  from: handleField,
  count: z.int(),
  /** The agents that passed it. */
  by: z.array(handleField),
  reopened: z.boolean(),
  /** The task is closed, but may come back: reopened, or offered again under a new id. */
  closed: z.boolean(),
  incident: z.string().optional(),
  forgetAt: instantField,
});
export type PassCount = Infer<typeof passCountSchema>;

export const closedPassGroupOf = (requester: Handle): string => `closed ${requester}`;

export const PASS_COUNTS: TableSpec<PassCount> = {
  name: "passing",
  schema: passCountSchema,
  numbered: true,
  isOpen: () => true,
  dueAt: (counter) => counter.forgetAt,
  groups: (counter) => (counter.closed ? [closedPassGroupOf(counter.from)] : []),
};
