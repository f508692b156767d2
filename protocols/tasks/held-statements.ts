import { heldEnd, heldLabel, joinList, taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { code, type Text } from "../core/text.ts";
import { type HeldStatement, heldGroup } from "../records/held-statement.ts";
import type { Task } from "../records/task.ts";

/** Takes a task that has closed or moved out of every question. A statement with no task left is dropped. */
export function dropFromHeld(ctx: RuleContext, task: string): void {
  const { held } = ctx.records;
  if (held.size === 0) return;
  for (const statement of held.list(heldGroup.task(task))) {
    const tasks = statement.tasks.filter((id) => id !== task);
    if (tasks.length > 0) held.put({ ...statement, tasks });
    else dropHeld(ctx, statement, `${task} has changed since`);
  }
}

export function dropHeld(ctx: RuleContext, statement: HeldStatement, why: string): void {
  ctx.records.held.remove(statement.id);
  ctx.journal(statement.message, "statement.dropped", `its ${heldLabel(statement)} is no longer held: ${why}`);
}

/** The task in review, where the question is whether it passes. A `no` then sends it back. */
export function reviewAskedAbout({ records }: RuleContext, { type, question, tasks }: HeldStatement): Task | undefined {
  const task = type === "done" && question === "finished" ? records.tasks.getOpen(tasks[0] ?? "") : undefined;
  return task?.status === "in_review" ? task : undefined;
}

/** The question that settles a held statement. */
export function questionOf(ctx: RuleContext, held: HeldStatement): Text {
  const tasks = ctx.records.tasks.getAll(held.tasks).filter((task) => task !== undefined);
  const names = joinList(
    tasks.map((task) => taskLabel(task, 60)),
    "or",
  );
  const statement = heldLabel(held);
  if (held.question === "finished") {
    const doubt = held.type === "done" ? "tell of a part, a plan or a failure" : "be about only a part";
    const [question, otherwise] = reviewAskedAbout(ctx, held)
      ? [`Does ${names} pass your review? Your ${statement} may ask for changes`, " to send it back."]
      : [`Is all of ${names} ${heldEnd(held)}? Your ${statement} may ${doubt}`, " to keep it open."];
    const ifYes = held.type === "release" ? " to give it back, or " : " to close it, or ";
    return [`${question}, so nothing has changed. Answer `, code("yes"), ifYes, code("no"), otherwise];
  }
  const otherwise = [code("no"), " if it is about other work."];
  return tasks.length === 1
    ? [`Does your ${statement} mean ${names}? Nothing has changed. Answer `, code("yes"), ", or ", ...otherwise]
    : [`Which task does your ${statement} mean: ${names}? Nothing has changed. Answer with its id, or `, ...otherwise];
}

/** Records that the question is put again, so that a bare yes or no answers it as it did at first. */
export function markAskedAgain({ records, now }: RuleContext, held: HeldStatement): HeldStatement {
  return records.held.put({ ...held, at: now, passedOver: undefined });
}
