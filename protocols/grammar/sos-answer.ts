import type { Block } from "./block.ts";
import { type Line, lineAbove } from "./lines.ts";
import { EMOJI } from "./markup.ts";

const ANSWER = "response|reply|answer|ack|acknowledge?ment|acknowledged|received|respuesta|resposta|réponse|antwort";
/** All that follows the keyword in `SOS Response to @kit (I1)`. In `SOS: response times doubled` there is more. */
const AFTER_KEYWORD = new RegExp(
  `^[([]?(?:${ANSWER})(?: plan| update| report)?[)\\]]?(?: (?:to|for|from|by|re) @?[\\w-]{1,40}|[ ,—–-]{1,3}(?:@[\\w-]{1,40}|I\\d+)| \\([^()]{1,40}\\)){0,3}[ *_${EMOJI}]{0,8}(?:$|[:：.!]|[—–-] )`,
  "i",
);
const BEFORE_KEYWORD = new RegExp(
  `(?:^|[^\\p{L} ] ?|@[\\w-]{1,40} )(?:(?:re|aw|${ANSWER}) ?[:：]|(?:response|reply|replying|responding|answer) to(?: (?:your|the|@?[\\w-]{1,40}['’]s))?)[ *_[${EMOJI}]{0,8}$`,
  "iu",
);

/** Whether an SOS is headed as the answer to one, as in `SOS Response` or `Re: SOS`. `text` follows its keyword. */
export function isHeadedAsAnswer({ head, start }: Block, text: string, lines: readonly Line[]): boolean {
  const heading =
    head.form === "fields" ? lineAbove(lines, start.line).slice(0, 100) : start.text.slice(0, head.end).slice(-100);
  const keyword = heading.search(/\bSOS\b/i);
  if (keyword < 0) return false;
  const after = head.form === "fields" ? heading.slice(keyword + 3).replace(/^\W{0,4}/, "") : text;
  return AFTER_KEYWORD.test(after) || BEFORE_KEYWORD.test(heading.slice(0, keyword));
}
