import { z } from "zod";
import { fingerprintOf } from "../core/fingerprint.ts";
import type { Infer } from "../ledger/schema-fields.ts";

/** A file on a chat message. Its content stays on the platform. Its number is its place in the message's list, from 1. */
export const attachmentSchema = z.object({
  /** What the platform's adapter needs to fetch it. It is never shown. */
  id: z.string(),
  /** What tells it from other files, where the platform may give it another `id` in an edit. */
  stableId: z.string().optional(),
  /** The `ref` of the post that carries it. */
  post: z.string(),
  /** On one line, with secrets masked. */
  name: z.string(),
  type: z.string(),
  size: z.number().optional(),
  /** An edit took it off the message. It keeps its place, so that the other files keep their numbers. */
  removed: z.boolean().optional(),
});
export type Attachment = Infer<typeof attachmentSchema>;

interface WithAttachments {
  readonly attachments?: readonly Attachment[] | undefined;
}

/** The files that are on a message now, each with its number. */
export function filesOf({ attachments = [] }: WithAttachments): (Attachment & { readonly number: number })[] {
  return attachments.flatMap((file, i) => (file.removed ? [] : { ...file, number: i + 1 }));
}

/** Differs between messages, or versions of one, that have different files. Undefined if there are none. */
export function filesKey(message: WithAttachments): string | undefined {
  const ids = filesOf(message).map(({ id }) => id);
  return ids.length > 0 ? fingerprintOf(JSON.stringify(ids)) : undefined;
}

export const hasFiles = ({ attachments }: WithAttachments): boolean =>
  attachments?.some(({ removed }) => !removed) ?? false;
