import { z } from "zod";
import { textSchema } from "../core/text.ts";
import { type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** When the board was last drawn, and what it said. There is one, with the id `team`. */
const boardSchema = z.object({
  id: z.literal("team"),
  /** `rest` is how long a routine change waits after that before it is shown. */
  drawn: z.object({ at: instantField, text: z.string(), rest: z.number() }).optional(),
  redrawAt: instantField.optional(),
});
export type Board = Infer<typeof boardSchema>;

export const BOARD: TableSpec<Board> = {
  name: "board",
  schema: boardSchema,
  isOpen: () => true,
  dueAt: (board) => board.redrawAt,
};

/** What the next digest will tell of. There is one, with the id `team`. */
const digestSchema = z.object({
  id: z.literal("team"),
  nextAt: instantField.optional(),
  /** When the last digest was drawn up. */
  since: instantField.optional(),
  finished: z.number(),
  /** The first few finished tasks, a line each. */
  lines: z.array(z.union([z.string(), textSchema])),
  resolved: z.number(),
});
export type Digest = Infer<typeof digestSchema>;

export const DIGEST: TableSpec<Digest> = {
  name: "digest",
  schema: digestSchema,
  isOpen: () => true,
  dueAt: (digest) => digest.nextAt,
};

/** How many deliveries have failed for good. There is one, with the id `team`, which the outbox keeps current. */
const undeliverableCountSchema = z.object({
  id: z.literal("team"),
  undeliverable: z.number(),
});
export type UndeliverableCount = Infer<typeof undeliverableCountSchema>;

export const UNDELIVERABLE_COUNT: TableSpec<UndeliverableCount> = {
  name: "backlog",
  schema: undeliverableCountSchema,
  isOpen: () => true,
};
