import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { Jobs } from "./long-text-thread.ts";

const require = createRequire(import.meta.url);
/** `imports` in package.json names the built file, because a thread cannot load TypeScript. */
const THREAD_FILE = require.resolve("#long-text-thread");
/** The thread ends after this long without work, to give back its memory. */
const IDLE_MS = 10_000;

interface TextThread {
  readonly worker: Worker;
  /** One for each call that it has yet to answer, oldest first. */
  readonly waiting: { resolve(result: never): void; reject(error: unknown): void }[];
}

let current: TextThread | undefined;

function startThread(): TextThread {
  const worker = new Worker(THREAD_FILE, { execArgv: [] });
  const thread: TextThread = { worker, waiting: [] };
  const end = (): void => {
    if (current === thread) current = undefined;
    void worker.terminate();
  };
  const idle = setTimeout(() => thread.waiting.length === 0 && end(), IDLE_MS).unref();
  worker
    .on("message", (result) => {
      thread.waiting.shift()?.resolve(result as never);
      if (thread.waiting.length === 0) worker.unref();
      idle.refresh();
    })
    .on("error", (error) => {
      end();
      for (const { reject } of thread.waiting.splice(0)) reject(error);
    });
  return thread;
}

/** Runs a pure function of a very long text on another thread. Such a function cannot be cut into slices. */
export function runOnThread<Name extends keyof Jobs>(
  name: Name,
  ...args: Parameters<Jobs[Name]>
): Promise<ReturnType<Jobs[Name]>> {
  current ??= startThread();
  const { worker, waiting } = current;
  worker.postMessage([name, args]);
  worker.ref();
  return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
}
