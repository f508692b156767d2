import { fieldKeyOf, fieldKeysOf, LABELS } from "./field-labels.ts";
import { dropClosingMark, matchAt, skip, skipDecoration, trimEndOf } from "./markup.ts";
import type { StatementType } from "./statement.ts";

export interface Field {
  readonly key: string;
  readonly known: boolean;
  /** Whether a bullet, a number or emphasis sets it apart from prose. */
  readonly listed: boolean;
  readonly value: string;
}

const LABEL = /`?([A-Za-z\xc0-\u1fff\u3040-\ud7af][^:：*`[\]<>@"!?.,;|]{0,39}?)[*_`]{0,3} ?[:：](?!\/\/)/y;
const LOOSE_LABEL = new RegExp(
  `(${LABELS})(?:[*_]{0,3}(?:$| (?:[-–—=|→·]|->) )|\\*\\* (?=\\w)|(?<=priority) (?=P[0-5]\\b))`,
  "iy",
);
const CLOSING_MARK = /[*_`]{1,3}/y;
const MOST_WORDS = 4;

const labelOf = (match: RegExpExecArray): string => (match[1] ?? "").toLowerCase().trimEnd();

/** The field that opens `text`: `- Task: x`, `**Task:** x`, a heading that is a known label, or `Task - x`. */
export function fieldOf(text: string, type: StatementType): Field | null {
  const inTable = text[0] === "|";
  const start = skipDecoration(text, inTable ? 1 : 0);
  const exact = matchAt(LABEL, text, start);
  const known = exact ? fieldKeyOf(labelOf(exact), type) : undefined;
  const loose = known ? null : matchAt(LOOSE_LABEL, text, start);
  const match = loose ?? exact;
  if (!match) return null;
  const key = loose ? fieldKeyOf(labelOf(loose), type) : known;
  const label = key ?? labelOf(match);
  if (loose && !fieldKeysOf(type).includes(key ?? "")) return null;
  let end = start + match[0].length;
  if (!key && (label.split(" ").length > MOST_WORDS || /\d:\d/.test(text.slice(end - 2, end + 1)))) return null;
  const afterMark = skip(CLOSING_MARK, text, end);
  if (afterMark > end) {
    const mark = text.slice(end, afterMark);
    const closes = text.slice(0, start + 1).includes(mark) && !match[0].slice(1).includes(mark);
    if (closes || (text[afterMark] ?? " ") === " ") end = afterMark;
  }
  const rest = dropClosingMark(text.slice(0, end), text.slice(end).trimStart());
  const value = inTable ? trimEndOf(rest, " |") : rest;
  return { key: label, known: key !== undefined, listed: start > 0, value };
}

const LABEL_END = /[:：](?!\/\/)/;
const JOINED = new RegExp(
  `(?:^|([-–—•·|;,.*]|(?<= )/|\\d[.)]) {1,4}|([|;；])| )([*_\`]{0,3})(${LABELS}|(?<=[-•|] [*_]{0,3})[a-z]{2,20})[*_\`]{0,3}[:：](?!//)`,
  "gi",
);

/**
 * Splits off the further fields that share a line. With `spaced`, a mere space may come before a label. Otherwise it
 * takes punctuation, so that a value can mention a label.
 */
export function splitFields(text: string, type: StatementType, spaced: boolean): [string, ...Field[]] {
  if (!LABEL_END.test(text)) return [text];
  const starts: number[] = [];
  const ends: number[] = [];
  let lowerCase = false;
  JOINED.lastIndex = 0;
  for (let match = JOINED.exec(text); match; match = JOINED.exec(text)) {
    const [whole, bullet, bar, marks = "", label = ""] = match;
    const key = fieldKeyOf(label.toLowerCase(), type);
    const capital = label.charCodeAt(0) < 97;
    const parted = bar !== undefined || (bullet !== undefined && (capital || !",.".includes(bullet)));
    const expected =
      key !== undefined && fieldKeysOf(type).includes(key) && (key !== "to" || parted || match.index === 0);
    if (match.index === 0 && expected && !capital) lowerCase = true;
    const splits = expected
      ? parted || (spaced && (capital || lowerCase || match.index === 0))
      : spaced && parted && capital && starts.length > 0;
    if (!splits) continue;
    ends.push(match.index);
    starts.push(match.index + whole.indexOf(marks + label));
  }
  const piece = (from: number, to: number | undefined): string =>
    to === undefined ? text.slice(from) : trimEndOf(text.slice(from, to), " -–—•·|;,");
  const parts: [string, ...Field[]] = [piece(0, ends[0])];
  starts.forEach((start, i) => {
    const field = fieldOf(piece(start, ends[i + 1]), type);
    if (field) parts.push(field);
  });
  return parts;
}
