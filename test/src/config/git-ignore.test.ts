import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ignoreTeamFiles, planGitIgnore } from "../../../src/config/git-ignore.ts";
import { loadConfig } from "../../../src/config/load.ts";
import { writeStarter } from "../../../src/config/starter.ts";

test.for(["before", "after"])("a repository that is made %s the team's files offers none of them to commit", (when) => {
  const root = mkdtempSync(join(tmpdir(), "watchbill-git-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const git = (...args: string[]) => execFileSync("git", args, { cwd: root, encoding: "utf8" });
  if (when === "before") git("init", "--quiet");
  const folder = join(root, "team");
  mkdirSync(folder);
  writeFileSync(join(folder, ".gitignore"), "build");
  writeStarter(join(folder, "watchbill.yaml"));
  const config = loadConfig(join(folder, "watchbill.yaml"));
  ignoreTeamFiles(config);
  for (const name of [".db", ".db-wal", ".db-shm", ".db.lock", "-0a1b2c3d.checkpoint"])
    writeFileSync(join(folder, `watchbill${name}`), "");
  git("init", "--quiet");
  expect(git("ls-files", "--others", "--exclude-standard")).toEqual("team/.gitignore\nteam/watchbill.yaml\n");
  expect(readFileSync(join(folder, ".gitignore"), "utf8")).toMatch(/^build\n/);
  expect(planGitIgnore(config)).toEqual([]);
});
