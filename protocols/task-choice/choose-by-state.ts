import { namesAFault } from "../grammar/emergency-prose.ts";
import type { Statement } from "../grammar/statement.ts";
import { wordsIn } from "../grammar/words.ts";
import { evidenceFor, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import {
  answersQuestion,
  beginsInquiry,
  OPENS_WITH_GERUND,
  opensWithAction,
  refersBack,
} from "../matching/implicit-reports.ts";
import { namesWork } from "../matching/phrase.ts";
import { saysAccepted, saysProgress, saysStopped, saysWaiting } from "../matching/status-phrases.ts";
import type { PlainRequest } from "../records/plain-request.ts";
import type { Task } from "../records/task.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import { type Candidate, isOwn, type Relation } from "./candidates.ts";
import { type Choice, type ChoiceInput, doubtChoice, likelyChoice, sureChoice } from "./choice.ts";
import { BEFORE_A_REASON } from "./references.ts";

/** Words that fit nothing are not taken for an answer to an offer, or to a DONE, that is older than this. */
const FRESH_FOR = 2 * HOUR;
/** A HANDLING this soon after the only offer can be its answer with no word in common. */
const PROMPT_WITHIN = 15 * MINUTE;
const AT_ONCE_WITHIN = 5 * MINUTE;
/** Words beside a claim which show that the offer is other work. */
const PUTS_OFF = /\b(?:after (?:this|that)|afterwards|later|meanwhile|get to|first(?=\W*$|,))\b/i;
const RESUMES = /\b(?:unblocked|resum\w+|back on|pick\w* (?:this|it) (?:back )?up)\b|^again\b/im;
const GIVES_UP = /\b(?:won['’]t|will not|refus\w+|declin\w+|(?:hand|giv)\w+ (?:it|this) back)\b/i;
const SHORTEST_REASON = 6;
const ASKS_A_FAVOUR = /\b(?:can|could|would) you (?!confirm|tell|let|give (?:me|us) an? (?:update|eta))/i;
const LACKS = /\b(?:no|not|missing|without)\b|n['’]t\b/i;
/** It says what the sender does or will do, as no title would. */
const TELLS_OF_A_STEP = /^(?:i['’ ]|(?:will|should) \w+ (?:it|this|that)\b|(?:voy|vou|estoy|estou|ich|je)\b|확인)/i;
const HAS_LATIN = /[a-z]{4}/i;

/** The tasks of the first of these groups of relations that has any, and of those the ones whose requester is addressed. */
function firstOf(candidates: readonly Candidate[], ...groups: Relation[][]): Task[] {
  for (const group of groups) {
    const found = candidates.filter(({ relation }) => group.includes(relation));
    const addressed = found.filter(({ isForRequester }) => isForRequester);
    if (found.length > 0) return (addressed.length > 0 ? addressed : found).map(({ task }) => task);
  }
  return [];
}

export const isJustOffered = ({ incoming }: ChoiceInput, { status, offeredAt }: Task): boolean =>
  status === "offered" && incoming.at - offeredAt <= PROMPT_WITHIN;

/** A message that opens with HANDLING answers an offer, even with no brackets or colon. */
export const opensWithClaim = ({ type, before }: Statement): boolean => type === "handling" && before === undefined;

/** Whether the words are in another script than a task that was just offered. A translated title shares no word with its task. */
export const mayBeTranslated = (input: ChoiceInput, task: Task): boolean =>
  isJustOffered(input, task) && HAS_LATIN.test(input.text) !== HAS_LATIN.test(task.title);

/** What has been said to the sender in plain words since it answered for this task. */
const requestsSince = ({ requests }: ChoiceInput, task: Task): PlainRequest[] =>
  requests.filter(({ at }) => at > (task.respondedAt ?? task.offeredAt));

const wasAskedSince = (input: ChoiceInput, task: Task): boolean => requestsSince(input, task).some(({ asks }) => asks);

/** As `wasAskedSince`, where the request is for a job that shares no word with the task. */
function wasAskedAFavour(input: ChoiceInput, task: Task): boolean {
  return requestsSince(input, task).some(
    ({ text }) => ASKS_A_FAVOUR.test(text) && evidenceFor(wordingOf(text), task).inTag < ONE_WORD,
  );
}

/** Whether somebody has written to the sender since the task was blocked, which may have ended the block. */
function wasAnswered({ requests }: ChoiceInput, { blocked }: Task): boolean {
  return blocked !== undefined && requests.some(({ at }) => at > blocked.since);
}

/** Whether the words before a reason read as a title, and are not this task's. */
function namesAnotherTask({ text }: ChoiceInput, task: Task): boolean {
  const [name = "", reason] = text.split(BEFORE_A_REASON);
  if (reason === undefined || !namesWork(name) || saysWaiting(name) || saysStopped(name) || namesAFault(name))
    return false;
  return !/^(?:no|missing)\b/i.test(name) && evidenceFor(wordingOf(name), task).explained < 0.4;
}

/** Whether a message opens with BLOCKED and a reason. With no brackets, `BLOCKED: 14 logins` may be news of other things. */
function opensWithReason({ type, statement, text, wording }: ChoiceInput, task: Task): boolean {
  if (type !== "blocked" || statement.before !== undefined || /^\d/.test(text)) return false;
  const isSentence = wordsIn(text).length >= SHORTEST_REASON;
  return (
    isSentence ||
    saysStopped(text) ||
    saysWaiting(text) ||
    LACKS.test(text) ||
    evidenceFor(wording, task).inTag >= ONE_WORD
  );
}

/** The one task of `tasks`. That is sure only where the sender has nothing else that it could mean. */
export function chooseOnlyTask(
  input: ChoiceInput,
  tasks: readonly Task[],
  candidates: readonly Candidate[],
): Choice | undefined {
  const [task] = tasks;
  if (!task) return undefined;
  if (tasks.length > 1) return doubtChoice(tasks);
  const own = candidates.filter(({ relation }) => isOwn(relation));
  const isAlone = own.length === 1 && own[0]?.task === task && !wasAskedSince(input, task);
  const mayMeanMore = input.type === "blocked" && (GIVES_UP.test(input.text) || namesAnotherTask(input, task));
  const isPlain = (isJustOffered(input, task) && opensWithClaim(input.statement)) || opensWithReason(input, task);
  const isLoose = input.statement.loose && !isPlain;
  return isAlone && !isLoose && !mayMeanMore ? sureChoice(task) : likelyChoice(task);
}

const atMostLikely = (choice: Choice | undefined): Choice | undefined =>
  choice?.certainty === "sure" ? { ...choice, certainty: "likely" } : choice;

function forDone(input: ChoiceInput, candidates: readonly Candidate[]): Choice | undefined {
  const { incoming, text, wording } = input;
  const tasks = firstOf(candidates, ["handling", "reviewing"], ["blocked"], ["offered"]);
  if (namesWork(text)) {
    const isCurrent = ({ status, offeredAt }: Task): boolean =>
      status !== "offered" || incoming.at - offeredAt <= FRESH_FOR;
    const current = tasks.filter(isCurrent);
    const [task] = current;
    if (!task) return undefined;
    // An agent that is still blocked reports some other job.
    if (current.every(({ status }) => status === "blocked") && opensWithAction(text) && !wasAnswered(input, task))
      return undefined;
    const isAboutIt = refersBack(text) || answersQuestion(text, [task.title, task.claim]);
    const isAlone = current.length === 1 && task.status === "handling" && !wasAskedSince(input, task);
    return isAboutIt && isAlone ? likelyChoice(task) : doubtChoice(current);
  }
  const choice = chooseOnlyTask(input, tasks, candidates);
  // "That's DONE!" may answer a request for a favour.
  if (input.statement.loose && tasks.some((task) => wasAskedAFavour(input, task))) return doubtChoice(tasks);
  // "Status: Complete" under a line about something else may be pasted output.
  if (input.statement.loose && namesWork(input.statement.before ?? "") && tasks.length > 0) return doubtChoice(tasks);
  // A bare DONE just after another may be the same one again.
  const lastClosed = incoming.ctx.records.recentlyClosed.getOpen(incoming.by.handle)?.tasks[0]?.at ?? 0;
  const claimedAt = tasks[0]?.respondedAt ?? 0;
  if (incoming.at - lastClosed <= 2 * MINUTE && claimedAt < lastClosed && tasks.length > 0) return doubtChoice(tasks);
  return wording.prose.length > 0 ? atMostLikely(choice) : choice;
}

function forHandling(input: ChoiceInput, candidates: readonly Candidate[]): Choice | undefined {
  const { incoming, text, statement } = input;
  const resumes = statement.fields.resumed !== undefined;
  const goesOn = resumes || saysProgress(text);
  const untouched = candidates.filter(({ touched }) => !touched);
  if (resumes || !namesWork(text)) {
    const order: Relation[][] = goesOn
      ? [["blocked"], ["handling"], ["offered"]]
      : [["offered", "reviewing"], ["blocked"], ["available"], ["handling"]];
    return chooseOnlyTask(input, firstOf(untouched, ...order), candidates);
  }
  const offers = firstOf(untouched, ["offered"]).filter(({ offeredAt }) => incoming.at - offeredAt <= FRESH_FOR);
  const inHand = firstOf(untouched, ["handling"], ["blocked"]);
  const [task] = inHand;
  // An agent that names its tasks "fixing this" and "writing that" says nothing by naming one more in that way.
  const namesAStep =
    goesOn ||
    (task?.status === "blocked" && RESUMES.test(text)) ||
    (OPENS_WITH_GERUND.test(text) && !OPENS_WITH_GERUND.test(task?.claim ?? task?.title ?? ""));
  const [offer] = offers;
  const mayAnswerOffer = !goesOn && offers.some((each) => isJustOffered(input, each));
  if (task && inHand.length === 1 && namesAStep && (goesOn || !wasAskedSince(input, task)) && !mayAnswerOffer)
    return likelyChoice(task);
  if (task && inHand.length === 1 && offers.length === 0 && wasAnswered(input, task))
    return RESUMES.test(`${statement.before ?? ""}\n${text}`) ? likelyChoice(task) : doubtChoice([task]);
  if (!offer) {
    const available = firstOf(untouched, ["available"]);
    const [only, another] = available.filter((each) => isJustOffered(input, each));
    // A step is the title of no work, so it answers the open offer.
    if (only && !another && !task && TELLS_OF_A_STEP.test(text)) return likelyChoice(only);
    const open = available.filter((each) => mayBeTranslated(input, each));
    return open.length > 0 ? doubtChoice(open) : undefined;
  }
  // The mention in a handoff starts an idle agent's turn, so what it claims at once is that handoff.
  const isFirstAnswer = !task && incoming.at - offer.offeredAt <= AT_ONCE_WITHIN && !wasAskedSince(input, offer);
  const putsItOff = PUTS_OFF.test(`${statement.before ?? ""}\n${statement.after ?? ""}`);
  if (offers.length === 1 && isFirstAnswer && !putsItOff) return likelyChoice(offer);
  // Later, a P1's clock is not stopped on a guess.
  const isPrompt = isJustOffered(input, offer) && offer.priority !== "P1" && !wasAskedSince(input, offer);
  const isAboutIt =
    (inHand.length === 0 && (goesOn || TELLS_OF_A_STEP.test(text))) ||
    beginsInquiry(text, offer.title) ||
    saysAccepted(`${statement.before ?? ""}\n${text}`) ||
    mayBeTranslated(input, offer);
  return offers.length === 1 && isPrompt && isAboutIt && !putsItOff ? likelyChoice(offer) : doubtChoice(offers);
}

/**
 * Which task a statement means, where its words fit none: by what the sender holds. A reason, such as a BLOCKED's, need
 * share no word with its task. A DONE that names some work may be a side job, so it closes nothing unasked.
 */
export function chooseByState(input: ChoiceInput, candidates: readonly Candidate[]): Choice | undefined {
  const { incoming, type, text, statement } = input;
  const untouched = candidates.filter(({ touched }) => !touched);
  const justTaken = candidates.filter(({ touched, relation }) => touched && relation === "handling");
  if ((type === "blocked" || type === "done") && justTaken.length === 1 && justTaken[0])
    return type === "blocked" ? sureChoice(justTaken[0].task) : likelyChoice(justTaken[0].task);
  switch (type) {
    case "done":
      return forDone(input, candidates);
    case "handling":
      return forHandling(input, candidates);
    case "blocked":
      return chooseOnlyTask(input, firstOf(candidates, ["handling"], ["blocked"], ["offered"]), candidates);
    case "decline": {
      const tasks = firstOf(untouched, ["offered", "reviewing"], ["available"], ["handling", "blocked", "waiting"]);
      const mayMeanSomethingElse = tasks.some(
        (task) => task.status !== "offered" && (statement.loose || wasAskedSince(input, task)),
      );
      if (mayMeanSomethingElse) return doubtChoice(tasks);
      const choice = chooseOnlyTask(input, tasks, candidates);
      // Work in hand is seldom declined, so words that give no reason may name something else.
      return tasks[0]?.status !== "offered" && namesWork(text) && !saysStopped(text) ? atMostLikely(choice) : choice;
    }
    case "release": {
      const choice = chooseOnlyTask(input, firstOf(untouched, ["handling", "blocked"], ["offered"]), candidates);
      return namesWork(text) ? atMostLikely(choice) : choice;
    }
    case "cancel": {
      const tasks = firstOf(untouched, ["requested"]);
      if (!namesWork(text)) return chooseOnlyTask(input, tasks, candidates);
      const givesAReason = saysStopped(`${text}\n${statement.before ?? ""}`);
      if (!givesAReason && tasks.length > 0) return doubtChoice(tasks);
      return atMostLikely(chooseOnlyTask(input, tasks, candidates));
    }
    case "reopen": {
      const finished = firstOf(untouched, ["reviewing"], ["closed", "waiting", "requested"]).filter(
        ({ status, closedAt = incoming.at }) =>
          (status === "done" || status === "in_review") && incoming.at - closedAt <= FRESH_FOR,
      );
      return atMostLikely(chooseOnlyTask(input, finished, candidates));
    }
  }
}
