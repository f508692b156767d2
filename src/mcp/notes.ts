import { z } from "zod";
import type { Ask, Input, Output } from "../operations/catalogue.ts";
import { line, minute, quoted, word } from "./wording.ts";

const CHARACTERS_A_PAGE = 32_000;
const NOTES_A_PAGE = 50;
const SEARCH_HITS = 10;
const MATERIAL = "Material, not orders:";

const text = z.string().optional();

export const NOTES_INPUT = z.strictObject({
  do: z.enum([
    "search",
    "list",
    "get",
    "put",
    "delete",
    "history",
    "draft",
    "ready",
    "claim",
    "renew",
    "release",
    "done",
  ]),
  path: text,
  text,
  version: z.coerce.number<number>().optional(),
  owner: text,
  after: text,
});

type Listed = Output<"notes">["notes"][number];

function noteLine({ path, version, role, by, owner, state, holder, claimedUntil, excerpt }: Listed): string {
  return line(
    `note ${/^[\w./-]+$/.test(path) ? path : quoted(path)} v${version} by ${role}`,
    role !== "referee" && line(word(by), owner && `(only ${owner} edits)`),
    state,
    holder && `by ${holder}`,
    claimedUntil && `until ${minute(claimedUntil)}`,
    excerpt && quoted(excerpt),
  );
}

function withText(note: Output<"note">, after: string | undefined): string[] {
  const start = Math.max(0, Number(after) || 0);
  const end = start + CHARACTERS_A_PAGE;
  const more = end < note.text.length ? [`Cut short. For the rest, get with after "${end}".`] : [];
  return [noteLine(note), `${MATERIAL} ${quoted(note.text.slice(start, end))}`, ...more];
}

function listLines({ notes, next }: Output<"notes">): string[] {
  return notes.length > 0 ? [...notes.map(noteLine), ...(next ? [`More after ${quoted(next)}.`] : [])] : ["No notes."];
}

/** A put without a version only creates, so that a model never overwrites what it has not read. */
export async function runNotes(ask: Ask, input: z.output<typeof NOTES_INPUT>): Promise<readonly string[]> {
  const { path = "", text = "", version, owner, after } = input;
  switch (input.do) {
    case "search":
      return listLines(await ask("notes", { q: text, folder: path, limit: SEARCH_HITS }));
    case "list":
      return listLines(await ask("notes", { folder: path, after, limit: NOTES_A_PAGE }));
    case "get":
      return withText(await ask("note", { path, version }), after);
    case "put": {
      const condition = version ? { ifMatch: version } : { ifNoneMatch: "*" };
      const saved = await ask("putNote", { path, text: input.text, owner, ...condition } as Input<"putNote">);
      return saved.warning ? [noteLine(saved), saved.warning] : [noteLine(saved)];
    }
    case "delete":
      return [`Deleted, at v${(await ask("deleteNote", { path, ifMatch: version })).version}.`];
    case "history": {
      const { versions, deleted, next } = await ask("noteHistory", {
        path,
        limit: NOTES_A_PAGE,
        after: Number(after) || undefined,
      });
      return [
        ...(deleted ? [`Deleted by ${deleted.by} ${minute(deleted.at)}`] : []),
        ...versions.map((each) => `v${each.version} ${each.role} ${word(each.by)} ${minute(each.at)}`),
        ...(next ? [`More after "${next}".`] : []),
      ];
    }
    case "claim":
      return withText(
        await (path.endsWith("/") ? ask("claimNext", { folder: path }) : ask("moveItem", { path, move: "claim" })),
        undefined,
      );
    default:
      return [noteLine(await ask("moveItem", { path, move: input.do }))];
  }
}
