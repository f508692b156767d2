import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { OPERATIONS } from "../operations/catalogue.ts";
import { readInput } from "../operations/input.ts";
import type { Services } from "../operations/operation.ts";
import { type OperationResult, perform } from "../operations/perform.ts";
import { ROUTES } from "../operations/routes.ts";
import { Unavailable } from "../store/unavailable.ts";
import { withIdempotencyKey } from "./idempotency.ts";
import { type CallLeader, IDEMPOTENT_CALLS, INTERNAL_CALLS, runInternalCall } from "./internal-calls.ts";
import {
  type ForwardedCall,
  type ForwardResult,
  type LeaderCall,
  READY_WITHIN_MS,
  sendToLeader,
} from "./peer-client.ts";

/** How long a call waits for a leader: twice the time that a takeover needs. */
const TOO_OLD = "The leader is an older Watchbill, which lacks this. Upgrade it.";
const HOLD_MS = 7000;
const ANSWER_WITHIN_MS = 3000;
const RETRY_AFTER_MS = 100;

const NO_LEADER = "No node leads at the moment. Try again.";

const canWait = (call: LeaderCall): boolean => "operation" in call && "wait" in OPERATIONS[call.operation].input.shape;

const run = (services: Services, call: LeaderCall, cancelled?: AbortSignal): Promise<OperationResult> =>
  "internal" in call ? runInternalCall(services.engine, call) : perform(services, call, cancelled);

/** Whether doing it twice is the same as doing it once. */
const isIdempotent = (call: LeaderCall): boolean =>
  canWait(call) || ("internal" in call ? IDEMPOTENT_CALLS.has(call.internal) : ROUTES[call.operation][0] === "GET");

/**
 * The call with each number as its operation reads it, so that `wait` is the time that the leader will wait. Undefined
 * where the operation refuses the input, which JSON may be unable to carry unchanged.
 */
function toForwardable(call: LeaderCall): LeaderCall | undefined {
  if ("internal" in call) return call;
  const input = readInput(OPERATIONS[call.operation].input, call.input);
  if (isRefusal(input)) return undefined;
  const numbers = Object.entries(input).filter(([, value]) => typeof value === "number");
  return { ...call, input: { ...(call.input as object), ...Object.fromEntries(numbers) } };
}

/** Takes each call to whichever node leads, and holds it while none does. */
export class Forwarder {
  readonly #services: Services;
  /** Each aborts one try, or one pause between tries. All are called when the leader changes. */
  readonly #aborts = new Set<() => void>();
  readonly #polls = new Set<() => void>();
  readonly #unsubscribe: () => void;
  #closed = false;

  constructor(services: Services) {
    this.#services = services;
    this.#unsubscribe = services.engine.onLeaderChange(() => {
      for (const abort of this.#aborts) abort();
    });
  }

  async perform(call: LeaderCall, cancelled?: AbortSignal): Promise<OperationResult> {
    const { engine } = this.#services;
    const direct = !engine.shared || (engine.ready && !canWait(call));
    const checked = direct ? undefined : toForwardable(call);
    // Input that is wrong is refused here, by the same code as on the leader.
    const result = await (checked ? this.#forward(checked, cancelled) : run(this.#services, call, cancelled));
    if ("problem" in result && result.problem.status === 503) this.#reportUnstored(call);
    return result;
  }

  /** Performs a call here or not at all, so that no call goes round in a loop. Without a call, says whether it would. */
  async performLocally(forwarded: ForwardedCall | undefined, cancelled?: AbortSignal): Promise<ForwardResult> {
    const services = this.#services;
    const { engine } = services;
    if (!engine.ready) return this.#notReadyResult(forwarded?.call);
    if (!forwarded) return { output: null };
    const { call, key } = forwarded;
    const [table, name] = "internal" in call ? [INTERNAL_CALLS, call.internal] : [OPERATIONS, call.operation];
    if (!Object.hasOwn(table, name)) return { problem: { status: 501, detail: TOO_OLD } };
    const keyed = key ? { ...services, engine: withIdempotencyKey(engine, key) } : services;
    const result = await run(keyed, call, cancelled);
    return "problem" in result && result.problem.status === 503 ? this.#notReadyResult(call) : result;
  }

  /** Runs an internal call on whichever node leads. */
  readonly callLeader: CallLeader = async (internal, input) => {
    const result = await this.perform({ internal, input });
    if ("problem" in result) throw new Unavailable(result.problem.detail);
    return result.output as never;
  };

  /** Why a post through this node would fail now, if it would. */
  async notReadyReason(): Promise<string | undefined> {
    const leader = this.#services.engine.otherLeader;
    const tried = await (leader ? sendToLeader(leader, undefined, READY_WITHIN_MS) : this.performLocally(undefined));
    if ("again" in tried) return tried.again;
    return "problem" in tried ? tried.problem.detail : undefined;
  }

  /** Ends the long polls, and holds no more calls. */
  close(): void {
    this.#closed = true;
    this.#unsubscribe();
    for (const abort of this.#polls) abort();
  }

  /** During a takeover the call is tried again. If the store cannot commit, the caller is told at once. */
  #notReadyResult(call: LeaderCall | undefined): ForwardResult {
    const { storeError } = this.#services.engine;
    // The standby that forwarded the call may still reach the store, and then it pages nobody.
    if (storeError && call) this.#reportUnstored(call);
    return storeError ? { problem: { status: 503, detail: storeError, retryAfter: 1 } } : { again: NO_LEADER };
  }

  #reportUnstored(call: LeaderCall): void {
    if ("operation" in call && call.operation === "post")
      this.#services.engine.reportUnstored(call.caller, (call.input as { text: string }).text);
  }

  /** Tries the call on whichever node leads, which may be this one, until it has a result or has been held too long. */
  async #forward(call: LeaderCall, cancelled: AbortSignal | undefined): Promise<OperationResult> {
    const { engine } = this.#services;
    const key = isIdempotent(call) ? undefined : randomUUID();
    const asked = canWait(call) ? (call.input as { wait: number }).wait : 0;
    const began = performance.now();
    for (;;) {
      const last = this.#closed;
      const leader = engine.otherLeader;
      const wait = last ? 0 : Math.max(0, asked - Math.floor((performance.now() - began) / 1000));
      const forwarded = { call: asked > 0 ? { ...call, input: { ...(call.input as object), wait } } : call, key };
      const tried = await this.#withAbort(cancelled, wait > 0, (abort) =>
        leader
          ? sendToLeader(leader, forwarded, ANSWER_WITHIN_MS + Math.ceil(wait * 1000), abort)
          : this.performLocally(forwarded, abort),
      );
      if (!("again" in tried)) return tried;
      if (last || engine.storeError || cancelled?.aborted || performance.now() - began > HOLD_MS + asked * 1000) {
        return { problem: { status: 503, detail: engine.storeError ?? tried.again, retryAfter: 1 } };
      }
      await this.#withAbort(cancelled, false, (signal) => sleep(RETRY_AFTER_MS, undefined, { signal }).catch(() => {}));
    }
  }

  /** Runs `work` with a signal that aborts when the caller leaves, the leader changes or, for a poll, this node closes. */
  async #withAbort<T>(
    cancelled: AbortSignal | undefined,
    poll: boolean,
    work: (abort: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    this.#aborts.add(abort);
    if (poll) this.#polls.add(abort);
    cancelled?.addEventListener("abort", abort);
    if (cancelled?.aborted) abort();
    try {
      return await work(controller.signal);
    } finally {
      this.#aborts.delete(abort);
      this.#polls.delete(abort);
      cancelled?.removeEventListener("abort", abort);
    }
  }
}
