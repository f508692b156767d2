import { spawn } from "node:child_process";
import { once } from "node:events";
import { text as readAll } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const MAIN = fileURLToPath(new URL("../../../dist/src/cli/main.js", import.meta.url));

/** Runs the built command to its end, with no variables but `env`. */
export async function watchbill(words: string[], { env = {}, input = "", cwd = undefined } = {}) {
  const child = spawn(process.execPath, [MAIN, ...words], { env, cwd });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    readAll(child.stdout),
    readAll(child.stderr),
    once(child, "close"),
  ]);
  return { code, stdout, stderr };
}
