import { setTimeout as sleep } from "node:timers/promises";
import type { AgentSession, AgentSetup, StartAgent } from "../../adapters/acp/port.ts";
import { joinList } from "../../protocols/context/formatting.ts";
import { backoffMs } from "../../protocols/time/backoff.ts";
import { MINUTE, SECOND } from "../../protocols/time/duration.ts";
import type { Turn } from "./prompt.ts";
import { RunningTurn, type TurnServices } from "./turn.ts";

const WAIT_SECONDS = 30;
/** A program that exits sooner than this, twice in a row, counts as failing. */
const STAYS_UP_MS = MINUTE;
/** How long a runner that is stopping keeps trying to tell Watchbill how its turn ended. */
const STOPS_WITHIN_MS = 8 * SECOND;

export interface RunnerOptions extends Omit<TurnServices, "giveUp"> {
  readonly startAgent: StartAgent;
  /** `handle` is the agent whose token the runner has. */
  setupFor(handle: string): Omit<AgentSetup, "session" | "title" | "stop" | "onNotice">;
}

/** Any of these signals, until `work` ends. `AbortSignal.any` would keep a reference on the long-lived ones for good. */
async function withEither<T>(signals: readonly AbortSignal[], work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const either = new AbortController();
  for (const signal of signals) signal.addEventListener("abort", () => either.abort(), { signal: either.signal });
  if (signals.some(({ aborted }) => aborted)) either.abort();
  return work(either.signal).finally(() => either.abort());
}

function describeStart(handle: string, { resumed, mode }: AgentSession, folder: string): string[] {
  const others = mode?.others.length ? ` --mode also takes ${joinList(mode.others, "or")}.` : "";
  return [
    `${handle} is ready, in ${resumed ? "its earlier" : "a new"} session in ${folder}.`,
    mode
      ? `Permission mode: ${mode.id} (${mode.description}).${others}`
      : "Permission mode: none. The agent's own settings say what it may do without asking.",
  ];
}

/** The agent's program did not start at the runner's first try. */
export class NeverStarted extends Error {}

/** Runs one agent for Watchbill: it keeps the program running, takes its turns, and reports its state. */
export class Runner {
  readonly #options: RunnerOptions;
  readonly #stop = new AbortController();
  readonly #giveUp = new AbortController();
  #agent: AgentSession | undefined;
  #turn: RunningTurn | undefined;
  #startedAt = 0;
  /** How many times in a row the program has failed to start, or has exited soon after. */
  #exits = 0;
  #lastExit = "";
  /** Ends the wait of the report in flight, so that the next one goes at once. */
  #reportNow = (): void => {};

  constructor(options: RunnerOptions) {
    this.#options = options;
  }

  /** Cancels the turn, whose mail stays unread, and has `run` end. */
  stop(): void {
    this.#stop.abort();
    this.#turn?.cancel();
    setTimeout(() => this.#giveUp.abort(), STOPS_WITHIN_MS).unref();
  }

  /** Runs until `stop`. It rejects if the program will not start at all, or if Watchbill refuses this runner. */
  async run(): Promise<void> {
    const { server } = this.#options;
    const { signal } = this.#stop;
    const claim = await server.claim(signal).catch((error) => (signal.aborted ? undefined : Promise.reject(error)));
    if (!claim) return;
    let failure: Error | undefined;
    const onError = (error: Error): void => {
      if (!signal.aborted) failure = error;
      this.stop();
    };
    await Promise.all([
      this.#keepReporting().catch(onError),
      this.#keepRunning(claim.handle, claim.session).catch(onError),
    ]);
    const fault = failure && this.#options.mask(failure.message);
    await server.call("reportRunner", { stopped: true, fault }, AbortSignal.timeout(2 * SECOND)).catch(() => undefined);
    if (failure) throw failure;
  }

  #health(): { running: boolean } | { fault: string } {
    const isUp = this.#agent?.gone.aborted === false;
    if (isUp && performance.now() - this.#startedAt > STAYS_UP_MS) this.#exits = 0;
    return this.#exits > 1 ? { fault: this.#options.mask(this.#lastExit) } : { running: isUp };
  }

  async #keepReporting(): Promise<void> {
    const { server } = this.#options;
    while (!this.#stop.signal.aborted) {
      const early = new AbortController();
      this.#reportNow = () => early.abort();
      const report = { activity: this.#turn?.takeActivity(), ...this.#health(), mode: this.#agent?.mode?.id };
      const { cancel } = await withEither([this.#stop.signal, early.signal], (signal) =>
        server.call("reportRunner", { ...report, wait: WAIT_SECONDS }, signal),
      ).catch((error) => (early.signal.aborted ? { cancel: undefined } : Promise.reject(error)));
      if (cancel === undefined) continue;
      if (cancel === this.#turn?.number) this.#turn.cancel();
      // The server answers at once until that turn has ended.
      await sleep(SECOND / 2);
    }
  }

  async #keepRunning(handle: string, earlier: string | undefined): Promise<void> {
    const { startAgent, setupFor, log } = this.#options;
    const stop = this.#stop.signal;
    const setup = { ...setupFor(handle), title: `${handle} in Watchbill` };
    while (!stop.aborted) {
      const session = this.#agent?.id ?? earlier;
      const agent = await startAgent({ ...setup, session, stop, onNotice: log }).catch((error: Error) => {
        if (!this.#agent) throw new NeverStarted(error.message);
        return error.message;
      });
      if (typeof agent !== "string") {
        this.#agent = agent;
        this.#startedAt = performance.now();
        for (const line of describeStart(handle, agent, setup.folder)) log(line);
        this.#reportNow();
        await this.#takeTurns(agent).finally(() => agent.close());
      }
      if (stop.aborted) return;
      this.#lastExit = typeof agent === "string" ? agent : agent.gone.reason;
      this.#exits++;
      log(`${this.#lastExit} Starting it again.`);
      this.#reportNow();
      await sleep(backoffMs(Math, this.#exits, SECOND / 2, 5 * MINUTE), undefined, { signal: stop });
    }
  }

  /** Takes turns until the program has gone, or the runner stops. */
  async #takeTurns(agent: AgentSession): Promise<void> {
    const signals = [this.#stop.signal, agent.gone];
    const isOver = (): boolean => signals.some(({ aborted }) => aborted);
    while (!isOver()) {
      const { turn } = await withEither(signals, (signal) =>
        this.#options.server.call("beginTurn", { session: agent.id, wait: WAIT_SECONDS }, signal),
      ).catch((error) => (isOver() ? { turn: undefined } : Promise.reject(error)));
      if (turn && !isOver()) await this.#takeTurn(agent, turn);
    }
  }

  async #takeTurn(agent: AgentSession, turn: Turn): Promise<void> {
    const { server, log } = this.#options;
    const giveUp = this.#giveUp.signal;
    log(`Turn ${turn.number} begins, for ${joinList(turn.messages.map(({ id }) => id)) || "Watchbill's answer"}.`);
    this.#turn = new RunningTurn(turn, { ...this.#options, giveUp });
    const result = await this.#turn.run(agent);
    this.#turn = undefined;
    if (result.end === "finished" && this.#exits > 0) {
      this.#exits = 0;
      this.#reportNow();
    }
    const { failure } = await server.call("endTurn", result, giveUp);
    const spent = result.tokens ? `, ${result.tokens} tokens` : "";
    const end = result.end === "cancelled" ? "was cancelled" : failure ? `failed: ${failure}` : "finished";
    log(`Turn ${turn.number} ${end}${spent}`);
  }
}
