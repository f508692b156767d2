import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import type { Handle } from "../team.ts";

/** How often a task has been handed on, released, reopened or declined. Its id is the task's. */
const passingSchema = z.object({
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
export type Passing = Infer<typeof passingSchema>;

export const closedPassingsOf = (requester: Handle): string => `closed ${requester}`;

export const PASSINGS: TableSpec<Passing> = {
  name: "passing",
  schema: passingSchema,
  numbered: true,
  isOpen: () => true,
  dueAt: (passing) => passing.forgetAt,
  groups: (passing) => (passing.closed ? [closedPassingsOf(passing.from)] : []),
};
