import { findUrl, truncate } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { wordsIn } from "../grammar/words.ts";
import { type Evidence, evidenceFor, namesOfWork, ONE_WORD, TWO_WORDS } from "../matching/evidence.ts";
import { occurrenceOf, shareOf, unsharedTerms } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { saysCorrection, saysStopped } from "../matching/status-phrases.ts";
import { areSimilar, restates, titleKey } from "../matching/titles.ts";
import { addresseesOf, type Task, taskGroup } from "../records/task.ts";
import { DAY } from "../time/duration.ts";
import { mayReadTitle } from "../visibility/readers.ts";
import { closedLately, declinedByTitle, wasReleasedBy } from "./given-up-tasks.ts";
import { isMovable, isStuck, mayHandOn, passedById, passesOn } from "./handoff-by-id.ts";
import {
  addsNothingTo,
  asksForCheck,
  asksOnlyForCheck,
  handsOffAPart,
  keepsAPartOf,
  mayShareWork,
  namesOtherWork,
} from "./handoff-title.ts";
import { withoutLeadingIds } from "./references.ts";
import { findDelivered } from "./returned-results.ts";
import { isCalledACopy } from "./shown-handoff.ts";

const MOST_COMPARED = 10;
const MOST_WEIGHED = 4;
/** Two titles for the same work have at least this part of each in common. */
const LEAST_SHARE = 0.6;
const SAYS_AGAIN =
  /\b(?:remind\w*|re-?send\w*|re-?post\w*|again|bump\w*|nudge|in case you missed|correction|updated?)\b/i;

/**
 * What a HANDOFF does: says again or corrects what is open, passes a task on, gives the result of a finished task or a
 * copy of its handoff, or makes a task that may be `like` others.
 */
export type HandoffChoice =
  | { readonly does: "repeat" | "correct" | "pass-on"; readonly task: Task; readonly sure: boolean }
  | { readonly does: "deliver" | "quote"; readonly task: Task }
  | { readonly does: "create"; readonly like: readonly Task[] };

interface RankedTask {
  readonly task: Task;
  readonly evidence: Evidence;
}

/** One title with unrelated contexts is two jobs, such as "review the pull request" for two pull requests. */
function sharesContext(task: Task, statement: Statement): boolean {
  const context = contextOf(statement);
  if (!task.context || !context || task.context === context) return true;
  const [ours, theirs] = [findUrl(context), findUrl(task.context)];
  return ours && theirs ? ours === theirs : areSimilar(task.context, context);
}

/** A handoff's Context, and any address that it gives under a label of its own, such as `Link`. */
export function contextOf({ fields }: Statement): string | undefined {
  const { context } = fields;
  const address = Object.values(fields).find((value) => value !== context && value.startsWith("http"));
  const words = address && findUrl(address) ? `${truncate(context ?? "", 200)} ${address}`.trim() : context;
  return words && truncate(words, 300);
}

/** Whether the sender has already handed this task to these same members. */
function wasHandedTo({ by }: MessageContext, task: Task, asked: string): boolean {
  const isWithThem = (): boolean => addresseesOf(task).toSorted().join(" ") === asked;
  if (task.passedBy === by.handle) return isWithThem();
  // A task that has come back to its requester is handed over anew.
  if (task.from !== by.handle || task.assignee === by.handle) return false;
  return task.asked === asked || isWithThem();
}

/** The same work in other words. With a word swapped, as "API" for "SSH", it is other work. */
function isRewording(subject: string, task: Task, { covered, explained, clash }: Evidence): boolean {
  if (clash !== "none" || Math.min(covered, explained) < LEAST_SHARE) return false;
  const [said, title] = [phraseOf(subject), phraseOf(task.title)];
  return unsharedTerms(said, [title]).length === 0 || unsharedTerms(title, [said]).length === 0;
}

/** Whether the handoff names what a blocked task lacks, in words that are not that task's own. */
function asksForWhatBlocks(subject: string, { title, blocked }: Task): boolean {
  if (!blocked?.reason) return false;
  const reason = phraseOf(blocked.reason);
  return unsharedTerms(phraseOf(subject), [phraseOf(title)]).some((term) => occurrenceOf(term, reason) >= ONE_WORD);
}

function rankTasks(subject: string, tasks: readonly Task[]): RankedTask[] {
  if (tasks.length === 0) return [];
  const whole = phraseOf(subject);
  const wording = { whole, head: whole, prose: [] };
  return tasks
    .map((task) => ({ task, evidence: evidenceFor(wording, task) }))
    .sort((a, b) => b.evidence.covered + b.evidence.explained - a.evidence.covered - a.evidence.explained);
}

/** The sender's own task that the handoff passes on, if there is one. `own` is ranked. */
function chooseAmongOwn(
  incoming: MessageContext,
  statement: Statement,
  own: readonly RankedTask[],
): HandoffChoice | undefined {
  const { subject } = statement;
  if (asksOnlyForCheck(statement, subject) || handsOffAPart(statement)) return undefined;
  // A wrong guess here would lose the new work and take the old from its holder, so a like title is not enough.
  const same = own.filter(({ task }) => !namesOtherWork(subject, task.title));
  const passed = same.filter(({ task }) =>
    incoming.repliedAbout.includes(task.id) ? areSimilar(task.title, subject) : restates(task.title, subject),
  );
  const [best] = passed.length > 0 ? passed : same.filter(({ task, evidence }) => isRewording(subject, task, evidence));
  if (best && best.evidence.clash === "none") {
    const { task, evidence } = best;
    const isNamed = passed.length === 1 && (evidence.explained >= 0.9 || addsNothingTo(task, subject));
    return { does: "pass-on", task, sure: isNamed && !mayShareWork(statement, task.title) };
  }
  const [nearest] = own;
  if (nearest?.evidence.clash !== "none" || nearest.evidence.covered < 0.5) return undefined;
  const isPassed = passesOn(statement) && !asksForCheck(subject, nearest.task.title) && !keepsAPartOf(statement);
  return isPassed ? { does: "pass-on", task: nearest.task, sure: false } : undefined;
}

/** Whether the assignee has said in plain words that it cannot take the offer, or that `asked` should. */
function wasRefusedInProse({ assignee, hinted = [], remarks = [] }: Task, asked: string): boolean {
  // The remarks may be those of an earlier assignee.
  const hasAnswered = hinted.some((mark) => mark.startsWith(`${assignee} offered`));
  const words = remarks.at(-1) ?? "";
  return hasAnswered && (saysStopped(words) || wordsIn(words.toLowerCase()).includes(asked));
}

/** The task that the sender asked for, and that the handoff corrects, says again or sends elsewhere, if there is one. */
function chooseAmongRequested(
  incoming: MessageContext,
  statement: Statement,
  asked: string,
  requested: readonly RankedTask[],
): HandoffChoice | undefined {
  const { subject, before = "" } = statement;
  for (const { task, evidence } of requested) {
    const saysAgain = SAYS_AGAIN.test(before);
    const share = Math.min(evidence.covered, evidence.explained);
    if (saysCorrection(before) && wasHandedTo(incoming, task, asked) && share >= LEAST_SHARE)
      return { does: "correct", task, sure: false };
    if (!isRewording(subject, task, evidence) || asksForCheck(subject, task.title)) continue;
    // The context of a handoff that says it is sent elsewhere gives the reason, and not the job.
    const isSameJob = sharesContext(task, statement) || (passesOn(statement) && !wasHandedTo(incoming, task, asked));
    if (!saysAgain && (share < 0.85 || !isSameJob || namesOtherWork(subject, task.title))) continue;
    if (wasHandedTo(incoming, task, asked)) return { does: "repeat", task, sure: false };
    const isUnanswered =
      task.status === "offered" && (task.assignee === null || passesOn(statement) || wasRefusedInProse(task, asked));
    const mayBeTaken = isStuck(task) || (task.status === "handling" && passesOn(statement));
    const isMoved = isUnanswered || (mayBeTaken && titleKey(task.title) === titleKey(subject));
    if (asked && isMoved) return { does: "pass-on", task, sure: false };
  }
  return undefined;
}

/** The finished task of this title, unless the handoff is plainly its requester's wish to have the work done again. */
function findFinishedTwin(incoming: MessageContext, { subject, before, after }: Statement): Task | undefined {
  const hasProse = before !== undefined || after !== undefined;
  return closedLately(incoming, DAY, ({ title }) => titleKey(title) === titleKey(subject)).find(
    ({ status, from }) => status === "done" && (hasProse || from !== incoming.by.handle),
  );
}

/** `asked` is the sorted handles that the handoff names. With `isNew`, its sender has said that it is new work. */
export function chooseForHandoff(
  incoming: MessageContext,
  statement: Statement,
  asked: string,
  isNew: boolean,
): HandoffChoice {
  const { ctx, by } = incoming;
  const { tasks, titles } = ctx.records;
  const { subject } = statement;
  const sameTitle: Task[] = [];
  for (const id of titles.findSame(subject)) {
    const task = tasks.getOpen(id) as Task;
    if (!mayReadTitle(ctx, by.handle, task)) continue;
    const isResent = task.passedBy === undefined ? task.asked === asked : task.passedBy === by.handle;
    // Words above the handoff of work in hand may ask for a second run.
    const mayBeRerun = task.status !== "offered" && statement.before !== undefined;
    if (((isResent && !mayBeRerun) || !isNew) && wasHandedTo(incoming, task, asked) && sharesContext(task, statement))
      return { does: "repeat", task, sure: isResent && !mayBeRerun };
    if (sameTitle.push(task) >= MOST_COMPARED) break;
  }
  if (isNew) return { does: "create", like: [] };
  const delivered = findDelivered(incoming, statement, asked);
  if (delivered) return { does: "deliver", task: delivered };
  const named = passedById(incoming, statement);
  if (named) {
    const isRepeat = wasHandedTo(incoming, named, asked) && named.status === "offered";
    return { does: isRepeat ? "repeat" : "pass-on", task: named, sure: addsNothingTo(named, subject) };
  }

  const newestIn = (group: string): readonly Task[] => tasks.listNewest(group, MOST_WEIGHED);
  const nearby = new Set([...sameTitle, ...newestIn(taskGroup.assignee(by.handle)), ...newestIn(taskGroup.unassigned)]);
  const held = [...nearby].filter(
    (task) => (task.assignee === by.handle && isMovable(task)) || wasReleasedBy(incoming, task),
  );
  const own = rankTasks(subject, held);
  const ownChoice = chooseAmongOwn(incoming, statement, own);
  if (ownChoice) return ownChoice;

  const said = phraseOf(subject);
  const mayBeSame = (task: Task): boolean =>
    !incoming.about.has(task.id) && shareOf(said, namesOfWork(task)) >= LEAST_SHARE;
  const requested = rankTasks(subject, newestIn(taskGroup.requester(by.handle)).filter(mayBeSame));
  const requestedChoice = chooseAmongRequested(incoming, statement, asked, requested);
  if (requestedChoice) return requestedChoice;

  // The same job, offered again, keeps its id and its history.
  const declined = declinedByTitle(incoming, subject);
  if (declined) {
    const sure = declined.from !== by.handle && titleKey(declined.title) === titleKey(subject);
    return { does: "pass-on", task: declined, sure };
  }
  const finished = findFinishedTwin(incoming, statement);
  if (finished && isCalledACopy(incoming, statement)) return { does: "quote", task: finished };

  const isLike = ({ task, evidence }: RankedTask): boolean =>
    restates(task.title, subject) ||
    (evidence.inTag >= (task.status === "offered" ? ONE_WORD : TWO_WORDS) && !asksForWhatBlocks(subject, task));
  const reworded = requested.filter(({ task, evidence }) => isRewording(subject, task, evidence));
  const numbered = withoutLeadingIds(subject) === subject ? undefined : tasks.getOpen(idsIn(subject, "T")[0] ?? "");
  const like = [
    // An id that the same message has just given out cannot have been meant.
    ...(numbered && numbered.message !== incoming.message.id && mayHandOn(incoming, numbered) ? [numbered] : []),
    ...sameTitle,
    ...[...own.filter(isLike), ...reworded].map(({ task }) => task),
    ...(finished ? [finished] : []),
  ].filter(({ title }) => !asksForCheck(subject, title));
  return { does: "create", like: [...new Set(like)].slice(0, 2) };
}
