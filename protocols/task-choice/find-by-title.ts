import type { MessageContext } from "../context/message-context.ts";
import type { Task } from "../records/task.ts";
import { mayReadTitle } from "../visibility/readers.ts";

/** How near a task is to the sender, for one kind of statement. Of equal titles the nearest is meant. */
export const OWN = 0;
export const CLAIMABLE = 1;
export const FOREIGN = 2;

export interface TitleSearch {
  readonly text: string;
  distance(task: Task): number;
}

export function mayClaim(incoming: MessageContext, task: Task): boolean {
  const { by, ctx } = incoming;
  if (task.assignee !== null || task.status !== "offered" || !mayReadTitle(ctx, by.handle, task)) return false;
  if (by.role === "agent" && by.reportOnly && task.from !== by.handle && !ctx.team.owners.has(task.from)) return false;
  return task.offeredTo?.includes(by.handle) ?? true;
}

/** The open tasks whose titles are equally the best match. */
export function findByTitle({ ctx, by }: MessageContext, { text, distance }: TitleSearch): Task[] {
  if (!text) return [];
  const { tasks, titles } = ctx.records;
  const load = (ids: Iterable<string>): Task[] =>
    [...ids].map((id) => tasks.getOpen(id) as Task).filter((task) => mayReadTitle(ctx, by.handle, task));
  const nearest = (found: Task[]): Task[] => {
    const best = found.reduce((least, task) => Math.min(least, distance(task)), FOREIGN);
    return found.filter((task) => distance(task) === best);
  };
  const closest = (most: number): Task[] =>
    load(titles.findClosest(text, (id) => distance(tasks.getOpen(id) as Task) <= most));
  const same = nearest(load(titles.findSame(text)));
  if (same.length > 0) return same;
  const near = nearest(closest(CLAIMABLE));
  return near.length > 0 ? near : closest(FOREIGN);
}
