// Stands in for Claude Code's command. Its "model" finishes each task that it owes, unless the key is "revoked-key".
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { HOME, ANTHROPIC_API_KEY } = process.env;
const args = process.argv.slice(2);
const file = `${HOME}/.claude.json`;
const projects = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).projects : {};
const servers = projects[process.cwd()]?.mcpServers ?? {};
const print = (event) => console.log(JSON.stringify(event));

async function takeTurn(where, name) {
  appendFileSync(`${HOME}/turns`, `${where}\n`);
  const server = spawn(servers[name].command, servers[name].args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  async function request(method, params) {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    return JSON.parse((await lines.next()).value).result;
  }
  const use = async (tool, input) => (await request("tools/call", { name: tool, arguments: input })).content[0].text;
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name, version: "1" } });
  const mail = await use("check_in", {});
  for (const [, id] of mail.matchAll(/You owe (?:\w+ )?(T\d+)/g)) await use("post", { text: `[DONE: ${id}]` });
  await use("read", { ids: mail.match(/^M\d+/gm) });
  server.stdin.end();
}

function runHook(event) {
  const [{ command }] = JSON.parse(readFileSync(".claude/settings.local.json", "utf8")).hooks[event][0].hooks;
  const hook = spawn("sh", ["-c", command], { env: { ...process.env, CLAUDE_CODE_ENTRYPOINT: "cli" } });
  hook.stdin.end(JSON.stringify({ hook_event_name: event }));
  hook.on("exit", async (status) => {
    if (status !== 2) return;
    await takeTurn("session", Object.keys(servers)[0]);
    runHook("PostToolUse");
    runHook("Stop");
  });
}

if (args[0] === "mcp") {
  servers[args[4]] = args[1] === "remove" ? undefined : JSON.parse(args[5]);
  writeFileSync(file, JSON.stringify({ projects: { ...projects, [process.cwd()]: { mcpServers: servers } } }));
} else if (args[0] !== "--print") {
  runHook("SessionStart");
} else if (ANTHROPIC_API_KEY === "revoked-key") {
  print({ type: "result", is_error: true, result: `API Error: 401 ${ANTHROPIC_API_KEY} is not valid` });
} else {
  const allowed = args[args.indexOf("--allowedTools") + 1];
  await takeTurn("unattended", allowed.slice("mcp__".length));
  print({ type: "assistant", message: { content: [{ type: "tool_use", id: "a", name: `${allowed}__check_in` }] } });
  print({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: "a" }] } });
  print({ type: "result", usage: { input_tokens: 100, output_tokens: 10 } });
}
