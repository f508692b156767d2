import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** Counts the messages with nothing new that two agents have sent each other since any work last changed. */
const loopCountSchema = z.object({
  id: z.string(),
  pair: z.tuple([handleField, handleField]),
  count: z.number(),
  /** Who wrote last, and how many times in a row. */
  last: handleField,
  run: z.number(),
  /** The words that the two have lately used, and when one of them last wrote. */
  seen: z.array(z.string()).optional(),
  at: instantField.optional(),
  room: z.string().nullable(),
  /** Its `loop` incident, once the loop has been stopped. */
  incident: z.string().optional(),
});
export type LoopCount = Infer<typeof loopCountSchema>;

/** Each loop count is listed under both of its agents. */
export const LOOP_COUNTS: TableSpec<LoopCount> = {
  name: "exchange",
  schema: loopCountSchema,
  isOpen: () => true,
  groups: (each) => each.pair,
};

/** The last two agents to write in a room, latest first. Used to find whom a message that names nobody is for. */
const lastSpeakersSchema = z.object({
  id: z.string(),
  speakers: z.array(handleField),
  at: instantField,
});
export type LastSpeakers = Infer<typeof lastSpeakersSchema>;

export const LAST_SPEAKERS: TableSpec<LastSpeakers> = { name: "floor", schema: lastSpeakersSchema, isOpen: () => true };
