import { memoized } from "../core/memo.ts";
import { stemOf, withPhrasalVerbsJoined } from "./stems.ts";

const STOP_WORDS = new Set(
  `a an the and or but nor of to in on at by for from with into onto as is are was were be been being am it its this
  that these those i me my we us our you your he she his her they them their has have had do does did will would shall
  should can could please pls so then than now just also very about via per ive im weve done finished complete completed successfully
  el los las la le les un una une del de des du et y en der das und ein eine für и в на`.split(/\s+/),
);

const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD_END = String.raw`(?:(?<=\d)(?:\.\d+)+|\+\+|#(?!\w))?`;
const ASCII_WORD = new RegExp(`[a-z0-9]+${WORD_END}`, "g");
const ANY_WORD = new RegExp(
  String.raw`((?:(?!\p{P})[${UNSPACED}])+)|[\p{L}\p{N}](?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])*${WORD_END}`,
  "gu",
);
const NOT_ASCII = /[^ -~]/;
const END_PUNCTUATION = " .,;:!?。、؟।";
const MOST_KEPT = 500;
const NUMBER = /^\d[\d.]*$/;

/** Equal for titles that differ only in case, spacing, quotes and end punctuation. */
export const titleKey = memoized(MOST_KEPT, (title: string): string => {
  const key = (NOT_ASCII.test(title) ? title.normalize("NFKC") : title)
    .toLowerCase()
    .replace(/["'`‘’“”„«»「」]/g, "")
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();
  let end = key.length;
  while (end > 0 && END_PUNCTUATION.includes(key.charAt(end - 1))) end--;
  return end > 0 ? key.slice(0, end) : key;
});

function wordsOf(key: string): string[] {
  if (!NOT_ASCII.test(key)) return key.match(ASCII_WORD) ?? [];
  return [...key.matchAll(ANY_WORD)].flatMap(([word, unspaced]) => {
    const letters = [...(unspaced ?? "")];
    return letters.length < 2 ? [word] : letters.slice(1).map((letter, index) => letters[index] + letter);
  });
}

/** As `contentStems`, for a text that is already a `titleKey`. */
export const stemsOfKey = memoized(MOST_KEPT, (key: string): readonly string[] => {
  const words = wordsOf(withPhrasalVerbsJoined(key));
  // An "a" is a label at the end or beside a hyphen, as in "plan A" or "worker-a".
  const hasLabelA = /\w-a(?![\w-])|(?<![\w-])a-\w/.test(key);
  const isLabel = (at: number): boolean => hasLabelA || at === words.length - 1;
  const content = words.filter((word, at) => !STOP_WORDS.has(word) || (word === "a" && isLabel(at)));
  return [...new Set((content.length > 0 ? content : words).map(stemOf))];
});

/** The distinct stems, without stop words unless there is nothing else. Unspaced scripts give pairs of characters. */
export function contentStems(text: string): readonly string[] {
  return stemsOfKey(titleKey(text));
}

export function isNumber(stem: string): boolean {
  return NUMBER.test(stem);
}

/** The share of the shorter title's stems that two titles have in common, or 0 where that is not more than half. */
export function closenessOf(shared: number, sizeA: number, sizeB: number): number {
  const shorter = Math.min(sizeA, sizeB);
  return shared * 2 > shorter ? shared / shorter : 0;
}

/** How many stems two titles share. None, where both hold numbers and have no number in common. */
export function sharedStems(a: ReadonlySet<string>, aHasNumber: boolean, b: readonly string[]): number {
  const shared = b.filter((stem) => a.has(stem));
  return aHasNumber && !shared.some(isNumber) && b.some(isNumber) ? 0 : shared.length;
}

/** Whether the titles are the same, or share more than half of the content stems of the shorter. */
export function areSimilar(a: string, b: string): boolean {
  const [keyA, keyB] = [titleKey(a), titleKey(b)];
  if (keyA === keyB) return true;
  const [ofA, ofB] = [stemsOfKey(keyA), stemsOfKey(keyB)];
  return closenessOf(sharedStems(new Set(ofA), ofA.some(isNumber), ofB), ofA.length, ofB.length) > 0;
}

/** Whether one title is the other with a few words more. With a word swapped, as "API" for "SSH", it is other work. */
export function restates(a: string, b: string): boolean {
  const [fewer = [], more = []] = [contentStems(a), contentStems(b)].sort((x, y) => x.length - y.length);
  return titleKey(a) === titleKey(b) || (fewer.length * 2 > more.length && fewer.every((stem) => more.includes(stem)));
}

/** Whether the text holds every content word of one of the domains. */
export function mentionsDomain(text: string, domains: readonly string[]): boolean {
  if (domains.length === 0) return false;
  const stems = new Set(contentStems(text));
  return domains.map(contentStems).some((words) => words.length > 0 && words.every((word) => stems.has(word)));
}
