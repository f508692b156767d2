import { MAX_MESSAGE_BYTES } from "../core/rule-defaults.ts";
import type { Block } from "./block.ts";
import { subjectKeyOf } from "./field-labels.ts";
import { fieldOf } from "./fields.ts";
import { findBlocks } from "./find-blocks.ts";
import { linesOf, stripFence, stripRuntimeText } from "./lines.ts";
import { CLOSE_BRACKET } from "./markup.ts";
import { parse } from "./parse.ts";
import { prefixOf } from "./prefix.ts";
import type { Names } from "./statement.ts";

const MARKER = "(?:[([](?:(?:part )?\\d{1,2} ?(?:/|of) ?\\d{1,2}|cont(?:inued|'d|d|\\.)?)[)\\]]|\\d/\\d(?=:|\\n))";
const OPENING_MARKER = new RegExp(`^${MARKER}:?\\s*`, "i");
const CLOSING_MARKER = new RegExp(`${MARKER}$`, "i");
const CLOSING_BRACKET = new RegExp(CLOSE_BRACKET);
const MAY_CONTINUE = new RegExp(`[:：)]|${CLOSE_BRACKET}`);
const NEW_SUBJECT = /^[@>]|[:：?？][*_]{0,3}$/;
/** A post this long may have been cut by a platform, the strictest of which allows 2,000 characters. */
const CUT_LENGTH = 1500;

function withoutClosingMarker(text: string): string {
  const marker = CLOSING_MARKER.exec(text.slice(-20))?.[0];
  return marker ? text.slice(0, -marker.length).trimEnd() : text;
}

/** A post without its chunk markers, and with its prefix apart. */
interface Chunk {
  readonly prefix: string;
  readonly body: string;
  readonly marked: boolean;
}

function chunkOf(post: string, names: Names): Chunk {
  const whole = stripFence(stripRuntimeText(post), names).trim();
  const unmarked = whole.replace(OPENING_MARKER, "");
  const label = prefixOf(unmarked, names);
  const prefix = unmarked.slice(0, label?.handle ? label.end : 0);
  const rest = unmarked.slice(prefix.length).trimStart();
  const body = withoutClosingMarker(rest.replace(OPENING_MARKER, ""));
  return { prefix, body, marked: unmarked.length < whole.length || body.length < rest.length };
}

/**
 * What goes between a block and a post that continues it, or null if the post does not. `split` says that a length limit
 * or a marker such as `(2/2)` split them, and `atEnd` that nothing stands between them.
 */
function separatorOf(block: Block, { body, marked }: Chunk, split: boolean, atEnd: boolean): string | null {
  const { type } = block.head;
  const lines = body.split("\n");
  const fields = lines.map((line) => fieldOf(line.trim(), type));
  const [opening] = fields;
  const subjectKey = subjectKeyOf(type);
  if (fields.some((field) => field && field.key === subjectKey && block.values.has(field.key))) return null;
  const firstNew = fields.findIndex((field) => block.expects(field));
  if (firstNew === 0 || (opening?.listed && !opening.known && subjectKey)) return "\n";
  if (block.values.size === 0) return null;
  const runsOn = /^\p{Ll}/u.test(body);
  if (firstNew < 0) return (split && atEnd && runsOn) || (marked && !opening) ? " " : null;
  if (split || runsOn) return opening?.listed ? "\n" : " ";
  // A new paragraph above the missing fields continues the last value, unless it starts another subject.
  return lines.slice(0, firstNew).some((line) => NEW_SUBJECT.test(line.trim())) ? null : "\n\n";
}

/** The two posts as one text, if `next` only continues the block or tag that `previous` left open. Otherwise null. */
export function joinContinuation(previous: string, next: string, names: Names): string | null {
  const cut = previous.length >= CUT_LENGTH;
  if ((!cut && !MAY_CONTINUE.test(next)) || previous.length + next.length > MAX_MESSAGE_BYTES) return null;
  const second = chunkOf(next, names);
  const alone = parse(second.body, names);
  // Fields with no head can be a loose statement alone. If the previous post lacks those fields, they continue it.
  if (alone.statements.some(({ loose }) => !loose) || alone.hints.length > 0 || alone.noise) return null;

  const first = chunkOf(previous, names);
  const start = first.prefix + first.body;
  const { speaker, lines } = linesOf(start, names);
  const { blocks, unclosed } = findBlocks(lines, names);
  const block = blocks.at(-1);
  if (!block && !unclosed) return null;
  if (alone.statements.some(({ type }) => type !== block?.head.type || !subjectKeyOf(type))) return null;
  if (speaker && second.prefix && prefixOf(second.prefix, names)?.handle !== speaker) return null;

  if (unclosed && unclosed.line >= (block?.lastLine ?? 0)) {
    const joined = `${start} ${second.body}`;
    if (CLOSING_BRACKET.test(second.body) && !findBlocks(linesOf(joined, names).lines, names).unclosed) return joined;
    if (unclosed.type !== "sos") return null;
  }
  const split = cut || first.marked || second.marked;
  const atEnd = block?.lastLine === lines.length - 1;
  const separator = block && (split || atEnd) ? separatorOf(block, second, split, atEnd) : null;
  return separator === null ? null : start + separator + second.body;
}
