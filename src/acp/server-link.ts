import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { isTemporary } from "../client/wait-for-verdict.ts";
import type { CallApi, Input, Output } from "../operations/catalogue.ts";
import type { WatchbillError } from "../operations/problem.ts";

const RETRY_AFTER_MS = 500;

type RunnerOperation = "claimRunner" | "reportRunner" | "beginTurn" | "postTurnPart" | "requestPermission" | "endTurn";
type Holder = NonNullable<Output<"claimRunner">["holder"]>;

/** Whether the holder ran on this machine, and its process is gone. In a container, this process may have its pid. */
function isDead({ host, pid }: Holder): boolean {
  if (host !== hostname()) return false;
  try {
    return pid === process.pid || !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** One runner's calls to Watchbill. Each is safe to repeat, and is repeated for as long as the server is away. */
export class ServerLink {
  readonly #id = randomUUID();
  readonly #call: CallApi;
  readonly #log: (line: string) => void;
  #isAway = false;

  constructor(call: CallApi, log: (line: string) => void) {
    this.#call = call;
    this.#log = log;
  }

  /** It rejects if the call is refused, or `signal` aborts. */
  call<Name extends RunnerOperation>(
    name: Name,
    input: Omit<Input<Name>, "process">,
    signal: AbortSignal,
  ): Promise<Output<Name>> {
    return this.#repeat(name, { ...input, process: this.#id } as Input<Name>, signal);
  }

  /** Waits for the server, and says whether it knows this token. */
  knowsToken(): Promise<boolean> {
    return this.#repeat("whoami", {}).then(
      () => true,
      (error: WatchbillError) => (error.status === 401 ? false : Promise.reject(error)),
    );
  }

  async #repeat<Name extends RunnerOperation | "whoami">(
    name: Name,
    input: Input<Name>,
    signal?: AbortSignal,
  ): Promise<Output<Name>> {
    for (;;) {
      try {
        const output = await this.#call(name, input, signal);
        if (this.#isAway) this.#log("Watchbill answers again.");
        this.#isAway = false;
        return output;
      } catch (error) {
        if (!isTemporary(error)) throw error;
        const { message, retryAfter = 0 } = error as WatchbillError;
        if (!this.#isAway) this.#log(`${message} Trying again.`);
        this.#isAway = true;
        await sleep(Math.max(RETRY_AFTER_MS, retryAfter * 1000), undefined, { signal });
      }
    }
  }

  /** Becomes the agent's one runner. If another holds that place, it waits to learn whether that one still reports. */
  async claim(signal: AbortSignal): Promise<Output<"claimRunner">> {
    let first: Holder | undefined;
    for (let replaces: string | undefined; ; ) {
      const answer = await this.call("claimRunner", { host: hostname(), pid: process.pid, replaces }, signal);
      const { handle, holder } = answer;
      if (!holder) return answer;
      replaces = isDead(holder) ? holder.id : undefined;
      if (replaces) continue;
      const where = `process ${holder.pid} on ${holder.host}`;
      if (first && first.seenAt !== holder.seenAt)
        throw new Error(
          `${handle} already has a runner: ${where}. Stop that one, or give this agent a token of its own.`,
        );
      if (!first) this.#log(`${handle} had a runner a moment ago: ${where}. Waiting to see whether it still runs.`);
      first = holder;
      await sleep(RETRY_AFTER_MS, undefined, { signal });
    }
  }
}
