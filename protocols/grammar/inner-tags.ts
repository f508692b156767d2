import { namesAFault } from "./emergency-prose.ts";
import { type Head, headAt, TAG_OPENING } from "./head.ts";
import { isCapitals, isProgress } from "./keywords.ts";
import { EMOJI, matchAt, OPEN_BRACKET, QUOTED, SHORTCODE, TASK_ID } from "./markup.ts";
import { onlyCountsAlarms } from "./none-to-report.ts";
import type { Names } from "./statement.ts";
import { introducesTag, isConditional, isOfAnotherTime, LOOK_BACK, looksAhead } from "./tag-lead-ins.ts";
import { typesMeantBy } from "./uncertain-tags.ts";
import { isNegation } from "./values.ts";

/** A tag that does not open its sentence. */
export interface InnerTag {
  readonly at: number;
  readonly head: Head;
  /** Whether it is clearly meant as a statement. If not, the sender gets a hint. */
  readonly said: boolean;
}

const CANDIDATE = new RegExp(
  `${QUOTED}|(?<![\\w\\]\\\\])(${TAG_OPENING}|(?:🚨|🆘) ?[*_]{0,3}SOS\\b|SOS(?=[*_]{0,3}[:：])|` +
    `(?:DONE|COMPLETED|HANDLING|CLAIM(?:ED|ING)?|BLOCKED)\\b(?=[*_]{0,3}(?::| ${TASK_ID}\\b|[*_.! ${EMOJI}]{0,8}$))|(?<=, )HANDLING(?= \\w))`,
  "gi",
);
/** After its first character, a sentence with an inner tag has a bracket, a siren or capitals. */
const MAY_HOLD_TAG = new RegExp(`.(?:${OPEN_BRACKET}|🚨|🆘|[A-Z]{4}|SOS)`);
const SET_OFF = new RegExp(
  `(?:[—–:：,，、;|${EMOJI}]| -{1,2}|[-=]>|${SHORTCODE}|[\\],;—–] {0,2}(?:and |so |now |next |then |also ){1,2})[*_ ]{0,6}$`,
  "i",
);
/** A tag after one of these is a noun of the sentence. */
const AS_A_NOUN =
  /(?:\b(?:an?|the|no|any|my|your|his|her|its|our|their|this|that|each|every|of|for|to|with|without|about|before|after|until|between|than|not|or|in|from|by|last|first|earlier|previous|old|posted|sent|used|raised|marked it|mit|con|com|avec|ein|un|una|um|le|el)|\w['’]s|[(/=])[*_ ]{0,4}$/i;
const RAISES_NOW =
  /\b(?:(?:I|we)(?: am| are|['’]m|['’]re) (?:raising|sending|calling|declaring)|this is) an? [*_]{0,3}$/i;
const BEFORE_AN_SOS = /(?:[—–]| -{1,2}) ?[*_]{0,3}$/;
/** A status line has cells, as in `Disk 99% | SOS: db-1 is down`. */
const ENDS_A_CELL = / [|·] [*_]{0,3}$/;
const LONGEST_CELL = 300;
const A_STEP = /\b(?:step|phase|part|stage|batch|item) ?#?\d|\b\d{1,3} ?(?:\/|of) ?\d{1,3}\b[^.]{0,30}$/i;
/** Tags that are offered as a choice. */
const A_CHOICE = /\]`?,? or `?\[/;
/** In "post [HANDLING: x] and then [DONE: x]", the second tag is only mentioned, as the first is. */
const JOINED = new RegExp(`${TAG_OPENING}.*\\]\`?[ ,/→]{1,3}(?:(?:and|then|later) ){0,2}$`, "i");
/** In `[RETRACT: DONE T1]`, the keyword is the text of another tag. */
const OTHER_TAGS_OPENING = /\[([A-Z ]{3,20}): $/;
const ENDS_LINE = new RegExp(`[^[\\]]{0,400}\\][*_.! ${EMOJI}]{0,12}$`, "y");
/** Words after `🚨 SOS` which show that the sentence only talks about an SOS. */
const REFERS = /(?:at|on|in|x\d|earlier|yesterday|today|(?:if|when|unless) (?!any|some|you))\b/iy;
/** Thai and Lao have no full stop: a space ends the sentence. */
const SPACE_ENDS_SENTENCE = /[\u0e00-\u0eff] $/;

/** The first tag inside `text`, from `from` up to `to`, that is not clearly a promise, a quotation or a noun. */
export function findInnerTag(text: string, from: number, to: number, names: Names): InnerTag | null {
  const sentence = text.slice(from, to);
  if (!MAY_HOLD_TAG.test(sentence)) return null;
  CANDIDATE.lastIndex = 0;
  for (let match = CANDIDATE.exec(sentence); match; match = CANDIDATE.exec(sentence)) {
    const opening = match[1];
    if (opening === undefined || match.index === 0) continue;
    const at = from + match.index;
    const head = headAt(text, at, names);
    if (!head?.deliberate || head.type === "status") continue;
    // The end of the tag before this one shows that "now" or "then" joins the two.
    const before = text.slice(Math.max(0, from - 6, at - LOOK_BACK), at);
    const words = sentence.slice(Math.max(0, match.index - LOOK_BACK), match.index);
    const isRaised = head.type === "sos" && RAISES_NOW.test(words);
    if (!isRaised && (introducesTag(words) || AS_A_NOUN.test(words) || JOINED.test(words))) continue;
    if (typesMeantBy(OTHER_TAGS_OPENING.exec(words)?.[1] ?? "") && head.form === "capitals") continue;
    if (A_CHOICE.test(text.slice(Math.max(0, at - 8), at + LOOK_BACK))) continue;
    const capitals = isCapitals(opening);
    const isAlarm = head.type === "sos" && head.form === "bare" && capitals;
    if (isAlarm && /^sos/i.test(opening) && ENDS_A_CELL.test(words)) {
      const [cell = ""] = text.slice(head.end, head.end + LONGEST_CELL).split(/ [|·] /, 1);
      if (isNegation("sos", cell) || onlyCountsAlarms(cell, "")) continue;
      return { at, head, said: namesAFault(cell) };
    }
    // With no siren, only punctuation parts an SOS from words that may be about one.
    if (/^sos/i.test(opening) && !(isAlarm && (isRaised || BEFORE_AN_SOS.test(words)) && !isOfAnotherTime(words)))
      continue;
    if (isAlarm && matchAt(REFERS, text, head.end)) continue;
    // A claim is often a promise too: "I'll take it next, [HANDLING: T2]".
    const isClaim = head.type === "handling" && !/^\W{0,6}(?:from|per|re|regarding)\b/i.test(words);
    if (!isClaim && !isAlarm && (isOfAnotherTime(words) || isConditional(words))) continue;
    // An SOS that ends a sentence about another time has no issue of its own.
    if (isAlarm && isOfAnotherTime(words) && head.end >= to - 1 && to < text.length) return { at, head, said: false };
    const setOff = isAlarm || SET_OFF.test(before);
    if (head.form === "capitals") {
      if (!capitals || !setOff || (head.ended && (A_STEP.test(words) || /^(?:[-*•]|\d+[.)]) /.test(text)))) continue;
      return { at, head, said: !head.ended };
    }
    if (head.form === "closed" && isProgress(head.type) && (!setOff || A_STEP.test(words))) continue;
    if (setOff) return { at, head, said: true };
    if (!capitals) continue;
    const said = matchAt(ENDS_LINE, text, head.end) !== null && (isClaim || !looksAhead(words));
    return { at, head: SPACE_ENDS_SENTENCE.test(words) ? head : { ...head, loose: true }, said };
  }
  return null;
}
