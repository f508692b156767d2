import { REFEREE } from "../core/team.ts";

const MAX_PATH_BYTES = 768;
/** What file systems allow, less the `.md` that an export may add. */
const MAX_NAME_BYTES = 250;

/** Control and invisible characters, but for the joiners that emoji and some scripts are spelt with. */
const UNSEEN = /(?![\u200c\u200d])[\p{C}\p{Zl}\p{Zp}](?<!\p{Cn})/u;

const UTF8 = new TextEncoder();

export const byteLength = (text: string): number => UTF8.encode(text).length;

/** What is wrong with a path in NFC, if anything. A valid path is also a safe relative file name. */
export function findPathError(path: string): string | undefined {
  if (byteLength(path) > MAX_PATH_BYTES) return `keep it within ${MAX_PATH_BYTES} bytes`;
  if (UNSEEN.test(path)) return "leave out control and invisible characters";
  if (path.includes("\\")) return "separate folders with / and not with a backslash";
  for (const name of path.split("/")) {
    if (name === "") return "give names separated by single slashes, such as runbooks/deploy.md";
    if (name.startsWith(".")) return "no name in it may start with a dot, as .. does";
    if (name !== name.trim()) return "no name in it may start or end with a space";
    if (byteLength(name) > MAX_NAME_BYTES) return `keep each name in it within ${MAX_NAME_BYTES} bytes`;
  }
  return undefined;
}

/** Whether the path is in the referee's own folder, however that is cased or accented. */
export function isReservedPath(path: string): boolean {
  const [top = ""] = path.normalize("NFKD").split("/");
  return top.replace(/[\p{M}\p{Cf}]/gu, "").toLowerCase() === REFEREE;
}
