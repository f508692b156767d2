import { stemOf, withPhrasalVerbsJoined } from "./stems.ts";
import { COMMON_WORDS, FUNCTION_WORDS, STATUS_WORDS, UNSPACED_STATUS_WORDS } from "./word-lists.ts";

/** A word or, in a script without spaces, one character. */
export interface Term {
  /** In lower case and without accents. */
  readonly word: string;
  readonly stem: string;
  /** How much it says about which work is meant. An ordinary word has 1. */
  readonly weight: number;
  /** It is written with a capital where a sentence does not ask for one. */
  readonly isName: boolean;
  /** Only for a character: the short runs of neighbours that it is part of. */
  readonly runs?: readonly string[];
}

/** A text, ready to be compared. */
export interface Phrase {
  /** In the order written, without function words. */
  readonly terms: readonly Term[];
  readonly weight: number;
  /** Every stem and run, for quick look-up. */
  readonly keys: ReadonlySet<string>;
  /** The first letter of each term, in which an acronym can be found. */
  readonly initials: string;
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
const LONGEST_TEXT = 400;
const MOST_CACHED = 5000;

function weightOf(word: string, stem: string, isName: boolean): number {
  if (/^[\d.,]+$/.test(word)) return word.length >= 3 ? 1 : 0.4;
  if (STATUS_WORDS.has(word)) return 0.1;
  if (COMMON_WORDS.has(word) || COMMON_WORDS.has(stem)) return 0.35;
  return word.length > 2 || isName || /\d/.test(word) ? 1 : 0.3;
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
  return { word, stem, weight: weightOf(word, stem, isName), isName };
}

function characterTerms(text: string, { weight, run }: (typeof UNSPACED)[number]): Term[] {
  const characters = [...text];
  const size = Math.min(run, characters.length);
  return characters.map((word, at) => {
    const runs: string[] = [];
    for (let start = Math.max(0, at - size + 1); start <= at && start + size <= characters.length; start++)
      runs.push(characters.slice(start, start + size).join(""));
    // One Han character has a meaning of its own. A character of the other scripts is only a sound.
    return { word, stem: weight >= 0.5 ? word : "", weight, isName: false, runs };
  });
}

function termsOf(written: string): Term[] {
  const ascii = !NOT_ASCII.test(written);
  const text = withPhrasalVerbsJoined(
    ascii ? written : written.normalize("NFKC").replace(UNSPACED_STATUS_WORDS, " ").replace(HAN_PARTICLES, " "),
  );
  const allCapitals = text.includes(" ") && /[A-Z]{5}/.test(text) && text === text.toUpperCase();
  const terms: Term[] = [];
  for (const found of text.matchAll(ascii ? ASCII_TOKEN : TOKEN)) {
    const script = ascii ? undefined : UNSPACED.find((_, i) => found[i + 1] !== undefined);
    if (script) {
      terms.push(...characterTerms(found[0], script));
      continue;
    }
    const capital = found[0] !== found[0].toLowerCase();
    const lead = capital ? text.slice(Math.max(0, found.index - 6), found.index) : "";
    const term = wordTerm(found[0], capital && SENTENCE_START.test(lead), allCapitals);
    if (term) terms.push(term);
  }
  return terms;
}

const cache = new Map<string, Phrase>();

/** Only the start of a long text is read. */
export function phraseOf(text: string): Phrase {
  const known = cache.get(text);
  if (known) return known;
  const terms = termsOf(text.slice(0, LONGEST_TEXT));
  const keys = new Set<string>();
  let weight = 0;
  let initials = "";
  for (const term of terms) {
    weight += term.weight;
    initials += term.word[0];
    if (term.stem) keys.add(term.stem);
    for (const run of term.runs ?? []) keys.add(run);
  }
  const phrase = { terms, weight, keys, initials };
  if (cache.size >= MOST_CACHED) cache.clear();
  if (text.length <= LONGEST_TEXT) cache.set(text, phrase);
  return phrase;
}

/** Whether a text could be the name of some work, unlike "on it" or "all done". */
export function namesWork(text: string): boolean {
  const { terms, weight } = phraseOf(text);
  return weight >= 0.3 && terms.some((term) => term.weight > 0.1);
}
