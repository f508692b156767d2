import { joinList, quote, taskLabel, timeSpan } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { type Text, toPlainText } from "../core/text.ts";
import { findIncident } from "../incidents/lifecycle.ts";
import { sendNotice } from "../notifications/notices.ts";
import { incidentGroup } from "../records/incident.ts";
import { addresseesOf, isClosed, type Task } from "../records/task.ts";
import { giveRuling } from "../rulings/rulings.ts";
import { asOffered, saveTask } from "../tasks/lifecycle.ts";
import {
  announceOffer,
  announceWithdrawal,
  eligibleAgents,
  mirrorOffer,
  offerRecipients,
  wakeLevelOf,
} from "../tasks/offers.ts";
import { asUnparked } from "../tasks/parking.ts";
import { ownPriorityOf, withPriority } from "../tasks/priority.ts";
import { type CommandContext, type CommandOf, type CommandResult, impliedId, type Target } from "./command.ts";
import { askWhichTask } from "./which-one.ts";

export function findOpenTask(context: CommandContext, target: Target, usage: string): Task | Refusal {
  const id = target.id ?? impliedId(context, "task");
  if (id === undefined) return askWhichTask(context, usage);
  const task = context.ctx.records.tasks.get(id);
  if (!task) return refuse("not-found", `There is no task ${id}.`);
  return isClosed(task.status) ? refuse("conflict", `${id} is already ${task.status}.`) : task;
}

/** Tells of a change that asks for no action, so it wakes nobody. `inInbox` is for words in the owner's name. */
function inform({ ctx, by }: CommandContext, task: Task, to: readonly Handle[], text: Text, inInbox?: string): void {
  const owner = inInbox === undefined ? undefined : { handle: by, text: inInbox };
  const others = to.filter((handle) => handle !== by);
  sendNotice(ctx, { kind: "notice", to: others, about: [task.id], text, room: task.room, wake: "none", owner });
}

export function assignCommand(context: CommandContext, command: CommandOf<"assign">): CommandResult {
  const { ctx, by, cause } = context;
  const found = findOpenTask(context, command, "/assign <id> agent");
  if (isRefusal(found)) return found;
  const assignee = handleOf(ctx, command.assignee);
  if (!assignee)
    return refuse(
      "invalid",
      `Nobody on the roster is called ${quote(command.assignee, 40)}. The agents are ${joinList([...ctx.team.agents.keys()])}.`,
    );
  const { id } = found;
  // If two agents have claimed the task, this assignment is the ruling on that incident.
  const contest = findIncident(ctx, `claim ${id}`);
  const [parkedBy] = found.parked ? ctx.records.incidents.list(incidentGroup.contesting(id), 1) : [];
  if (!contest && found.assignee === assignee && (parkedBy || !found.parked)) {
    const cure = parkedBy ? ` It stays parked until ${parkedBy.id} is resolved.` : "";
    return { text: [`Nothing has changed: ${id} is already with ${assignee}.${cure}`] };
  }
  if (contest) giveRuling(ctx, contest, by, `${id} goes to ${assignee}`, cause);
  const before = asUnparked(ctx, ctx.records.tasks.getOpen(id) as Task);
  const detail = `assigned to ${assignee} by ${by}`;
  if (before.assignee === assignee && before.status !== "offered") {
    saveTask(ctx, { ...before, claimedAt: undefined }, "task.assigned", detail, cause);
    const text = [`${by} has unparked ${taskLabel(before)}. Go on with it.`];
    if (!contest)
      sendNotice(ctx, { kind: "notice", to: [assignee], about: [id], text, room: before.room, wake: "normal" });
  } else {
    const moved = { ...before, assignee, offeredTo: undefined, askedOf: undefined, passedBy: by };
    const offer = asOffered(ctx.team, moved, ctx.now);
    const task = saveTask(ctx, offer, "task.assigned", detail, cause);
    if (!contest) announceWithdrawal(ctx, before, task, cause);
    announceOffer(ctx, task, [assignee], by);
    const knows = [assignee, ...addresseesOf(before), ...(contest?.parties ?? [])];
    const others = [before.from, before.reviewer ?? before.from].filter((handle) => !knows.includes(handle));
    inform(context, task, others, [`${by} has given ${taskLabel(task)} to ${assignee}.`]);
  }
  return { text: [`${id} is now with ${assignee}.`], changed: [id] };
}

export function priorityCommand(context: CommandContext, command: CommandOf<"priority">): CommandResult {
  const { ctx, by, cause } = context;
  const before = findOpenTask(context, command, "/priority <id> P2");
  if (isRefusal(before)) return before;
  const { priority } = command;
  if (isRefusal(priority)) return priority;
  if (priority === before.priority && priority === ownPriorityOf(before))
    return { text: [`${before.id} is already ${priority}.`] };
  const changed = withPriority(ctx, before, priority, ctx.now);
  const task = saveTask(ctx, changed, "task.reprioritised", `made ${priority} by ${by}`, cause);
  if (priority === "P1" && !task.ownPriority) mirrorOffer(ctx, task, by);
  if (task.priority !== before.priority) announcePriority(context, task, task.priority < before.priority);
  const answer = task.ownPriority
    ? `${task.id} is ${task.priority} while more urgent work waits for it, and ${priority} after that.`
    : `${task.id} is now ${priority}.`;
  return { text: [answer], changed: [task.id] };
}

/** Tells all whom the task concerns. Only a higher priority wakes anybody, and only those who must act on it. */
function announcePriority(context: CommandContext, task: Task, isRaised: boolean): void {
  const { ctx, by } = context;
  const reviewers = task.status === "in_review" && task.reviewer ? [task.reviewer] : [];
  const agents = [...offerRecipients(ctx, task), ...reviewers];
  const news = (label: string): string => `${by} has made ${label} ${task.priority}.`;
  const text = [news(taskLabel(task))];
  if (!isRaised) {
    const due = task.awaiting && task.respondBy ? [" A response is due by ", timeSpan(ctx, task.respondBy), "."] : [];
    return inform(context, task, [...agents, task.from], [...text, ...due], toPlainText([news(task.id), ...due]));
  }
  const isOffer = task.awaiting || !task.assignee;
  const woken = isOffer ? eligibleAgents(ctx, task) : agents;
  const owner = { handle: by, text: news(task.id) };
  if (isOffer) announceOffer(ctx, task, woken, by);
  else
    sendNotice(ctx, {
      kind: "notice",
      to: woken,
      about: [task.id],
      text,
      room: task.room,
      wake: wakeLevelOf(task),
      owner,
    });
  if (!woken.includes(task.from)) inform(context, task, [task.from], text, owner.text);
}
