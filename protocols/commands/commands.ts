import type { Desk } from "../desk.ts";
import { explain } from "../explain.ts";
import { drawBoard } from "../mirror/board.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { mask } from "../secrets.ts";
import type { Handle } from "../team.ts";
import { bold, code, joined, type Text } from "../text.ts";
import { listed, quoted, when } from "../words.ts";
import { ack, resolve, snoozeFor } from "./incidents.ts";
import { login } from "./login.ts";
import type { Order, Outcome } from "./order.ts";
import { pause, resumeWork } from "./pause.ts";
import { assign, closeAs, prioritise } from "./tasks.ts";

const MOST_REASONS = 20;

interface Command {
  readonly usage: string;
  readonly does: string;
  run(order: Order): Outcome;
}

function why({ desk, by, rest, implied }: Order): Outcome {
  const id = rest || implied[0];
  const story = id ? explain(desk, by, id) : refuse("invalid", "Say which task, incident or agent, as in /why T1.");
  if (isRefusal(story)) return story;
  const lines = story.entries
    .slice(-MOST_REASONS)
    .map(({ at, detail }) => [when(desk, at), ` · ${detail.replaceAll("\n", " ")}`]);
  return { text: joined([[bold(story.title)], ...lines], "\n") };
}

function whoami({ desk, by }: Order): Outcome {
  const agents = [...desk.team.agents.values()].filter(({ owner }) => owner === by).map(({ handle }) => handle);
  return {
    text: [
      `You are the owner ${by} of team ${quoted(desk.team.name)}${agents.length > 0 ? `, and are paged for ${listed(agents)}` : ""}.`,
    ],
  };
}

function help(): Outcome {
  const lines = [...COMMANDS.values()].map(({ usage, does }) => [code(usage), ` ${does}`]);
  return { text: joined([[bold("Owners' commands"), ", also written with !"], ...lines], "\n") };
}

const COMMANDS = new Map<string, Command>([
  ["ack", { usage: "/ack I1", does: "stops the paging", run: ack }],
  ["resolve", { usage: "/resolve I1 ruling", does: "ends an incident, and tells the parties", run: resolve }],
  ["snooze", { usage: "/snooze I1 1h", does: "pages again later", run: snoozeFor }],
  ["assign", { usage: "/assign T1 agent", does: "gives a task to an agent", run: assign }],
  ["priority", { usage: "/priority T1 P2", does: "changes a task's priority", run: prioritise }],
  ["done", { usage: "/done T1", does: "closes a task", run: closeAs("done", "/done T1") }],
  ["cancel", { usage: "/cancel T1", does: "withdraws a task", run: closeAs("cancelled", "/cancel T1") }],
  ["pause", { usage: "/pause", does: "holds wakes, relays and reminders, for all or for a named agent", run: pause }],
  ["resume", { usage: "/resume", does: "ends a pause", run: resumeWork }],
  ["board", { usage: "/board", does: "shows what is going on", run: ({ desk }) => ({ text: drawBoard(desk) }) }],
  ["why", { usage: "/why T1", does: "shows how something came about", run: why }],
  ["login", { usage: "/login", does: "in a direct message, sends a link to the dashboard", run: login }],
  ["whoami", { usage: "/whoami", does: "shows who Watchbill takes you for", run: whoami }],
  ["help", { usage: "/help", does: "shows this", run: help }],
]);

/** Chat apps send `/start` when somebody first opens a chat with a bot. */
const SYNONYMS = new Map([
  ["start", "whoami"],
  ["acknowledge", "ack"],
]);

function split(text: string): { command: Command | undefined; rest: string } {
  const [match = "", typed = ""] = /^\s*[/!]([a-z]+)(?:\s+|$)/i.exec(text) ?? [];
  const name = typed.toLowerCase();
  return { command: COMMANDS.get(SYNONYMS.get(name) ?? name), rest: text.slice(match.length).trim() };
}

export function isCommand(text: string): boolean {
  return split(text).command !== undefined;
}

export function carryOut(order: Omit<Order, "rest">, text: string): Outcome {
  if (!order.desk.team.owners.has(order.by))
    return refuse("forbidden", "Only an owner gives commands. Agents use the bracketed tags.");
  const { command, rest } = split(text);
  return command
    ? command.run({ ...order, rest })
    : refuse("invalid", `${quoted(text, 40)} is not a command. See /help.`);
}

/** Carries out a command that came by a button or through the API, and gives the answer. */
export function obey(desk: Desk, by: Handle, text: string): Text | Refusal {
  const outcome = carryOut({ desk, by, implied: [], cause: { by } }, mask(text, desk.team.secrets));
  return isRefusal(outcome) ? outcome : outcome.text;
}
