import { realpathSync, statSync } from "node:fs";
import { basename, posix, sep } from "node:path";
import picomatch from "picomatch";
import { errorCodeOf } from "./chunk-reader.ts";
import type { Manifest } from "./manifest.ts";
import { isCredential } from "./sensitive-files.ts";

export type PackSource = Manifest["sources"][number];

export const isWithin = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

export const toPosixPath = (path: string): string => path.replaceAll(sep, "/");

/** The path with every link in it resolved. `role` says what the user gave it as. */
export function realPath(path: string, role: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    throw new Error(`${role} ${path} cannot be found (${errorCodeOf(error)}). Check the path.`);
  }
}

/** One folder is the snapshot itself. Several go side by side under their names, and one inside another goes once. */
export function packSourcesOf(folders: readonly string[]): PackSource[] {
  const paths = [...new Set(folders.map((folder) => realPath(folder, "The folder")))];
  for (const path of paths) {
    if (!statSync(path).isDirectory()) throw new Error(`${path} is no folder. Give its folder, with --include.`);
    if (isCredential(toPosixPath(path), true)) throw new Error(`${path} holds credentials. Choose another folder.`);
  }
  const outermost = paths.filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
  const taken = new Set<string>();
  return outermost.map((path) => {
    const name = basename(path);
    let as = name;
    for (let n = 2; taken.has(as.toLowerCase()); n++) as = `${name}-${n}`;
    taken.add(as.toLowerCase());
    return { path, as: outermost.length === 1 ? "" : as };
  });
}

/** Tests a path from its chosen folder, or from the snapshot. A glob with no slash matches a name at any depth. */
export function globMatcher(globs: readonly string[]): (path: string, source: PackSource) => boolean {
  if (globs.length === 0) return () => false;
  const patterns = globs.map((glob) => {
    const trimmed = glob.replace(/\/$/, "");
    if (trimmed === "" || trimmed.startsWith("!"))
      throw new Error(`"${glob}" cannot choose files. Give a glob such as "*.log" to --include or --exclude.`);
    return trimmed.includes("/") ? trimmed.replace(/^\.?\//, "") : `**/${trimmed}`;
  });
  const matches = picomatch(patterns, { dot: true });
  return (path, { as }) => matches(path) || (as !== "" && matches(posix.join(as, path)));
}
