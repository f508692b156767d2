import { z } from "zod";
import type { RuleContext } from "../context/rule-context.ts";
import { handleField, type Infer } from "../ledger/schema-fields.ts";
import { reminderLineSchema, SEND_KINDS, type Send } from "../records/send.ts";

/** What the rules need to know of a message that waits to be delivered. */
export const queuedSchema = z.object({
  kind: z.enum(SEND_KINDS),
  to: z.array(handleField),
  about: z.array(z.string()),
  /** The incidents that it pages about. */
  incidents: z.array(z.string()).optional(),
  lines: z.array(reminderLineSchema).optional(),
});
export type QueuedMessage = Infer<typeof queuedSchema>;

/** Describes a send. Call it in the batch that made the send. */
export function toQueuedMessage({ records }: RuleContext, { kind, to, about, route, lines }: Send): QueuedMessage {
  // A line in a room that has buttons is a page that could not reach its owner directly.
  const paged = route.via === "page" ? route.incidents : route.via === "room" && route.buttons?.length ? about : [];
  const incidents = paged.flatMap((id) => records.incidents.getOpen(id) ?? []);
  if (route.via !== "page" && incidents.length === 0) return lines ? { kind, to, about, lines } : { kind, to, about };
  const ids = route.via === "page" ? route.incidents : incidents.map(({ id }) => id);
  return { kind, to, about, incidents: ids };
}
