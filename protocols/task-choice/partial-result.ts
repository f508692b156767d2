import { namesSomeLabels } from "../matching/labels.ts";
import { occurrenceOf } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { saysAll, saysFaulty, saysUnable, sentencesOf } from "../matching/status-phrases.ts";
import { isSaidIn, partsOf } from "../matching/title-parts.ts";

/* A DONE may name its task exactly, while its result falls short of the title. */

/** Such a task is finished by an answer, even a bad one. */
const ASKS_FOR_AN_ANSWER =
  /^(?:check|verify|confirm|test|review|audit|inspect|investigate|diagnose|look|see|work out|figure out|find (?:out|why|the))\b|\b(?:why|whether|if)\b/i;
const CLAUSE_END = /[,;:，；：—]\s?/;
/** "Nothing was restored", up to its verb. */
const NONE_WAS = /\b(?:nothing|none(?: of \w+)?) (?:was|were|got|has been|could be) (\p{L}+)/iu;
const ASKED_COUNT = /^\p{L}+(?: (?:me|us|up|the|top|at least)){0,2} (\d{1,6}) (?=\p{L})/u;
const NUMBER = /(?<![\p{L}\d.,:/#$€£-])\d{1,6}(?![.,:/]?\d|[%\p{L}-])/gu;
const ONLY = /\b(?:only|just|nur|s[oó]lo|seulement|apenas|только)\b/i;
const MOST_SENTENCES = 3;

/** Whether a clause says that the title's own action could not be done, or was done to nothing. */
function deniesTheAction(clause: string, title: string): boolean {
  const [verb] = phraseOf(title).terms;
  const words = saysUnable(clause) ? clause : NONE_WAS.exec(clause)?.[1];
  return verb !== undefined && words !== undefined && occurrenceOf(verb, phraseOf(words)) >= 0.8;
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

/** Whether the words after a DONE's tag say `outright` that the title's work is not all done, or `perhaps` do. */
export function shortfallIn(result: string, title: string): "outright" | "perhaps" | undefined {
  if (result === "" || ASKS_FOR_AN_ANSWER.test(title)) return undefined;
  const sentences = sentencesOf(result).slice(0, MOST_SENTENCES);
  const fewer = clauseWithFewer(result, title);
  if (fewer !== undefined && ONLY.test(fewer)) return "outright";
  if (sentences.some((each) => each.split(CLAUSE_END).some((clause) => deniesTheAction(clause, title))))
    return "outright";
  const leavesOutALabel =
    partsOf(title).length > 1 && namesSomeLabels(phraseOf(result), phraseOf(title)) && !saysAll(result);
  return fewer !== undefined || leavesOutALabel || sentences.some(saysFaulty) ? "perhaps" : undefined;
}
