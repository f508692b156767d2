import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, relative } from "node:path";

/** Runs git in the nearest folder of `file` that exists. `name` is the file's path from there. */
export function gitNear(file: string): { cwd: string; name: string; git(...args: string[]): string | undefined } {
  let cwd = dirname(file);
  while (!existsSync(cwd)) cwd = dirname(cwd);
  const git = (...args: string[]): string | undefined => {
    const { status, stdout } = spawnSync("git", args, { cwd, encoding: "utf8" });
    return status === 0 ? stdout : undefined;
  };
  return { cwd, name: relative(cwd, file), git };
}

export function isTracked(file: string): boolean {
  const { name, git } = gitNear(file);
  return Boolean(git("ls-files", "--", name));
}
