import { existsSync, realpathSync } from "node:fs";
import { json as readJson } from "node:stream/consumers";
import type { OpenSession, Runtime } from "../../adapters/runtimes/port.ts";
import { type HookEvent, listenInSession } from "../connect/open-sessions.ts";
import { runtimeNamed } from "../connect/target.ts";
import { isAgentsPlace } from "../connect/work-folder.ts";
import { briefFileNotice, readConnection } from "../connections/connection-file.ts";

/** Whether the session that started this helper is the agent's. */
function isAgentsSession(file: string, place = "."): boolean {
  const connection = readConnection(file);
  return runtimeNamed(connection.runtime).hasOwnFolders ?? isAgentsPlace(file, connection, place);
}

const sessionIn = (file: string, place = "."): OpenSession => ({
  ...readConnection(file),
  place: realpathSync(place),
  env: process.env,
});

const runtimeOf = (file: string): Promise<Runtime> => runtimeNamed(readConnection(file).runtime).load();

/** A session that reads what peers write must not be able to read the team's secrets. */
const explainRefusal = (cure: string | undefined): string | undefined =>
  cure &&
  `This session cannot use Watchbill, because the rules that deny reading the team's secrets are not in force in it. Tell your user the cure: ${cure}`;

async function runMcpServer(file: string): Promise<void> {
  const { mcpCommand, serveNoTools } = await import("./mcp-command.ts");
  if (!isAgentsSession(file)) return serveNoTools();
  const { refuseSession, callCheck } = await runtimeOf(file);
  const refusal = explainRefusal(refuseSession?.(sessionIn(file)));
  if (refusal) return serveNoTools(refusal);
  // The file is read for each call, so that a session outlives a change of token or port.
  mcpCommand(() => readConnection(file), {
    notice: briefFileNotice(readConnection(file)),
    capability: callCheck?.capability,
    refuse: (meta) => explainRefusal(callCheck?.refuse(sessionIn(file), meta)),
  });
}

/** Claude Code wakes its model with the error output of a hook that exits 2, as every failed command of ours does. */
async function runHook(file: string): Promise<void> {
  try {
    const event = (await readJson(process.stdin)) as HookEvent;
    const place = process.env.CLAUDE_PROJECT_DIR;
    if (!existsSync(file) || !isAgentsSession(file, place)) return;
    if ((await runtimeOf(file)).refuseSession?.(sessionIn(file, place))) return;
    const line = await listenInSession(file, event);
    if (line === undefined) return;
    process.stderr.write(`${line}\n`);
    process.exitCode = 2;
  } catch (error) {
    process.stderr.write(`watchbill: ${(error as Error).message}\n`);
    process.exitCode = 1;
  }
}

/** The helpers that act as a connected agent. `file` is its connection, which holds its token. */
export async function connectedCommand(job: string, file: string): Promise<void> {
  const text = process.env.WATCHBILL_TEXT;
  if (job === "hook") return runHook(file);
  if (job === "mcp") return runMcpServer(file);
  if (job === "wake" && text) return (await import("../connect/wake.ts")).wakeConnectedAgent(file, text);
  throw new Error("This command is only for what `watchbill connect` sets up.");
}
