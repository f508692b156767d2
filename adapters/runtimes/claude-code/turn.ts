import { NO_TOOL_USED, type TurnRequest, type TurnResult } from "../port.ts";
import { runWithEvents } from "../unattended.ts";
import { RULES_GIVEN, runSettingsFor } from "./deny-rules.ts";
import { savedServers } from "./servers.ts";

const TOKEN_COUNTS = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

interface Block {
  readonly type: string;
  readonly id?: string;
  readonly name?: string;
  readonly tool_use_id?: string;
  readonly is_error?: boolean;
}

/** What is read of Claude Code's `stream-json` output. */
interface StreamEvent {
  readonly type: string;
  readonly subtype?: string;
  readonly message?: { readonly content?: readonly Block[] | string };
  readonly mcp_servers?: readonly { readonly name: string; readonly status: string }[];
  readonly attempt?: number;
  readonly error_status?: number;
  readonly error?: string;
  readonly is_error?: boolean;
  readonly result?: string;
  readonly permission_denials?: readonly { readonly tool_name: string }[];
  readonly usage?: Readonly<Record<string, number>>;
}

/** Runs `claude -p`. It exits 0 even when it is refused its tools, so only its events can show that the turn worked. */
export async function runClaudeTurn(request: TurnRequest): Promise<TurnResult> {
  const { name, env, briefFile, prompt } = request;
  const isOurs = (tool = ""): boolean => tool.startsWith(`mcp__${name}__`);
  // The folders of one repository share their servers, and this run must act as one agent alone.
  const others = [...savedServers(env).keys()]
    .filter((each) => /^watchbill(?:-|$)/.test(each) && each !== name)
    .map((each) => `mcp__${each}`);
  const args = [
    ...["--print", "--output-format", "stream-json", "--verbose", "--append-system-prompt-file", briefFile],
    ...["--settings", JSON.stringify(runSettingsFor(request))],
    ...["--allowedTools", `mcp__${name}`, ...(others.length > 0 ? ["--disallowedTools", ...others] : [])],
  ];
  const calls = new Set<string | undefined>();
  let usedTool = false;
  let failure: string | undefined;
  let tokens: TurnResult["tokens"];
  const run = { ...request, env: { ...env, [RULES_GIVEN]: name } };
  const exit = await runWithEvents<StreamEvent>(run, args, prompt, (event) => {
    const { type, subtype, message, usage = {} } = event;
    for (const block of typeof message?.content === "object" ? message.content : []) {
      if (block.type === "tool_use" && isOurs(block.name)) calls.add(block.id);
      usedTool ||= block.type === "tool_result" && calls.has(block.tool_use_id) && !block.is_error;
    }
    if (subtype === "init") {
      const { status = "missing" } = event.mcp_servers?.find((each) => each.name === name) ?? {};
      if (status === "connected" || status === "pending") return undefined;
      failure = `has no Watchbill tools (MCP server: ${status}). Run \`watchbill connect\` again.`;
      return "stop";
    }
    // The first retry can renew a sign-in. The rest would take minutes, and fail in the same way.
    if (subtype === "api_retry" && event.error_status === 401 && (event.attempt ?? 0) > 1) {
      failure = `was refused by its model: 401 ${event.error}`;
      return "stop";
    }
    if (type !== "result") return undefined;
    tokens = TOKEN_COUNTS.reduce((sum, count) => sum + (usage[count] ?? 0), 0);
    const denied = event.permission_denials?.find(({ tool_name }) => isOurs(tool_name));
    if (event.is_error) failure ??= `failed: ${event.result ?? subtype}`;
    else if (denied) failure ??= `was refused the tool ${denied.tool_name}. Look for a deny rule in its settings.`;
    return undefined;
  });
  return { failure: failure ?? exit ?? (usedTool ? undefined : NO_TOOL_USED), tokens };
}
