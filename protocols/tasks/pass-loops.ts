import { joinList, taskLabel, truncate } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { openIncident, resolveIncident, startPaging } from "../incidents/lifecycle.ts";
import { restates } from "../matching/titles.ts";
import type { Reason } from "../records/journal.ts";
import { closedPassGroupOf, type PassCount } from "../records/pass-count.ts";
import { addresseesOf, isClosed, type Task } from "../records/task.ts";
import { DAY, HOUR } from "../time/duration.ts";

/** The changes that give a task a new response clock, or let its requester offer it again. */
const PASSES = new Set<Reason>(["task.handed-on", "task.released", "task.reopened", "task.declined"]);
const FORGOTTEN_AFTER = DAY;
/** An incident outlasts its closed task by this long, in case the task comes back. */
const COMES_BACK_WITHIN = HOUR;
const MOST_CLOSED_KEPT = 20;
const LONGEST_TITLE = 200;

/** Stops counting for a task, and ends its incident. */
export function forgetPassCount(ctx: RuleContext, counter: PassCount, how?: string, cause?: Cause): void {
  const incident = ctx.records.incidents.getOpen(counter.incident ?? "");
  ctx.records.passCounts.remove(counter.id);
  if (incident) resolveIncident(ctx, incident, { how: how ?? `${counter.id} is no longer being passed around` }, cause);
}

/** The task's own count, or else that of the closed task which it offers again. */
function passCountOf({ records }: RuleContext, task: Task): PassCount | undefined {
  const title = truncate(task.title, LONGEST_TITLE);
  return (
    records.passCounts.getOpen(task.id) ??
    records.passCounts
      .list(closedPassGroupOf(task.from))
      .findLast((each) => !each.reopened && restates(each.title, title))
  );
}

function savePassCount(ctx: RuleContext, task: Task, counter: PassCount): void {
  const { passCounts } = ctx.records;
  const closed = isClosed(task.status);
  const forgetAt = ctx.now + (closed && counter.incident ? COMES_BACK_WITHIN : FORGOTTEN_AFTER);
  if (counter.id !== task.id) passCounts.remove(counter.id);
  passCounts.put({ ...counter, id: task.id, closed, forgetAt });
  const kept = closed ? passCounts.list(closedPassGroupOf(task.from)) : [];
  const oldest = kept.find(({ incident }) => !incident) ?? kept[0];
  if (oldest && kept.length > MOST_CLOSED_KEPT) forgetPassCount(ctx, oldest);
}

/** Opens the task's incident, or makes it urgent where the task has become a P1. Gives its id. */
function reportPassLoop(ctx: RuleContext, task: Task, counter: PassCount, cause: Cause | undefined): string {
  const urgent = task.priority === "P1";
  const parties = [...new Set([...counter.by, ...addresseesOf(task), task.from])];
  const summary = `${taskLabel(task)} (${task.priority}) is being passed back and forth, by ${joinList(counter.by)}`;
  const details = [
    `It has been handed on, released, reopened or declined ${counter.count} times, and each new offer restarts its response clock.`,
    "Say who does it, or cancel it.",
  ];
  const earlier = ctx.records.incidents.getOpen(counter.incident ?? "");
  const words = { summary, details, tasks: [task.id] };
  if (earlier && urgent && !earlier.urgent) return startPaging(ctx, { ...earlier, ...words, urgent }, "now a P1").id;
  if (earlier) return ctx.records.incidents.put({ ...earlier, ...words }).id;
  const about = { cause: `passing ${task.id}`, urgent, parties, room: task.room, link: task.link };
  return openIncident(ctx, { kind: "loop", ...words, ...about }, cause).id;
}

/** Follows each change to a task, and tells the owners of one that agents keep passing back and forth. */
export function countPass(
  ctx: RuleContext,
  task: Task,
  previous: Task | undefined,
  reason: Reason,
  cause: Cause | undefined,
): void {
  const { records, team } = ctx;
  const by = cause?.by;
  const passes = PASSES.has(reason);
  if (by === undefined || !(passes || reason === "task.assigned" || isClosed(task.status))) return;
  const stored = passCountOf(ctx, task);
  if (team.owners.has(by) || !passes) {
    if (!stored) return;
    // A task that was reopened before may be reopened again.
    if (stored.reopened && task.status === "done" && !team.owners.has(by)) return savePassCount(ctx, task, stored);
    const now = isClosed(task.status) ? task.status : `with ${task.assignee ?? "anyone who takes it"}`;
    return forgetPassCount(ctx, stored, `${taskLabel(task, 60)} is ${now}`, cause);
  }
  // Once an owner has resolved the incident, the count starts again.
  const before = stored?.incident && !records.incidents.getOpen(stored.incident) ? undefined : stored;
  // Giving a task up and then naming who should have it is one move.
  const wasGivenUp = !previous?.assignee && by !== task.from && before?.by.includes(by) === true;
  const counter: PassCount = {
    id: stored?.id ?? task.id,
    title: truncate(task.title, LONGEST_TITLE),
    from: task.from,
    count: (before?.count ?? 0) + (reason === "task.handed-on" && wasGivenUp ? 0 : 1),
    by: [...new Set([...(before?.by ?? []), by])],
    reopened: reason === "task.reopened",
    closed: false,
    incident: before?.incident,
    forgetAt: ctx.now,
  };
  // A task that goes down a line of different agents has not come back to any of them.
  const isLoop = counter.count >= team.rules.taskPasses && counter.count > counter.by.length;
  savePassCount(ctx, task, isLoop ? { ...counter, incident: reportPassLoop(ctx, task, counter, cause) } : counter);
}
