import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import type { Change } from "../../adapters/runtimes/port.ts";

/** Runs git in the nearest folder of `file` that exists. `name` is the file's path from there. */
function gitNear(file: string): { cwd: string; name: string; git(...args: string[]): string | undefined } {
  let cwd = dirname(file);
  while (!existsSync(cwd)) cwd = dirname(cwd);
  const git = (...args: string[]): string | undefined => {
    const { status, stdout } = spawnSync("git", args, { cwd, encoding: "utf8" });
    return status === 0 ? stdout : undefined;
  };
  return { cwd, name: relative(cwd, file), git };
}

export function refuseIfTracked(file: string): void {
  const { name, git } = gitNear(file);
  if (git("ls-files", "--", name))
    throw new Error(`Git tracks ${file}, which must stay on this machine. Run \`git rm --cached\` on it first.`);
}

/** Has git ignore a file that is in a repository, without changing a file that is committed. Throws if git tracks it. */
export function keepOutOfGit(file: string): Change[] {
  const { cwd, name, git } = gitNear(file);
  const [list, prefix] = git("rev-parse", "--git-path", "info/exclude", "--show-prefix")?.split("\n") ?? [];
  if (list === undefined) return [];
  refuseIfTracked(file);
  if (git("check-ignore", "--", name)) return [];
  const exclude = resolve(cwd, list);
  const apply = (): void => {
    mkdirSync(dirname(exclude), { recursive: true });
    appendFileSync(exclude, `\n/${(prefix + name).replace(/[[\]*?\\]/g, "\\$&")}\n`);
  };
  return [{ description: `Have git ignore ${file}, in ${exclude}`, apply }];
}
