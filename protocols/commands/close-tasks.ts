import { pluralize, quoteWhole, taskLabel } from "../context/formatting.ts";
import { numberOfId } from "../core/ids.ts";
import { isRefusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { sendNotice } from "../notifications/notices.ts";
import { addresseesOf, type Task, taskGroup } from "../records/task.ts";
import { asClosed, saveTask } from "../tasks/lifecycle.ts";
import { wakeLevelOf } from "../tasks/offers.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";
import { keepForUndo } from "./reopen-task.ts";
import { findOpenTask } from "./tasks.ts";

const MOST_NAMED = 20;

const membersOf = (task: Task): Handle[] => [
  task.from,
  ...addresseesOf(task),
  ...(task.status === "in_review" && task.reviewer ? [task.reviewer] : []),
];

/** Closes one task, or every open task in a range such as T10-T900, and sends one notice to those concerned. */
export function closeCommand(context: CommandContext, command: CommandOf<"done" | "cancel">): CommandResult {
  const { ctx, by, cause } = context;
  const { type, range, outcome = "" } = command;
  const one = range ? undefined : findOpenTask(context, command, `/${type} T1`);
  if (isRefusal(one)) return one;
  const { first = 0, last = 0 } = range ?? {};
  const span = `from T${first} to T${last}`;
  const isInRange = (number: number): boolean => number >= first && number <= last;
  const tasks = one ? [one] : ctx.records.tasks.list(taskGroup.all).filter(({ id }) => isInRange(numberOfId(id)));
  if (!tasks[0]) return refuse("not-found", `There is no open task ${span}.`);

  const status = type === "done" ? "done" : "cancelled";
  const verb = type === "done" ? "closed as done" : "cancelled";
  for (const task of tasks) keepForUndo(ctx, task);
  for (const task of tasks) {
    const closed = asClosed({ ...task, closedBy: by }, status, ctx.now, outcome);
    saveTask(ctx, closed, `task.${status}`, `${verb} by ${by}`, cause);
  }
  const about = tasks.slice(0, MOST_NAMED).map(({ id }) => id);
  const subject = one?.id ?? `Every open task ${span}`;
  const news = `was ${verb} by the owner ${by}${outcome ? `: ${quoteWhole(outcome)}` : "."}`;
  sendNotice(ctx, {
    kind: "notice",
    to: tasks.flatMap(membersOf).filter((handle) => handle !== by),
    about,
    text: [`${one ? taskLabel(one) : subject} ${news}`],
    room: tasks[0].room,
    wake: one && wakeLevelOf(one) === "none" ? "none" : "normal",
    owner: { handle: by, text: `${subject} ${news}` },
  });
  const answer = one ? `${one.id} is ${status}.` : `${pluralize(tasks.length, "task")} ${verb}, ${span}.`;
  return { text: [answer], changed: about, mustBeRead: !one };
}
