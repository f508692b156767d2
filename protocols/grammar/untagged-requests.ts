import { misplacedTagHint } from "./hints.ts";
import { type Line, lineAbove, ownText } from "./lines.ts";
import { BULLET, matchAt, skipDecoration, stripMarkup } from "./markup.ts";
import { saysThereIsNone } from "./none-to-report.ts";
import type { Hint, Statement, StatementType } from "./statement.ts";
import { introducesTag, isConditional } from "./tag-lead-ins.ts";
import { isNegation } from "./values.ts";

/* A request that is not read starts no clock, so nothing would ever tell of the miss. These shapes draw a hint. */

/** After a keyword, these make it what the sentence is about, or say that nothing is asked. */
const ASKS_NOTHING =
  "(?:is|are|was|means?|and|or|vs|if|when|only|tags?|should|must|will|goes|pages|received|from|by|" +
  "[Gg]ranted|[Aa]pproved|[Pp]ending|[Rr]esolved|[Nn]o(?:ne|t)?|[Nn]/[Aa])\\b|[A-Z]{2,}|[—–|=-]";
const I_AM = "(?:I(?:['’]m| am) )";
const MARKS = "[*_]{0,3}";
/** The end of a heading, or a colon and at least two words. */
const THEN_WORDS = `${MARKS}(?::?${MARKS}$|:${MARKS} (?!${ASKS_NOTHING})\\S+ \\S)`;

/** As `ASKS_NOTHING`, for a keyword that is also a common noun, as in "DECISION log". */
const NAMES_A_THING =
  "(?:needed|required|logs?|records?|deck|docs?|draft|template|tree|mak\\w+|points?|time|of|on|for)\\b";

/** Each is tried where a line's words start, after any bullet, emphasis or emoji. */
const SHAPES: readonly (readonly [StatementType, RegExp])[] = (
  [
    ["sos", `(?<=^[*_# ]{0,4}(?:🆘|:sos:)[*_ ]{0,4})(?!.{0,6}SOS)\\S.{10}`],
    ["sos", `(?<=^[*_# ]{0,4}(?:🚨|:rotating_light:)[*_ ]{0,4})[^\`"“]{1,30}\\bSOS ?[:：!！]`],
    ["sos", `[^\`"“]{0,60} (?:un|um|une|ein|einen|een) SOS ?[:：] ?\\S.{10}`],
    ["sos", `(?:@[\\w-]{1,40},? )?SOS, (?!${ASKS_NOTHING})\\S+ \\S+ \\S`],
    ["sos", `(?:${I_AM}(?:rais|send)|Rais|Send)ing (?:an )?SOS(?::| [—–-]| because| since) \\S.{10}`],
    [
      "sos",
      `\\|? ?${MARKS}SOS${MARKS} \\| (?!\\W{0,3}\\d|.*(?:resolved|cleared|fixed))[^|]{1,80}\\b(?:down|unreachable|fail\\w+|full|lost|since|now|cannot|can['’]t)\\b`,
    ],
    ["approval", `[^\`"“]{1,80} [|·] APPROVAL: (?!${ASKS_NOTHING}|\\d)\\S+ \\S`],
    ["escalate", `[^\`"“]{1,80} [|·] ESCALATE: (?!${ASKS_NOTHING}|\\d)\\S+ \\S`],
    ["escalate", `(?:@[\\w-]{1,40},? )?ESCALAT(?:E|ING|ION)${MARKS}(?:$|[:.!](?! \\d+$)| (?!${ASKS_NOTHING}))`],
    ["escalate", `Escalat(?:e|ion)${THEN_WORDS}`],
    ["escalate", `(?:${I_AM}e|E)scalating (?:this |it )?to (?:@|a human|my owner)|I (?:need|have) to escalate\\b`],
    [
      "approval",
      `APPROVAL[*_:]{0,4}(?:$| (?!${ASKS_NOTHING}|\\d+$)[\\w@])|(?:${I_AM}r|R)equesting approval (?:to|for)\\b`,
    ],
    [
      "approval",
      `(?:Approval(?: [Rr]equest| [Rr]equired| [Nn]eeded)?|APPROVAL (?:REQUEST|REQUIRED|NEEDED))${THEN_WORDS}`,
    ],
    ["approval", `[^\`"“]{0,60}\\b(?:need|require)s? \\[APPROVAL: [^<…]`],
    ["handoff", `(?:${I_AM}h|H)anding off to @[\\w-]{1,40}: \\S|(?:HANDING OFF|DELEGATING)(?:: | to | T\\d)`],
    [
      "handoff",
      `@[\\w-]{1,40}[,:]? ${I_AM}?[Hh]anding (?:(?:this|it)(?: one)? (?:off|over) to you: \\S|(?:off|over) the [^.?\\n]{3,80} to you\\b)`,
    ],
    ["handoff", `(?:HANDOFFS|Handoffs)${MARKS}:${MARKS}$`],
    ["decision", `DECISION${MARKS},? (?!${ASKS_NOTHING}|${NAMES_A_THING})\\S+ \\S`],
    ["proposal", `PROPOSAL${MARKS},? (?!${ASKS_NOTHING}|${NAMES_A_THING})\\S+ \\S`],
    ["away", `Away${MARKS}:${MARKS} \\d`],
  ] as const
).map(([type, shape]) => [type, new RegExp(shape, "y")]);

const KEYWORD = /escalat|approval|hand[ -]?off|handing|away|sos|🆘|delegating|decision|proposal/i;
/** In a list, such an item is a heading or a count more often than a request. */
const ASKS_IN_A_LIST = /^Approval (?:needed|required|request)[*_]{0,3}:[*_]{0,3} \S|^Requesting|\[APPROVAL|SOS/i;
/** The keyword, where it is no part of a sentence. */
const HANDOFF = /(?:^[^\w‘]{0,8}|@[\w-]{1,40}[,:*_ ]{1,4}|[|·—–] )HANDOFF\b/;
const TASK_FIELD = /\bTask[*_]{0,3}:/;
/** The handoff is one that the sender has got, or has made before. */
const NOT_A_NEW_ONE =
  /\b(?:received|accepted|ack\w*|got|thanks?|your|complete\w*|done|sent|earlier|recap|summary|status|example|format|template|draft)\b|['’]s hand/i;
const LONGEST_READ = 200;

/** Whether the words after a line's label say that there is no such request. */
function saysNothingIsAsked(type: StatementType, line: string): boolean {
  const words = stripMarkup(/[:：](.+)/.exec(line.slice(0, LONGEST_READ))?.[1] ?? "").trim();
  return isNegation(type, words) || saysThereIsNone(type, words);
}

/** Whether a line speaks of a handoff, and a Task field stands on it or opens the next. */
function headsATask(lines: readonly Line[], index: number): boolean {
  const text = ownText(lines[index]).slice(0, LONGEST_READ);
  if (!HANDOFF.test(text)) return false;
  const [head = "", onItsLine] = text.split(TASK_FIELD, 2);
  const below = ownText(lines[index + 1]) || ownText(lines[index + 2]);
  if (!HANDOFF.test(head) || (onItsLine === undefined && !TASK_FIELD.test(below.slice(0, 20)))) return false;
  return [head, lineAbove(lines, index)].every(
    (each) => !NOT_A_NEW_ONE.test(each) && !introducesTag(each) && !isConditional(each),
  );
}

/** A hint, if one of the sender's lines asks for something that none of the message's `statements` records. With `hasHead`, other rules have judged its blocks. */
export function untaggedRequestIn(
  message: string,
  lines: readonly Line[],
  statements: readonly Statement[],
  hasHead: boolean,
): Hint | null {
  if (!KEYWORD.test(message)) return null;
  const missing = SHAPES.filter(([type]) => statements.every((each) => each.type !== type && each.type !== "sos"));
  for (const { kind, text, aboutPeer } of lines) {
    if (kind !== "own" || aboutPeer) continue;
    const at = skipDecoration(text, 0);
    if (lines.length > 1 && BULLET.test(text) && !ASKS_IN_A_LIST.test(text.slice(at, at + LONGEST_READ))) continue;
    const [type] = missing.find(([, shape]) => matchAt(shape, text, at)) ?? [];
    if (type && !saysNothingIsAsked(type, text)) return misplacedTagHint(type);
  }
  return !hasHead && lines.some((_, index) => headsATask(lines, index)) ? misplacedTagHint("handoff") : null;
}
