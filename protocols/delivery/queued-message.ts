import { z } from "zod";
import type { RuleContext } from "../context/rule-context.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import { reminderLineSchema, SEND_KINDS, type Send } from "../records/send.ts";
import { addresseesOf } from "../records/task.ts";

/** What the rules need to know of a message that waits to be delivered. */
export const queuedSchema = z.object({
  kind: z.enum(SEND_KINDS),
  to: z.array(handleField),
  about: z.array(z.string()),
  /** The incidents that it pages about. */
  incidents: z.array(z.string()).optional(),
  lines: z.array(reminderLineSchema).optional(),
  /** Set where all that it does is to hand over the tasks in `about`: when it was written. */
  handoffAt: instantField.optional(),
});
export type QueuedMessage = Infer<typeof queuedSchema>;

function isHandoff({ records, now }: RuleContext, { kind, to, about, route }: Send): boolean {
  const handsOver = (id: string): boolean => {
    const task = records.tasks.getOpen(id);
    if (task?.status !== "offered") return false;
    // A message that also speaks to somebody else is still needed by them.
    const holders = addresseesOf(task);
    if (holders.length > 0 && !to.every((handle) => holders.includes(handle))) return false;
    if (route.via === "relay") return !route.edit && task.message === route.message;
    return kind === "notice" && task.offeredAt === now && holders.length > 0;
  };
  return about.length > 0 && about.every(handsOver);
}

/** Describes a send. Call it in the batch that made the send. */
export function toQueuedMessage(ctx: RuleContext, send: Send): QueuedMessage {
  const { records, now } = ctx;
  const { kind, to, about, route, lines } = send;
  if (isHandoff(ctx, send)) return { kind, to, about, handoffAt: now };
  // A line in a room that has buttons is a page that could not reach its owner directly.
  const paged = route.via === "page" ? route.incidents : route.via === "room" && route.buttons?.length ? about : [];
  const incidents = paged.flatMap((id) => records.incidents.getOpen(id) ?? []);
  if (route.via !== "page" && incidents.length === 0) return lines ? { kind, to, about, lines } : { kind, to, about };
  const ids = route.via === "page" ? route.incidents : incidents.map(({ id }) => id);
  return { kind, to, about, incidents: ids };
}
