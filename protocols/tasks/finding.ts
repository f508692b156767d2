import type { Turn } from "../messages/turn.ts";
import { mayReadTitle } from "../visibility/readers.ts";
import type { Task } from "./task.ts";

/** How near a task is to the sender, for one kind of statement. Of equal titles the nearest is meant. */
export const OWN = 0;
export const CLAIMABLE = 1;
export const FOREIGN = 2;

export interface Search {
  readonly text: string;
  standing(task: Task): number;
}

export function mayClaim(turn: Turn, task: Task): boolean {
  const { by, desk } = turn;
  if (task.assignee !== null || task.status !== "offered" || !mayReadTitle(desk, by.handle, task)) return false;
  if (by.role === "agent" && by.reportOnly && task.from !== by.handle && !desk.team.owners.has(task.from)) return false;
  return task.offeredTo?.includes(by.handle) ?? true;
}

/** The open tasks whose titles are equally the best match. */
export function findByTitle({ desk, by }: Turn, { text, standing }: Search): Task[] {
  if (!text) return [];
  const { tasks, titles } = desk.records;
  const load = (ids: Iterable<string>): Task[] =>
    [...ids].flatMap((id) => tasks.open(id) ?? []).filter((task) => mayReadTitle(desk, by.handle, task));
  const nearest = (found: Task[]): Task[] => {
    const best = found.reduce((least, task) => Math.min(least, standing(task)), FOREIGN);
    return found.filter((task) => standing(task) === best);
  };
  const closest = (most: number): Task[] =>
    load(titles.closest(text, (id) => standing(tasks.open(id) as Task) <= most));
  const same = nearest(load(titles.same(text)));
  if (same.length > 0) return same;
  const near = nearest(closest(CLAIMABLE));
  return near.length > 0 ? near : closest(FOREIGN);
}
