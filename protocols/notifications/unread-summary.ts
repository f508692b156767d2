import { pluralize, timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { inboxGroup } from "../records/inbox.ts";
import { HOUR } from "../time/duration.ts";

const MOST_NAMED = 3;

/** Says how much unread mail asks for the member's attention, if the oldest of it has waited for `age`. */
function summarizeUnread(ctx: RuleContext, handle: Handle, age: number): string | undefined {
  const { inbox } = ctx.records;
  const first = inbox.list(inboxGroup.waking(handle), MOST_NAMED);
  const since = Math.min(...first.map(({ storedAt }) => storedAt));
  if (ctx.now - since < age) return undefined;
  const total = inbox.count(inboxGroup.waking(handle));
  const ids = first.map(({ message }) => message).join(", ") + (total > first.length ? ", …" : "");
  return `${pluralize(total, "unread message")} (${ids}), waiting since ${timeOf(ctx, since)}`;
}

/** What the answer to an agent's call adds while it has mail that it should have read. */
export function unreadWarnings(ctx: RuleContext, handle: Handle): string[] {
  const waiting = ctx.team.agents.has(handle) && summarizeUnread(ctx, handle, ctx.team.rules.wakeCovers);
  return waiting ? [`You have ${waiting}. Read your inbox, and mark what you have dealt with as read.`] : [];
}

/** A line for each agent whose mail has been unread for an hour, or for longer than its own schedule allows. */
export function unreadLines(ctx: RuleContext): string[] {
  return [...ctx.team.agents.values()].flatMap(({ handle, checksInEvery = 0 }) => {
    const waiting = summarizeUnread(ctx, handle, Math.max(HOUR, checksInEvery));
    return waiting ? [`${handle} has ${waiting}`] : [];
  });
}
