import type { Addressees } from "./addressees.ts";
import type { Head } from "./head.ts";
import { ENGLISH_KEYWORDS, isCapitals, isProgress, keywordOf } from "./keywords.ts";
import { EMOJI, matchAt, SIREN, skip, TASK_ID } from "./markup.ts";
import type { StatementType } from "./statement.ts";

const MARKS = `[*_ ${EMOJI}]{0,8}`;
/** A keyword with no brackets. The id of its task may come first, as in `T1 DONE`. */
export const UNBRACKETED = `(?:(?:task |sos )?\\[?(${TASK_ID})\\]?[*_]{0,3}(?::| ?[—–-]| is)?${MARKS})?(?:task )?(${ENGLISH_KEYWORDS})(?![a-z0-9-])`;
const KEYWORD = new RegExp(UNBRACKETED, "iy");
const TRAILER = new RegExp(MARKS, "y");
const SEPARATOR = /(?:[:：—–|]|(?<=[A-Z][*_]{0,3} )[·→]|-{1,2}(?= )|->)(?:[*_]{1,3}(?= |$))? */y;
const ID = new RegExp(`[[(\`]?${TASK_ID}\\b(?!['’]s|\\)?\\?)`, "iy");
/** An id that ends its clause, as in `Taking T1.`, and so is not the start of a longer remark. */
const LONE_ID = new RegExp(`${TASK_ID}(?: now)?[*_]{0,3}(?:$|[.!:]| ?[—–(${EMOJI}]| - )`, "iy");
const ENDING = new RegExp(`(?:[.!]{1,3}${MARKS}|$)`, "y");
/** Words after which the keyword is what the sentence is about, or describes the next word. */
const AS_A_NOUN =
  /(?:is|are|was|were|means?|and|or|vs|of|in|at|as|to|if|when|once|but|should|must|will|would|can|does|has|only|tags?|tasks|items|state|status|messages?|count|column|list)\b|[^\w@#`\xc0-\u1fff\u3040-\ud7af]|[A-Z]{2,}(?::|$)/y;
/** As in `T1 DONE criteria: …`. */
const DESCRIBES_NEXT_WORD = /(?:criteria|means|condition|definition|checklist|requires)\b/iy;
const CAUSE = /(?:on|by|until|waiting|because|due|with)\b/iy;
const AFTER_AN_END = /,|(?:at|by|after|now|thanks?)\b/iy;
/** Whom a request is for. "To @ops-lead" with no colon or dash after it may be part of an instruction. */
const TO_A_MEMBER =
  /@[\w-]{1,40}(?![\w-]| (?:if|when|only|for any)\b)|(?:this )?to @?[\w-]{1,40}[*_]{0,3}(?::| [—–-] )/y;
const DURATION = /(?:for )?~?\d{1,3} ?(?:m|mins?|minutes|h|hrs?|hours?)\b/y;
/** A result, and not more keywords or a reservation. */
const AFTER_A_COMMA = /, (?![A-Z]{3}|(?:but|and|or|not|when|once|if)\b)\w/y;
/** A calendar says ACCEPTED of an invitation, and a job's log says STARTED. */
const MAY_BE_A_RECORD = /^(?:ACCEPTED|STARTED)$/;
const OPENS_TAG = /[*_]{0,3}\[[A-Z]{3}/y;
/** `head.ts` reads these without brackets, in any letter case. */
const OWN_HEADS = new Set<StatementType>(["status", "standup", "handoff"]);
/** The keywords whose text may follow after only a space, with no colon. */
const RUNS_ON =
  /^(?:done|handling|blocked|still blocked|completed|finished|claim(?:ed|ing)|taking|working on|picking up|resuming|agreed?|disagree)$/i;
/** Without capitals, a word before an id must say what the sender does ("Taking T1"), and not give an order ("Cancel T1"). */
const OWN_ACT = /^(?:Done|[A-Z]\w*ing(?: \w+)?|Completed|Finished|Claimed|Declined|Picked up)$/;

/** The head of a statement such as `DONE: pruned images`, `HANDLING T1` or `SOS resolved`, whose keyword is at `at`. */
export function capitalsHeadAt(text: string, at: number, addressees: Addressees | null): Head | null {
  const match = matchAt(KEYWORD, text, at);
  if (!match) return null;
  const [whole, id, word = ""] = match;
  const { type, exact, resumed, endsAlarm } = keywordOf(word);
  const hasSiren = (): boolean => SIREN.test(text.slice(Math.max(0, at - 20), at));
  if (OWN_HEADS.has(type) || (type === "sos" && (exact || (/^emergency/i.test(word) && !hasSiren())))) return null;
  const next = skip(TRAILER, text, at + whole.length);
  const end = skip(SEPARATOR, text, next);
  if (matchAt(OPENS_TAG, text, end)) return null;
  const head = (from: number, loose = false): Head => {
    return { type, addressees, form: "capitals", deliberate: true, id, resumed, loose, end: from };
  };
  const ending = matchAt(ENDING, text, next);
  if (endsAlarm && /sos/i.test(word)) {
    // "🚨 SOS cancelled: every order since noon" may be a real SOS about cancelled orders.
    if (text[next] === ":" && !/resolved|[A-Z]$/.test(word) && hasSiren()) return null;
    if (end > next || ending) return head(end + (ending?.[0].length ?? 0), true);
    return matchAt(AFTER_AN_END, text, next) ? head(skip(/, */y, text, next), true) : null;
  }
  if (!isCapitals(word)) {
    if (id || !(isProgress(type) || type === "decline" || type === "release")) return null;
    const named = end > next ? matchAt(ID, text, end) : OWN_ACT.test(word) && matchAt(LONE_ID, text, next);
    return named ? head(end) : null;
  }
  if (end > next || matchAt(ID, text, next))
    return head(end, endsAlarm || (MAY_BE_A_RECORD.test(word) && !matchAt(ID, text, end)));
  const asksOwner = type === "escalate" || (type === "approval" && word.includes(" "));
  if (asksOwner && matchAt(TO_A_MEMBER, text, next)) return head(skip(/(?:this )?to /y, text, next));
  const isStance = type === "agree" || type === "disagree";
  if (isStance && (ending || text[next] === ",")) return head(skip(/[.!,]{0,3}[*_ ]{0,4}/y, text, next));
  if (ending)
    return isProgress(type) || endsAlarm || id ? { ...head(next + ending[0].length, !id), ended: true } : null;
  if (text[next - 1] !== " " && text[next] !== ",") return null;
  if (matchAt(DESCRIBES_NEXT_WORD, text, next)) return null;
  if (id || endsAlarm) return head(skip(/, */y, text, next), endsAlarm);
  if (type === "away" && matchAt(DURATION, text, next)) return head(next);
  if (!RUNS_ON.test(word)) return null;
  if (text[next] === ",") return matchAt(AFTER_A_COMMA, text, next) && at === 0 ? head(next + 2, true) : null;
  if (matchAt(CAUSE, text, next)) return head(skip(/(?:on|by|with):? /iy, text, next));
  return matchAt(AS_A_NOUN, text, next) ? null : head(next, !/ on$/i.test(word));
}
