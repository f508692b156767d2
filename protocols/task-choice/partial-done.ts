import { idsIn } from "../context/member-names.ts";
import { proseAbove } from "../grammar/surrounding-prose.ts";
import { evidenceFor, namesOfWork, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import { occurrenceOf, shareOf, unsharedTerms } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { currentSentences } from "../matching/result-layout.ts";
import {
  countsShort,
  PART,
  saysBegunOrFailed,
  saysException,
  saysFailed,
  saysFinished,
  saysUnable,
  saysUnfinished,
  sentencesOf,
} from "../matching/status-phrases.ts";
import { cutsBetweenParts, isSaidIn, namesTheAction, partsOf } from "../matching/title-parts.ts";
import { isClosed, type Task } from "../records/task.ts";
import { type Candidate, descriptionOf, isOwn, relationOf } from "./candidates.ts";
import { type Choice, type ChoiceInput, doubtChoice } from "./choice.ts";
import { asksForAnAnswer, shortfallIn } from "./partial-result.ts";

/** Words that follow a DONE at once, and make it a promise, a failure or a part. */
const TAKES_IT_BACK =
  /^\W*(?:(?:since |now |then )?re-?opened by|failed\b(?:$|[,.:;]| to\b)|could ?n[o'’]t|unable to|pending (?:the|an?|your|final)|except|tomorrow\W*$|by \d|hopefully|would be|(?:first|1st) (?:half|part|step|batch)|(?:step|part|phase|stage|batch|shard) #?(\d+) ?(?:of|\/) ?(?!\1\b)\d)/i;

const ASKS_FOR_A_COUNT =
  /\b(?:find out|check|work out|see) (?:which|who|whether)\b|\bhow many\b|^(?:count|audit|shortlist|pick|choose|select|identify|screen)\b/i;
/** An early step of some work. */
const A_FIRST_STEP = /^\W*(draft|reproduc|investigat|outlin|diagnos|scop|plann|prepar)\w* /i;
/** A draft or a diagnosis may be all that such a task asks for. */
const WRITES = /^(?:write|create|make|find|work out|figure out|look|check|research)\b|\bwhy\b/i;
const AN_AMOUNT = /(?<=^\p{L}{3,20} (?:the )?)(?:first \w+|most|some|\d)(?= \p{L})/iu;
const A_STEP = /^(?:plan|test|outline|proposal|estimate)$/;
const countsFailures = (text: string): boolean => /\d (?:\w+ )?failed/i.test(text);
const ONLY_A_PART = new RegExp(`^\\W*(?:(?:only|just) (?:an? |the )?(?:${PART.source})|(?:${PART.source}) only)`, "iu");
/** Such a task is finished once its message has gone, whatever the reply. */
const ONLY_ASKS = /^(?:e-?mail|message|invite|remind|notify|send)\b(?!.* (?:and|then) )/i;
const AWAITS_A_REPLY = /(?:awaiting|waiting (?:for|on)) (?:(?:their|an?|the) )?(?:repl|respons|answer|rsvp)/i;
const MOVES_A_THING = /^(\p{L}+) .{3,80}? (to|from|into) /u;
const WILL_FINISH = /\b(?:should|will) (?:finish|complete|be (?:done|finished|complete|live in))\b/i;
const OPENS_LIKE_A_TITLE = /^\p{Lu}\p{Ll}+(?<!ing) (?:the|an?|all|our) /u;
const PROMISES =
  /^\W*(?:(?:but|and|then) )?(?:i |we )?(?:will|i['’]ll|we['’]ll|going to)\b(?! (?:keep (?:an eye|watch|you)|monitor|watch|let you know|be around))/i;

/** The sentences in and around a DONE that speak of work that is left. */
function unfinishedSentences({ statement, text }: ChoiceInput): string[] {
  const clauses = text.split(/[,;—]/).slice(1);
  const below = currentSentences(statement.after).filter((each) => saysUnfinished(each) || PROMISES.test(each));
  return [...[...clauses, ...sentencesOf(statement.before)].filter(saysUnfinished), ...below];
}

/** The sentences just above and just below a DONE. Prose between two statements belongs to the first. */
function sentencesBeside({ incoming, statement }: ChoiceInput): [above: string, below: string] {
  const before = proseAbove(incoming.parsed.statements, statement);
  return [sentencesOf(before).at(-1) ?? "", currentSentences(statement.after)[0] ?? ""];
}

function weightIn(sentence: string, task: Task): number {
  return idsIn(sentence, "T").includes(task.id) ? 3 : evidenceFor(wordingOf(sentence), descriptionOf(task)).inTag;
}

/** Whether the message says that each task in hand goes on, so that its DONE is about something else. */
export function saysWorkGoesOn(input: ChoiceInput, candidates: readonly Candidate[]): boolean {
  const inHand = candidates.filter(({ relation }) => relation === "handling" || relation === "blocked");
  const sentences = unfinishedSentences(input);
  const goesOn = ({ task }: Candidate): boolean => sentences.some((sentence) => weightIn(sentence, task) >= ONE_WORD);
  return inHand.length > 0 && inHand.every(goesOn);
}

function namesAPart({ text }: ChoiceInput, task: Task): boolean {
  const part = PART.exec(text.split(/[,;—]|\b(?:which|that|was|were)\b/)[0] ?? "")?.[0].toLowerCase();
  return part !== undefined && ![task.title, task.claim].some((name) => name?.toLowerCase().includes(part));
}

/** Whether a sentence says that the task's own action has failed, as "Renewal failed" does of "Renew the certificate". */
function saysItFailed(sentence: string, { title }: Task): boolean {
  return sentence.split(/[,;] /).some((clause) => saysFailed(clause) && namesTheAction(clause, title));
}

/** Whether a DONE names a step before the task's own, as "Drafted the contract" does of "Send the contract". */
function namesAnEarlyStep({ text, wording }: ChoiceInput, { title, claim }: Task): boolean {
  const step = A_FIRST_STEP.exec(text)?.[1]?.toLowerCase();
  const [verb] = phraseOf(title).terms;
  if (!step || !verb || (claim !== undefined && evidenceFor(wording, { title: claim }).restated)) return false;
  return (
    !isSaidIn([wording.whole, ...wording.prose], verb) && !title.toLowerCase().includes(step) && !WRITES.test(title)
  );
}

/** Whether a DONE adds a word to the title's own that may make it a part or a step: an amount, or another action. */
function addsALimit({ text, wording }: ChoiceInput, task: Task): boolean {
  const names = namesOfWork(task);
  const added = unsharedTerms(wording.head, names);
  const [amount] = AN_AMOUNT.exec(text.split(/[,;—]| - /, 1)[0] ?? "") ?? [];
  if (amount !== undefined && !task.title.toLowerCase().includes(amount.toLowerCase())) return true;
  if (added.some(({ word }) => A_STEP.test(word))) return true;
  const swapsTheAction = added.length === 1 && !namesTheAction(text, task.title) && !saysFinished(text);
  return swapsTheAction && task.claim === undefined && shareOf(names[0], [wording.head]) >= 0.7;
}

/** Whether a DONE copies only some parts of its title, as "Build the page" does of "Build and deploy the page". */
function namesSomeParts({ wording }: ChoiceInput, { title }: Task): boolean {
  const parts = partsOf(title);
  if (parts.length < 2) return false;
  const said = [wording.whole, ...wording.prose];
  const isCopied =
    wording.whole.terms[0]?.stem === phraseOf(title).terms[0]?.stem && evidenceFor(wording, { title }).explained >= 0.9;
  if (isCopied && cutsBetweenParts(title, said)) return true;
  // The last part is done last, so a DONE that names it means the whole.
  const [earlier, last] = [parts.slice(0, -1), phraseOf(parts.at(-1) ?? "")];
  const onlyInLast = last.terms.filter((term) => !isSaidIn(earlier.map(phraseOf), term));
  const isLabel = last.terms.some(({ word }) => /\d/.test(word));
  if ((last.weight < 1 && !isLabel) || onlyInLast.length === 0 || onlyInLast.some((term) => isSaidIn(said, term)))
    return false;
  return earlier.some((part) => {
    const { covered, explained } = evidenceFor(wording, { title: part });
    return phraseOf(part).terms.length >= 2 && Math.min(covered, explained) >= 0.9;
  });
}

/** Whether a DONE names only the first of two verbs, as "page built" does of "Build and deploy the page". */
function namesOnlyFirstVerb({ wording }: ChoiceInput, { title }: Task): boolean {
  const [first = "", second = "", third] = partsOf(title);
  if (third !== undefined || second === "" || first.includes(" ") || wording.prose.length > 0) return false;
  const [one, two] = [first, second].map((part) => phraseOf(part).terms[0]);
  if (!one || !two || unsharedTerms(wording.whole, [phraseOf(title)]).length > 1) return false;
  return isSaidIn([wording.whole], one) && !isSaidIn([wording.whole], two);
}

/** Whether a DONE repeats a HANDLING that named another action than the title's, and so perhaps only a step. */
function repeatsAStep({ wording }: ChoiceInput, { title, claim }: Task): boolean {
  const [ours, theirs] = [claim ?? "", title].map((name) => phraseOf(name).terms[0]);
  if (claim === undefined || !ours || !theirs || !OPENS_LIKE_A_TITLE.test(claim)) return false;
  const said = [wording.whole, ...wording.prose];
  return !isSaidIn(said, theirs) && !isSaidIn([phraseOf(title)], ours) && shareOf(phraseOf(title), said) < 0.5;
}

/** Whether a DONE names only the thing that its task is to move, as "Q1 report" does of "Send the Q1 report to the board". */
function namesOnlyTheObject({ text, wording }: ChoiceInput, { title, claim }: Task): boolean {
  const [, verb, preposition] = MOVES_A_THING.exec(title) ?? [];
  if (!verb || !preposition || wording.whole.terms.length === 0 || wording.prose.length > 0) return false;
  if (claim !== undefined && evidenceFor(wording, { title: claim }).restated) return false;
  const hasNoMore = unsharedTerms(wording.whole, [phraseOf(title)]).length === 0;
  return hasNoMore && !namesTheAction(text, title) && !text.includes(` ${preposition} `) && !saysFinished(text);
}

/** Whether the words in and beside a DONE say outright that some of the work is left. */
function saysNotAllDone(input: ChoiceInput, task: Task, above: string, below: string): boolean {
  const { text } = input;
  return (
    namesAPart(input, task) ||
    (saysException(text) && !saysException(task.title)) ||
    (WILL_FINISH.test(below) && saysBegunOrFailed(below)) ||
    (saysItFailed(below, task) && !countsFailures(below)) ||
    [text.split(/ [-—–] /).at(-1) ?? "", above, below].some((words) => TAKES_IT_BACK.test(words))
  );
}

/** Whether a count is of the work so far, as "3 of 41 migrated" is. "3 of 41 have expired" may be the task's answer. */
function countsProgress(counted: string, task: Task, isNamed: boolean): boolean {
  if (ASKS_FOR_A_COUNT.test(task.title)) return false;
  if (!isNamed) return true;
  const [label = "", result] = counted.split(":");
  if (result !== undefined && saysFinished(label)) return false;
  return namesTheAction(counted, task.title);
}

/** Makes a DONE less certain where it may be about only a part of its task. */
export function checkPartialDone(whole: ChoiceInput, choice: Choice, hasId: boolean): Choice {
  const { incoming, wording, open } = whole;
  const [task] = choice.certainty === "sure" || choice.certainty === "likely" ? choice.tasks : [];
  if (!task || choice.certainty === "none" || choice.tasks.length > 1 || isClosed(task.status)) return choice;
  if (!isOwn(relationOf(incoming, task, "done")) || task.status === "in_review") return choice;
  // A title may itself hold a count or an exception, as "Import batch 1 of 3" does.
  const text = whole.text.toLowerCase().startsWith(task.title.toLowerCase())
    ? whole.text.slice(task.title.length)
    : whole.text;
  const input = { ...whole, text };
  const ask = doubtChoice([task], "finished");
  const isNamed = hasId || choice.certainty === "sure";
  const [above, below] = sentencesBeside(input);
  const shortfall = shortfallIn(input.statement, task.title);
  if (shortfall === "outright" || saysNotAllDone(input, task, above, below)) return ask;
  if (!hasId && (namesAnEarlyStep(input, task) || namesSomeParts(input, task) || namesOnlyFirstVerb(input, task)))
    return ask;
  if (!isNamed && task.step && evidenceFor(wording, { title: task.step }).restated) return ask;

  const others = open.filter((other) => other !== task && isOwn(relationOf(incoming, other, "done")));
  const { statements } = incoming.parsed;
  const blocksNext = statements[statements.indexOf(input.statement) + 1]?.type === "blocked";
  if (blocksNext && others.length === 0 && !isNamed) return ask;
  const left = unfinishedSentences(input).filter((sentence) => {
    const weight = weightIn(sentence, task);
    return others.every((other) => weightIn(sentence, other) < weight);
  });
  const counted = [text, above, below].find(countsShort);
  if (counted !== undefined && countsProgress(counted, task, isNamed)) return ask;
  const mayBeLeft =
    shortfall !== undefined ||
    counted !== undefined ||
    (!hasId && (addsALimit(input, task) || namesOnlyTheObject(input, task))) ||
    saysException(below) ||
    saysBegunOrFailed(above) ||
    (saysBegunOrFailed(below) &&
      !saysBegunOrFailed(task.title) &&
      !(ONLY_ASKS.test(task.title) && !saysBegunOrFailed(below.replace(AWAITS_A_REPLY, ""))) &&
      !(countsFailures(below) && asksForAnAnswer(task.title))) ||
    (!hasId && repeatsAStep(input, task)) ||
    saysUnable(below) ||
    WILL_FINISH.test(below) ||
    ONLY_A_PART.test(below);
  const echo: Choice = { certainty: "likely", tasks: [task], mayBePartial: choice.certainty === "sure" };
  if (left.length === 0) return mayBeLeft ? echo : choice;
  // "Not sent yet" names the very part of "write and send" that the DONE leaves out.
  const { terms } = phraseOf(task.title);
  const omitted = terms.filter((term) => term.weight > 0.1 && occurrenceOf(term, wording.whole) === 0);
  const namesWhatIsLeft = left.some((each) => omitted.some((term) => occurrenceOf(term, phraseOf(each)) >= 0.8));
  return isNamed && !namesWhatIsLeft ? echo : ask;
}
