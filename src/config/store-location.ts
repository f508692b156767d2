import { homedir } from "node:os";
import { resolve } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { STORE_SCHEMES } from "../adapters.ts";
import type { Checker } from "./checker.ts";

const SCHEME = /^([a-z][a-z\d+.-]*):\/\//i;
/** Not `URL`, which refuses a list of hosts. */
const PASSWORD = /(?<=^[^/]*\/\/[^:/]*:)(?:[^/?#]*|.*)(?=@)/g;
/** Matched separately, since an `@` in one would make the first pattern match too much. */
const PARAMETERS = /(?<=[?&]\w*password=)[^&#]+/gi;

/** The store as an absolute path or a URL, and the passwords in it, both as typed and as sent. */
export function readStore(typed: string, directory: string, checker: Checker): { store: string; secrets: string[] } {
  const scheme = SCHEME.exec(typed)?.[1]?.toLowerCase();
  if (scheme === undefined) return { store: resolve(directory, typed.replace(/^~(?=\/)/, homedir())), secrets: [] };
  if (!STORE_SCHEMES.includes(scheme)) {
    const cure = `Give a file's path, or a URL that starts with one of: ${STORE_SCHEMES.join("://, ")}://`;
    checker.report(["store"], `store is a ${scheme}:// URL, which is not supported`, cure);
  }
  const secrets = [PASSWORD, PARAMETERS]
    .flatMap((pattern) => typed.match(pattern) ?? [])
    .flatMap((password) => [password, percentDecoded(password)]);
  return { store: scheme + typed.slice(scheme.length), secrets };
}
