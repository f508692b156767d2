import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { SuiteRun } from "../harness/suite-run.ts";

/** Runs a file of this folder until the trial ends. It gets a port and `more` as its arguments, and says when it is ready. */
export async function startChild(run: SuiteRun, file: string, port: number, ...more: number[]): Promise<ChildProcess> {
  const child = fork(new URL(file, import.meta.url), [port, ...more].map(String));
  run.defer(() => child.kill("SIGKILL"));
  await once(child, "message", { signal: AbortSignal.timeout(60_000) });
  return child;
}
