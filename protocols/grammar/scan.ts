import { type Addressees, addressAt } from "./addressees.ts";
import { Block, type Position } from "./block.ts";
import { fieldOf } from "./fields.ts";
import { type Head, headAt, nextSentence, textAfter } from "./head.ts";
import type { Line } from "./lines.ts";
import { CLOSE, EMOJI, matchAt, OPEN, skip, skipOrnament, withoutCode } from "./markup.ts";
import { noiseOf } from "./noise.ts";
import type { Names, StatementType } from "./statement.ts";
import { isDirected, KEYWORDS } from "./vocabulary.ts";

export interface Scan {
  readonly blocks: Block[];
  /** The last tag that never closes, and the index of its line. */
  unclosed: { readonly type: StatementType; readonly line: number } | null;
}

const HAS_KEYWORD = new RegExp(KEYWORDS, "i");
const BRACKET = new RegExp(`(${OPEN})|(${CLOSE})|\`[^\`]{1,200}\``, "g");
const LINK_TARGET = /\([^\s()]{0,2000}[/.#][^\s()]{0,2000}\)/y;
const ABOUT_THE_TAG = /[*_]{0,3} (?:is (?:the|a|what|how|for)|means|tags?)\b/y;
/** What follows a DONE that is only asked about, promised or taken back. */
const NOT_MEANT =
  /[*_]{0,3}(?:[?？]|[ ,.(…—–-]{1,5}not (?:yet|really|quite)(?! [a-z])| (?:will (?:follow|come|be (?:posted|sent))|comes (?:later|after)|was (?:premature|wrong|a mistake)|when|once(?! again| more))\b)/y;
const BETWEEN_TAGS = /[*_]{0,3} ?(?:[,;|/&]|->|and |then )?/y;
const WORDS = /(?<![@\w-])[\p{L}\p{N}]/u;
const ASKS = /\b(?:you|yours|please|pls|take|over to)\b/i;
const ASKS_NOTHING = /\bthank|[[【]|status\?|handoff:/i;
const EMOJI_THEN_TAG = new RegExp(`^[^[【]{1,40}[${EMOJI}] ?(?=${OPEN})`);
const ESCAPED = /^[^[]*\\\[/;
const KEYWORD_IN_CODE = /`((?:handoff|standup|status)[:?]?)`(?=:?$|:? (?:[-•] )?[\w ]{1,20}:)/i;
const LABEL_IN_CODE = /^(\W{0,6})`(\W{0,3}(?:sos|decision|proposal|disagree))(?::`|`:)(?! (?:is|means|and|or)\b)/i;
const MOST_TAG_LINES = 20;

/** A line without Markdown's escapes for brackets, and without backticks if it is nothing but inline code. */
function readable(line: string): string {
  const text = line.includes("\\[") && ESCAPED.test(line) ? line.replace(/\\([[\]])/g, "$1") : line;
  if (!text.includes("`")) return text;
  const hasWords = WORDS.test(withoutCode(text).replace(/^\d{1,2}[.)]/, ""));
  return hasWords ? text.replace(KEYWORD_IN_CODE, "$1").replace(LABEL_IN_CODE, "$1$2:") : text.replaceAll("`", "");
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
  const found = addressAt(before, skipOrnament(before, 0), names);
  if (!found) return null;
  const rest = before.slice(found.end);
  return rest === "" || (found.explicit && ASKS.test(rest) && !ASKS_NOTHING.test(rest)) ? found : null;
}

function lineAbove(lines: readonly Line[], index: number): string {
  const line = lines[index - 1]?.kind === "blank" ? lines[index - 2] : lines[index - 1];
  return line?.kind === "own" ? line.text : "";
}

/** Where a tag starts that follows an acknowledgement and an emoji, which stands in for the full stop. Otherwise 0. */
function afterAcknowledgement(text: string): number {
  const words = EMOJI_THEN_TAG.exec(text)?.[0];
  return words && /^\w/.test(words) && noiseOf(words) === "ack" ? words.length : 0;
}

/** Where the next sentence that opens with a tag starts, or else the line's end. */
function nextTag(text: string, from: number, names: Names): number {
  for (let at = nextSentence(text, from); at >= 0; at = nextSentence(text, at)) {
    const head = headAt(text, at, names);
    if (head?.deliberate && (head.form !== "bare" || head.addressees)) return at;
  }
  return text.length;
}

/** Whether what follows a tag shows it to be a link, or something that the sentence talks about. */
function isOnlyMentioned({ form, type }: Head, text: string, end: number): boolean {
  if (form === "bare" || end === text.length) return false;
  const follows = (pattern: RegExp): boolean => matchAt(pattern, text, end) !== null;
  return follows(LINK_TARGET) || follows(ABOUT_THE_TAG) || (type === "done" && follows(NOT_MEANT));
}

/** Reads the statements that start on one line. Returns the last line that they take, or -1 if there is none. */
function scanLine(lines: readonly Line[], first: number, names: Names, scan: Scan): number {
  let index = first;
  let text = readable(lines[index]?.text ?? "");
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
  for (let at = afterAcknowledgement(text); at >= 0 && at < text.length; ) {
    const head = headAt(text, at, names);
    if (!head || (lines[first]?.aboutPeer && !isDirected(head.type))) {
      at = nextSentence(text, at);
      continue;
    }
    const start = { line: index, text, at };
    const closing = head.form === "open" ? closingOf(lines, index, text, head.end, names) : null;
    if (head.form === "open" && !closing) {
      // A call for help is worth more than its punctuation.
      if (head.type === "sos") open(head, start, text.slice(head.end), text.length);
      scan.unclosed = { type: head.type, line: index };
      return index;
    }
    if (closing) [index, text] = [closing.line, closing.source];
    const end = closing?.end ?? head.end;
    if (isOnlyMentioned(head, text, end)) {
      at = nextSentence(text, end);
      continue;
    }
    at = skip(BETWEEN_TAGS, text, end);
    if (closing) {
      const block = open(head, start, closing.text, end);
      if (at < text.length && fieldOf(text.slice(at, at + 80), head.type)?.known) {
        const stop = nextTag(text, at, names);
        block.addJoined(text.slice(at, stop), true);
        block.end = { line: index, text, at: stop };
        at = stop;
      }
    } else {
      const adjoining = head.form === "closed" && (headAt(text, at, names)?.form ?? "bare") !== "bare";
      if (!adjoining) at = nextTag(text, head.type === "status" ? end - 1 : end, names);
      open(head, start, adjoining ? "" : textAfter(head, text, start.at, at), at);
    }
  }
  return found ? index : -1;
}

/** Finds each statement's head, and gives it the lines that belong to it. */
export function scanLines(lines: readonly Line[], names: Names): Scan {
  const scan: Scan = { blocks: [], unclosed: null };
  let block: Block | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as Line;
    if (line.kind !== "own") {
      block?.addOther(line, index);
      continue;
    }
    if (block?.encloses(line)) {
      block.extend(line.text, index);
      continue;
    }
    const field = block?.fieldIn(line);
    if (!field?.known && HAS_KEYWORD.test(line.text)) {
      const count = scan.blocks.length;
      const last = scanLine(lines, index, names, scan);
      if (last >= 0) {
        block = scan.blocks.length > count ? scan.blocks.at(-1) : undefined;
        index = last;
        continue;
      }
    }
    if (!block) continue;
    if (field?.key === "task" && block.head.type === "handoff" && block.values.get("task")) {
      const start = { line: index, text: "", at: 0 };
      block = new Block(block.head, block.addressees, "", start, start);
      scan.blocks.push(block);
    }
    if (field) block.addField(field, line, index);
    else block.addOther(line, index);
  }
  return scan;
}
