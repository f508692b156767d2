import type { ConnectTarget } from "../port.ts";
import type { Path, Settings } from "./settings.ts";

/** OpenClaw cuts a server's name to this length in the names of its tools. */
const LONGEST_PREFIX = 30;

/** The MCP servers that `connect` has set up for other agents or teams. */
export function otherConnections(settings: Settings, name: string): string[] {
  return settings.keys(["mcp", "servers"]).filter((server) => server.startsWith("watchbill-") && server !== name);
}

/** Adds to the tool policy at `path`, if it would hide the tools. OpenClaw refuses `allow` beside `alsoAllow`. */
function allowTools(settings: Settings, path: Path, tools: string, isHidden: boolean): void {
  const allowed = settings.get([...path, "allow"]);
  if (Array.isArray(allowed) && allowed.length > 0) settings.add([...path, "allow"], [tools]);
  else if (isHidden) settings.add([...path, "alsoAllow"], [tools]);
}

/** Gives one of OpenClaw's agents Watchbill's tools and the brief. Its other agents must not post under this name. */
export function addTools(settings: Settings, { name, helper }: ConnectTarget, agentId: string): void {
  const [command, ...args] = helper("mcp");
  settings.set(["mcp", "servers", name], { command, args });
  const tools = `${name.slice(0, LONGEST_PREFIX)}__*`;
  const own = ["agents", "entries", agentId];
  for (const path of [["tools"], [...own, "tools"]])
    allowTools(settings, path, tools, settings.get([...path, "profile"]) === "minimal");
  const sandbox = settings.first([...own, "sandbox", "mode"], ["agents", "defaults", "sandbox", "mode"]) ?? "off";
  if (sandbox !== "off") allowTools(settings, ["tools", "sandbox", "tools"], tools, true);
  for (const other of settings.keys(["agents", "entries"]).filter((id) => id !== agentId))
    settings.add(["agents", "entries", other, "tools", "deny"], [tools]);

  const skills = [
    [...own, "skills"],
    ["agents", "defaults", "skills"],
  ].find((path) => settings.get(path) !== undefined);
  if (skills) settings.add(skills, [name]);
}
