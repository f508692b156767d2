import { contentStems, titleKey } from "./titles.ts";

const stemsIn = (words: string): string[] => words.split(/\s+/).flatMap(contentStems);

/** Words that ask for an answer, and say nothing of the matter. */
const ASKING = new Set(
  stemsIn(`need needs want request ask asking approve approval ok okay permission sign signoff decide decision confirm
  confirmation whether someone somebody owner human still again waiting awaiting reminder urgent urgently asap`),
);

const SYNONYMS = new Map(
  [
    "big bigger large larger",
    "small smaller",
    "cost price expense spend spending fee",
    "buy purchase",
    "delete remove drop",
    "increase raise",
    "decrease reduce lower",
    "restart reboot",
    "extra additional more",
    "disk drive volume",
    "fix repair",
    "limit quota cap",
    "disagree conflict dispute",
  ].flatMap((group) => stemsIn(group).map((stem): [string, string] => [stem, group])),
);

/** With one of these added, the words ask for something else. */
const OPPOSING = /\b(?:not|no|never|cannot|without|stop|cancel|undo|revert|revoke|instead)\b|n['’]t\b/i;
/** Words that pick one thing among several of its kind: a number, a code, an abbreviation, an environment. */
const SPECIFIC = /\b(?:\w*\d\w*|[A-Z]{2,3}|[Ss]taging|[Pp]rod|[Dd]ev|[Tt]est)(?=\b|uction|elopment)/g;

function topicOf(text: string): string[] {
  const stems = contentStems(text);
  const topic = stems.filter((stem) => !ASKING.has(stem));
  return [...new Set((topic.length > 0 ? topic : stems).map((stem) => SYNONYMS.get(stem) ?? stem))];
}

const specificsOf = (text: string): string[] => text.match(SPECIFIC)?.map((word) => word.toLowerCase()) ?? [];

const lacking = (words: readonly string[], other: readonly string[]): string[] =>
  words.filter((word) => !other.includes(word));

/** Whether a later wording gives a number, a code or an environment that the earlier one lacks. */
export const addsSpecifics = (earlier: string, later: string): boolean =>
  lacking(specificsOf(later), specificsOf(earlier)).length > 0;

/**
 * Whether two texts put the same matter, with words added, dropped, reordered or replaced by synonyms. With another word
 * in a word's place, as "staging" for "production", they are two matters, since one ruling would settle both.
 */
export function isSameIssue(a: string, b: string): boolean {
  if (titleKey(a) === titleKey(b)) return true;
  if (OPPOSING.test(a) !== OPPOSING.test(b)) return false;
  const [specificA, specificB] = [specificsOf(a), specificsOf(b)];
  if (lacking(specificA, specificB).length > 0 && lacking(specificB, specificA).length > 0) return false;

  const [ofA, ofB] = [topicOf(a), topicOf(b)];
  const [onlyA, onlyB] = [lacking(ofA, ofB), lacking(ofB, ofA)];
  const shared = ofA.length - onlyA.length;
  const extra = onlyA.length + onlyB.length;
  if (onlyA.length === 0 || onlyB.length === 0) return shared > 0 && (extra === 0 || (shared >= 2 && extra <= shared));
  // Each has one word of its own. In different places those are two additions, and in one place a replacement.
  const distance = Math.abs(ofA.indexOf(onlyA[0] ?? "") - ofB.indexOf(onlyB[0] ?? ""));
  return extra === 2 && shared >= 3 && distance >= 3;
}
