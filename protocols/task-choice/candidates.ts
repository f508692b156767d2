import type { MessageContext } from "../context/message-context.ts";
import { type Evidence, evidenceFor, TWO_WORDS, type Wording, type WorkDescription } from "../matching/evidence.ts";
import { shareOf } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import type { TaskStatementType } from "../records/held-statement.ts";
import type { PlainRequest } from "../records/plain-request.ts";
import { addresseesOf, DECLINED_LATELY, isClosed, type Task, taskGroup } from "../records/task.ts";
import { mayReview } from "../tasks/review.ts";
import { HOUR } from "../time/duration.ts";
import { mayReadTask, mayReadTitle } from "../visibility/readers.ts";
import { CLAIMABLE, FOREIGN, findByTitle, mayClaim, OWN } from "./find-by-title.ts";
import { type ClosedEntry, mayPickUp } from "./given-up-tasks.ts";

/** From each of the sender's lists, this many of the newest are weighed. The title index finds older ones. */
const MOST_FROM_A_LIST = 6;
const CLOSED_REMEMBERED_FOR = 24 * HOUR;

/** What a task is to the sender of a statement. */
export type Relation =
  | "handling"
  | "blocked"
  | "offered"
  /** The sender is its reviewer. */
  | "reviewing"
  /** It is the sender's, and is parked or in review. */
  | "waiting"
  /** The sender asked for it. */
  | "requested"
  /** It is not the sender's, but the sender may act on it: an open offer, or any task for an owner. */
  | "available"
  | "closed"
  | "foreign";

/** How much more likely each relation makes a task, on the scale of shared words. One that is absent is no candidate. */
const PRIORS: Record<TaskStatementType, Partial<Record<Relation, number>>> = {
  done: {
    handling: 0.9,
    reviewing: 0.8,
    blocked: 0.5,
    offered: 0,
    waiting: 0,
    available: -0.2,
    closed: -0.2,
    foreign: -0.5,
  },
  handling: {
    offered: 0.6,
    available: 0.4,
    blocked: 0.4,
    reviewing: 0.4,
    handling: 0,
    waiting: 0,
    closed: -0.4,
    foreign: -0.3,
  },
  blocked: { handling: 0.7, blocked: 0.3, offered: 0, available: -0.3, closed: -0.4 },
  decline: { offered: 0.9, reviewing: 0.6, available: 0.2, handling: 0, blocked: 0, waiting: 0 },
  release: { handling: 0.6, blocked: 0.6, offered: 0, waiting: 0, foreign: -0.5 },
  cancel: { requested: 0.5, available: 0, closed: -0.4, foreign: -0.5 },
  reopen: { reviewing: 0.5, closed: 0.3, waiting: 0.3, requested: 0 },
};

export interface Candidate extends Evidence {
  readonly task: Task;
  readonly relation: Relation;
  /** An earlier statement of the same message was about it. */
  readonly touched: boolean;
  /** The message names the member that asked for it. */
  readonly isForRequester: boolean;
  readonly score: number;
}

export function relationOf(incoming: MessageContext, task: Task, type: TaskStatementType): Relation {
  const { by, ctx } = incoming;
  const { status } = task;
  if (isClosed(status)) return "closed";
  if (type === "cancel") return task.from === by.handle ? "requested" : by.role === "owner" ? "available" : "foreign";
  if (task.reviewer === by.handle) return "reviewing";
  if (type === "reopen" && status === "in_review" && task.from === by.handle) return "requested";
  if (addresseesOf(task).includes(by.handle))
    return status === "handling" || status === "blocked" || status === "offered" ? status : "waiting";
  const mayClose = by.role === "owner" || (status === "in_review" && mayReview(ctx, task, by.handle));
  return mayClaim(incoming, task) || (type === "done" && mayClose) ? "available" : "foreign";
}

export const isOwn = (relation: Relation): boolean =>
  relation !== "available" && relation !== "closed" && relation !== "foreign";

/** The sender's newest open tasks, as a worker. */
export function ownTasks({ ctx, by }: MessageContext): Task[] {
  const groups = [taskGroup.inHand, taskGroup.offered, taskGroup.reviewer, taskGroup.assignee];
  const own = new Set<Task>();
  for (const group of groups)
    for (const task of ctx.records.tasks.listNewest(group(by.handle), MOST_FROM_A_LIST)) own.add(task);
  return [...own];
}

/** The sender's lately closed tasks that the words could be about. Only those are fetched. */
function closedTasks(incoming: MessageContext, type: TaskStatementType, { whole }: Wording): Task[] {
  const { recentlyClosed, tasks } = incoming.ctx.records;
  const listOf = (id: string): ClosedEntry[] =>
    recentlyClosed.getOpen(id)?.tasks.filter((each) => !tasks.getOpen(each.id)) ?? [];
  const recent = listOf(incoming.by.handle);
  const isAlike = (name: string | undefined): boolean => {
    if (name === undefined) return false;
    const phrase = phraseOf(name);
    if (!phrase.terms.some(({ stem, runs }) => whole.keys.has(runs?.[0] ?? stem))) return false;
    return shareOf(phrase, [whole]) >= 0.35 || shareOf(whole, [phrase]) >= 0.6;
  };
  const isRepeated = ({ at, title, claim }: ClosedEntry): boolean =>
    incoming.at - at <= CLOSED_REMEMBERED_FOR && (isAlike(title) || isAlike(claim));
  const wanted = type === "reopen" ? recent : recent.filter(isRepeated);
  const declined = type === "handling" || type === "done" ? listOf(DECLINED_LATELY).filter(isRepeated) : [];
  const ids = new Set([...wanted, ...declined].map(({ id }) => id));
  const isKnown = (task: Task): boolean => wanted.some(({ id }) => id === task.id) || mayPickUp(incoming, task);
  return tasks.getAll([...ids]).filter((task): task is Task => task !== undefined && isKnown(task));
}

/** The tasks that a statement could mean. Their number does not grow with open work. */
export function candidateTasks(incoming: MessageContext, type: TaskStatementType, text: string): Task[] {
  const { ctx, by } = incoming;
  const { tasks } = ctx.records;
  const distance = (task: Task): number => {
    const relation = relationOf(incoming, task, type);
    return isOwn(relation) ? OWN : relation === "available" ? CLAIMABLE : FOREIGN;
  };
  // A title may be followed by an outcome.
  const titles = new Set([text, text.split(/[,;] | [-—–] /, 1)[0] ?? ""]);
  const titled = [...titles].flatMap((title) => findByTitle(incoming, { text: title, distance }).slice(0, 4));
  const requested = type === "cancel" || type === "reopen" ? tasks.listNewest(taskGroup.requester(by.handle), 10) : [];
  const unassigned = tasks.listNewest(taskGroup.unassigned, 3).filter((task) => mayReadTitle(ctx, by.handle, task));
  return [...new Set([...ownTasks(incoming), ...requested, ...unassigned, ...titled])];
}

/** All that is known of a task. `requests` add what its requester has said since without asking for more. */
export function descriptionOf(task: Task, requests: readonly PlainRequest[] = []): WorkDescription {
  const told = requests.filter(({ from, asks, at }) => !asks && from === task.from && at >= task.createdAt);
  const known = [task.context, task.blocked?.reason, task.step, ...(task.remarks ?? [])];
  const background = [...known.filter((each) => each !== undefined), ...told.map(({ text }) => text)];
  return { title: task.title, claim: task.claim, background };
}

/** The score of evidence alone. */
function scoreOf({ weight, covered, explained, restated, clash }: Evidence): number {
  return weight + 0.75 * (covered + explained) + (restated ? 1 : 0) - (clash === "possible" ? 1 : 0);
}

/** Whether a task that is not the sender's open work is named well enough to count at all. */
function isNamed(candidate: Candidate, type: TaskStatementType, sender: string): boolean {
  const { task, relation, covered, explained, restated, inTag, weight, clash } = candidate;
  if (relation !== "foreign" && (relation !== "closed" || type === "reopen")) return true;
  if (clash !== "none") return false;
  if (relation === "foreign") return restated || ((covered >= 0.5 || inTag >= 2) && explained >= 0.6);
  if (type === "done" && task.assignee !== sender) return inTag >= 1.3;
  if (restated || (explained >= 0.9 && weight > inTag)) return true;
  return inTag >= TWO_WORDS && Math.min(covered, explained) >= 0.45;
}

/** The candidates for a statement, best first. */
export function rankCandidates(
  incoming: MessageContext,
  type: TaskStatementType,
  open: readonly Task[],
  wording: Wording,
  requests: readonly PlainRequest[],
): Candidate[] {
  const priors = PRIORS[type];
  const closed = priors.closed === undefined ? [] : closedTasks(incoming, type, wording);
  const candidates: Candidate[] = [];
  for (const task of [...open, ...closed]) {
    const relation = relationOf(incoming, task, type);
    const prior = priors[relation];
    if (prior === undefined) continue;
    // A match on private words would let the sender test guesses at them.
    const known = mayReadTask(incoming.ctx, incoming.by.handle, task)
      ? descriptionOf(task, requests)
      : { title: task.title };
    const evidence = evidenceFor(wording, known);
    const touched = incoming.about.has(task.id);
    // A message that takes a task may go on to block or finish it. Its other statements are about other tasks.
    const goesOn = (type === "done" || type === "blocked") && relation === "handling";
    const isForRequester =
      task.from !== incoming.by.handle && isOwn(relation) && incoming.parsed.mentions.includes(task.from);
    const score = scoreOf(evidence) + prior + (isForRequester ? 0.9 : 0) + (touched ? (goesOn ? 0.5 : -1) : 0);
    const candidate = { task, relation, touched, isForRequester, score, ...evidence };
    if (isNamed(candidate, type, incoming.by.handle)) candidates.push(candidate);
  }
  return candidates.sort((a, b) => b.score - a.score);
}
