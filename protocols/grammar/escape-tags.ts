import { memoized } from "../core/memo.ts";
import { GREETINGS } from "./addressees.ts";
import { capitalsHeadAt, UNBRACKETED } from "./capital-tags.ts";
import { LABELS } from "./field-labels.ts";
import { ANNOUNCEMENT, QUALIFIERS, TAG_OPENING } from "./head.ts";
import { BARE_KEYWORDS, ENGLISH_KEYWORDS, isCapitals } from "./keywords.ts";
import { normalizeText } from "./lines.ts";
import { CLOSE_BRACKET, matchAt, OPEN_BRACKET, UNKNOWN_OPENING } from "./markup.ts";

const MAY_NEED_ESCAPING = new RegExp(`[^ -Z\\\\-~]|${ENGLISH_KEYWORDS}`, "i");
const CONTROLS = /\p{Cc}[\p{Cc} ]*/gu;
const TAG_START = new RegExp(TAG_OPENING, "iy");
const UNKNOWN_START = new RegExp(UNKNOWN_OPENING, "y");
const WITHOUT_BRACKETS = new RegExp(`(?<![a-z0-9‘(])${UNBRACKETED}`, "gi");
const BRACKETS = new RegExp(`(${OPEN_BRACKET})|${CLOSE_BRACKET}`, "g");
const ORDINARY = "the|an?|this|that|of|in|on|no|its|their|your|our|is|was|with|about";
const PLAIN_WORD = `(?!(?:${GREETINGS}|${QUALIFIERS}|or) )[a-z][a-z0-9]{0,30} `;
// A keyword needs no escaping after a word such as "the", or after two ordinary words (one could be a name), because the
// parser reads no statement there. The exception is an announcement such as "here is my".
const BARE = new RegExp(
  `(?:${BARE_KEYWORDS})(?![a-z0-9])(?<!(?:[a-z0-9‘(]|(?:^| )(?:(?:${ORDINARY}) |${PLAIN_WORD}${PLAIN_WORD})(?<!${ANNOUNCEMENT}))(?:${BARE_KEYWORDS}))`,
  "gi",
);
// A keyword followed by a lower-case word is only a noun. SOS is the exception, since 🚨 before it makes it a statement.
const RUNS_ON = new RegExp(`(?<!sos) (?!to|for|from|at|update|report|note|time|${LABELS})[a-z]`, "iy");

/** Turns the brackets of each tag into parentheses, and leaves other brackets alone. */
function withoutTags(text: string): string {
  const opened: boolean[] = [];
  return text.replace(BRACKETS, (bracket: string, opening: string | undefined, at: number) => {
    if (!opening) return opened.pop() ? ")" : bracket;
    opened.push((matchAt(TAG_START, text, at) ?? matchAt(UNKNOWN_START, text, at)) !== null);
    return opened.at(-1) ? "(" : bracket;
  });
}

/**
 * Users' text on one line, such that it never parses as a statement or a near miss inside a line of the referee's:
 * `[DONE: x]` becomes `(DONE: x)`, and a keyword that needs no brackets is put in quotation marks.
 */
export const escapeTags = memoized(500, (text: string): string => {
  if (!MAY_NEED_ESCAPING.test(text)) return text;
  const plain = withoutTags(normalizeText(text).replace(CONTROLS, " ").trim());
  const line = plain.replace(WITHOUT_BRACKETS, (whole: string, _id: string, keyword: string, at: number) => {
    // What follows the text is not known here, and could complete a keyword at its end.
    const head = capitalsHeadAt(plain, at, null) ?? (isCapitals(keyword) && capitalsHeadAt(`${keyword}:`, 0, null));
    return head ? `${whole.slice(0, -keyword.length)}‘${keyword}’` : whole;
  });
  return line.replace(BARE, (keyword: string, at: number) => {
    const next = matchAt(RUNS_ON, line, at + keyword.length)?.[0];
    return next !== undefined && next === next.toLowerCase() ? keyword : `‘${keyword}’`;
  });
});
