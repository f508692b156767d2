import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  type ConnectTarget,
  type Environment,
  NO_TOOL_USED,
  type Runtime,
  type TurnRequest,
  type TurnResult,
} from "../port.ts";
import { homeOf, planUnattendedRuns, runWithEvents } from "../unattended.ts";

const SETTING = /^(?:OPENAI_|CODEX_(?:HOME|API_KEY|CA_CERTIFICATE)$)/;

/** What is read of the output of `codex exec --json`. */
interface ExecEvent {
  readonly type: string;
  readonly item?: { readonly type: string; readonly server?: string; readonly status?: string };
  readonly error?: { readonly message: string };
  readonly usage?: { readonly input_tokens: number; readonly output_tokens: number };
}

/** The first group of each match in Codex's config, which only Codex itself writes. */
function findInConfig(env: Environment, pattern: RegExp): string[] {
  const file = join(env.CODEX_HOME || join(homeOf(env), ".codex"), "config.toml");
  return [...(existsSync(file) ? readFileSync(file, "utf8") : "").matchAll(pattern)].map(([, found = ""]) => found);
}

const connectionsIn = (env: Environment): string[] => findInConfig(env, /^\[mcp_servers\.(watchbill[a-z\d-]*)\]/gm);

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
  const args = ["exec", "--json", "--skip-git-repo-check", ...servers, "-"];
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
    const providerKeys = findInConfig(env, /\benv_key\s*=\s*["'](\w+)["']/g);
    const { note, ...unattended } = planUnattendedRuns(
      target,
      (each) => SETTING.test(each) || providerKeys.includes(each),
    );
    const add = {
      description: `Run \`codex mcp add ${name}\`, for the tools`,
      apply: async (): Promise<void> => void (await run(["mcp", "add", name, "--", ...helper("mcp")])),
    };
    return {
      ...unattended,
      changes: (await isServerCurrent(target)) ? [] : [add],
      briefFile: join(folder, ".agents", "skills", name, "SKILL.md"),
      notes: [note, "Each wake starts `codex exec`. A Codex session that you open has the tools, but is not woken."],
    };
  },

  async planRemoval({ env, name, run }) {
    const apply = async (): Promise<void> => void (await run(["mcp", "remove", name]));
    return connectionsIn(env).includes(name) ? [{ description: `Run \`codex mcp remove ${name}\``, apply }] : [];
  },

  runTurn: runCodexTurn,
};
