import type { Block } from "./block.ts";
import { type Line, ownText } from "./lines.ts";
import { BULLET } from "./markup.ts";
import type { Statement } from "./statement.ts";
import { TRANSLATED_RECAP } from "./translations.ts";

/* A heartbeat or an end-of-shift summary lists tags to tell how things stand, and may not mean to change anything. */

const HEADING = new RegExp(
  "(?<!\\p{L})(?:summary|recap|digest|round-?up|wrap-?up|heartbeat|eod|end.of.(?:day|shift|week)|(?:shift|status|daily) (?:report|board|notes)|" +
    `${TRANSLATED_RECAP.words})(?!\\p{L})|${TRANSLATED_RECAP.unspaced}`,
  "iu",
);
const LONGEST_HEADING = 60;

/** Whether a line heads a summary. */
export const headsASummary = (line: string): boolean => line.length <= LONGEST_HEADING && HEADING.test(line);

/** The statement, marked if it is one of a summary's items. `count` is the number of keywords in the message. */
export function withSummaryMark(
  statement: Statement,
  { start, head }: Block,
  count: number,
  lines: readonly Line[],
): Statement {
  if (count < 2 || start.line === 0 || (head.form === "open" && !BULLET.test(start.text))) return statement;
  const heading = ownText(lines.find(({ kind }) => kind !== "blank"));
  return headsASummary(heading) ? { ...statement, inSummary: true } : statement;
}
