import { recordAsked } from "../context/availability.ts";
import type { MessageContext } from "../context/message-context.ts";
import { type Handle, memberOf } from "../core/team.ts";
import { addToInbox } from "../notifications/inbox.ts";
import { requestWake } from "../notifications/wakes.ts";
import type { Message } from "../records/message.ts";
import { chooseHandoffWay } from "./handoff-wakes.ts";

/** Puts a message in its recipients' inboxes. Gives its new `to` and `about`. */
export function addToInboxes(incoming: MessageContext): Pick<Message, "to" | "about"> {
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
  }
  return { to, about };
}

/** Wakes the recipients that are not in `silenced`, except those whom a mention tells of a handoff. */
export function wakeRecipients(
  incoming: MessageContext,
  about: readonly string[],
  silenced: readonly Handle[],
  isEdit: boolean,
): void {
  const { ctx, message } = incoming;
  for (const [handle, level] of incoming.recipients) {
    if (incoming.withheld.has(handle) || silenced.includes(handle)) continue;
    if (!chooseHandoffWay(incoming, handle, isEdit)) requestWake(ctx, handle, [message.id, ...about], level);
  }
}

/** Both steps, for a message that is not relayed. */
export function deliverToRecipients(incoming: MessageContext): Pick<Message, "to" | "about"> {
  const delivered = addToInboxes(incoming);
  wakeRecipients(incoming, delivered.about, [], true);
  return delivered;
}
