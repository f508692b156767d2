import { timeOf, truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { parseDeadline } from "../time/deadline.ts";
import { findDuration, formatDuration } from "../time/duration.ts";

const UNTIL = /^(?:until|till|back (?:at|by))\s+/i;

/** Applies an AWAY, which gives a duration or the time of return. */
export function applyAway(incoming: MessageContext, { subject }: Statement): void {
  const { ctx, by, heardAt: at } = incoming;
  if (by.role === "owner") {
    const cure = "To send your pages to a colleague, write /cover OWNER 7d, or /cover OWNER until Friday.";
    return incoming.notify(`AWAY is for agents, and does not stop your pages. ${cure}`);
  }
  const { awayAtMost, awayByDefault } = ctx.team.rules;
  const back = UNTIL.test(subject) ? parseDeadline(subject.replace(UNTIL, ""), at, ctx.team.timezone) : undefined;
  const asked = back && back > at ? { ms: back - at, rest: subject } : findDuration(subject);
  const until = at + Math.min(asked?.ms ?? awayByDefault, awayAtMost);
  ctx.records.presence.put({
    ...ctx.presenceOf(by.handle),
    away: { since: at, until, reason: truncate(asked?.rest ?? subject, 200) },
    pings: undefined,
  });
  ctx.journal(by.handle, "agent.away", `away until ${timeOf(ctx, until)}`, incoming.cause);
  incoming.understood(undefined);
  const excused = `so you are excused until ${timeOf(ctx, until)}.`;
  if (!asked) incoming.notify(`You gave no duration, such as 45m, ${excused}`);
  else if (asked.ms > awayAtMost) incoming.notify(`An absence lasts ${formatDuration(awayAtMost)} at most, ${excused}`);
}
