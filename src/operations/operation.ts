import type { ZodObject, ZodType, z } from "zod";
import type { Refusal } from "../../protocols/core/refusal.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Engine } from "../engine/engine.ts";
import type { InboxWaiters } from "./inbox-waiters.ts";
import type { RateLimiter } from "./rate-limiter.ts";

/** What a read-only operation needs. A store that is read offline can give it. */
export interface ReadServices {
  readonly engine: Pick<Engine, "config" | "decide" | "read">;
}

/** What a running server gives its operations. */
export interface Services {
  readonly engine: Engine;
  readonly rateLimiter: RateLimiter;
  readonly inboxWaiters: InboxWaiters;
}

/** The refusal for a caller that is past its rate limit. */
export interface RateLimited {
  readonly refused: "limited";
  readonly message: string;
  /** Seconds. */
  readonly retryAfter: number;
}

export interface Operation<Input extends ZodObject = ZodObject, Output extends ZodType = ZodType, Needs = Services> {
  readonly summary: string;
  readonly who: "member" | "owner";
  readonly input: Input;
  readonly output: Output;
  /** HTTP headers that carry a field of the input, by their names in lower case. */
  readonly headers?: Readonly<Record<string, string>>;
  /** `cancelled` aborts when the caller has gone. Only an operation that can wait is sure to be given it. */
  run(
    services: Needs,
    caller: Handle,
    input: z.output<Input>,
    cancelled?: AbortSignal,
  ): Promise<z.output<Output> | Refusal | RateLimited>;
}

export function defineOperation<Input extends ZodObject, Output extends ZodType, Needs = ReadServices>(
  described: Operation<Input, Output, Needs>,
): Operation<Input, Output, Needs> {
  return described;
}
