import { isAbsolute, relative, sep } from "node:path";
import type { Handle, Team } from "../../protocols/core/team.ts";
import type { ChatSetup } from "../chat/port.ts";
import type { Finding } from "../results.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Whether the path is the folder, or is below it. */
export function isInside(path: string, folder: string): boolean {
  const rest = relative(folder, path);
  return rest.split(sep)[0] !== ".." && !isAbsolute(rest);
}

/** One agent of one team, as a runtime is set up for it. */
export interface ConnectTarget {
  /** For the MCP server, the skill and the hooks. No other team or agent has it. Only `a-z`, digits and dashes. */
  readonly name: string;
  readonly agent: Handle;
  /** With the agent in it, even if it is not yet saved. */
  readonly team: Team;
  /** The configured chat platforms, by name. */
  readonly chats: ReadonlyMap<string, ChatSetup>;
  /** The absolute path of the folder that the agent works in. */
  readonly folder: string;
  /** The absolute path of the runtime's program. */
  readonly program: string;
  /** The user's environment. Find the home folder here, and nowhere else. */
  readonly env: Environment;
  /** Files and folders with the team's secrets, which the agent should not read. */
  readonly privatePaths: readonly string[];
  /** What the last `connect` of this agent gave as `saved`. */
  readonly saved: unknown;
  /**
   * The program and arguments of a helper that acts as the agent: an MCP server on stdio, a hook of an open session, or
   * a wake command. They hold no token, since the helper reads it from a private file.
   */
  helper(job: "mcp" | "hook" | "wake"): string[];
  /** Has git ignore a file, if it is in a repository. Throws if git tracks it. */
  keepOutOfGit(file: string): Change[];
  /** Runs the runtime's program in `folder`, and gives its output. If that fails, it rejects with one line. */
  run(args: readonly string[], input?: string): Promise<string>;
}

/** One thing that `connect` shows, and then does. */
export interface Change {
  /** An imperative line that names the file or the command. It holds no secret. */
  readonly description: string;
  apply(): void | Promise<void>;
}

export interface RuntimePlan {
  /** Only what is not yet in place, so that a second run has none. */
  readonly changes: readonly Change[];
  /** The agent's `wake` in the config. A secret in it is a `${NAME}` of `secrets`. Absent to leave it as it is. */
  readonly wake?: Readonly<Record<string, unknown>> | undefined;
  /** Variables for the `.env` beside the config. */
  readonly secrets?: Readonly<Record<string, string>> | undefined;
  /** Where the brief goes: a SKILL.md that the runtime finds, or another file. The caller writes, renews and removes it. */
  readonly briefFile: string;
  /** Plain data to keep in a private file until the next run, such as the settings that `--remove` must put back. */
  readonly saved?: unknown;
  /** Variables to keep in that file too, and to add to the environment of `runTurn`. */
  readonly turnEnv?: Environment | undefined;
  /** What the user should know once it is set up. */
  readonly notes?: readonly string[] | undefined;
}

/** What a runtime needs to run one turn with nobody present. */
export interface TurnRequest extends Pick<ConnectTarget, "name" | "folder" | "program" | "env" | "privatePaths"> {
  /** Folders inside `folder` that belong to other agents. */
  readonly innerFolders: readonly string[];
  readonly briefFile: string;
  /** The referee's sentence. It never holds a peer's words. */
  readonly prompt: string;
}

/** A session can wait for a person, or be in a long tool call. After this long, an unattended run takes the messages. */
export const SESSION_ANSWERS_WITHIN_MS = 5 * 60_000;

/** The failure of a turn whose model ran. */
export const NO_TOOL_USED = "ended its turn without using Watchbill's tools";

export interface TurnResult {
  /** Absent only if the model ran, and used one of Watchbill's tools. It may hold a secret. */
  readonly failure?: string | undefined;
  /** Read and written, together. */
  readonly tokens?: number | undefined;
}

/** A session that has started one of an agent's helpers. */
export interface OpenSession extends Pick<ConnectTarget, "name" | "agent" | "folder" | "env" | "privatePaths"> {
  /** Where it started: `folder`, or a folder below it. */
  readonly place: string;
}

/** For a runtime that says with each tool call which rules are in force. */
export interface CallCheck {
  /** The experimental MCP capability that asks it to. */
  readonly capability: string;
  /** As `refuseSession`, from the call's `_meta`. */
  refuse(session: OpenSession, meta: Readonly<Record<string, unknown>>): string | undefined;
}

/** Sets one kind of agent program up. Planning changes nothing. Each method throws one line with a cause and a cure. */
export interface Runtime {
  plan(target: ConnectTarget): Promise<RuntimePlan>;
  /** What undoes the plan's `changes`, leaving out what is already undone. */
  planRemoval(target: ConnectTarget): Promise<readonly Change[]>;
  /** Checks for `doctor` that cost no model call, such as whether a gateway runs. */
  check?(target: ConnectTarget): Promise<Finding[]>;
  /** Gives the cure if the session lacks the rules that deny the team's secrets. It then gets no tools or mail. */
  refuseSession?(session: OpenSession): string | undefined;
  readonly callCheck?: CallCheck;
  /** For a runtime whose wake is the `wake` helper. */
  runTurn?(request: TurnRequest): Promise<TurnResult>;
  /**
   * For a runtime whose open sessions are reached without the `hook` helper. It waits until the session's model uses a
   * tool of Watchbill's or fails. Gives undefined if no session is open, or none answers.
   */
  wakeSession?(request: TurnRequest): Promise<TurnResult | undefined>;
}

/** What the command line needs to know of a runtime before it loads it. */
export interface RuntimeKind {
  /** As in `watchbill connect NAME`. */
  readonly name: string;
  readonly title: string;
  /** Its command, which is looked up on the path. */
  readonly program: string;
  /** Set if it chooses its agents' folders itself, so that `folder` is only where its commands run. */
  readonly hasOwnFolders?: true;
  /** How to install it. */
  readonly install: string;
  /** What to try when the test handoff fails. */
  readonly cure: string;
  load(): Promise<Runtime>;
}
