import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { MAX_NOTE_BYTES } from "../../protocols/records/note.ts";
import { decodeUtf8, isMarkdown, normalizeText } from "../notes/markdown-file.ts";
import type { CallApi } from "../operations/catalogue.ts";
import { WatchbillError } from "../operations/problem.ts";
import type { TransferReport } from "./notes-transfer.ts";
import { emptyReport, fileErrorCode, folderPrefix } from "./notes-transfer.ts";

/** One request, and so one commit, takes this much. */
const NOTES_A_REQUEST = 500;
const BYTES_A_REQUEST = 1024 * 1024;
const TOO_LARGE = "It is larger than the limit of 1 MiB. Split it.";

interface File {
  readonly path: string;
  readonly text: string;
}

type Found = File | TransferReport["leftOut"][number];

function read(file: string, path: string): Found {
  const stats = statSync(file);
  if (!stats.isFile()) return { path, reason: "It is not a plain file." };
  // CRLFs can double a file's size.
  if (stats.size > 2 * MAX_NOTE_BYTES + 3) return { path, reason: TOO_LARGE };
  const text = decodeUtf8(readFileSync(file));
  if (text === undefined) return { path, reason: "It is not UTF-8 text. Save it as UTF-8." };
  return { path, text: normalizeText(text) };
}

/** A link is followed only to a visible Markdown file within `root`. A linked folder within it is read where it is. */
function* visit(root: string, file: string, path: string, entry: Dirent): Generator<Found> {
  if (entry.isDirectory()) return yield* walk(root, file, `${path}/`);
  if (!entry.isSymbolicLink()) {
    if (isMarkdown(path)) yield read(file, path);
    return;
  }
  const isFolder = statSync(file, { throwIfNoEntry: false })?.isDirectory();
  if (!isFolder && !isMarkdown(path)) return;
  const target = realpathSync(file);
  if (!join(target, sep).startsWith(join(root, sep)))
    yield { path, reason: "It is a link that leads out of the directory." };
  else if (isFolder) return;
  else if (isMarkdown(target) && !target.slice(root.length).includes(`${sep}.`)) yield read(target, path);
  else yield { path, reason: "It is a link to a file that is hidden or is not Markdown." };
}

function* walk(root: string, directory: string, prefix: string): Generator<Found> {
  for (const entry of readdirSync(directory, { withFileTypes: true })) {
    if (entry.name.startsWith(".")) continue;
    const path = prefix + entry.name.normalize();
    try {
      yield* visit(root, join(directory, entry.name), path, entry);
    } catch (error) {
      yield { path, reason: `It cannot be read (${fileErrorCode(error)}).` };
    }
  }
}

function rootOf(directory: string): string {
  try {
    readdirSync(directory);
    return realpathSync(directory);
  } catch (error) {
    const cure = "Name a directory of Markdown files.";
    throw new Error(`Cannot read the directory ${directory} (${fileErrorCode(error)}). ${cure}`);
  }
}

async function send(call: CallApi, notes: File[], transfer: TransferReport): Promise<void> {
  try {
    for (const { path, result, reason = "", warning } of (await call("importNotes", { notes })).notes) {
      if (result === "refused") transfer.leftOut.push({ path, reason });
      else transfer[result]++;
      if (warning) transfer.masked = [...(transfer.masked ?? []), { path, warning }];
    }
  } catch (error) {
    // Escapes can take one file alone past the limit on a request.
    if (!(error instanceof WatchbillError) || error.status !== 413) throw error;
    for (const { path } of notes) transfer.leftOut.push({ path, reason: TOO_LARGE });
  }
}

/** Writes each Markdown file under `directory` as a note, leaving hidden files and folders alone. It deletes nothing. */
export async function importFolder(call: CallApi, directory: string, folder?: string): Promise<TransferReport> {
  const root = rootOf(directory);
  const transfer = emptyReport();
  const seen = new Set<string>();
  const batch: File[] = [];
  let bytes = 0;
  for (const found of walk(root, root, folderPrefix(folder))) {
    const { path } = found;
    if ("reason" in found) transfer.leftOut.push(found);
    else if (seen.has(path)) transfer.leftOut.push({ path, reason: "Two files spell this name. Rename one." });
    else {
      const size = Buffer.byteLength(JSON.stringify(found));
      if (batch.length === NOTES_A_REQUEST || (batch.length > 0 && bytes + size > BYTES_A_REQUEST)) {
        await send(call, batch.splice(0), transfer);
        bytes = 0;
      }
      batch.push(found);
      bytes += size;
      seen.add(path);
    }
  }
  if (batch.length > 0) await send(call, batch, transfer);
  return transfer;
}
