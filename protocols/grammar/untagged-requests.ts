import { misplacedTagHint } from "./hints.ts";
import { type Line, lineAbove, ownText } from "./lines.ts";
import { BULLET, matchAt, skipDecoration } from "./markup.ts";
import type { Hint, Statement, StatementType } from "./statement.ts";
import { introducesTag, isConditional } from "./tag-lead-ins.ts";

/* A request that is not read starts no clock, so nothing would ever tell of the miss. These shapes draw a hint. */

/** After a keyword, these make it what the sentence is about, or say that nothing is asked. */
const ASKS_NOTHING =
  "(?:is|are|was|means?|and|or|vs|if|when|only|tags?|should|must|will|goes|pages|received|from|by|" +
  "[Gg]ranted|[Aa]pproved|[Pp]ending|[Rr]esolved|[Nn]o(?:ne|t)?|[Nn]/[Aa])\\b|[A-Z]{2,}|[—–|=-]";
const I_AM = "(?:I(?:['’]m| am) )";
const MARKS = "[*_]{0,3}";
/** The end of a heading, or a colon and at least two words. */
const THEN_WORDS = `${MARKS}(?::?${MARKS}$|:${MARKS} (?!${ASKS_NOTHING})\\S+ \\S)`;

const SHAPES: readonly (readonly [StatementType, RegExp])[] = (
  [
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
    ["handoff", `(?:${I_AM}h|H)anding off to @[\\w-]{1,40}: \\S`],
    ["away", `Away${MARKS}:${MARKS} \\d`],
  ] as const
).map(([type, shape]) => [type, new RegExp(shape, "y")]);

const KEYWORD = /escalat|approval|hand(?:ing)?[ -]?off|away/i;
/** The keyword, where it is no part of a sentence. */
const HANDOFF = /(?:^[^\w‘]{0,8}|@[\w-]{1,40}[,:*_ ]{1,4}|[|·—–] |<b>)HANDOFF\b/;
const TASK_FIELD = /\bTask(?:[*_]{0,3}|<\/b>):/;
/** The handoff is one that the sender has got, or has made before. */
const NOT_A_NEW_ONE =
  /\b(?:received|accepted|ack\w*|got|thanks?|your|complete\w*|done|sent|earlier|recap|summary|status|example|format|template|draft)\b|['’]s hand/i;
const LONGEST_READ = 200;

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
  for (const { kind, text } of lines) {
    if (kind !== "own" || BULLET.test(text)) continue;
    const at = skipDecoration(text, 0);
    const [type] = missing.find(([, shape]) => matchAt(shape, text, at)) ?? [];
    if (type) return misplacedTagHint(type);
  }
  return !hasHead && lines.some((_, index) => headsATask(lines, index)) ? misplacedTagHint("handoff") : null;
}
