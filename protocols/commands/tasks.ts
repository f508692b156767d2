import { joinList, quote, taskLabel } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { findIncident } from "../incidents/lifecycle.ts";
import { sendNotice } from "../notifications/notices.ts";
import { addresseesOf, isClosed, PRIORITIES, type Task } from "../records/task.ts";
import { giveRuling } from "../rulings/rulings.ts";
import { withPriority } from "../task-statements/edits.ts";
import { asClosed, asOffered, saveTask } from "../tasks/lifecycle.ts";
import { announceOffer, announceWithdrawal, eligibleAgents, mirrorOffer, wakeLevelOf } from "../tasks/offers.ts";
import { asUnparked } from "../tasks/parking.ts";
import { type Command, type CommandResult, targetOf } from "./command.ts";
import { closeRange } from "./task-range.ts";

function findOpenTask(command: Command, example: string): { task: Task; words: string } | Refusal {
  const { id, words } = targetOf(command, "T");
  if (id === undefined) return refuse("invalid", `Say which task, as in ${example}.`);
  const task = command.ctx.records.tasks.get(id);
  if (!task) return refuse("not-found", `There is no task ${id}.`);
  return isClosed(task.status) ? refuse("conflict", `${id} is already ${task.status}.`) : { task, words };
}

export function assignCommand(command: Command): CommandResult {
  const { ctx, by, cause } = command;
  const found = findOpenTask(command, "/assign T1 atlas");
  if (isRefusal(found)) return found;
  const name = found.words.replace(/^to\s+/i, "");
  const assignee = handleOf(ctx, name);
  if (!assignee)
    return refuse(
      "invalid",
      `Nobody on the roster is called ${quote(name, 40)}. The agents are ${joinList([...ctx.team.agents.keys()])}.`,
    );
  const { id } = found.task;
  // Naming the assignee is the answer to a contested claim.
  const contest = findIncident(ctx, `claim ${id}`);
  if (contest) giveRuling(ctx, contest, by, `${id} goes to ${assignee}`, cause);
  const before = asUnparked(ctx, ctx.records.tasks.getOpen(id) as Task);
  const detail = `assigned to ${assignee} by ${by}`;
  if (before.assignee === assignee && before.status !== "offered") {
    saveTask(ctx, { ...before, claimedAt: undefined }, "task.assigned", detail, cause);
  } else {
    const offer = asOffered(
      ctx.team,
      { ...before, assignee, offeredTo: undefined, askedOf: undefined, passedBy: by },
      ctx.now,
    );
    const task = saveTask(ctx, offer, "task.assigned", detail, cause);
    if (!contest) announceWithdrawal(ctx, before, task, cause);
    announceOffer(ctx, task, [assignee], by);
  }
  return { text: [`${id} is now with ${assignee}.`], changed: [id] };
}

export function priorityCommand(command: Command): CommandResult {
  const { ctx, by, cause } = command;
  const found = findOpenTask(command, "/priority T1 P2");
  if (isRefusal(found)) return found;
  const before = found.task;
  const priority = PRIORITIES.find((each) => each === `P${found.words.replace(/^p/i, "")}`);
  if (!priority) return refuse("invalid", `${quote(found.words, 40)} is not a priority. Write one of P1 to P5.`);
  if (priority === before.priority) return { text: [`${before.id} is already ${priority}.`] };
  const task = saveTask(
    ctx,
    withPriority(ctx, before, priority, ctx.now),
    "task.reprioritised",
    `made ${priority} by ${by}`,
    cause,
  );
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

export function closeCommandFor(status: "done" | "cancelled", example: string): (command: Command) => CommandResult {
  return (command) => {
    const { ctx, by, cause } = command;
    const range = closeRange(command, status);
    if (range) return range;
    const found = findOpenTask(command, example);
    if (isRefusal(found)) return found;
    const { task, words } = found;
    const verb = status === "done" ? "closed as done" : "cancelled";
    saveTask(
      ctx,
      asClosed({ ...task, closedBy: by }, status, ctx.now, words),
      `task.${status}`,
      `${verb} by ${by}`,
      cause,
    );
    const news = `was ${verb} by the owner ${by}${words ? `: ${quote(words, 300)}` : "."}`;
    sendNotice(ctx, {
      kind: "notice",
      to: [task.from, ...addresseesOf(task)].filter((handle) => ctx.team.agents.has(handle)),
      about: [task.id],
      text: [`${taskLabel(task)} ${news}`],
      room: task.room,
      wake: wakeLevelOf(task) === "none" ? "none" : "normal",
      owner: { handle: by, text: `${task.id} ${news}` },
    });
    return { text: [`${task.id} is ${status}.`], changed: [task.id] };
  };
}
