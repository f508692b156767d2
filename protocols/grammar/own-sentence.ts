import type { Statement } from "./statement.ts";

const LONGEST = 160;
/** What parts a tag from the words before it: the end of a sentence or a line, an emoji, or the edge of a table's cell. */
const UP_TO_LAST_BREAK = /^.*(?:[.!?…]["”»)]?(?: |$)|[。！？|\n\u2300-\u2bff\udc00-\udfff]\ufe0f?)/s;
const MENTIONS = /@\S+/g;
const LETTER = /\p{L}/u;
/** A comma and a word, or a word that is in lower case or in a script without capitals. */
const CONTINUES = /^[*_`]{0,3}(?: ?[,，、] ?| ?)[\p{Ll}\p{Lo}]/u;
const FIRST_SENTENCE = /^[*_`]{0,3}(.*?)(?:[.!?](?: |$)|[。！？]|$)/;

/**
 * The words of the sentence that a tag stands in, if there are any. `lead` is the prose that leads up to the tag, and
 * `rest` is what follows it on its line. Only punctuation and letter case are used, so this works in any language.
 */
export function sentenceAround(lead: string, rest: string): Statement["sentence"] {
  const opening = lead.slice(-LONGEST).replace(UP_TO_LAST_BREAK, "").replace(MENTIONS, "").trim();
  const before = LETTER.test(opening) ? opening : "";
  const after = CONTINUES.test(rest) ? (FIRST_SENTENCE.exec(rest.slice(0, LONGEST))?.[1]?.trimEnd() ?? "") : "";
  return before === "" && after === "" ? undefined : { before, after };
}
