import { z } from "zod";
import type { Handle } from "../core/team.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/**
 * A handoff goes to an agent in one way, so that it starts one turn. This record is the other way, which is used if the
 * agent does not answer.
 */
const fallbackSchema = z.object({
  /** The agent, a slash, and the first task. */
  id: z.string(),
  agent: handleField,
  /** What one message handed over. */
  tasks: z.array(z.string()),
  /** That message. A notice to an agent with no inbox has no id. */
  message: z.string().optional(),
  /** How the agent was told: by a `mention` of its account, by a `wake`, or only by the `text` in its room. */
  first: z.enum(["mention", "wake", "text"]),
  urgent: z.boolean(),
  since: instantField,
  /** When to check. */
  at: instantField,
  /** If the first way got through, the agent has until this time to answer. */
  answerBy: instantField,
});
export type Fallback = Infer<typeof fallbackSchema>;

export const fallbackId = (agent: Handle, task: string): string => `${agent}/${task}`;

export const FALLBACKS: TableSpec<Fallback> = {
  name: "fallback",
  schema: fallbackSchema,
  isOpen: () => true,
  dueAt: (fallback) => fallback.at,
  groups: (fallback) => [fallback.agent],
};
