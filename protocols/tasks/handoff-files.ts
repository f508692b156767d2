import type { MessageContext } from "../context/message-context.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { writeToInboxes } from "../notifications/inbox.ts";
import { hasFiles } from "../records/attachment.ts";
import { addresseesOf, type Task } from "../records/task.ts";

/** How many of a task's handoffs keep their files with it: the first, and the latest. */
const MOST_HANDOFFS = 10;

/** Keeps a message's files with each open task that it handed out. `made` is the task of a `/task`. */
export function keepHandoffFiles({ ctx, message, about }: MessageContext, made?: string): void {
  if (!hasFiles(message)) return;
  for (const id of idsOfKind([...message.about, ...about], "task")) {
    const task = ctx.records.tasks.getOpen(id);
    if (!task || (task.message !== message.id && id !== made) || task.filesIn?.includes(message.id)) continue;
    const filesIn = [...(task.filesIn ?? []), message.id];
    filesIn.splice(1, filesIn.length - MOST_HANDOFFS);
    ctx.records.tasks.put({ ...task, filesIn });
  }
}

/** Gives a task's files to those who have just got it. They do not get the message, whose other words may be private. */
export function passOnHandoffFiles(ctx: RuleContext, task: Task, before: Task | undefined, cause?: Cause): void {
  if (!task.filesIn) return;
  const added = addresseesOf(task).filter((handle) => !before || !addresseesOf(before).includes(handle));
  if (added.length === 0) return;
  for (const message of ctx.records.messages.getAll(task.filesIn)) {
    if (!message || message.id === cause?.message || !hasFiles(message)) continue;
    const { id, from, attachments } = message;
    const to = added.filter((handle) => handle !== from && !message.to.includes(handle));
    const text = `These files came with ${task.id}, from ${from}.`;
    writeToInboxes(ctx, { to, about: [task.id], text, attachments, filesFrom: id });
  }
}
