import { joinList, taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import { saysStopped } from "../matching/status-phrases.ts";
import type { Task } from "../records/task.ts";
import { takeOversFor } from "../task-choice/take-overs.ts";
import { addHint, markHinted, type Urgency } from "./hint-urgency.ts";

/* The words that tell an agent which tag a task needs. */

const GIVES_BACK = /\b(?:hand|giv)(?:ing|e)? (?:this|it) back\b|\bdropping (?:this|it)\b/i;

export function hintAboutOffers(
  incoming: MessageContext,
  offers: readonly Task[],
  urgency: Urgency,
  state?: string,
): void {
  const tasks = markHinted(incoming, offers, urgency, state);
  const [first] = tasks;
  if (!first) return;
  const id = tasks.length === 1 ? first.id : "<id>";
  const names = joinList(tasks.map((task) => taskLabel(task, 60)));
  const lead = `${names} still ${tasks.length === 1 ? "needs" : "need"} an answer in a tag: `;
  const tags = [code(`[HANDLING: ${id}]`), ", ", code(`[DONE: ${id}]`), " or ", code(`[DECLINE: ${id} <why>]`)];
  const about = tasks.map((task) => task.id);
  addHint(incoming, urgency, [lead, ...tags], about);
}

export function hintAboutHeldWork(incoming: MessageContext, inHand: readonly Task[], urgency: Urgency): void {
  for (const task of markHinted(incoming, inHand, urgency)) {
    const isBlocked = task.status === "blocked";
    const lead = `${taskLabel(task, 60)} is still ${isBlocked ? "blocked" : "in hand"}. Only a tag changes that: `;
    const stops = GIVES_BACK.test(incoming.text.slice(0, 1000)) ? "DECLINE" : isBlocked ? undefined : "BLOCKED";
    const other = stops ? `[${stops}: ${task.id} <why>]` : `[HANDLING: ${task.id}]`;
    addHint(incoming, urgency, [lead, code(`[DONE: ${task.id}]`), " or ", code(other)], [task.id]);
  }
}

/** Tells an agent that answers a request to take a task over in plain words that the task has not moved. */
export function hintAboutTakeOver(incoming: MessageContext): void {
  const [only, another] = takeOversFor(incoming);
  if (!only || another || saysStopped(incoming.text.slice(0, 600))) return;
  for (const task of markHinted(incoming, [only.task], "echo")) {
    const lead = `${taskLabel(task, 60)} is still ${task.assignee}'s. To take it over, write `;
    incoming.echo([lead, code(`[HANDLING: ${task.id}]`)], task.id);
  }
}
