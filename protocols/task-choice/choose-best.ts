import type { Statement } from "../grammar/statement.ts";
import { areSiblings, evidenceFor, namesOfWork, ONE_WORD, TWO_WORDS, wordingOf } from "../matching/evidence.ts";
import { OPENS_WITH_GERUND, opensWithAction } from "../matching/implicit-reports.ts";
import { occurrenceOf } from "../matching/overlap.ts";
import { namesWork } from "../matching/phrase.ts";
import { saysOtherWork, saysProgress, sentencesOf } from "../matching/status-phrases.ts";
import { mayHaveParts } from "../matching/title-parts.ts";
import type { TaskStatementType } from "../records/held-statement.ts";
import { isClosed, type Task } from "../records/task.ts";
import { type Candidate, descriptionOf, isOwn } from "./candidates.ts";
import { type Choice, type ChoiceInput, doubtChoice, likelyChoice, sureChoice } from "./choice.ts";
import { chooseOnlyTask, opensWithClaim } from "./choose-only-task.ts";

/** Less shared weight than this is chance. */
export const LEAST_EVIDENCE = 0.5;
/** A candidate within this score of the best is as good. */
const MARGIN = 0.4;
const LONG_TITLE = 10;
const BEFORE_A_QUALIFIER = / (?:before|after|ahead of|for|during|about|on|of|to) /i;

/** Whether a DONE or HANDLING, or the sentence on either side of it, says outright that it is other work. */
export function callsItselfOther({ type, subject, before, after }: Statement): boolean {
  const beside = [subject, sentencesOf(before).at(-1), sentencesOf(after)[0]];
  return (type === "done" || type === "handling") && beside.some((words = "") => saysOtherWork(words));
}

/** How certain the best candidate is. `asked` is the weight of the request in plain words that fits best. */
export function chooseBest(
  input: ChoiceInput,
  best: Candidate,
  all: readonly Candidate[],
  asked: number,
): Choice | undefined {
  const { type, statement } = input;
  const { task, restated } = best;
  // The reason for declining an offer may be the work in hand.
  const offers = all.filter(({ relation }) => relation === "offered").map((each) => each.task);
  if (type === "decline" && best.relation !== "offered" && !restated && offers[0])
    return offers.length === 1 ? likelyChoice(offers[0]) : doubtChoice(offers);
  if (type === "handling" && best.touched && !restated) return undefined;
  const rivals = all.filter((each) => each !== best && isRival(each, best, type));
  if (rivals.length > 0) return doubtChoice([task, ...rivals.map((each) => each.task)]);
  if (best.explained < 0.9 && callsItselfOther(statement)) return doubtChoice([task]);
  // "Snapshot before the index rebuild" holds the whole title, and is other work.
  const mayBeSure =
    (!statement.loose || (best.relation === "offered" && opensWithClaim(statement))) &&
    (type !== "done" || (opensWithOwnWords(input.text, task) && !swapsVerb(input, task)));
  // A shortened title may be the whole of a favour that was asked for in plain words.
  const mayBeAFavour = type === "done" && best.covered < 0.9 && asked >= best.inTag;
  if (restated) return mayBeSure && !mayBeAFavour && isClear(best, all) ? sureChoice(task) : likelyChoice(task);
  if (asked < best.weight && (mayBeSure || type !== "done") && isPlainlyNamed(input, best, all))
    return sureChoice(task);
  // What was said to a blocked agent may be the answer that it waited for, and no request for other work.
  const mayBeAnswer = best.relation === "blocked" && asked < best.weight;
  // A reason holds names of its own, which need not stand in the place of the title's.
  const givesAReason = type === "blocked" && best.explained < 0.5;
  if (best.clash === "possible" && !givesAReason)
    return asked >= best.weight / 2 && !mayBeAnswer ? undefined : doubtChoice([task]);
  if (type === "done" && asked > best.weight && best.covered < 0.6) return doubtChoice([task]);
  if (type === "blocked" || type === "decline") return chooseOnlyTask(input, [task], all);
  return chooseOnSomeWords(input, best, all);
}

/**
 * Agents shorten and reword titles. That is sure where no other task comes near it, and either the sender has no other
 * task, or the statement is mostly the task's own words. A DONE must hold most of the title or the claim, or nothing else.
 */
function isPlainlyNamed({ type }: ChoiceInput, best: Candidate, candidates: readonly Candidate[]): boolean {
  const { relation, clash, inTag, covered, explained, onlyName } = best;
  const others = candidates.filter((each) => each !== best && isOwn(each.relation));
  if (clash !== "none" || !isOwn(relation) || others.some((each) => each.inTag > inTag - ONE_WORD)) return false;
  const isShortened = explained >= 0.95 && inTag > 1.3 && !mayHaveParts(best.task.title);
  if (type === "done") return relation === "handling" && (isShortened || (covered >= 0.7 && inTag >= TWO_WORDS));
  if (type === "handling" && relation === "offered")
    return inTag >= ONE_WORD && ((others.length === 0 && !onlyName) || Math.max(explained, covered) >= 0.65);
  return explained >= 0.75 && inTag >= 1;
}

function isRival(other: Candidate, best: Candidate, type: TaskStatementType): boolean {
  // A DONE that is said again, of a task that has closed, must not close that task's sibling.
  if (type === "done" && other.relation === "closed" && other.weight > best.weight + 0.3) return true;
  if (other.score <= best.score - MARGIN) return false;
  if (other.relation === "closed" && best.relation === "closed") return !best.restated;
  return isOwn(other.relation) || !isOwn(best.relation);
}

/** Whether no other task fits the words as well. */
function isClear(best: Candidate, candidates: readonly Candidate[]): boolean {
  const fit = ({ covered, explained }: Candidate): number => covered + explained;
  if (best.relation === "closed") return best.task.status === "done" && fit(best) >= 1.7;
  const isEarlierRun = ({ task }: Candidate): boolean => isClosed(task.status) && task.title === best.task.title;
  const restated = candidates.filter((each) => each !== best && each.restated && each.relation !== "foreign");
  return restated.every((each) => isEarlierRun(each) || fit(each) < fit(best) - 0.1);
}

function opensWithOwnWords(text: string, task: Task): boolean {
  const opening = text.split(BEFORE_A_QUALIFIER, 1)[0] ?? "";
  return evidenceFor(wordingOf(opening), descriptionOf(task)).inTag >= 0.5 || !namesWork(opening);
}

/** Whether a statement has another first word in place of the title's, as "generate the key" for "rotate the key". */
function swapsVerb({ wording: { whole } }: ChoiceInput, task: Task): boolean {
  const names = namesOfWork(task);
  const [ours, theirs] = [whole.terms[0], names[0].terms[0]];
  if (!ours || !theirs || ours.weight <= 0.3 || /\d/.test(ours.word) || ours.runs) return false;
  return occurrenceOf(theirs, whole) < 0.5 && names.every((name) => occurrenceOf(ours, name) < 0.5);
}

function opensWithOwnVerb(text: string, task: Task): boolean {
  return evidenceFor(wordingOf(text.split(" ", 1)[0] ?? ""), descriptionOf(task)).inTag >= 0.5;
}

/** The best candidate shares some words with the statement, and no other comes close. */
function chooseOnSomeWords(input: ChoiceInput, best: Candidate, all: readonly Candidate[]): Choice | undefined {
  const { type, text, statement } = input;
  const { task, relation, covered, explained, weight } = best;
  // A name is good evidence where it is what tells this task from a sibling.
  const others = all.filter((each) => each !== best && isOwn(each.relation));
  const hasSibling = others.some((each) => areSiblings(each.task.title, task.title));
  const onlyName = best.onlyName && !hasSibling;
  const isMostlyNamed = covered >= 0.5 || explained >= 0.5;
  if (type === "handling") {
    const isUnderWay = task.step !== undefined || statement.fields.resumed !== undefined;
    const goesOn = isMostlyNamed || isUnderWay || saysProgress(text) || !namesWork(text);
    // A long title shares a few words with any other by chance.
    const isOtherTitle = input.wording.whole.weight >= LONG_TITLE && !isMostlyNamed && !OPENS_WITH_GERUND.test(text);
    if (relation === "handling" && isOtherTitle) return undefined;
    if (relation === "handling" || relation === "waiting")
      return goesOn || weight >= 1.4 ? likelyChoice(task) : undefined;
    if (relation === "available") return isMostlyNamed ? likelyChoice(task) : doubtChoice([task]);
    return onlyName && !goesOn ? doubtChoice([task]) : likelyChoice(task);
  }
  if (type !== "done") return likelyChoice(task);
  if (relation === "available" && Math.min(covered, explained) < 0.4)
    return isMostlyNamed ? doubtChoice([task]) : undefined;
  const isFaint = covered < 0.5 && explained < 0.75 && weight < 1.4;
  // A task that was never taken needs more evidence than one in hand.
  const isThin = relation === "offered" ? isFaint && !(hasSibling && best.onlyName) : onlyName && !isMostlyNamed;
  // "Fixed the vendor portal link" shares a word with "compare the payroll vendors", and is another job.
  if ((best.oneWord || best.inTag < LEAST_EVIDENCE) && opensWithAction(text) && !opensWithOwnVerb(text, task))
    return doubtChoice([task]);
  return isThin ? doubtChoice([task]) : likelyChoice(task);
}
