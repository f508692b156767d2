import { type Addressees, parseOpeningNames } from "./addressees.ts";
import { Block, type Position } from "./block.ts";
import { subjectKeyOf } from "./field-labels.ts";
import { fieldOf } from "./fields.ts";
import { type Head, headAt } from "./head.ts";
import { nextSentence, textAfter } from "./head-text.ts";
import { misplacedTagHint, nearMissAt } from "./hints.ts";
import { findInnerTag } from "./inner-tags.ts";
import { isDirected } from "./keywords.ts";
import { type Line, lineAbove } from "./lines.ts";
import { CLOSE_BRACKET, EMOJI, matchAt, OPEN_BRACKET, skip, skipDecoration, withoutCode } from "./markup.ts";
import type { Hint, Names, StatementType } from "./statement.ts";
import { introducesTag, isConditional } from "./tag-lead-ins.ts";
import { takesNoFields } from "./tags.ts";
import { isNegation, isTemplate } from "./values.ts";

export interface Scan {
  readonly blocks: Block[];
  /** The last tag that never closes, and the index of its line. */
  unclosed: { readonly type: StatementType; readonly line: number } | null;
  /** What looked like a tag and was not read: the hint for it, and its type where that is known. */
  readonly misses: { readonly hint: Hint; readonly type?: StatementType }[];
}

const BRACKET = new RegExp(`(${OPEN_BRACKET})|(${CLOSE_BRACKET})|\`[^\`]{1,200}\``, "g");
const LINK_TARGET = /\([^\s()]{0,2000}[/.#][^\s()]{0,2000}\)/y;
const ABOUT_THE_TAG =
  /[*_]{0,3} (?:is (?:the|a|what|how|for)|means|closes|marks|tells|tags?|(?:is|(?:would|might|could) be) (?:premature|wrong|false|misleading|a lie|too (?:early|soon)|overkill))\b/y;
/** What follows a DONE that is only asked about, promised or taken back. */
const NOT_MEANT =
  /[*_]{0,3}(?:[?？]|[ ,.(…—–-]{1,5}not (?:yet|really|quite)(?! [a-z])| (?:will (?:follow|come|be (?:posted|sent))|comes (?:later|after)|was (?:premature|wrong|a mistake)|when|once(?! again| more))\b)/y;
const BETWEEN_TAGS = /[*_]{0,3} ?(?:[,;|/&]|->|and |then )?/y;
const WORDS = /(?<![@\w-])[\p{L}\p{N}]/u;
const ASKS = /\b(?:you|yours|please|pls|take|over to)\b/i;
const ASKS_NOTHING = /\bthank|[[【]|status\?|handoff:/i;
const ESCAPED = /^[^[]*\\\[/;
const KEYWORD_IN_CODE = /`((?:handoff|standup|status)[:?]?)`(?=:?$|:? (?:[-•] )?[\w ]{1,20}:)/i;
const LABEL_IN_CODE = /^(\W{0,6})`(\W{0,3}(?:sos|decision|proposal|disagree))(?::`|`:)(?! (?:is|means|and|or)\b)/i;
/** A tag in inline code that is a sentence of its own, at the start or the end of a line. */
const TAG_IN_CODE = new RegExp(
  `^(\\W{0,6})\`(\\[[A-Z]{3,12}:[^\`]{1,400}\\])\`(?= [—–${EMOJI}A-Z\\d]| - )|(?<=[.!${EMOJI}] )\`(\\[[A-Z]{3,12}:[^\`]{1,400}\\])\`$`,
);
const MOST_MISSES = 10;
const MOST_TAG_LINES = 20;

/** A line without Markdown's escapes for brackets, and without backticks if it is nothing but inline code. */
function unwrapLine(line: string): string {
  const text = line.includes("\\[") && ESCAPED.test(line) ? line.replace(/\\([[\]])/g, "$1") : line;
  if (!text.includes("`")) return text;
  const hasWords = WORDS.test(withoutCode(text).replace(/^\d{1,2}[.)]/, ""));
  if (!hasWords) return text.replaceAll("`", "");
  const tag = TAG_IN_CODE.exec(text);
  const words = text.slice(0, tag?.index ?? 0).replace(/[.!] $/, "");
  const isSaid =
    tag && !introducesTag(words) && !isConditional(words) && !/\b(?:tags?|format|syntax|means)\b/i.test(text);
  const unwrapped = isSaid ? text.replace(TAG_IN_CODE, "$1$2$3") : text;
  return unwrapped.replace(KEYWORD_IN_CODE, "$1").replace(LABEL_IN_CODE, "$1$2:");
}

interface Closing {
  readonly text: string;
  readonly line: number;
  /** The closing line as it was read, and the position after the bracket. */
  readonly source: string;
  readonly end: number;
}

/** Follows a tag's text to its closing bracket, over nested brackets and wrapped lines. */
function closingOf(lines: readonly Line[], index: number, first: string, start: number, names: Names): Closing | null {
  let depth = 1;
  let text = "";
  for (let line = index, source = first, from = start; line < index + MOST_TAG_LINES; from = 0) {
    BRACKET.lastIndex = from;
    for (let bracket = BRACKET.exec(source); bracket; bracket = BRACKET.exec(source)) {
      if (bracket[1]) depth++;
      else if (bracket[2]) depth--;
      if (depth === 0) return { text: text + source.slice(from, bracket.index), line, source, end: bracket.index + 1 };
    }
    text += `${source.slice(from)} `;
    const next = lines[++line];
    if (next?.kind !== "own" || headAt(next.text, 0, names)) break;
    source = next.text;
  }
  return null;
}

/** The names that open the words before a head, if those words are only names or ask something of them. */
function addressIn(before: string, names: Names): Addressees | null {
  const found = parseOpeningNames(before, skipDecoration(before, 0), names);
  if (!found) return null;
  const rest = before.slice(found.end);
  return rest === "" || (found.explicit && ASKS.test(rest) && !ASKS_NOTHING.test(rest)) ? found : null;
}

/** Where the next sentence that opens with a tag starts, or else the line's end. */
function nextTag(text: string, from: number, names: Names): number {
  for (let at = nextSentence(text, from); at >= 0; at = nextSentence(text, at)) {
    const head = headAt(text, at, names);
    if (head?.deliberate && (head.form !== "bare" || head.addressees) && !head.ended) return at;
  }
  return text.length;
}

/** Whether what follows a tag shows it to be a link, or something that the sentence talks about. */
function isOnlyMentioned({ form, type }: Head, text: string, end: number): boolean {
  if ((form !== "open" && form !== "closed") || end === text.length) return false;
  const follows = (pattern: RegExp): boolean => matchAt(pattern, text, end) !== null;
  return follows(LINK_TARGET) || follows(ABOUT_THE_TAG) || (type === "done" && follows(NOT_MEANT));
}

/** Whether the words after a tag, on its line, are its fields. Unless the tag has a form, a bracket there may be the next tag. */
function opensWithField(words: string, type: StatementType): boolean {
  if (takesNoFields(type) || (subjectKeyOf(type) === undefined && /[[【]/.test(words))) return false;
  return fieldOf(words, type)?.known === true;
}

/** Reads the statements that start on one line. Returns the last line that they take, or -1 if there is none. */
export function scanLine(lines: readonly Line[], first: number, names: Names, scan: Scan): number {
  let index = first;
  let text = unwrapLine(lines[index]?.text ?? "");
  let found = false;
  const open = (head: Head, start: Position, words: string, end: number): Block => {
    const above = !head.addressees && !found && isDirected(head.type);
    const before = start.at === 0 ? lineAbove(lines, first) : start.text.slice(0, start.at);
    const addressees = head.addressees ?? (above ? addressIn(before, names) : null);
    const block = new Block(head, addressees, words, start, { line: index, text, at: end });
    scan.blocks.push(block);
    found = true;
    return block;
  };
  const miss = (hint: Hint | null, type?: StatementType): void => {
    if (hint && scan.misses.length < MOST_MISSES) scan.misses.push({ hint, ...(type && { type }) });
  };
  const aboutPeer = lines[first]?.aboutPeer;
  // Where the current sentence ends. It is kept, so that a sentence with many tags is searched once.
  let sentenceEnd = 0;
  for (let at = 0; at >= 0 && at < text.length; ) {
    let head = headAt(text, at, names);
    let said = true;
    if (!head || (aboutPeer && !isDirected(head.type))) {
      if (at >= sentenceEnd) {
        const next = nextSentence(text, at);
        sentenceEnd = next < 0 ? text.length : next;
      }
      const inner = aboutPeer ? null : findInnerTag(text, at, sentenceEnd, names);
      if (!inner) {
        if (!aboutPeer) miss(nearMissAt(text, at));
        at = sentenceEnd;
        continue;
      }
      ({ at, head, said } = inner);
    }
    const start = { line: index, text, at };
    const closing = head.form === "open" ? closingOf(lines, index, text, head.end, names) : null;
    if (head.form === "open" && !closing) {
      if (!said) break;
      // An SOS counts even without its closing bracket.
      if (head.type === "sos") open(head, start, text.slice(head.end), text.length);
      scan.unclosed = { type: head.type, line: index };
      return index;
    }
    if (closing && closing.line > index) [index, text, sentenceEnd] = [closing.line, closing.source, 0];
    const end = closing?.end ?? head.end;
    if (isOnlyMentioned(head, text, end)) {
      at = nextSentence(text, end);
      continue;
    }
    if (!said) {
      const words = closing?.text.trim() ?? "";
      if (!isTemplate(words) && !isNegation(head.type, words)) miss(misplacedTagHint(head.type), head.type);
      at = end;
      continue;
    }
    at = skip(BETWEEN_TAGS, text, end);
    if (closing) {
      const block = open(head, start, closing.text, end);
      if (at < text.length && opensWithField(text.slice(at, at + 80), head.type)) {
        const stop = nextTag(text, at, names);
        block.addJoined(text.slice(at, stop), true);
        block.end = { line: index, text, at: stop };
        at = stop;
      }
    } else {
      const adjoining = head.form === "closed" && /^(?:open|closed)$/.test(headAt(text, at, names)?.form ?? "");
      if (!adjoining) at = nextTag(text, head.type === "status" ? end - 1 : end, names);
      const words = adjoining ? { text: "", end: at } : textAfter(head, text, start.at, at);
      open(head, start, words.text, words.end);
    }
  }
  return found ? index : -1;
}
