import type { ZodObject, ZodType, z } from "zod";
import type { Refusal } from "../../protocols/core/refusal.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Engine } from "../engine/engine.ts";
import type { Allowance } from "./allowance.ts";
import type { MailWatch } from "./mail-watch.ts";

/** What an operation that only looks needs. A store that is read offline can give it. */
export interface Reading {
  readonly engine: Pick<Engine, "config" | "decide" | "read">;
}

/** What a running server gives its operations. */
export interface Serving {
  readonly engine: Engine;
  readonly allowance: Allowance;
  readonly mail: MailWatch;
}

/** A caller that has used up its allowance. */
export interface Limited {
  readonly refused: "limited";
  readonly message: string;
  /** Seconds. */
  readonly retryAfter: number;
}

export interface Operation<Input extends ZodObject = ZodObject, Output extends ZodType = ZodType, Needs = Serving> {
  readonly summary: string;
  readonly who: "member" | "owner";
  readonly input: Input;
  readonly output: Output;
  /** HTTP headers that carry a field of the input, by their names in lower case. */
  readonly headers?: Readonly<Record<string, string>>;
  /** `left` aborts when the caller has gone. Only an operation that can wait is sure to be given it. */
  run(
    needs: Needs,
    caller: Handle,
    input: z.output<Input>,
    left?: AbortSignal,
  ): Promise<z.output<Output> | Refusal | Limited>;
}

export function operation<Input extends ZodObject, Output extends ZodType, Needs = Reading>(
  described: Operation<Input, Output, Needs>,
): Operation<Input, Output, Needs> {
  return described;
}
