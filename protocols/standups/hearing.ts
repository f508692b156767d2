import type { Desk } from "../desk.ts";
import { defuse } from "../grammar/defuse.ts";
import { incidentFor, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { paceOffers } from "../tasks/clocks.ts";
import { pingWait } from "./down.ts";
import { isUnheard } from "./earshot.ts";
import { type LostInput, reportLostInput } from "./lost-input.ts";
import type { Hearing } from "./presence.ts";

/** How long a platform may take to catch up after a start before it counts as down. */
const CATCH_UP_AT_MOST = 30_000;

export type Reach =
  | { readonly up: true; readonly lost?: LostInput }
  | { readonly up: false; readonly reason: string; readonly lasting: boolean };

const causeOf = (platform: string): string => `platform ${platform}`;

/** Keeps track of just these platforms. With `restarted`, each has messages to catch up on. */
export function listenTo(desk: Desk, platforms: readonly string[], restarted: boolean): void {
  const { records, now } = desk;
  for (const { id } of [...records.hearing.all()].filter(({ id }) => !platforms.includes(id))) {
    setHearing(desk, id, { up: true });
    records.hearing.remove(id);
  }
  for (const id of platforms) {
    const before = records.hearing.open(id);
    // An outage goes on across a restart, until the platform is heard.
    if (before?.state === "down" || (before && !restarted)) continue;
    records.hearing.put({ id, state: "catching-up", since: now, giveUpAt: now + CATCH_UP_AT_MOST });
  }
}

export function setHearing(desk: Desk, platform: string, reach: Reach): void {
  const { records, team, now } = desk;
  const before = records.hearing.open(platform);
  records.recall();
  if (reach.up) {
    if (before?.state !== "up") recover(desk, platform, before);
    if (reach.lost) reportLostInput(desk, platform, reach.lost);
    return;
  }
  const going = before?.state === "down" ? before : undefined;
  if (going?.reason === reach.reason && (going.told || !reach.lasting)) return;
  const giveUpAt = going?.told ? undefined : reach.lasting ? now : (going?.giveUpAt ?? now + team.rules.outageGrace);
  records.hearing.put({
    id: platform,
    state: "down",
    since: going?.since ?? now,
    reason: reach.reason,
    giveUpAt,
    told: going?.told,
  });
  if (going) return;
  desk.note(platform, "platform.down", reach.reason);
  paceOffers(desk);
}

function recover(desk: Desk, platform: string, before: Hearing | undefined): void {
  const { records, team, now } = desk;
  const unheard = [...team.agents.keys()].filter((handle) => isUnheard(desk, handle));
  records.hearing.put({ id: platform, state: "up", since: now });
  if (before?.state !== "down") return;
  desk.note(platform, "platform.up", "reachable again, and caught up");
  paceOffers(desk);
  for (const presence of unheard.map((handle) => desk.presence(handle))) {
    const { pings, id } = presence;
    if (!pings || isUnheard(desk, id)) continue;
    const nextAt = Math.min(pings.nextAt + Math.max(0, now - before.since), now + pingWait(desk, id, pings.sent));
    records.presence.put({ ...presence, pings: { ...pings, nextAt } });
  }
  const incident = incidentFor(desk, causeOf(platform));
  if (incident)
    resolveIncident(desk, incident, { how: `${platform} is back, and what was said meanwhile has been read` });
}

/** Catching up has taken too long, or an outage has lasted long enough to tell the owners. */
export function fireHearing(desk: Desk, hearing: Hearing): void {
  const { id, state, reason = "" } = hearing;
  if (state === "catching-up")
    return setHearing(desk, id, { up: false, reason: "it has not finished connecting", lasting: false });
  desk.records.hearing.put({ ...hearing, giveUpAt: undefined, told: true });
  openIncident(desk, {
    kind: "platform",
    cause: causeOf(id),
    summary: `Watchbill cannot reach ${id}: ${defuse(reason)}`,
    details: ["No agent is blamed for silence there, and their clocks stand still."],
    parties: [],
    owners: [...desk.team.owners.keys()],
  });
}
