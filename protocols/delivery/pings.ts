import type { Desk } from "../desk.ts";
import { incidentFor, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import type { Presence } from "../standups/presence.ts";
import { type Handle, ownersOf } from "../team.ts";
import { hasInbox } from "./sight.ts";

const causeOf = (agent: Handle): string => `undelivered ping ${agent}`;

/** Whether the agent's latest ping is in no place where it could see it, so that its silence says nothing. */
export function isPingUnseen({ team }: Desk, { id, pings }: Presence): boolean {
  return pings?.delivered === false && !hasInbox(team, id);
}

/** Tells the agent's owner, once, that it cannot be asked whether it is there. */
export function reportUnseenPing(desk: Desk, presence: Presence): void {
  const { id, pings } = presence;
  if (!pings || pings.reported) return;
  desk.records.presence.put({ ...presence, pings: { ...pings, reported: true } });
  openIncident(desk, {
    kind: "undelivered",
    cause: causeOf(id),
    summary: `Watchbill has not been able to deliver a ping to ${id}`,
    details: [`${id} does not count as down. The list of undeliverable messages gives the cause.`],
    parties: [],
    owners: ownersOf(desk.team, [id]),
  });
}

/** Call when a ping has been delivered, answered or called off. */
export function endUnseenPing(desk: Desk, { id, pings }: Presence, how: string): void {
  const incident = pings?.reported && incidentFor(desk, causeOf(id));
  if (incident) resolveIncident(desk, incident, { how });
}
