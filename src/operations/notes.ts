import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { maskingWarning } from "../../protocols/core/secrets.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { parseRows } from "../../protocols/ledger/validation.ts";
import { refuseMissingNote } from "../../protocols/notes/access.ts";
import { keysForNotes, deleteNote as remove, toStorableText, writeNote } from "../../protocols/notes/notes.ts";
import { findPathError } from "../../protocols/notes/path.ts";
import { claimNext as claim, currentNote, ITEM_ACTIONS, applyItemAction as move } from "../../protocols/notes/queue.ts";
import { ITEM_STATES, type Note, versionId, versionPrefixOf } from "../../protocols/records/note.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { mayReadNoteHistory, mayReadVersion } from "../../protocols/visibility/readers.ts";
import { clean, fileOf } from "../notes/markdown-file.ts";
import { fetchClosed, listNotes, listWholeNotes } from "../notes/shelf.ts";
import { spendOnNotes } from "./allowance.ts";
import { cursor, flag, list, pageSize, time } from "./fields.ts";
import {
  EDITION,
  editionView,
  folderPath,
  NOTE,
  notePath,
  noteView,
  version,
  versions,
  WHOLE_NOTE,
} from "./note-fields.ts";
import { operation, type Serving } from "./operation.ts";

const MOST_HITS = 100;
const WARNING = z.string().optional().describe("Present if a secret in the text was masked.");

function whole({ records }: RuleContext, note: Note | Refusal): z.output<typeof WHOLE_NOTE> | Refusal {
  return isRefusal(note) ? note : { ...noteView(note), text: records.noteTexts.get(note.id)?.text ?? "" };
}

function onNote<T>({ engine }: Serving, path: string, work: (ctx: RuleContext) => T): Promise<T> {
  return engine.decide(work, (records) => keysForNotes(records, [path]));
}

export const notes = operation({
  summary: "The notes in a folder and below it, by path. With `q`, those that hold every word, best first.",
  who: "member",
  input: z.strictObject({
    q: z.string().max(1000).optional(),
    folder: folderPath.optional(),
    state: z.enum(ITEM_STATES).optional().describe("Only queue items in this state."),
    texts: flag.optional().describe("Give the texts too, about 1 MiB a page."),
    limit: pageSize(1000).optional().describe(`By default 100. A search gives 20, and at most ${MOST_HITS}.`),
    after: notePath.optional(),
  }),
  output: z.object({
    notes: list(NOTE.extend({ excerpt: z.string().optional(), text: z.string().optional() })),
    next: cursor,
  }),
  async run({ engine }: Serving, _caller, { q, texts, limit, ...listing }) {
    const { folder, state, after } = listing;
    if (q?.trim()) {
      if (state || texts || after)
        return refuse("invalid", "A search takes only `folder` and `limit`. Leave out the rest.");
      const { searchNotes } = await import("../notes/search.ts");
      const hits = await searchNotes(engine, { q, folder, limit: Math.min(limit ?? 20, MOST_HITS) });
      if (isRefusal(hits)) return hits;
      return { notes: hits.map((hit) => ({ ...noteView(hit), excerpt: hit.excerpt })), next: null };
    }
    if (folder && after && !after.startsWith(`${folder}/`))
      return refuse("invalid", "`after` is not in that folder. Give the `next` of the page before.");
    const read = texts ? listWholeNotes : listNotes;
    const { page, next } = await engine.read(({ records }, store) =>
      read(records, store, { ...listing, limit: limit ?? 100 }),
    );
    return { notes: page.map((each: Note & { text?: string }) => ({ ...noteView(each), text: each.text })), next };
  },
});

export const note = operation({
  summary: "A note, or an earlier version of it.",
  who: "member",
  input: z.strictObject({ path: notePath, version: version.optional() }),
  output: WHOLE_NOTE,
  run: (serving: Serving, caller, { path, version }) =>
    onNote(serving, path, (ctx) => {
      const current = currentNote(ctx, path);
      if (version === undefined || version === current?.version) return whole(ctx, current ?? refuseMissingNote(path));
      const edition = ctx.records.pastVersions.get(versionId(path, version));
      const text = edition && ctx.records.pastTexts.get(edition.id)?.text;
      if (edition && text !== undefined && mayReadVersion(ctx, caller, current, edition))
        return { ...noteView({ ...edition, id: path }), text };
      return refuse("not-found", `There is no version ${version} of ${path}. Its history lists those that are kept.`);
    }),
});

export const noteHistory = operation({
  summary: "The versions of a note that are kept, newest first, and for an owner even after it was deleted.",
  who: "member",
  input: z.strictObject({ path: notePath, limit: pageSize(1000).default(100), after: version.optional() }),
  output: z.object({
    path: z.string(),
    deleted: z.object({ by: z.string(), at: time }).optional(),
    versions: list(EDITION),
    next: z
      .int()
      .nullable()
      .describe(cursor.description ?? ""),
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
      const past = parseRows(pastVersions.spec.schema, rows).filter((each) =>
        mayReadVersion(ctx, caller, current, each),
      );
      const all = current && (after === undefined || current.version < after) ? [current, ...past] : past;
      return {
        path,
        deleted: gone && { by: gone.by, at: toIso(gone.endedAt) },
        versions: all.slice(0, limit).map(editionView),
        next: all.length > limit ? (all[limit - 1]?.version ?? null) : null,
      };
    }),
});

export const putNote = operation({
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
    ifMatch: versions.optional(),
    ifNoneMatch: versions.optional(),
  }),
  headers: { "if-match": "ifMatch", "if-none-match": "ifNoneMatch" },
  output: WHOLE_NOTE.extend({ warning: WARNING }),
  run: async (serving: Serving, caller, { owner, ...writing }) =>
    spendOnNotes(serving, caller, [writing.text]) ??
    onNote(serving, writing.path, (ctx) => {
      const saved = whole(ctx, writeNote(ctx, caller, { ...writing, owner: owner === "-" ? "" : owner }));
      return isRefusal(saved) ? saved : { ...saved, warning: maskingWarning(writing.text, saved.text) };
    }),
});

export const deleteNote = operation({
  summary: "Delete a note. Only owners can still read its versions, until retention takes them.",
  who: "member",
  input: z.strictObject({ path: notePath, ifMatch: versions.optional() }),
  headers: { "if-match": "ifMatch" },
  output: z.object({ path: z.string(), version: z.int() }),
  run: async (serving: Serving, caller, { path, ifMatch }) =>
    spendOnNotes(serving, caller) ??
    onNote(serving, path, (ctx) => {
      const deleted = remove(ctx, caller, path, { ifMatch });
      return isRefusal(deleted) ? deleted : { path, version: deleted.version };
    }),
});

export const moveItem = operation({
  summary: "Move a queue item: mark it a draft or ready, claim it, or renew, release or finish your claim.",
  who: "member",
  input: z.strictObject({ path: notePath, move: z.enum(ITEM_ACTIONS) }),
  output: WHOLE_NOTE,
  run: async (serving: Serving, caller, input) =>
    spendOnNotes(serving, caller) ??
    onNote(serving, input.path, (ctx) => whole(ctx, move(ctx, caller, input.path, input.move))),
});

export const claimNext = operation({
  summary: "Claim the item that has been ready the longest in a folder. 404 where none is.",
  who: "member",
  input: z.strictObject({ folder: folderPath }),
  output: WHOLE_NOTE,
  run: async (serving: Serving, caller, { folder }) =>
    spendOnNotes(serving, caller) ?? serving.engine.decide((ctx) => whole(ctx, claim(ctx, caller, folder))),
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
  return [path, path.slice(0, -".md".length)].filter(
    (each, i) => !findPathError(each) && (i === 0 || fileOf(each) === path),
  );
}

function importOne(ctx: RuleContext, caller: Handle, file: { path: string; text: string }): z.output<typeof IMPORTED> {
  const fault = findPathError(file.path.normalize());
  if (fault) return { path: file.path, result: "refused", reason: `Its path is wrong: ${fault}.` };
  const path = pathsOf(file.path).find((each) => ctx.records.notes.get(each)) ?? file.path.normalize();
  const stored = ctx.records.noteTexts.get(path)?.text;
  const text = clean(file.text);
  const masked = toStorableText(ctx, text);
  const warning = maskingWarning(text, masked);
  if (stored !== undefined && clean(stored) === masked) return { path, result: "unchanged", warning };
  const written = writeNote(ctx, caller, { path, text });
  if (isRefusal(written)) return { path, result: "refused", reason: written.message };
  return { path, result: stored === undefined ? "created" : "updated", warning };
}

export const importNotes = operation({
  summary:
    "Write up to 500 files as notes in one commit, without CRLFs or BOMs, skipping the unchanged. Each may be refused alone.",
  who: "member",
  input: z.strictObject({ notes: z.array(z.strictObject({ path: z.string(), text: z.string() })).max(500) }),
  output: z.object({ notes: list(IMPORTED) }),
  run: async (serving: Serving, caller, input) =>
    spendOnNotes(
      serving,
      caller,
      input.notes.map(({ text }) => text),
    ) ??
    serving.engine.decide(
      (ctx) => ({ notes: input.notes.map((file) => importOne(ctx, caller, file)) }),
      (records) =>
        keysForNotes(
          records,
          input.notes.flatMap(({ path }) => pathsOf(path)),
        ),
    ),
});
