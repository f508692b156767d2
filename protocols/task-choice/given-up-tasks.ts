import type { MessageContext } from "../context/message-context.ts";
import { restates } from "../matching/titles.ts";
import type { RecentlyClosed, Task } from "../records/task.ts";
import { DAY, HOUR } from "../time/duration.ts";
import { mayClaim } from "./find-by-title.ts";
import { namesOtherWork } from "./handoff-title.ts";

/* A task that was released or declined keeps its id when it is then handed to somebody, or somebody takes it. */

const MOST_RECENT = 4;

export type ClosedEntry = RecentlyClosed["tasks"][number];

/** Whether the task is an open offer that the sender has had in the last day, and could claim again. */
export function wasReleasedBy(incoming: MessageContext, task: Task): boolean {
  if (task.assignee !== null) return false;
  const passes = incoming.ctx.records.passCounts.getOpen(task.id);
  return passes?.by.includes(incoming.by.handle) === true && mayClaim(incoming, task);
}

/** Whether another agent has declined the task in the last day, and the sender could have taken it as an open offer. */
export function mayPickUp(incoming: MessageContext, task: Task): boolean {
  const { by, at } = incoming;
  if (task.status !== "declined" || task.closedBy === by.handle || at - (task.closedAt ?? 0) > DAY) return false;
  return (
    by.role === "agent" && mayClaim(incoming, { ...task, status: "offered", assignee: null, offeredTo: undefined })
  );
}

/** The sender's latest tasks, as requester or assignee, that `fits` and that closed at most `within` ago. Only those are fetched. */
export function closedLately(
  { ctx, by, at }: MessageContext,
  within: number,
  fits: (entry: ClosedEntry) => boolean,
): Task[] {
  const { recentlyClosed, tasks } = ctx.records;
  const latest = recentlyClosed.getOpen(by.handle)?.tasks.slice(0, MOST_RECENT) ?? [];
  const ids = latest.filter((entry) => at - entry.at <= within && fits(entry)).map(({ id }) => id);
  return ids.length === 0 ? [] : tasks.getAll(ids).filter((task): task is Task => task?.closedAt !== undefined);
}

function findDeclined(incoming: MessageContext, fits: (entry: ClosedEntry) => boolean): Task | undefined {
  const { handle } = incoming.by;
  return closedLately(incoming, HOUR, fits).find(
    ({ status, from, closedBy }) => status === "declined" && (from === handle || closedBy === handle),
  );
}

/** The task of this id that the sender has just declined, or has just had declined. */
export function declinedById(incoming: MessageContext, id: string): Task | undefined {
  return findDeclined(incoming, (entry) => entry.id === id);
}

/** The same, by its title. */
export function declinedByTitle(incoming: MessageContext, subject: string): Task | undefined {
  return findDeclined(incoming, ({ title }) => restates(title, subject) && !namesOtherWork(subject, title));
}
