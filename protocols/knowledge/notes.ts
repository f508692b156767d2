import type { Desk } from "../desk.ts";
import type { Records } from "../records.ts";
import { type Refusal, refuse } from "../refusal.ts";
import { mask } from "../secrets.ts";
import { type Handle, member, REFEREE } from "../team.ts";
import { missing, refuseChange } from "./access.ts";
import { MAX_NOTE_BYTES, type Note, noteSubject, versionId } from "./note.ts";
import { byteLength, isReserved } from "./path.ts";
import { currentNote, refuseStaging, stage } from "./queue.ts";

/** The versions that a note must, or must not, be at. `any` stands for whichever it has. */
export interface Conditions {
  readonly ifMatch?: "any" | readonly number[] | undefined;
  readonly ifNoneMatch?: "any" | readonly number[] | undefined;
}

export interface Writing extends Conditions {
  /** In NFC, and without a `pathFault`. */
  readonly path: string;
  readonly text: string;
  /** Absent to leave it as it is, and empty for nobody. */
  readonly owner?: string | undefined;
  readonly state?: "draft" | "ready" | undefined;
}

/** The store keys that a change to these notes reads. */
export function wantedByNotes({ notes, noteTexts, deletedNotes }: Records, paths: readonly string[]): string[] {
  return [notes, noteTexts, deletedNotes].flatMap((table) => table.unfetched(paths));
}

/** The text as it would be stored. */
export const storable = ({ team }: Desk, text: string): string =>
  mask(text.replace(/\p{Cs}/gu, "\ufffd"), team.secrets);

function refuseStale(path: string, note: Note | undefined, { ifMatch, ifNoneMatch }: Conditions): Refusal | undefined {
  if (!note) return ifMatch && refuse("stale", `There is no note ${path} now. To make it, write with no version.`);
  const fits = (versions: Conditions["ifMatch"]): boolean => versions === "any" || !!versions?.includes(note.version);
  if ((!ifMatch || fits(ifMatch)) && !fits(ifNoneMatch)) return undefined;
  return refuse(
    "stale",
    `${path} is at version ${note.version}, by ${note.by}, so nothing was changed. Read it, merge your change, and give that version.`,
  );
}

function refuseOwner({ team }: Desk, by: Handle, note: Note | undefined, owner: string): Refusal | undefined {
  if (owner && !member(team, owner)) return refuse("invalid", "The note's owner must be on the roster. Give a handle.");
  if (team.owners.has(by) || note?.owner === by || owner === (note?.owner ?? "")) return undefined;
  if (note && note.createdBy !== by)
    return refuse(
      "forbidden",
      `${note.id} is shared. Only ${note.createdBy}, who made it, or a human owner can give it an owner.`,
    );
  return owner === by
    ? undefined
    : refuse("forbidden", "You can name only yourself as its first owner. Then you can hand it on.");
}

function archive({ records, now }: Desk, { id: path, version, by, role, at, bytes }: Note): void {
  const id = versionId(path, version);
  records.pastEditions.put({ id, version, by, role, at, bytes, endedAt: now });
  records.pastTexts.put({ id, text: records.noteTexts.get(path)?.text ?? "", endedAt: now });
}

/** Stores the next version, with no check of who writes. `text` is already `storable`. */
export function saveNote(desk: Desk, by: Handle, path: string, text: string, owner: Handle | undefined): Note {
  const { records, team, now } = desk;
  const earlier = records.notes.get(path);
  const deleted = earlier ? undefined : records.deletedNotes.get(path);
  if (earlier) archive(desk, earlier);
  if (deleted) records.deletedNotes.remove(path);
  const version = ((earlier ?? deleted)?.version ?? 0) + 1;
  const role = by === REFEREE ? "referee" : team.owners.has(by) ? "owner" : "peer";
  const handed = owner === earlier?.owner ? "" : `, and its owner is now ${owner ?? "nobody"}`;
  const reason = earlier ? "note.written" : "note.created";
  desk.note(noteSubject(path), reason, `version ${version} written by ${by}${handed}`, by === REFEREE ? {} : { by });
  records.noteTexts.put({ id: path, text });
  const start = earlier ?? { id: path, createdBy: by, createdAt: now, firstVersion: deleted && version };
  return records.notes.put({ ...start, version, by, role, at: now, bytes: byteLength(text), owner });
}

/** Makes a new version, even of the same text, so that of several writers from one version only one can win. */
export function writeNote(desk: Desk, by: Handle, writing: Writing): Note | Refusal {
  const { path, owner, state } = writing;
  const tooLarge = refuse("too-large", "The note is larger than the limit of 1 MiB. Split it into several.");
  if (byteLength(writing.text) > MAX_NOTE_BYTES) return tooLarge;
  if (mask(path, desk.team.secrets) !== path) return refuse("invalid", "The path holds a secret. Choose another.");
  const note = currentNote(desk, path);
  const refusal =
    refuseChange(desk, by, path, note) ??
    refuseStale(path, note, writing) ??
    (owner === undefined ? undefined : refuseOwner(desk, by, note, owner)) ??
    (state && refuseStaging(desk, by, note, state));
  if (refusal) return refusal;
  const text = storable(desk, writing.text);
  const saved = saveNote(desk, by, path, text, isReserved(path) ? REFEREE : (owner ?? note?.owner) || undefined);
  return state ? stage(desk, by, saved, state) : saved;
}

/** Owners can read its versions until retention takes them. */
export function deleteNote(desk: Desk, by: Handle, path: string, conditions: Conditions): Note | Refusal {
  const { records, now } = desk;
  const note = currentNote(desk, path);
  if (!note) return refuseStale(path, note, conditions) ?? missing(path);
  const refusal = refuseChange(desk, by, path, note) ?? refuseStale(path, note, conditions);
  if (refusal) return refusal;
  archive(desk, note);
  if (note.item?.ticket) records.tickets.remove(note.item.ticket);
  records.notes.remove(path);
  records.noteTexts.remove(path);
  records.deletedNotes.put({ id: path, version: note.version, by, endedAt: now });
  desk.note(noteSubject(path), "note.deleted", `deleted by ${by}, at version ${note.version}`, { by });
  return note;
}
