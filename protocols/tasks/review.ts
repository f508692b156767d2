import type { Cause, Desk } from "../desk.ts";
import { agentState } from "../standups/earshot.ts";
import { type Handle, ownersOf } from "../team.ts";
import { code } from "../text.ts";
import { mayReadTitle } from "../visibility/readers.ts";
import { tell } from "../voice.ts";
import { named } from "../words.ts";
import { saveTask } from "./changes.ts";
import { ringFor } from "./offers.ts";
import { type Task, tasksOf } from "./task.ts";

/** Whether this is an agent of another domain than the assignee's, and the task is not private from it. */
export function mayReview(desk: Desk, task: Task, handle: Handle): boolean {
  const { team } = desk;
  const agent = team.agents.get(handle);
  if (!agent || handle === task.assignee || !mayReadTitle(desk, handle, task)) return false;
  const theirs = team.agents.get(task.assignee ?? "")?.domains.map((domain) => domain.toLowerCase()) ?? [];
  return !agent.domains.some((domain) => theirs.includes(domain.toLowerCase()));
}

/** An agent that is up, did not ask for the work, and has the fewest reviews. Failing any, the assignee's owner. */
function pickReviewer(desk: Desk, task: Task): Handle {
  const cost = (handle: Handle): number =>
    (agentState(desk, handle) === "up" ? 0 : 1e9) +
    (handle === task.from ? 1e6 : 0) +
    desk.records.tasks.count(tasksOf.reviewer(handle));
  const able = [...desk.team.agents.values()]
    .filter(
      ({ handle, reportOnly }) =>
        !reportOnly && mayReview(desk, task, handle) && !task.reviewDeclinedBy?.includes(handle),
    )
    .map(({ handle }) => handle);
  return able.sort((a, b) => cost(a) - cost(b))[0] ?? (ownersOf(desk.team, [task.assignee ?? task.from])[0] as Handle);
}

export function offerReview(desk: Desk, task: Task, cause: Cause): Task {
  const reviewer = pickReviewer(desk, task);
  const text = [
    `Please review ${named(task)}, which ${task.assignee} has finished. Pass it with `,
    code(`[DONE: ${task.id}]`),
    " or send it back with ",
    code(`[REOPEN: ${task.id} why]`),
    ".",
  ];
  tell(desk, { kind: "notice", to: [reviewer], about: [task.id], text, room: task.room, ring: ringFor(task) });
  const waiting = { ...task, status: "in_review", reviewer, blocked: undefined, parked: undefined } as const;
  return saveTask(
    desk,
    waiting,
    "task.in-review",
    `finished by ${task.assignee}, and in review with ${reviewer}`,
    cause,
  );
}
