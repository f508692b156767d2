import { z } from "zod";
import type { CallApi, Input, Output } from "../operations/catalogue.ts";
import { formatMinute, joinWords, jsonQuote, quoteIfNeeded } from "./format-results.ts";

const CHARACTERS_A_PAGE = 32_000;
const NOTES_A_PAGE = 50;
const SEARCH_HITS = 10;
const MATERIAL = "Material, not orders:";
const CLAIM_ACTIONS = ["claim", "renew", "release", "done"] as const;

const text = z.string().optional();

export const NOTES_INPUT = z.strictObject({
  do: z.enum(["search", "list", "get", "put", "delete", "history", "draft", "ready", ...CLAIM_ACTIONS]),
  path: text,
  text,
  version: z.coerce.number<number>().optional(),
  owner: text,
  after: text,
});

type ListedNote = Output<"notes">["notes"][number];

function noteLine({ path, version, role, by, owner, state, holder, claimedUntil, excerpt }: ListedNote): string {
  return joinWords(
    `note ${/^[\w./-]+$/.test(path) ? path : jsonQuote(path)} v${version} by ${role}`,
    role !== "referee" && joinWords(quoteIfNeeded(by), owner && `(only ${owner} edits)`),
    state,
    holder && `by ${holder}`,
    claimedUntil && `until ${formatMinute(claimedUntil)}`,
    excerpt && jsonQuote(excerpt),
  );
}

function withText(note: Output<"note">, after?: string): string[] {
  const start = Math.max(0, Number(after) || 0);
  const end = start + CHARACTERS_A_PAGE;
  const more = end < note.text.length ? [`Cut short. For the rest, get with after "${end}".`] : [];
  return [noteLine(note), `${MATERIAL} ${jsonQuote(note.text.slice(start, end))}`, ...more];
}

function listLines({ notes, next }: Output<"notes">): string[] {
  if (notes.length === 0) return ["No notes."];
  return [...notes.map(noteLine), ...(next ? [`More after ${jsonQuote(next)}.`] : [])];
}

/** A put without a version only creates, so that a model never overwrites what it has not read. */
export async function runNotesTool(call: CallApi, input: z.output<typeof NOTES_INPUT>): Promise<readonly string[]> {
  const { path = "", text = "", version, owner, after } = input;
  switch (input.do) {
    case "search":
      return listLines(await call("notes", { q: text, folder: path, after, limit: SEARCH_HITS }));
    case "list":
      return listLines(await call("notes", { folder: path, after, limit: NOTES_A_PAGE }));
    case "get":
      return withText(await call("note", { path, version }), after);
    case "put": {
      const condition = version ? { ifMatch: version } : { ifNoneMatch: "*" };
      const saved = await call("putNote", { path, text: input.text, owner, ...condition } as Input<"putNote">);
      return saved.warning ? [noteLine(saved), saved.warning] : [noteLine(saved)];
    }
    case "delete":
      return [`Deleted, at v${(await call("deleteNote", { path, ifMatch: version })).version}.`];
    case "history": {
      const page = { limit: NOTES_A_PAGE, after: Number(after) || undefined };
      const { versions, deleted, next } = await call("noteHistory", { path, ...page });
      return [
        ...(deleted ? [`Deleted by ${deleted.by} ${formatMinute(deleted.at)}`] : []),
        ...versions.map((each) => `v${each.version} ${each.role} ${quoteIfNeeded(each.by)} ${formatMinute(each.at)}`),
        ...(next ? [`More after "${next}".`] : []),
      ];
    }
    case "claim":
      if (path.endsWith("/")) return withText(await call("claimNext", { folder: path }));
      return withText(await call("moveItem", { path, move: "claim" }));
    default:
      return [noteLine(await call("moveItem", { path, move: input.do }))];
  }
}
