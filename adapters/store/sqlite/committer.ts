import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { StoreError, type StoreSetup, type Write } from "../port.ts";

const require = createRequire(import.meta.url);
/** `imports` in package.json names the built file, because a thread cannot load TypeScript. */
const THREAD_FILE = require.resolve("#commit-thread");

/** Commits on a thread of its own, in order, so that a slow disk holds up nothing else. */
export class Committer {
  readonly #thread: Worker;
  /** One for each commit that the thread has yet to answer, oldest first. */
  readonly #waiting: ((failure: string | undefined) => void)[] = [];
  /** Why no more commits can be made. */
  #ended: string | undefined;

  constructor({ location, team }: StoreSetup) {
    const resourceLimits = { maxYoungGenerationSizeMb: 3 };
    this.#thread = new Worker(THREAD_FILE, { workerData: { location, team }, execArgv: [], resourceLimits });
    this.#thread
      .on("message", (failure) => {
        this.#waiting.shift()?.(failure);
        if (this.#waiting.length === 0 && !this.#ended) this.#thread.unref();
      })
      .on("error", (error) => {
        this.#ended = `The store ${location} failed: ${error.message}. Restart Watchbill.`;
        for (const answer of this.#waiting.splice(0)) answer(this.#ended);
      })
      .unref();
  }

  commit(writes: readonly Write[]): Promise<void> {
    if (this.#ended) return Promise.reject(new StoreError(this.#ended));
    this.#thread.ref();
    this.#thread.postMessage(writes);
    return new Promise((resolve, reject) => {
      this.#waiting.push((failure) => (failure === undefined ? resolve() : reject(new StoreError(failure))));
    });
  }

  /** Finishes the commits that were asked for, and ends the thread. */
  async close(): Promise<void> {
    if (this.#ended) return;
    this.#ended = "The store is closed.";
    this.#thread.ref();
    this.#thread.postMessage("close");
    await once(this.#thread, "exit");
  }
}
