import { createHash } from "node:crypto";
import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { type ChunkReader, errorCodeOf, UnreadableFile } from "./chunk-reader.ts";
import type { Manifest } from "./manifest.ts";

/** The snapshot as it is, against its manifest. Paths start at the snapshot. */
export interface SnapshotScan {
  readonly files: string[];
  readonly folders: string[];
  readonly unreadable: string[];
  readonly altered: string[];
  readonly missing: string[];
  readonly added: string[];
}

async function hashOf(reader: ChunkReader, path: string): Promise<string | undefined> {
  const hash = createHash("sha256");
  try {
    for await (const chunk of reader.chunks(path)) hash.update(chunk);
    return hash.digest("hex");
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}

/** Goes by what is on the disk and follows no link, so neither the manifest nor the snapshot can lead it elsewhere. */
export async function scanSnapshot(root: string, manifest: Manifest, reader: ChunkReader): Promise<SnapshotScan> {
  const expected = new Map(manifest.files.map(({ path, sha256 }) => [path, sha256]));
  const found: SnapshotScan = { files: [], folders: [], unreadable: [], altered: [], missing: [], added: [] };

  async function walk(folder: string): Promise<void> {
    let children: Dirent[];
    try {
      if (!lstatSync(join(root, folder)).isDirectory()) throw new Error("not a folder");
      children = readdirSync(join(root, folder), { withFileTypes: true });
    } catch (error) {
      if (errorCodeOf(error) !== "ENOENT") found.unreadable.push(folder);
      return;
    }
    found.folders.push(folder);
    for (const child of children) {
      const path = posix.join(folder, child.name);
      const sha256 = expected.get(path);
      if (child.isDirectory()) await walk(path);
      else if (sha256 === undefined) found.added.push(path);
      else if (!child.isFile()) found.altered.push(path);
      else {
        const actual = await hashOf(reader, join(root, path));
        found.files.push(path);
        if (actual !== sha256) found[actual === undefined ? "unreadable" : "altered"].push(path);
      }
      if (!child.isDirectory()) expected.delete(path);
    }
  }

  await walk(".");
  const closed = new Set(found.unreadable);
  const isHidden = (path: string): boolean => closed.has(path) || (path !== "." && isHidden(posix.dirname(path)));
  return { ...found, missing: [...expected.keys()].filter((path) => !isHidden(posix.join(".", path))) };
}
