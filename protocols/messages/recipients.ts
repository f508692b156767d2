import { recordAsked } from "../context/availability.ts";
import type { MessageContext } from "../context/message-context.ts";
import { type Handle, memberOf } from "../core/team.ts";
import { addToInbox } from "../notifications/inbox.ts";
import { requestWake } from "../notifications/wakes.ts";
import type { Message } from "../records/message.ts";

/** Puts a message in its recipients' inboxes, and wakes those not in `silenced`. Gives its new `to` and `about`. */
export function deliverToRecipients(
  incoming: MessageContext,
  silenced: readonly Handle[],
): Pick<Message, "to" | "about"> {
  const { ctx, message } = incoming;
  const to = [...message.to];
  const about = message.about.length > 0 ? [...new Set([...message.about, ...incoming.about])] : [...incoming.about];
  for (const [handle, level] of incoming.recipients) {
    if (incoming.withheld.has(handle) || !memberOf(ctx.team, handle)) continue;
    const known = message.to.includes(handle);
    if (!known) to.push(handle);
    // What an edit changed must be read again.
    if (!known || level !== "none") addToInbox(ctx, message.id, handle, known);
    if (level !== "none") recordAsked(ctx, handle);
    if (!silenced.includes(handle)) requestWake(ctx, handle, [message.id, ...about], level);
  }
  return { to, about };
}
