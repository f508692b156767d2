import { evidenceFor, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import type { PlainRequest } from "../records/plain-request.ts";
import type { Task } from "../records/task.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import type { ChoiceInput } from "./choice.ts";

/* How lately a task was offered, and what has been said to its agent since. */

/** Words that fit nothing are not taken for an answer to an offer, or to a DONE, that is older than this. */
export const FRESH_FOR = 2 * HOUR;
/** A HANDLING this soon after the only offer can be its answer with no word in common. */
const PROMPT_WITHIN = 15 * MINUTE;
const ASKS_A_FAVOUR = /\b(?:can|could|would) you (?!confirm|tell|let|give (?:me|us) an? (?:update|eta))/i;
const HAS_LATIN = /[a-z]{4}/i;

export const isJustOffered = ({ incoming }: ChoiceInput, { status, offeredAt }: Task): boolean =>
  status === "offered" && incoming.at - offeredAt <= PROMPT_WITHIN;

/** Whether the words are in another script than a task that was just offered. A translated title shares no word with its task. */
export const mayBeTranslated = (input: ChoiceInput, task: Task): boolean =>
  isJustOffered(input, task) && HAS_LATIN.test(input.text) !== HAS_LATIN.test(task.title);

/** What has been said to the sender in plain words since it answered for this task. */
const requestsSince = ({ requests }: ChoiceInput, task: Task): PlainRequest[] =>
  requests.filter(({ at }) => at > (task.respondedAt ?? task.offeredAt));

export const wasAskedSince = (input: ChoiceInput, task: Task): boolean =>
  requestsSince(input, task).some(({ asks }) => asks);

/** As `wasAskedSince`, where the request is for a job that shares no word with the task. */
export function wasAskedAFavour(input: ChoiceInput, task: Task): boolean {
  return requestsSince(input, task).some(
    ({ text }) => ASKS_A_FAVOUR.test(text) && evidenceFor(wordingOf(text), task).inTag < ONE_WORD,
  );
}

/** Whether somebody has written to the sender since the task was blocked, which may have ended the block. */
export function wasAnswered({ requests }: ChoiceInput, { blocked }: Task): boolean {
  return blocked !== undefined && requests.some(({ at }) => at > blocked.since);
}
