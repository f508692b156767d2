import type { Block } from "./block.ts";
import type { Line } from "./lines.ts";
import { stripMarkup } from "./markup.ts";
import { sentenceAround } from "./own-sentence.ts";
import type { Statement } from "./statement.ts";
import { takesNoFields } from "./tags.ts";

const MOST_BEFORE = 500;
const MOST_AFTER = 3000;
/** The emphasis marks and punctuation between a tag and the words after it. */
const LEFTOVER = /^[*_`]{0,3}(?:[\s.,;:|—–。，：]|-(?= ))*/;
const HALF_CHARACTER = /^[\udc00-\udfff]|[\ud800-\udbff]$/;
const HAS_WORDS = /[a-z0-9\xc0-\u1fff\u3040-\ud7af]/i;

/** The prose so far, and then one more piece of it without markup, if that holds any words. */
function appendProse(prose: string, piece: string): string {
  if (piece === "" || !HAS_WORDS.test(piece)) return prose;
  return prose === "" ? stripMarkup(piece) : `${prose}\n${stripMarkup(piece)}`;
}

/** The lines after line `from` and before line `to`, except those in `taken`, which is sorted. */
function linesBetween(lines: readonly Line[], from: number, to: number, taken: readonly number[]): Line[] {
  const found: Line[] = [];
  for (let index = from + 1, next = 0; index < to; index++) {
    while (next < taken.length && (taken[next] as number) < index) next++;
    if (taken[next] !== index) found.push(lines[index] as Line);
  }
  return found;
}

function proseIn(lines: readonly Line[]): string {
  return lines.reduce((prose, { kind, text }) => (kind === "own" ? appendProse(prose, text) : prose), "");
}

function shownIn(lines: readonly Line[]): string {
  return lines.flatMap(({ kind, text, quotation }) => (kind === "code" ? text : quotation) || []).join("\n");
}

const TASK_LABEL = /^\W{0,8}(?:(?:task|title)\W{1,4})?/i;
const HEAD_FIELD = /^\W{0,8}(?:status|state|type)\W{0,4}\w+\W{0,4}$/i;

/**
 * The lines of a block that are not prose. A tag such as DONE has no form, so a line such as `Result: 12 sent` below
 * it is its outcome or its reason, as any other words are.
 */
function takenLines({ head, lineIndexes }: Block, { subject }: Statement, lines: readonly Line[]): readonly number[] {
  if (lineIndexes.length === 0 || !takesNoFields(head.type)) return lineIndexes;
  return lineIndexes.filter((index) => {
    const text = stripMarkup(lines[index]?.text ?? "");
    return (
      text.replace(TASK_LABEL, "") === subject.replace(TASK_LABEL, "") ||
      (head.form === "fields" && HEAD_FIELD.test(text))
    );
  });
}

const restOf = (text: string, from: number, to: number): string =>
  from < to ? text.slice(from, to).replace(LEFTOVER, "") : "";

/** The statements, each with the prose around it. `blocks` holds the block that each one was read from. */
export function withProse(
  statements: readonly Statement[],
  blocks: readonly Block[],
  lines: readonly Line[],
): Statement[] {
  let linesAbove = lines.slice(0, blocks[0]?.start.line ?? 0);
  let above = proseIn(linesAbove);
  // A sender that puts code above its first tag does so for each tag of that kind. A quotation there is mostly the message
  // that it answers, but an owner must see it before approving "the draft above".
  const showsAbove = linesAbove.some(
    ({ kind, quotation }) => kind === "code" || (quotation && statements[0]?.type === "approval"),
  );
  return statements.map((statement, i) => {
    const block = blocks[i] as Block;
    const { start, end } = block;
    const previous = i > 0 ? blocks[i - 1]?.end : undefined;
    const next = blocks[i + 1]?.start;
    const lead =
      previous?.line === start.line ? restOf(start.text, previous.at, start.at) : start.text.slice(0, start.at);
    const before = appendProse(above, lead);
    // A line that ends in a colon leads into the next.
    const leadsIn = HAS_WORDS.test(lead) || (previous?.line !== start.line && /[:：]$/.test(above));

    const sharesLine = next?.line === end.line;
    const linesBelow = linesBetween(lines, end.line, next?.line ?? lines.length, takenLines(block, statement, lines));
    const shown = shownIn(
      showsAbove ? [...linesAbove, ...(statements[i + 1]?.type === statement.type ? [] : linesBelow)] : linesBelow,
    );
    linesAbove = linesBelow;
    above = proseIn(linesBelow);
    let after = appendProse("", restOf(end.text, end.at, sharesLine ? next.at : end.text.length));
    if (above !== "") after = after === "" ? above : `${after}\n${above}`;
    if (next && !sharesLine) after = appendProse(after, next.text.slice(0, next.at));

    if (before === "" && after === "" && shown === "") return statement;
    const result: { -readonly [Key in keyof Statement]: Statement[Key] } = { ...statement };
    if (before !== "") result.before = before.slice(-MOST_BEFORE).replace(HALF_CHARACTER, "");
    if (after !== "") result.after = after.slice(0, MOST_AFTER).replace(HALF_CHARACTER, "");
    if (shown !== "") result.shown = shown.slice(0, MOST_AFTER).replace(HALF_CHARACTER, "");
    const rest = end.text.slice(end.at, sharesLine ? next.at : undefined);
    const sentence = sentenceAround(leadsIn ? before : "", rest);
    if (sentence) result.sentence = sentence;
    return result;
  });
}

/** The words above a statement, unless they follow an earlier one of `all` and so belong to that. */
export function proseAbove(all: readonly Statement[], { before }: Statement): string | undefined {
  return all[0]?.before === before ? before : undefined;
}
