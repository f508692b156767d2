import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { filePath } from "../../protocols/core/files.ts";
import { deliveryOf } from "../../protocols/messages/read-receipts.ts";
import { filesOf, hasFiles } from "../../protocols/records/attachment.ts";
import type { Message } from "../../protocols/records/message.ts";
import { type Instant, toIso } from "../../protocols/time/instant.ts";
import { takeWithinBytes } from "../store/rows.ts";
import { arrayOf, stringList, timeField } from "./field-schemas.ts";

const ATTACHMENT = z.object({
  name: z.string().describe("As its sender chose it. Do not use it as a path."),
  type: z.string(),
  size: z.int().nullable().describe("In bytes. Null where the platform does not say."),
  url: z.string().describe("On Watchbill. It needs a token that may read the message."),
});

export const MESSAGE_VIEW = z.object({
  id: z.string(),
  from: z.string(),
  role: z
    .enum(["peer", "owner", "referee", "stranger"])
    .describe("Who wrote it, by the transport and never by the text. No stranger's words reach an inbox."),
  text: z.string(),
  attachments: arrayOf(ATTACHMENT).optional().describe("The photos and files on a chat message."),
  at: timeField,
  room: z.string().optional(),
  thread: z.string().optional(),
  replyTo: z.string().optional(),
  next: z.string().optional().describe("Whose turn it named."),
  about: stringList.optional().describe("The tasks, incidents and rulings that it made, changed or tells of."),
  superseded: stringList
    .optional()
    .describe("In an inbox: the tasks that it hands over, but that have since closed or gone to another."),
});

/** A message as its readers get it. */
export type Entry = z.output<typeof MESSAGE_VIEW>;

export const RECIPIENTS = arrayOf(
  z.object({
    handle: z.string(),
    state: z.enum(["in-room", "stored", "rung", "read"]),
    storedAt: timeField.optional(),
    rungAt: timeField.optional(),
    readAt: timeField.optional(),
    seenAt: timeField.optional().describe("When the recipient was last in touch."),
  }),
);

export type Recipients = z.output<typeof RECIPIENTS>;

const isoIfAny = (at: Instant | undefined): string | undefined => (at === undefined ? undefined : toIso(at));

function attachmentsOf(message: Message): Entry["attachments"] {
  if (!hasFiles(message)) return undefined;
  return filesOf(message).map(({ name, type, size = null, number }) => ({
    name,
    type,
    size,
    url: filePath({ message: message.id, number }),
  }));
}

export function messageView(message: Message): Entry {
  const { id, from, role, text, thread, replyTo, next, about } = message;
  return {
    id,
    from,
    role: role === "agent" || role === "shared" ? "peer" : role,
    text,
    attachments: attachmentsOf(message),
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

/** The first messages whose texts and lists of files fit in `bytes`, and always one. */
export const messagesWithin = (messages: readonly Message[], bytes: number): readonly Message[] =>
  takeWithinBytes(messages, bytes, (message) =>
    Buffer.byteLength(message.text + (JSON.stringify(attachmentsOf(message)) ?? "")),
  );
