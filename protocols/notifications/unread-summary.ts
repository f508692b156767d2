import { pluralize, timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { inboxGroup } from "../records/inbox.ts";
import { HOUR } from "../time/duration.ts";

const MOST_NAMED = 3;

/** Describes the member's unread messages that need attention, if the oldest has waited for `age`. */
function summarizeUnread(ctx: RuleContext, handle: Handle, age: number): string | undefined {
  const { inbox } = ctx.records;
  const first = inbox.list(inboxGroup.waking(handle), MOST_NAMED);
  const since = Math.min(...first.map(({ storedAt }) => storedAt));
  if (ctx.now - since < age) return undefined;
  const total = inbox.count(inboxGroup.waking(handle));
  const ids = first.map(({ message }) => message).join(", ") + (total > first.length ? ", …" : "");
  return `${pluralize(total, "unread message")} (${ids}), waiting since ${timeOf(ctx, since)}`;
}

/** The note that is added to an API answer while the agent has messages that it should have read. */
export function unreadWarnings(ctx: RuleContext, handle: Handle): string[] {
  const waiting = ctx.team.agents.has(handle) && summarizeUnread(ctx, handle, ctx.team.rules.wakeCovers);
  return waiting ? [`You have ${waiting}. Read your inbox, and mark what you have dealt with as read.`] : [];
}

/** A line for each agent with a message that has been unread for an hour, or for longer than its own schedule allows. */
export function unreadLines(ctx: RuleContext): string[] {
  return [...ctx.team.agents.values()].flatMap(({ handle, checksInEvery = 0 }) => {
    const waiting = summarizeUnread(ctx, handle, Math.max(HOUR, checksInEvery));
    return waiting ? [`${handle} has ${waiting}`] : [];
  });
}
