import { isRefusal, type Refusal } from "../../protocols/core/refusal.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import { type Handle, memberOf } from "../../protocols/core/team.ts";
import { Unavailable } from "../store/unavailable.ts";
import { type CallApi, OPERATIONS, type Output } from "./catalogue.ts";
import { readInput } from "./input.ts";
import type { Operation, RateLimited, ReadServices, Services } from "./operation.ts";
import { type Problem, WatchbillError } from "./problem.ts";
import type { OperationName } from "./routes.ts";

/** Plain data, like its result, so that one node can pass it to another. `caller` is already authenticated. */
export interface OperationCall<Name extends OperationName = OperationName> {
  readonly operation: Name;
  readonly caller: Handle;
  readonly input: unknown;
}

export type OperationResult = { readonly output: unknown } | { readonly problem: Problem };

/** `cancelled` aborts when the caller has gone, which ends a long poll. */
export type Perform<Name extends OperationName = OperationName> = (
  call: OperationCall<Name>,
  cancelled?: AbortSignal,
) => Promise<OperationResult>;

/** The read-only operations, which can also run on a store that is read offline. */
export type ReadOperationName = {
  [Name in OperationName]: ReadServices extends Parameters<(typeof OPERATIONS)[Name]["run"]>[0] ? Name : never;
}[OperationName];

const STATUS = { invalid: 400, forbidden: 403, "not-found": 404, conflict: 409, stale: 412, "too-large": 413 };

/** A refusal may quote what it was given, cut short, and a token can be pasted in the wrong place. */
function withoutSecrets(message: string, secrets: readonly string[]): string {
  const quotedParts = message.match(/[^\s“”"…]{24,}/g) ?? [];
  const starts = quotedParts.filter((part) => secrets.some((secret) => secret.startsWith(part)));
  return maskSecrets(message, starts.length > 0 ? [...secrets, ...starts] : secrets);
}

function problemOf(refusal: Refusal | RateLimited, secrets: readonly string[]): Problem {
  if (refusal.refused === "limited") return { status: 429, detail: refusal.message, retryAfter: refusal.retryAfter };
  return { status: STATUS[refusal.refused], detail: withoutSecrets(refusal.message, secrets) };
}

/** The one way in: checks who asks and what, then runs the operation. It rejects only on a fault of our own. */
export function perform(services: Services, call: OperationCall, cancelled?: AbortSignal): Promise<OperationResult>;
export function perform(services: ReadServices, call: OperationCall<ReadOperationName>): Promise<OperationResult>;
export async function perform(
  services: ReadServices,
  call: OperationCall,
  cancelled?: AbortSignal,
): Promise<OperationResult> {
  const operation: Operation = OPERATIONS[call.operation];
  const role = memberOf(services.engine.config.team, call.caller)?.role;
  if (role !== "owner" && (role === undefined || operation.who === "owner")) {
    const detail = role
      ? "Only an owner can do that. Ask yours, with an ESCALATE."
      : "You are no longer on the roster.";
    return { problem: { status: 403, detail } };
  }
  const input = readInput(operation.input, call.input);
  try {
    const result = isRefusal(input) ? input : await operation.run(services as Services, call.caller, input, cancelled);
    return isRefusal(result) ? { problem: problemOf(result, services.engine.config.team.secrets) } : { output: result };
  } catch (error) {
    return unavailableResult(error);
  }
}

/** Asks as `caller`, in this process. */
export function createCaller<Names extends OperationName>(caller: Handle, through: Perform<Names>): CallApi<Names> {
  return async (operation, input, signal) => {
    const result = await through({ operation, caller, input }, signal);
    if ("problem" in result) throw new WatchbillError(result.problem);
    return result.output as Output<typeof operation>;
  };
}

/** The result of a call that found the store or the leader unavailable. Any other error is thrown again. */
export function unavailableResult(error: unknown): OperationResult {
  if (error instanceof Unavailable) return { problem: { status: 503, detail: error.message, retryAfter: 1 } };
  throw error;
}
