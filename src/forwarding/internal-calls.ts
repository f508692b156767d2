import { acknowledgeByLink, describeAcknowledgeLink } from "../auth/acknowledge-link.ts";
import { approveGrant, exchangeToken, saveClient, signOutGrant } from "../auth/oauth-grants.ts";
import { endSession, ownerOfLink, startSession } from "../auth/sign-in-tokens.ts";
import type { Engine } from "../engine/engine.ts";
import { findFile } from "../operations/files.ts";
import { type OperationResult, unavailableResult } from "../operations/perform.ts";

/**
 * What the OAuth, sign-in, acknowledge and file routes ask of the leader. No caller gets these results as they are, so they
 * are not operations. Their inputs and results are plain data.
 */
export const INTERNAL_CALLS = {
  register: saveClient,
  approve: approveGrant,
  exchange: exchangeToken,
  signOut: signOutGrant,
  ownerOfLink,
  startSession,
  endSession,
  describeAcknowledgeLink,
  acknowledgeByLink,
  findFile,
};

type Name = keyof typeof INTERNAL_CALLS;

/** Safe to do twice, so no result is stored. Any other call that a stranger can make must fail with a `Refusal`, which is not stored either. */
export const IDEMPOTENT_CALLS: ReadonlySet<Name> = new Set([
  "register",
  "signOut",
  "ownerOfLink",
  "endSession",
  "describeAcknowledgeLink",
  "findFile",
]);

/** The node that sends one has already checked its input. */
export interface InternalCall {
  readonly internal: Name;
  readonly input: unknown;
}

/** Runs an internal call on whichever node leads. It rejects with `Unavailable` if none can commit. */
export type CallLeader = <N extends Name>(
  internal: N,
  input: Parameters<(typeof INTERNAL_CALLS)[N]>[1],
) => Promise<ReturnType<(typeof INTERNAL_CALLS)[N]>>;

export async function runInternalCall(engine: Engine, { internal, input }: InternalCall): Promise<OperationResult> {
  try {
    return { output: await engine.decide((ctx) => INTERNAL_CALLS[internal](ctx, input as never) ?? null) };
  } catch (error) {
    return unavailableResult(error);
  }
}
