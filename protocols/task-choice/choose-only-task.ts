import { namesAFault } from "../grammar/emergency-prose.ts";
import type { Statement } from "../grammar/statement.ts";
import { wordsIn } from "../grammar/words.ts";
import { evidenceFor, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import { namesWork } from "../matching/phrase.ts";
import { saysStopped, saysWaiting } from "../matching/status-phrases.ts";
import type { Task } from "../records/task.ts";
import { type Candidate, isOwn, type Relation } from "./candidates.ts";
import { type Choice, type ChoiceInput, doubtChoice, likelyChoice, sureChoice } from "./choice.ts";
import { BEFORE_A_REASON } from "./references.ts";
import { isJustOffered, wasAskedSince } from "./task-circumstances.ts";

const GIVES_UP = /\b(?:won['’]t|will not|refus\w+|declin\w+|(?:hand|giv)\w+ (?:it|this) back)\b/i;
const SHORTEST_REASON = 6;
const LACKS = /\b(?:no|not|missing|without)\b|n['’]t\b/i;

/** The tasks of the first of these groups of relations that has any, and of those the ones whose requester is addressed. */
export function firstOf(candidates: readonly Candidate[], ...groups: Relation[][]): Task[] {
  for (const group of groups) {
    const found = candidates.filter(({ relation }) => group.includes(relation));
    const addressed = found.filter(({ isForRequester }) => isForRequester);
    if (found.length > 0) return (addressed.length > 0 ? addressed : found).map(({ task }) => task);
  }
  return [];
}

/** A message that opens with HANDLING answers an offer, even with no brackets or colon. */
export const opensWithClaim = ({ type, before }: Statement): boolean => type === "handling" && before === undefined;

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
