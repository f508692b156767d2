import { taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { evidenceFor, ONE_WORD, TWO_WORDS, wordingOf } from "../matching/evidence.ts";
import { saysWaiting } from "../matching/status-phrases.ts";
import { titleKey } from "../matching/titles.ts";
import { addresseesOf, type Task, taskGroup } from "../records/task.ts";
import { blockedPageAt } from "../tasks/deadlines.ts";
import { changeTask } from "../tasks/lifecycle.ts";
import { MINUTE } from "../time/duration.ts";
import { ENDS_BLOCKED_WAIT, echoWait, leadsTo, withBlockers } from "./blockers.ts";

/* An agent often says that it is blocked, and only then hands off the work that it waits for. */

const HANDED_OFF_WITHIN = 30 * MINUTE;
const MOST_WEIGHED = 4;

/** How surely the reason of a blocked task names a new one. */
function howNamed(incoming: MessageContext, { id, blocked }: Task, made: Task): "whole" | "loosely" | undefined {
  const { reason = "", on = [] } = blocked ?? {};
  const { inTag, clash } = evidenceFor(wordingOf(reason), { title: made.title });
  if (inTag < ONE_WORD || clash === "certain") return undefined;
  if (inTag >= TWO_WORDS && titleKey(reason).includes(titleKey(made.title))) return "whole";
  const isAskedOfThatAgent = addresseesOf(made).some((each) => on.includes(each));
  const isLinked = isAskedOfThatAgent || (saysWaiting(reason) && (inTag >= TWO_WORDS || incoming.about.has(id)));
  return isLinked ? "loosely" : undefined;
}

/** Makes the sender's lately blocked tasks wait for the task that it has just handed off, where their reasons name it. */
export function addWaitsOfBlocked(incoming: MessageContext, made: Task): void {
  const { ctx, by, at } = incoming;
  for (const task of ctx.records.tasks.listNewest(taskGroup.inHand(by.handle), MOST_WEIGHED)) {
    const { blocked, waitsFor = [] } = task;
    if (!blocked || at - blocked.since > HANDED_OFF_WITHIN || leadsTo(ctx, made.id, task.id)) continue;
    const named = waitsFor.includes(made.id) ? undefined : howNamed(incoming, task, made);
    if (!named) continue;
    const tasks = [...(blocked.tasks ?? []), made.id];
    const waiting = withBlockers({ ...task, blocked: { ...blocked, tasks } }, [...waitsFor, made.id]);
    const pageAt = blocked.owners ? blocked.pageAt : blockedPageAt(ctx, waiting, blocked.since);
    changeTask(
      incoming,
      { ...waiting, blocked: { ...blocked, tasks, pageAt } },
      "task.blocked",
      `waits for ${made.id}`,
    );
    if (named === "loosely") echoWait(incoming, task, [taskLabel(made, 60)], ENDS_BLOCKED_WAIT);
  }
}
