import { quote } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { REFUSED } from "../core/refusal.ts";
import { code } from "../core/text.ts";
import type { PeerSos } from "../incidents/sos-answer.ts";
import { sendNotice } from "../notifications/notices.ts";
import { isPrivate } from "../visibility/readers.ts";

/** Tells the agent that raised an SOS that a peer has written RESOLVED, once for each peer. Says whether it has been told. */
export function tellRaiser(incoming: MessageContext, { incident, raiser }: PeerSos): boolean {
  const { ctx, by, message, room, at } = incoming;
  const { id, raised } = incident;
  // A notice in the room would show what was said in private.
  if (isPrivate(message) || incident.readers !== undefined || !ctx.team.agents.has(raiser)) return false;
  const key = `peer-resolved ${id} ${by.handle}`;
  if (ctx.records.idempotency.get(key)) return true;
  ctx.records.idempotency.put({ id: key, at });
  const lead = `${by.handle} wrote RESOLVED, but your SOS ${id} ${quote(raised?.issue ?? "", 60)} is still open. If it is over, write `;
  sendNotice(ctx, {
    kind: "notice",
    to: [raiser],
    about: [id],
    text: [lead, code(`[RESOLVED: ${id}]`)],
    room,
    wake: "normal",
  });
  return true;
}

/** Answers a RESOLVED that is about another agent's SOS, which stays open. */
export function refusePeerResolved(incoming: MessageContext, sos: PeerSos): typeof REFUSED {
  const { incident, raiser } = sos;
  const told = tellRaiser(incoming, sos) ? ` ${raiser} has been told.` : "";
  const what = `${incident.id} ${quote(incident.raised?.issue ?? "", 60)} is ${raiser}'s SOS, and is still open.`;
  incoming.notify(`${what} Only ${raiser} or an owner can clear it.${told}`, incident.id);
  return REFUSED;
}
