import { type ChildProcess, spawn } from "node:child_process";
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
export async function endGroup(child: ChildProcess, group: number): Promise<void> {
  signalGroup(group, "SIGTERM");
  for (let waited = 0; waited < GRACE_SECONDS * 1000 && signalGroup(group, 0); waited += POLL_MS) await sleep(POLL_MS);
  // Windows has no process groups.
  if (!signalGroup(group, "SIGKILL")) child.kill("SIGKILL");
}

/**
 * Ends the group if Watchbill is killed, so that the next start does not launch a second copy beside it. The watchdog
 * waits for a line on a pipe, which closes when Watchbill dies. Returns a function that sends the line.
 */
export function startWatchdog(group: number): () => void {
  const script = `read -r _ || { kill -s TERM -- "-$1"; sleep ${GRACE_SECONDS}; kill -s KILL -- "-$1"; }`;
  const watchdog = spawn("/bin/sh", ["-c", script, "watchbill-watchdog", String(group)], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  watchdog.on("error", () => undefined).stdin?.on("error", () => undefined);
  return () => void watchdog.stdin?.end("\n");
}
