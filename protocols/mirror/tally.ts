import type { Desk } from "../desk.ts";
import type { Task } from "../tasks/task.ts";
import { code, type Text } from "../text.ts";
import { addressIn, named, sourceLink } from "../words.ts";
import type { Digest } from "./bulletin.ts";

const MOST_LINES = 10;

export const EMPTY_DIGEST: Digest = { id: "team", finished: 0, lines: [], resolved: 0 };

export function tally({ records }: Desk): Digest {
  return records.digest.open("team") ?? EMPTY_DIGEST;
}

function finishedLine(task: Task): Text {
  const { assignee, from, outcome = "", link } = task;
  const address = addressIn(outcome);
  const who = assignee && assignee !== from ? `${assignee}, for ${from}` : from;
  return [`${named(task, 60)} by ${who}`, ...(address ? [" · ", code(address)] : []), ...sourceLink(link)];
}

export function countFinished(desk: Desk, task: Task): void {
  const digest = tally(desk);
  const lines = digest.lines.length < MOST_LINES ? [...digest.lines, finishedLine(task)] : digest.lines;
  desk.records.digest.put({ ...digest, finished: digest.finished + 1, lines });
}

/** Takes a task that is open again out of the next digest, if it was counted there. */
export function uncountFinished(desk: Desk, task: Task): void {
  const digest = tally(desk);
  const lines = digest.lines.filter(([first]) => typeof first !== "string" || !first.startsWith(`${task.id} `));
  if (lines.length < digest.lines.length || digest.finished > lines.length)
    desk.records.digest.put({ ...digest, finished: digest.finished - 1, lines });
}

export function countResolved(desk: Desk): void {
  const digest = tally(desk);
  desk.records.digest.put({ ...digest, resolved: digest.resolved + 1 });
}
