import {
  agentStateOf,
  isPaused,
  isUnreachable,
  lastGatewayLine,
  mayHavePendingInput,
  seesOriginal,
} from "../context/availability.ts";
import { datedTimeOf, joinList, pluralize, timeOf } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { connectedRunnerOf, describeRunner } from "../context/runner-state.ts";
import { type Handle, hasAccountOn, hasInbox } from "../core/team.ts";
import type { Statement } from "../grammar/statement.ts";
import { addFault } from "../incidents/add-fault.ts";
import { gatewayWords } from "../incidents/gateway-words.ts";
import { mirrorIncident, openIncident } from "../incidents/lifecycle.ts";
import { writeAgentDownNote } from "../notes/referee-notes.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import type { Presence } from "../records/presence.ts";
import { taskGroup } from "../records/task.ts";
import { foldStalls } from "../tasks/stalls.ts";
import { formatDuration } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import { endUndeliveredPing, isPingUndelivered, reportUndeliveredPing } from "./undelivered-pings.ts";

/** How long an agent has to answer a ping. One that checks in on a schedule has its own interval for the first. */
export function pingWait({ team }: RuleContext, handle: Handle, sent: 1 | 2): number {
  return team.rules.pingEvery + (sent === 1 ? (team.agents.get(handle)?.checksInEvery ?? 0) : 0);
}

/** Sends the first of the two pings that lead to `down`, unless pinging has begun or the agent is excused. */
export function startPings(ctx: RuleContext, handle: Handle, why: string, delivered: boolean, cause?: Cause): void {
  const presence = ctx.presenceOf(handle);
  if (presence.pings || agentStateOf(ctx, handle) !== "up" || isPaused(ctx, handle)) return;
  const pings = { sent: 1, nextAt: ctx.now + pingWait(ctx, handle, 1), delivered } as const;
  ctx.records.presence.put({ ...presence, pings });
  ctx.journal(handle, "agent.pinged", `first ping: ${why}`, cause);
}

/** Applies a STATUS?. */
export function applyStatus(incoming: MessageContext, { to }: Statement): void {
  const { ctx, by, at, parsed, message, replied } = incoming;
  const implied = message.addressed ?? (replied?.role === "agent" ? [replied.from] : []);
  const asked = to.length > 0 ? to : parsed.everyone ? [...ctx.team.agents.keys()] : implied;
  incoming.understood(undefined);
  for (const handle of asked.filter((each) => each !== by.handle && ctx.team.agents.has(each))) {
    incoming.addRecipient(handle, agentStateOf(ctx, handle) === "away" ? "none" : "normal");
    const { aliveAt = 0, down, away } = ctx.presenceOf(handle);
    if (down)
      incoming.notify(`${handle} has been down since ${timeOf(ctx, down.since)}, and its owner knows.`, down.incident);
    else if (away && away.until > ctx.now && to.length > 0)
      incoming.notify(`${handle} is away until ${timeOf(ctx, away.until)}.`);
    else if (aliveAt <= at && !answerForRunner(incoming, handle)) pingByStatus(incoming, handle);
  }
}

/**
 * Answers a STATUS? for an agent whose runner cannot show it the question yet, and says whether that is enough. It is
 * not where a turn has long shown no activity, since that turn may hang.
 */
function answerForRunner(incoming: MessageContext, handle: Handle): boolean {
  const { ctx } = incoming;
  const runner = connectedRunnerOf(ctx, handle);
  if (!runner || (!runner.turn && runner.waitUntil === undefined)) return false;
  incoming.notify(`${handle} is ${describeRunner(ctx, runner)}. It gets your message in its next turn.`);
  const { turn } = runner;
  return !turn || ctx.now - (turn.activeAt ?? turn.startedAt) < 2 * ctx.team.rules.pingEvery;
}

/** Counts a STATUS? as the first ping. Watchbill repeats it to an agent that is on none of its room's platforms. */
function pingByStatus({ ctx, by, message, cause }: MessageContext, handle: Handle): void {
  const { team } = ctx;
  if (ctx.presenceOf(handle).pings) return;
  const seen = hasInbox(team, handle) || seesOriginal(ctx, handle, message);
  startPings(ctx, handle, `${by.handle} asked for its status`, seen, cause);
  const room = team.rooms.get(message.room ?? "");
  const relayed = room?.mirror === false && room.platforms.some((platform) => hasAccountOn(team, handle, platform));
  if (seen || relayed || !ctx.presenceOf(handle).pings) return;
  const text = [`${by.handle} asks for your status. Any message from you answers this.`];
  ctx.remind({ to: handle, room: team.defaultRoom, about: [], text, urgent: true, ping: true });
}

/** Call when a message that shows an agent its latest ping has been delivered. The wait for its answer starts now. */
export function recordPingDelivered(ctx: RuleContext, presence: Presence): void {
  const { id, pings } = presence;
  if (pings?.delivered !== false) return;
  const nextAt = ctx.now + pingWait(ctx, id, pings.sent);
  ctx.records.presence.put({ ...presence, pings: { sent: pings.sent, delivered: true, nextAt } });
  endUndeliveredPing(ctx, presence, `the ping has reached ${id}`);
}

/** Whether the agent's silence proves nothing yet. */
export function shouldDeferPing(ctx: RuleContext, { id }: Presence, at: Instant): boolean {
  return isUnreachable(ctx, id) || mayHavePendingInput(ctx, [id], at);
}

/** Sends the second ping, or declares the agent down. */
export function onPingDeadline(ctx: RuleContext, presence: Presence): void {
  const { records, team, now } = ctx;
  const { id } = presence;
  if (!team.agents.has(id) || isPaused(ctx, id)) {
    records.presence.put({ ...presence, pings: undefined });
    endUndeliveredPing(ctx, presence, `${id} is paused, or has left the roster`);
  } else if (presence.pings && isPingUndelivered(ctx, presence)) {
    const pings = { ...presence.pings, nextAt: now + team.rules.pingEvery };
    reportUndeliveredPing(ctx, records.presence.put({ ...presence, pings }));
  } else if (presence.pings?.sent === 1) {
    const wait = pingWait(ctx, id, 2);
    records.presence.put({ ...presence, pings: { sent: 2, nextAt: now + wait, delivered: false } });
    ctx.journal(id, "agent.pinged", "second ping");
    const ask = lastGatewayLine(ctx, id)?.repeated
      ? "Your last answers were all alike, as error banners are. Answer in other words"
      : "Say anything";
    const text = [`Are you there? ${ask} within ${formatDuration(wait)}, or your owner will be paged.`];
    ctx.remind({ to: id, room: team.defaultRoom, about: [], text, urgent: true, ping: true });
  } else {
    const isDue = (other: Presence): boolean =>
      other.pings?.sent === 2 &&
      other.pings.nextAt <= now &&
      !isPaused(ctx, other.id) &&
      !isPingUndelivered(ctx, other) &&
      !shouldDeferPing(ctx, other, now);
    const silent = [...team.agents.keys()].filter((other) => other === id || isDue(ctx.presenceOf(other)));
    declareDown(ctx, silent);
  }
}

/** The incident of agents that went down with these: at about the same time, or after falling silent together. */
function commonIncident(ctx: RuleContext, handles: readonly Handle[]): Incident | undefined {
  const { downTogether } = ctx.team.rules;
  const silence = (handle: Handle): number => ctx.presenceOf(handle).aliveAt ?? Number.NaN;
  const together = (other: Handle): boolean =>
    handles.some((handle) => Math.abs(silence(handle) - silence(other)) <= downTogether);
  const isCommon = ({ openedAt, parties }: Incident): boolean =>
    ctx.now - openedAt <= downTogether || (ctx.now - openedAt <= 4 * downTogether && parties.some(together));
  return ctx.records.incidents.list(incidentGroup.kind("agent-down")).find(isCommon);
}

function declareDown(ctx: RuleContext, handles: readonly Handle[]): void {
  const { records, now } = ctx;
  const earlier = commonIncident(ctx, handles);
  const all = [...new Set([...(earlier?.parties.filter((handle) => ctx.presenceOf(handle).down) ?? []), ...handles])];
  const standing = (handle: Handle): string => {
    const { aliveAt, troubleAt } = ctx.presenceOf(handle);
    const held = records.tasks.count(taskGroup.assignee(handle));
    return [
      `${handle} was ${aliveAt === undefined ? "never heard" : `last heard at ${datedTimeOf(ctx, aliveAt)}`}`,
      ...(troubleAt === undefined ? [] : [`has posted errors since ${datedTimeOf(ctx, troubleAt)}`]),
      ...(held > 0 ? [`holds ${pluralize(held, "open task")}`] : []),
    ].join(", ");
  };
  const erroring = all.every((handle) => ctx.presenceOf(handle).troubleAt !== undefined);
  const common =
    all.length > 1
      ? ["The cause may be common, such as a shared quota or host, or Watchbill may not be receiving their messages."]
      : [];
  const sign = erroring
    ? "only runtime errors, such as for a spent quota, and no answer to two pings"
    : "two pings went unanswered";
  const words = {
    summary: `${joinList(all)} ${all.length > 1 ? "are" : "is"} down: ${sign}`,
    details: [...common, ...all.slice(0, 10).flatMap((handle) => [standing(handle), ...gatewayWords(ctx, handle)])],
  };
  const incident = earlier
    ? addFault(ctx, { ...earlier, ...words }, { parties: handles })
    : openIncident(ctx, { kind: "agent-down", cause: `down ${handles.join(" ")}`, ...words, parties: handles });
  if (earlier) {
    ctx.journal(incident.id, "incident.joined", words.summary);
    mirrorIncident(ctx, incident);
  }
  for (const handle of handles) {
    records.presence.put({ ...ctx.presenceOf(handle), pings: undefined, down: { since: now, incident: incident.id } });
    ctx.journal(handle, "agent.down", `down, after two pings: ${incident.id}`);
    writeAgentDownNote(ctx, handle, incident);
    foldStalls(ctx, handle, incident.id);
  }
}
