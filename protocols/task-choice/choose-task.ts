import { joinList } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { areSiblings, evidenceFor, wordingOf } from "../matching/evidence.ts";
import { opensWithAction } from "../matching/implicit-reports.ts";
import { namesWork } from "../matching/phrase.ts";
import { saysCorrection, saysProgress, saysSideJob } from "../matching/status-phrases.ts";
import { titleKey } from "../matching/titles.ts";
import type { TaskStatementType } from "../records/held-statement.ts";
import type { PlainRequest } from "../records/plain-request.ts";
import { isClosed, type Task } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import { type Candidate, candidateTasks, descriptionOf, isOwn, rankCandidates, relationOf } from "./candidates.ts";
import { type Choice, type ChoiceInput, doubtChoice, likelyChoice, sureChoice } from "./choice.ts";
import { chooseByState, chooseOnlyTask } from "./choose-by-state.ts";
import { chooseAmongSeveral } from "./choose-several.ts";
import { checkPartialDone, saysWorkGoesOn } from "./partial-done.ts";
import { requestsTo } from "./plain-requests.ts";
import { findById, findByReply, withoutLeadingIds } from "./references.ts";

/** Less shared weight than this is chance. */
const LEAST_EVIDENCE = 0.5;
/** A candidate within this score of the best is as good. */
const MARGIN = 0.4;
const SOON_AFTER_DONE = 10 * MINUTE;
const NOTHING_YET = /^(?:nothing|none)(?: (?:yet|so far|today|new|else))+\W*$/i;
const NEW_WORK = /^\(?(?:new(?: task| work| job)?|side job)(?:\)|\s*:|\s+[—–-]\s)\s*/i;

/** The title of the work, where a statement opens with `new:` to say that it means no open task. */
export function titleOfNewWork({ type, subject }: Statement): string | undefined {
  return (type === "handling" || type === "done") && NEW_WORK.test(subject) ? subject.replace(NEW_WORK, "") : undefined;
}

/** Work that had no handoff may still be open already: the sender started it a while ago, or a peer did. */
function chooseForNewWork(incoming: MessageContext, type: TaskStatementType, title: string): Choice {
  const [best] = rankCandidates(incoming, type, candidateTasks(incoming, type, title), wordingOf(title), []).filter(
    ({ task, relation, covered, explained }) =>
      relation !== "closed" &&
      (task.from === incoming.by.handle && task.assignee === task.from
        ? covered >= 0.6 && explained >= 0.6
        : covered + explained > 1.9),
  );
  if (best?.clash !== "none") return { certainty: "none" };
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
  return [labelOf(statement) ?? (at === 0 ? statement.before : undefined), after];
}

/** The plain words that a message replies to, such as a question about one task. */
function askedIn({ replied, repliedAbout }: MessageContext): string | undefined {
  return repliedAbout.length === 0 ? replied?.text.slice(0, 300) : undefined;
}

/** Which task a statement means, and how certain that is. */
export function chooseTask(incoming: MessageContext, statement: Statement, type: TaskStatementType): Choice {
  const title = titleOfNewWork(statement);
  if (title !== undefined) return chooseForNewWork(incoming, type, title);
  if (type === "done" && NOTHING_YET.test(statement.subject)) return { certainty: "sure", tasks: [] };
  const referenced = findById(incoming, type, statement.subject);
  if (referenced?.missing?.length) incoming.notify(`There is no task ${joinList(referenced.missing, "or")}.`);
  const text = withoutLeadingIds(statement.subject).replace(NEW_WORK, "");
  const replied = referenced ? [] : findByReply(incoming);
  // The usual message needs no weighing.
  if (referenced?.meant === "all" && (referenced.tasks.length !== 1 || !(text || statement.after)))
    return { certainty: "sure", tasks: referenced.tasks };

  const input: ChoiceInput = {
    incoming,
    type,
    statement,
    text,
    wording: wordingOf(text, [...proseOf(statement, incoming.parsed.statements), askedIn(incoming)]),
    open: candidateTasks(incoming, type, text),
    requests: requestsTo(incoming.ctx, incoming.by.handle, incoming.at),
  };
  const choice = referenced
    ? chooseById(input, referenced.tasks, referenced.meant === "loose")
    : (chooseByReply(input, replied) ?? chooseByWords(input, replied));
  return type === "done" ? checkPartialDone(input, choice, referenced !== undefined) : choice;
}

/** Another task of the sender's whose title the words restate, while they do not fit `task`. */
function findContradiction({ incoming, type, open, wording }: ChoiceInput, task: Task): Task | undefined {
  if (wording.whole.weight < 1 || evidenceFor(wording, descriptionOf(task)).restated) return undefined;
  return open.find(
    (other) =>
      other !== task && isOwn(relationOf(incoming, other, type)) && evidenceFor(wording, descriptionOf(other)).restated,
  );
}

function chooseById(input: ChoiceInput, tasks: readonly Task[], loose: boolean): Choice {
  const [task] = tasks;
  if (!task || tasks.length > 1) return doubtChoice(tasks);
  // An agent that was never shown an id may guess one.
  const titledAfter = (other: Task): boolean =>
    other !== task && other.title !== task.title && titleKey(other.title) === titleKey(input.statement.after ?? "");
  const other = input.type === "blocked" ? undefined : (findContradiction(input, task) ?? input.open.find(titledAfter));
  if (other) return doubtChoice([task, other]);
  return loose ? likelyChoice(task) : sureChoice(task);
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
  const other = type === "blocked" ? undefined : findContradiction(input, task);
  if (other) return doubtChoice([task, other]);
  const evidence = evidenceFor(wording, descriptionOf(task));
  if (evidence.clash !== "none" || (isSideJob(statement) && !evidence.restated)) return undefined;
  return (bestRequest(input)?.weight ?? 0) > evidence.weight + 1 ? undefined : sureChoice(task);
}

function isSideJob({ type, subject, before = "" }: Statement): boolean {
  return (
    (type === "done" || type === "handling") && (saysSideJob(before) || saysSideJob(subject.split(/[,;—]/)[0] ?? ""))
  );
}

/** The request in plain words that the statement fits best. */
function bestRequest({ requests, wording }: ChoiceInput): { request: PlainRequest; weight: number } | undefined {
  const [best] = requests
    .filter(({ asks }) => asks)
    .map((request) => ({ request, weight: evidenceFor(wording, { title: request.text }).weight }))
    .sort((a, b) => b.weight - a.weight || b.request.at - a.request.at);
  return best && best.weight >= 0.75 ? best : undefined;
}

/** Whether a closed task can be what a statement is about. Work that an agent starts by itself often comes round again. */
function mayMeanClosed(
  { incoming, type, statement }: ChoiceInput,
  { task, restated, covered, explained }: Candidate,
): boolean {
  if (type === "reopen" || type === "cancel") return true;
  if (type === "blocked") return restated && task.closedBy === incoming.by.handle;
  const age = incoming.at - (task.closedAt ?? 0);
  // A requester may confirm a DONE with one of its own.
  if (task.assignee !== incoming.by.handle) return type === "done" && task.status === "done" && age <= SOON_AFTER_DONE;
  const isRecent = age <= incoming.ctx.team.rules.repeatedDone;
  const wasHandedOver = task.from !== task.assignee;
  if (type === "done")
    return task.closedAt === task.createdAt
      ? isRecent && covered + explained > 1.9
      : isRecent || (wasHandedOver && restated);
  if (saysCorrection(`${statement.before ?? ""}\n${statement.subject}\n${statement.after ?? ""}`)) return true;
  return restated && (wasHandedOver ? isRecent : age <= SOON_AFTER_DONE);
}

function chooseByWords(input: ChoiceInput, replied: readonly Task[]): Choice {
  const { incoming, type, statement, wording, requests } = input;
  const all = rankCandidates(incoming, type, input.open, wording, requests);
  const fitting = all.filter(
    (each) => each.clash !== "certain" && (each.relation !== "closed" || mayMeanClosed(input, each)),
  );
  const narrowed = replied.length > 1 ? fitting.filter(({ task }) => replied.includes(task)) : [];
  const candidates = narrowed.length > 0 && !fitting[0]?.restated ? narrowed : fitting;
  const [best] = candidates.filter(({ weight }) => weight >= LEAST_EVIDENCE);
  const asked = bestRequest(input);
  const near =
    all.find(({ weight }) => weight >= LEAST_EVIDENCE)?.task ??
    input.open.find((task) => evidenceFor(wording, task).inTag >= 1.5);
  const otherWork: Choice = { certainty: "none", request: asked?.request, near };

  // A reason often shares words with the message that gave rise to it, so a request cannot claim a BLOCKED by that alone.
  const needs = type === "blocked" ? 2 : type === "cancel" || type === "reopen" || type === "release" ? Infinity : 0;
  if (asked && !best?.restated && asked.weight >= needs + (best ? best.weight + (best.weight < 1 ? 0.2 : 0.6) : 0))
    return otherWork;
  if (
    type === "done" &&
    saysSideJob(statement.after ?? "") &&
    (best?.inTag ?? 0) < LEAST_EVIDENCE &&
    opensWithAction(input.text)
  )
    return otherWork;
  if (isSideJob(statement) && !best?.restated && (!best || best.covered < 0.5)) return otherWork;
  const several = chooseAmongSeveral(input, candidates);
  if (several) return several;
  if (!best) {
    if (all.some(({ clash }) => clash === "certain") && (type === "done" || type === "handling")) return otherWork;
    if (type === "done" && saysWorkGoesOn(input, candidates)) return otherWork;
    return chooseByState(input, candidates) ?? otherWork;
  }

  // The reason for declining an offer may well be the work in hand.
  const offers = candidates.filter(({ relation }) => relation === "offered");
  if (type === "decline" && best.relation !== "offered" && !best.restated && offers.length > 0)
    return offers.length === 1 && offers[0]
      ? likelyChoice(offers[0].task)
      : doubtChoice(offers.map(({ task }) => task));
  if (type === "handling" && best.touched && !best.restated) return otherWork;

  const isClose = (each: Candidate): boolean => each.score > best.score - MARGIN && isRival(each, best);
  // A DONE that is said again, of a task that has closed, must not close that task's sibling.
  const isRepeat = (each: Candidate): boolean =>
    type === "done" && each.relation === "closed" && each.weight > best.weight + 0.3;
  const rivals = candidates.filter((each) => each !== best && (isClose(each) || isRepeat(each)));
  if (rivals.length > 0) return doubtChoice([best, ...rivals].map(({ task }) => task));
  if (best.restated)
    return isClear(best, candidates) && !statement.loose ? sureChoice(best.task) : likelyChoice(best.task);
  if ((asked?.weight ?? 0) < best.weight && isPlainlyNamed(input, best, candidates)) return sureChoice(best.task);
  if (best.clash === "possible") return asked ? otherWork : doubtChoice([best.task]);
  if (asked && type === "done" && asked.weight > best.weight && best.covered < 0.6) return doubtChoice([best.task]);
  if (type === "blocked" || type === "decline") return chooseOnlyTask(input, [best.task], candidates) ?? otherWork;
  return chooseOnSomeWords(input, best, candidates) ?? otherWork;
}

/**
 * Agents shorten and reword titles. That is sure where no other task comes near it, and either the sender has no other
 * task, or the statement is mostly the task's own words. A DONE must hold most of the title or the claim.
 */
function isPlainlyNamed({ type }: ChoiceInput, best: Candidate, candidates: readonly Candidate[]): boolean {
  const { relation, clash, inTag, covered, explained, onlyName } = best;
  const others = candidates.filter((each) => each !== best && isOwn(each.relation));
  if (clash !== "none" || !isOwn(relation) || others.some((each) => each.inTag > inTag - 0.75)) return false;
  if (type === "done") return relation === "handling" && covered >= 0.7 && inTag >= 1.5;
  if (type === "handling" && relation === "offered")
    return others.length === 0 && !onlyName ? inTag >= 0.75 : inTag >= 0.75 && Math.max(explained, covered) >= 0.65;
  return explained >= 0.75 && inTag >= 1;
}

function isRival(other: Candidate, best: Candidate): boolean {
  if (other.relation === "closed" && best.relation === "closed") return !best.restated;
  return isOwn(other.relation) || !isOwn(best.relation);
}

/** Whether no other task fits the words as well. */
function isClear(best: Candidate, candidates: readonly Candidate[]): boolean {
  const fit = ({ covered, explained }: Candidate): number => covered + explained;
  if (best.relation === "closed") return best.task.status === "done" && fit(best) >= 1.7;
  const isEarlierRun = ({ task }: Candidate): boolean => isClosed(task.status) && task.title === best.task.title;
  return candidates.every(
    (each) =>
      each === best ||
      !each.restated ||
      isEarlierRun(each) ||
      each.relation === "foreign" ||
      fit(each) < fit(best) - 0.1,
  );
}

function opensWithOwnVerb(text: string, task: Task): boolean {
  return evidenceFor(wordingOf(text.split(" ", 1)[0] ?? ""), descriptionOf(task)).inTag >= 0.5;
}

/** The best candidate shares some words with the statement, and no other comes close. */
function chooseOnSomeWords(
  { type, text, statement }: ChoiceInput,
  best: Candidate,
  all: readonly Candidate[],
): Choice | undefined {
  const { task, relation, covered, explained, weight } = best;
  // A name is good evidence where it is what tells this task from a sibling.
  const hasSibling = all.some(
    (each) => each !== best && isOwn(each.relation) && areSiblings(each.task.title, task.title),
  );
  const onlyName = best.onlyName && !hasSibling;
  const isMostlyNamed = covered >= 0.5 || explained >= 0.5;
  if (type === "handling") {
    const goesOn =
      isMostlyNamed ||
      task.step !== undefined ||
      saysProgress(text) ||
      statement.fields.resumed !== undefined ||
      !namesWork(text);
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
