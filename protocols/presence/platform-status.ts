import { isUnreachable } from "../context/availability.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { escapeTags } from "../grammar/escape-tags.ts";
import { findIncident, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import type { PlatformStatus } from "../records/connectivity.ts";
import { syncResponseClocks } from "../tasks/deadlines.ts";
import { type LostInput, reportLostInput } from "./lost-input.ts";
import { pingWait } from "./pings.ts";

/** How long a platform may take to catch up after a start before it counts as down. */
const CATCH_UP_AT_MOST = 30_000;

export type PlatformReport =
  | { readonly up: true; readonly lost?: LostInput }
  | { readonly up: false; readonly reason: string; readonly lasting: boolean };

const dedupKeyOf = (platform: string): string => `platform ${platform}`;

/** Keeps track of just these platforms. With `restarted`, each has messages to catch up on. */
export function trackPlatforms(ctx: RuleContext, platforms: readonly string[], restarted: boolean): void {
  const { records, now } = ctx;
  for (const { id } of [...records.platformStatus.all()].filter(({ id }) => !platforms.includes(id))) {
    setPlatformStatus(ctx, id, { up: true });
    records.platformStatus.remove(id);
  }
  for (const id of platforms) {
    const before = records.platformStatus.getOpen(id);
    // An outage goes on across a restart, until the platform reports that it is up.
    if (before?.state === "down" || (before && !restarted)) continue;
    const clockAhead = before?.clockAhead;
    records.platformStatus.put({ id, state: "catching-up", since: now, giveUpAt: now + CATCH_UP_AT_MOST, clockAhead });
  }
}

export function setPlatformStatus(ctx: RuleContext, platform: string, report: PlatformReport): void {
  const { records, team, now } = ctx;
  const before = records.platformStatus.getOpen(platform);
  records.restoreDeferred();
  if (report.up) {
    if (before?.state !== "up") recover(ctx, platform, before);
    if (report.lost) reportLostInput(ctx, platform, report.lost);
    return;
  }
  const outage = before?.state === "down" ? before : undefined;
  if (outage?.reason === report.reason && (outage.told || !report.lasting)) return;
  const giveUpAt = outage?.told ? undefined : report.lasting ? now : (outage?.giveUpAt ?? now + team.rules.outageGrace);
  const since = outage?.since ?? now;
  const { reason } = report;
  records.platformStatus.put({ ...before, id: platform, state: "down", since, reason, giveUpAt, told: outage?.told });
  if (outage) return;
  ctx.journal(platform, "platform.down", report.reason);
  syncResponseClocks(ctx);
}

function recover(ctx: RuleContext, platform: string, before: PlatformStatus | undefined): void {
  const { records, team, now } = ctx;
  const unreachable = [...team.agents.keys()].filter((handle) => isUnreachable(ctx, handle));
  records.platformStatus.put({ id: platform, state: "up", since: now, clockAhead: before?.clockAhead });
  if (before?.state !== "down") return;
  ctx.journal(platform, "platform.up", "reachable again, and caught up");
  syncResponseClocks(ctx);
  for (const presence of unreachable.map((handle) => ctx.presenceOf(handle))) {
    const { pings, id } = presence;
    if (!pings || isUnreachable(ctx, id)) continue;
    const nextAt = Math.min(pings.nextAt + Math.max(0, now - before.since), now + pingWait(ctx, id, pings.sent));
    records.presence.put({ ...presence, pings: { ...pings, nextAt } });
  }
  const incident = findIncident(ctx, dedupKeyOf(platform));
  if (incident)
    resolveIncident(ctx, incident, { how: `${platform} is back, and what was said meanwhile has been read` });
}

/** Catching up has taken too long, or an outage has lasted long enough to tell the owners. */
export function onPlatformDeadline(ctx: RuleContext, status: PlatformStatus): void {
  const { id, state, reason = "" } = status;
  if (state === "catching-up")
    return setPlatformStatus(ctx, id, { up: false, reason: "it has not finished connecting", lasting: false });
  ctx.records.platformStatus.put({ ...status, giveUpAt: undefined, told: true });
  openIncident(ctx, {
    kind: "platform",
    cause: dedupKeyOf(id),
    summary: `Watchbill cannot reach ${id}: ${escapeTags(reason)}`,
    details: ["No agent is blamed for silence there, and their clocks stand still."],
    parties: [],
  });
}
