import { type Span, type Text, toPlainText } from "../../protocols/core/text.ts";

export interface SplitOptions {
  readonly limit: number;
  readonly lead?: Text | undefined;
  /** A span's rendered size, markup and escapes included. For strings, bold and code, at least the text's length. */
  readonly measure: (span: Span) => number;
}

type Measure = SplitOptions["measure"];
type Cuttable = string | Extract<Span, { type: "bold" | "code" }>;

/** A place in a text: before character `offset` of span `index`. */
interface Position {
  readonly index: number;
  readonly offset: number;
}

const isCuttable = (span: Span): span is Cuttable =>
  typeof span === "string" || span.type === "bold" || span.type === "code";
const textOf = (span: Cuttable): string => (typeof span === "string" ? span : span.text);

function sliceSpan(span: Cuttable, from: number, to?: number): Span {
  return typeof span === "string" ? span.slice(from, to) : { ...span, text: span.text.slice(from, to) };
}

/** The furthest end at which the span, from `from` on, still fits in `room`. */
function furthestEnd(span: Cuttable, from: number, room: number, measure: Measure): number {
  const text = textOf(span);
  let fits = from;
  let most = Math.min(text.length, from + room);
  for (let end = most; fits < most; end = Math.ceil((fits + most) / 2)) {
    if (measure(sliceSpan(span, from, end)) <= room) fits = end;
    else most = end - 1;
  }
  return fits > from && (text.codePointAt(fits - 1) ?? 0) > 0xffff ? fits - 1 : fits;
}

/** Where the part that opens at `start` ends. */
function nextCut(spans: Text, start: Position, room: number, measure: Measure): Position {
  let line: Position | undefined;
  let word: Position | undefined;
  let left = room;
  for (let index = start.index; index < spans.length; index++) {
    const span = spans[index] as Span;
    const first = index === start.index;
    const from = first ? start.offset : 0;
    if (!first && typeof span !== "string") word = { index, offset: 0 };
    if (!isCuttable(span)) {
      left -= measure(span);
      if (left < 0) return line ?? { index, offset: 0 };
      continue;
    }
    const text = textOf(span);
    const end = furthestEnd(span, from, left, measure);
    const taken = text.slice(from, end);
    if (taken.includes("\n")) line = { index, offset: from + taken.lastIndexOf("\n") + 1 };
    // Bold and code move whole to the next part, rather than break at a space.
    if (taken.includes(" ") && (first || typeof span === "string"))
      word = { index, offset: from + taken.lastIndexOf(" ") + 1 };
    if (end < text.length) {
      const oneCharacter = (text.codePointAt(from) ?? 0) > 0xffff ? 2 : 1;
      return line ?? word ?? { index, offset: first && end === from ? from + oneCharacter : end };
    }
    if (taken) left -= measure(sliceSpan(span, from));
  }
  return { index: spans.length, offset: 0 };
}

function spansBetween(spans: Text, start: Position, end: Position): Span[] {
  return spans.slice(start.index, end.index + (end.offset > 0 ? 1 : 0)).flatMap((span, i) => {
    if (!isCuttable(span)) return [span];
    const piece = sliceSpan(span, i === 0 ? start.offset : 0, start.index + i === end.index ? end.offset : undefined);
    return textOf(piece as Cuttable) ? [piece] : [];
  });
}

/**
 * Cuts text into one or more parts that each open with `lead` and measure at most `limit`: after a line if it can, else
 * after a word, and never inside a surrogate pair. Bold and code stay so on both sides of a cut. Nothing is lost but a
 * part that would be only white space, which platforms refuse. A lead of over half the limit opens the first part only.
 */
export function splitText(text: Text, { limit, lead = [], measure }: SplitOptions): Text[] {
  const room = lead.reduce((left: number, span) => left - measure(span), limit);
  if (room < limit / 2) return splitText([...lead, ...text], { limit, measure });
  const spans = text.map((span) => (isCuttable(span) || measure(span) <= room ? span : toPlainText([span])));
  const parts: Text[] = [];
  for (let start: Position = { index: 0, offset: 0 }; start.index < spans.length; ) {
    const end = nextCut(spans, start, room, measure);
    const part = spansBetween(spans, start, end);
    if (part.some((span) => !isCuttable(span) || textOf(span).trim())) parts.push([...lead, ...part]);
    start = end;
  }
  return parts.length > 0 ? parts : [lead];
}
