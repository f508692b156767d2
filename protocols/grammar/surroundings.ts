import type { Block } from "./block.ts";
import type { Line } from "./lines.ts";
import { stripMarkup } from "./markup.ts";
import type { Statement } from "./statement.ts";

const MOST_BEFORE = 500;
const MOST_AFTER = 1000;
/** What a tag leaves behind on its line: the end of its emphasis, and the punctuation that sets the next words off. */
const LEFTOVER = /^[*_`]{0,3}(?:[\s.,;:|—–。，：]|-(?= ))*/;
const HALF_CHARACTER = /^[\udc00-\udfff]|[\ud800-\udbff]$/;
const HAS_WORDS = /[a-z0-9\xc0-\u1fff\u3040-\ud7af]/i;

/** The sender's own lines after line `from` and before line `to`, without those that `block` took as its fields. */
function linesBetween(lines: readonly Line[], from: number, to: number, block: Block | undefined): string[] {
  const found: string[] = [];
  if (to - from <= 1) return found;
  const taken = new Set(block?.taken);
  for (let index = from + 1; index < to; index++) {
    const line = lines[index] as Line;
    if (line.kind === "own" && !taken.has(index)) found.push(line.text);
  }
  return found;
}

function plain(pieces: readonly string[]): string {
  let text = "";
  for (const piece of pieces) if (HAS_WORDS.test(piece)) text += (text === "" ? "" : "\n") + stripMarkup(piece);
  return text;
}

/** The statements, each with the prose around it. `blocks` holds the block that each one was read from. */
export function withProse(
  statements: readonly Statement[],
  blocks: readonly Block[],
  lines: readonly Line[],
): Statement[] {
  let above = linesBetween(lines, -1, blocks[0]?.start.line ?? 0, undefined);
  return statements.map((statement, i) => {
    const block = blocks[i] as Block;
    const { start, end } = block;
    const previous = blocks[i - 1]?.end;
    const next = blocks[i + 1]?.start;
    const from = previous?.line === start.line ? previous.at : 0;
    const before = plain([...above, start.text.slice(from, start.at).replace(from > 0 ? LEFTOVER : "", "")]);

    const sharesLine = next?.line === end.line;
    const rest = end.text.slice(end.at, sharesLine ? next.at : undefined).replace(LEFTOVER, "");
    above = linesBetween(lines, end.line, next?.line ?? lines.length, block);
    const after = plain([rest, ...above, next && !sharesLine ? next.text.slice(0, next.at) : ""]);
    if (before === "" && after === "") return statement;
    return {
      ...statement,
      ...(before !== "" && { before: before.slice(-MOST_BEFORE).replace(HALF_CHARACTER, "") }),
      ...(after !== "" && { after: after.slice(0, MOST_AFTER).replace(HALF_CHARACTER, "") }),
    };
  });
}
