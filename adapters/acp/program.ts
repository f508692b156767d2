import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import { ndJsonStream, type Stream } from "@agentclientprotocol/sdk/unstable";
import { endGroup, startGroup } from "../process-group.ts";
import { acpPermissionEnv } from "../runtimes/codex/permissions.ts";
import type { AgentSetup } from "./port.ts";

/** Claude Code would try a refused key again for three minutes, and say nothing. The runner has its own retries. */
const DEFAULT_ENV = { CLAUDE_CODE_MAX_RETRIES: "4" };

export interface AgentProgram {
  readonly stream: Stream;
  /** Aborts when the program has exited. Its reason is a sentence that says how. */
  readonly gone: AbortSignal;
  /** Resolves once the program and all that it started have ended. */
  end(): Promise<void>;
}

/** Starts the agent in a process group of its own, which does not outlive this process. */
export async function startProgram(setup: AgentSetup): Promise<AgentProgram> {
  const { command, env, folder } = setup;
  const [name = "", ...args] = command;
  const { child, dismissWatchdog } = await startGroup(name, args, {
    cwd: folder,
    env: { ...DEFAULT_ENV, ...env, ...acpPermissionEnv(setup), ...(env.PWD && { PWD: folder }) },
    stdio: ["pipe", "pipe", "inherit"],
  }).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`${name} cannot be started (${code}). Check that it is installed, and on the PATH.`);
  });
  const gone = new AbortController();
  const exited = once(child, "exit").then(([status, signal]) =>
    gone.abort(signal ? `${name} was ended by ${signal}.` : `${name} exited with status ${status}.`),
  );
  let ended: Promise<void> | undefined;
  const end = (): Promise<void> => {
    ended ??= Promise.all([endGroup(child), exited]).then(dismissWatchdog);
    return ended;
  };
  void exited.then(end);
  const output = Readable.toWeb(child.stdout as Readable) as ReadableStream<Uint8Array>;
  const stream = ndJsonStream(Writable.toWeb(child.stdin as Writable), output);
  return { stream, gone: gone.signal, end };
}
