import type { Handle } from "../core/team.ts";
import { REFEREE_MARK } from "../core/text.ts";
import { KEYWORDS } from "./keywords.ts";
import { CLOSE_BRACKET, EMOJI, OPEN_BRACKET, SHORTCODE } from "./markup.ts";
import type { Names } from "./statement.ts";

export interface Prefix {
  /** Null where the label names nobody on the roster. */
  readonly handle: Handle | null;
  readonly end: number;
  /** A plain `Atlas:`, which may mean either "to Atlas" or "from Atlas". */
  readonly weak: boolean;
  /** Whom the line is for, as in `[JUNO → ATLAS]`. */
  readonly to?: Handle | undefined;
}

const LEAD = `(?:[ #*_\`${EMOJI}]|${SHORTCODE}){0,12}`;
const MARKS = "[*_`]{0,3}";
const BRACKETED = new RegExp(
  `^${LEAD}${OPEN_BRACKET}([^\\[\\]【】［］:：\\n]{1,60})${CLOSE_BRACKET}(?!\\()${MARKS}(?: ?([:：])(?:[*_\`]{1,3}(?= |$))?)? *`,
);
const BARE = new RegExp(`^(${LEAD})([^\\s:：*\`@[]{1,40}?)${MARKS}[:：](?:[*_\`]{1,3}(?= |$))?(?!//) *`);
const KEYWORD = new RegExp(`^[ *_${EMOJI}]*(?:${KEYWORDS})(?![a-z0-9-])`, "i");
const FIRST_WORD = /[\p{L}\p{N}](?:[\p{L}\p{N}_.-]*[\p{L}\p{N}])?/u;
const AFTER_AN_ARROW = /(?:→|->|=>) ?@?([\w-]+)$/;
const REFEREE = new RegExp(
  `^[-•#*_\` ]{0,12}(?:${REFEREE_MARK}|:anchor:|${OPEN_BRACKET}[*_ ]{0,3}watchbill[*_ ]{0,3}${CLOSE_BRACKET}|watchbill[*_]{0,3}:)`,
  "i",
);

/** Whether a line opens as the referee's own messages do. */
export function isRefereeLine(line: string): boolean {
  return REFEREE.test(line);
}

/** The speaker's label that opens a line: `[JUNO]:`, `**[JUNO]**`, `JUNO:`, `[JUNO (owner)]:` or a stranger's `[BOB]:`. */
export function prefixOf(line: string, names: Names): Prefix | null {
  const bracketed = BRACKETED.exec(line);
  if (bracketed) {
    const label = (bracketed[1] ?? "").toLowerCase();
    if (!names.has(label) && KEYWORD.test(label)) return null;
    const handle = names.get(label) ?? names.get(FIRST_WORD.exec(label)?.[0] ?? "") ?? null;
    const to = names.get(AFTER_AN_ARROW.exec(label)?.[1] ?? "");
    return handle || bracketed[2] ? { handle, end: bracketed[0].length, weak: false, to } : null;
  }
  const bare = line[0] === "[" ? null : BARE.exec(line);
  if (!bare) return null;
  const [whole, lead = "", name = ""] = bare;
  const handle = names.get(name.toLowerCase());
  if (!handle || lead.includes("* ")) return null;
  return { handle, end: whole.length, weak: lead.trim() === "" && name !== name.toUpperCase() };
}
