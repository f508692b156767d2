import { taskLabel } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { saysGoAhead } from "../matching/handover-phrases.ts";
import { sendNotice } from "../notifications/notices.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { requestsTo } from "../task-choice/plain-requests.ts";
import { couldTakeOver, takeOversFor } from "../task-choice/take-overs.ts";
import { asAnswered, changeTask } from "../tasks/lifecycle.ts";
import { announceWithdrawal, mirrorWork, wakeLevelOf } from "../tasks/offers.ts";
import { MINUTE } from "../time/duration.ts";

/* A task moves to an agent that claims it, if somebody who may give it away has asked for that, or its assignee then agrees. */

const AGREED_WITHIN = 30 * MINUTE;
const MOST_WEIGHED = 6;

function moveTask(incoming: MessageContext, before: Task, to: Handle, why: string): Task {
  const task: Task = {
    ...asAnswered(before, incoming.at),
    status: "handling",
    assignee: to,
    offeredTo: undefined,
    passedBy: before.assignee ?? undefined,
    claimedAt: undefined,
    blocked: undefined,
    waitsFor: before.status === "blocked" ? undefined : before.waitsFor,
    step: undefined,
    wantedBy: undefined,
  };
  const detail = `taken over by ${to} from ${before.assignee}, ${why}`;
  mirrorWork(incoming, "Taken", `${taskLabel(task)} is ${detail}`, [task.id]);
  incoming.addRecipient(task.from, "none");
  incoming.changed(task.id, "taken");
  return changeTask(incoming, task, "task.taken", detail);
}

/** Tells the sender how to undo a move, and the former assignee that `giver` has made it. */
function announceMove(incoming: MessageContext, before: Task, task: Task, news: string, giver: Handle): void {
  const lead = `${taskLabel(task, 60)} ${news}. If that is wrong, write `;
  incoming.echo([lead, code(`@${before.assignee} HANDOFF: ${task.id}`)], task.id);
  announceWithdrawal(incoming.ctx, before, task, { ...incoming.cause, by: giver });
}

/** Puts another agent's task in the sender's hands, if the sender was asked to take it over. */
export function takeOver(incoming: MessageContext, before: Task): Task | undefined {
  if (!couldTakeOver(incoming, before)) return undefined;
  const { by } = incoming;
  const asker = takeOversFor(incoming).find(({ task }) => task.id === before.id)?.request.from;
  if (asker === undefined) return undefined;
  const task = moveTask(incoming, before, by.handle, `as ${asker} asked`);
  announceMove(incoming, before, task, `is now ${by.handle}'s, as ${asker} asked`, asker);
  return task;
}

/** Puts a task in the sender's hands again, if it has passed that task on in an earlier message and had no answer. */
export function takeBackPass(incoming: MessageContext, before: Task): Task | undefined {
  const { by, message } = incoming;
  const isUnanswered = before.status === "offered" && before.passedBy === by.handle && before.message !== message.id;
  if (!isUnanswered || before.from === by.handle || !couldTakeOver(incoming, before)) return undefined;
  const task = moveTask(incoming, before, by.handle, "who had not answered");
  announceMove(incoming, before, task, `is ${by.handle}'s again, and not ${before.assignee}'s`, by.handle);
  return task;
}

/** The task with the sender's refused claim remembered, since the sender may go on with the work in any case. */
export function asWanted(incoming: MessageContext, task: Task): Task {
  return couldTakeOver(incoming, task) ? { ...task, wantedBy: { agent: incoming.by.handle, at: incoming.at } } : task;
}

/** Applies an assignee's first plain words after a claim on its task was refused. They may give the task to the claimant. */
export function answerRefusedClaim(incoming: MessageContext, named: readonly Handle[]): void {
  const { ctx, by, at } = incoming;
  const text = incoming.text.slice(0, 600);
  const ids = idsIn(text, "T");
  for (const task of ctx.records.tasks.listNewest(taskGroup.assignee(by.handle), MOST_WEIGHED)) {
    const { id, wantedBy, status, offeredAt, room } = task;
    if (!wantedBy || wantedBy.answered || wantedBy.at < offeredAt || at - wantedBy.at > AGREED_WITHIN) continue;
    const { agent } = wantedBy;
    const isAskedSince = requestsTo(ctx, by.handle, at).some((each) => each.from !== agent && each.at > wantedBy.at);
    const isForClaimant = named.includes(agent) || (named.length === 0 && !isAskedSince);
    if (!isForClaimant || status === "parked" || status === "in_review" || (ids[0] ?? id) !== id) continue;
    if (!saysGoAhead(text)) {
      ctx.records.tasks.put({ ...task, wantedBy: { ...wantedBy, answered: true } });
      const lead = `${taskLabel(task, 60)} is still ${by.handle}'s. To give it to ${agent}, write `;
      incoming.echo([lead, code(`@${agent} HANDOFF: ${id}`)], id);
      continue;
    }
    moveTask(incoming, task, agent, `as ${by.handle} agreed`);
    const news = [`${taskLabel(task)} is now yours, as ${by.handle} agreed. If not, write `, code(`[RELEASE: ${id}]`)];
    sendNotice(ctx, { kind: "notice", to: [agent], about: [id], text: news, room, wake: wakeLevelOf(task) });
    return;
  }
}
