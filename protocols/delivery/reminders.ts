import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { joinText, type Text } from "../core/text.ts";
import { withMentions } from "../notifications/notices.ts";
import type { ReminderLine } from "../records/send.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import type { QueuedMessage } from "./queued-message.ts";

/** Whether the task still lacks the response or the progress that a reminder asks for. */
const isUnanswered = (task: Task | undefined): task is Task =>
  task !== undefined && (task.awaiting || task.stall?.stage !== undefined);

/** Whether the agent still needs this line of a reminder. */
export function isReminderNeeded(
  ctx: RuleContext,
  { about, standup, ping }: Omit<ReminderLine, "text">,
  agent: Handle,
): boolean {
  const presence = ctx.presenceOf(agent);
  if (ping) return presence.pings !== undefined;
  if (standup) {
    if (presence.standup && presence.standup.at >= standup.from) return false;
    // After a second silent slot, this line is also the first ping.
    return ctx.now <= standup.to || presence.pings?.delivered === false;
  }
  return about.some((id) => {
    const task = ctx.records.tasks.getOpen(id);
    return isUnanswered(task) && addresseesOf(task).includes(agent);
  });
}

/** Whether nobody needs any line of a waiting reminder. */
export function isReminderAnswered(ctx: RuleContext, { to, about, lines }: QueuedMessage): boolean {
  if (lines) return !lines.some((line) => to.some((agent) => isReminderNeeded(ctx, line, agent)));
  return about.length > 0 && !about.some((id) => isUnanswered(ctx.records.tasks.getOpen(id)));
}

/** A waiting reminder without the agents and the lines that have been answered. Undefined where that changes nothing. */
export function trimReminder(
  ctx: RuleContext,
  queued: QueuedMessage,
): (Pick<QueuedMessage, "to" | "about" | "lines"> & { readonly text: Text }) | undefined {
  if (!queued.lines) return undefined;
  const lines = queued.lines.filter((line) => queued.to.some((agent) => isReminderNeeded(ctx, line, agent)));
  const to = queued.to.filter((agent) => lines.some((line) => isReminderNeeded(ctx, line, agent)));
  if (lines.length === queued.lines.length && to.length === queued.to.length) return undefined;
  const words = lines.map((line) => line.text);
  return { to, lines, about: lines.flatMap((line) => line.about), text: withMentions(to, joinText(words, "\n")) };
}
