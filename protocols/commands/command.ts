import type { Cause, RuleContext } from "../context/rule-context.ts";
import type { Refusal } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import type { Text } from "../core/text.ts";
import type { Instant } from "../time/instant.ts";

/** One command of an authenticated owner's. */
export interface Command {
  readonly ctx: RuleContext;
  readonly by: Handle;
  /** What follows the command's name. */
  readonly rest: string;
  /** What the message that it replies to was about, which stands in for an id. */
  readonly implied: readonly string[];
  readonly cause: Cause;
  /** When it was written, if it came as a message. */
  readonly writtenAt?: Instant | undefined;
  /** It came by a page's button or link, and so covers only what that page showed. */
  readonly pressed?: boolean | undefined;
  /** The platform, where it came in a direct message. */
  readonly directOn?: string | undefined;
}

/**
 * `changed` lists what the command changed. Without it, the text is all that there is to the answer. With
 * `mustBeRead`, a reaction is not enough of an answer in a chat.
 */
export type CommandResult =
  { readonly text: Text; readonly changed?: readonly string[]; readonly mustBeRead?: boolean } | Refusal;

/** The id of this series that opens the order, or else the only one that it implies, and the words after it. */
export function targetOf({ rest, implied }: Command, series: "T" | "I"): { id: string | undefined; words: string } {
  const [match, letter, number] = /^#?([TI])(\d{1,9})\b(?:\.$|[\s:,]*)/i.exec(rest) ?? [];
  if (match && letter?.toUpperCase() === series)
    return { id: series + Number(number), words: rest.slice(match.length).trim() };
  const candidates = implied.filter((id) => id.startsWith(series));
  return { id: candidates.length === 1 ? candidates[0] : undefined, words: rest };
}
