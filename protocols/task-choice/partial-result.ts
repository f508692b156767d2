import type { Statement } from "../grammar/statement.ts";
import { namesSomeLabels } from "../matching/labels.ts";
import { phraseOf } from "../matching/phrase.ts";
import { currentSentences, endsInError, listsWorkLeft } from "../matching/result-layout.ts";
import {
  saysAll,
  saysFailed,
  saysFaulty,
  saysLater,
  saysPutOff,
  saysUnable,
  sentencesOf,
} from "../matching/status-phrases.ts";
import { isSaidIn, leavesOutAPart, namesTheAction, partsOf } from "../matching/title-parts.ts";
import { onlyAsks, stopsBefore } from "./prepared-work.ts";

/* A DONE may name its task exactly, while its result falls short of the title. */

/** Such a task is finished by an answer, even a bad one. */
const ASKS_FOR_AN_ANSWER =
  /^(?:(?:re-?)?run .{0,40}\b(?:tests?|suite|checks?|scan|audit)|fact-check|proofread|evaluate|check|verify|confirm|test|review|audit|inspect|compare|list|investigate|diagnose|look|see|work out|figure out|find (?:out|why|the))\b|\b(?:why|whether|if)\b/i;
const CLAUSE_END = /[,;:，；：—]\s?/;
/** "Nothing was restored", up to its verb. */
const NONE_WAS = /\b(?:nothing|none(?: of \w+)?) (?:was|were|got|has been|could be) (\p{L}+)/iu;
/** "It is not submitted", or an offer such as "Want me to book it?", up to its verb. */
const NOT_TAKEN =
  /\b(?:(?:it|this|they|but|so)(?: is| are| was| has| have|['’]s)? ?(?:not|n['’]t)(?: yet)?(?: been)?|^not(?: yet)?|want me to|(?:shall|should) i|for you to(?: click)?) (\p{L}+)/iu;
const ASKED_COUNT = /^\p{L}+(?: (?:me|us|up|the|top|at least)){0,2} (\d{1,6}) (?=\p{L})/u;
const NUMBER = /(?<![\p{L}\d.,:/#$€£-])\d{1,6}(?![.,:/]?\d|[%\p{L}-])/gu;
const ONLY = /\b(?:only|just|nur|s[oó]lo|seulement|apenas|только)\b/i;
/** An item of a list that is crossed out or not ticked, and is no count of zero. */
const NOT_TICKED = /^\W{0,3}(?:[❌✗✘⬜☐]|:x:|\[ \])(?!.*(?:\b0\b|\bnone\b|\bno ))/iu;
const STATUS_SHORT =
  /^\W{0,4}(?:status|state|result|outcome):\W{0,4}(?:partial(?:ly \w+)?|fail(?:ed|ure)|unsuccessful|aborted|rolled back|incomplete|blocked|not (?:done|finished|complete)|in progress)\W{0,3}(?:$|[(—–,-])/i;
const NEEDS_MORE = /\b(?:has|have|needs?) to\b.{0,80}\bbefore (?:it|this|they)\b/i;
const RECOMMENDS = /^(?:i )?(?:recommend|suggest|propose)\b|\bfix (?:is )?(?:proposed|suggested)\b/i;
const MOST_SENTENCES = 3;

export const asksForAnAnswer = (title: string): boolean => ASKS_FOR_AN_ANSWER.test(title);

/** Whether a clause says that the title's own action could not be done, or was done to nothing. */
function deniesTheAction(clause: string, title: string): boolean {
  const words = saysUnable(clause) ? clause : (NONE_WAS.exec(clause) ?? NOT_TAKEN.exec(clause))?.[1];
  return words !== undefined && namesTheAction(words, title);
}

/** The clause that gives a smaller number than the title asks for, as "Found 6" does of "Find 10 leads". */
function clauseWithFewer(result: string, title: string): string | undefined {
  const wanted = Number(ASKED_COUNT.exec(title)?.[1] ?? 0);
  const [clause = ""] = (sentencesOf(result)[0] ?? "").split(CLAUSE_END);
  const [found, another] = clause.matchAll(NUMBER);
  if (!found || another || Number(found[0]) >= wanted || saysAll(result)) return undefined;
  if (result.match(NUMBER)?.some((number) => Number(number) >= wanted)) return undefined;
  const counted = phraseOf(clause.slice(found.index + found[0].length)).terms.slice(0, 2);
  return counted.length === 0 || counted.some((term) => isSaidIn([phraseOf(title)], term)) ? clause : undefined;
}

/** The clauses that each speak of one part of a title alone, as "I skipped web-2" does of "Upgrade web-1 and web-2". */
function clausesOnOnePart(clauses: readonly string[], title: string): string[] {
  if (partsOf(title).length < 2) return [];
  return clauses.filter((clause) => {
    const said = phraseOf(clause);
    return leavesOutAPart(title, said) || namesSomeLabels(said, phraseOf(title));
  });
}

/** Whether the words after a DONE's tag say `outright` that the title's work is not all done, or `perhaps` do. */
export function shortfallIn(
  { after: result = "", shown }: Statement,
  title: string,
): "outright" | "perhaps" | undefined {
  if (result === "" && !shown) return undefined;
  const all = currentSentences(result);
  const sentences = all.slice(0, MOST_SENTENCES);
  const isQuestion = asksForAnAnswer(title);
  const asked = onlyAsks(sentences, title, isQuestion);
  if (asked === "outright" || isQuestion) return asked;
  const clauses = sentences.flatMap((each) => each.split(CLAUSE_END));
  const fewer = clauseWithFewer(result, title);
  const onOnePart = clausesOnOnePart(clauses, title);
  if ((fewer !== undefined && ONLY.test(fewer)) || stopsBefore(sentences, title)) return "outright";
  if (clauses.some((clause) => deniesTheAction(clause, title)) || onOnePart.some(saysPutOff)) return "outright";
  if (all.some((each) => STATUS_SHORT.test(each) || (NOT_TICKED.test(each) && namesTheAction(each, title))))
    return "outright";
  const leavesOutALabel = partsOf(title).length > 1 && namesSomeLabels(phraseOf(result), phraseOf(title));
  const mayLeaveAPart = (leavesOutALabel || onOnePart.some(saysLater)) && !saysAll(result);
  const mayLeaveAStep =
    all.some((each) => NOT_TICKED.test(each) || saysPutOff(each)) || listsWorkLeft(result) || endsInError(shown);
  const mayTellOfFault = (each: string): boolean =>
    saysFaulty(each) ||
    (each === all.at(-1) && saysFailed(each)) ||
    NEEDS_MORE.test(each) ||
    (/^fix\b/i.test(title) && RECOMMENDS.test(each));
  return fewer !== undefined || mayLeaveAPart || mayLeaveAStep || sentences.some(mayTellOfFault) ? "perhaps" : asked;
}
