import { setTimeout as sleep } from "node:timers/promises";
import { SeededRandom } from "../inputs/random.ts";
import { Workload } from "../inputs/workload.ts";

export interface Settings {
  readonly seed: number;
  readonly large: boolean;
  /** A tenth of each size, to try the suite out. */
  readonly quick: boolean;
  /** Of the soak. */
  readonly minutes: number;
  /** A folder for a CPU profile of each server. */
  readonly profile?: string | undefined;
}

/** One run of one suite: its settings, its seeded inputs, and what to stop when it ends. */
export class SuiteRun {
  readonly settings: Settings;
  readonly random: SeededRandom;
  readonly work: Workload;
  readonly rounds: number;
  readonly #cleanups: (() => unknown)[] = [];

  constructor(settings: Settings) {
    this.settings = settings;
    this.random = new SeededRandom(settings.seed);
    this.work = new Workload(this.random);
    this.rounds = settings.quick ? 1 : 5;
  }

  size(usual: number): number {
    return this.settings.quick ? Math.ceil(usual / 10) : usual;
  }

  defer(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  /** Rejects if `running` takes far longer than any suite should. */
  bound<T>(running: Promise<T>, extraMinutes: number): Promise<T> {
    const minutes = extraMinutes + (this.settings.large ? 30 : 5);
    const expiry = sleep(minutes * 60_000).then(() => Promise.reject(new Error(`not done after ${minutes} minutes`)));
    return Promise.race([running, expiry]);
  }

  async close(): Promise<void> {
    // An interrupted suite may still be starting things.
    while (this.#cleanups.length > 0) await this.#cleanups.pop()?.();
  }
}
