import { occurrenceOf } from "./overlap.ts";
import { type Phrase, phraseOf, type Term } from "./phrase.ts";

/* A title may ask for several things, as "Build and deploy the page" and "Patch web-1, web-2 and db-1" do. */

const CONJUNCTION = /,? (?:and then|and|&|then|und|et|y|и) |并且?|然后|以及|和/;
const CONJUNCTION_OR_COMMA = new RegExp(`${CONJUNCTION.source}|, |、`);
const ITEM_NUMBER = /(?:^| )\(?\d[.)] /;
const OPENS_WITH_NUMBER = /^\(?1[.)] /;
const ANY_SEPARATOR = /[,;&+、，和]| (?:and|then|und|et|y|e|и) /i;

/** Whether a title could have several parts. A comma alone may only set off a detail. */
export const mayHaveParts = (title: string): boolean => ANY_SEPARATOR.test(title);

/** The things that a title plainly asks for, in order. Most titles have one. */
export function partsOf(title: string): string[] {
  if (OPENS_WITH_NUMBER.test(title)) return title.split(ITEM_NUMBER).filter(Boolean);
  return CONJUNCTION.test(title) ? title.split(CONJUNCTION_OR_COMMA) : [title];
}

export const isSaidIn = (phrases: readonly Phrase[], term: Term): boolean =>
  phrases.some((phrase) => occurrenceOf(term, phrase) >= 0.8);

/** Whether some words hold the title's first word, which is mostly its verb. */
export function namesTheAction(words: string, title: string): boolean {
  const [verb] = phraseOf(title).terms;
  return verb !== undefined && isSaidIn([phraseOf(words)], verb);
}

/** Whether the phrases hold the word on one side of a title's "and" or comma, and not the word on its other side. */
export function cutsBetweenParts(title: string, said: readonly Phrase[]): boolean {
  const parts = partsOf(title).map((part) => phraseOf(part).terms);
  return parts.slice(1).some(([right], i) => {
    const left = parts[i]?.at(-1);
    return left !== undefined && right !== undefined && isSaidIn(said, left) !== isSaidIn(said, right);
  });
}

/** Whether a phrase has a telling word from one part of a title, and none from another. */
export function leavesOutAPart(title: string, said: Phrase): boolean {
  const isNamed = (part: string): boolean =>
    phraseOf(part).terms.some((term) => term.weight >= 0.5 && isSaidIn([said], term));
  return new Set(partsOf(title).map(isNamed)).size > 1;
}
