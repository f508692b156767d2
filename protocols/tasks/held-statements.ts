import { heldLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { type HeldStatement, heldGroup } from "../records/held-statement.ts";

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
