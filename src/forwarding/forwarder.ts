import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterNode } from "../../adapters/store/port.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { OPERATIONS } from "../operations/catalogue.ts";
import { readInput } from "../operations/input.ts";
import type { Services } from "../operations/operation.ts";
import { type OperationResult, perform } from "../operations/perform.ts";
import type { Problem } from "../operations/problem.ts";
import { ROUTES } from "../operations/routes.ts";
import { withIdempotencyKey } from "./idempotency.ts";
import { IDEMPOTENT_CALLS, INTERNAL_CALLS, runInternalCall } from "./internal-calls.ts";
import {
  type ForwardedCall,
  type ForwardResult,
  type LeaderCall,
  READY_WITHIN_MS,
  sendToLeader,
} from "./peer-client.ts";
import { proxyRequest } from "./proxy.ts";

/** Twice what a takeover needs. */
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
  /** Each ends a try or a pause that a change of leader makes pointless. */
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
    if (
      !("internal" in call ? Object.hasOwn(INTERNAL_CALLS, call.internal) : Object.hasOwn(OPERATIONS, call.operation))
    ) {
      return { problem: { status: 501, detail: "The leader is an older Watchbill, which lacks this. Upgrade it." } };
    }
    const result = await run(
      key ? { ...services, engine: withIdempotencyKey(engine, key) } : services,
      call,
      cancelled,
    );
    return "problem" in result && result.problem.status === 503 ? this.#notReadyResult(call) : result;
  }

  /** Waits for a leader that answers, and gives it the whole request. If that is this node, the request is left unread. */
  async proxy(
    request: IncomingMessage,
    begin: () => ServerResponse,
    cancelled: AbortSignal,
  ): Promise<"ours" | "answered" | Problem> {
    const found = await this.#retryOnLeader(HOLD_MS, cancelled, (leader) => this.#probe(leader));
    if ("problem" in found) return found.problem;
    const leader = this.#services.engine.otherLeader;
    if (!leader) return "ours";
    const answered = await this.#withAbort(cancelled, request.method === "GET", (abort) =>
      proxyRequest(leader, request, begin, abort),
    );
    return answered ? "answered" : { status: 503, detail: "The leader gave no answer. Try again.", retryAfter: 1 };
  }

  /** Why a post through this node would fail now, if it would. */
  async notReadyReason(): Promise<string | undefined> {
    const tried = await this.#probe(this.#services.engine.otherLeader);
    if ("again" in tried) return tried.again;
    return "problem" in tried ? tried.problem.detail : undefined;
  }

  /** Ends the long polls, and holds no more calls. */
  close(): void {
    this.#closed = true;
    this.#unsubscribe();
    for (const abort of this.#polls) abort();
  }

  /** A takeover is worth waiting for. A store that cannot commit is the caller's to know at once. */
  #notReadyResult(call: LeaderCall | undefined): ForwardResult {
    const { storeError } = this.#services.engine;
    // The standby that passed it on may have no trouble of its own, and so may page nobody.
    if (storeError && call) this.#reportUnstored(call);
    return storeError ? { problem: { status: 503, detail: storeError, retryAfter: 1 } } : { again: NO_LEADER };
  }

  #reportUnstored(call: LeaderCall): void {
    if ("operation" in call && call.operation === "post")
      this.#services.engine.reportUnstored(call.caller, (call.input as { text: string }).text);
  }

  #forward(call: LeaderCall, cancelled: AbortSignal | undefined): Promise<OperationResult> {
    const key = isIdempotent(call) ? undefined : randomUUID();
    const asked = canWait(call) ? (call.input as { wait: number }).wait : 0;
    return this.#retryOnLeader(HOLD_MS + asked * 1000, cancelled, (leader, spentMs) => {
      const wait = this.#closed ? 0 : Math.max(0, asked - Math.floor(spentMs / 1000));
      const forwarded = { call: asked > 0 ? { ...call, input: { ...(call.input as object), wait } } : call, key };
      return this.#withAbort(cancelled, wait > 0, (abort) =>
        leader
          ? sendToLeader(leader, forwarded, ANSWER_WITHIN_MS + Math.ceil(wait * 1000), abort)
          : this.performLocally(forwarded, abort),
      );
    });
  }

  /** Tries on whichever node leads, which is this one where `leader` is undefined, until that has an outcome. */
  async #retryOnLeader(
    holdMs: number,
    cancelled: AbortSignal | undefined,
    attempt: (leader: ClusterNode | undefined, spentMs: number) => Promise<ForwardResult>,
  ): Promise<OperationResult> {
    const { engine } = this.#services;
    const began = performance.now();
    for (;;) {
      const last = this.#closed;
      const tried = await attempt(engine.otherLeader, performance.now() - began);
      if (!("again" in tried)) return tried;
      if (last || engine.storeError || cancelled?.aborted || performance.now() - began > holdMs) {
        return { problem: { status: 503, detail: engine.storeError ?? tried.again, retryAfter: 1 } };
      }
      await this.#withAbort(cancelled, false, (signal) => sleep(RETRY_AFTER_MS, undefined, { signal }).catch(() => {}));
    }
  }

  #probe(leader: ClusterNode | undefined): Promise<ForwardResult> {
    return leader ? sendToLeader(leader, undefined, READY_WITHIN_MS) : this.performLocally(undefined);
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
