import assert from "node:assert/strict";
import { type Deployment, tokenOf } from "../../test/process/harness.ts";
import { now } from "./timing.ts";

/** Makes the command's last line on stderr its peak memory, in KB. `maxRSS` would count the process that forked it. */
const TELL_MEMORY = `data:text/javascript,import{readFileSync as read}from"node:fs";process.on("exit",()=>console.error("\\n"+/VmHWM:\\s*(\\d+)/.exec(read("/proc/self/status","utf8"))[1]))`;

export interface Command {
  readonly words: readonly string[];
  /** The member whose token it has. */
  readonly as?: string;
  readonly stdin?: string;
  /** Its exit code, if not 0. */
  readonly exits?: number;
  /** Measures its peak memory, at the cost of a few milliseconds. */
  readonly weigh?: boolean;
}

export interface Finished {
  readonly took: number;
  readonly stdout: string;
  /** In MB, if it was weighed. */
  readonly memory: number;
}

/** Runs the built command to its end, in the site's folder. */
export async function runCommand(
  deployment: Deployment,
  { words, as, stdin = "", exits = 0, weigh }: Command,
): Promise<Finished> {
  const env = as ? { WATCHBILL_URL: deployment.url, WATCHBILL_TOKEN: tokenOf(as) } : {};
  const start = now();
  const run = deployment.spawn([...words], env, weigh ? ["--import", TELL_MEMORY] : []);
  run.feed(stdin);
  const code = await run.exited;
  const took = now() - start;
  assert.equal(code, exits, `\`${words.join(" ")}\` exited with ${code}: ${run.stderr || run.stdout.slice(-500)}`);
  return { took, stdout: run.stdout, memory: Number(run.stderr.trim().split("\n").at(-1)) / 1024 };
}
