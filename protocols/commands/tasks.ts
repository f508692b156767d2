import { joinList, quote, taskLabel } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { findIncident } from "../incidents/lifecycle.ts";
import { sendNotice } from "../notifications/notices.ts";
import { addresseesOf, isClosed, type Task } from "../records/task.ts";
import { giveRuling } from "../rulings/rulings.ts";
import { asOffered, saveTask } from "../tasks/lifecycle.ts";
import { announceOffer, announceWithdrawal, eligibleAgents, mirrorOffer, wakeLevelOf } from "../tasks/offers.ts";
import { asUnparked } from "../tasks/parking.ts";
import { ownPriorityOf, withPriority } from "../tasks/priority.ts";
import { type CommandContext, type CommandOf, type CommandResult, impliedId, type Target } from "./command.ts";

export function findOpenTask(context: CommandContext, target: Target, example: string): Task | Refusal {
  const id = target.id ?? impliedId(context, "task");
  if (id === undefined) return refuse("invalid", `Say which task, as in ${example}.`);
  const task = context.ctx.records.tasks.get(id);
  if (!task) return refuse("not-found", `There is no task ${id}.`);
  return isClosed(task.status) ? refuse("conflict", `${id} is already ${task.status}.`) : task;
}

export function assignCommand(context: CommandContext, command: CommandOf<"assign">): CommandResult {
  const { ctx, by, cause } = context;
  const found = findOpenTask(context, command, "/assign T1 atlas");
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
  if (contest) giveRuling(ctx, contest, by, `${id} goes to ${assignee}`, cause);
  const before = asUnparked(ctx, ctx.records.tasks.getOpen(id) as Task);
  const detail = `assigned to ${assignee} by ${by}`;
  if (before.assignee === assignee && before.status !== "offered") {
    saveTask(ctx, { ...before, claimedAt: undefined }, "task.assigned", detail, cause);
  } else {
    const moved = { ...before, assignee, offeredTo: undefined, askedOf: undefined, passedBy: by };
    const offer = asOffered(ctx.team, moved, ctx.now);
    const task = saveTask(ctx, offer, "task.assigned", detail, cause);
    if (!contest) announceWithdrawal(ctx, before, task, cause);
    announceOffer(ctx, task, [assignee], by);
  }
  return { text: [`${id} is now with ${assignee}.`], changed: [id] };
}

export function priorityCommand(context: CommandContext, command: CommandOf<"priority">): CommandResult {
  const { ctx, by, cause } = context;
  const before = findOpenTask(context, command, "/priority T1 P2");
  if (isRefusal(before)) return before;
  const { priority } = command;
  if (isRefusal(priority)) return priority;
  if (priority === before.priority && priority === ownPriorityOf(before))
    return { text: [`${before.id} is already ${priority}.`] };
  const changed = withPriority(ctx, before, priority, ctx.now);
  const task = saveTask(ctx, changed, "task.reprioritised", `made ${priority} by ${by}`, cause);
  if (task.ownPriority) {
    const text = [`${task.id} is ${task.priority} while more urgent work waits for it, and ${priority} after that.`];
    return { text, changed: [task.id] };
  }
  if (priority === "P1") mirrorOffer(ctx, task, by);
  if (priority < before.priority) {
    if (task.awaiting && addresseesOf(task).length > 0) announceOffer(ctx, task, addresseesOf(task), by);
    else if (task.assignee)
      sendNotice(ctx, {
        kind: "notice",
        to: [task.assignee],
        about: [task.id],
        text: [`${by} has made ${taskLabel(task)} ${priority}.`],
        room: task.room,
        wake: wakeLevelOf(task),
        owner: { handle: by, text: `${by} has made ${task.id} ${priority}.` },
      });
    else announceOffer(ctx, task, eligibleAgents(ctx, task), by);
  }
  return { text: [`${task.id} is now ${priority}.`], changed: [task.id] };
}
