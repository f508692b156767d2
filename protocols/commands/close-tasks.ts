import { pluralize, quoteWhole, taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { numberOfId } from "../core/ids.ts";
import { isRefusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { sendNotice } from "../notifications/notices.ts";
import type { RangeClose } from "../records/range-close.ts";
import { addresseesOf, type Task, taskGroup } from "../records/task.ts";
import { asClosed, saveTask } from "../tasks/lifecycle.ts";
import { wakeLevelOf } from "../tasks/offers.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";
import { keepForUndo } from "./reopen-task.ts";
import { findOpenTask } from "./tasks.ts";

const MOST_NAMED = 20;
/** A longer range is closed task by task in the next batches, so that a page does not wait for it. */
const MOST_CLOSED_AT_ONCE = 100;

const VERBS = { done: "closed as done", cancelled: "cancelled" };

function membersOf(tasks: readonly Task[]): Handle[] {
  const members = new Set<Handle>();
  for (const task of tasks) {
    members.add(task.from);
    for (const handle of addresseesOf(task)) members.add(handle);
    if (task.status === "in_review" && task.reviewer) members.add(task.reviewer);
  }
  return [...members];
}

function closeTasks(
  ctx: RuleContext,
  tasks: readonly Task[],
  { status, outcome, by, message }: Pick<RangeClose, "status" | "outcome" | "by" | "message">,
): void {
  for (const task of tasks) keepForUndo(ctx, task);
  for (const task of tasks) {
    const closed = asClosed({ ...task, closedBy: by }, status, ctx.now, outcome);
    saveTask(ctx, closed, `task.${status}`, `${VERBS[status]} by ${by}`, { by, message });
  }
}

/** The open tasks from one number to another. */
function tasksInRange({ records: { tasks } }: RuleContext, first: number, last: number): Task[] {
  const countUpTo = (number: number): number => tasks.size - tasks.countAfter(taskGroup.all, `T${number}`);
  const before = Math.max(0, first - 1);
  return tasks.list(taskGroup.all, countUpTo(last) - countUpTo(before), `T${before}`);
}

/** Closes one more task of a long range. */
export function closeNextInRange(ctx: RuleContext, close: RangeClose): void {
  const { tasks, rangeCloses } = ctx.records;
  const [task] = tasks.list(taskGroup.all, 1, close.after);
  if (!task || numberOfId(task.id) > numberOfId(close.last)) return rangeCloses.remove(close.id);
  closeTasks(ctx, [task], close);
  rangeCloses.put({ ...close, after: task.id, at: ctx.now });
}

/** Closes one task, or every open task in a range such as T10-T900, and sends one notice to those concerned. */
export function closeCommand(context: CommandContext, command: CommandOf<"done" | "cancel">): CommandResult {
  const { ctx, by, cause } = context;
  const { type, range, outcome = "" } = command;
  const one = range ? undefined : findOpenTask(context, command, `/${type} <id>`);
  if (isRefusal(one)) return one;
  const { first = 0, last = 0 } = range ?? {};
  const span = `from T${first} to T${last}`;
  const tasks = one ? [one] : tasksInRange(ctx, first, last);
  if (!tasks[0]) return refuse("not-found", `There is no open task ${span}.`);

  const status = type === "done" ? "done" : "cancelled";
  const verb = VERBS[status];
  const close = { status, outcome, by, message: cause.message } as const;
  const isLong = tasks.length > MOST_CLOSED_AT_ONCE;
  // Tasks that wait for each other close together, so that none is told to start because its blocker has closed.
  const waiting = isLong ? ctx.records.tasks.list(taskGroup.withBlockers) : [];
  const linked = new Set(waiting.flatMap(({ id, waitsFor = [] }) => [id, ...waitsFor]));
  const closedNow = tasks.filter(({ id }, i) => !isLong || i === 0 || linked.has(id));
  closeTasks(ctx, closedNow, close);
  if (isLong) {
    const rest = { after: tasks[0].id, last: (tasks.at(-1) as Task).id };
    ctx.records.rangeCloses.put({ ...close, ...rest, id: ctx.records.nextId("RANGE"), at: ctx.now });
  }
  const about = tasks.slice(0, MOST_NAMED).map(({ id }) => id);
  const subject = one?.id ?? `Every open task ${span}`;
  const news = `was ${verb} by the owner ${by}${outcome ? `: ${quoteWhole(outcome)}` : "."}`;
  sendNotice(ctx, {
    kind: "notice",
    to: membersOf(tasks).filter((handle) => handle !== by),
    about,
    text: [`${one ? taskLabel(one) : subject} ${news}`],
    room: tasks[0].room,
    wake: one && wakeLevelOf(one) === "none" ? "none" : "normal",
    owner: { handle: by, text: `${subject} ${news}` },
  });
  const answer = one ? `${one.id} is ${status}.` : `${pluralize(tasks.length, "task")} ${verb}, ${span}.`;
  return { text: [answer], changed: about, mustBeRead: !one };
}
