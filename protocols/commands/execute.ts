import { joinList, quote, timeSpan } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { isRefusal, refuse } from "../core/refusal.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Handle } from "../core/team.ts";
import { bold, code, joinText } from "../core/text.ts";
import { drawBoard } from "../reports/board.ts";
import { explain } from "../reports/explain.ts";
import { parseVerdict, verdictCommand } from "./approvals.ts";
import {
  parseAck,
  parseAssign,
  parseClose,
  parsePause,
  parsePriority,
  parseResolve,
  parseSnooze,
} from "./arguments.ts";
import { askCommand, parseAsk } from "./ask.ts";
import { closeCommand } from "./close-tasks.ts";
import { type Command, type CommandContext, type CommandOf, type CommandResult, commandContext } from "./command.ts";
import { coverCommand, parseCover } from "./cover.ts";
import { ackCommand, resolveCommand, snoozeCommand } from "./incidents.ts";
import { loginCommand } from "./login.ts";
import { adviseOnCommand } from "./mistyped.ts";
import { parseTask, taskCommand } from "./new-task.ts";
import { pauseCommand, resumeCommand } from "./pause.ts";
import { parseReopen, reopenCommand } from "./reopen.ts";
import { assignCommand, priorityCommand } from "./tasks.ts";

const MOST_REASONS = 20;

interface CommandSpec<Type extends Command["type"]> {
  /** `usage` and `does` make its line in /help. */
  readonly usage: string;
  readonly does: string;
  /** Reads the text that follows the command's name. Undefined where it is another bot's command of the same name. */
  parse(text: string, type: Type, isForUs: boolean): CommandOf<Type> | undefined;
  run(context: CommandContext, command: CommandOf<Type>): CommandResult;
}

function whyCommand({ ctx, by, implied }: CommandContext, { subject }: CommandOf<"why">): CommandResult {
  const id = subject || implied[0];
  const explanation = id
    ? explain(ctx, by, id)
    : refuse("invalid", "Say which task, incident or agent: put its id or name after /why.");
  if (isRefusal(explanation)) return explanation;
  const lines = explanation.entries
    .slice(-MOST_REASONS)
    .map(({ at, detail }) => [timeSpan(ctx, at), ` · ${detail.replaceAll("\n", " ")}`]);
  return { text: joinText([[bold(explanation.title)], ...lines], "\n") };
}

function whoamiCommand({ ctx, by }: CommandContext): CommandResult {
  const agents = [...ctx.team.agents.values()].filter(({ owner }) => owner === by).map(({ handle }) => handle);
  return {
    text: [
      `You are the owner ${by} of team ${quote(ctx.team.name)}${agents.length > 0 ? `, and are paged for ${joinList(agents)}` : ""}.`,
    ],
  };
}

function helpCommand(): CommandResult {
  const lines = Object.values(COMMANDS).map(({ usage, does }) => [code(usage), ` ${does}`]);
  return { text: joinText([[bold("Owners' commands"), ", also written with !"], ...lines], "\n") };
}

const boardCommand = ({ ctx }: CommandContext): CommandResult => ({ text: drawBoard(ctx) });

const noArguments = <Type>(_text: string, type: Type): { type: Type } => ({ type });

// biome-ignore format: one row for each command
const COMMANDS: { readonly [Type in Command["type"]]: CommandSpec<Type> } = {
  ack: { usage: "/ack I1", does: "stops the paging", parse: parseAck, run: ackCommand },
  resolve: { usage: "/resolve I1 ruling", does: "ends an incident, and tells the parties", parse: parseResolve, run: resolveCommand },
  snooze: { usage: "/snooze I1 1h", does: "pages again later", parse: parseSnooze, run: snoozeCommand },
  reopen: { usage: "/reopen I1", does: "takes back a resolution, or with T1 the closing of a task", parse: parseReopen, run: reopenCommand },
  approve: { usage: "/approve I1", does: "says yes to a request for approval", parse: parseVerdict, run: verdictCommand },
  deny: { usage: "/deny I1 reason", does: "says no to one", parse: parseVerdict, run: verdictCommand },
  ask: { usage: "/ask I1 question", does: "asks an incident's agents, and settles nothing", parse: parseAsk, run: askCommand },
  assign: { usage: "/assign T1 agent", does: "gives a task to an agent", parse: parseAssign, run: assignCommand },
  task: { usage: "/task agent P2 what to do", does: "hands out a new task", parse: parseTask, run: taskCommand },
  priority: { usage: "/priority T1 P2", does: "changes a task's priority", parse: parsePriority, run: priorityCommand },
  done: { usage: "/done T1", does: "closes a task", parse: parseClose, run: closeCommand },
  cancel: { usage: "/cancel T1", does: "withdraws a task", parse: parseClose, run: closeCommand },
  pause: { usage: "/pause", does: "holds wakes, relays and reminders, for all or for a named agent", parse: parsePause, run: pauseCommand },
  resume: { usage: "/resume", does: "ends a pause", parse: parsePause, run: resumeCommand },
  cover: { usage: "/cover owner 7d", does: "sends your pages to a colleague, until then or /cover off", parse: parseCover, run: coverCommand },
  board: { usage: "/board", does: "shows what is going on", parse: noArguments, run: boardCommand },
  why: { usage: "/why T1", does: "shows how something came about", parse: (subject, type) => ({ type, subject }), run: whyCommand },
  login: { usage: "/login", does: "in a direct message, sends a link to the dashboard", parse: noArguments, run: loginCommand },
  whoami: { usage: "/whoami", does: "shows who Watchbill takes you for", parse: noArguments, run: whoamiCommand },
  help: { usage: "/help", does: "shows this", parse: noArguments, run: helpCommand },
};

const specOf = <Type extends Command["type"]>(type: Type): CommandSpec<Type> => COMMANDS[type];

/** Chat apps send `/start` when somebody first opens a chat with a bot. */
const TYPES_BY_NAME = new Map<string, Command["type"]>([
  ["start", "whoami"],
  ["acknowledge", "ack"],
  ...(Object.keys(COMMANDS) as Command["type"][]).map((type) => [type, type] as const),
]);

/** Parses chat text or a button's payload. Undefined for any other text, such as a command for another bot. */
export function parseCommand(text: string, isForUs = false): Command | undefined {
  const [match = "", name = ""] = /^\s*[/!]([a-z]+)[:,.!]?(?:\s+|$)/i.exec(text) ?? [];
  const type = TYPES_BY_NAME.get(name.toLowerCase());
  return type && specOf(type).parse(text.slice(match.length).trim(), type, isForUs);
}

export const isCommand = (text: string): boolean => parseCommand(text) !== undefined;

/** Advice for text that is nearly a command. `isForUs` says that it cannot be meant for another bot. */
export const adviseOnMistyped = (text: string, isForUs: boolean): string | undefined =>
  adviseOnCommand(text, Object.keys(COMMANDS), isForUs);

export function executeCommand(context: CommandContext, command: Command): CommandResult {
  if (!context.ctx.team.owners.has(context.by))
    return refuse("forbidden", "Only an owner gives commands. Agents use the bracketed tags.");
  return specOf(command.type).run(context, command);
}

/** Parses and executes text that must be a command: a button's payload, or a line sent through the API. */
export function executeCommandText(ctx: RuleContext, by: Handle, text: string, pressed = false): CommandResult {
  const masked = maskSecrets(text, ctx.team.secrets);
  const command = parseCommand(masked, true);
  if (!command)
    return refuse("invalid", adviseOnMistyped(masked, true) ?? `${quote(masked, 40)} is not a command. See /help.`);
  return executeCommand({ ...commandContext(ctx, by), pressed }, command);
}
