import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { LOOK_BACK } from "../grammar/tag-lead-ins.ts";
import type { Meant } from "./words-beside-tags.ts";

/* A handoff may be only shown, as a draft or as a copy of an earlier one. */

const LEADS_IN = /[:：]$/;
const ENDS_IN_A_QUESTION = /[?？]$/;
/** A question to the handoff's addressee, and not one about whether to send it. */
const ASKS_THE_READER = /\b(?:you|any\w*|questions?|ok(?:ay)?)\b/i;
/** The handoff itself is called a draft. "Here is the draft" may be about the work. */
const CALLS_IT_A_DRAFT =
  /\b(?:(?:draft|proposed|example|sample) hand-?offs?|hand-?offs? (?:draft|(?:that )?i(?: would|['’]d) )|what i(?: would|['’]d) (?:send|delegate|hand)|not (?:sending|posting) (?:it |this )?yet|(?:plan\w*|going|intend\w*|['’]ll|will) (?:to )?(?:send|post) (?:it |this )?(?:once|when|after|if)\b)/i;
const MAY_BE_A_DRAFT =
  /\b(?:(?:a|my) draft|(?:won['’]t|will not|not) (?:send|sent|post)\w*|before i (?:send|post)|for example|would look like|(?:format|template|syntax) is)\b/i;
const ASKS_TO_SEND =
  /\b(?:shall|should|can|may|ok(?:ay)? to|want me to) (?:i )?(?:send|post)(?: (?:it|this|that|them|these))?(?: now)?\?$/i;
const CALLS_IT_A_COPY =
  /\b(?:(?:hand-?off|what) (?:that )?i(?:['’]ve| have| had)? (?:sent|posted|gave|asked|wrote)|(?:earlier|original|previous) hand-?off|for (?:the record|reference))\b/i;
/** Some teams call the report of finished work a handoff. */
const REPORTS_WORK =
  /^(?:(?!(?:is|are|get|make|be|as|it)\b)\S+ ){2,6}(?:completed?|done|finished|ready(?: for .{1,40})?)\W{0,3}$/i;
const ASKS_AGAIN = /\b(?:again|re-?(?:send|post|run|do)\w*|once more|same)\b/i;

/** The end of the prose above a handoff and below it. Handoffs in a row share theirs. */
function proseAround({ parsed }: MessageContext, statement: Statement): { above: string; below: string } {
  const isHandoff = ({ type }: Statement): boolean => type === "handoff";
  const above = statement.before ?? parsed.statements.find(isHandoff)?.before ?? "";
  const below = statement.after ?? parsed.statements.findLast(isHandoff)?.after ?? "";
  return { above: above.slice(-LOOK_BACK), below: below.slice(-LOOK_BACK) };
}

/** Whether the words that lead up to a handoff call it a copy of an earlier one, and do not ask for the work again. */
export function isCalledACopy(incoming: MessageContext, statement: Statement): boolean {
  const { above, below } = proseAround(incoming, statement);
  return LEADS_IN.test(above) && CALLS_IT_A_COPY.test(above) && !ASKS_AGAIN.test(`${above}\n${below}`);
}

/** How certain it is that a handoff is made now. In any language, it may be a draft if it is introduced and then asked about. */
export function howHandoffIsMeant(incoming: MessageContext, statement: Statement): Meant {
  const { above, below } = proseAround(incoming, statement);
  if (!LEADS_IN.test(above))
    return ASKS_TO_SEND.test(below) || REPORTS_WORK.test(statement.subject) ? "likely" : "sure";
  const signs = [MAY_BE_A_DRAFT.test(above), ASKS_TO_SEND.test(below)];
  if (CALLS_IT_A_DRAFT.test(above) || signs.every(Boolean)) return "doubt";
  const isAskedAbout = ENDS_IN_A_QUESTION.test(below) && !ASKS_THE_READER.test(below);
  return signs.some(Boolean) || isAskedAbout || isCalledACopy(incoming, statement) ? "likely" : "sure";
}
