import { lstatSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findPathError } from "../../protocols/notes/path.ts";
import { MAX_NOTE_BYTES } from "../../protocols/records/note.ts";
import { decodeUtf8, fileNameOf, normalizeText } from "../notes/markdown-file.ts";
import type { CallApi } from "../operations/catalogue.ts";
import { replaceFile } from "../system/replace-file.ts";
import type { TransferReport } from "./notes-transfer.ts";
import { eachNote, emptyReport, fileErrorCode, folderPrefix } from "./notes-transfer.ts";

type FileResult = "created" | "updated" | "unchanged" | { readonly reason: string };

/** One export's directory. */
class ExportDirectory {
  readonly #root: string;
  readonly #force: boolean;
  readonly #folders = new Set<string>(["."]);
  /** The files that stand for a note already, by inode, since a disk may ignore letter case. */
  readonly #taken = new Set<bigint>();

  constructor(root: string, force: boolean) {
    this.#root = root;
    this.#force = force;
  }

  place(name: string, text: string): FileResult {
    // The server checks paths too, but it must not be trusted with this machine's files.
    if (findPathError(name.replace(/(?<=.)\.md$/, ""))) return { reason: "Its path is not safe as a file name." };
    if (!this.#make(dirname(name))) return { reason: "A link or a file is in the place of its folder." };
    const file = join(this.#root, name);
    const there = lstatSync(file, { throwIfNoEntry: false, bigint: true });
    if (there && !there.isFile()) return { reason: "A link or a folder is in the place of its file." };
    const local = there && there.size <= 4 * MAX_NOTE_BYTES ? decodeUtf8(readFileSync(file)) : undefined;
    const same = local !== undefined && normalizeText(local) === normalizeText(text);
    if (there && !same) {
      if (this.#taken.has(there.ino)) return { reason: "Another note has the same file name. Rename one." };
      if (!this.#force) return { reason: "The file differs from the note. Import it, or overwrite it with --force." };
    }
    if (!same) replaceFile(file, text, { mode: 0o600 });
    this.#taken.add(lstatSync(file, { bigint: true }).ino);
    return same ? "unchanged" : there ? "updated" : "created";
  }

  /** Makes the folder, and says whether it is reached without a link. */
  #make(folder: string): boolean {
    if (this.#folders.has(folder)) return true;
    if (!this.#make(dirname(folder))) return false;
    const directory = join(this.#root, folder);
    const there = lstatSync(directory, { throwIfNoEntry: false });
    if (!there) mkdirSync(directory, { mode: 0o700 });
    else if (!there.isDirectory()) return false;
    this.#folders.add(folder);
    return true;
  }
}

/** Writes each note as a file under `directory`, never through a link. It deletes nothing. */
export async function exportFolder(
  call: CallApi,
  directory: string,
  { folder, force = false }: { readonly folder?: string | undefined; readonly force?: boolean },
): Promise<TransferReport> {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Error(`Cannot make the directory ${directory} (${fileErrorCode(error)}). Name another.`);
  }
  const destination = new ExportDirectory(directory, force);
  const transfer = emptyReport();
  const start = folderPrefix(folder).length;
  for await (const { path, text = "" } of eachNote(call, { folder, texts: true })) {
    try {
      const result = destination.place(fileNameOf(path.slice(start)), text);
      if (typeof result === "string") transfer[result]++;
      else transfer.leftOut.push({ path, ...result });
    } catch (error) {
      transfer.leftOut.push({ path, reason: `Its file cannot be written (${fileErrorCode(error)}).` });
    }
  }
  return transfer;
}
