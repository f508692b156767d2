import type { MessageContext } from "../context/message-context.ts";
import type { Text } from "../core/text.ts";
import type { Task } from "../records/task.ts";

/** `hint` costs the agent a turn, so it is kept for where silence would page somebody or leave finished work open. */
export type Urgency = "hint" | "echo";

export function addHint(incoming: MessageContext, urgency: Urgency, text: Text, about: readonly string[]): void {
  (urgency === "hint" ? incoming.hints : incoming.echoes).push({ text, about });
}

/** The tasks of which the sender has not yet been told in this way, in their present status or else in `state`. They are marked as told. */
export function markHinted(
  { ctx, by }: MessageContext,
  tasks: readonly Task[],
  urgency: Urgency,
  state?: string,
): Task[] {
  return tasks.flatMap(({ id }) => {
    const task = ctx.records.tasks.getOpen(id) as Task;
    const told = `${by.handle} ${state ?? task.status}`;
    const [hint, mark] = [`${told} hint`, `${told} ${urgency}`];
    if (task.hinted?.some((each) => each === hint || each === mark)) return [];
    return ctx.records.tasks.put({ ...task, hinted: [...(task.hinted ?? []), mark] });
  });
}
