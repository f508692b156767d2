import { setImmediate as nextTick, setTimeout as sleep } from "node:timers/promises";
// A turn's count of tokens is not yet in the stable protocol.
import {
  type ClientCapabilities,
  type ClientConnection,
  type ClientContext,
  client,
  type NewSessionRequest,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type SessionNotification,
  type StopReason,
} from "@agentclientprotocol/sdk/unstable";
import { runSettingsFor } from "../runtimes/claude-code/deny-rules.ts";
import { describeMode, type Modes, modesOf, setMode } from "./modes.ts";
import type { AgentSession, AgentSetup, StartAgent, TurnEnd, TurnListener } from "./port.ts";
import { type AgentProgram, startProgram } from "./program.ts";
import { TurnEvents } from "./turn.ts";

/** `npx` may first have to download the agent. */
const STARTS_WITHIN_SECONDS = 120;
const CANCELS_WITHIN_MS = 5000;
/** A program's output closes a moment before its exit is reported. */
const EXITS_WITHIN_MS = 500;

const UNFINISHED: Partial<Record<StopReason, string>> = {
  max_tokens: "The model reached its limit of tokens.",
  max_turn_requests: "The turn reached its limit of model calls.",
  refusal: "The model refused to go on.",
};

/** Agents put the real cause in the error's data, under a message such as "Internal error". */
function describeError({ message, data }: RequestError): string {
  const values = typeof data === "object" && data !== null ? Object.values(data) : [data];
  const details = values.filter((each) => typeof each === "string" && !message.includes(each));
  return [message, ...new Set(details)].join(": ");
}

async function openSession(agent: ClientContext, setup: AgentSetup): Promise<NewSessionResponse> {
  const { folder, session, title } = setup;
  // With `notices`, an agent keeps its own warnings out of the reply.
  const clientCapabilities: ClientCapabilities = { session: { notices: {} } };
  const hello = await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities });
  if (hello.protocolVersion !== PROTOCOL_VERSION)
    throw new Error(
      `The agent speaks version ${hello.protocolVersion} of ACP, and Watchbill speaks ${PROTOCOL_VERSION}.`,
    );
  const { loadSession, sessionCapabilities } = hello.agentCapabilities ?? {};
  // Claude Code's adapter reads this, and other agents ignore it.
  const _meta = { claudeCode: { options: { settings: runSettingsFor(setup) } } };
  const place: NewSessionRequest = { cwd: folder, mcpServers: [], ...(setup.privatePaths.length > 0 && { _meta }) };
  const method = sessionCapabilities?.resume ? "session/resume" : loadSession ? "session/load" : undefined;
  if (session !== undefined && method) {
    try {
      return { ...(await agent.request(method, { ...place, sessionId: session })), sessionId: session };
    } catch (error) {
      // The session may be gone, or belong to another program or machine.
      if (!(error instanceof RequestError)) throw error;
    }
  }
  const opened = await agent.request("session/new", place);
  // An agent would spend model calls on a title of its own. It works all the same if this is refused.
  if (sessionCapabilities?.title)
    await agent.request("session/set_title", { sessionId: opened.sessionId, title }).catch(() => undefined);
  return opened;
}

class Session implements AgentSession {
  id = "";
  resumed = false;
  readonly gone: AbortSignal;
  readonly #program: AgentProgram;
  readonly #setup: AgentSetup;
  readonly #connection: ClientConnection;
  #modes: Modes | undefined;
  #turn: TurnEvents | undefined;

  constructor(program: AgentProgram, setup: AgentSetup) {
    this.#program = program;
    this.#setup = setup;
    this.gone = program.gone;
    this.#connection = client({ name: "watchbill" })
      .onNotification("session/update", ({ params }) => this.#receive(params))
      .onRequest("session/request_permission", ({ params, signal }) =>
        this.#turn ? this.#turn.answer(params, signal) : { outcome: { outcome: "cancelled" } },
      )
      .connect(program.stream);
    // A child of the program can keep its output open, and a program can close its output and live on.
    this.gone.addEventListener("abort", () => void sleep(EXITS_WITHIN_MS).then(() => this.#connection.close()));
    void this.#connection.closed.then(() => sleep(EXITS_WITHIN_MS, undefined, { ref: false })).then(program.end);
  }

  get mode(): AgentSession["mode"] {
    return this.#modes && describeMode(this.#modes);
  }

  async open(): Promise<void> {
    const { agent } = this.#connection;
    const opened = await openSession(agent, this.#setup);
    const modes = modesOf(opened);
    await setMode(agent, opened.sessionId, modes, this.#setup.mode);
    this.id = opened.sessionId;
    this.resumed = this.id === this.#setup.session;
    this.#modes = modes;
  }

  async prompt(text: string, listener: TurnListener, cancel: AbortSignal): Promise<TurnEnd> {
    if (cancel.aborted) return { end: "cancelled" };
    const { agent } = this.#connection;
    const ended = new AbortController();
    const onCancel = (): void => {
      agent.notify("session/cancel", { sessionId: this.id }).catch(() => undefined);
      sleep(CANCELS_WITHIN_MS, undefined, { signal: ended.signal }).then(this.#program.end, () => undefined);
    };
    cancel.addEventListener("abort", onCancel, { signal: ended.signal });
    this.#turn = new TurnEvents(listener, AbortSignal.any([cancel, ended.signal]));
    try {
      const { stopReason, usage } = await agent.request("session/prompt", {
        sessionId: this.id,
        prompt: [{ type: "text", text }],
      });
      // The SDK may still be passing on the updates that came just before the answer.
      await nextTick();
      const tokens = usage?.totalTokens;
      const cause = UNFINISHED[stopReason];
      return cause
        ? { end: "failed", cause, tokens }
        : { end: stopReason === "cancelled" ? "cancelled" : "finished", tokens };
    } catch (error) {
      return cancel.aborted ? { end: "cancelled" } : { end: "failed", cause: await this.causeOf(error) };
    } finally {
      this.#turn = undefined;
      ended.abort();
    }
  }

  close(): Promise<void> {
    this.#connection.close();
    return this.#program.end();
  }

  async causeOf(error: unknown): Promise<string> {
    if (error instanceof RequestError) return describeError(error);
    if (!this.#connection.signal.aborted) return (error as Error).message;
    await sleep(EXITS_WITHIN_MS, undefined, { signal: this.gone }).catch(() => undefined);
    await this.#program.end();
    return this.gone.reason;
  }

  #receive({ sessionId, update }: SessionNotification): void {
    if (update.sessionUpdate === "notice")
      return this.#setup.onNotice([update.title, update.description ?? []].flat().join(": "));
    if (sessionId !== this.id) return;
    const mode =
      update.sessionUpdate === "current_mode_update"
        ? update.currentModeId
        : update.sessionUpdate === "config_option_update" && modesOf(update)?.current;
    if (mode && this.#modes && mode !== this.#modes.current) {
      this.#modes.current = mode;
      this.#setup.onNotice(`The permission mode is now ${mode}.`);
    }
    this.#turn?.receive(update);
  }
}

export const startAgent: StartAgent = async (setup) => {
  const session = new Session(await startProgram(setup), setup);
  const opened = new AbortController();
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    void session.close();
  }, STARTS_WITHIN_SECONDS * 1000);
  setup.stop.addEventListener("abort", () => void session.close(), { signal: opened.signal });
  try {
    setup.stop.throwIfAborted();
    await session.open();
    return session;
  } catch (error) {
    const cause = isLate
      ? `${setup.command[0]} gave no answer in ${STARTS_WITHIN_SECONDS} s.`
      : await session.causeOf(error);
    const cure = session.gone.aborted
      ? ` Check that the command speaks ACP on its standard input and output, and that it runs in ${setup.folder}.`
      : "";
    await session.close();
    throw new Error(cause + cure);
  } finally {
    clearTimeout(timer);
    opened.abort();
  }
};
