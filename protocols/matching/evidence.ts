import { type Clash, clashOf } from "./labels.ts";
import { occurrenceOf, sharedWeight, shareOf, unsharedTerms } from "./overlap.ts";
import { type Phrase, phraseOf } from "./phrase.ts";
import { saysUnfinished, sentencesOf } from "./status-phrases.ts";
import { mayHaveParts } from "./title-parts.ts";

/** What a statement says. */
export interface Wording {
  readonly whole: Phrase;
  /** Up to its first comma, dash or the like. A title often stands there, and an outcome follows. */
  readonly head: Phrase;
  /** The sentences around the tag, apart from those about work that is left. */
  readonly prose: readonly Phrase[];
}

/** What is known of a piece of work. */
export interface WorkDescription {
  readonly title: string;
  /** The words in which its assignee took it. */
  readonly claim?: string | undefined;
  /** Its context, and what has been said of it since. */
  readonly background?: readonly string[] | undefined;
}

/** How well a statement fits a piece of work. */
export interface Evidence {
  /** The part of the title, or of the claim, that the statement repeats. */
  readonly covered: number;
  /** The part of the statement's head that is in the title or the claim. */
  readonly explained: number;
  /** The statement says the title or the claim again, in nearly the same words. */
  readonly restated: boolean;
  /** The weight of the statement's own words that the two share. One telling word gives about 1. */
  readonly inTag: number;
  /** The same, with the prose around the tag. */
  readonly weight: number;
  /** All that they share is a name, such as a customer's, which other work could share too. */
  readonly onlyName: boolean;
  /** They share one word, which is a small part of the statement and has no support in the prose. */
  readonly oneWord: boolean;
  readonly clash: Clash;
}

/** The least `weight` that one shared word gives, and two. A word that matches only by its root weighs a little under 1. */
export const [ONE_WORD, TWO_WORDS] = [0.75, 1.5];

const HEAD_END = /\s[-—–|→]+\s|[—→，；：、。]|[,;:.]\s/;
const BACKGROUND = 0.7;
const PROSE = 0.5;
const MOST_FROM_PROSE = 1.2;

export function wordingOf(text: string, prose: readonly (string | undefined)[] = []): Wording {
  const whole = phraseOf(text);
  const headEnd = text.search(HEAD_END);
  const head = headEnd < 0 ? whole : phraseOf(text.slice(0, headEnd));
  const finished: Phrase[] = [];
  for (const each of prose)
    for (const sentence of sentencesOf(each)) if (!saysUnfinished(sentence)) finished.push(phraseOf(sentence));
  return { whole, head: head.weight >= 0.7 ? head : whole, prose: finished };
}

/** The title of a piece of work, and its claim if it has one. */
export function namesOfWork({ title, claim }: WorkDescription): [Phrase, ...Phrase[]] {
  return claim ? [phraseOf(title), phraseOf(claim)] : [phraseOf(title)];
}

export function evidenceFor({ whole, head, prose }: Wording, work: WorkDescription): Evidence {
  const { title, background = [] } = work;
  const names = namesOfWork(work);
  const [titled] = names;
  const notes = background.map(phraseOf);
  let inTag = 0;
  let inNames = 0;
  let sharedWords = 0;
  for (const term of whole.distinct) {
    let best = 0;
    let named = term.isName;
    for (const name of names) best = Math.max(best, occurrenceOf(term, name));
    named &&= best > 0;
    for (const note of notes) if (best < BACKGROUND) best = Math.max(best, BACKGROUND * occurrenceOf(term, note));
    if (best === 0) continue;
    named ||= titled.terms.some((other) => other.isName && other.stem === term.stem);
    inTag += term.weight * best;
    if (term.weight * best > 0.3 || term.runs) sharedWords += term.runs ? term.weight : 1;
    if (named) inNames += term.weight * best;
  }
  const inProse = prose.length === 0 ? 0 : Math.max(...[...names, ...notes].map((each) => sharedWeight(each, prose)));
  const weight = inTag + Math.min(MOST_FROM_PROSE, PROSE * inProse);
  if (inTag === 0)
    return { covered: 0, explained: 0, restated: false, inTag, weight, onlyName: false, oneWord: false, clash: "none" };

  const covered = Math.max(...names.map((name) => shareOf(name, [whole])));
  const explained = shareOf(head, names);
  const clash = clashOf(whole, head, titled, [...names, ...notes]);
  const added = unsharedTerms(head, names);
  const isShortened =
    added.length === 0 && explained >= 0.75 && (covered >= 0.5 || (head.weight >= 1.8 && !mayHaveParts(title)));
  // One more word, as "sent", may say how it ended. One more name or number may well say that it is other work.
  const isLengthened =
    covered >= 0.9 && explained >= 0.6 && added.every(({ isName, word }) => !isName && !/\d/.test(word));
  const restated = clash === "none" && (isShortened || (isLengthened && added.length <= 1));
  // Where most words have capitals, as in German, a capital marks no name.
  const onlyName = inNames > 0 && weight - inNames < 0.3 && inNames <= 1 && isMostlyLowerCase(titled);
  const oneWord = sharedWords <= 1 && weight - inTag < 0.75 && inTag < 0.34 * head.weight;
  return { covered, explained, restated, inTag, weight, onlyName, oneWord, clash };
}

/** Whether two titles are for work of one kind, such as the same job for two customers. */
export function areSiblings(a: string, b: string): boolean {
  return shareOf(phraseOf(a), [phraseOf(b)]) >= 0.45;
}

function isMostlyLowerCase({ terms }: Phrase): boolean {
  return terms.filter((term) => term.isName).length * 2 < terms.length;
}
