import type { Statement } from "../grammar/statement.ts";
import { evidenceFor, ONE_WORD, TWO_WORDS } from "../matching/evidence.ts";
import { opensWithAction } from "../matching/implicit-reports.ts";
import { saysCorrection, saysSideJob } from "../matching/status-phrases.ts";
import { titleKey } from "../matching/titles.ts";
import type { PlainRequest } from "../records/plain-request.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import { mayReadTitle } from "../visibility/readers.ts";
import { type Candidate, isOwn, rankCandidates } from "./candidates.ts";
import { type Choice, type ChoiceInput, likelyChoice, sureChoice } from "./choice.ts";
import { callsItselfOther, chooseBest, LEAST_EVIDENCE } from "./choose-best.ts";
import { chooseByState } from "./choose-by-state.ts";
import { chooseAmongSeveral } from "./choose-several.ts";
import { closedLately, mayPickUp } from "./given-up-tasks.ts";
import { saysWorkGoesOn } from "./partial-done.ts";
import { isJustOffered, mayBeTranslated } from "./task-circumstances.ts";

const SOON_AFTER_DONE = 10 * MINUTE;
const RETRACTED_WITHIN = 4 * HOUR;

export function isSideJob({ type, subject, before = "" }: Statement): boolean {
  return (
    (type === "done" || type === "handling") && (saysSideJob(before) || saysSideJob(subject.split(/[,;—]/)[0] ?? ""))
  );
}

/** The request in plain words that the statement fits best. */
export function bestRequest({ requests, wording }: ChoiceInput): { request: PlainRequest; weight: number } | undefined {
  const [best] = requests
    .filter(({ asks }) => asks)
    .map((request) => ({ request, weight: evidenceFor(wording, { title: request.text }).weight }))
    .sort((a, b) => b.weight - a.weight || b.request.at - a.request.at);
  return best && best.weight >= ONE_WORD ? best : undefined;
}

/** Whether a closed task can be what a statement is about. Work that an agent starts by itself often comes round again. */
function mayMeanClosed({ incoming, type, statement }: ChoiceInput, candidate: Candidate): boolean {
  const { task, restated, covered, explained } = candidate;
  if (type === "reopen" || type === "cancel") return true;
  if (type === "blocked") return restated && task.closedBy === incoming.by.handle;
  const age = incoming.at - (task.closedAt ?? 0);
  const isRecent = age <= incoming.ctx.team.rules.repeatedDone;
  if (mayPickUp(incoming, task)) return restated;
  // A member that asked for the task, or passed it on, may confirm its DONE with one of its own.
  if (task.assignee !== incoming.by.handle)
    return type === "done" && task.status === "done" && (age <= SOON_AFTER_DONE || (isRecent && restated));
  const wasHandedOver = task.from !== task.assignee;
  if (type === "done" && task.closedAt === task.createdAt) return isRecent && covered + explained > 1.9;
  if (type === "done") return isRecent || (wasHandedOver && restated);
  if (saysCorrection(`${statement.before ?? ""}\n${statement.subject}\n${statement.after ?? ""}`)) return true;
  return restated && (wasHandedOver ? isRecent : age <= SOON_AFTER_DONE);
}

/** Whether a cancelled task has given way to a later offer to the sender, which its title fits too. */
function isReplaced({ task }: Candidate, all: readonly Candidate[]): boolean {
  const isLater = (other: Candidate): boolean =>
    isOwn(other.relation) && other.inTag >= ONE_WORD && other.task.offeredAt >= (task.closedAt ?? 0);
  return task.status === "cancelled" && all.some(isLater);
}

/** The finished task whose very title a DONE gives again, while the sender's open work is only like it. */
function findRepeatedDone({ text }: ChoiceInput, candidates: readonly Candidate[]): Task | undefined {
  const named = candidates.filter(({ task }) =>
    [task.title, task.claim].some((name) => name && titleKey(name) === titleKey(text)),
  );
  const hasLikeWork = candidates.some(({ relation, restated }) => isOwn(relation) && restated);
  return hasLikeWork && named.every(({ task }) => task.status === "done") ? named[0]?.task : undefined;
}

/** Whether a statement fits a request in plain words better than its best task, or says that it is a side job. */
function isOtherWork({ type, text, statement }: ChoiceInput, best: Candidate | undefined, asked: number): boolean {
  if (best?.restated || type === "cancel" || type === "reopen" || type === "release") return false;
  // A reason often shares words with the message that led to it, so a request needs more to claim a BLOCKED.
  const lead = (type === "blocked" ? 2 : 0) + (!best ? 0 : best.weight < 1 ? 0.2 : 0.6);
  if (asked > 0 && asked >= (best?.weight ?? 0) + lead) return true;
  const saysSoAfter = type === "done" && saysSideJob(statement.after ?? "") && opensWithAction(text);
  // "In the meantime" may be said of the sender's next offer.
  const takesAnOffer = type === "handling" && best?.relation === "offered" && best.inTag >= ONE_WORD;
  const saysSo = (isSideJob(statement) && !takesAnOffer) || callsItselfOther(statement);
  return (saysSoAfter && (best?.inTag ?? 0) < LEAST_EVIDENCE) || (saysSo && (best?.covered ?? 0) < 0.5);
}

/** The task that has just been finished for the sender, whose DONE may only confirm that. */
function justFinishedFor({ incoming: { ctx, by, at }, type }: ChoiceInput): Task | undefined {
  const latest = type === "done" ? ctx.records.recentlyClosed.getOpen(by.handle)?.tasks[0] : undefined;
  const task = latest && at - latest.at <= SOON_AFTER_DONE ? ctx.records.tasks.get(latest.id) : undefined;
  return task?.status === "done" && task.assignee !== by.handle ? task : undefined;
}

/** The task that the sender has just finished, where its HANDLING takes something back and shares a word with it. */
function findRetracted({ incoming, type, statement, wording }: ChoiceInput): Task | undefined {
  if (type !== "handling" || !saysCorrection(`${statement.before ?? ""}\n${statement.subject}`)) return undefined;
  const [task] = closedLately(incoming, RETRACTED_WITHIN, (entry) => evidenceFor(wording, entry).inTag >= ONE_WORD);
  return task?.status === "done" && task.closedBy === incoming.by.handle ? task : undefined;
}

/** A peer's new offer to somebody else, which the statement may name in another language. */
function translatedOffer(input: ChoiceInput): Task | undefined {
  const { ctx, by } = input.incoming;
  const task = ctx.records.tasks.getNewest(taskGroup.all);
  const isSeen = task && task.from !== by.handle && mayReadTitle(ctx, by.handle, task);
  return isSeen && mayBeTranslated(input, task) ? task : undefined;
}

/** Chooses among the sender's tasks by the words that they share with a statement. `replied` are tasks of the message that it replies to. */
export function chooseByWords(input: ChoiceInput, replied: readonly Task[]): Choice {
  const { incoming, type, wording, requests, open } = input;
  const all = rankCandidates(incoming, type, open, wording, requests);
  const fitting = all.filter(
    (each) =>
      each.clash !== "certain" &&
      (each.relation !== "closed" || (mayMeanClosed(input, each) && !isReplaced(each, all))),
  );
  const repeated = type === "done" ? findRepeatedDone(input, fitting) : undefined;
  if (repeated) return sureChoice(repeated);
  const narrowed = replied.length > 1 ? fitting.filter(({ task }) => replied.includes(task)) : [];
  const candidates = narrowed.length > 0 && !fitting[0]?.restated ? narrowed : fitting;
  const hasEvidence = ({ weight }: Candidate): boolean => weight >= LEAST_EVIDENCE;
  const best = candidates.find(hasEvidence);
  const { request, weight: asked = 0 } = bestRequest(input) ?? {};
  const choose = (): Choice | undefined => {
    if (isOtherWork(input, best, asked)) return undefined;
    const several = chooseAmongSeveral(input, candidates);
    if (several || best) return several ?? chooseBest(input, best as Candidate, candidates, asked);
    const clashes = (type === "done" || type === "handling") && all.some(({ clash }) => clash === "certain");
    const retracted = clashes ? undefined : findRetracted(input);
    if (retracted) return likelyChoice(retracted);
    if (clashes || (type === "done" && saysWorkGoesOn(input, candidates))) return undefined;
    return chooseByState(input, candidates);
  };
  const near = (): Task | undefined =>
    all.find(hasEvidence)?.task ??
    open.find((task) => evidenceFor(wording, task).inTag >= TWO_WORDS) ??
    justFinishedFor(input) ??
    all.find(({ relation, task }) => relation === "available" && isJustOffered(input, task))?.task ??
    translatedOffer(input);
  return choose() ?? { certainty: "none", request, near: near() };
}
