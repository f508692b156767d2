import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import { maskingWarning } from "../../protocols/core/secrets.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { parseRows } from "../../protocols/ledger/validation.ts";
import { refuseMissingNote } from "../../protocols/notes/access.ts";
import {
  keysForNotes,
  type NoteWrite,
  deleteNote as remove,
  toStorableText,
  writeNote,
} from "../../protocols/notes/notes.ts";
import { findPathError } from "../../protocols/notes/path.ts";
import { claimNext as claim, currentNote, ITEM_ACTIONS, applyItemAction as move } from "../../protocols/notes/queue.ts";
import { ITEM_STATES, type Note, versionId, versionPrefixOf } from "../../protocols/records/note.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { mayReadNoteHistory, mayReadVersion } from "../../protocols/visibility/readers.ts";
import { fileNameOf, normalizeText } from "../notes/markdown-file.ts";
import { fetchClosed, listNotes, listNotesWithText } from "../notes/read-notes.ts";
import { yieldIfDue } from "../system/slices.ts";
import { arrayOf, booleanField, cursorField, numericCursorField, pageSize, timeField } from "./field-schemas.ts";
import { runOnThread } from "./long-text.ts";
import {
  folderPath,
  NOTE,
  NOTE_VERSION,
  NOTE_WITH_TEXT,
  notePath,
  noteView,
  versionCondition,
  versionField,
  versionView,
} from "./note-schemas.ts";
import { defineOperation, type Services } from "./operation.ts";
import { firstPage } from "./pagination.ts";
import { spendOnNotes } from "./rate-limiter.ts";

const MOST_HITS = 100;
const WARNING = z.string().optional().describe("Present if a secret in the text was masked.");

function viewWithText({ records }: RuleContext, note: Note | Refusal): z.output<typeof NOTE_WITH_TEXT> | Refusal {
  return isRefusal(note) ? note : { ...noteView(note), text: records.noteTexts.get(note.id)?.text ?? "" };
}

/** `toStorableText` of a text that is too long to mask in a batch. */
async function maskIfLong({ engine }: Services, text: string): Promise<string | undefined> {
  if (text.length <= MAX_MESSAGE_BYTES) return undefined;
  return runOnThread("toStorableText", text, engine.config.team.secrets);
}

/** Encoding and sending a long text takes milliseconds, so such an answer waits for a slice of its own. */
async function paceAnswer(notes: readonly object[]): Promise<void> {
  const length = notes.reduce((sum, note) => sum + ((note as { text?: string }).text?.length ?? 0), 0);
  if (length > MAX_MESSAGE_BYTES) await yieldIfDue();
}

async function decideOnNote<T extends object>(
  { engine }: Services,
  path: string | undefined,
  work: (ctx: RuleContext) => T,
): Promise<T> {
  const answer = await engine.decide(work, (records) => keysForNotes(records, path ? [path] : []), "bulk");
  await paceAnswer([answer]);
  return answer;
}

export const notes = defineOperation({
  summary:
    "The notes in a folder and below it, by path. With `q`, those that hold every word or whose path holds it, best first.",
  who: "member",
  input: z.strictObject({
    q: z.string().max(1000).optional(),
    folder: folderPath.optional(),
    state: z.enum(ITEM_STATES).optional().describe("Only queue items in this state."),
    texts: booleanField.optional().describe("Give the texts too, about 1 MiB a page."),
    limit: pageSize(1000).optional().describe(`By default 100. A search gives 20 a page, and at most ${MOST_HITS}.`),
    after: notePath.optional(),
  }),
  output: z.object({
    notes: arrayOf(NOTE.extend({ excerpt: z.string().optional(), text: z.string().optional() })),
    next: cursorField,
  }),
  async run({ engine }: Services, _caller, { q, texts, limit, ...listing }) {
    const { folder, state, after } = listing;
    if (q?.trim()) {
      if (state || texts)
        return refuse("invalid", "A search takes only `folder`, `limit` and `after`. Leave out the rest.");
      const { searchNotes } = await import("../notes/search.ts");
      const most = Math.min(limit ?? 20, MOST_HITS);
      const hits = await searchNotes(engine, { q, folder, after, limit: most + 1 });
      if (isRefusal(hits)) return hits;
      const { page, next } = firstPage(hits, most);
      return { notes: page.map((hit) => ({ ...noteView(hit), excerpt: hit.excerpt })), next };
    }
    if (folder && after && !after.startsWith(`${folder}/`))
      return refuse("invalid", "`after` is not in that folder. Give the `next` of the page before.");
    const read = texts ? listNotesWithText : listNotes;
    const { page, next } = await engine.read(({ records }, store) =>
      read(records, store, { ...listing, limit: limit ?? 100 }),
    );
    await paceAnswer(page);
    return { notes: page.map((each: Note & { text?: string }) => ({ ...noteView(each), text: each.text })), next };
  },
});

export const note = defineOperation({
  summary: "A note, or an earlier version of it.",
  who: "member",
  input: z.strictObject({ path: notePath, version: versionField.optional() }),
  output: NOTE_WITH_TEXT,
  run: (services: Services, caller, { path, version }) =>
    decideOnNote(services, path, (ctx) => {
      const current = currentNote(ctx, path);
      if (version === undefined || version === current?.version)
        return viewWithText(ctx, current ?? refuseMissingNote(path));
      const past = ctx.records.pastVersions.get(versionId(path, version));
      const text = past && ctx.records.pastTexts.get(past.id)?.text;
      if (past && text !== undefined && mayReadVersion(ctx, caller, current, past))
        return { ...noteView({ ...past, id: path }), text };
      return refuse("not-found", `There is no version ${version} of ${path}. Its history lists those that are kept.`);
    }),
});

export const noteHistory = defineOperation({
  summary: "The versions of a note that are kept, newest first, and for an owner even after it was deleted.",
  who: "member",
  input: z.strictObject({ path: notePath, limit: pageSize(1000).default(100), after: versionField.optional() }),
  output: z.object({
    path: z.string(),
    deleted: z.object({ by: z.string(), at: timeField }).optional(),
    versions: arrayOf(NOTE_VERSION),
    next: numericCursorField,
  }),
  run: ({ engine }, caller, { path, limit, after }) =>
    engine.read(async (ctx, store) => {
      const { records } = ctx;
      const { pastVersions } = records;
      const [current] = await fetchClosed(records.notes, store, [path]);
      const [gone] = await fetchClosed(records.deletedNotes, store, [path]);
      if ((!current && !gone) || !mayReadNoteHistory(ctx, caller, current)) return refuseMissingNote(path);
      const rows = await store.range({
        prefix: pastVersions.closedPrefix + versionPrefixOf(path),
        after: after === undefined ? undefined : pastVersions.closedKey(versionId(path, after)),
        limit: limit + 1,
        reverse: true,
      });
      const stored = parseRows(pastVersions.spec.schema, rows);
      const past = stored.filter((each) => mayReadVersion(ctx, caller, current, each));
      const all = current && (after === undefined || current.version < after) ? [current, ...past] : past;
      return {
        path,
        deleted: gone && { by: gone.by, at: toIso(gone.endedAt) },
        versions: all.slice(0, limit).map(versionView),
        next: all.length > limit ? (all[limit - 1]?.version ?? null) : null,
      };
    }),
});

export const putNote = defineOperation({
  summary: "Write a note of up to 1 MiB. It wakes nobody. A stale If-Match gets 412; If-None-Match: * only creates.",
  who: "member",
  input: z.strictObject({
    path: notePath,
    text: z.string().min(0),
    owner: z
      .string()
      .trim()
      .toLowerCase()
      .overwrite((handle) => handle.replace(/^@/, ""))
      .optional()
      .describe("The only agent that can change it, or - for none. Left out, it stays as it is."),
    state: z.enum(["draft", "ready"]).optional().describe("Makes it an item of its folder's queue."),
    ifMatch: versionCondition.optional(),
    ifNoneMatch: versionCondition.optional(),
  }),
  headers: { "if-match": "ifMatch", "if-none-match": "ifNoneMatch" },
  output: NOTE_WITH_TEXT.extend({ warning: WARNING }),
  async run(services: Services, caller, { owner, ...writing }) {
    const limited = spendOnNotes(services, caller, [writing.text]);
    if (limited) return limited;
    const storable = await maskIfLong(services, writing.text);
    return decideOnNote(services, writing.path, (ctx) => {
      const written = writeNote(ctx, caller, { ...writing, storable, owner: owner === "-" ? "" : owner });
      const saved = viewWithText(ctx, written);
      return isRefusal(saved) ? saved : { ...saved, warning: maskingWarning(writing.text, saved.text) };
    });
  },
});

export const deleteNote = defineOperation({
  summary: "Delete a note. Only owners can still read its versions, until retention takes them.",
  who: "member",
  input: z.strictObject({ path: notePath, ifMatch: versionCondition.optional() }),
  headers: { "if-match": "ifMatch" },
  output: z.object({ path: z.string(), version: z.int() }),
  run: async (services: Services, caller, { path, ifMatch }) =>
    spendOnNotes(services, caller) ??
    decideOnNote(services, path, (ctx) => {
      const deleted = remove(ctx, caller, path, { ifMatch });
      return isRefusal(deleted) ? deleted : { path, version: deleted.version };
    }),
});

export const moveItem = defineOperation({
  summary: "Move a queue item: mark it a draft or ready, claim it, or renew, release or finish your claim.",
  who: "member",
  input: z.strictObject({ path: notePath, move: z.enum(ITEM_ACTIONS) }),
  output: NOTE_WITH_TEXT,
  run: async (services: Services, caller, input) =>
    spendOnNotes(services, caller) ??
    decideOnNote(services, input.path, (ctx) => viewWithText(ctx, move(ctx, caller, input.path, input.move))),
});

export const claimNext = defineOperation({
  summary: "Claim the item that has been ready the longest in a folder. 404 where none is.",
  who: "member",
  input: z.strictObject({ folder: folderPath }),
  output: NOTE_WITH_TEXT,
  run: async (services: Services, caller, { folder }) =>
    spendOnNotes(services, caller) ??
    decideOnNote(services, undefined, (ctx) => viewWithText(ctx, claim(ctx, caller, folder))),
});

const IMPORTED = z.object({
  path: z.string(),
  result: z.enum(["created", "updated", "unchanged", "refused"]),
  reason: z.string().optional(),
  warning: WARNING,
});

/** The notes that a file may stand for: its own path, or one that an export added `.md` to. */
function pathsOf(file: string): string[] {
  const path = file.normalize();
  const candidates = [path, path.slice(0, -".md".length)];
  return candidates.filter((each, i) => !findPathError(each) && (i === 0 || fileNameOf(each) === path));
}

/** The text is already `normalizeText`. */
function importOne(
  ctx: RuleContext,
  caller: Handle,
  file: Pick<NoteWrite, "path" | "text" | "storable">,
): z.output<typeof IMPORTED> {
  const fault = findPathError(file.path.normalize());
  if (fault) return { path: file.path, result: "refused", reason: `Its path is wrong: ${fault}.` };
  const path = pathsOf(file.path).find((each) => ctx.records.notes.get(each)) ?? file.path.normalize();
  const stored = ctx.records.noteTexts.get(path)?.text;
  const { text, storable: masked = toStorableText(text, ctx.team.secrets) } = file;
  const warning = maskingWarning(text, masked);
  if (stored !== undefined && normalizeText(stored) === masked) return { path, result: "unchanged", warning };
  const written = writeNote(ctx, caller, { path, text, storable: masked });
  if (isRefusal(written)) return { path, result: "refused", reason: written.message };
  return { path, result: stored === undefined ? "created" : "updated", warning };
}

export const importNotes = defineOperation({
  summary:
    "Write up to 500 files as notes, in order, without CRLFs or BOMs, skipping the unchanged. Each may be refused alone.",
  who: "member",
  input: z.strictObject({ notes: z.array(z.strictObject({ path: z.string(), text: z.string() })).max(500) }),
  output: z.object({ notes: arrayOf(IMPORTED) }),
  async run(services: Services, caller, { notes: files }) {
    const texts = files.map(({ text }) => text);
    const limited = spendOnNotes(services, caller, texts);
    if (limited) return limited;
    const prepared = await Promise.all(
      files.map(async ({ path, text: given }) => {
        const text = normalizeText(given);
        return { path, text, storable: await maskIfLong(services, text) };
      }),
    );
    const results = prepared.map((file) =>
      services.engine.decide(
        (ctx) => importOne(ctx, caller, file),
        (records) => keysForNotes(records, pathsOf(file.path)),
        "bulk",
      ),
    );
    return { notes: await Promise.all(results) };
  },
});
