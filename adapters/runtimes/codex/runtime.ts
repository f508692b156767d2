import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  type Change,
  type ConnectTarget,
  type Environment,
  NO_TOOL_USED,
  type Runtime,
  type TurnRequest,
  type TurnResult,
} from "../port.ts";
import { planUnattendedRuns, runWithEvents } from "../unattended.ts";
import { codexCallCheck } from "./call-check.ts";
import { userConfigOf } from "./config.ts";
import { wakeCodexSession } from "./open-session.ts";
import { canEditFolderConfig, folderConfigIn, permissionLines, planFolderConfig, projectOf } from "./permissions.ts";
import { planTrust, planTrustRemoval } from "./trust.ts";

const SETTING = /^(?:OPENAI_|CODEX_(?:HOME|API_KEY|CA_CERTIFICATE)$)/;

const NO_NETWORK =
  "Under the rules that deny the team's secrets, Codex gives an approved command the network only if its sandbox has it.";

/** What `--remove` needs to know. */
interface Saved {
  readonly addedTrust?: boolean;
}

/** What is read of the output of `codex exec --json`. */
interface ExecEvent {
  readonly type: string;
  readonly item?: { readonly type: string; readonly server?: string; readonly status?: string };
  readonly error?: { readonly message: string };
  readonly usage?: { readonly input_tokens: number; readonly output_tokens: number };
}

const connectionsIn = (env: Environment): string[] =>
  Object.keys(userConfigOf(env).mcp_servers ?? {}).filter((name) => /^watchbill[a-z\d-]*$/.test(name));

async function isServerCurrent({ env, name, run, helper }: ConnectTarget): Promise<boolean> {
  if (!connectionsIn(env).includes(name)) return false;
  const { enabled, transport } = JSON.parse(await run(["mcp", "get", name, "--json"]));
  return enabled && isDeepStrictEqual([transport.command, ...(transport.args ?? [])], helper("mcp"));
}

async function runCodexTurn(request: TurnRequest): Promise<TurnResult> {
  const { name, env, briefFile, prompt } = request;
  const all = connectionsIn(env);
  if (!all.includes(name)) return { failure: "has no Watchbill tools. Run `watchbill connect` again." };
  // Codex's servers are the same in every folder, and this run must act as one agent alone.
  const servers = all.flatMap((each) => [
    "-c",
    `mcp_servers.${each}.${each === name ? "required=true" : "enabled=false"}`,
  ]);
  const permissions = permissionLines(request, false).flatMap((line) => ["-c", line]);
  const args = ["exec", "--json", "--skip-git-repo-check", ...permissions, ...servers, "-"];
  let usedTool = false;
  let failure: string | undefined;
  let tokens: TurnResult["tokens"];
  const input = `${readFileSync(briefFile, "utf8")}\n${prompt}`;
  const exit = await runWithEvents<ExecEvent>(request, args, input, ({ type, item, error, usage }) => {
    usedTool ||= item?.type === "mcp_tool_call" && item.server === name && item.status === "completed";
    if (type === "turn.failed") failure = `failed: ${error?.message}`;
    if (usage) tokens = usage.input_tokens + usage.output_tokens;
    return undefined;
  });
  return { failure: failure ?? exit ?? (usedTool ? undefined : NO_TOOL_USED), tokens };
}

export const codexRuntime: Runtime = {
  async plan(target) {
    const { name, folder, env, helper, run } = target;
    const providerKeys = Object.values(userConfigOf(env).model_providers ?? {}).map(({ env_key }) => env_key);
    const { note, ...unattended } = planUnattendedRuns(
      target,
      (each) => SETTING.test(each) || providerKeys.includes(each),
    );
    const add = {
      description: `Run \`codex mcp add ${name}\`, for the tools`,
      apply: async (): Promise<void> => void (await run(["mcp", "add", name, "--", ...helper("mcp")])),
    };
    const changes: Change[] = (await isServerCurrent(target)) ? [] : [add];
    const notes = [note];
    const file = folderConfigIn(folder);
    const lines = permissionLines(target, true);
    if (lines.length === 0)
      notes.push("Your Codex config turns the sandbox off, so the agent can read any file of yours.");
    if (canEditFolderConfig(target)) {
      const edits = planFolderConfig(target, lines, "deny reading the team's secrets");
      if (lines.length > 0) notes.push(NO_NETWORK);
      changes.push(...(edits.length > 0 ? target.keepOutOfGit(file) : []), ...edits);
    } else if (lines.length > 0) {
      notes.push(
        `${file} is left as it is, so a session that you open there gets no mail until the file denies the team's secrets. Its tools say how. Each wake starts \`codex exec\`.`,
      );
    }
    // Only a folder that `connect` makes is known to hold no config of somebody else's.
    const isOwnFolder = !existsSync(folder) || (target.saved as Saved | undefined)?.addedTrust === true;
    const trust = lines.length > 0 && isOwnFolder ? planTrust(target) : [];
    if (lines.length > 0 && trust.length === 0 && projectOf(folder, userConfigOf(env)).trust !== "trusted")
      notes.push(`A session that you open in ${folder} gets no mail until you trust that folder in Codex.`);
    const saved: Saved = trust.length > 0 ? { addedTrust: true } : (target.saved ?? {});
    return {
      ...unattended,
      changes: [...changes, ...trust],
      saved,
      // Not a skill: under rules that deny reading, Codex starts some 20 sandboxes in turn to load a folder's skill.
      // Its sandbox keeps `.agents` read-only.
      briefFile: join(folder, ".agents", `${name}.md`),
      notes,
    };
  },

  async planRemoval(target) {
    const { env, name, run } = target;
    const apply = async (): Promise<void> => void (await run(["mcp", "remove", name]));
    return [
      ...(connectionsIn(env).includes(name) ? [{ description: `Run \`codex mcp remove ${name}\``, apply }] : []),
      ...planFolderConfig(target, [], "remove this agent's rules"),
      ...((target.saved as Saved | undefined)?.addedTrust ? planTrustRemoval(target) : []),
    ];
  },

  callCheck: codexCallCheck,
  runTurn: runCodexTurn,
  wakeSession: wakeCodexSession,
};
