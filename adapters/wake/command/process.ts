import { once } from "node:events";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { endGroup, type ProcessGroup, startGroup } from "../../process-group.ts";
import type { CallResult, Failure } from "../../results.ts";

interface Program {
  /** As the config spells it. */
  readonly name: string;
  readonly file: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly timeoutSeconds: number | undefined;
  readonly stop: AbortSignal;
  /** Where it runs. */
  folder(): string;
}

/** The system is short of processes, memory or files for now. */
const TRANSIENT_ERRORS = new Set(["EAGAIN", "ENOMEM", "EMFILE", "ENFILE"]);
/** Far more than is shown, so that a secret near the end is whole when it is masked. */
const KEPT_CHARACTERS = 16_384;
/** A child of the program can keep its error output open after the program has exited. */
const OUTPUT_ENDS_WITHIN_MS = 200;

/** Reads the error output, and gives a function that returns the end of it. */
function collectErrors(stderr: Socket): () => Promise<string> {
  let kept = "";
  let cut = false;
  stderr.setEncoding("utf8").on("data", (chunk: string) => {
    cut ||= kept.length + chunk.length > KEPT_CHARACTERS;
    kept = (kept + chunk).slice(-KEPT_CHARACTERS);
  });
  const closed = once(stderr.unref(), "close").catch(() => undefined);
  return async () => {
    await Promise.race([closed, sleep(OUTPUT_ENDS_WITHIN_MS)]);
    // The first word may be the second half of a secret, which masking would miss.
    return stripVTControlCharacters(cut ? kept.replace(/^\S{0,4096}/, "") : kept);
  };
}

async function supervise(
  { child, dismissWatchdog }: ProcessGroup,
  program: Program,
): Promise<Pick<Failure, "kind" | "reason"> | undefined> {
  const { name, timeoutSeconds, stop } = program;
  const who = `The wake command ${name}`;
  const late = new AbortController();
  const timer = timeoutSeconds && setTimeout(() => late.abort(), Math.ceil(timeoutSeconds * 1000));
  try {
    const [status, signal] = await once(child, "exit", { signal: AbortSignal.any([stop, late.signal]) });
    if (status === 0) return undefined;
    if (signal) return { kind: "unknown", reason: `${who} was ended by ${signal}.` };
    return { kind: "retry", reason: `${who} exited with status ${status}.` };
  } catch {
    const reason = stop.aborted
      ? `${who} was ended, because Watchbill stopped or another node took over.`
      : `${who} was ended after ${timeoutSeconds} s. Have it return sooner, or raise \`timeoutSeconds\`.`;
    await endGroup(child);
    return { kind: "unknown", reason };
  } finally {
    clearTimeout(timer);
    dismissWatchdog();
  }
}

/** Runs a wake command until it exits, times out or is stopped. Never rejects. */
export async function runWakeProgram(program: Program): Promise<CallResult> {
  const { name, file, args, env } = program;
  if (program.stop.aborted) return { ok: false, kind: "retry", reason: "Watchbill was stopping." };
  let group: ProcessGroup;
  let cwd = tmpdir();
  try {
    cwd = program.folder();
    group = await startGroup(file, args, { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
  } catch (error) {
    const { code = "failed" } = error as NodeJS.ErrnoException;
    const reason = `The wake command ${name} cannot be started in ${cwd} (${code}). Check that both exist, and that it is executable.`;
    return { ok: false, kind: TRANSIENT_ERRORS.has(code) ? "retry" : "permanent", reason };
  }
  const errors = collectErrors(group.child.stderr as Socket);
  const failure = await supervise(group, program);
  return failure ? { ok: false, ...failure, output: await errors() } : { ok: true };
}
