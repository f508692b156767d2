import { spawnSync } from "node:child_process";
import { accessSync, appendFileSync, constants, existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Change } from "../../adapters/runtimes/port.ts";
import { joinList } from "../../protocols/context/formatting.ts";
import type { Config } from "./config.ts";
import { readTextFile } from "./text-file.ts";
import { envFileBeside } from "./variables.ts";

function canWrite(path: string): boolean {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

function planForFolder(folder: string, patterns: readonly string[]): Change[] {
  const file = join(folder, ".gitignore");
  if (!canWrite(existsSync(file) ? file : folder)) return [];
  const before = readTextFile(file);
  const lines = before?.split(/\r?\n/) ?? [];
  // Git reads the pattern as a file's name here. Only a rule with a wildcard of its own matches that.
  const isIgnored = (pattern: string): boolean =>
    lines.includes(`/${pattern}`) ||
    spawnSync("git", ["check-ignore", "--quiet", "--no-index", "--", pattern], { cwd: folder }).status === 0;
  const missing = patterns.filter((pattern) => !isIgnored(pattern));
  if (missing.length === 0) return [];
  const heading = `${before ? "\n" : ""}# Watchbill's secrets and data\n`;
  const apply = (): void => appendFileSync(file, heading + missing.map((pattern) => `/${pattern}\n`).join(""));
  return [{ description: `Have git ignore ${joinList(missing)}, in ${file}`, apply }];
}

/**
 * Has git ignore the team's secrets and data. A `.gitignore` beside them also holds in a repository that is made later.
 * A read-only folder is left alone.
 */
export function planGitIgnore({ file, store }: Config): Change[] {
  const envFile = resolve(envFileBeside(file));
  const patterns = new Map([[dirname(envFile), [basename(envFile), "watchbill-*.checkpoint"]]]);
  if (isAbsolute(store)) {
    const folder = store.startsWith(dirname(envFile) + sep) ? dirname(envFile) : dirname(store);
    const name = relative(folder, store).replace(/[[\]*?\\]/g, "\\$&");
    patterns.set(folder, [...(patterns.get(folder) ?? []), name, `${name}-*`, `${name}.lock*`]);
  }
  return [...patterns].flatMap(([folder, each]) => planForFolder(folder, each));
}

/** Does that now. A full disk must not stop the server from starting, so a failure is left for the next try. */
export function ignoreTeamFiles(config: Config): void {
  try {
    for (const change of planGitIgnore(config)) void change.apply();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === undefined) throw error;
  }
}
