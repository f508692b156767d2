import { RESUMING, STATEMENT_TYPES, type StatementType, TAGS } from "./tags.ts";
import { TRANSLATED_KEYWORDS } from "./translations.ts";

export interface Keyword {
  readonly type: StatementType;
  /** It is the type's own name, and not a synonym. */
  readonly exact: boolean;
  /** It says that work goes on after a block, so its text is a reason and not a title. */
  readonly resumed: boolean;
  /** It says that an SOS is over, so it does not clear an escalation. */
  readonly endsAlarm: boolean;
}

function meaningsOf([type, words]: readonly [string, string]): [string, Keyword][] {
  return words.split(",").map((word) => {
    const exact = word.replace(" ", "") === type;
    const endsAlarm = type === "resolved" && /sos|all clear|alarm/.test(word);
    return [word, { type: type as StatementType, exact, resumed: RESUMING.split(",").includes(word), endsAlarm }];
  });
}

const ENGLISH = new Map(
  STATEMENT_TYPES.flatMap((type) => meaningsOf([type, `${type},${TAGS[type].synonyms ?? type}`])),
);
const MEANINGS = new Map([...ENGLISH, ...Object.entries(TRANSLATED_KEYWORDS).flatMap(meaningsOf)]);

/** Words as alternatives of a pattern, the longest first. A hyphen or an underscore may stand for a space. */
function alternatives(words: readonly string[]): string {
  return words
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.replaceAll(".", "\\.").replaceAll(" ", "[ _-]"))
    .join("|");
}

/** Every keyword and synonym, as alternatives of a pattern. */
export const KEYWORDS = alternatives([...MEANINGS.keys()]);

/** The English keywords and synonyms, as alternatives of a pattern. */
export const ENGLISH_KEYWORDS = alternatives([...ENGLISH.keys()]);

/** The keywords that need no brackets, in any letter case. */
export const BARE_KEYWORDS = STATEMENT_TYPES.flatMap((type) => TAGS[type].bare ?? []).join("|");

const BARE_KEYWORD = new RegExp(BARE_KEYWORDS, "i");
export const hasBareKeyword = (text: string): boolean => BARE_KEYWORD.test(text);

/** What a word that `KEYWORDS` or `BARE_KEYWORDS` matched means. */
export function keywordOf(word: string): Keyword {
  const lower = word.toLowerCase();
  // A few letters, such as the Greek and Cyrillic variants, match without regard to case but have another lower case.
  return MEANINGS.get(lower) ?? (MEANINGS.get(lower.toUpperCase().toLowerCase().replace(/[_-]/g, " ")) as Keyword);
}

/** Whether a word is in capitals. */
export const isCapitals = (word: string): boolean => word === word.toUpperCase();

/** Whether a statement of this type is always addressed to somebody. */
export function isDirected(type: StatementType): boolean {
  return type === "handoff" || type === "status";
}

/** Whether a statement of this type tells how the sender's own work stands. */
export function isProgress(type: StatementType): boolean {
  return type === "done" || type === "handling" || type === "blocked";
}
