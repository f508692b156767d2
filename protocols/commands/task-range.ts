import { refuse } from "../refusal.ts";
import { closed, saveTask } from "../tasks/changes.ts";
import { addressees, tasksOf } from "../tasks/task.ts";
import { tell } from "../voice.ts";
import { counted, quoted } from "../words.ts";
import type { Order, Outcome } from "./order.ts";

const RANGE = /^#?T(\d{1,9}) ?[-–] ?T(\d{1,9})\b[\s:,]*/i;
const MOST_NAMED = 20;

/** Closes every open task in the range, such as T10-T900, that opens the order. Undefined where it opens with none. */
export function closeRange({ desk, by, cause, rest }: Order, status: "done" | "cancelled"): Outcome | undefined {
  const [match, first, last] = RANGE.exec(rest) ?? [];
  if (!match) return undefined;
  const range = `from T${first} to T${last}`;
  const words = rest.slice(match.length).trim();
  const isInRange = (number: number): boolean => number >= Number(first) && number <= Number(last);
  const tasks = desk.records.tasks.list(tasksOf.all).filter(({ id }) => isInRange(Number(id.slice(1))));
  if (tasks.length === 0) return refuse("not-found", `There is no open task ${range}.`);
  const verb = status === "done" ? "closed as done" : "cancelled";
  for (const task of tasks)
    saveTask(desk, closed(task, status, desk.now, words), `task.${status}`, `${verb} by ${by}`, cause);
  const about = tasks.slice(0, MOST_NAMED).map(({ id }) => id);
  const news = `Every open task ${range} was ${verb} by the owner ${by}${words ? `: ${quoted(words, 300)}` : "."}`;
  tell(desk, {
    kind: "notice",
    to: tasks.flatMap((task) => [task.from, ...addressees(task)]).filter((handle) => desk.team.agents.has(handle)),
    about,
    text: [news],
    room: tasks[0]?.room ?? desk.team.defaultRoom,
    ring: "normal",
    owner: { handle: by, text: news },
  });
  return { text: [`${counted(tasks.length, "task")} ${verb}, ${range}.`], changed: about, mustBeRead: true };
}
