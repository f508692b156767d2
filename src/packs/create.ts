import { createHash } from "node:crypto";
import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ChunkReader, errorCodeOf, type ProgressOptions } from "./chunk-reader.ts";
import { type ExclusionReason, MANIFEST_FILE, type Manifest, REPORT_FOLDER, SNAPSHOT_FOLDER } from "./manifest.ts";
import { giveToGroup, MODE_MASKS, type PackReaders } from "./permissions.ts";
import { isWithin, packSourcesOf, realPath } from "./selection.ts";
import { Snapshot } from "./snapshot.ts";

export interface PackOptions extends ProgressOptions {
  readonly folders: readonly string[];
  readonly out: string;
  readonly include?: readonly string[] | undefined;
  readonly exclude?: readonly string[] | undefined;
  /** Paths that the reviewer must not be able to read. They are left out too. */
  readonly protect?: readonly string[] | undefined;
  /** Files that hold the team's secrets or messages, whatever their names. They need not exist. */
  readonly private?: readonly string[] | undefined;
  readonly secrets?: readonly string[] | undefined;
  /** The group, by name or number, whose members may read the pack. */
  readonly group?: string | undefined;
}

export interface Pack {
  readonly path: string;
  readonly readers: PackReaders;
  readonly manifest: Manifest;
  readonly manifestSha256: string;
}

const notEmptyError = (out: string): Error =>
  new Error(`${out} already exists, and is never overwritten. Give a new --out.`);

function isFree(out: string): boolean {
  const existing = fs.lstatSync(out, { throwIfNoEntry: false });
  return !existing || (existing.isDirectory() && fs.readdirSync(out).length === 0);
}

function explainError(error: unknown, out: string): unknown {
  const code = errorCodeOf(error);
  if (code === "ENOTEMPTY") return notEmptyError(out);
  if (typeof code !== "string") return error;
  return new Error(`${out} cannot be written (${code}). Choose a place where you may write, and that has room.`);
}

/** Makes a review pack beside `out`, and moves it there once it is whole. A failure leaves nothing. */
export async function createPack(options: PackOptions): Promise<Pack> {
  const { include = [], exclude = [], secrets = [] } = options;
  const sources = packSourcesOf(options.folders);
  const named = [...new Set(options.protect?.map((path) => realPath(path, "The protected path")))];
  const known = (options.private ?? []).filter((path) => fs.existsSync(path)).map((path) => fs.realpathSync(path));
  let out = resolve(options.out);
  let madeParent: string | undefined;
  let draft: string | undefined;
  let snapshot: Snapshot | undefined;
  try {
    if (!isFree(out)) throw notEmptyError(out);
    madeParent = fs.mkdirSync(dirname(out), { recursive: true });
    out = join(fs.realpathSync(dirname(out)), basename(out));
    if (named.some((path) => isWithin(out, path)))
      throw new Error(`${out} is in a protected path, where the reviewer must not read. Give another --out.`);
    draft = fs.mkdtempSync(join(dirname(out), ".unfinished-pack-"));
    const barred = new Map<string, ExclusionReason>([
      ...known.map((path) => [path, "credential"] as const),
      ...named.map((path) => [path, "protected"] as const),
      [out, "pack"],
      [draft, "pack"],
    ]);
    const createdAt = new Date().toISOString();
    const plan = { sources, include, exclude, secrets, barred };
    snapshot = new Snapshot(join(draft, SNAPSHOT_FOLDER), plan, new ChunkReader(options));
    await snapshot.take();
    const { files, redactions } = snapshot;
    if (files.length === 0) throw new Error("There is no file to pack. Check the folders, --include and --exclude.");
    const [unfinished, finished] = [basename(draft), basename(out)];
    const found = new Set([...known, ...snapshot.sensitive].filter((path) => !named.includes(path)));
    const manifest: Manifest = {
      format: 1,
      createdAt,
      createdBy: process.getuid?.(),
      sources,
      include: [...include],
      exclude: [...exclude],
      files,
      exclusions: snapshot.exclusions.map((each) => ({ ...each, path: each.path.replace(unfinished, () => finished) })),
      redactions,
      protected: [...named, ...found].map((path) => ({ path, named: !found.has(path) })),
    };
    const text = `${JSON.stringify(manifest, null, 2)}\n`;
    const readers = options.group === undefined ? (snapshot.isPublic ? "everyone" : "maker") : "group";
    finishPack(draft, text, snapshot, MODE_MASKS[readers]);
    if (options.group !== undefined) giveToGroup(draft, options.group);
    // This takes the place of an empty folder, and of nothing else.
    fs.renameSync(draft, out);
    draft = madeParent = snapshot = undefined;
    fs.chmodSync(out, 0o555 & MODE_MASKS[readers]);
    return { path: out, readers, manifest, manifestSha256: createHash("sha256").update(text).digest("hex") };
  } catch (error) {
    snapshot?.setFolderModes(0o700);
    if (draft) fs.rmSync(draft, { recursive: true, force: true });
    if (madeParent) removeEmpty(dirname(resolve(options.out)), madeParent);
    throw explainError(error, out);
  }
}

function finishPack(draft: string, manifest: string, snapshot: Snapshot, mask: number): void {
  fs.writeFileSync(join(draft, MANIFEST_FILE), manifest);
  fs.chmodSync(join(draft, MANIFEST_FILE), 0o444 & mask);
  fs.mkdirSync(join(draft, REPORT_FOLDER));
  // As in /tmp: any reviewer may write, and none may remove another's report.
  fs.chmodSync(join(draft, REPORT_FOLDER), 0o1777 & mask);
  snapshot.setFileModes(0o444 & mask);
  snapshot.setFolderModes(0o555 & mask);
}

/** Removes `folder` and those above it as far as `top`, while they are empty. */
function removeEmpty(folder: string, top: string): void {
  for (let each = folder; isWithin(each, top) && isFree(each); each = dirname(each)) fs.rmdirSync(each);
}
