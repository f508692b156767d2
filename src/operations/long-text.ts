import { createRequire } from "node:module";
import { CallThread } from "../../adapters/call-thread.ts";
import type { Jobs } from "./long-text-thread.ts";

const require = createRequire(import.meta.url);
/** The thread ends after this long without work, to give back its memory. */
const IDLE_MS = 10_000;

let thread: CallThread<[job: keyof Jobs, args: unknown], unknown> | undefined;
let idleTimer: NodeJS.Timeout | undefined;

/** Runs a pure function of a very long text on another thread. Such a function cannot be cut into slices. */
export async function runOnThread<Name extends keyof Jobs>(
  name: Name,
  ...args: Parameters<Jobs[Name]>
): Promise<ReturnType<Jobs[Name]>> {
  if (!thread || thread.hasEnded) thread = new CallThread(require.resolve("#long-text-thread"));
  const result = await thread.call([name, args]);
  idleTimer ??= setTimeout(() => thread?.isIdle && thread.end(), IDLE_MS).unref();
  idleTimer.refresh();
  return result as ReturnType<Jobs[Name]>;
}
