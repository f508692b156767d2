import { type Addressees, parseNameList, parseOpeningNames } from "./addressees.ts";
import { capitalsHeadAt } from "./capital-tags.ts";
import { LABELS, subjectKeyOf } from "./field-labels.ts";
import { BARE_KEYWORDS, isCapitals, isDirected, KEYWORDS, keywordOf } from "./keywords.ts";
import {
  BULLET,
  CLOSE_BRACKET,
  closingMark,
  dropClosingMark,
  EMOJI,
  matchAt,
  OPEN_BRACKET,
  QUOTED,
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
const TRAILER = new RegExp(`(?:[ *_\`${EMOJI}]|(?<= )${SHORTCODE}){0,12}`, "y");
const TO_NAMES =
  / {0,3}[*_]{0,3} ?(?:[:：(—–·|-][*_]{0,3} ?)?(?:from @?[\w-]{1,40} |@?[\w-]{1,40} (?=→|->))?(?:(to|for|(?:para|pour|per|voor|an|für|[aà]|для)(?= @)|->|=>|→|➡️?) {0,3}|(?=[@<]))[*_]{0,3}/iy;
const UNLISTED = /[A-Z][\w-]{1,30}(?=[*_]{0,3}(?:[:\]]|$))/y;
const SEPARATOR = /(?:[:：]|\.$|!{1,5}|[—–|·]|-{1,2}(?= |$))(?:[*_]{1,3}(?= |$))? */y;
const CLOSING = new RegExp(CLOSE_BRACKET, "y");
const EMPTY_COLON = new RegExp(`[:：] ?(?=${CLOSE_BRACKET})`, "y");
const LABEL = new RegExp(`(?:• )?[*_]{0,3}(?:${LABELS})[*_]{0,3}[:：]`, "iy");
const REMARK = /(?:\([^()]{0,60}\)|for you\b)[*_ ]{0,4}/y;
const STANDUP_TITLE =
  /(?:(?:update|report|notes?|time)\b|(?:for |at |@ ?|#|\[)?\d|@|\[)[^:]{0,40}(?::\d\d[^:]{0,20})?/iy;
const SIGNATURE = /[A-Z][\w-]{1,30}[*_:]{0,4}$/y;
const ABOUT_THE_WORD =
  /\?|-|(?:is(?! any)|was|means|tags?|format|received|acknowledged|only (?:for|when|in|if)|if (?!any|some|you)\w+|(?:raised|sent|posted)(?=\.?$|,| at)|messages? (?:are|is|go|should|must)|from(?! \S{1,40}:))\b/iy;
/** With no 🚨, these words also make SOS the subject of a sentence, or part of a longer noun. */
const AS_A_NOUN = new RegExp(
  "(?:are|were|has|had|will|would|should|must|can(?!['’]t| (?:you|some|any))|could|does|did|and|or|in|on|for|to|of|at|by|" +
    "about|that|only|always|never|still|now|just|already|I\\d+|(?!failed)\\w{2,20}ed|handling|paging|seen|sent|came|went|goes|works|looks|" +
    "(?:message|alert|page|call|signal|button|handler|rule|test|drill|protocol|incident|flow|feature|count|runbook|procedure|summary|template)s?|" +
    "von (?:gestern|heute)|de (?:ayer|anoche|ontem)|d['’]hier|di ieri|(?:не нужен|(?:был|снят)[ао]?)(?= |,)|" +
    "resolved|cleared|over)(?![a-z0-9_])",
  "iy",
);
/** A verb and the start of its object. */
const OPENS_A_TITLE =
  /(?<= )(?!(?:is|was|for|to|of|in|on|from|with|about|has|had|needs?|and)\b)[a-z]+(?<!ed|ing|[^s]s) (?:the|an?|our|all|my) /iy;
/** After `HANDOFF to @atlas`, these tell of one that was made or is planned. */
const ABOUT_A_HANDOFF = /(?:once|when|after|if|is|was|has|had|will|went|done|complete|sent|later|tomorrow)\b/y;
const LEVEL = /(?:^|[([ ])(p[0-5]|urgent)(?:\)| (?:task )?[*_]{0,3}hand)/i;
/** Capitals that only start with a synonym, as in `[STARTING SOON]`. */
const MORE_CAPITALS = /[A-Z ]{2,40}\]/y;
const QUESTION = /[*_]{0,3} ?[?？]{1,3}[*_]{0,3}/y;

function unknownName(unknown: string, end: number): Addressees {
  return { to: [], everyone: false, unknown, explicit: false, end };
}

/** The names after a keyword, as in `HANDOFF to @atlas`. */
function namesAfter(text: string, at: number, names: Names): Addressees | null {
  const link = matchAt(TO_NAMES, text, at);
  if (!link) return null;
  const start = at + link[0].length;
  const listed = parseNameList(text, start, names);
  if (listed || link[1]?.toLowerCase() !== "to") return listed;
  const unknown = matchAt(UNLISTED, text, start)?.[0];
  return unknown ? unknownName(unknown, start + unknown.length) : null;
}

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

function statusHead(
  text: string,
  at: number,
  inCapitals: boolean,
  before: Addressees | null,
  names: Names,
): Head | null {
  const end = skip(QUESTION, text, at);
  const addressees = before ?? namesAfter(text, end, names);
  const asks = end > at || (inCapitals && before !== null && skip(TRAILER, text, at) === text.length);
  if (!asks || (!addressees && !inCapitals && end < text.length)) return null;
  return { type: "status", addressees, form: "bare", deliberate: true, end: Math.max(end, addressees?.end ?? 0) };
}

function bareHead(
  text: string,
  start: number,
  bare: RegExpExecArray,
  before: Addressees | null,
  names: Names,
): Head | null {
  const keyword = bare[2] ?? "";
  const { type } = keywordOf(keyword);
  const inCapitals = isCapitals(keyword);
  let at = bare.index + bare[0].length;
  if (type === "status") return statusHead(text, at, inCapitals, before, names);

  const after = type === "handoff" && !before ? namesAfter(text, at, names) : null;
  const addressees = before ?? after;
  at = skip(TRAILER, text, after ? after.end + (text[after.end] === ")" ? 1 : 0) : at);
  if (type === "handoff" || type === "standup") at = skip(REMARK, text, at);
  if (type === "standup") at = skip(STANDUP_TITLE, text, at);
  if (type === "sos" && text[at] === "," && SIREN.test(text.slice(start, at))) at++;
  const end = skip(SEPARATOR, text, at);
  const setOff = end > at || at === text.length || matchAt(LABEL, text, at) !== null;
  const worded = type === "handoff" && at - bare.index > keyword.length;
  const level = worded ? LEVEL.exec(text.slice(bare.index, at))?.[1] : undefined;
  const head = (deliberate: boolean): Head => ({ type, addressees, form: "bare", deliberate, level, end });

  switch (type) {
    case "handoff":
      // "@atlas HANDOFF rotate the key" is a handoff, and "@atlas HANDOFF received" is not.
      if (!setOff && before?.explicit && inCapitals && matchAt(OPENS_A_TITLE, text, at)) return head(true);
      if (!setOff && (!after?.explicit || matchAt(ABOUT_A_HANDOFF, text, at))) return null;
      return head((setOff && addressees !== null) || (inCapitals && isCapitals(bare[1] ?? "")));
    case "standup":
      if (setOff) return head(/📊|:bar_chart:/.test(text.slice(start, end)));
      return matchAt(SIGNATURE, text, at) ? head(false) : null;
    case "escalate":
      return setOff ? head(false) : null;
    case "sos": {
      const spaced = inCapitals && text[at - 1] === " ";
      const opensLine = spaced && start === 0 && !bare[1] && !BULLET.test(text) && !matchAt(AS_A_NOUN, text, at);
      const alarmed = (opensLine || SIREN.test(text.slice(start, end))) && !matchAt(ABOUT_THE_WORD, text, at);
      if (setOff || alarmed) return head(true);
      return spaced ? head(false) : null;
    }
    default:
      return start === 0 && !bare[1] && /[:：]/.test(text.charAt(at)) ? head(true) : null;
  }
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

/**
 * The text that follows a head which has no closing bracket of its own, and where that text ends. It ends at `limit`, or
 * before it with the emphasis that the head opened, or with the sentence of a tag in capitals.
 */
export function textAfter(head: Head, line: string, start: number, limit: number): { text: string; end: number } {
  if (head.ended) return { text: "", end: head.end };
  const from = head.form === "closed" ? skip(SEPARATOR, line, skip(/[*_]{0,3} */y, line, head.end)) : head.end;
  const opensMark = head.form === "closed" && /[ :][*_]{1,3}$/.test(line.slice(head.end, from));
  const opening = line.slice(start, from);
  let text = line.slice(opensMark ? head.end : from, Math.max(from, limit));
  const isTag = head.form === "capitals" && !subjectKeyOf(head.type);
  const sentence = isTag ? nextSentence(text, 0) : -1;
  const mark = subjectKeyOf(head.type) || opensMark ? null : closingMark(opening, text);
  const stop = mark && !/^ \p{Ll}/u.test(text.slice(mark.end, mark.end + 2)) ? mark.end : sentence;
  if (stop > 0) text = text.slice(0, stop);
  const words = dropClosingMark(opening, text.trim());
  return { text: isTag ? words.replace(/(?<!\.)[.。]$/, "") : words, end: stop > 0 ? from + stop : limit };
}

const SENTENCE_END = new RegExp(
  `${QUOTED}|\\b(?:e\\.g|i\\.e|eg|ex|vs|cf)\\.|` + `([.!?…][)*_]{0,3}(?= |${OPEN_BRACKET})|[。！？])`,
  "gi",
);

/** Where the next sentence starts, or -1. Nothing ends inside inline code or quotation marks. */
export function nextSentence(text: string, from: number): number {
  SENTENCE_END.lastIndex = from;
  for (let mark = SENTENCE_END.exec(text); mark; mark = SENTENCE_END.exec(text)) {
    if (mark[1] !== undefined || /[.!?]["”»]$/.test(mark[0])) return SENTENCE_END.lastIndex;
  }
  return -1;
}
