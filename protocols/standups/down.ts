import { isPaused } from "../conversations/wakes.ts";
import { endUnseenPing, isPingUnseen, reportUnseenPing } from "../delivery/pings.ts";
import { hasInbox, isOn, seesOriginal } from "../delivery/sight.ts";
import type { Cause, Desk } from "../desk.ts";
import type { Statement } from "../grammar/statement.ts";
import { type Incident, incidentsOf } from "../incidents/incident.ts";
import { addFault } from "../incidents/joining.ts";
import { mirrorIncident, openIncident } from "../incidents/lifecycle.ts";
import { noteDown } from "../knowledge/minutes.ts";
import type { Turn } from "../messages/turn.ts";
import { tasksOf } from "../tasks/task.ts";
import { type Handle, type Instant, ownersOf } from "../team.ts";
import { spellDuration } from "../time/duration.ts";
import { mayRead, PUBLIC } from "../visibility/readers.ts";
import { counted, labelled, listed, timeOf } from "../words.ts";
import { agentState, isUnheard, mayHaveSpoken } from "./earshot.ts";
import { lastGatewayLine } from "./gateway-record.ts";
import type { Presence } from "./presence.ts";

/** How long an agent has to answer a ping. One that checks in on a schedule has its own interval for the first. */
export function pingWait({ team }: Desk, handle: Handle, sent: 1 | 2): number {
  return team.rules.pingEvery + (sent === 1 ? (team.agents.get(handle)?.checksInEvery ?? 0) : 0);
}

/** Starts the count to `down`, unless it has begun or the agent is excused. */
export function firstPing(desk: Desk, handle: Handle, why: string, delivered: boolean, cause?: Cause): void {
  const presence = desk.presence(handle);
  if (presence.pings || agentState(desk, handle) !== "up" || isPaused(desk, handle)) return;
  desk.records.presence.put({
    ...presence,
    pings: { sent: 1, nextAt: desk.now + pingWait(desk, handle, 1), delivered },
  });
  desk.note(handle, "agent.pinged", `first ping: ${why}`, cause);
}

/** Applies a STATUS?. */
export function askStatus(turn: Turn, { to }: Statement): void {
  const { desk, by, at, reading, message, replied } = turn;
  const implied = message.addressed ?? (replied?.role === "agent" ? [replied.from] : []);
  const asked = to.length > 0 ? to : reading.everyone ? [...desk.team.agents.keys()] : implied;
  turn.took(undefined);
  for (const handle of asked.filter((each) => each !== by.handle && desk.team.agents.has(each))) {
    turn.address(handle, agentState(desk, handle) === "away" ? "none" : "normal");
    const { aliveAt = 0, down, away } = desk.presence(handle);
    if (down)
      turn.say(`${handle} has been down since ${timeOf(desk, down.since)}, and its owner knows.`, down.incident);
    else if (away && away.until > desk.now && to.length > 0)
      turn.say(`${handle} is away until ${timeOf(desk, away.until)}.`);
    else if (aliveAt <= at) pingByStatus(turn, handle);
  }
}

/** Counts a STATUS? as the first ping. Watchbill repeats it to an agent that is on none of its room's platforms. */
function pingByStatus({ desk, by, message, cause }: Turn, handle: Handle): void {
  const { team } = desk;
  if (desk.presence(handle).pings) return;
  const seen = hasInbox(team, handle) || seesOriginal(desk, handle, message);
  firstPing(desk, handle, `${by.handle} asked for its status`, seen, cause);
  const room = team.rooms.get(message.room ?? "");
  const relayed = room?.mirror === false && room.platforms.some((platform) => isOn(team, handle, platform));
  if (seen || relayed || !desk.presence(handle).pings) return;
  const text = [`${by.handle} asks for your status. Any message from you answers this.`];
  desk.remind({ to: handle, room: team.defaultRoom, about: [], text, urgent: true, ping: true });
}

/** Call when a message that shows an agent its latest ping has been delivered. The wait for its answer starts now. */
export function recordPingDelivered(desk: Desk, presence: Presence): void {
  const { id, pings } = presence;
  if (pings?.delivered !== false) return;
  const nextAt = desk.now + pingWait(desk, id, pings.sent);
  desk.records.presence.put({ ...presence, pings: { sent: pings.sent, delivered: true, nextAt } });
  endUnseenPing(desk, presence, `the ping has reached ${id}`);
}

/** Whether the agent's silence proves nothing yet. */
export function pingsWait(desk: Desk, { id }: Presence, at: Instant): boolean {
  return isUnheard(desk, id) || mayHaveSpoken(desk, [id], at);
}

/** Sends the second ping, or declares the agent down. */
export function firePing(desk: Desk, presence: Presence): void {
  const { records, team, now } = desk;
  const { id } = presence;
  if (!team.agents.has(id) || isPaused(desk, id)) {
    records.presence.put({ ...presence, pings: undefined });
    endUnseenPing(desk, presence, `${id} is paused, or has left the roster`);
  } else if (presence.pings && isPingUnseen(desk, presence)) {
    const pings = { ...presence.pings, nextAt: now + team.rules.pingEvery };
    reportUnseenPing(desk, records.presence.put({ ...presence, pings }));
  } else if (presence.pings?.sent === 1) {
    const wait = pingWait(desk, id, 2);
    records.presence.put({ ...presence, pings: { sent: 2, nextAt: now + wait, delivered: false } });
    desk.note(id, "agent.pinged", "second ping");
    const ask = lastGatewayLine(desk, id)?.repeated
      ? "Your last answers were all alike, as error banners are. Answer in other words"
      : "Say anything";
    const text = [`Are you there? ${ask} within ${spellDuration(wait)}, or your owner will be paged.`];
    desk.remind({ to: id, room: team.defaultRoom, about: [], text, urgent: true, ping: true });
  } else {
    const isDue = (other: Presence): boolean =>
      other.pings?.sent === 2 &&
      other.pings.nextAt <= now &&
      !isPaused(desk, other.id) &&
      !isPingUnseen(desk, other) &&
      !pingsWait(desk, other, now);
    declareDown(
      desk,
      [...team.agents.keys()].filter((other) => other === id || isDue(desk.presence(other))),
    );
  }
}

/** The incident of agents that went down with these: at about the same time, or after falling silent together. */
function commonIncident(desk: Desk, handles: readonly Handle[]): Incident | undefined {
  const { downTogether } = desk.team.rules;
  const silence = (handle: Handle): number => desk.presence(handle).aliveAt ?? Number.NaN;
  const together = (other: Handle): boolean =>
    handles.some((handle) => Math.abs(silence(handle) - silence(other)) <= downTogether);
  return desk.records.incidents
    .list(incidentsOf.kind("agent-down"))
    .find(
      ({ openedAt, parties }) =>
        desk.now - openedAt <= downTogether || (desk.now - openedAt <= 4 * downTogether && parties.some(together)),
    );
}

/** The gateway's last line, which is most often the cause. */
function gatewayWords(desk: Desk, handle: Handle): string[] {
  const line = lastGatewayLine(desk, handle);
  if (!line) return [];
  const label = line.repeated
    ? "It gives every message the same answer"
    : line.kind === "error"
      ? "Its gateway's last error"
      : "It may be in a long or stuck run. Its gateway's last line";
  // Naming a private message keeps its words from those who may not read it.
  const source = mayRead(desk, PUBLIC, line.message) ? "" : ` (${line.message})`;
  return labelled({ [label + source]: line.text });
}

function declareDown(desk: Desk, handles: readonly Handle[]): void {
  const { records, team, now } = desk;
  const earlier = commonIncident(desk, handles);
  const all = [...new Set([...(earlier?.parties.filter((handle) => desk.presence(handle).down) ?? []), ...handles])];
  const standing = (handle: Handle): string => {
    const { aliveAt, troubleAt } = desk.presence(handle);
    const held = records.tasks.count(tasksOf.assignee(handle));
    return [
      `${handle} was ${aliveAt === undefined ? "never heard" : `last heard at ${timeOf(desk, aliveAt)}`}`,
      ...(troubleAt === undefined ? [] : [`has posted errors since ${timeOf(desk, troubleAt)}`]),
      ...(held > 0 ? [`holds ${counted(held, "open task")}`] : []),
    ].join(", ");
  };
  const erroring = all.every((handle) => desk.presence(handle).troubleAt !== undefined);
  const common =
    all.length > 1 ? ["The cause may be common, such as a shared quota or host, or Watchbill may be deaf."] : [];
  const sign = erroring
    ? "only runtime errors, such as for a spent quota, and no answer to two pings"
    : "two pings went unanswered";
  const words = {
    summary: `${listed(all)} ${all.length > 1 ? "are" : "is"} down: ${sign}`,
    details: [...common, ...all.slice(0, 10).flatMap((handle) => [standing(handle), ...gatewayWords(desk, handle)])],
  };
  const owners = ownersOf(team, handles);
  const incident = earlier
    ? addFault(desk, { ...earlier, ...words }, { parties: handles, owners })
    : openIncident(desk, {
        kind: "agent-down",
        cause: `down ${handles.join(" ")}`,
        ...words,
        parties: handles,
        owners,
      });
  if (earlier) {
    desk.note(incident.id, "incident.joined", words.summary);
    mirrorIncident(desk, incident);
  }
  for (const handle of handles) {
    records.presence.put({ ...desk.presence(handle), pings: undefined, down: { since: now, incident: incident.id } });
    desk.note(handle, "agent.down", `down, after two pings: ${incident.id}`);
    noteDown(desk, handle, incident);
  }
}
