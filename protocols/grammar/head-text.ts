import { subjectKeyOf } from "./field-labels.ts";
import type { Head } from "./head.ts";
import { SEPARATOR } from "./head-parts.ts";
import { closingMark, dropClosingMark, OPEN_BRACKET, QUOTED, skip } from "./markup.ts";

/* Where the text after a head ends. */

/**
 * The text that follows a head which has no closing bracket of its own, and where that text ends. It ends at `limit`, or
 * before it with the emphasis that the head opened, or with the sentence of a tag in capitals.
 */
export function textAfter(head: Head, line: string, start: number, limit: number): { text: string; end: number } {
  if (head.ended) return { text: "", end: head.end };
  const from = head.form === "closed" ? skip(SEPARATOR, line, skip(/[*_]{0,3} */y, line, head.end)) : head.end;
  const opensMark = head.form === "closed" && /[ :][*_]{1,3}$/.test(line.slice(head.end, from));
  const opening = line.slice(start, from);
  let text = line.slice(opensMark ? head.end : from, Math.max(from, limit));
  const isTag = head.form === "capitals" && !subjectKeyOf(head.type);
  const sentence = isTag ? nextSentence(text, 0) : -1;
  const mark = subjectKeyOf(head.type) || opensMark ? null : closingMark(opening, text);
  const stop = mark && !/^ \p{Ll}/u.test(text.slice(mark.end, mark.end + 2)) ? mark.end : sentence;
  if (stop > 0) text = text.slice(0, stop);
  const words = dropClosingMark(opening, text.trim());
  return { text: isTag ? words.replace(/(?<!\.)[.。]$/, "") : words, end: stop > 0 ? from + stop : limit };
}

const SENTENCE_END = new RegExp(
  `${QUOTED}|\\b(?:e\\.g|i\\.e|eg|ex|vs|cf)\\.|` + `([.!?…][)*_]{0,3}(?= |${OPEN_BRACKET})|[。！？])`,
  "gi",
);

/** Where the next sentence starts, or -1. Nothing ends inside inline code or quotation marks. */
export function nextSentence(text: string, from: number): number {
  SENTENCE_END.lastIndex = from;
  for (let mark = SENTENCE_END.exec(text); mark; mark = SENTENCE_END.exec(text)) {
    if (mark[1] !== undefined || /[.!?]["”»]$/.test(mark[0])) return SENTENCE_END.lastIndex;
  }
  return -1;
}
