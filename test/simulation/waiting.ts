import type { Entry } from "./page-checks.ts";
import { SECOND } from "./random.ts";
import type { World } from "./world.ts";

/** A clock starts when its batch does, and the commit comes a moment later. */
const SLACK_MS = SECOND;

/** What two agents say, in order: one takes the task `id` and drops it, while a P1 waits for it. */
export function waitingScript({ random, team }: World, id: string, title: string) {
  const [from, to] = team.agents.values();
  return [
    { by: to, text: `[HANDLING: ${id}]` },
    { by: from, handoff: title, text: `@${to.handle} HANDOFF:\n- Task: ${title}\n- After: ${id}\n- Priority: P1` },
    random.pick([
      { by: to, text: `[DONE: ${id}]` },
      { by: to, text: `[DECLINE: ${id} is not mine]` },
      { by: from, text: `[CANCEL: ${id}]` },
      { by: to, text: `[REPORT: ${id} goes on]` },
    ]),
  ];
}

/** Judges stalls and waits by the journal and by the tasks as they were left. */
export function* waitingFaults({ team, timeline }: World, journal: readonly Entry[], tasks) {
  for (const { id, waitsFor = [], priority, awaiting, stall } of tasks) {
    if (waitsFor.length > 0 && (awaiting || stall)) yield `${id} has a clock while it waits`;
    for (const blocker of tasks.filter((each) => waitsFor.includes(each.id))) {
      if (blocker.closedAt !== undefined) yield `${id} still waits for ${blocker.id}, which has closed`;
      if (blocker.priority > priority) yield `${blocker.id} is less urgent than ${id}, which waits for it`;
    }
  }
  for (const [i, { subject, reason, elapsed, after }] of journal.entries()) {
    if (reason !== "task.stalled" || after.priority !== "P1") continue;
    const reminder = journal
      .slice(0, i)
      .findLast((each) => each.subject === subject && each.reason === "task.no-progress");
    const had = reminder ? elapsed - reminder.elapsed + timeline.unnoticed() : 0;
    if (had + SLACK_MS < team.rules.stallP1 / 2) yield `${subject} stalled ${had} ms after its reminder`;
  }
}
