import { json as readJson } from "node:stream/consumers";
import { type HookEvent, listenInSession } from "../connect/open-sessions.ts";
import { readConnection } from "../connections/connection-file.ts";

/** Claude Code wakes its model with the error output of a hook that exits 2, as every failed command of ours does. */
async function runHook(file: string): Promise<void> {
  try {
    const line = await listenInSession(file, (await readJson(process.stdin)) as HookEvent);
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
  // The file is read for each call, so that a session outlives a change of token or port.
  if (job === "mcp") return (await import("./mcp-command.ts")).mcpCommand(() => readConnection(file));
  if (job === "wake" && text) return (await import("../connect/wake.ts")).wakeConnectedAgent(file, text);
  throw new Error("This command is only for what `watchbill connect` sets up.");
}
