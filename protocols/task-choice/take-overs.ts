import { idsIn, namesOf } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { mentionsIn } from "../grammar/mentions.ts";
import { type Evidence, evidenceFor, TWO_WORDS } from "../matching/evidence.ts";
import { saysTakeOver, workToTakeIn } from "../matching/handover-phrases.ts";
import { namesWork } from "../matching/phrase.ts";
import type { PlainRequest } from "../records/plain-request.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { HOUR } from "../time/duration.ts";
import { type Choice, type ChoiceInput, doubtChoice, likelyChoice } from "./choice.ts";
import { mayClaim } from "./find-by-title.ts";
import { requestsTo } from "./plain-requests.ts";
import { findTaskByWords } from "./remarks.ts";

/* An agent may take another's task if its assignee, its requester or an owner has asked for that in plain words. */

const MOST_WEIGHED = 6;
/** A request that holds only in some case. "If you can" is a courtesy. */
const ONLY_IF = /\b(?:if|unless|in case)\b(?! (?:you|possible|that['’]s ok))/i;
/** "You take this one" may be about something new, and these words are not. */
const GIVES_AWAY = /\bover\b|\binstead\b|\bT\d/i;
const TAKES_OVER = /(?:^|[,(—–-] ?)tak(?:e|ing) (?:(?:this|it) )?over(?: (?:from|for) \S+)?\W*$/i;
const CLAIM_REMEMBERED_FOR = 3 * HOUR;

export interface TakeOver {
  readonly task: Task;
  readonly request: PlainRequest;
}

/** Whether the task is another agent's open work, which the sender could claim if it were an open offer. */
export function couldTakeOver(incoming: MessageContext, task: Task): boolean {
  const { ctx, by } = incoming;
  const { assignee, status } = task;
  if (by.role !== "agent" || assignee === by.handle || !ctx.team.agents.has(assignee ?? "")) return false;
  if (status !== "offered" && status !== "handling" && status !== "blocked") return false;
  return mayClaim(incoming, { ...task, status: "offered", assignee: null, offeredTo: undefined });
}

/** The tasks that a request may ask the sender to take. */
function tasksAskedFor(incoming: MessageContext, { from, text, at }: PlainRequest): Task[] {
  const { ctx } = incoming;
  const { tasks } = ctx.records;
  const work = workToTakeIn(text);
  if ((work === undefined && !saysTakeOver(text)) || ONLY_IF.test(text)) return [];
  const isOwner = ctx.team.owners.has(from);
  const mayGive = (task: Task | undefined): task is Task =>
    task !== undefined &&
    (isOwner || task.assignee === from || task.from === from) &&
    task.offeredAt <= at &&
    couldTakeOver(incoming, task);
  const [id] = idsIn(work ?? text, "T");
  if (id) return [tasks.getOpen(id)].filter(mayGive);
  const groups = isOwner ? [taskGroup.all] : [taskGroup.assignee(from), taskGroup.requester(from)];
  const possible = [...new Set(groups.flatMap((group) => tasks.listNewest(group, MOST_WEIGHED)))].filter(mayGive);
  // Anybody but the assignee must say whose work it means, or else name the task well.
  const holders = [from, ...mentionsIn(text, namesOf(ctx)).map(({ handle }) => handle)];
  const ofHolders = possible.filter(({ assignee }) => holders.includes(assignee ?? ""));
  const isWell = ({ inTag, explained }: Evidence): boolean => inTag >= TWO_WORDS && (!work || explained >= 0.5);
  const named =
    findTaskByWords(work ?? text, possible, isWell) ??
    findTaskByWords(work ?? text, ofHolders, ({ explained }) => !work || explained >= 0.5);
  if (named) return [named];
  return saysTakeOver(text) ? ofHolders : [];
}

/** What the sender has been asked to take over. Only each member's latest words to it count. */
export function takeOversFor(incoming: MessageContext): TakeOver[] {
  const requests = requestsTo(incoming.ctx, incoming.by.handle, incoming.at).toSorted((a, b) => a.at - b.at);
  return [...new Map(requests.map((request) => [request.from, request])).values()].flatMap((request) =>
    tasksAskedFor(incoming, request).map((task) => ({ task, request })),
  );
}

/** The latest task that the sender has claimed in vain, and that is still not its own. */
function claimedInVain({ ctx, by, at }: MessageContext): Task | undefined {
  const task = ctx.records.tasks.getNewest(taskGroup.wantedBy(by.handle));
  return task?.wantedBy && at - task.wantedBy.at <= CLAIM_REMEMBERED_FOR ? task : undefined;
}

/** A HANDLING or DONE that fits none of the sender's tasks may be about one that it was asked to take, or has tried to. */
export function reconsiderOtherWork(input: ChoiceInput, choice: Extract<Choice, { certainty: "none" }>): Choice {
  const { incoming, type, text, wording } = input;
  const takeOvers = takeOversFor(incoming);
  const tasks = [...new Set(takeOvers.map(({ task }) => task))];
  const [first] = tasks;
  if (!first) return choice.near ? choice : { ...choice, near: claimedInVain(incoming) };
  const named = findTaskByWords(text, tasks, ({ inTag, explained }) => inTag >= TWO_WORDS && explained >= 0.6);
  const fitsAnother = choice.request !== undefined && !takeOvers.some(({ request }) => request === choice.request);
  if (named && !fitsAnother) return type === "handling" ? likelyChoice(named) : doubtChoice([named]);
  // The request itself may describe new work, as "you take this one: read the contract" does.
  const saysItTakesOver = TAKES_OVER.test(text);
  const fitsTheRequest = takeOvers.some(
    ({ request }) => evidenceFor(wording, { title: request.text }).inTag >= TWO_WORDS,
  );
  if (!saysItTakesOver && (choice.request || fitsTheRequest)) return { ...choice, near: choice.near ?? first };
  const isPlain = first.status === "offered" || takeOvers.some(({ request }) => GIVES_AWAY.test(request.text));
  const takesIt = type === "handling" && tasks.length === 1 && (saysItTakesOver || (isPlain && !namesWork(text)));
  return takesIt ? likelyChoice(first) : doubtChoice(tasks);
}
