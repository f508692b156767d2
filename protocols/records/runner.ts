import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** Where a turn's messages were written. Its reply goes to the same place, and so to the same readers. */
const placeSchema = z.object({
  room: z.string().optional(),
  thread: z.string().optional(),
  /** The direct message that is being answered. */
  direct: z.string().optional(),
});
export type ReplyPlace = Infer<typeof placeSchema>;

const turnSchema = z.object({
  number: z.number(),
  startedAt: instantField,
  messages: z.array(z.string()),
  /** The open tasks that the messages are about. */
  tasks: z.array(z.string()),
  place: placeSchema,
  /** The message that the reply answers, and the other members who asked something. */
  replyTo: z.string().optional(),
  askers: z.array(handleField),
  /** How many of the runner's `notes` were in the prompt. */
  notes: z.number(),
  /** Only those notes started it. */
  forNotes: z.boolean(),
  /** The fingerprint of the brief, if the prompt holds it. */
  brief: z.string().optional(),
  /** Its messages were given to an earlier turn that did not finish. */
  repeats: z.boolean(),
  /** When the model last did something. */
  activeAt: instantField.optional(),
  /** How many parts of the reply have been posted before its end. */
  parts: z.number(),
});
export type Turn = Infer<typeof turnSchema>;

/** The program that runs an agent's model for Watchbill, such as `watchbill acp`, and what it has reported. */
const runnerSchema = z.object({
  id: handleField,
  /** The one process that may take this agent's turns. */
  process: z.object({ id: z.string(), host: z.string(), pid: z.number() }),
  /** `silent` is a runner that has stopped reporting, and did not say so. */
  link: z.enum(["connected", "silent", "stopped"]),
  seenAt: instantField,
  /** When it fell silent or stopped. */
  goneAt: instantField.optional(),
  /** When its silence is next judged. */
  checkAt: instantField.optional(),
  /** The agent's permission mode. */
  mode: z.string().optional(),
  /** `brief` is the fingerprint of the brief that the session has had. */
  session: z.object({ id: z.string(), brief: z.string().optional() }).optional(),
  turn: turnSchema.optional(),
  lastTurn: z.number(),
  succeededAt: instantField.optional(),
  /** When each turn of the last hour started. */
  starts: z.array(instantField),
  /** The next turn may not start before this, because of a failure or the hourly budget. */
  waitUntil: instantField.optional(),
  /** The incident that told its owner that the budget was used up. It is kept until half of the budget is free. */
  budgetIncident: z.string().optional(),
  /** The messages of turns that did not finish. */
  unfinished: z.array(z.string()),
  failure: z
    .object({
      cause: z.string(),
      since: instantField,
      at: instantField,
      /** Failed turns in a row. It is 0 where the agent's program would not start. */
      count: z.number(),
      /** When its owner is paged, unless that has happened. */
      pageAt: instantField.optional(),
    })
    .optional(),
  /** What Watchbill has to say about the agent's replies. The next prompt holds it. */
  notes: z.array(z.string()),
  /** Set if a note needs a turn of its own. */
  notesPlace: placeSchema.optional(),
  /** The requests for approval since the last turn that succeeded. `used` is set once the agent has had the verdict. */
  permissions: z.array(z.object({ request: z.string(), incident: z.string(), turn: z.number(), used: z.boolean() })),
});
export type Runner = Infer<typeof runnerSchema>;

export const RUNNERS: TableSpec<Runner> = {
  name: "runner",
  schema: runnerSchema,
  isOpen: () => true,
  dueAt({ checkAt, waitUntil, failure }) {
    const times = [checkAt, waitUntil, failure?.pageAt].filter((at) => at !== undefined);
    return times.length > 0 ? Math.min(...times) : undefined;
  },
};
