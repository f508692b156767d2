import { agentStateOf } from "../context/availability.ts";
import { taskLabel } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { chooseOwners, ownersPagedFor } from "../incidents/owners.ts";
import { sendNotice } from "../notifications/notices.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { mayReadTitle } from "../visibility/readers.ts";
import { saveTask } from "./lifecycle.ts";
import { wakeLevelOf } from "./offers.ts";

/** Whether this is an agent of another domain than the assignee's, and the task is not private from it. */
export function mayReview(ctx: RuleContext, task: Task, handle: Handle): boolean {
  const { team } = ctx;
  const agent = team.agents.get(handle);
  if (!agent || handle === task.assignee || !mayReadTitle(ctx, handle, task)) return false;
  const theirs = team.agents.get(task.assignee ?? "")?.domains.map((domain) => domain.toLowerCase()) ?? [];
  return !agent.domains.some((domain) => theirs.includes(domain.toLowerCase()));
}

/** An agent that is up, did not ask for the work, and has the fewest reviews. Failing any, the assignee's owner. */
function pickReviewer(ctx: RuleContext, task: Task): Handle {
  const cost = (handle: Handle): number =>
    (agentStateOf(ctx, handle) === "up" ? 0 : 1e9) +
    (handle === task.from ? 1e6 : 0) +
    ctx.records.tasks.count(taskGroup.reviewer(handle));
  const able = [...ctx.team.agents.values()]
    .filter(
      ({ handle, reportOnly }) =>
        !reportOnly && mayReview(ctx, task, handle) && !task.reviewDeclinedBy?.includes(handle),
    )
    .map(({ handle }) => handle);
  const owners = ownersPagedFor(ctx, chooseOwners(ctx, [task.assignee ?? task.from]));
  return able.sort((a, b) => cost(a) - cost(b))[0] ?? (owners[0] as Handle);
}

export function offerReview(ctx: RuleContext, finished: Task, cause: Cause): Task {
  const task = { ...finished, waitsFor: undefined };
  const reviewer = pickReviewer(ctx, task);
  const text = [
    `Please review ${taskLabel(task)}, which ${task.assignee} has finished. Pass it with `,
    code(`[DONE: ${task.id}]`),
    " or send it back with ",
    code(`[REOPEN: ${task.id} why]`),
    ".",
  ];
  sendNotice(ctx, { kind: "notice", to: [reviewer], about: [task.id], text, room: task.room, wake: wakeLevelOf(task) });
  const waiting = { ...task, status: "in_review", reviewer, blocked: undefined, parked: undefined } as const;
  return saveTask(
    ctx,
    waiting,
    "task.in-review",
    `finished by ${task.assignee}, and in review with ${reviewer}`,
    cause,
  );
}
