import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Node } from "../../adapters/store/port.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { OPERATIONS } from "../operations/catalogue.ts";
import { readInput } from "../operations/input.ts";
import type { Serving } from "../operations/operation.ts";
import { type Outcome, perform } from "../operations/perform.ts";
import type { Problem } from "../operations/problem.ts";
import { ROUTES } from "../operations/routes.ts";
import { ERRANDS, REPEATABLE, runErrand } from "./errands.ts";
import { decidingOnce } from "./once.ts";
import { askLeader, type Job, type Passed, READY_WITHIN_MS, type Try } from "./peer.ts";
import { relay } from "./relay.ts";

/** Twice what a takeover needs. */
const HOLD_MS = 7000;
const ANSWER_WITHIN_MS = 3000;
const RETRY_AFTER_MS = 100;

const NO_LEADER = "No node leads at the moment. Try again.";

const canWait = (call: Job): boolean => "operation" in call && "wait" in OPERATIONS[call.operation].input.shape;

const run = (serving: Serving, call: Job, left?: AbortSignal): Promise<Outcome> =>
  "errand" in call ? runErrand(serving.engine, call) : perform(serving, call, left);

/** Whether doing it twice is the same as doing it once. */
const isRepeatable = (call: Job): boolean =>
  canWait(call) || ("errand" in call ? REPEATABLE.has(call.errand) : ROUTES[call.operation][0] === "GET");

/**
 * The call with each number as its operation reads it, so that `wait` is the time that the leader will wait. Undefined
 * where the operation refuses the input, which JSON may be unable to carry unchanged.
 */
function forwardable(call: Job): Job | undefined {
  if ("errand" in call) return call;
  const input = readInput(OPERATIONS[call.operation].input, call.input);
  if (isRefusal(input)) return undefined;
  const numbers = Object.entries(input).filter(([, value]) => typeof value === "number");
  return { ...call, input: { ...(call.input as object), ...Object.fromEntries(numbers) } };
}

/** Takes each call to whichever node leads, and holds it while none does. */
export class Forwarder {
  readonly #serving: Serving;
  /** Each ends a try or a pause that a change of leader makes pointless. */
  readonly #cuts = new Set<() => void>();
  readonly #polls = new Set<() => void>();
  readonly #unsubscribe: () => void;
  #closed = false;

  constructor(serving: Serving) {
    this.#serving = serving;
    this.#unsubscribe = serving.engine.onLeaderChange(() => {
      for (const cut of this.#cuts) cut();
    });
  }

  async perform(call: Job, left?: AbortSignal): Promise<Outcome> {
    const { engine } = this.#serving;
    const direct = !engine.shared || (engine.ready && !canWait(call));
    const checked = direct ? undefined : forwardable(call);
    // Input that is wrong is refused here, by the same code as on the leader.
    const outcome = await (checked ? this.#pursue(checked, left) : run(this.#serving, call, left));
    if ("problem" in outcome && outcome.problem.status === 503) this.#noteUnstored(call);
    return outcome;
  }

  /** Performs a call here or not at all, so that no call goes round in a loop. Without a call, says whether it would. */
  async take(passed: Passed | undefined, left?: AbortSignal): Promise<Try> {
    const serving = this.#serving;
    const { engine } = serving;
    if (!engine.ready) return this.#unready(passed?.call);
    if (!passed) return { output: null };
    const { call, key } = passed;
    if (!("errand" in call ? Object.hasOwn(ERRANDS, call.errand) : Object.hasOwn(OPERATIONS, call.operation))) {
      return { problem: { status: 501, detail: "The leader is an older Watchbill, which lacks this. Upgrade it." } };
    }
    const outcome = await run(key ? { ...serving, engine: decidingOnce(engine, key) } : serving, call, left);
    return "problem" in outcome && outcome.problem.status === 503 ? this.#unready(call) : outcome;
  }

  /** Waits for a leader that answers, and gives it the whole request. If that is this node, the request is left unread. */
  async relay(
    request: IncomingMessage,
    begin: () => ServerResponse,
    left: AbortSignal,
  ): Promise<"ours" | "answered" | Problem> {
    const found = await this.#persist(HOLD_MS, left, (leader) => this.#probe(leader));
    if ("problem" in found) return found.problem;
    const leader = this.#serving.engine.otherLeader;
    if (!leader) return "ours";
    const answered = await this.#cuttable(left, request.method === "GET", (cut) => relay(leader, request, begin, cut));
    return answered ? "answered" : { status: 503, detail: "The leader gave no answer. Try again.", retryAfter: 1 };
  }

  /** Why a post through this node would fail now, if it would. */
  async obstacle(): Promise<string | undefined> {
    const tried = await this.#probe(this.#serving.engine.otherLeader);
    if ("again" in tried) return tried.again;
    return "problem" in tried ? tried.problem.detail : undefined;
  }

  /** Ends the long polls, and holds no more calls. */
  close(): void {
    this.#closed = true;
    this.#unsubscribe();
    for (const cut of this.#polls) cut();
  }

  /** A takeover is worth waiting for. A store that cannot commit is the caller's to know at once. */
  #unready(call: Job | undefined): Try {
    const { trouble } = this.#serving.engine;
    // The standby that passed it on may have no trouble of its own, and so may page nobody.
    if (trouble && call) this.#noteUnstored(call);
    return trouble ? { problem: { status: 503, detail: trouble, retryAfter: 1 } } : { again: NO_LEADER };
  }

  #noteUnstored(call: Job): void {
    if ("operation" in call && call.operation === "post")
      this.#serving.engine.noteUnstored(call.caller, (call.input as { text: string }).text);
  }

  #pursue(call: Job, left: AbortSignal | undefined): Promise<Outcome> {
    const key = isRepeatable(call) ? undefined : randomUUID();
    const asked = canWait(call) ? (call.input as { wait: number }).wait : 0;
    return this.#persist(HOLD_MS + asked * 1000, left, (leader, spentMs) => {
      const wait = this.#closed ? 0 : Math.max(0, asked - Math.floor(spentMs / 1000));
      const passed = { call: asked > 0 ? { ...call, input: { ...(call.input as object), wait } } : call, key };
      return this.#cuttable(left, wait > 0, (cut) =>
        leader ? askLeader(leader, passed, ANSWER_WITHIN_MS + Math.ceil(wait * 1000), cut) : this.take(passed, cut),
      );
    });
  }

  /** Tries on whichever node leads, which is this one where `leader` is undefined, until that has an outcome. */
  async #persist(
    holdMs: number,
    left: AbortSignal | undefined,
    attempt: (leader: Node | undefined, spentMs: number) => Promise<Try>,
  ): Promise<Outcome> {
    const { engine } = this.#serving;
    const began = performance.now();
    for (;;) {
      const last = this.#closed;
      const tried = await attempt(engine.otherLeader, performance.now() - began);
      if (!("again" in tried)) return tried;
      if (last || engine.trouble || left?.aborted || performance.now() - began > holdMs) {
        return { problem: { status: 503, detail: engine.trouble ?? tried.again, retryAfter: 1 } };
      }
      await this.#cuttable(left, false, (signal) => sleep(RETRY_AFTER_MS, undefined, { signal }).catch(() => {}));
    }
  }

  #probe(leader: Node | undefined): Promise<Try> {
    return leader ? askLeader(leader, undefined, READY_WITHIN_MS) : this.take(undefined);
  }

  /** Runs `work` with a signal that aborts when the caller leaves, the leader changes or, for a poll, this node closes. */
  async #cuttable<T>(left: AbortSignal | undefined, poll: boolean, work: (cut: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const cut = (): void => controller.abort();
    this.#cuts.add(cut);
    if (poll) this.#polls.add(cut);
    left?.addEventListener("abort", cut);
    if (left?.aborted) cut();
    try {
      return await work(controller.signal);
    } finally {
      this.#cuts.delete(cut);
      this.#polls.delete(cut);
      left?.removeEventListener("abort", cut);
    }
  }
}
