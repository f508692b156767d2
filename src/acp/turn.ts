import { randomUUID } from "node:crypto";
import type { AgentSession, ToolRequest, TurnListener } from "../../adapters/acp/port.ts";
import type { Activity } from "../../protocols/runners/reports.ts";
import type { Input } from "../operations/catalogue.ts";
import { describeToolRequest, promptOf, type Turn } from "./prompt.ts";
import type { ServerLink } from "./server-link.ts";

const WAIT_SECONDS = 30;
/** Far more than a message can hold, and less than a request can. */
const MOST_CHARACTERS = 200_000;

export interface TurnServices {
  readonly server: ServerLink;
  /** Aborts when the runner can no longer wait for the server. */
  readonly giveUp: AbortSignal;
  log(line: string): void;
  /** Hides the secrets of the agent's own environment. */
  mask(text: string): string;
}

/** One turn of the agent: it gathers the reply, and passes permission requests to Watchbill. */
export class RunningTurn implements TurnListener {
  readonly number: number;
  readonly #turn: Turn;
  readonly #services: TurnServices;
  readonly #cancel = new AbortController();
  /** What the model has written since its last tool call, and what it wrote earlier that is not yet posted. */
  #text = "";
  readonly #held: string[] = [];
  #parts = 0;
  /** Calls go out in order, so that one verdict answers one request. */
  #queue: Promise<unknown> = Promise.resolve();
  #activity: Activity | undefined;
  #isWaiting = false;
  #wasRefused = false;

  constructor(turn: Turn, services: TurnServices) {
    this.number = turn.number;
    this.#turn = turn;
    this.#services = services;
  }

  cancel(): void {
    this.#cancel.abort();
  }

  /** What the agent has done since this was last called. */
  takeActivity(): Activity | undefined {
    const activity = this.#activity ?? (this.#isWaiting ? "approval" : undefined);
    this.#activity = undefined;
    return activity;
  }

  async run(agent: AgentSession): Promise<Omit<Input<"endTurn">, "process">> {
    const result = await agent.prompt(promptOf(this.#turn), this, this.#cancel.signal);
    await this.#queue;
    const ended = (end: Input<"endTurn">["end"], text: string): Omit<Input<"endTurn">, "process"> => ({
      turn: this.number,
      end,
      text: this.#forServer(text),
      tokens: result.tokens && Math.max(0, Math.round(result.tokens)),
    });
    if (result.end === "failed") return ended("failed", result.cause);
    const reply = [...this.#held, this.#text.trim()].filter(Boolean).join("\n\n");
    if (result.end === "finished") return ended("finished", reply);
    if (this.#cancel.signal.aborted) return ended("cancelled", "");
    return this.#wasRefused ? ended("cut-short", reply) : ended("failed", "The agent cancelled its own turn.");
  }

  onText(text: string): void {
    if (this.#text.length < MOST_CHARACTERS) this.#text += text;
    this.onThought();
  }

  onThought(): void {
    this.#activity ??= "text";
  }

  onTool(begins: boolean): void {
    this.#activity = "tool";
    if (begins) this.#offerText();
  }

  async askPermission(tool: ToolRequest, withdrawn: AbortSignal): Promise<boolean> {
    const { server, log } = this.#services;
    this.#offerText();
    const request = { request: randomUUID(), text: this.#forServer(describeToolRequest(tool)) };
    const isApproved = await this.#enqueue(async () => {
      let answer = await server.call("requestPermission", request, withdrawn);
      if (answer.verdict === "pending") log(`Waiting for approval ${answer.id}.`);
      this.#isWaiting = true;
      while (answer.verdict === "pending")
        answer = await server.call("requestPermission", { ...request, wait: WAIT_SECONDS }, withdrawn);
      log(
        answer.id ? `${answer.id} ${answer.verdict}.` : "Refused a tool call, since no owner could be asked about it.",
      );
      return answer.verdict === "approved";
    });
    this.#isWaiting = false;
    this.#wasRefused ||= !isApproved;
    return isApproved === true;
  }

  #forServer(text: string): string {
    return this.#services.mask(text).slice(0, MOST_CHARACTERS);
  }

  /** A call that fails gives undefined. If the server has dropped this runner, its next report says so. */
  #enqueue<T>(work: () => Promise<T>): Promise<T | undefined> {
    const done = this.#queue.then(work).catch(() => undefined);
    this.#queue = done;
    return done;
  }

  /** Offers the text before a tool call for posting. What is not posted now stays part of the reply. */
  #offerText(): void {
    const { server, giveUp } = this.#services;
    const text = this.#text.trim();
    this.#text = "";
    if (text === "") return;
    const index = this.#held.push(text) - 1;
    void this.#enqueue(async () => {
      const part = { turn: this.number, part: this.#parts + 1, text: this.#forServer(text) };
      if (!(await server.call("postTurnPart", part, giveUp)).posted) return;
      this.#parts++;
      this.#held[index] = "";
    });
  }
}
