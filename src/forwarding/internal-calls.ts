import { approveGrant, exchangeToken, saveClient, signOutGrant } from "../auth/oauth-grants.ts";
import type { Engine } from "../engine/engine.ts";
import type { OperationResult } from "../operations/perform.ts";
import { Unavailable } from "../store/unavailable.ts";

/** Decisions that the server takes for somebody who is no member. Their inputs and results are plain data. */
export const INTERNAL_CALLS = {
  register: saveClient,
  approve: approveGrant,
  exchange: exchangeToken,
  signOut: signOutGrant,
};

type Name = keyof typeof INTERNAL_CALLS;

/** Safe to do twice, so no result is stored for them. Strangers could otherwise fill the store with results. */
export const IDEMPOTENT_CALLS: ReadonlySet<Name> = new Set(["register", "signOut"]);

/** The node that sends one has checked its input, and who asks. */
export interface InternalCall {
  readonly internal: Name;
  readonly input: unknown;
}

/** Runs an errand on whichever node leads. Like `Engine.decide`, it rejects with `Unavailable`. */
export type CallLeader = <N extends Name>(
  internal: N,
  input: Parameters<(typeof INTERNAL_CALLS)[N]>[1],
) => Promise<ReturnType<(typeof INTERNAL_CALLS)[N]>>;

export async function runInternalCall(engine: Engine, { internal, input }: InternalCall): Promise<OperationResult> {
  try {
    return { output: await engine.decide((ctx) => INTERNAL_CALLS[internal](ctx, input as never) ?? null) };
  } catch (error) {
    if (error instanceof Unavailable) return { problem: { status: 503, detail: error.message, retryAfter: 1 } };
    throw error;
  }
}

export function createLeaderCaller(perform: (internal: InternalCall) => Promise<OperationResult>): CallLeader {
  return async (internal, input) => {
    const result = await perform({ internal, input });
    if ("problem" in result) throw new Unavailable(result.problem.detail);
    return result.output as never;
  };
}
