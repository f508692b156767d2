import { joinList } from "../context/formatting.ts";
import { blocksTurn } from "../context/runner-state.ts";
import { isRefusal, refuse } from "../core/refusal.ts";
import { askAgents } from "../rulings/owner-questions.ts";
import { splitId } from "./arguments.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";
import { findNamedIncident } from "./incidents.ts";
import { askWhichIncident } from "./which-one.ts";

/** Many bots have an `/ask`, so only one with an incident's id is ours, unless no other bot can be meant. */
export function parseAsk(text: string, type: "ask", isForUs: boolean): CommandOf<"ask"> | undefined {
  const { id, words } = splitId(text, "I");
  return id === undefined && !isForUs ? undefined : { type, id, question: words };
}

export function askCommand(context: CommandContext, { id: given, question }: CommandOf<"ask">): CommandResult {
  const { ctx, by, source, cause } = context;
  const incident = findNamedIncident(context, given, () => askWhichIncident(context, "/ask <id> your question"));
  if (isRefusal(incident)) return incident;
  const { id, status, climb } = incident;
  if (question === "") return refuse("invalid", `Give the question too, as in /ask ${id} which customer?`);
  if (blocksTurn(ctx, incident)) {
    const why = `${incident.approval?.agent} cannot answer until ${id} has a verdict, so your question was not passed on.`;
    return refuse(
      "conflict",
      `${why} To get your words to it, write /deny ${id} and then the words. It can ask again.`,
    );
  }
  const agents = askAgents(ctx, incident, { by, source }, question, cause);
  if (agents.length === 0) return refuse("conflict", `${id} has no agent to ask, and is unchanged. See /why ${id}.`);
  const state =
    status === "resolved" ? "" : ` ${id} is still open${climb ? ", and pages until it is acknowledged" : ""}.`;
  return { text: [`Your question went to ${joinList(agents)}.${state}`], changed: [id], mustBeRead: true };
}
