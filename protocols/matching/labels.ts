import { sharedWeight, unsharedTerms } from "./overlap.ts";
import type { Phrase, Term } from "./phrase.ts";
import { LABEL_SETS } from "./word-lists.ts";

/** `certain`: each text has a label that excludes the other's. `possible`: one word or name stands in the place of another. */
export type Clash = "certain" | "possible" | "none";

interface Label {
  /** What it is a label of, such as regions, or the numbers that follow "ticket". */
  readonly kind: string;
  readonly value: string;
}

const KNOWN = new Map<string, Label>(
  LABEL_SETS.flatMap((labels, kind) =>
    labels.flatMap((value) => value.split(" ").map((word): [string, Label] => [word, { kind: `set ${kind}`, value }])),
  ),
);
/** An amount is a result, not a label: "limit raised to 50MB" does not clash with "raise the 25MB limit". */
const AMOUNT = /^[\d.,]+(?:[kmgt]i?b|[kmgx]|ms|s|min|h|d|am|pm|st|nd|rd|th|px)$/;

/** A day in a DONE more often says when than which. */
const DAY = /^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?$/;

function labelOf({ word, isName }: Term, previous: Term | undefined): Label | undefined {
  if (word.length === 1 && isName && previous) return { kind: `letter after ${previous.stem}`, value: word };
  if (!/\d/.test(word) || AMOUNT.test(word)) return KNOWN.get(word);
  const number = /^v?([\d.]+)$/.exec(word)?.[1];
  if (number === undefined || word[0] === "v") return { kind: word.replace(/[\d.]+/g, "#"), value: word };
  // A host's name may be as short as "db".
  const isNamed = previous && (previous.weight >= 0.5 || (previous.weight >= 0.3 && /^[a-z]{2}$/.test(previous.word)));
  return isNamed ? { kind: `number after ${previous.stem}`, value: number } : undefined;
}

const found = new WeakMap<Phrase, Label[]>();

function labelsIn(phrase: Phrase): Label[] {
  let labels = found.get(phrase);
  if (!labels) {
    labels = phrase.terms.map((term, at) => labelOf(term, phrase.terms[at - 1])).filter((label) => label !== undefined);
    if (phrase.terms.some((term) => term.runs))
      for (const [word, label] of KNOWN) if (word > "\u3000" && phrase.keys.has(word.slice(0, 2))) labels.push(label);
    found.set(phrase, labels);
  }
  return labels;
}

/** Version 4 and version 4.2 agree. */
const agree = (a: string, b: string): boolean => a === b || a.startsWith(`${b}.`) || b.startsWith(`${a}.`);

/** Whether `said` is about other work than `title`, however many words they share. `head` is the start of `said`. */
export function clashOf(said: Phrase, head: Phrase, title: Phrase, background: readonly Phrase[] = []): Clash {
  const [ours, theirs] = [labelsIn(said), labelsIn(title)];
  for (const { kind } of labelsIn(head)) {
    const rivals = theirs.filter((label) => label.kind === kind);
    const named = ({ value }: Label): boolean =>
      said.keys.has(value) || ours.some((label) => label.kind === kind && agree(label.value, value));
    if (rivals.length > 0 && !rivals.some(named)) return "certain";
  }
  const added = unsharedTerms(head, [title, ...background]);
  if (added.length === 0 || added.length > 2 || (head !== said && sharedWeight(head, [title]) === 0)) return "none";
  const missing = unsharedTerms(title, [said]);
  const kept = title.terms.filter((term) => term.weight >= 0.35).length - missing.length;
  const swapsAName =
    added.some((term) => term.isName && term.word.length > 1 && !DAY.test(term.word)) &&
    missing.some((term) => term.isName);
  const [ourWord, theirWord] = [added[0], missing[0]] as [Term, Term];
  const swapsAWord = added.length === 1 && missing.length === 1 && takesPlaceOf(head, ourWord, title, theirWord);
  return kept >= 2 && (swapsAName || swapsAWord) ? "possible" : "none";
}

/** Whether the title has several labels of one kind, as "staging and production" does, and `said` has only some of them. */
export function namesSomeLabels(said: Phrase, title: Phrase): boolean {
  const [ours, theirs] = [labelsIn(said), labelsIn(title)];
  const isNamed = (label: Label): boolean =>
    ours.some(({ kind, value }) => kind === label.kind && value === label.value);
  return theirs.some((label) => isNamed(label) && theirs.some((other) => other.kind === label.kind && !isNamed(other)));
}

/** Whether two words stand between the same neighbours. The first word is left out, since it is often a verb. */
function takesPlaceOf(ours: Phrase, word: Term, theirs: Phrase, other: Term): boolean {
  const [i, j] = [ours.terms.indexOf(word), theirs.terms.indexOf(other)];
  const isSame = (step: number): boolean => ours.terms[i + step]?.stem === theirs.terms[j + step]?.stem;
  return i > 0 && j > 0 && !word.runs && !/ed$/.test(word.word) && isSame(-1) && isSame(1);
}
