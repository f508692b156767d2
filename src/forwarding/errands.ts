import type { Engine } from "../engine/engine.ts";
import { Unavailable } from "../engine/unavailable.ts";
import { approve, exchange, register, surrender } from "../oauth/grants.ts";
import type { Outcome } from "../operations/perform.ts";

/** Decisions that the server takes for somebody who is no member. Their inputs and results are plain data. */
export const ERRANDS = { register, approve, exchange, surrender };

type Name = keyof typeof ERRANDS;

/** Safe to do twice, so no result is stored for them. Strangers could otherwise fill the store with results. */
export const REPEATABLE: ReadonlySet<Name> = new Set(["register", "surrender"]);

/** The node that sends one has checked its input, and who asks. */
export interface Errand {
  readonly errand: Name;
  readonly input: unknown;
}

/** Runs an errand on whichever node leads. Like `Engine.decide`, it rejects with `Unavailable`. */
export type Delegate = <N extends Name>(
  errand: N,
  input: Parameters<(typeof ERRANDS)[N]>[1],
) => Promise<ReturnType<(typeof ERRANDS)[N]>>;

export async function runErrand(engine: Engine, { errand, input }: Errand): Promise<Outcome> {
  try {
    return { output: await engine.decide((ctx) => ERRANDS[errand](ctx, input as never) ?? null) };
  } catch (error) {
    if (error instanceof Unavailable) return { problem: { status: 503, detail: error.message, retryAfter: 1 } };
    throw error;
  }
}

export function delegateThrough(perform: (errand: Errand) => Promise<Outcome>): Delegate {
  return async (errand, input) => {
    const outcome = await perform({ errand, input });
    if ("problem" in outcome) throw new Unavailable(outcome.problem.detail);
    return outcome.output as never;
  };
}
