import { parse as parseWithNames } from "../protocols/grammar/parse.ts";
import type { ParsedMessage } from "../protocols/grammar/statement.ts";

export type {
  Hint,
  Noise,
  ParsedMessage as Reading,
  Statement,
  StatementType,
} from "../protocols/grammar/statement.ts";
export type { AgentView, IncidentView, TaskView } from "../protocols/reports/views.ts";
export { type Client, createClient } from "./client/client.ts";
export type { ClientOptions } from "./client/http-client.ts";
export type { Input, Output } from "./operations/catalogue.ts";
export type { Entry } from "./operations/message-view.ts";
export { WatchbillError } from "./operations/problem.ts";
export type { OperationName } from "./operations/routes.ts";

/** The members that a message may name: handles, or entries such as the `agents` of `client.roster()`. */
export type Roster = readonly (string | { readonly handle: string; readonly aliases?: readonly string[] })[];

/** A function that reads messages as the referee does. It never throws, and takes time in proportion to the text. */
export function createParser(roster: Roster): (text: string) => ParsedMessage {
  const bare = (name: string): string => name.replace(/^@/, "").toLowerCase();
  const names = new Map<string, string>();
  for (const member of roster) {
    const { handle, aliases = [] } = typeof member === "string" ? { handle: member } : member;
    for (const name of [handle, ...aliases]) names.set(bare(name), bare(handle));
  }
  return (text) => parseWithNames(text, names);
}

/** Reads one message. A handoff to somebody who is not on `roster` gives a hint, and no statement. */
export function parse(text: string, roster: Roster = []): ParsedMessage {
  return createParser(roster)(text);
}
