import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { deliveryOf } from "../../protocols/messages/read-receipts.ts";
import type { Message } from "../../protocols/records/message.ts";
import { type Instant, toIso } from "../../protocols/time/instant.ts";
import { list, strings, time } from "./fields.ts";

export const ENTRY = z.object({
  id: z.string(),
  from: z.string(),
  role: z
    .enum(["peer", "owner", "referee", "stranger"])
    .describe("Who wrote it, by the transport and never by the text. No stranger's words reach an inbox."),
  text: z.string(),
  at: time,
  room: z.string().optional(),
  thread: z.string().optional(),
  replyTo: z.string().optional(),
  next: z.string().optional().describe("Whose turn it named."),
  about: strings.optional().describe("The tasks, incidents and rulings that it made, changed or tells of."),
  superseded: strings
    .optional()
    .describe("In an inbox: the tasks that it hands over, but that have since closed or gone to another."),
});

/** A message as its readers get it. */
export type Entry = z.output<typeof ENTRY>;

export const RECIPIENTS = list(
  z.object({
    handle: z.string(),
    state: z.enum(["in-room", "stored", "rung", "read"]),
    storedAt: time.optional(),
    rungAt: time.optional(),
    readAt: time.optional(),
    seenAt: time.optional().describe("When the recipient was last in touch."),
  }),
);

export type Recipients = z.output<typeof RECIPIENTS>;

const isoIfAny = (at: Instant | undefined): string | undefined => (at === undefined ? undefined : toIso(at));

export function entryOf(message: Message): Entry {
  const { id, from, role, text, thread, replyTo, next, about } = message;
  return {
    id,
    from,
    role: role === "agent" || role === "shared" ? "peer" : role,
    text,
    at: toIso(message.at),
    room: message.room ?? undefined,
    thread,
    replyTo,
    next,
    about: about.length > 0 ? about : undefined,
  };
}

/** How far a message has got with each of its recipients. */
export function recipientsOf(ctx: RuleContext, id: string): Recipients {
  return (deliveryOf(ctx, id)?.recipients ?? []).map(({ handle, state, storedAt, rungAt, readAt, seenAt }) => ({
    handle,
    state,
    storedAt: isoIfAny(storedAt),
    rungAt: isoIfAny(rungAt),
    readAt: isoIfAny(readAt),
    seenAt: isoIfAny(seenAt),
  }));
}

/** The first messages whose texts fit in `bytes`, and always one, so that paging gets past the largest. */
export function fitting(messages: readonly Message[], bytes: number): readonly Message[] {
  let total = 0;
  const over = messages.findIndex((message) => {
    total += Buffer.byteLength(message.text);
    return total > bytes;
  });
  return over < 0 ? messages : messages.slice(0, Math.max(over, 1));
}
