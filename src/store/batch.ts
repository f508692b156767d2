import type { StoreReader } from "../../adapters/store/port.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Logger } from "../system/log.ts";
import { runStep } from "./loading.ts";
import { Unavailable } from "./unavailable.ts";

/** The steps that share one commit. */
export class Batch {
  readonly ctx: RuleContext;
  readonly #store: StoreReader;
  readonly #log: Logger;

  /** `store` rejects only with `Unavailable`. */
  constructor(ctx: RuleContext, store: StoreReader, log: Logger) {
    this.ctx = ctx;
    this.#store = store;
    this.#log = log;
  }

  step<T>(work: (ctx: RuleContext) => T): Promise<T> {
    return runStep(this.ctx.records, this.#store, () => work(this.ctx));
  }

  /** A step that nobody waits on. If it throws it is undone and logged, and `fallback` is the step in its place. */
  async tryStep<T>(what: string, work: (ctx: RuleContext) => T, fallback?: () => T): Promise<T | undefined> {
    try {
      return await this.step(work);
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      this.#log.error({ err: error }, `Could not ${what}. This is a bug in Watchbill`);
      return fallback && this.step(fallback);
    }
  }
}
