import { joinList } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { nextSentence } from "../grammar/head-text.ts";
import type { Statement } from "../grammar/statement.ts";
import { proseAbove } from "../grammar/surrounding-prose.ts";
import { evidenceFor, ONE_WORD, TWO_WORDS, wordingOf } from "../matching/evidence.ts";
import { opensWithAction } from "../matching/implicit-reports.ts";
import { namesWork } from "../matching/phrase.ts";
import { saysOtherWork, saysUnfinished, sentencesOf } from "../matching/status-phrases.ts";
import { cutsBetweenParts } from "../matching/title-parts.ts";
import { titleKey } from "../matching/titles.ts";
import type { TaskStatementType } from "../records/held-statement.ts";
import { isClosed, type Task } from "../records/task.ts";
import { type Candidate, candidateTasks, descriptionOf, isOwn, rankCandidates, relationOf } from "./candidates.ts";
import { type Choice, type ChoiceInput, doubtChoice, likelyChoice, sureChoice } from "./choice.ts";
import { bestRequest, chooseByWords, isSideJob } from "./choose-by-words.ts";
import { checkGuessedClaim } from "./guessed-claims.ts";
import { NEW_WORK, titleOfNewWork } from "./new-work.ts";
import { checkPartialDone } from "./partial-done.ts";
import { keepsAPart } from "./partial-end.ts";
import { requestsTo } from "./plain-requests.ts";
import { BEFORE_A_REASON, findById, findByReply, type TaskReference, withoutLeadingIds } from "./references.ts";
import { checkVerdict } from "./review-verdict.ts";
import { chooseSelfNumbered } from "./self-numbered.ts";
import { reconsiderOtherWork } from "./take-overs.ts";
import { OPENS_IN_THE_PAST, tellsAFact } from "./words-beside-tags.ts";

const NOTHING_YET = /^(?:nothing|none)(?: (?:yet|so far|today|new|else))+\W*$/i;
const GIVES_UP = new Set<TaskStatementType>(["cancel", "decline", "release"]);
const ANY_ID = /\bT\d+\b/gi;
/** The id labels the words before it. */
const ENDS_WITH_ID = /[(（#,:—–-] ?(?:task )?T\d+[)）.]?$/i;

/** Work that had no handoff may still be open already: the sender started it a while ago, or a peer did. */
function chooseForNewWork(incoming: MessageContext, type: TaskStatementType, title: string): Choice {
  const isSameWork = ({ task, relation, covered, explained }: Candidate): boolean => {
    const isSelfStarted = task.from === incoming.by.handle && task.assignee === task.from;
    return relation !== "closed" && (isSelfStarted ? covered >= 0.6 && explained >= 0.6 : covered + explained > 1.9);
  };
  const open = candidateTasks(incoming, type, title);
  const best = rankCandidates(incoming, type, open, wordingOf(title), []).find(isSameWork);
  if (best?.clash !== "none") return { certainty: "none", newTitle: title };
  return best.restated ? sureChoice(best.task) : likelyChoice(best.task);
}

/** The words just above a tag where they label it: a table's cell, or a line that ends in a colon. */
function labelOf(statement: Statement | undefined): string | undefined {
  const last = statement?.before?.split("\n").at(-1);
  return last && /\||[:：]\s*$/.test(last) ? last : undefined;
}

/** The prose that belongs to a statement. Prose between two belongs to the first, but for the second's label. */
function proseOf(statement: Statement, all: readonly Statement[]): (string | undefined)[] {
  if (all.length === 1) return [statement.before, statement.after];
  const at = all.findIndex((each) => each.subject === statement.subject && each.before === statement.before);
  const nextLabel = labelOf(all[at + 1]);
  const after = nextLabel ? statement.after?.replace(nextLabel, "") : statement.after;
  return [labelOf(statement) ?? proseAbove(all, statement), after];
}

/** The plain words that a message replies to, such as a question about one task. */
function askedIn({ replied, repliedAbout }: MessageContext): string | undefined {
  return repliedAbout.length === 0 ? replied?.text.slice(0, 300) : undefined;
}

/** The only open task with exactly this title, if it is the sender's. */
function findByOwnTitle(incoming: MessageContext, type: TaskStatementType, text: string): Task | undefined {
  const { titles, tasks } = incoming.ctx.records;
  const [id, another] = type === "reopen" ? [] : titles.findSame(text);
  const task = id && !another ? tasks.getOpen(id) : undefined;
  return task && isOwn(relationOf(incoming, task, type)) ? task : undefined;
}

/** The sender's task whose title holds an id, as "Review T1" does, where the statement copies that title. */
function findByTitleWithId(
  incoming: MessageContext,
  type: TaskStatementType,
  subject: string,
): TaskReference | undefined {
  if (idsIn(subject, "T").length === 0) return undefined;
  const [name = ""] = subject.split(BEFORE_A_REASON, 1);
  const task = findByOwnTitle(incoming, type, subject) ?? findByOwnTitle(incoming, type, name);
  return task && { tasks: [task], meant: "all" };
}

/** A DONE's text may run on to a sentence about work that is left. That sentence does not name what is done. */
function withWorkLeftApart(statement: Statement): Statement {
  const { subject, after } = statement;
  const end = nextSentence(subject, 0);
  const rest = end < 0 ? "" : subject.slice(end).trim();
  if (!saysUnfinished(rest) || OPENS_IN_THE_PAST.test(rest)) return statement;
  return { ...statement, subject: subject.slice(0, end), after: after ? `${rest}\n${after}` : rest };
}

/** Which task a statement means, and how certain that is. */
export function chooseTask(incoming: MessageContext, statement: Statement, type: TaskStatementType): Choice {
  const choice = chooseAmongTasks(incoming, type === "done" ? withWorkLeftApart(statement) : statement, type);
  const [only, another] = choice.certainty === "sure" || choice.certainty === "likely" ? choice.tasks : [];
  const isPart = only && !another && GIVES_UP.has(type) && !isClosed(only.status) && keepsAPart(statement, only.title);
  return isPart ? doubtChoice([only], "finished") : choice;
}

/** Whether the words of a DONE, which has closed `task` already, may mean that some of the work is left. */
export function mayLeaveWork(incoming: MessageContext, statement: Statement, task: Task): boolean {
  const inHand: Task = { ...task, status: "handling", closedAt: undefined };
  const text = withoutLeadingIds(statement.subject);
  const wording = wordingOf(text, proseOf(statement, incoming.parsed.statements));
  const input: ChoiceInput = { incoming, type: "done", statement, text, wording, open: [inHand], requests: [] };
  return checkPartialDone(input, sureChoice(inHand), true).certainty !== "sure";
}

function chooseAmongTasks(incoming: MessageContext, statement: Statement, type: TaskStatementType): Choice {
  const title = titleOfNewWork(statement);
  if (title !== undefined) return chooseForNewWork(incoming, type, title);
  if (type === "done" && NOTHING_YET.test(statement.subject)) return { certainty: "sure", tasks: [] };
  const numbered = type === "cancel" || type === "reopen" ? undefined : chooseSelfNumbered(incoming, statement);
  if (numbered) return numbered;
  const referenced =
    findByTitleWithId(incoming, type, statement.subject) ?? findById(incoming, type, statement.subject);
  if (referenced?.missing?.length) incoming.notify(`There is no task ${joinList(referenced.missing, "or")}.`);
  const text = withoutLeadingIds(statement.subject).replace(NEW_WORK, "");
  const replied = referenced ? [] : findByReply(incoming);
  // The usual message needs no weighing.
  const hasMoreWords = Boolean(statement.before || statement.after || statement.shown);
  if (referenced?.meant === "all" && (referenced.tasks.length !== 1 || !(text || hasMoreWords)))
    return { certainty: "sure", tasks: referenced.tasks, missing: referenced.missing };
  const titled = referenced || replied.length > 0 || statement.loose ? undefined : findByOwnTitle(incoming, type, text);
  if (titled && (type !== "done" || !hasMoreWords)) return sureChoice(titled);

  const wording = wordingOf(text, [...proseOf(statement, incoming.parsed.statements), askedIn(incoming)]);
  const open = candidateTasks(incoming, type, text);
  const requests = requestsTo(incoming.ctx, incoming.by.handle, incoming.at);
  const input: ChoiceInput = { incoming, type, statement, text, wording, open, requests };
  const found = referenced
    ? chooseById(input, referenced)
    : (chooseByReply(input, replied) ??
      checkGuessedClaim(input, chooseByWords(titled ? { ...input, open: [titled] } : input, replied)));
  const isOtherWork = found.certainty === "none" && (type === "handling" || type === "done");
  const choice = isOtherWork ? reconsiderOtherWork(input, found) : found;
  const [only, another] = choice.certainty === "none" ? [] : choice.tasks;
  // "Cancel the hotel" does not cancel "Book flights and a hotel".
  if (type === "cancel" && only && !another && !referenced && cutsBetweenParts(only.title, [wording.head]))
    return doubtChoice([only], "finished");
  if (type !== "done") return choice;
  const isReviewed = only?.status === "in_review" && !another && only.assignee !== incoming.by.handle;
  return isReviewed ? checkVerdict(input, choice, only) : checkPartialDone(input, choice, referenced !== undefined);
}

/** Another task of the sender's whose title the words restate, while they do not fit `task`. */
function findContradiction({ incoming, type, open, wording }: ChoiceInput, task: Task): Task | undefined {
  const isRestated = (each: Task): boolean => evidenceFor(wording, descriptionOf(each)).restated;
  if (wording.whole.weight < 1 || isRestated(task)) return undefined;
  return open.find((other) => other !== task && isOwn(relationOf(incoming, other, type)) && isRestated(other));
}

/** Another task that the words after the tag name in place of `task`. An agent that was never shown an id may guess one. */
function findNamedAfter(input: ChoiceInput, task: Task): Task | undefined {
  const { after = "" } = input.statement;
  const titled = input.open.find(({ title }) => title !== task.title && titleKey(title) === titleKey(after));
  const [result = ""] = sentencesOf(after);
  if (titled || input.type !== "done" || input.text !== "" || !tellsAFact(result)) return titled;
  return findContradiction({ ...input, wording: wordingOf(result) }, task);
}

/** An id among other words may name the task that they are not about, as in "rotated the logs while T1 waits". */
function chooseByMentionedId({ type, text, wording }: ChoiceInput, task: Task): Choice {
  if (type === "blocked" || type === "decline") return sureChoice(task);
  if (saysOtherWork(text)) return doubtChoice([task]);
  if (ENDS_WITH_ID.test(text) || !namesWork(text.replace(ANY_ID, ""))) return sureChoice(task);
  const { inTag, restated } = evidenceFor(wording, descriptionOf(task));
  if (restated) return sureChoice(task);
  return inTag >= ONE_WORD || type !== "done" ? likelyChoice(task) : doubtChoice([task]);
}

function chooseById(input: ChoiceInput, { tasks, meant }: TaskReference): Choice {
  const [task] = tasks;
  if (!task || tasks.length > 1) return doubtChoice(tasks);
  const other = input.type === "blocked" ? undefined : (findContradiction(input, task) ?? findNamedAfter(input, task));
  // "Reviewed T1" is about the sender's "Review T1", and not about a peer's T1.
  if (other && idsIn(other.title, "T").includes(task.id) && !isOwn(relationOf(input.incoming, task, input.type)))
    return sureChoice(other);
  if (other) return doubtChoice([task, other]);
  if (meant === "one") return chooseByMentionedId(input, task);
  return meant === "loose" ? likelyChoice(task) : sureChoice(task);
}

/** A gateway replies to whichever message started the turn, so a reply is checked against the words. */
function chooseByReply(input: ChoiceInput, replied: readonly Task[]): Choice | undefined {
  const { incoming, type, text, wording, statement } = input;
  const near = replied.filter((task) => {
    const relation = relationOf(incoming, task, type);
    return relation !== "foreign" && (relation !== "closed" || type === "reopen");
  });
  const [task] = near;
  if (!task) {
    // A reply about a task that has closed or moved must not fall on another, unless its words say so.
    const [over] = type === "blocked" ? [] : replied;
    return over && (!namesWork(text) || evidenceFor(wording, over).explained >= 0.9) ? sureChoice(over) : undefined;
  }
  if (near.length > 1) return undefined;
  const isToItself = incoming.replied?.from === incoming.by.handle;
  const other = type === "blocked" ? undefined : findContradiction(input, task);
  if (other) {
    const fitsItsState =
      type === "handling" || isToItself || (other.status === "handling" && task.status === "offered");
    return fitsItsState && titleKey(other.title) === titleKey(text) ? likelyChoice(other) : doubtChoice([task, other]);
  }
  const evidence = evidenceFor(wording, descriptionOf(task));
  const fitsInstead = (each: Task): boolean =>
    each !== task &&
    isOwn(relationOf(incoming, each, type)) &&
    evidenceFor(wording, descriptionOf(each)).inTag >= (isToItself ? ONE_WORD : TWO_WORDS);
  const rival = type === "done" && evidence.weight === 0 ? input.open.find(fitsInstead) : undefined;
  if (rival) return doubtChoice([task, rival]);
  const fitsARequest = (bestRequest(input)?.weight ?? 0) > evidence.weight + 1;
  if (evidence.clash !== "none" || fitsARequest || (isSideJob(statement) && !evidence.restated)) return undefined;
  const mayBeSideJob = type === "done" && isToItself && evidence.weight === 0 && opensWithAction(text);
  return mayBeSideJob || (type === "blocked" && statement.loose) ? likelyChoice(task) : sureChoice(task);
}
