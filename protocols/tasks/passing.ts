import type { Cause, Desk } from "../desk.ts";
import { openIncident, resolveIncident, startPaging } from "../incidents/lifecycle.ts";
import type { Reason } from "../journal.ts";
import { ownersOf } from "../team.ts";
import { DAY, HOUR } from "../time/duration.ts";
import { clipped, listed, named } from "../words.ts";
import { closedPassingsOf, type Passing } from "./passing-record.ts";
import { addressees, isClosed, type Task } from "./task.ts";
import { restates } from "./titles.ts";

/** The changes that give a task a new response clock, or let its requester offer it again. */
const PASSES = new Set<Reason>(["task.handed-on", "task.released", "task.reopened", "task.declined"]);
const FORGOTTEN_AFTER = DAY;
/** An incident outlasts its closed task by this long, in case the task comes back. */
const COMES_BACK_WITHIN = HOUR;
const MOST_CLOSED_KEPT = 20;
const LONGEST_TITLE = 200;

/** Stops counting for a task, and ends its incident. */
export function forgetPassing(desk: Desk, passing: Passing, how?: string, cause?: Cause): void {
  const incident = desk.records.incidents.open(passing.incident ?? "");
  desk.records.passings.remove(passing.id);
  if (incident)
    resolveIncident(desk, incident, { how: how ?? `${passing.id} is no longer being passed around` }, cause);
}

/** The task's own count, or else that of the closed task which it offers again. */
function passingOf({ records }: Desk, task: Task): Passing | undefined {
  const title = clipped(task.title, LONGEST_TITLE);
  return (
    records.passings.open(task.id) ??
    records.passings.list(closedPassingsOf(task.from)).findLast((each) => !each.reopened && restates(each.title, title))
  );
}

function store(desk: Desk, task: Task, passing: Passing): void {
  const { passings } = desk.records;
  const closed = isClosed(task.status);
  const forgetAt = desk.now + (closed && passing.incident ? COMES_BACK_WITHIN : FORGOTTEN_AFTER);
  if (passing.id !== task.id) passings.remove(passing.id);
  passings.put({ ...passing, id: task.id, closed, forgetAt });
  const kept = closed ? passings.list(closedPassingsOf(task.from)) : [];
  const oldest = kept.find(({ incident }) => !incident) ?? kept[0];
  if (oldest && kept.length > MOST_CLOSED_KEPT) forgetPassing(desk, oldest);
}

/** Opens the task's incident, or makes it urgent where the task has become a P1. Gives its id. */
function report(desk: Desk, task: Task, passing: Passing, cause: Cause | undefined): string {
  const urgent = task.priority === "P1";
  const parties = [...new Set([...passing.by, ...addressees(task), task.from])];
  const summary = `${named(task)} (${task.priority}) is being passed back and forth, by ${listed(passing.by)}`;
  const details = [
    `It has been handed on, released, reopened or declined ${passing.count} times, and each new offer restarts its response clock.`,
    "Say who does it, or cancel it.",
  ];
  const earlier = desk.records.incidents.open(passing.incident ?? "");
  const words = { summary, details, tasks: [task.id] };
  if (earlier && urgent && !earlier.urgent) return startPaging(desk, { ...earlier, ...words, urgent }, "now a P1").id;
  if (earlier) return desk.records.incidents.put({ ...earlier, ...words }).id;
  const owners = ownersOf(desk.team, parties);
  const about = { cause: `passing ${task.id}`, urgent, parties, owners, room: task.room, link: task.link };
  return openIncident(desk, { kind: "loop", ...words, ...about }, cause).id;
}

/** Follows each change to a task, and tells the owners of one that agents keep passing back and forth. */
export function watchPassing(desk: Desk, task: Task, reason: Reason, cause: Cause | undefined): void {
  const { records, team } = desk;
  const by = cause?.by;
  const passes = PASSES.has(reason);
  if (by === undefined || !(passes || reason === "task.assigned" || isClosed(task.status))) return;
  const stored = passingOf(desk, task);
  if (team.owners.has(by) || !passes) {
    if (!stored) return;
    // A task that was reopened before may be reopened again.
    if (stored.reopened && task.status === "done" && !team.owners.has(by)) return store(desk, task, stored);
    const now = isClosed(task.status) ? task.status : `with ${task.assignee ?? "anyone who takes it"}`;
    return forgetPassing(desk, stored, `${named(task, 60)} is ${now}`, cause);
  }
  // Once an owner has resolved the incident, the count starts again.
  const before = stored?.incident && !records.incidents.open(stored.incident) ? undefined : stored;
  const passing: Passing = {
    id: stored?.id ?? task.id,
    title: clipped(task.title, LONGEST_TITLE),
    from: task.from,
    count: (before?.count ?? 0) + 1,
    by: [...new Set([...(before?.by ?? []), by])],
    reopened: reason === "task.reopened",
    closed: false,
    incident: before?.incident,
    forgetAt: desk.now,
  };
  // A task that goes down a line of different agents has not come back to any of them.
  const isLoop = passing.count >= team.rules.taskPasses && passing.count > passing.by.length;
  store(desk, task, isLoop ? { ...passing, incident: report(desk, task, passing, cause) } : passing);
}
