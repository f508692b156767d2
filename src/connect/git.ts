import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Change } from "../../adapters/runtimes/port.ts";
import type { Connection } from "../connections/connection-file.ts";
import { gitNear, isTracked } from "../system/git.ts";

/** The comment above each line that a connection adds to git's exclude file. The connection's name follows it. */
const MARK = "# watchbill connect: ";

export function refuseIfTracked(file: string): void {
  if (isTracked(file))
    throw new Error(`Git tracks ${file}, which must stay on this machine. Run \`git rm --cached\` on it first.`);
}

/** The exclude file of the repository that holds `file`, its text, and the line that would ignore `file`. */
function excludeFor(file: string): { exclude: string; text: string; line: string } | undefined {
  const { cwd, name, git } = gitNear(file);
  const [list, prefix] = git("rev-parse", "--git-path", "info/exclude", "--show-prefix")?.split("\n") ?? [];
  if (list === undefined) return undefined;
  const exclude = resolve(cwd, list);
  const text = existsSync(exclude) ? readFileSync(exclude, "utf8") : "";
  return { exclude, text, line: `/${(prefix + name).replace(/[[\]*?\\]/g, "\\$&")}` };
}

/** Has git ignore a file that is in a repository, without changing a file that is committed. Throws if git tracks it. */
export function keepOutOfGit(file: string, connection: string): Change[] {
  const found = excludeFor(file);
  if (!found) return [];
  refuseIfTracked(file);
  const { exclude, text, line } = found;
  const marks = text.split("\n").filter((each, i, all) => each.startsWith(MARK) && all[i + 1] === line);
  const { name, git } = gitNear(file);
  // Worktrees share one exclude file, and another connection's line goes when that connection is removed.
  if (marks.length > 0 ? marks.includes(MARK + connection) : git("check-ignore", "--", name)) return [];
  const apply = (): void => {
    mkdirSync(dirname(exclude), { recursive: true });
    appendFileSync(exclude, `\n${MARK}${connection}\n${line}\n`);
  };
  return [{ description: `Have git ignore ${file}, in ${exclude}`, apply }];
}

/** Takes back the lines that `keepOutOfGit` added for the connection. */
export function planExcludeRemoval({ name, folder }: Pick<Connection, "name" | "folder">): Change[] {
  const found = excludeFor(resolve(folder, name));
  const added = new RegExp(`\\n?${MARK}${name}\\n.*\\n?`, "g");
  if (!found?.text.match(added)) return [];
  const { exclude } = found;
  const apply = (): void => {
    const text = readFileSync(exclude, "utf8");
    // The lines before and after must not become one.
    const gapAt = (start: number, end: number): string =>
      start > 0 && text[start - 1] !== "\n" && end < text.length ? "\n" : "";
    writeFileSync(
      exclude,
      text.replace(added, (lines, start) => gapAt(start, start + lines.length)),
    );
  };
  return [{ description: `In ${exclude}: remove this agent's lines`, apply }];
}
