import { type Addressees, parseOpeningNames } from "./addressees.ts";
import { bareHead } from "./bare-heads.ts";
import { capitalsHeadAt } from "./capital-tags.ts";
import { subjectKeyOf } from "./field-labels.ts";
import { LEVEL, namesAfter, QUESTION, SEPARATOR, TRAILER, unknownName } from "./head-parts.ts";
import { BARE_KEYWORDS, isCapitals, isDirected, KEYWORDS, keywordOf } from "./keywords.ts";
import {
  CLOSE_BRACKET,
  EMOJI,
  matchAt,
  OPEN_BRACKET,
  SHORTCODE,
  SIREN,
  skip,
  skipDecoration,
  TASK_ID,
} from "./markup.ts";
import type { Names, StatementType } from "./statement.ts";
import { introducesTag, isConditional } from "./tag-lead-ins.ts";

/** The words that open a statement. */
export interface Head {
  readonly type: StatementType;
  readonly addressees: Addressees | null;
  /**
   * `open` is a tag whose text runs to a closing bracket, and `closed` is `[DONE]`. `bare` is a block's keyword with no
   * brackets, and `capitals` a tag's, as in `DONE: x`. `fields` has no keyword, and is known by its fields alone.
   */
  readonly form: "open" | "closed" | "bare" | "capitals" | "fields";
  /** Whether it cannot be ordinary prose. If it can, it is a statement only when its fields follow. */
  readonly deliberate: boolean;
  /** A priority among its words, as in `P1 HANDOFF` or `HANDOFF (P1)`. */
  readonly level?: string | undefined;
  /** A task's id that comes before the keyword, as in `T1 DONE`. */
  readonly id?: string | undefined;
  readonly resumed?: boolean;
  readonly loose?: boolean;
  /** Its sentence ends with the keyword, so it has no text. */
  readonly ended?: boolean;
  /** Where its text starts. */
  readonly end: number;
}

/** An opening bracket and its keyword. */
export const TAG_OPENING = `${OPEN_BRACKET}(?:[ *_\`${EMOJI}]|${SHORTCODE}){0,8}(?:(?:urgent|p[0-5]|task|status:|${TASK_ID}) )?(${KEYWORDS})(?![a-z0-9])`;

const TAG = new RegExp(TAG_OPENING, "iy");
/** Words that may come before a keyword which has no brackets. */
export const QUALIFIERS = "new|open|quick|task|urgent|another|daily|my|hourly|morning|p[0-5]|\\d\\d?:\\d\\d";
const BARE = new RegExp(`((?:(?:${QUALIFIERS}) ){0,2})[*_]{0,3}(${BARE_KEYWORDS})(?![a-z0-9])`, "iy");
/** Words that announce a block, as in `Here is my standup:`. */
export const ANNOUNCEMENT = "(?:here(?: is|['’]s)|(?:i(?: am|['’]m) )?(?:posting|sending|raising)) (?:my|an?|the) ";
const LEAD_IN = new RegExp(`${ANNOUNCEMENT}|[^>"“]{1,80}?(?=(?:🚨|🆘) ?[*_]{0,3}SOS)`, "iy");
const LONGEST_ANNOUNCEMENT = 100;
const ALARM = new RegExp(
  `(?:urgent|alert|help|emergency|critical|re|aw)[*_]{0,3}(?:[:,]| ?[/—–-])[*_ ${EMOJI}]{1,12}(?=${OPEN_BRACKET}?sos)`,
  "iy",
);
/** After a siren, one word in capitals or in a script without them, such as "urgent" in any language. */
const AFTER_A_SIREN =
  /(?:¡|(?!(?:NOT?|OLD|TEST|FALSE) )[\p{Lu}\p{Lo}]{2,12}[ :：,!—–-]{0,3}¡?)(?<![A-Z])(?=SOS ?[:：!！—–-])/uy;
/** Words before an addressee whose handoff ends the line, as in `Over to you @vega HANDOFF:`. */
const BEFORE_AN_ADDRESSEE = /[^>"“`]{1,80}? (?=@[\w-]{1,40}[ ,—–-]{1,3}[*_]{0,3}HANDOFF[*_:：]{1,4}$)/y;
/** A priority that opens a line, as in `[P1] @atlas HANDOFF` or `URGENT: @atlas HANDOFF`. */
const OPENING_LEVEL = /\[?(urgent|p[0-5])(?:\]|[*_]{0,3}(?::|!| ?[—–-]))[*_ ]{1,4}/iy;
const OPENING_ID = new RegExp(`\\[?(${TASK_ID})\\]?[*_]{0,3}(?::| ?[—–-])? [*_]{0,3}(?=${OPEN_BRACKET})`, "y");
/** A word in brackets that may stand before a tag, as in `[ACK] [HANDLING: T1]`. */
const BRACKETED_REMARK = /\[(?:ack\w{0,9}|ok|okay|received|roger|noted|update|fyi|reply)\] ?(?=\[\w+:)/iy;
/** Words that make a keyword in capitals the verb of a sentence, as in `I DISAGREE` or `And that's DONE!`. */
const SUBJECT_OF_KEYWORD =
  /I (?=\*{0,2}(?:DIS)?AGREE\b)|I(?:['’]m| am) (?:now )?\*{0,2}(?=HANDLING\b|BLOCKED\b)|(?:And t|T)hat(?:['’]s| is) \*{0,2}(?=DONE\*{0,2}[.!])/y;
const HANDOFF_TO_UNKNOWN = /(?!Type|TYPE)([A-Z][\w-]{1,30})[,:]? [*_]{0,3}HANDOFF[*_]{0,3}(?::|$)/y;
const CLOSING = new RegExp(CLOSE_BRACKET, "y");
const EMPTY_COLON = new RegExp(`[:：] ?(?=${CLOSE_BRACKET})`, "y");
/** Capitals that only start with a synonym, as in `[STARTING SOON]`. */
const MORE_CAPITALS = /[A-Z ]{2,40}\]/y;

function tagHead(text: string, tag: RegExpExecArray, before: Addressees | null, names: Names): Head | null {
  const keyword = tag[1] ?? "";
  const { type, exact, resumed, endsAlarm: loose } = keywordOf(keyword);
  const level = type === "handoff" ? LEVEL.exec(tag[0])?.[1] : undefined;
  const id = tag[0].length > keyword.length + 2 ? /[TI]\d+/.exec(tag[0])?.[0] : undefined;
  const head = (form: Head["form"], addressees: Addressees | null, end: number): Head => {
    return { type, addressees, form, deliberate: true, level, id, resumed, loose, end };
  };
  let at = tag.index + tag[0].length;
  if (type === "status") at = skip(QUESTION, text, at);
  const asks = at > tag.index + tag[0].length;
  const directed = isDirected(type);
  const inside = directed && !before ? namesAfter(text, at, names) : null;
  at = skip(EMPTY_COLON, text, skip(TRAILER, text, inside?.end ?? at));
  if (matchAt(CLOSING, text, at)) {
    if (type === "status" && !asks && !before && !inside) return null;
    // A gateway shows its own progress in this way: `[working]`, `[started]`.
    if (!exact && type !== "done" && !isCapitals(keyword)) return null;
    const after = directed && !before && !inside ? namesAfter(text, at + 1, names) : null;
    return head("closed", before ?? inside ?? after, after?.end ?? at + 1);
  }
  const end = skip(SEPARATOR, text, at);
  const inCapitals = text[at - 1] === " " && isCapitals(keyword) && (exact || !matchAt(MORE_CAPITALS, text, at));
  if ((type === "status" && !asks) || (end === at && !inCapitals && !inside)) return null;
  return head("open", before ?? inside, end);
}

/** A block's keyword that ends its line after a few words. Only the fields below can make it a statement. */
function announcedHead(text: string, at: number, addressees: Addressees | null, names: Names): Head | null {
  const addressed = matchAt(OPENING_LEVEL, text, at) ? at : skip(BEFORE_AN_ADDRESSEE, text, at);
  if (addressed > at) {
    const words = text.slice(at, addressed);
    const head = introducesTag(words) || isConditional(words) ? null : plainHead(text, addressed, addressed, names);
    return head && { ...head, deliberate: false };
  }
  const end = skip(LEAD_IN, text, at);
  const bare = end > at ? matchAt(BARE, text, skipDecoration(text, end)) : null;
  const head = bare && bareHead(text, end, bare, addressees, names);
  return head && subjectKeyOf(head.type) && head.end === text.length ? { ...head, deliberate: false } : null;
}

/** The head that opens the sentence at `start`, after any bullets, emphasis, emoji and addressees. */
export function headAt(text: string, start: number, names: Names): Head | null {
  const bare = skipDecoration(text, start);
  const first = skip(text[bare] === "[" ? BRACKETED_REMARK : SUBJECT_OF_KEYWORD, text, bare);
  const head = plainHead(text, start, first, names);
  const marked = head ? null : (matchAt(OPENING_LEVEL, text, first) ?? matchAt(OPENING_ID, text, first));
  if (!marked) return head;
  const rest = plainHead(text, start, skipDecoration(text, first + marked[0].length), names);
  return rest && (/^[#ti]/i.test(marked[1] ?? "") ? { ...rest, id: marked[1] } : { ...rest, level: marked[1] });
}

function plainHead(text: string, start: number, first: number, names: Names): Head | null {
  const addressees = parseOpeningNames(text, first, names);
  const opening = addressees?.end ?? first;
  const afterAlarm = text[opening] === "[" ? opening : skip(ALARM, text, opening);
  const hasSiren = afterAlarm === opening && first > start && SIREN.test(text.slice(start, first));
  const at = hasSiren ? skip(AFTER_A_SIREN, text, opening) : afterAlarm;
  const tag = matchAt(TAG, text, at);
  const bare = tag ? null : matchAt(BARE, text, at);
  const plain = bare && bareHead(text, start, bare, addressees, names);
  if (plain?.deliberate && plain.type !== "sos") return plain;
  // A name with no `@` before a tag in capitals may be that of a peer whose work is being reported.
  const head = tag
    ? tagHead(text, tag, addressees, names)
    : ((addressees?.explicit ? capitalsHeadAt(text, at, addressees) : capitalsHeadAt(text, first, null)) ?? plain);
  if (head) return head;
  const stranger = addressees ? null : matchAt(HANDOFF_TO_UNKNOWN, text, first);
  if (!stranger) return text.length - at > LONGEST_ANNOUNCEMENT ? null : announcedHead(text, at, addressees, names);
  const end = first + stranger[0].length;
  return { type: "handoff", addressees: unknownName(stranger[1] ?? "", end), form: "bare", deliberate: false, end };
}
