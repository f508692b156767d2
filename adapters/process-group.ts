import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

/** The time between SIGTERM and SIGKILL. */
const GRACE_SECONDS = 2;
const POLL_MS = 50;

/** Says whether the group still had a process. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** Ends a child that leads a process group, and all that it started. */
export async function endGroup(child: ChildProcess): Promise<void> {
  const group = child.pid as number;
  signalGroup(group, "SIGTERM");
  for (let waited = 0; waited < GRACE_SECONDS * 1000 && signalGroup(group, 0); waited += POLL_MS) await sleep(POLL_MS);
  // Windows has no process groups.
  if (!signalGroup(group, "SIGKILL")) child.kill("SIGKILL");
}

/** It reads the group's id, and then waits for another line. If Watchbill dies first, the pipe closes without one. */
const WATCHDOG = `read -r group || exit
read -r _ || { kill -s TERM -- "-$group"; sleep ${GRACE_SECONDS}; kill -s KILL -- "-$group"; }`;

export interface ProcessGroup {
  readonly child: ChildProcess;
  /** Call once the group has ended. */
  dismissWatchdog(): void;
}

/**
 * Starts a program in a process group of its own, and rejects if it cannot be started. A watchdog ends the group if
 * Watchbill is killed, so that the next start does not launch a second copy beside it.
 */
export async function startGroup(file: string, args: readonly string[], options: SpawnOptions): Promise<ProcessGroup> {
  // The watchdog starts first, so that the program never runs without one.
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "watchbill-watchdog"], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const { stdin } = watchdog.on("error", () => undefined);
  stdin?.on("error", () => undefined);
  try {
    const child = spawn(file, args, { ...options, detached: true, windowsHide: true });
    if (child.pid !== undefined) stdin?.write(`${child.pid}\n`);
    await once(child, "spawn");
    return { child, dismissWatchdog: () => void stdin?.end("\n") };
  } catch (error) {
    stdin?.end();
    throw error;
  }
}
