import { joinList, quote, timeSpan } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Handle } from "../core/team.ts";
import { bold, code, joinText, type Text } from "../core/text.ts";
import { drawBoard } from "../reports/board.ts";
import { explain } from "../reports/explain.ts";
import type { Command, CommandResult } from "./command.ts";
import { ackCommand, resolveCommand, snoozeCommand } from "./incidents.ts";
import { loginCommand } from "./login.ts";
import { pauseCommand, resumeCommand } from "./pause.ts";
import { assignCommand, closeCommandFor, priorityCommand } from "./tasks.ts";

const MOST_REASONS = 20;

interface CommandSpec {
  readonly usage: string;
  readonly does: string;
  run(command: Command): CommandResult;
}

function why({ ctx, by, rest, implied }: Command): CommandResult {
  const id = rest || implied[0];
  const explanation = id
    ? explain(ctx, by, id)
    : refuse("invalid", "Say which task, incident or agent, as in /why T1.");
  if (isRefusal(explanation)) return explanation;
  const lines = explanation.entries
    .slice(-MOST_REASONS)
    .map(({ at, detail }) => [timeSpan(ctx, at), ` · ${detail.replaceAll("\n", " ")}`]);
  return { text: joinText([[bold(explanation.title)], ...lines], "\n") };
}

function whoami({ ctx, by }: Command): CommandResult {
  const agents = [...ctx.team.agents.values()].filter(({ owner }) => owner === by).map(({ handle }) => handle);
  return {
    text: [
      `You are the owner ${by} of team ${quote(ctx.team.name)}${agents.length > 0 ? `, and are paged for ${joinList(agents)}` : ""}.`,
    ],
  };
}

function help(): CommandResult {
  const lines = [...COMMANDS.values()].map(({ usage, does }) => [code(usage), ` ${does}`]);
  return { text: joinText([[bold("Owners' commands"), ", also written with !"], ...lines], "\n") };
}

const COMMANDS = new Map<string, CommandSpec>([
  ["ack", { usage: "/ack I1", does: "stops the paging", run: ackCommand }],
  ["resolve", { usage: "/resolve I1 ruling", does: "ends an incident, and tells the parties", run: resolveCommand }],
  ["snooze", { usage: "/snooze I1 1h", does: "pages again later", run: snoozeCommand }],
  ["assign", { usage: "/assign T1 agent", does: "gives a task to an agent", run: assignCommand }],
  ["priority", { usage: "/priority T1 P2", does: "changes a task's priority", run: priorityCommand }],
  ["done", { usage: "/done T1", does: "closes a task", run: closeCommandFor("done", "/done T1") }],
  ["cancel", { usage: "/cancel T1", does: "withdraws a task", run: closeCommandFor("cancelled", "/cancel T1") }],
  [
    "pause",
    { usage: "/pause", does: "holds wakes, relays and reminders, for all or for a named agent", run: pauseCommand },
  ],
  ["resume", { usage: "/resume", does: "ends a pause", run: resumeCommand }],
  ["board", { usage: "/board", does: "shows what is going on", run: ({ ctx }) => ({ text: drawBoard(ctx) }) }],
  ["why", { usage: "/why T1", does: "shows how something came about", run: why }],
  ["login", { usage: "/login", does: "in a direct message, sends a link to the dashboard", run: loginCommand }],
  ["whoami", { usage: "/whoami", does: "shows who Watchbill takes you for", run: whoami }],
  ["help", { usage: "/help", does: "shows this", run: help }],
]);

/** Chat apps send `/start` when somebody first opens a chat with a bot. */
const SYNONYMS = new Map([
  ["start", "whoami"],
  ["acknowledge", "ack"],
]);

function split(text: string): { spec: CommandSpec | undefined; rest: string } {
  const [match = "", typed = ""] = /^\s*[/!]([a-z]+)(?:\s+|$)/i.exec(text) ?? [];
  const name = typed.toLowerCase();
  return { spec: COMMANDS.get(SYNONYMS.get(name) ?? name), rest: text.slice(match.length).trim() };
}

export function isCommand(text: string): boolean {
  return split(text).spec !== undefined;
}

export function executeCommand(command: Omit<Command, "rest">, text: string): CommandResult {
  if (!command.ctx.team.owners.has(command.by))
    return refuse("forbidden", "Only an owner gives commands. Agents use the bracketed tags.");
  const { spec, rest } = split(text);
  return spec ? spec.run({ ...command, rest }) : refuse("invalid", `${quote(text, 40)} is not a command. See /help.`);
}

/** Carries out a command that came by a button or through the API, and gives the answer. */
export function executeCommandText(ctx: RuleContext, by: Handle, text: string): Text | Refusal {
  const result = executeCommand({ ctx, by, implied: [], cause: { by } }, maskSecrets(text, ctx.team.secrets));
  return isRefusal(result) ? result : result.text;
}
