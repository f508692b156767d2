import { taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { code, type Text } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { wordsIn } from "../grammar/words.ts";
import { saysEach } from "../matching/status-phrases.ts";
import type { Task } from "../records/task.ts";
import { mayHandOn } from "../task-choice/handoff-by-id.ts";
import { describeOffer } from "../tasks/offers.ts";
import { describeHolder } from "./task-rule.ts";

const LEADING_ID = /^T\d+\b/i;
const FIRST_WORD = /^@?[\w-]+[,:]? /;
const AS_NEW_WORK: Text = ["send the handoff again with ", code("new:"), " before its title."];

/** What to write if a new task should not stand beside the tasks that it is `like`. */
function cureFor(incoming: MessageContext, task: Task, like: readonly Task[]): Text {
  const { handle } = incoming.by;
  const open = like.filter(({ closedAt }) => closedAt === undefined);
  const replaced = open.find(({ from, assignee }) => from === handle && ![handle, task.assignee].includes(assignee));
  if (replaced) return [` If it replaces ${replaced.id}, write `, code(`[CANCEL: ${replaced.id}]`)];
  const movable = open.find((other) => other.assignee !== task.assignee && mayHandOn(incoming, other));
  return [
    open.length > 0 ? " If it is the same work, write " : " If you did not mean to ask for it now, write ",
    code(`[CANCEL: ${task.id}]`),
    movable ? `, and hand on ${movable.id} with its id as the task.` : "",
  ];
}

/** Tells a sender that wants work from each of several agents that one handoff makes one task. */
export function warnOfOneTask(incoming: MessageContext, task: Task, { subject, before, fields }: Statement): void {
  if (task.assignee !== null) return;
  const words = wordsIn(subject.toLowerCase());
  const isSplit = (task.offeredTo ?? []).filter((handle) => words.includes(handle)).length > 1;
  if (!isSplit && ![subject, before, fields.context].some((each = "") => saysEach(each))) return;
  const why = `${taskLabel(task, 60)} is one task, and goes to the first agent that takes it.`;
  incoming.notify(`${why} If each agent has work to do, write one handoff for each.`, task.id);
}

/** Says that a task is open to anyone, where its message names one agent outside the handoff, or first in its title. */
export function echoOpenOffer(incoming: MessageContext, task: Task, { subject, fields }: Statement): void {
  const { ctx, by, parsed } = incoming;
  if (task.assignee !== null || task.offeredTo || parsed.everyone || parsed.statements.length > 1) return;
  const own = [subject.replace(FIRST_WORD, ""), ...Object.values(fields)].join("\n").toLowerCase();
  const isCalled = (handle: Handle): boolean =>
    handle !== by.handle && ctx.team.agents.has(handle) && !own.includes(handle);
  const [only, another] = parsed.mentions.filter(isCalled);
  if (!only || another) return;
  const lead = `${taskLabel(task, 60)} is open to anyone. To give it to ${only}, write `;
  incoming.echo([lead, code(`@${only} HANDOFF: ${task.id}`)], task.id);
}

/** Gives the id of a new task that could be taken for another, or that the sender may only have shown. */
export function echoNewHandoff(incoming: MessageContext, task: Task, like: readonly Task[], isSure: boolean): void {
  const written = LEADING_ID.exec(task.title)?.[0].toUpperCase() ?? task.id;
  if (like.length === 0 && isSure && written === task.id) return;
  const text: Text = [
    `${taskLabel(task, 60)} is a new task.`,
    written === task.id ? "" : ` Its id is ${task.id}, not ${written}.`,
    ...like.map((other) => ` ${describeHolder(other)}.`),
  ];
  const cure = like.length === 0 && isSure ? [] : cureFor(incoming, task, like);
  incoming.echo([...text, ...cure], task.id, ...like.map(({ id }) => id));
}

/** Says which task a handoff was taken to mean. `hasChanged` is whether the handoff changed that task. */
export function echoSameTask(incoming: MessageContext, task: Task, what: string, hasChanged: boolean): void {
  const undo: Text = hasChanged ? ["write ", code(`[REOPEN: ${task.id}]`), " to undo that, and "] : [];
  const reading = `That handoff was read as ${taskLabel(task, 60)}, ${what}. If it is other work, `;
  incoming.echo([reading, ...undo, ...AS_NEW_WORK], task.id);
}

/** Says that a task which went back to its requester still counts as open. */
export function echoHandedBack(incoming: MessageContext, task: Task): void {
  const reading = `${taskLabel(task, 60)} is handed back as unfinished, and is ${describeOffer(task)}.`;
  const cure = [" If it is finished, write ", code(`[REOPEN: ${task.id}]`), " and then ", code(`[DONE: ${task.id}]`)];
  incoming.echo([reading, ...cure], task.id);
}

/** Asks whether a task that is handed back with its result is finished. */
export function askIfFinished(incoming: MessageContext, task: Task): void {
  const why = `Your handoff says that ${taskLabel(task, 60)} is finished, so nothing has changed. If it is, write `;
  const other = `. To hand it back unfinished, send the handoff with only ${task.id} as the task.`;
  incoming.notify([why, code(`[DONE: ${task.id}]`), other], task.id);
}

/** Says that a handoff about finished work has made no task. `what` is "the result of" or the like. */
export function echoNoNewTask(incoming: MessageContext, task: Task, what: string): void {
  const reading = `That handoff was read as ${what} ${taskLabel(task, 60)}, and makes no new task. If it is new work, `;
  incoming.echo([reading, ...AS_NEW_WORK], task.id);
}
