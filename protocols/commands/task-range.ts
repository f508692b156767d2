import { pluralize, quote } from "../context/formatting.ts";
import { refuse } from "../core/refusal.ts";
import { sendNotice } from "../notifications/notices.ts";
import { addresseesOf, taskGroup } from "../records/task.ts";
import { asClosed, saveTask } from "../tasks/lifecycle.ts";
import type { CommandContext, CommandResult, TaskRange } from "./command.ts";

const MOST_NAMED = 20;

/** Closes every open task in a range, such as T10-T900. */
export function closeRange(
  { ctx, by, cause }: CommandContext,
  { first, last }: TaskRange,
  status: "done" | "cancelled",
  words: string,
): CommandResult {
  const range = `from T${first} to T${last}`;
  const isInRange = (number: number): boolean => number >= first && number <= last;
  const tasks = ctx.records.tasks.list(taskGroup.all).filter(({ id }) => isInRange(Number(id.slice(1))));
  if (tasks.length === 0) return refuse("not-found", `There is no open task ${range}.`);
  const verb = status === "done" ? "closed as done" : "cancelled";
  for (const task of tasks)
    saveTask(
      ctx,
      asClosed({ ...task, closedBy: by }, status, ctx.now, words),
      `task.${status}`,
      `${verb} by ${by}`,
      cause,
    );
  const about = tasks.slice(0, MOST_NAMED).map(({ id }) => id);
  const news = `Every open task ${range} was ${verb} by the owner ${by}${words ? `: ${quote(words, 300)}` : "."}`;
  sendNotice(ctx, {
    kind: "notice",
    to: tasks.flatMap((task) => [task.from, ...addresseesOf(task)]).filter((handle) => ctx.team.agents.has(handle)),
    about,
    text: [news],
    room: tasks[0]?.room ?? ctx.team.defaultRoom,
    wake: "normal",
    owner: { handle: by, text: news },
  });
  return { text: [`${pluralize(tasks.length, "task")} ${verb}, ${range}.`], changed: about, mustBeRead: true };
}
