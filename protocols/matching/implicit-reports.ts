/**
 * A report of other work must name that work, or no reader would follow it. These are the English shapes of a DONE that
 * names none, and so can only be about the task that its sender is known to hold.
 */

/** "all 8 checked", "8/8 up", "it was a typo", "none found", "approved". */
const REFERS_BACK =
  /^\W*(?:(?:all|both|each|every|none|it|they|them|yes|no|nothing|root cause|cause|culprit|turn(?:s|ed) out|lgtm|approved|fine|works|passed|verdict|answer|recommend\w*)\b|(\d+)\/\1\b)/i;
/** "booked under your name", "sent at 10:15": a verb whose object is left out. */
const LACKS_AN_OBJECT =
  /^\W*(?:\w+ed|sent|paid|done|set|built|written|put|bought|live|ready)(?: (?:it|them))?(?:$|[,;.!]| [—–-] | (?:at|to|for|in|on|under|with|via|as|by|from|and \w+ed(?:$|[,;.!]| (?:at|to|for|in|on)\b))\b)/i;
/** A task whose result is an answer, which need share no word with the question. */
const ASKS_A_QUESTION =
  /\?|\b(?:why|whether|which|what|how|who|find|investigat\w+|research\w*|diagnos\w+|debug\w*|look(?:ing)? (?:into|up|at)|(?:work|figure) out|check|compare|troubleshoot\w*|bug|broken|failing|flaky)\b/i;
const PAST = "\\w{2,}ed|sent|set|paid|built|wrote|written|put|bought|made|ran|took|reset|shut|cut|gave|got";
/** "cleared the old logs" or "printer reset": the report of a job, which may be any job. */
const OPENS_WITH_ACTION = new RegExp(`^\\W*(?:i |also |just )*(?:${PAST})\\b`, "i");
const ENDS_WITH_ACTION = new RegExp(
  `^(?:[^\\s,;.]+ ){1,5}(?:${PAST})(?:$|[,;.!]| (?:at|to|for|in|on|and|with|until)\\b)`,
  "i",
);
export const OPENS_WITH_GERUND = /^\p{L}{3,}ing\b/iu;
const STATES_A_FACT = /^[^,;.]{2,60}? (?:was|were|has|had|wasn['’]t|weren['’]t) (?!been )/i;

/** Whether a DONE opens with a verb in the past, and goes on to that verb's own object. */
export function opensWithAction(text: string): boolean {
  return OPENS_WITH_ACTION.test(text) && !LACKS_AN_OBJECT.test(text);
}

const INQUIRES = /\b(?:investigat|look|check|debug|dig|analy[sz]|triag|research|diagnos|trac|search|review)/i;

/** Whether a HANDLING names the first step towards answering the question in `title`. */
export function beginsInquiry(text: string, title: string): boolean {
  return INQUIRES.test(text) && ASKS_A_QUESTION.test(title);
}

export function refersBack(text: string): boolean {
  return REFERS_BACK.test(text) || LACKS_AN_OBJECT.test(text);
}

/** Whether `text` reads as the answer to a task with one of these names. */
export function answersQuestion(text: string, names: readonly (string | undefined)[]): boolean {
  const reportsAJob = opensWithAction(text) || (ENDS_WITH_ACTION.test(text) && !STATES_A_FACT.test(text));
  // A few words are more likely the title of other work than a finding.
  const isAFinding = !reportsAJob && text.split(" ").length >= 5;
  return isAFinding && names.some((name) => name !== undefined && ASKS_A_QUESTION.test(name));
}
