import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { saysPassedOn } from "../matching/handover-phrases.ts";
import { shareOf } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { saysStopped } from "../matching/status-phrases.ts";
import type { Task } from "../records/task.ts";
import { declinedById, wasReleasedBy } from "./given-up-tasks.ts";
import { addsNothingTo, asksForCheck, namesOtherWork } from "./handoff-title.ts";
import { withoutLeadingIds } from "./references.ts";

const MOST_IDS = 5;
/** It is a sentence about the task, and not the title of more work. */
const IS_A_REMARK = /^(?:back\b|again\b|returning|here|i\b|(?:[\w'’-]+ ){1,4}(?:is|are|was|were|has been|have been) )/i;

export const isMovable = (task: Task): boolean => task.status !== "parked" && task.status !== "in_review";

/** Whether the task is blocked by something other than a task. */
export const isStuck = (task: Task): boolean => task.status === "blocked" && !task.waitsFor;

/** Whether the sender can hand the open task on: its own, one that it released or, for its requester, one that is offered or stuck. */
export function mayHandOn(incoming: MessageContext, task: Task): boolean {
  const { handle, role } = incoming.by;
  if (task.closedAt !== undefined || !isMovable(task)) return false;
  if (task.assignee === handle || role === "owner") return true;
  return (task.from === handle && (task.status === "offered" || isStuck(task))) || wasReleasedBy(incoming, task);
}

/** Whether the words around a handoff say that the sender gives its own work away. */
export function passesOn({ before = "", fields }: Statement): boolean {
  return saysPassedOn(`${before}\n${fields.context ?? ""}`);
}

/** Whether the words after the id are about the task's own work. A sender may also number its handoffs by itself. */
function fitsAfterId({ by }: MessageContext, task: Task, statement: Statement): boolean {
  const words = withoutLeadingIds(statement.subject);
  if (asksForCheck(words, task.title)) return false;
  const covered = shareOf(phraseOf(task.title), [phraseOf(words)]);
  if (covered >= 0.5 && !namesOtherWork(words, task.title)) return true;
  if (saysPassedOn(words) || passesOn(statement)) return true;
  // The two agents that have passed a task between them both know its id, so a remark may follow it.
  const returnsIt = statement.to.some((handle) => handle === task.from || handle === task.passedBy);
  if (task.assignee === by.handle && returnsIt && IS_A_REMARK.test(words)) return true;
  // A holder knows its task's id, and may add a looser title, or the reason why it gives the task away.
  return task.assignee === by.handle && (covered >= 0.5 || saysStopped(words));
}

/** The task that an id in the title passes on. */
export function passedById(incoming: MessageContext, statement: Statement): Task | undefined {
  const { subject } = statement;
  for (const [position, id] of idsIn(subject, "T").slice(0, MOST_IDS).entries()) {
    const open = incoming.ctx.records.tasks.getOpen(id);
    const task = open ? mayHandOn(incoming, open) && open : declinedById(incoming, id);
    if (!task) continue;
    // "Announce the new key once T1 is done" is new work that only mentions a task.
    const opensTitle = position === 0 && subject.toUpperCase().startsWith(id);
    if (addsNothingTo(task, subject) || (opensTitle && fitsAfterId(incoming, task, statement))) return task;
  }
  return undefined;
}
