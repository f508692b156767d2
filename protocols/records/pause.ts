import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";

/** An owner's pause, of one agent or of `WHOLE_TEAM`. */
const pauseSchema = z.object({
  id: z.string(),
  by: handleField,
  at: instantField,
});
export type Pause = Infer<typeof pauseSchema>;

export const WHOLE_TEAM = "*";
/** The whole team as the subject of journal entries. */
export const TEAM_SUBJECT = "team";

export const PAUSES: TableSpec<Pause> = { name: "pause", schema: pauseSchema, isOpen: () => true };

/** A relay that waits for a pause to end. Its id is the message's. */
const heldRelaySchema = z.object({
  id: z.string(),
  from: z.string(),
});
export type HeldRelay = Infer<typeof heldRelaySchema>;

export const HELD_RELAYS: TableSpec<HeldRelay> = {
  name: "held-relay",
  schema: heldRelaySchema,
  isOpen: () => true,
  groups: () => ["all"],
};
