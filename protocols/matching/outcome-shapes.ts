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
/** "the record was missing", "Lokal has a private room": a fact, and not a job that was done. */
const STATES_A_FACT =
  /^[^,;.]{2,60}? (?:was|were|has|had|have|is|are|wasn['’]t|weren['’]t) (?!(?:been |now )?(?:\w+ed|sent|done|back|up|live|now)\W*$|been |now )/i;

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
  return STATES_A_FACT.test(text) && names.some((name) => name !== undefined && ASKS_A_QUESTION.test(name));
}
