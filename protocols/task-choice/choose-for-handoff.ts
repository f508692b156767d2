import { findUrl, truncate } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { type Evidence, evidenceFor, namesOfWork, ONE_WORD, TWO_WORDS } from "../matching/evidence.ts";
import { occurrenceOf, shareOf, unsharedTerms } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { saysCorrection, saysPassedOn } from "../matching/status-phrases.ts";
import { areSimilar, restates } from "../matching/titles.ts";
import { addresseesOf, type Task, taskGroup } from "../records/task.ts";
import { HOUR } from "../time/duration.ts";
import { mayReadTitle } from "../visibility/readers.ts";

const MOST_COMPARED = 10;
const MOST_WEIGHED = 4;
/** Two titles for the same work have at least this part of each in common. */
const LEAST_SHARE = 0.6;
const PASSING_WORDS = /\b(?:take over|finish|continue|pick up|the rest of|remaining|originally|task)\b/gi;
const SAYS_AGAIN =
  /\b(?:remind\w*|re-?send\w*|re-?post\w*|again|bump\w*|nudge|in case you missed|correction|updated?)\b/i;

/** What a HANDOFF does: says again or corrects what is open, passes a task on, or makes one that may be `like` an open one. */
export type HandoffChoice =
  | { readonly does: "repeat" | "correct" | "pass-on"; readonly task: Task; readonly sure: boolean }
  | { readonly does: "create"; readonly like: readonly Task[] };

const isMovable = (task: Task): boolean => task.status !== "parked" && task.status !== "in_review";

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
  if (task.passedBy === by.handle) return addresseesOf(task).toSorted().join(" ") === asked;
  // A task that has come back to its requester is handed over anew.
  return task.from === by.handle && task.asked === asked && task.assignee !== by.handle;
}

/** Whether a handoff's title says no more than the task's id and words of its title. */
function addsNothingTo({ id, title }: Task, subject: string): boolean {
  const words = phraseOf(subject.replace(PASSING_WORDS, ""));
  return unsharedTerms(words, [phraseOf(`${id} ${title}`)]).length === 0;
}

/** The task that an id in the title passes on: the sender's own or, for an owner or its requester, one that is offered. */
function passedById({ by, ctx }: MessageContext, subject: string): Task | undefined {
  for (const id of idsIn(subject, "T")) {
    const task = ctx.records.tasks.getOpen(id);
    if (!task || !isMovable(task)) continue;
    const entitled =
      task.assignee === by.handle || by.role === "owner" || (task.from === by.handle && task.status === "offered");
    // "Announce the new key once T1 is done" is new work that only mentions a task.
    if (entitled && (subject.toUpperCase().startsWith(id) || addsNothingTo(task, subject))) return task;
  }
  return undefined;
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

function rankTasks(subject: string, tasks: readonly Task[]): { task: Task; evidence: Evidence }[] {
  if (tasks.length === 0) return [];
  const whole = phraseOf(subject);
  const wording = { whole, head: whole, prose: [] };
  return tasks
    .map((task) => ({ task, evidence: evidenceFor(wording, task) }))
    .sort((a, b) => b.evidence.covered + b.evidence.explained - a.evidence.covered - a.evidence.explained);
}

/** The task of this title that the sender has just had declined, if there is one. */
function declinedLately({ ctx, by, at }: MessageContext, subject: string): Task | undefined {
  const { recentlyClosed, tasks } = ctx.records;
  const [latest] = recentlyClosed.getOpen(by.handle)?.tasks ?? [];
  const task = latest && at - latest.at <= HOUR && restates(latest.title, subject) ? tasks.get(latest.id) : undefined;
  return task?.status === "declined" ? task : undefined;
}

/** `asked` is the sorted handles that the handoff names. */
export function chooseForHandoff(incoming: MessageContext, statement: Statement, asked: string): HandoffChoice {
  const { ctx, by } = incoming;
  const { tasks, titles } = ctx.records;
  const { subject } = statement;
  const sameTitle: Task[] = [];
  for (const id of titles.findSame(subject)) {
    const task = tasks.getOpen(id) as Task;
    if (!mayReadTitle(ctx, by.handle, task)) continue;
    if (wasHandedTo(incoming, task, asked) && sharesContext(task, statement))
      return { does: "repeat", task, sure: task.passedBy === undefined || task.passedBy === by.handle };
    if (sameTitle.push(task) >= MOST_COMPARED) break;
  }
  const named = passedById(incoming, subject);
  if (named) {
    const isRepeat = wasHandedTo(incoming, named, asked) && named.status === "offered";
    const sure = addsNothingTo(named, subject) || restates(named.title, subject);
    return { does: isRepeat ? "repeat" : "pass-on", task: named, sure };
  }

  const nearby = new Set([...sameTitle, ...tasks.listNewest(taskGroup.assignee(by.handle), MOST_WEIGHED)]);
  const held = [...nearby].filter((task) => task.assignee === by.handle && isMovable(task));
  const own = rankTasks(subject, held);
  // A wrong guess here would lose the new work and take the old from its holder, so a like title is not enough.
  const passed = own.filter(({ task }) =>
    incoming.repliedAbout.includes(task.id) ? areSimilar(task.title, subject) : restates(task.title, subject),
  );
  const [best] = passed.length > 0 ? passed : own.filter(({ task, evidence }) => isRewording(subject, task, evidence));
  if (best && best.evidence.clash === "none")
    return { does: "pass-on", task: best.task, sure: passed.length === 1 && best.evidence.explained >= 0.9 };

  const passesOn = (): boolean => saysPassedOn(`${statement.before ?? ""}\n${statement.fields.context ?? ""}`);
  const [nearest] = own;
  if (nearest?.evidence.clash === "none" && nearest.evidence.covered >= 0.5 && passesOn())
    return { does: "pass-on", task: nearest.task, sure: false };

  const newest = tasks.listNewest(taskGroup.requester(by.handle), MOST_WEIGHED);
  const said = phraseOf(subject);
  const mayBeSame = (task: Task): boolean =>
    !incoming.about.has(task.id) && shareOf(said, namesOfWork(task)) >= LEAST_SHARE;
  const requested = rankTasks(subject, newest.filter(mayBeSame));
  for (const { task, evidence } of requested) {
    const saysAgain = SAYS_AGAIN.test(statement.before ?? "");
    const corrects = saysCorrection(statement.before ?? "");
    if (corrects && wasHandedTo(incoming, task, asked) && Math.min(evidence.covered, evidence.explained) >= LEAST_SHARE)
      return { does: "correct", task, sure: false };
    const isSameWork =
      isRewording(subject, task, evidence) && (saysAgain || Math.min(evidence.covered, evidence.explained) >= 0.85);
    if (!isSameWork || !(saysAgain || sharesContext(task, statement))) continue;
    if (wasHandedTo(incoming, task, asked)) return { does: "repeat", task, sure: false };
    if (task.status === "offered" && asked && (task.assignee === null || passesOn()))
      return { does: "pass-on", task, sure: false };
  }
  // The same job, offered again, keeps its id and its history.
  const declined = declinedLately(incoming, subject);
  if (declined?.from === by.handle) return { does: "pass-on", task: declined, sure: false };
  const ownLike = own.filter(
    ({ task, evidence }) =>
      evidence.inTag >= (task.status === "offered" ? ONE_WORD : TWO_WORDS) && !asksForWhatBlocks(subject, task),
  );
  const reworded = requested.filter(({ task, evidence }) => isRewording(subject, task, evidence));
  const like = [...sameTitle, ...[...ownLike, ...reworded].map(({ task }) => task)];
  return { does: "create", like: [...new Set(like)].slice(0, 2) };
}
