import { Worker, type WorkerOptions } from "node:worker_threads";

/** A worker thread that answers each message with one message, in order. While it is idle, the process may exit. */
export class CallThread<Request, Answer> {
  readonly #worker: Worker;
  /** One for each call that the thread has yet to answer, oldest first. */
  readonly #waiting: { resolve(answer: Answer): void; reject(error: Error): void }[] = [];
  #failure: Error | undefined;

  /** `file` is a built file, because a thread cannot load TypeScript. `imports` in package.json names each one. */
  constructor(file: string, options: WorkerOptions = {}) {
    this.#worker = new Worker(file, { ...options, execArgv: [] })
      .on("message", (answer) => {
        this.#waiting.shift()?.resolve(answer);
        if (this.isIdle) this.#worker.unref();
      })
      .on("error", (error) => this.#fail(error));
    this.#worker.unref();
  }

  get isIdle(): boolean {
    return this.#waiting.length === 0;
  }

  get hasEnded(): boolean {
    return this.#failure !== undefined;
  }

  /** Rejects if the thread has crashed or was ended. */
  call(request: Request): Promise<Answer> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.#worker.ref();
    this.#worker.postMessage(request);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  async end(): Promise<void> {
    this.#fail(new Error("it was closed"));
    this.#worker.ref();
    await this.#worker.terminate();
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#waiting.splice(0)) reject(error);
  }
}
