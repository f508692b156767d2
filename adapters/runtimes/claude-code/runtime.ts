import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Change, ConnectTarget, Environment, Runtime } from "../port.ts";
import { planUnattendedRuns } from "../unattended.ts";
import { denyRulesFor } from "./deny-rules.ts";
import { savedServers } from "./servers.ts";
import { refuseClaudeSession } from "./session-check.ts";
import {
  otherConnections,
  planSettings,
  readSettings,
  settingsFileIn,
  textOf,
  withConnection,
  withoutConnection,
} from "./settings.ts";
import { runClaudeTurn } from "./turn.ts";

/** What `--remove` needs to know. */
interface Saved {
  /** The deny rules that `connect` added. */
  readonly denied: readonly string[];
  /** The text of the settings before the first `connect`, if the file was there. */
  readonly original?: string | undefined;
}

/** Credentials and settings. The variables that describe a running session are left out. */
const SETTING =
  /^(?:ANTHROPIC_|DISABLE_|CLAUDE_CONFIG_DIR$|CLAUDE_CODE_(?:USE_|SKIP_|DISABLE_|MAX_|CLIENT_|OAUTH_TOKEN$))/;

const isNeeded = (env: Environment, variable: string): boolean =>
  SETTING.test(variable) ||
  (Boolean(env.CLAUDE_CODE_USE_BEDROCK) && variable.startsWith("AWS_")) ||
  (Boolean(env.CLAUDE_CODE_USE_VERTEX) && /^(?:GOOGLE_|VERTEX_|CLOUD_ML_REGION$)/.test(variable));

function planServerRemoval(target: ConnectTarget): Change[] {
  const args = ["mcp", "remove", "--scope", "local", target.name];
  const apply = async (): Promise<void> => void (await target.run(args));
  return savedServers(target.env).has(target.name) ? [{ description: `Run \`claude ${args.join(" ")}\``, apply }] : [];
}

function planServer(target: ConnectTarget): Change[] {
  const [command, ...args] = target.helper("mcp");
  const saved = savedServers(target.env).get(target.name);
  if (isDeepStrictEqual([saved?.command, saved?.args], [command, args])) return [];
  // Without `alwaysLoad`, each session spends a model call on finding the tools.
  const server = JSON.stringify({ type: "stdio", command, args, alwaysLoad: true });
  const words = ["mcp", "add-json", "--scope", "local", target.name];
  const apply = async (): Promise<void> => void (await target.run([...words, server]));
  return [...planServerRemoval(target), { description: `Run \`claude ${words.join(" ")}\`, for the tools`, apply }];
}

export const claudeCodeRuntime: Runtime = {
  async plan(target) {
    const { name, folder, env, agent } = target;
    const file = settingsFileIn(folder);
    const settings = readSettings(file);
    const { note, ...unattended } = planUnattendedRuns(target, (variable) => isNeeded(env, variable));
    const what = "allow the tools, deny reading the team's secrets, and add the hooks that reach an open session";
    const changes = [
      ...planServer(target),
      ...target.keepOutOfGit(file),
      ...planSettings(file, what, (before) => withConnection(before, target)),
    ];
    const notes = [note];
    const others = otherConnections(settings, name);
    if (others.length > 0)
      notes.push(`A session that you open in ${folder} acts as ${agent} and as every other agent there.`);
    if (settings.disableAllHooks) notes.push(`${file} has disableAllHooks, so every wake starts an unattended run.`);
    // A rule that the user wrote must stay. One that another connection here needs goes with the last of them.
    const own = others.length > 0 ? [] : (settings.permissions?.deny ?? []);
    const added = denyRulesFor(target).filter((rule) => !own.includes(rule));
    const { denied = [], original } = (target.saved as Saved | undefined) ?? { original: textOf(file) };
    const saved: Saved = { denied: [...new Set([...denied, ...added])], original };
    return { ...unattended, changes, notes, saved, briefFile: join(folder, ".claude", "skills", name, "SKILL.md") };
  },

  async planRemoval(target) {
    const { name, folder, saved } = target;
    const { denied = [], original } = saved as Saved;
    const file = settingsFileIn(folder);
    const settings = planSettings(
      file,
      "remove this agent's hooks and rules",
      (before) => {
        const needed = JSON.stringify(withoutConnection(before, name, []).hooks ?? {});
        const isShared = target.privatePaths.some((path) => needed.includes(`${path}/`));
        return withoutConnection(before, name, isShared ? [] : denied, readSettings(file, original ?? ""));
      },
      original,
    );
    return [...planServerRemoval(target), ...settings];
  },

  refuseSession: refuseClaudeSession,
  runTurn: runClaudeTurn,
};
