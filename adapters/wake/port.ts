import type { ZodType } from "zod";
import type { Handle } from "../../protocols/core/team.ts";
import type { Attempt, CallResult } from "../results.ts";

/** A wake holds only ids and words that the referee made, never a peer's words. */
interface WakeRequest {
  readonly team: string;
  readonly agent: Handle;
  /** Message, task and incident ids. */
  readonly about: readonly string[];
  readonly urgent: boolean;
  /** One sentence that tells the agent to read its inbox. */
  readonly text: string;
}

export interface WakeSender {
  /** Success means that the wake was sent, not that the agent ran. Never throws or retries. */
  send(wake: WakeRequest, attempt: Attempt): Promise<CallResult>;
}

/** What the config needs to know of a wake method. Importing one must not import a client library. */
export interface WakeMethod<Settings = unknown> {
  /** The config's `wake.type`. */
  readonly type: string;
  /** A strict schema for the method's own keys, which are all but those that every wake has. */
  readonly settings: ZodType<Settings>;
  /** The default budget, and the most that the service allows. */
  readonly perHour: { readonly usual: number; readonly most?: number };
  /** Whether a wake that may have got through can be tried again without starting the agent twice. */
  readonly repeatable: boolean;
  secrets(settings: Settings): string[];
  /** Whether a wake ends only when the turn that it started has ended. */
  waitsForTurn?(settings: Settings): boolean;
  /**
   * `directory` is the config's, where relative paths start. `stopSignal` gives the signal on which a wake that runs a

   * program must end it.
   */
  load(settings: Settings, directory: string, stopSignal: () => AbortSignal): Promise<WakeSender>;
}
