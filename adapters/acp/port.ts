/** An agent program that speaks the Agent Client Protocol, as the runner needs it. */

export interface AgentSetup {
  readonly command: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  /** The folder that the program starts in, and the session works in. */
  readonly folder: string;
  /** Files and folders with the team's secrets, which the agent should not read. */
  readonly privatePaths: readonly string[];
  /** What to call a new session. */
  readonly title: string;
  /** The permission mode to set. By default it is the agent's mode that asks first, if that is known. */
  readonly mode: string | undefined;
  /** The session to resume. If the agent cannot, a new one is opened. */
  readonly session: string | undefined;
  /** Gives up on starting. */
  readonly stop: AbortSignal;
  /** The program has a warning for its user, or has changed its mode. */
  onNotice(text: string): void;
}

/** A tool call that the agent asks permission for. */
export interface ToolRequest {
  /** The tool's name, or else its kind. */
  readonly tool: string;
  readonly title: string;
  /** Set if it only changes these files. */
  readonly edits: readonly string[] | undefined;
  readonly input: unknown;
}

export interface TurnListener {
  /** A piece of the reply. */
  onText(text: string): void;
  onThought(): void;
  /** A tool call has begun, or has news. */
  onTool(begins: boolean): void;
  /** Whether to allow this one call. `withdrawn` aborts when nothing waits for the answer any more. */
  askPermission(request: ToolRequest, withdrawn: AbortSignal): Promise<boolean>;
}

export type TurnEnd = { readonly tokens?: number | undefined } & (
  | { readonly end: "finished" | "cancelled" }
  | { readonly end: "failed"; readonly cause: string }
);

export interface AgentSession {
  readonly id: string;
  readonly resumed: boolean;
  /** The permission mode in force, and the others on offer. Undefined for an agent that has no modes. */
  readonly mode: { readonly id: string; readonly description: string; readonly others: readonly string[] } | undefined;
  /** Aborts when the program has gone. Its reason is a sentence that says how. */
  readonly gone: AbortSignal;
  /** Runs one turn. Never rejects. A program that ignores `cancel` is ended. */
  prompt(text: string, listener: TurnListener, cancel: AbortSignal): Promise<TurnEnd>;
  /** Ends the program, and all that it started. */
  close(): Promise<void>;
}

/** Starts the program and opens its session. It rejects with an error that names the cause. */
export type StartAgent = (setup: AgentSetup) => Promise<AgentSession>;
