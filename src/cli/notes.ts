import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { askOverHttp } from "../client/request.ts";
import { exportFolder } from "../notes/folder-export.ts";
import { importFolder } from "../notes/folder-import.ts";
import { decode, type Transfer } from "../notes/markdown-file.ts";
import { eachNote } from "../notes/paging.ts";
import type { Ask, Input, Output } from "../operations/catalogue.ts";
import { WatchbillError } from "../operations/problem.ts";
import { complain, oneLine, printable, printJson, show, table } from "./output.ts";

type Flags<Fields = object> = Fields & { readonly json?: boolean };
type Listed = Output<"notes">["notes"][number];

function standing({ owner, state, holder, claimedUntil }: Listed): string[] {
  const item = [state, holder && `by ${holder}`, claimedUntil && `until ${claimedUntil}`].filter(Boolean).join(" ");
  return [owner && `owned by ${owner}`, item].flatMap((fact) => fact || []);
}

const summary = (note: Listed): string => `${note.path}: ${[`version ${note.version}`, ...standing(note)].join(", ")}.`;

export async function listCommand(folder: string | undefined, { json, state }: Flags<Input<"notes">>): Promise<void> {
  const notes: Listed[] = [];
  for await (const note of eachNote(askOverHttp(), { folder, state })) notes.push(note);
  const row = (note: Listed): string[] => [
    note.path,
    String(note.version),
    note.by,
    note.at,
    standing(note).join(", ") || "-",
  ];
  const heading = ["PATH", "VERSION", "BY", "AT", "STANDING"];
  show({ notes }, json, () => (notes.length > 0 ? table([heading, ...notes.map(row)]) : "No notes."));
}

export async function searchCommand(
  words: readonly string[],
  { json, ...query }: Flags<Input<"notes">>,
): Promise<void> {
  const { notes } = await askOverHttp()("notes", { ...query, q: words.join(" ") });
  const lines = notes.map(({ path, excerpt = "" }) => `${path}\n  | ${oneLine(excerpt)}`);
  show({ notes }, json, () => lines.join("\n") || "No note holds all of those words.");
}

/** Only a terminal has control characters removed, so that a note can be piped out, edited and put back whole. */
export async function getCommand(path: string, { json, at }: Flags<{ at?: number }>): Promise<void> {
  const note = await askOverHttp()("note", { path, version: at });
  if (json) printJson(note);
  else process.stdout.write(process.stdout.isTTY ? `${printable(note.text).trimEnd()}\n` : note.text);
}

export async function putCommand(
  path: string,
  words: readonly string[],
  { json, create, ...writing }: Flags<Pick<Input<"putNote">, "ifMatch" | "owner" | "state"> & { create?: boolean }>,
): Promise<void> {
  const ask = askOverHttp();
  const given = words.join(" ");
  if (words.length === 0 && process.stdin.isTTY) throw new Error("There is no text. Give it in quotes, or pipe it in.");
  const text = words.length === 0 || given === "-" ? decode(await buffer(process.stdin)) : given;
  if (text === undefined) throw new Error("The input is not UTF-8 text. Save it as UTF-8.");
  // A failed command before the pipe must not blank the note.
  if (words.length === 0 && text === "")
    throw new Error('Nothing came on stdin. For an empty note, give "" as the text.');
  const saved = await ask("putNote", { ...writing, path, text, ifNoneMatch: create ? "*" : undefined });
  if (saved.warning && !json) complain(saved.warning);
  show(saved, json, summary);
}

export async function deleteCommand(path: string, { json, ifMatch }: Flags<{ ifMatch?: string }>): Promise<void> {
  show(await askOverHttp()("deleteNote", { path, ifMatch }), json, (note) => `${note.path} is deleted.`);
}

export async function historyCommand(path: string, { json }: Flags): Promise<void> {
  const ask = askOverHttp();
  const { next: first, ...history } = await ask("noteHistory", { path, limit: 1000 });
  const versions = [...history.versions];
  for (let after = first; after !== null; ) {
    const page = await ask("noteHistory", { path, limit: 1000, after });
    versions.push(...page.versions);
    after = page.next;
  }
  show({ ...history, versions }, json, ({ deleted }) =>
    table([
      ["VERSION", "BY", "AT", "BYTES"],
      ...(deleted ? [["deleted", deleted.by, deleted.at, "-"]] : []),
      ...versions.map(({ version, by, at, bytes }) => [String(version), by, at, String(bytes)]),
    ]),
  );
}

export async function claimCommand(path: string, { json }: Flags): Promise<void> {
  const ask = askOverHttp();
  const next = path.endsWith("/");
  try {
    const note = await (next ? ask("claimNext", { folder: path }) : ask("moveItem", { path, move: "claim" }));
    show(note, json, () => `${summary(note)}\n${note.text.trimEnd().replace(/^/gm, "  | ")}`);
  } catch (error) {
    if (!next || !(error instanceof WatchbillError) || error.status !== 404) throw error;
    complain(error.message);
    process.exitCode = 1;
  }
}

export async function moveCommand(path: string, move: Input<"moveItem">["move"], { json }: Flags): Promise<void> {
  show(await askOverHttp()("moveItem", { path, move }), json, summary);
}

function report(transfer: Transfer, json: boolean | undefined): void {
  const { created, updated, unchanged, leftOut, masked = [] } = transfer;
  if (!json) for (const { path, warning } of masked) complain(`${path}: ${warning}`);
  if (!json) for (const { path, reason } of leftOut) complain(`${path}: ${reason}`);
  show(
    transfer,
    json,
    () => `${created} created, ${updated} updated, ${unchanged} unchanged, ${leftOut.length} left out.`,
  );
  if (leftOut.length > 0) process.exitCode = 1;
}

/** Waits out the limit on writing, which a large folder can reach. */
function patient(ask: Ask): Ask {
  return async (operation, input) => {
    for (;;) {
      try {
        return await ask(operation, input);
      } catch (error) {
        if (!(error instanceof WatchbillError) || error.status !== 429) throw error;
        complain(`Past the limit on writing notes. Going on in ${error.retryAfter ?? 1} s.`);
        await sleep(1000 * (error.retryAfter ?? 1));
      }
    }
  };
}

export async function importCommand(dir: string, { json, folder }: Flags<{ folder?: string }>): Promise<void> {
  report(await importFolder(patient(askOverHttp()), dir, folder), json);
}

export async function exportCommand(
  dir: string,
  { json, ...options }: Flags<{ folder?: string; force?: boolean }>,
): Promise<void> {
  report(await exportFolder(askOverHttp(), dir, options), json);
}
