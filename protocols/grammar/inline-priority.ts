import type { Statement } from "./statement.ts";
import { normalizeValue } from "./values.ts";

const LABEL = "(?:priority|prio)";
const WORD = "(?:critical|urgent|high(?:est)?|normal|medium|low(?:est)?)";
const LABELLED = `${LABEL}(?: is)? ?[:=]? ?(?:p?[0-5]|${WORD})`;
const LEVEL = `(?:${LABELLED}|p[0-5](?: ${LABEL})?|${WORD}[ -]${LABEL}|urgent)`;
const END = "(?:,? (?:please|pls|thanks))?[.!]?$";
/** After one of these, a level is what the work is about, as in "review the P1" or "lower it to P3". */
const NAMES_A_THING =
  "the|an?|this|that|any|each|every|all|no|not|is|was|are|to|from|for|of|on|in|as|at|than|about|with|and|or|after|before|" +
  "my|our|your|their|open|last|latest|new|next|old|pin|port|phase|page|\\w+['’]s";
const THINGS = "incident|bug|ticket|alert|alarm|issue|outage|post-?mortem|task|queue|backlog|item|sla|and|or|to|vs";

/** Each matches a priority and the punctuation that sets it apart from the title. */
const MARKS = [
  `^${LEVEL}$`,
  String.raw`^[[(]${LEVEL}[\])][ :,—–-]*`,
  `^${LEVEL}(?: ?[:,.!|—–]| -) +`,
  String.raw`(?:[,.;]? ?[[(]${LEVEL}[\])])${END}`,
  `(?:[,;]|[.:|] | ?[—–]| [|-]|(?<=[!?]) ) ?(?:(?:it['’]s|it is|this is|make it) (?:a )?)?${LEVEL}${END}`,
  String.raw`(?<!\b(?:${NAMES_A_THING})) (?:${LABELLED}|p[0-5])${END}`,
  String.raw`^p[0-5] (?!(?:${THINGS})s?\b)(?=\p{L})`,
].map((mark) => new RegExp(mark, "iu"));

/** Splits a one-line handoff into its title and the priority that opens or ends it, which is "" if there is none. */
export function splitPriority(text: string): { title: string; priority: string } {
  for (const mark of MARKS) {
    const found = mark.exec(text)?.[0];
    if (found === undefined) continue;
    const priority = normalizeValue("priority", /\d/.exec(found)?.[0] ?? found);
    return { title: text.replace(mark, "").trim(), priority };
  }
  return { title: text, priority: "" };
}

const SET_APART = new RegExp(
  String.raw`(?:^\W{0,4}|\((?=p\d,)|[|·] ?|[,—–/] |${LABEL}\W{1,3})p([1-5])(?=$|[,)]| [|·/—–-] )`,
  "im",
);

const firstLinesOf = (text: string): string => text.slice(0, 200).split("\n", 2).join("\n");

/** A handoff with no Priority field takes one that stands by itself: among details, as in `(P1, by 17:00)`, or on the next lines. */
export function withPriorityBeside(statement: Statement): Statement {
  const { type, subject, after = "", shown = "", fields } = statement;
  if (type !== "handoff" || fields.priority !== undefined || fields.unreadPriority !== undefined) return statement;
  // A longer quotation is a ticket or a mail, with a priority of its own.
  const quoted = shown.startsWith(">") && !shown.includes("\n") ? firstLinesOf(shown) : "";
  const level = SET_APART.exec(`${subject}\n${firstLinesOf(after)}\n${quoted}`)?.[1];
  return level ? { ...statement, fields: { ...fields, priority: `P${level}` } } : statement;
}
