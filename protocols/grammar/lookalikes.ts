import type { Block } from "./block.ts";
import { fieldKeysOf, subjectKeyOf } from "./field-labels.ts";
import { fieldOf } from "./fields.ts";
import { isProgress } from "./keywords.ts";
import { type Line, lineAbove, ownText } from "./lines.ts";
import { BULLET, EMOJI, OPENS_WITH_ID, WEEKDAY } from "./markup.ts";
import { introducesTag, isConditional } from "./tag-lead-ins.ts";

const hasId = ({ head, words }: Block): boolean => head.id !== undefined || OPENS_WITH_ID.test(words);
const lineOf = (block: Block, lines: readonly Line[]): string => lines[block.start.line]?.text ?? "";

/** Whether any line of the message matches. Each pattern is tried once, which saves looking around every block. */
type AnyLine = (pattern: RegExp) => boolean;

const MOST_NEIGHBOURS = 12;

/** The lines next to a line, above (-1) or below (1), up to a blank line. */
function neighbours(lines: readonly Line[], from: number, step: 1 | -1): string[] {
  const found: string[] = [];
  const isItem = (index: number): boolean => BULLET.test(ownText(lines[index]));
  for (let index = from + step; found.length < MOST_NEIGHBOURS; index += step) {
    // Some models put a blank line between the items of a list.
    if (lines[index]?.kind === "blank" && isItem(index - 1) && isItem(index + 1)) continue;
    if (lines[index]?.kind !== "own") break;
    found.push(ownText(lines[index]));
  }
  return found;
}

const WAITING = "pending|to[ -]?do|not started|queued|planned|remaining|skipped|upcoming|open";
const STEP_TO_COME = new RegExp(
  `\\[(?: |${WAITING}|next|waiting|later)\\]|^[\\W\\d]{0,8}(?:${WAITING})[*_]{0,3}(?::| [—–-]|$)|[—–:(-] ?[*_]{0,3}(?:${WAITING})\\W{0,4}$|[⬜☐🔲◻]`,
  "iu",
);
const STEP_UNDER_WAY = /\[(?:in.progress|wip|doing|running)\]|^[\W\d]{0,8}(?:IN.PROGRESS|WIP|DOING|NEXT)\b|⏳/i;
const LIST_OF_STEPS =
  /\b(?:so far|progress|steps|checklist|plan|sub-?tasks|to-?dos?|breakdown|where (?:I am|things stand))\b[^.!]{0,60}$/i;
const NUMBERED_STEP = /^\W{0,4}(?:step|phase|part|stage) ?#?\d/i;
const SECTION = /^\W{0,6}(?:to[ -]?do|next|next steps|pending|remaining|in progress|doing)\W{0,4}$/i;

/** Whether a marker such as `[done]` or `DONE:` marks one step of a list, and not the whole task. */
function isStep(block: Block, lines: readonly Line[], anyLine: AnyLine): boolean {
  const { head, start, end, words } = block;
  if (!isProgress(head.type) || head.form === "open" || head.form === "fields" || hasId(block)) return false;
  const line = lineOf(block, lines);
  const listed = BULLET.test(line);
  if (NUMBERED_STEP.test(words) || (listed && /\[[a-z][a-z -]*\]/.test(start.text.slice(start.at, head.end))))
    return true;
  if (head.form === "capitals" && head.end >= start.text.length && anyLine(SECTION)) return true;
  if (![STEP_TO_COME, LIST_OF_STEPS, STEP_UNDER_WAY].some(anyLine)) return false;
  const above = neighbours(lines, start.line, -1);
  const around = [...above, ...neighbours(lines, end.line, 1)];
  if (around.some((each) => STEP_TO_COME.test(each) && BULLET.test(each) === listed)) return true;
  const intro = above.findLast((each) => !BULLET.test(each)) ?? lineAbove(lines, start.line - above.length);
  if (LIST_OF_STEPS.test(intro.slice(-100)) && (listed || around.length > 1)) return true;
  if (!listed || !around.some((each) => BULLET.test(each))) return false;
  return [line, ...around].some((each) => STEP_UNDER_WAY.test(each));
}

const LEADS_ON = new RegExp(
  `(?:[:：]| (?:is|was|are|says?|reads?|shows?|prints?|printed|with|sends?|returns?|emits?|of|the|an?))[*_ ${EMOJI}]{0,4}$`,
);
const OUTPUT =
  /\b(?:output|logs?|stdout|stderr|console|terminal|trace|stream|response|transcript|tail|lines?|print(?:s|ed)|shows?|return(?:s|ed)|emits?|marker|sentinel)\b[^.!]{0,60}$/i;
const LOG_LINE =
  /^(?:\$ |data: ?[{[]|event: |\[(?:INFO|WARN(?:ING)?|ERROR|DEBUG|OK|FAIL(?:ED)?|RUN|SKIP|\d[\d:./ T-]{2,24}Z?)\]|(?:INFO|WARN|ERROR|DEBUG)\b|\d{4}-\d\d-\d\d[ T]\d\d:|\d\d:\d\d:\d\d )/;
const GOES_ON = /^(?:and|but|which|then|so|or|before|after|at the end|when|once|if)\b/;

/** Whether a marker is part of a program's output that the sender pasted, or of a sentence that runs over several lines. */
function isPasted(block: Block, lines: readonly Line[], anyLine: AnyLine): boolean {
  const { head, start, end, words } = block;
  if (hasId(block) || head.addressees || (subjectKeyOf(head.type) && block.hasFormFields)) return false;
  const above = anyLine(LOG_LINE) || anyLine(OUTPUT) ? neighbours(lines, start.line, -1) : [];
  const below = ownText(lines[end.line + 1]);
  const exact = head.form === "open" || (head.type === "sos" && head.form === "bare");
  if (exact) return LOG_LINE.test(above[0] ?? "") && LOG_LINE.test(below);
  if (LOG_LINE.test(lineOf(block, lines)) || LOG_LINE.test(above[0] ?? "") || LOG_LINE.test(below)) return true;
  const intros = [...above, lineAbove(lines, start.line - above.length)].map((each) => each.slice(-100));
  if (intros.some((each) => LEADS_ON.test(each) && OUTPUT.test(each))) return true;
  if (words !== "") return false;
  const before = start.text.slice(Math.max(0, start.at - 100), start.at);
  const intro = lineAbove(lines, start.line).slice(-100);
  const next = lines[end.line + 1]?.kind === "blank" ? ownText(lines[end.line + 2]) : below;
  const leadsOn = LEADS_ON.test(intro) && !/[:：]/.test(intro.slice(-4));
  return OUTPUT.test(before) || leadsOn || (intro !== "" && GOES_ON.test(next));
}

/** Whether the line above promises, asks for or quotes the statement, as in `When it ends I will post:`. */
function isIntroduced({ head, start }: Block, lines: readonly Line[]): boolean {
  if (start.line === 0 || head.addressees) return false;
  const intro = lineAbove(lines, start.line);
  if (!/[:：][*_]{0,3}$/.test(intro.slice(-4)) || !introducesTag(intro)) return false;
  // "I need to report:" announces a real SOS.
  return (
    !subjectKeyOf(head.type) ||
    isConditional(intro) ||
    /example|template|format|syntax|like|would|in an emergency|in case/i.test(intro)
  );
}

/** The line above the list that a block stands in. */
const introOfList = ({ start }: Block, lines: readonly Line[]): string =>
  neighbours(lines, start.line, -1).find((each) => !BULLET.test(each)) ?? "";

const A_PLAN = /\b(?:plan|next steps|I will|I['’]ll|going to)\b[^.!]{0,40}:[*_]{0,3}$/i;

/** Whether a DONE is an item in a list of what the sender is going to do. */
function isPlanned(block: Block, lines: readonly Line[]): boolean {
  if (block.head.type !== "done" || !BULLET.test(lineOf(block, lines))) return false;
  return A_PLAN.test(introOfList(block, lines).slice(-100));
}

/** Whether a keyword is one key among others in a list, as in a schema or a record. */
function isKey(block: Block, lines: readonly Line[]): boolean {
  const { head, start, end } = block;
  if (head.form !== "bare" || start.at > 0 || head.addressees || block.hasFormFields) return false;
  const line = lineOf(block, lines);
  const isOtherKey = (text: string): boolean => {
    const field = BULLET.test(text) === BULLET.test(line) ? fieldOf(text, head.type) : null;
    return !!field?.value && ![...fieldKeysOf(head.type), "proposal", "decision", "disagree"].includes(field.key);
  };
  const above = isOtherKey(ownText(lines[start.line - 1]));
  if (/^[\W\d]{0,8}[a-z]/.test(line))
    return above || isOtherKey(ownText(lines[end.line + 1])) || (BULLET.test(line) && line.includes("`"));
  return above && BULLET.test(line) && head.type !== "sos";
}

const TAG_IN_A_LIST = /\[[A-Z]{3,10}\](?:[,/]| ?(?:and|or|\|))+ ?`?(?:and |or )?\[[A-Z]{3,10}\]/;

/** Whether an empty tag is only named, in a row of them: `[HANDLING], [DONE] and [BLOCKED]`. */
function isOnlyNamed({ head, start }: Block): boolean {
  return head.form === "closed" && TAG_IN_A_LIST.test(start.text.slice(Math.max(0, start.at - 20), head.end + 20));
}

const IS_SETTLED =
  /\] ?\W{0,3}(?:was |is )?(?:approved|granted|denied|expired|ruled|settled|resolved)\b|\(I\d+\)\W{0,3}$/i;

const ENDS_WITH_ITS_STATE =
  /\((?:done|completed?|finished|accepted|declined|cancell?ed|in progress|in hand)\)\W{0,4}$/i;

const OF_THE_PAST =
  /^\W{0,4}(?:(?:yesterday|last week)['’]s (?:recap|summary|activity)|(?:recap|summary) of (?:yesterday|last week))\b/i;

/** Whether an item of a list recalls a request that has been answered, has its id already, or is from another day. */
function isRecalled(block: Block, lines: readonly Line[]): boolean {
  const line = lineOf(block, lines);
  const isPastHandoff =
    block.head.type === "handoff" && !block.hasFormFields && ENDS_WITH_ITS_STATE.test(line.slice(-40));
  if (isPastHandoff && BULLET.test(line)) return true;
  const isRequest = block.head.type === "approval" || block.head.type === "escalate";
  if (!isRequest || !BULLET.test(line)) return false;
  return IS_SETTLED.test(line.slice(-300)) || OF_THE_PAST.test(introOfList(block, lines).slice(0, 100));
}

const TIMED_ITEM = /^\W{0,6}\d\d?[:h]\d\d\b/;
const OF_ANOTHER_DAY = new RegExp(
  `\\b(?:post-?mortem|yesterday|last (?:week|month|time|${WEEKDAY})|(?:previous|earlier|old) (?:incident|outage)|for reference)\\b`,
  "i",
);

/** Whether a tag is one entry in the timeline of an earlier event. */
function isInOldTimeline(block: Block, lines: readonly Line[]): boolean {
  if (block.head.type === "sos" || !TIMED_ITEM.test(lineOf(block, lines))) return false;
  const above = neighbours(lines, block.start.line, -1);
  const intro = above.find((each) => !TIMED_ITEM.test(each)) ?? lineAbove(lines, block.start.line - above.length);
  return OF_ANOTHER_DAY.test(intro.slice(0, 200));
}

const LOOKALIKES = [isInOldTimeline, isStep, isPasted, isIntroduced, isKey, isPlanned, isOnlyNamed, isRecalled];

/** These are always statements: an addressed handoff, and an exact tag or a block with its fields on the first line. */
const isPlain = (block: Block): boolean =>
  (block.head.type === "handoff" && block.head.addressees !== null) ||
  (block.start.line === 0 && (block.head.form === "open" || (block.head.form === "bare" && block.hasFormFields)));

/** The blocks without those that only look like statements, given the lines around them. */
export function withoutLookalikes(blocks: readonly Block[], lines: readonly Line[]): readonly Block[] {
  if (blocks.every(isPlain)) return blocks;
  const known = new Map<RegExp, boolean>();
  const anyLine: AnyLine = (pattern) => {
    const found = known.get(pattern) ?? lines.some(({ text }) => pattern.test(text));
    known.set(pattern, found);
    return found;
  };
  return blocks.filter((block) => !LOOKALIKES.some((isLookalike) => isLookalike(block, lines, anyLine)));
}
