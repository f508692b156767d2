import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Environment, OpenSession } from "../port.ts";
import { homeOf } from "../unattended.ts";
import { denyRulesFor, RULES_GIVEN } from "./deny-rules.ts";
import { readSettings, settingsFileIn } from "./settings.ts";

/**
 * Claude Code loads the local settings of the folder where it starts, and those of the repository's root, unless that
 * is the home folder. For a worktree, it takes the root of the main checkout.
 */
function loadedRootOf(place: string, env: Environment): string | undefined {
  const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
  const { status, stdout } = spawnSync("git", args, { cwd: place, encoding: "utf8" });
  if (status !== 0) return undefined;
  const [top, own, common = ""] = stdout.split("\n");
  const root = own === common ? top : basename(common) === ".git" ? dirname(common) : undefined;
  return root === realpathSync(homeOf(env)) ? undefined : root;
}

export function refuseClaudeSession(session: OpenSession): string | undefined {
  const { name, agent, folder, place, env } = session;
  const hasRules = (each: string | undefined): boolean => {
    try {
      const denied = (each && readSettings(settingsFileIn(each)).permissions?.deny) || [];
      return denyRulesFor(session).every((rule) => denied.includes(rule));
    } catch {
      // Claude Code skips settings that it cannot read.
      return false;
    }
  };
  if (env[RULES_GIVEN] === name || hasRules(place) || hasRules(loadedRootOf(place, env))) return undefined;
  return hasRules(folder)
    ? `Start Claude Code in ${folder} itself, where it loads those rules.`
    : `Run \`watchbill connect claude-code ${agent}\`, and restart the session.`;
}
