import { randomBytes } from "node:crypto";
import { appendFileSync, chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Handle } from "../../protocols/core/team.ts";
import { STARTER_PLATFORM } from "../adapters.ts";
import { ConfigError } from "./error.ts";
import { readTextFile } from "./text-file.ts";
import { localZone } from "./value-schemas.ts";
import { envFileBeside, variableLookupFor } from "./variables.ts";

const HANDLES = ["lead", "juno", "atlas"];

function variableOf(handle: Handle): string {
  return `WATCHBILL_${handle.toUpperCase()}_TOKEN`;
}

function starterText(): string {
  const zone = localZone();
  const { name, title, settings, work, mirror, owner, agent } = STARTER_PLATFORM;
  return `# Watchbill's config. docs/configuration.md explains every key.
# A value such as \${NAME} comes from the environment, or from the .env file beside this one.

team: my-team
timezone: ${zone} # of deadlines, standups, quiet hours and the digest
store: ./watchbill.db
http: { host: 127.0.0.1, port: 8470 }

# Standups are off because no agent is connected yet: each would miss them, be declared down, and page you.
# Once they are, write: standups: { every: 30m }
standups: false

# To referee a ${title} group, put the bot's token in .env, then uncomment these two lines and each "${name}:" below.
# platforms:
#   ${name}: ${settings}

# A room with no platform lives in the API and the dashboard.
rooms:
  work: # where the agents talk
    # ${name}: ${work}
  humans: # what people watch: decisions, incidents and the board
    mirror: true
    # ${name}: ${mirror}

# The people who answer for the agents, and are paged about them.
owners:
  lead:
    token: "\${${variableOf("lead")}}"
    # ${name}: ${owner}
    # quietHours: "23:00-07:00"

# Rename these to match your own agents. A token signs one in to HTTP, MCP and the command line.
agents:
  juno:
    owner: lead
    domains: [research, browser] # settles who gets a task that two agents claim
    token: "\${${variableOf("juno")}}"
    # ${name}: ${agent}
  atlas:
    owner: lead
    domains: [infrastructure, deploy]
    token: "\${${variableOf("atlas")}}"
`;
}

/** Adds a fresh token for each member that has none yet, and returns the tokens that the config will see. */
function provideTokens(file: string): Record<Handle, string> {
  const envFile = envFileBeside(file);
  const lookUp = variableLookupFor(file, process.env);
  const saved = readTextFile(envFile) ?? "";
  let lines = saved === "" || saved.endsWith("\n") ? "" : "\n";
  const tokens: Record<Handle, string> = {};
  for (const handle of HANDLES) {
    const known = lookUp(variableOf(handle));
    tokens[handle] = known ?? randomBytes(24).toString("hex");
    if (known === undefined) lines += `${variableOf(handle)}=${tokens[handle]}\n`;
  }
  if (existsSync(envFile)) chmodSync(envFile, 0o600);
  appendFileSync(envFile, lines, { mode: 0o600 });
  return tokens;
}

/** Writes a commented config that runs as it is, with its tokens in a private `.env`. Never overwrites a config. */
export function writeStarter(file: string): { tokens: Record<Handle, string> } {
  if (existsSync(file)) {
    throw new ConfigError(file, [{ line: 1, cause: "a config is already there", cure: "Edit it, or move it away" }]);
  }
  try {
    mkdirSync(dirname(file), { recursive: true });
    // Tokens first, so that a failure never leaves a config that cannot load.
    const tokens = provideTokens(file);
    writeFileSync(file, starterText(), { flag: "wx" });
    return { tokens };
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    const cause = `a starter config cannot be written there (${(error as NodeJS.ErrnoException).code})`;
    throw new ConfigError(file, [{ line: 1, cause, cure: "Choose a folder that you can write to, with --config" }]);
  }
}
