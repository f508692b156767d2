import { answerBell } from "../conversations/wakes.ts";
import { endUnseenPing } from "../delivery/pings.ts";
import type { Cause, Desk } from "../desk.ts";
import { resolveIncident } from "../incidents/lifecycle.ts";
import { mirror } from "../mirror/mirror.ts";
import type { Handle, Instant } from "../team.ts";
import { bold } from "../text.ts";
import { listed } from "../words.ts";

/** Last-seen times are kept to within this, so that frequent polling does not mean frequent writes. */
const SEEN_PRECISION = 10_000;

/** A bare check for mail. It moves the last-seen time, and proves no life. */
export function touch(desk: Desk, handle: Handle): void {
  const presence = desk.presence(handle);
  if (desk.now - (presence.seenAt ?? 0) >= SEEN_PRECISION) desk.records.presence.put({ ...presence, seenAt: desk.now });
  answerBell(desk, handle);
}

/** A runtime's error banner: the agent's account works, but the agent does not. */
export function signOfTrouble(desk: Desk, handle: Handle, at: Instant, cause: Cause): void {
  const presence = desk.presence(handle);
  if (presence.troubleAt !== undefined) return;
  desk.records.presence.put({ ...presence, troubleAt: at });
  desk.note(handle, "agent.erroring", "posted a runtime error, which is no sign of life", cause);
}

/** A message, a read receipt or a heartbeat. It answers any pings, and brings an agent that was down back. */
export function signOfLife(desk: Desk, handle: Handle, at: Instant, cause: Cause = { by: handle }): void {
  const { records } = desk;
  const presence = desk.presence(handle);
  const { aliveAt = 0, seenAt = 0, pings, down } = presence;
  records.presence.put({
    ...presence,
    aliveAt: Math.max(aliveAt, at),
    seenAt: Math.max(seenAt, at),
    troubleAt: undefined,
    pings: undefined,
    down: undefined,
    missedInARow: down ? [] : presence.missedInARow,
  });
  answerBell(desk, handle);
  if (pings) desk.note(handle, "agent.answered", "gave a sign of life after a ping", cause);
  endUnseenPing(desk, presence, `${handle} has given a sign of life`);
  if (!down) return;

  desk.note(handle, "agent.back", "is back", cause);
  const incident = records.incidents.open(down.incident);
  const others =
    incident?.parties.filter(
      (other) => desk.presence(other).down?.incident === incident.id && desk.team.agents.has(other),
    ) ?? [];
  if (incident && others.length === 0) return resolveIncident(desk, incident, { how: `${handle} is back` }, cause);
  const rest =
    others.length > 0 ? ` · ${listed(others)} ${others.length > 1 ? "are" : "is"} still down (${down.incident})` : "";
  mirror(desk, "decisions", () => ({ text: [bold(`${handle} is back`), rest], about: [down.incident] }));
}
