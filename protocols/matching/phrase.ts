import { memoized } from "../core/memo.ts";
import { matchAt } from "../grammar/markup.ts";
import { stemOf, withPhrasalVerbsJoined } from "./stems.ts";
import { COMMON_WORDS, FUNCTION_WORDS, STATUS_WORDS, UNSPACED_STATUS_WORDS } from "./word-lists.ts";

/** A word or, in a script without spaces, one character. */
export interface Term {
  /** In lower case and without accents. */
  readonly word: string;
  readonly stem: string;
  /** The letters of its stem, and of the stem's first three, as sets of bits. They rule out most pairs of words quickly. */
  readonly letters: number;
  readonly start: number;
  /** How much it says about which work is meant. An ordinary word has 1. */
  readonly weight: number;
  /** It is written with a capital where a sentence does not ask for one. */
  readonly isName: boolean;
  /** Only for a character: the short runs of neighbours that it is part of. */
  readonly runs: readonly string[] | undefined;
}

/** A text, ready to be compared. */
export interface Phrase {
  /** In the order written, without function words. */
  readonly terms: readonly Term[];
  /** The same, without each word whose stem has come before. */
  readonly distinct: readonly Term[];
  readonly weight: number;
  /** Every stem and run, for quick look-up. */
  readonly keys: ReadonlySet<string>;
  /** It seems to be English, in which names take no endings. */
  readonly isEnglish: boolean;
}

/** For each script without spaces: what a character weighs, and how many in a row make a match. */
const UNSPACED = [
  { script: String.raw`\p{sc=Han}`, weight: 0.5, run: 2 },
  { script: String.raw`\p{sc=Hangul}`, weight: 0.4, run: 2 },
  { script: String.raw`\p{sc=Katakana}ー`, weight: 0.25, run: 3 },
  // Hiragana is mostly endings and particles.
  { script: String.raw`\p{sc=Hiragana}`, weight: 0.02, run: 3 },
  { script: String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`, weight: 0.2, run: 4 },
];
const ANY_UNSPACED = UNSPACED.map(({ script }) => script).join("");
const WORD_END = String.raw`(?:(?<=\d)(?:[.,]\d+)+[a-z]*|\+\+|#(?!\w))?`;
const ASCII_TOKEN = new RegExp(`[A-Za-z0-9]+${WORD_END}`, "g");
const TOKEN = new RegExp(
  `${UNSPACED.map(({ script }) => `([${script}]+)`).join("|")}|(?:(?![${ANY_UNSPACED}])[\\p{L}\\p{N}\\p{M}])+${WORD_END}`,
  "gu",
);
const HAN_PARTICLES = /[的了已给給和把将將并並请請]/g;
const NOT_ASCII = /[^\n -~]/;
const ACCENTS = /[\u0300-\u036f\u064b-\u0652]/g;
const SENTENCE_START = /(?:^|[.!?:;\n—–])[\s"'(*-]*$/;
const ENGLISH = /\b(?:the|for|with|from|about|and|to|at)\b/;
const LONGEST_TEXT = 400;
const COMMON_STEMS = new Set([...COMMON_WORDS].map(stemOf));

function weightOf(word: string, stem: string, isName: boolean): number {
  if (/^[\d.,]+$/.test(word)) return word.length >= 3 ? 1 : 0.4;
  if (STATUS_WORDS.has(word)) return 0.1;
  // "US" has the stem of "use".
  if (isName && word.length <= 2) return 1;
  if (COMMON_WORDS.has(word) || COMMON_STEMS.has(stem)) return 0.35;
  return word.length > 2 || isName || /\d/.test(word) ? 1 : 0.3;
}

function bitsOf(letters: string): number {
  let bits = 0;
  for (let at = 0; at < letters.length; at++) bits |= 1 << (letters.charCodeAt(at) % 30);
  return bits;
}

function wordTerm(written: string, opensSentence: boolean, allCapitals: boolean): Term | undefined {
  const lower = written.toLowerCase();
  const word = NOT_ASCII.test(lower) ? lower.normalize("NFD").replace(ACCENTS, "").normalize() : lower;
  const inCapitals = !allCapitals && written !== lower && written === written.toUpperCase() && written !== "I";
  const isName = inCapitals
    ? written.length > 1 || !opensSentence
    : !allCapitals && !opensSentence && written !== lower;
  // "US", "IT" and the A of "plan A" are names, though their letters also spell function words.
  if (FUNCTION_WORDS.has(word) && !(inCapitals && isName && word.length <= 2)) return undefined;
  const stem = stemOf(word);
  return {
    word,
    stem,
    letters: bitsOf(stem),
    start: bitsOf(stem.slice(0, 3)),
    weight: weightOf(word, stem, isName),
    isName,
    runs: undefined,
  };
}

/** Most words are in lower case, and such a word is the same term wherever it stands. */
const lowerCaseTerm = memoized(20_000, (word: string): Term | null => wordTerm(word, false, false) ?? null);

function characterTerms(text: string, { weight, run }: (typeof UNSPACED)[number]): Term[] {
  const characters = [...text];
  const size = Math.min(run, characters.length);
  return characters.map((word, at) => {
    const runs: string[] = [];
    for (let start = Math.max(0, at - size + 1); start <= at && start + size <= characters.length; start++)
      runs.push(characters.slice(start, start + size).join(""));
    // One Han character has a meaning of its own. A character of the other scripts is only a sound.
    return { word, stem: weight >= 0.5 ? word : "", letters: 0, start: 0, weight, isName: false, runs };
  });
}

const LETTER_LABEL = /(?<=[a-z\d]-)[A-Za-z](?!-)|(?<!-)[A-Z]-(?!mail)/y;

/** A letter with a hyphen, as in "A-block" or "worker-a", is a label. */
const isLetterLabel = (text: string, { 0: word, index }: RegExpExecArray): boolean =>
  word.length === 1 && matchAt(LETTER_LABEL, text, index) !== null;

function termsOf(written: string): Term[] {
  const ascii = !NOT_ASCII.test(written);
  const text = withPhrasalVerbsJoined(
    ascii ? written : written.normalize("NFKC").replace(UNSPACED_STATUS_WORDS, " ").replace(HAN_PARTICLES, " "),
  );
  const allCapitals = text.includes(" ") && /[A-Z]{5}/.test(text) && text === text.toUpperCase();
  const terms: Term[] = [];
  const token = ascii ? ASCII_TOKEN : TOKEN;
  token.lastIndex = 0;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    const script = ascii ? undefined : UNSPACED[found.indexOf(found[0], 1) - 1];
    if (script) {
      terms.push(...characterTerms(found[0], script));
      continue;
    }
    const [word] = found;
    const term = isLetterLabel(text, found)
      ? wordTerm(word.toUpperCase(), false, false)
      : word === word.toLowerCase()
        ? lowerCaseTerm(word)
        : wordTerm(word, SENTENCE_START.test(text.slice(Math.max(0, found.index - 6), found.index)), allCapitals);
    if (term) terms.push(term);
  }
  return terms;
}

/** Only the start of a long text is read. */
export const phraseOf = memoized(2000, (text: string): Phrase => {
  const terms = termsOf(text.slice(0, LONGEST_TEXT));
  const keys = new Set<string>();
  const distinct: Term[] = [];
  let weight = 0;
  for (const term of terms) {
    weight += term.weight;
    if (term.runs || !keys.has(term.stem)) distinct.push(term);
    if (term.stem) keys.add(term.stem);
    if (term.runs) for (const run of term.runs) keys.add(run);
  }
  return { terms, distinct, weight, keys, isEnglish: ENGLISH.test(text.slice(0, LONGEST_TEXT)) };
});

/** Whether a text could be the name of some work, unlike "on it" or "all done". */
export function namesWork(text: string): boolean {
  const { terms, weight } = phraseOf(text);
  return weight >= 0.3 && terms.some((term) => term.weight > 0.1);
}
