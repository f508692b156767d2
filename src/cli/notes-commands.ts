import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createHttpCaller } from "../client/http-client.ts";
import { decodeUtf8 } from "../notes/markdown-file.ts";
import type { CallApi, Input, Output } from "../operations/catalogue.ts";
import { WatchbillError } from "../operations/problem.ts";
import { formatTable, oneLine, printError, printJson, printResult, stripUnprintable } from "../system/terminal.ts";
import { exportFolder } from "./notes-export.ts";
import { importFolder } from "./notes-import.ts";
import type { TransferReport } from "./notes-transfer.ts";
import { eachNote } from "./notes-transfer.ts";

type Flags<Fields = object> = Fields & { readonly json?: boolean };
type NotesFlags = Flags<Input<"notes">>;
type ListedNote = Output<"notes">["notes"][number];

function statusOf({ owner, state, holder, claimedUntil }: ListedNote): string[] {
  const item = [state, holder && `by ${holder}`, claimedUntil && `until ${claimedUntil}`].filter(Boolean).join(" ");
  return [owner && `owned by ${owner}`, item].flatMap((fact) => fact || []);
}

const summary = (note: ListedNote): string =>
  `${note.path}: ${[`version ${note.version}`, ...statusOf(note)].join(", ")}.`;

export async function listNotesCommand(folder: string | undefined, { json, state }: NotesFlags): Promise<void> {
  const notes: ListedNote[] = [];
  for await (const note of eachNote(createHttpCaller(), { folder, state })) notes.push(note);
  const rows = notes.map((note) => [
    note.path,
    String(note.version),
    note.by,
    note.at,
    statusOf(note).join(", ") || "-",
  ]);
  const heading = ["PATH", "VERSION", "BY", "AT", "STANDING"];
  printResult({ notes }, json, () => (notes.length > 0 ? formatTable([heading, ...rows]) : "No notes."));
}

export async function searchNotesCommand(words: readonly string[], { json, ...query }: NotesFlags): Promise<void> {
  const { notes } = await createHttpCaller()("notes", { ...query, q: words.join(" ") });
  const lines = notes.map(({ path, excerpt = "" }) => `${path}\n  | ${oneLine(excerpt)}`);
  printResult({ notes }, json, () => lines.join("\n") || "No note holds all of those words.");
}

/** Only a terminal has control characters removed, so that a note can be piped out, edited and put back whole. */
export async function getNoteCommand(path: string, { json, at }: Flags<{ at?: number }>): Promise<void> {
  const note = await createHttpCaller()("note", { path, version: at });
  if (json) printJson(note);
  else process.stdout.write(process.stdout.isTTY ? `${stripUnprintable(note.text).trimEnd()}\n` : note.text);
}

export async function putNoteCommand(
  path: string,
  words: readonly string[],
  { json, create, ...writing }: Flags<Pick<Input<"putNote">, "ifMatch" | "owner" | "state"> & { create?: boolean }>,
): Promise<void> {
  const call = createHttpCaller();
  const given = words.join(" ");
  if (words.length === 0 && process.stdin.isTTY) throw new Error("There is no text. Give it in quotes, or pipe it in.");
  const text = words.length === 0 || given === "-" ? decodeUtf8(await buffer(process.stdin)) : given;
  if (text === undefined) throw new Error("The input is not UTF-8 text. Save it as UTF-8.");
  // A failed command before the pipe must not blank the note.
  if (words.length === 0 && text === "")
    throw new Error('Nothing came on stdin. For an empty note, give "" as the text.');
  const saved = await call("putNote", { ...writing, path, text, ifNoneMatch: create ? "*" : undefined });
  if (saved.warning && !json) printError(saved.warning);
  printResult(saved, json, summary);
}

export async function deleteNoteCommand(path: string, { json, ifMatch }: Flags<{ ifMatch?: string }>): Promise<void> {
  printResult(await createHttpCaller()("deleteNote", { path, ifMatch }), json, (note) => `${note.path} is deleted.`);
}

export async function noteHistoryCommand(path: string, { json }: Flags): Promise<void> {
  const call = createHttpCaller();
  const { next: first, ...history } = await call("noteHistory", { path, limit: 1000 });
  const versions = [...history.versions];
  for (let after = first; after !== null; ) {
    const page = await call("noteHistory", { path, limit: 1000, after });
    versions.push(...page.versions);
    after = page.next;
  }
  printResult({ ...history, versions }, json, ({ deleted }) =>
    formatTable([
      ["VERSION", "BY", "AT", "BYTES"],
      ...(deleted ? [["deleted", deleted.by, deleted.at, "-"]] : []),
      ...versions.map(({ version, by, at, bytes }) => [String(version), by, at, String(bytes)]),
    ]),
  );
}

export async function claimItemCommand(path: string, { json }: Flags): Promise<void> {
  const call = createHttpCaller();
  const next = path.endsWith("/");
  try {
    const note = await (next ? call("claimNext", { folder: path }) : call("moveItem", { path, move: "claim" }));
    printResult(note, json, () => `${summary(note)}\n${note.text.trimEnd().replace(/^/gm, "  | ")}`);
  } catch (error) {
    if (!next || !(error instanceof WatchbillError) || error.status !== 404) throw error;
    printError(error.message);
    process.exitCode = 1;
  }
}

export async function moveItemCommand(path: string, move: Input<"moveItem">["move"], { json }: Flags): Promise<void> {
  printResult(await createHttpCaller()("moveItem", { path, move }), json, summary);
}

function printTransfer(transfer: TransferReport, json: boolean | undefined): void {
  const { created, updated, unchanged, leftOut, masked = [] } = transfer;
  if (!json) for (const { path, warning } of masked) printError(`${path}: ${warning}`);
  if (!json) for (const { path, reason } of leftOut) printError(`${path}: ${reason}`);
  const words = `${created} created, ${updated} updated, ${unchanged} unchanged, ${leftOut.length} left out.`;
  printResult(transfer, json, () => words);
  if (leftOut.length > 0) process.exitCode = 1;
}

/** Waits out the limit on writing, which a large folder can reach. */
function withRateLimitRetry(call: CallApi): CallApi {
  return async (operation, input) => {
    for (;;) {
      try {
        return await call(operation, input);
      } catch (error) {
        if (!(error instanceof WatchbillError) || error.status !== 429) throw error;
        printError(`Past the limit on writing notes. Going on in ${error.retryAfter ?? 1} s.`);
        await sleep(1000 * (error.retryAfter ?? 1));
      }
    }
  };
}

export async function importNotesCommand(dir: string, { json, folder }: Flags<{ folder?: string }>): Promise<void> {
  printTransfer(await importFolder(withRateLimitRetry(createHttpCaller()), dir, folder), json);
}

export async function exportNotesCommand(
  dir: string,
  flags: Flags<{ folder?: string; force?: boolean }>,
): Promise<void> {
  printTransfer(await exportFolder(createHttpCaller(), dir, flags), flags.json);
}
