import type { Statement } from "../grammar/statement.ts";
import { occurrenceOf, unsharedTerms } from "../matching/overlap.ts";
import { type Phrase, phraseOf, type Term } from "../matching/phrase.ts";
import { PART } from "../matching/status-phrases.ts";
import { cutsBetweenParts, mayHaveParts } from "../matching/title-parts.ts";
import type { Task } from "../records/task.ts";

/* Whether a handoff's title is a task's own work, or other work on the same thing, such as its review. */

/** Words that say how a task changes hands, and name no work. */
const PASSING_WORDS = new RegExp(
  "(?<![\\p{L}\\p{N}])(?:take over|finish|continue|pick up|the rest of|remaining|originally|task|urgent(?:ly)?|asap|" +
    "bitte|übernimm|übernehmen|por favor|terminar|continuar|terminer|continuer|reprendre|пожалуйста)(?![\\p{L}\\p{N}])|接手|引き継ぎ",
  "giu",
);
/** Words for checking work. They only make the reading surer: the order of the words decides without them. */
const CHECKING = new RegExp(
  "(?<![\\p{L}\\p{N}])(?:review|verif|vérif|validat|proofread|audit(?![ -](?:log|trail))|approv|sign[ -]off|feedback|second (?:opinion|pair of eyes)|" +
    "(?:check|test|qa)(?:s|ing)?(?!\\p{L})|(?:über)?prüf|revis[aã]|relire|relecture|controll|провер|ревью)|" +
    "审核|审查|评审|验证|检查|レビュー|検証|검토|리뷰|검증",
  "iu",
);
const KEEPS_A_PART =
  /\b(?:split\w*|share|in parallel|i(?:['’]ll| will) (?:do|keep|take|handle|cover)|i(?:['’]m| am) keeping)\b/i;
const KEEPS_THE_REST = /\bi(?:(?:['’]m| am) keeping|(?:['’]ll| will) keep) (?:the|my)\b/i;
/** The sender wants no more than a check, or will finish the work itself. */
const KEEPS_THE_TASK =
  /\b(?:review only|(?:only|just) (?:\w+ ){0,3}(?:review|check|feedback|look)|before i (?:close|finish|send|merge|mark|ship|publish)|i(?:['’]ll| will) (?:keep|finali[sz]e|finish))/i;
const ROUTE = /\bfrom (?:the )?([\p{L}\d-]+).{0,40}? (?:to|into) (?:the )?([\p{L}\d-]+)/u;
const ACCENTS = /[\u0300-\u036f\u064b-\u0652]/g;
/** A common verb such as "write" weighs this much, and may be all that tells two jobs apart. */
const COMMON_WORD = 0.35;
/** The lightest character that is more than an ending or a particle. */
const LIGHTEST_CHARACTER = 0.2;
/** A match that is no surer than this may be chance. */
const FAINT = 0.4;

const counts = ({ weight, runs }: Term): boolean => weight >= (runs ? LIGHTEST_CHARACTER : COMMON_WORD);
const isMissingFrom = (phrase: Phrase, term: Term): boolean => counts(term) && occurrenceOf(term, phrase) <= FAINT;
const wordsAround = ({ before = "", fields }: Statement): string => `${before}\n${fields.context ?? ""}`;
const withoutPassingWords = (subject: string): string => subject.replace(PASSING_WORDS, " ");

/** Whether a handoff's title says no more than the task's id and words of its title. */
export function addsNothingTo({ id, title }: Pick<Task, "id" | "title">, subject: string): boolean {
  const known = phraseOf(`${id} ${title}`);
  return !phraseOf(withoutPassingWords(subject)).terms.some((term) => isMissingFrom(known, term));
}

/** Whether the handoff asks for a check of work that is not itself a check. */
export function asksForCheck(subject: string, title: string): boolean {
  return CHECKING.test(subject) && !CHECKING.test(title) && !addsNothingTo({ id: "", title }, subject);
}

/** Whether one title ends where the other starts, as "from Bern to Basel" and "from Basel to Bern" do. */
function goesTheOtherWay(subject: string, title: string): boolean {
  const [ours, theirs] = [subject, title].map((text) => ROUTE.exec(text.toLowerCase()));
  return !!ours && !!theirs && ours[1] !== theirs[1] && ours[1] === theirs[2];
}

/** Whether only a space stands between two terms, so that the second may be the main word: "the guide summary". */
function areJoined(text: string, first: Term, second: Term): boolean {
  return text.toLowerCase().normalize("NFD").replace(ACCENTS, "").normalize().includes(`${first.word} ${second.word}`);
}

/**
 * Whether a handoff's title names other work than a like `title`. It does if it has a word of its own before the last
 * word that the two share, or in place of one of the task's, or if it names one part of several. Details that are set
 * off after the task's whole title, as in "… from the vendor", leave it the same work.
 */
export function namesOtherWork(subject: string, title: string): boolean {
  if (asksForCheck(subject, title) || goesTheOtherWay(subject, title)) return true;
  const text = withoutPassingWords(subject);
  const [said, titled] = [phraseOf(text), phraseOf(title)];
  const firstOwn = said.terms.findIndex((term) => isMissingFrom(titled, term));
  if (firstOwn < 0) {
    const isShorter = mayHaveParts(title) && unsharedTerms(titled, [said]).length > 0;
    return isShorter && (!mayHaveParts(text) || cutsBetweenParts(title, [said]));
  }
  const lastShared = said.terms.findLastIndex((term) => counts(term) && !isMissingFrom(titled, term));
  const [last, next] = [said.terms[lastShared], said.terms[lastShared + 1]];
  if (firstOwn < lastShared || !last || !next) return true;
  if (titled.terms.some((term) => isMissingFrom(said, term))) return true;
  // In the scripts without spaces, the main word usually comes last.
  return next.runs !== undefined || (next.weight !== COMMON_WORD && areJoined(text, last, next));
}

/** Whether the words around a handoff say outright that it asks for a check, and that the work stays with the sender. */
export function asksOnlyForCheck(statement: Statement, title: string): boolean {
  const words = wordsAround(statement);
  return KEEPS_THE_TASK.test(words) && CHECKING.test(words) && !CHECKING.test(title);
}

/** Whether the words around a handoff may ask for a check of the work, or keep a part of it for the sender. */
export function mayShareWork(statement: Statement, title: string): boolean {
  const words = wordsAround(statement);
  return keepsAPartOf(statement) || PART.test(words) || (CHECKING.test(words) && !CHECKING.test(title));
}

/** Whether the words around a handoff say that the sender splits the work, or goes on with some of it. */
export const keepsAPartOf = (statement: Statement): boolean => KEEPS_A_PART.test(wordsAround(statement));

/** Whether they say so outright, so that the handoff is for a part, whatever its title. */
export const handsOffAPart = (statement: Statement): boolean => KEEPS_THE_REST.test(wordsAround(statement));
