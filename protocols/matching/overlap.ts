import { editDistance } from "../grammar/addressees.ts";
import type { Phrase, Term } from "./phrase.ts";

const SAME = 1;
const RELATED = 0.8;
const FAINT = 0.4;
/** Scripts that write few vowels, and so have short roots. */
const SHORT_ROOTS = /^[\u0590-\u06ff]/;
/** Three letters and the vowel of a case, as in база and базу. */
const SHORT_NOUN = /^[\u0430-\u045f]{3}[аеиіуыюя]$/;

/** How many letters from the start of `a` stand in `b`, and whether they open `b` too. */
function sharedRun(a: string, b: string, least: number): { length: number; opensBoth: boolean } {
  const at = a.length < least ? -1 : b.indexOf(a.slice(0, least));
  if (at < 0) return { length: 0, opensBoth: false };
  let length = least;
  while (length < a.length && a[length] === b[at + length]) length++;
  return { length, opensBoth: at === 0 };
}

/**
 * How likely two different stems are forms of one word. Endings, prefixes and compounds all leave the start of one
 * inside the other, in any alphabet: договор and договора, index and reindex, Rechnung and Februarrechnung.
 */
function likeness(a: string, b: string): number {
  if (a.charCodeAt(0) <= 0x39 || b.charCodeAt(0) <= 0x39) return 0;
  if (a.length === 4 && SHORT_NOUN.test(a) && SHORT_NOUN.test(b) && b.startsWith(a.slice(0, 3))) return RELATED;
  const least = SHORT_ROOTS.test(a) ? 3 : 4;
  const [ab, ba] = [sharedRun(a, b, least), sharedRun(b, a, least)];
  const { length, opensBoth } = ab.length >= ba.length ? ab : ba;
  const shorter = Math.min(a.length, b.length);
  if (length === 0) return shorter === 3 && (a.startsWith(b) || b.startsWith(a)) ? FAINT : 0;
  if (length >= least + 2) return RELATED;
  if (length < shorter * 0.55) return 0;
  return length > least || (opensBoth && shorter <= least + 1) ? RELATED : FAINT;
}

/** Two words are related only if one holds the start of the other. */
const mayBeRelated = (a: Term, b: Term): boolean => (a.start & ~b.letters) === 0 || (b.start & ~a.letters) === 0;

const MOST_ENDING = 2;

/**
 * Names that open alike and go on differently, as Brightwell and Brightwater do. A word's forms differ only in a short
 * ending. In English even that parts two names, as Paul and Paula, though a name may be cut short, as Sept is.
 */
function areTwoNames(a: Term, b: Term, inEnglish: boolean): boolean {
  if (!a.isName && !b.isName && (!inEnglish || editDistance(a.word, b.word) <= 1)) return false;
  const { length, opensBoth } = sharedRun(a.word, b.word, 4);
  const [shorter, longer] = [Math.min(a.word.length, b.word.length), Math.max(a.word.length, b.word.length)];
  const isCutShort = length === shorter && longer - shorter > MOST_ENDING;
  return opensBoth && (inEnglish && a.isName && b.isName ? !isCutShort : shorter - length > MOST_ENDING);
}

const withSingleLetters = (word: string): string => word.replace(/(\p{L})\1/gu, "$1");

/** Two spellings of a long name that differ only in a doubled letter, as Milbrook and Millbrook do. */
const areOneName = (a: string, b: string): boolean =>
  a.length > 5 && Math.abs(a.length - b.length) === 1 && withSingleLetters(a) === withSingleLetters(b);

/** The first letter of each term, in which an acronym can be found. */
const initialsOf = ({ terms }: Phrase): string => terms.map(({ word }) => word[0]).join("");

/** How surely a term occurs in a phrase, from 0 to 1. */
export function occurrenceOf(term: Term, phrase: Phrase): number {
  if (term.runs) return term.runs.some((run) => phrase.keys.has(run)) ? SAME : phrase.keys.has(term.stem) ? FAINT : 0;
  if (phrase.keys.has(term.stem)) return SAME;
  const { word } = term;
  if (term.isName && word.length >= 3 && word.length <= 5 && initialsOf(phrase).includes(word)) return RELATED;
  let best = 0;
  for (const other of phrase.terms) {
    if (other.runs || other.weight <= 0.1 || !mayBeRelated(term, other)) continue;
    if (term.isName && other.isName && areOneName(word, other.word)) return RELATED;
    const alike = likeness(term.stem, other.stem);
    if (alike > best && !areTwoNames(term, other, phrase.isEnglish)) best = alike;
  }
  return best;
}

/** The weight of the terms of `phrase` that occur in any of `others`. */
export function sharedWeight(phrase: Phrase, others: readonly Phrase[]): number {
  let shared = 0;
  for (const term of phrase.terms) {
    let best = 0;
    for (const other of others) if (best < SAME) best = Math.max(best, occurrenceOf(term, other));
    shared += term.weight * best;
  }
  return shared;
}

/** The part of `phrase`, from 0 to 1, that occurs in any of `others`. */
export function shareOf(phrase: Phrase, others: readonly Phrase[]): number {
  return phrase.weight === 0 ? 0 : sharedWeight(phrase, others) / phrase.weight;
}

/** The terms of `phrase` that mean something and occur in none of `others`. */
export function unsharedTerms(phrase: Phrase, others: readonly Phrase[]): Term[] {
  return phrase.terms.filter(
    (term) => term.weight >= FAINT && others.every((other) => occurrenceOf(term, other) <= FAINT),
  );
}
