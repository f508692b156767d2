import { randomUUID } from "node:crypto";
import fs, { constants } from "node:fs";
import { dirname, join } from "node:path";
import { errorCodeOf, SAFE_OPEN_FLAGS } from "./chunk-reader.ts";

const STICKY = 0o1000;

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

const opens = (path: string, flags: number): boolean => succeeds(() => fs.closeSync(fs.openSync(path, flags)));
const allows = (path: string, mode: number): boolean => succeeds(() => fs.accessSync(path, mode));

/** Writes a file there, and removes it. */
export function canWriteIn(folder: string): boolean {
  const probe = join(folder, `.verify-${randomUUID()}`);
  const written = succeeds(() => {
    if (!fs.lstatSync(folder).isDirectory()) throw new Error("not a folder");
    fs.writeFileSync(probe, "probe\n", { flag: "wx" });
  });
  succeeds(() => fs.rmSync(probe));
  return written;
}

/**
 * How this user could change a file or folder, if at all. A file is opened for writing, and nothing is written. Then
 * the mode is set to what it is already, which only someone who could set any other may do.
 */
export function wayToAlter(path: string, folder: boolean): string | undefined {
  if (folder && allows(path, constants.W_OK)) return "can add, remove and rename files in it";
  if (!folder && opens(path, constants.O_WRONLY | SAFE_OPEN_FLAGS)) return "can write to it";
  return succeeds(() => fs.chmodSync(path, fs.lstatSync(path).mode)) ? "can make it writable with chmod" : undefined;
}

/** The nearest folder above `path` in which this user could rename the way to it, and so put another in its place. */
export function replaceableParentOf(path: string): string | undefined {
  const uid = process.getuid?.();
  for (let child = path, folder = dirname(path); folder !== child; child = folder, folder = dirname(folder)) {
    const { mode, uid: owner } = fs.statSync(folder);
    try {
      fs.accessSync(folder, constants.W_OK);
      if (!(mode & STICKY) || uid === 0 || [owner, fs.statSync(child).uid].includes(uid ?? owner)) return folder;
    } catch (error) {
      if (owner === uid && errorCodeOf(error) !== "EROFS") return folder;
    }
  }
  return undefined;
}

/** How this user could read a path, if at all. Nothing is read, and only a plain file is opened. */
export function wayToRead(path: string): string | undefined {
  let stats: fs.Stats;
  try {
    stats = fs.statSync(path);
  } catch {
    return undefined;
  }
  if (stats.isDirectory()) {
    if (succeeds(() => fs.opendirSync(path).closeSync())) return "can list it";
    if (allows(path, constants.X_OK)) return "can reach files in it by name";
  } else if (stats.isFile() ? opens(path, constants.O_RDONLY | constants.O_NONBLOCK) : allows(path, constants.R_OK)) {
    return "can read it";
  }
  return stats.uid === process.getuid?.() ? "owns it, so can make it readable" : undefined;
}
