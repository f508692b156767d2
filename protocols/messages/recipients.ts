import { deliver } from "../conversations/postbox.ts";
import { ring } from "../conversations/wakes.ts";
import { noteAsked } from "../standups/gateway-record.ts";
import { type Handle, member } from "../team.ts";
import type { Message } from "./message.ts";
import type { Turn } from "./turn.ts";

/** Puts a message in its recipients' inboxes, and wakes those not in `silenced`. Gives its new `to` and `about`. */
export function deliverToRecipients(turn: Turn, silenced: readonly Handle[]): Pick<Message, "to" | "about"> {
  const { desk, message } = turn;
  const to = [...message.to];
  const about = message.about.length > 0 ? [...new Set([...message.about, ...turn.about])] : [...turn.about];
  for (const [handle, level] of turn.recipients) {
    if (turn.withheld.has(handle) || !member(desk.team, handle)) continue;
    const known = message.to.includes(handle);
    if (!known) to.push(handle);
    // What an edit changed must be read again.
    if (!known || level !== "none") deliver(desk, message.id, handle, known);
    if (level !== "none") noteAsked(desk, handle);
    if (!silenced.includes(handle)) ring(desk, handle, [message.id, ...about], level);
  }
  return { to, about };
}
