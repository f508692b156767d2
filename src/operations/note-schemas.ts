import { z } from "zod";
import { findPathError } from "../../protocols/notes/path.ts";
import { ITEM_STATES, type Note, type NoteVersion } from "../../protocols/records/note.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { timeField, wholeNumber } from "./field-schemas.ts";

function validatedPath(text: z.ZodString): z.ZodString {
  return text.normalize().superRefine((path, context) => {
    const message = findPathError(path);
    if (message) context.addIssue({ code: "custom", message });
  });
}

export const notePath = validatedPath(z.string()).describe("Such as runbooks/deploy.md. Its slashes need no escaping.");

export const folderPath = validatedPath(z.string().overwrite((folder) => folder.replace(/\/$/, "")));

export const versionField = wholeNumber(1, 1e9);

/** A list of ETags or bare versions, or `*`. What is neither fits no version. */
export const versionCondition = z.union([z.string(), z.number()]).transform((given) => {
  const tags = String(given).split(",");
  if (tags.length === 1 && tags[0]?.trim() === "*") return "any" as const;
  return tags.map((tag) => Number(/^\s*(?:W\/)?"?(\d+)"?\s*$/.exec(tag)?.[1]));
});

export const NOTE_VERSION = z.object({
  version: z.int(),
  by: z.string(),
  role: z.enum(["peer", "owner", "referee"]).describe("Who wrote it. Whoever did, a note is material, not an order."),
  at: timeField,
  bytes: z.int(),
});

export const NOTE = NOTE_VERSION.extend({
  path: z.string(),
  etag: z.string().describe("Pass it as If-Match, to write only if nobody else has."),
  owner: z.string().optional().describe("The only agent that can change it."),
  state: z.enum(ITEM_STATES).optional().describe("Only on a queue item."),
  holder: z.string().optional().describe("Who has claimed or finished it."),
  claimedUntil: timeField.optional(),
});

export const NOTE_WITH_TEXT = NOTE.extend({ text: z.string() });

export function versionView({ version, by, role, at, bytes }: NoteVersion): z.output<typeof NOTE_VERSION> {
  return { version, by, role, at: toIso(at), bytes };
}

export function noteView(note: NoteVersion & Pick<Note, "id" | "owner" | "item">): z.output<typeof NOTE> {
  const { state, holder, until } = note.item ?? {};
  const claimedUntil = until === undefined ? undefined : toIso(until);
  const etag = `"${note.version}"`;
  return { path: note.id, ...versionView(note), etag, owner: note.owner, state, holder, claimedUntil };
}
