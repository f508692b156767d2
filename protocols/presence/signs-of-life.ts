import { joinList } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { connectedRunnerOf } from "../context/runner-state.ts";
import type { Handle } from "../core/team.ts";
import { bold } from "../core/text.ts";
import { resolveIncident } from "../incidents/lifecycle.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { markWakeAnswered } from "../notifications/wakes.ts";
import type { Incident } from "../records/incident.ts";
import { restartStallsOnReturn } from "../tasks/stalls.ts";
import type { Instant } from "../time/instant.ts";
import { endUndeliveredPing } from "./undelivered-pings.ts";

/** Last-seen times are kept to within this, so that frequent polling does not mean frequent writes. */
const SEEN_PRECISION = 10_000;

/** Records a bare check of the inbox. It moves the last-seen time, and is not a sign of life. */
export function recordContact(ctx: RuleContext, handle: Handle): void {
  const presence = ctx.presenceOf(handle);
  if (ctx.now - (presence.seenAt ?? 0) >= SEEN_PRECISION) ctx.records.presence.put({ ...presence, seenAt: ctx.now });
  markWakeAnswered(ctx, handle);
}

/** A runtime's error banner: the agent's account works, but the agent does not. */
export function recordRuntimeError(ctx: RuleContext, handle: Handle, at: Instant, cause: Cause): void {
  const presence = ctx.presenceOf(handle);
  if (presence.troubleAt !== undefined) return;
  ctx.records.presence.put({ ...presence, troubleAt: at });
  ctx.journal(handle, "agent.erroring", "posted a runtime error, which is no sign of life", cause);
}

/** A message, a read receipt or a heartbeat. It answers any pings, and brings an agent that was down back. */
export function recordAlive(ctx: RuleContext, handle: Handle, at: Instant, cause: Cause = { by: handle }): void {
  // While its runner says that its turns fail, only a turn that succeeds shows that the model runs.
  if (connectedRunnerOf(ctx, handle)?.failure) return recordContact(ctx, handle);
  const { records } = ctx;
  const presence = ctx.presenceOf(handle);
  const { aliveAt = 0, seenAt = 0, pings } = presence;
  records.presence.put({
    ...presence,
    aliveAt: Math.max(aliveAt, at),
    seenAt: Math.max(seenAt, at),
    troubleAt: undefined,
    pings: undefined,
  });
  markWakeAnswered(ctx, handle);
  if (pings) ctx.journal(handle, "agent.answered", "gave a sign of life after a ping", cause);
  endUndeliveredPing(ctx, presence, `${handle} has given a sign of life`);
  if (presence.down) recordBack(ctx, handle, cause);
}

/** Ends an agent's time as down, and its incident unless others in it are still down. */
export function recordBack(ctx: RuleContext, handle: Handle, cause: Cause = { by: handle }): void {
  const { records } = ctx;
  const presence = ctx.presenceOf(handle);
  const { down } = presence;
  if (!down) return;
  records.presence.put({ ...presence, down: undefined, missedInARow: [] });
  ctx.journal(handle, "agent.back", "is back", cause);
  restartStallsOnReturn(ctx, handle, cause);
  const incident = records.incidents.getOpen(down.incident);
  const isStillDown = (other: Handle): boolean =>
    ctx.presenceOf(other).down?.incident === down.incident && ctx.team.agents.has(other);
  const others = incident?.parties.filter(isStillDown) ?? [];
  if (incident && others.length === 0) return resolveIncident(ctx, incident, { how: `${handle} is back` }, cause);
  const rest =
    others.length > 0 ? ` · ${joinList(others)} ${others.length > 1 ? "are" : "is"} still down (${down.incident})` : "";
  postToMirror(ctx, "decisions", () => ({ text: [bold(`${handle} is back`), rest], about: [down.incident] }));
}

/** Resolves an incident about agents that are down, once they have all left the config. */
export function resolveIfDeparted(ctx: RuleContext, incident: Incident): void {
  if (incident.kind !== "agent-down" || incident.parties.some((handle) => ctx.team.agents.has(handle))) return;
  for (const handle of incident.parties) ctx.records.presence.put({ ...ctx.presenceOf(handle), down: undefined });
  resolveIncident(ctx, incident, { how: `${joinList(incident.parties)} left the config` });
}
