import type { RuleContext } from "../context/rule-context.ts";
import { type Handle, hasInbox } from "../core/team.ts";
import { findIncident, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import type { Presence } from "../records/presence.ts";

const dedupKeyOf = (agent: Handle): string => `undelivered ping ${agent}`;

/** Whether the agent's latest ping is in no place where it could see it, so that its silence says nothing. */
export function isPingUndelivered({ team }: RuleContext, { id, pings }: Presence): boolean {
  return pings?.delivered === false && !hasInbox(team, id);
}

/** Tells the agent's owner, once, that it cannot be asked whether it is there. */
export function reportUndeliveredPing(ctx: RuleContext, presence: Presence): void {
  const { id, pings } = presence;
  if (!pings || pings.reported) return;
  ctx.records.presence.put({ ...presence, pings: { ...pings, reported: true } });
  openIncident(ctx, {
    kind: "undelivered",
    cause: dedupKeyOf(id),
    summary: `Watchbill has not been able to deliver a ping to ${id}`,
    details: [`${id} does not count as down. The list of undeliverable messages gives the cause.`],
    parties: [],
  });
}

/** Call when a ping has been delivered, answered or called off. */
export function endUndeliveredPing(ctx: RuleContext, { id, pings }: Presence, how: string): void {
  const incident = pings?.reported && findIncident(ctx, dedupKeyOf(id));
  if (incident) resolveIncident(ctx, incident, { how });
}
