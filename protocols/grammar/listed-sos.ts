import type { Block } from "./block.ts";
import { namesAFault } from "./emergency-prose.ts";
import { type Line, ownText } from "./lines.ts";
import { BULLET, EMOJI, SIREN, stripMarkup } from "./markup.ts";
import { opensWithNone } from "./none-to-report.ts";
import { TRANSLATED_KEYWORDS, TRANSLATED_RECAP } from "./translations.ts";
import { isEmptyValue } from "./values.ts";

const anyWord = (words: string, unspaced = "(?!)"): RegExp =>
  new RegExp(`(?<!\\p{L})(?:${words})(?!\\p{L})|${unspaced}`, "iu");

const SUMMARY = anyWord(
  "summary|recap|digest|round-?up|wrap-?up|highlights|timeline|post-?mortem|overnight|last night|yesterday|" +
    `(?:daily|weekly|nightly|morning|evening|shift|eod|end.of.\\w+) (?:\\w+ )?(?:report|update|log|notes|brief\\w*|review)|${TRANSLATED_RECAP.words}`,
  TRANSLATED_RECAP.unspaced,
);
const ENDED =
  "resolved|fixed|recovered|cleared|handled|solved|all clear|false alarm|resuelta|solucionad[oa]|resolvida|résolue|" +
  `réglée?|erledigt|risolta|opgelost|решена|устранен[оа]?|已修复|已恢复|復旧済み|${TRANSLATED_KEYWORDS.resolved.replaceAll(",", "|")}`;
/** A word for "resolved" that is a clause of its own, perhaps with when or how. In "resolved to the wrong host" it is not. */
const MARKED_ENDED = new RegExp(
  `(?:[,;.([（，、—–→✅✔]|\\s-{1,2}>?)[\\s${EMOJI}]{0,6}(?:(?:status:|now|since|already|was|ya|já|déjà|bereits|inzwischen|уже) )?(?:${ENDED})` +
    `(?:(?:(?: \\p{L}{1,5}){0,2} ~?\\d| (?:by|after|with|within|via|itself)\\b|, no action)[^,;.()]{0,50})?[\\s.!。)\\]）${EMOJI}]{0,8}$`,
  "iu",
);
const PAST_TIME = /\d[:h]\d\d|\d ?[ap]m\b|\b(?:was|were|had|earlier|overnight|last night|yesterday)\b/i;
/** The present tense, a need or a return of the trouble. */
const PRESENT = anyWord(
  "is|are|am|has|have|\\w+n['’]t|cannot|not|no(?! action)|but|now(?! resolved| fixed)|since(?! resolved| fixed)|still|again|need\\w*|help|please|" +
    "urgent\\w*|ongoing|unresolved|open|worse|failed|nobody|" +
    "sigue|todavía|aún|otra vez|de nuevo|ahora|desde|está|ayuda|ainda|agora|de novo|encore|toujours|depuis|maintenant|est|aide|" +
    "noch|wieder|seit|jetzt|ist|nicht|hilfe|ancora|di nuovo|nog|weer|снова|опять|ещ[её]|сейчас|не",
  "仍|还|又|再次|现在|未|まだ|再び|再発|아직|다시",
);
const GOES_ON = anyWord(
  "still|again|is back(?! to| up| online)|recurr\\w+|worse|right now|happening|sigue|todavía|otra vez|de nuevo|ainda|de novo|" +
    "encore|toujours|immer noch|wieder|ancora|снова|опять",
  "仍|再次|まだ|再発|아직",
);
const LABELLED_ITEM = /^[-*•] [^:：]{1,30}[:：]/;
/** After "no" or "nothing", these tell of a fault. */
const LACKS_SOMETHING =
  /access|acc[eè]s|zugriff|conne[cx]|verbind|r[eé]spon|répond|antwort|work|fun[ck]|fonction|space|left|backup|power|can\b|help/i;
const MOST_LINES = 30;
const LONGEST_READ = 300;

/** The rest of the SOS's line, and the lines that continue it, up to the next item or paragraph. */
function ownLines({ start, words }: Block, lines: readonly Line[]): string[] {
  const found = [words];
  const indent = lines[start.line]?.indent ?? 0;
  for (const line of lines.slice(start.line + 1, start.line + MOST_LINES)) {
    if (line.kind !== "own" || (BULLET.test(line.text) && line.indent <= indent)) break;
    if (line.text !== words) found.push(line.text);
  }
  return found.map((text) => stripMarkup(text.slice(-LONGEST_READ)));
}

/** Whether the words before the SOS on its line, or a heading above it, open a summary. */
function isInSummary({ start, head }: Block, lines: readonly Line[]): boolean {
  const headings = lines
    .slice(Math.max(0, start.line - MOST_LINES), start.line)
    .map(ownText)
    .filter((text) => text.length <= 100 && !BULLET.test(text) && !/[a-z]\.$/.test(text));
  return [...headings, start.text.slice(Math.max(0, head.end - 100), head.end)].some((text) => SUMMARY.test(text));
}

/** An SOS with fields is an old one only in a summary, with its Issue marked as resolved and no action asked for. */
function endedFormOf(block: Block, lines: readonly Line[]): "unclear" | null {
  const { values, start } = block;
  const issue = stripMarkup((values.get("issue") ?? "").slice(-LONGEST_READ));
  if (!MARKED_ENDED.test(issue) || !isEmptyValue(values.get("action") ?? "")) return null;
  const mayGoOn = lines.slice(start.line, start.line + MOST_LINES).some((line) => GOES_ON.test(ownText(line)));
  return !mayGoOn && isInSummary(block, lines) ? "unclear" : null;
}

/** Whether an SOS is one labelled item among others, and opens with a word for "none", as in `- SOS: nothing came up`. */
function isEmptyItem({ start, head, words }: Block, lines: readonly Line[]): boolean {
  if (head.form === "open" || start.line === 0 || !BULLET.test(start.text) || SIREN.test(start.text)) return false;
  const isLabelled = (line: Line | undefined): boolean => LABELLED_ITEM.test(ownText(line));
  const text = stripMarkup(words.slice(0, LONGEST_READ));
  const isAmongOthers = isLabelled(lines[start.line - 1]) || isLabelled(lines[start.line + 1]);
  return isAmongOthers && opensWithNone(text) && !namesAFault(text) && !LACKS_SOMETHING.test(text);
}

/** Whether an SOS is the last item of a list, and has no text. */
const isUnfinishedItem = ({ start }: Block, lines: readonly Line[]): boolean =>
  start.line === lines.length - 1 &&
  BULLET.test(start.text) &&
  /SOS[*_:：]{0,4}$/.test(start.text.slice(-8)) &&
  BULLET.test(ownText(lines[start.line - 1]));

/**
 * Whether an SOS is an entry in a summary, or calls itself resolved. It is `past` where it is both, and
 * `unclear` where the sender should be told that nobody was paged.
 */
export function listedSosOf(block: Block, lines: readonly Line[]): "past" | "unclear" | null {
  if (block.hasFormFields) return endedFormOf(block, lines);
  // A streamed list may have paused just before the word "none".
  if (block.words === "") return isUnfinishedItem(block, lines) ? "unclear" : null;
  if (isEmptyItem(block, lines)) return "unclear";
  const { start, end, head } = block;
  const [words = "", ...more] = ownLines(block, lines);
  const afterTag = head.form === "open" ? end.text.slice(end.at, end.at + LONGEST_READ) : "";
  const text = words + stripMarkup(afterTag);
  const mark = MARKED_ENDED.exec(text)?.[0];
  // The issue itself may be copied from the old SOS, in the present tense.
  if (GOES_ON.test([text, ...more].join("\n")) || PRESENT.test([mark ?? text, ...more].join("\n"))) return null;
  const inSummary = isInSummary(block, lines);
  const below = lines.slice(end.line + 1, end.line + MOST_LINES).map((line) => ownText(line).slice(0, LONGEST_READ));
  const mayGoOn = below.some((each) => GOES_ON.test(each));
  if (mark !== undefined) return inSummary && !mayGoOn ? "past" : inSummary || !mayGoOn ? "unclear" : null;
  const isDated = PAST_TIME.test(start.text.slice(0, LONGEST_READ));
  return inSummary && isDated && !mayGoOn && (BULLET.test(start.text) || start.at > 0) ? "unclear" : null;
}
