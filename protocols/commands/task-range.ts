import { pluralize, quote } from "../context/formatting.ts";
import { refuse } from "../core/refusal.ts";
import { sendNotice } from "../notifications/notices.ts";
import { addresseesOf, taskGroup } from "../records/task.ts";
import { asClosed, saveTask } from "../tasks/lifecycle.ts";
import type { Command, CommandResult } from "./command.ts";

const RANGE = /^#?T(\d{1,9}) ?[-–] ?T(\d{1,9})\b[\s:,]*/i;
const MOST_NAMED = 20;

/** Closes every open task in the range, such as T10-T900, that opens the order. Undefined where it opens with none. */
export function closeRange({ ctx, by, cause, rest }: Command, status: "done" | "cancelled"): CommandResult | undefined {
  const [match, first, last] = RANGE.exec(rest) ?? [];
  if (!match) return undefined;
  const range = `from T${first} to T${last}`;
  const words = rest.slice(match.length).trim();
  const isInRange = (number: number): boolean => number >= Number(first) && number <= Number(last);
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
