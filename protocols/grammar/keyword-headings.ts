import { parseOpeningNames } from "./addressees.ts";
import { misplacedTagHint, uncertainTagHint } from "./hints.ts";
import { keywordOf } from "./keywords.ts";
import type { Line } from "./lines.ts";
import { BULLET, matchAt, skipDecoration } from "./markup.ts";
import type { Hint, Names, Statement } from "./statement.ts";
import { isNegation } from "./values.ts";

/* A team may head each message with a word such as `claimed` or `done:`. Its agents must learn that nothing is recorded. */

const KEYWORDS = "claim(?:ed|ing)?|handling|done|finished|completed?|blocked|hand-?off|release";
/** The keyword alone on its line, or before a mark that no sentence would have there. */
const HEADING = new RegExp(
  `(${KEYWORDS})[*_]{0,3}(?:(?: \\([^()]{1,60}\\))?:?$|(?::[*_]{0,3} | [·|] | (?=#\\d))(.+))`,
  "iy",
);
/** A few words for some work, and then its state, as in `Server telemetry DONE: …`. */
const AFTER_A_TITLE =
  /(?!.{0,40}\b(?:[Ss]tep|[Pp]hase|[Pp]art|[Ss]tage|[Nn]ot|is|are|when|of)\b)(?:[\w.+/-]{1,30} ){1,4}\*{0,2}(DONE|BLOCKED)\*{0,2}(?: \(\w+\))?: (.+)/y;
/** With such a line further down, the first is only one part of a report. */
const OTHER_PART = /^\W{0,4}(?:doing|in progress|working on|current|next|to-?do|remaining|blocked|blockers?)\W{0,3}:/i;
/** A word in brackets before other words. A log has such a word before each of its lines, or a unit's name after it. */
const BRACKETED_WORD = /\[([A-Z][A-Z _-]{1,18}[A-Z])\][*_]{0,3}:? (?!Failed to |\d{2}[:\d])\S/y;
const LONGEST_READ = 300;

/** A hint, if a message opens with a keyword as its heading, and none of its `statements` comes from that. */
export function keywordHeadingIn(lines: readonly Line[], statements: readonly Statement[], names: Names): Hint | null {
  if (statements.some(({ type }) => type !== "standup")) return null;
  const first = lines.findIndex(({ kind }) => kind !== "blank");
  const line = lines[first];
  if (line?.kind !== "own" || line.aboutPeer || BULLET.test(line.text)) return null;
  const text = line.text.slice(0, LONGEST_READ);
  const start = skipDecoration(text, 0);
  const at = text[start] === "@" ? (parseOpeningNames(text, start, names)?.end ?? start) : start;
  const below = lines.slice(first + 1).filter(({ kind }) => kind === "own");
  const bracketed = matchAt(BRACKETED_WORD, text, at)?.[1];
  if (bracketed)
    return below.some((each) => each.text[0] === "[") ? null : uncertainTagHint(bracketed.replace(/[_-]/g, " "));
  const opensWithName = parseOpeningNames(text, at, names) !== null;
  const [, keyword, words] =
    matchAt(HEADING, text, at) ?? (opensWithName ? null : matchAt(AFTER_A_TITLE, text, at)) ?? [];
  if (!keyword) return null;
  const { type } = keywordOf(keyword);
  // In lower case, a release is a version of some software.
  if (type === "release" && keyword !== "RELEASE") return null;
  const headsAList = text.endsWith(":") || BULLET.test(below[0]?.text ?? "");
  if (words === undefined) return below.length > 0 && !headsAList ? misplacedTagHint(type) : null;
  // "Done: the import" is how a sentence starts.
  const isProse = /^[A-Z][a-z]/.test(keyword);
  const isPartOfReport = statements.length > 0 || below.some((each) => OTHER_PART.test(each.text));
  return isProse || isPartOfReport || isNegation(type, words) || !/\p{L}/u.test(words) ? null : misplacedTagHint(type);
}
