import type { RuleContext } from "../context/rule-context.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { maskSecrets } from "../core/secrets.ts";
import { type Handle, memberOf, REFEREE } from "../core/team.ts";
import { MAX_NOTE_BYTES, type Note, noteSubject, versionId } from "../records/note.ts";
import type { Records } from "../records/records.ts";
import { refuseChange, refuseMissingNote } from "./access.ts";
import { byteLength, isReservedPath } from "./path.ts";
import { currentNote, refuseItemState, setItemState, tellHolder } from "./queue.ts";

/** The versions that a note must, or must not, be at. `any` matches every version. */
export interface VersionConditions {
  readonly ifMatch?: "any" | readonly number[] | undefined;
  readonly ifNoneMatch?: "any" | readonly number[] | undefined;
}

export interface NoteWrite extends VersionConditions {
  /** In NFC, and without a `findPathError`. */
  readonly path: string;
  readonly text: string;
  /** `toStorableText` of the text, where the caller already has it. */
  readonly storable?: string | undefined;
  /** Absent to leave it as it is, and empty for nobody. */
  readonly owner?: string | undefined;
  readonly state?: "draft" | "ready" | undefined;
}

/** The store keys that a change to these notes reads. */
export function keysForNotes({ notes, noteTexts, deletedNotes }: Records, paths: readonly string[]): string[] {
  return [notes, noteTexts, deletedNotes].flatMap((table) => table.missingKeys(paths));
}

/** The text as it would be stored. */
export const toStorableText = (text: string, secrets: readonly string[]): string =>
  maskSecrets(text.replace(/\p{Cs}/gu, "\ufffd"), secrets);

function refuseStale(path: string, note: Note | undefined, conditions: VersionConditions): Refusal | undefined {
  const { ifMatch, ifNoneMatch } = conditions;
  if (!note) return ifMatch && refuse("stale", `There is no note ${path} now. To make it, write with no version.`);
  const fits = (versions: VersionConditions["ifMatch"]): boolean =>
    versions === "any" || !!versions?.includes(note.version);
  if ((!ifMatch || fits(ifMatch)) && !fits(ifNoneMatch)) return undefined;
  const cure = "Read it, merge your change, and give that version.";
  return refuse("stale", `${path} is at version ${note.version}, by ${note.by}, so nothing was changed. ${cure}`);
}

function refuseOwner({ team }: RuleContext, by: Handle, note: Note | undefined, owner: string): Refusal | undefined {
  if (owner && !memberOf(team, owner))
    return refuse("invalid", "The note's owner must be on the roster. Give a handle.");
  if (team.owners.has(by) || note?.owner === by || owner === (note?.owner ?? "")) return undefined;
  if (note && note.createdBy !== by) {
    const rule = `Only ${note.createdBy}, who made it, or a human owner can give it an owner.`;
    return refuse("forbidden", `${note.id} is shared. ${rule}`);
  }
  if (owner === by) return undefined;
  return refuse("forbidden", "You can name only yourself as its first owner. Then you can give it to another member.");
}

function archive({ records, now }: RuleContext, { id: path, version, by, role, at, bytes }: Note): void {
  const id = versionId(path, version);
  records.pastVersions.put({ id, version, by, role, at, bytes, endedAt: now });
  records.pastTexts.put({ id, text: records.noteTexts.get(path)?.text ?? "", endedAt: now });
}

/** Stores the next version, with no check of who writes. `text` is already `toStorableText`. */
export function saveNote(ctx: RuleContext, by: Handle, path: string, text: string, owner: Handle | undefined): Note {
  const { records, team, now } = ctx;
  const earlier = records.notes.get(path);
  const deleted = earlier ? undefined : records.deletedNotes.get(path);
  if (earlier) archive(ctx, earlier);
  if (deleted) records.deletedNotes.remove(path);
  const version = ((earlier ?? deleted)?.version ?? 0) + 1;
  const role = by === REFEREE ? "referee" : team.owners.has(by) ? "owner" : "peer";
  const handed = owner === earlier?.owner ? "" : `, and its owner is now ${owner ?? "nobody"}`;
  const reason = earlier ? "note.written" : "note.created";
  ctx.journal(noteSubject(path), reason, `version ${version} written by ${by}${handed}`, by === REFEREE ? {} : { by });
  records.noteTexts.put({ id: path, text });
  const start = earlier ?? { id: path, createdBy: by, createdAt: now, firstVersion: deleted && version };
  return records.notes.put({ ...start, version, by, role, at: now, bytes: byteLength(text), owner });
}

/** Makes a new version, even of the same text, so that of several writers from one version only one can win. */
export function writeNote(ctx: RuleContext, by: Handle, write: NoteWrite): Note | Refusal {
  const { path, owner, state } = write;
  const tooLarge = refuse("too-large", "The note is larger than the limit of 1 MiB. Split it into several.");
  if (byteLength(write.text) > MAX_NOTE_BYTES) return tooLarge;
  if (maskSecrets(path, ctx.team.secrets) !== path)
    return refuse("invalid", "The path contains a secret. Choose another.");
  const note = currentNote(ctx, path);
  const refusal =
    refuseChange(ctx, by, path, note) ??
    refuseStale(path, note, write) ??
    (owner === undefined ? undefined : refuseOwner(ctx, by, note, owner)) ??
    (state && refuseItemState(ctx, by, note, state));
  if (refusal) return refusal;
  const text = write.storable ?? toStorableText(write.text, ctx.team.secrets);
  if (note) tellHolder(ctx, by, note, "changed", "Read it again before you finish.", "none");
  const saved = saveNote(ctx, by, path, text, isReservedPath(path) ? REFEREE : (owner ?? note?.owner) || undefined);
  return state ? setItemState(ctx, by, saved, state) : saved;
}

/** Owners can read its versions until retention takes them. */
export function deleteNote(ctx: RuleContext, by: Handle, path: string, conditions: VersionConditions): Note | Refusal {
  const { records, now } = ctx;
  const note = currentNote(ctx, path);
  if (!note) return refuseStale(path, note, conditions) ?? refuseMissingNote(path);
  const refusal = refuseChange(ctx, by, path, note) ?? refuseStale(path, note, conditions);
  if (refusal) return refusal;
  tellHolder(ctx, by, note, "deleted", "Stop work on it.", "normal");
  archive(ctx, note);
  if (note.item?.ticket) records.tickets.remove(note.item.ticket);
  records.notes.remove(path);
  records.noteTexts.remove(path);
  records.deletedNotes.put({ id: path, version: note.version, by, endedAt: now });
  ctx.journal(noteSubject(path), "note.deleted", `deleted by ${by}, at version ${note.version}`, { by });
  return note;
}
