import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../port.ts";
import { homeOf } from "../unattended.ts";

interface Server {
  readonly command?: string;
  readonly args?: readonly string[];
}

/** The MCP servers that Claude Code has for any folder that still exists, by name. `claude mcp get` would start one, and prints no JSON. */
export function savedServers(env: Environment): ReadonlyMap<string, Server> {
  const file = join(env.CLAUDE_CONFIG_DIR || homeOf(env), ".claude.json");
  const { projects = {} } = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
  const folders = Object.entries<{ mcpServers?: Record<string, Server> }>(projects);
  return new Map(
    folders.flatMap(([folder, { mcpServers = {} }]) => (existsSync(folder) ? Object.entries(mcpServers) : [])),
  );
}
