import { joinList, timeOf } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { bold } from "../core/text.ts";
import { countResolved } from "../notifications/digest-counts.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { formatDuration, MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import { findAlike } from "./alike.ts";
import { chooseOwners, everyOwner, ownersPagedFor } from "./owners.ts";
import { headlineOf } from "./page-text.ts";
import { dropPendingPages, queuePage, queuePageInPerson, resetSosLimit } from "./paging.ts";
import { isShownTo, revisionOf } from "./shown-pages.ts";

/** Something that has gone wrong. It opens an incident, or joins one. */
export interface Fault {
  readonly parties: readonly Handle[];
  /** The members whose owners are paged, if they are not the parties. An empty list means every owner. */
  readonly responsible?: readonly Handle[] | undefined;
  readonly urgent?: boolean | undefined;
  /** It asks for something that the earlier pages did not, so it cannot wait for their answer. */
  readonly asksAnew?: boolean;
}

export type IncidentReport = Pick<Incident, "kind" | "cause" | "summary" | "parties"> &
  Pick<Fault, "responsible"> &
  Pick<Incident, "approval"> &
  Partial<Pick<Incident, "details" | "urgent" | "tasks" | "room" | "link" | "raised" | "said" | "thread" | "parkAt">>;

/** The unresolved incident with this cause. */
export function findIncident(ctx: RuleContext, dedupKey: string): Incident | undefined {
  return ctx.records.incidents.list(incidentGroup.cause(dedupKey), 1)[0];
}

export function mirrorIncident(ctx: RuleContext, incident: Incident): void {
  const { id, tasks, details, link, urgent } = incident;
  postToMirror(ctx, "decisions", () => ({ text: headlineOf(incident), details, about: [id, ...tasks], link, urgent }));
}

/** Opens an incident, mirrors it, and pages the owners concerned. */
export function openIncident(ctx: RuleContext, { responsible, ...report }: IncidentReport, cause?: Cause): Incident {
  const incident: Incident = {
    id: ctx.records.nextId("I"),
    status: "open",
    details: [],
    urgent: false,
    tasks: [],
    openedAt: ctx.now,
    owners: chooseOwners(ctx, responsible ?? report.parties),
    paged: [],
    delivered: false,
    ...report,
  };
  ctx.journal(incident.id, `incident.${incident.kind}`, incident.summary, cause);
  mirrorIncident(ctx, incident);
  return startPaging(ctx, incident);
}

/** Pages the owners concerned as if the incident were new. */
export function startPaging(ctx: RuleContext, incident: Incident, remark?: string): Incident {
  const climb = incident.urgent ? { rung: 1, at: ctx.now + ctx.team.rules.pageOthersAfter } : undefined;
  const fresh = { status: "open", acknowledged: undefined, snoozedUntil: undefined, delivered: false } as const;
  return queuePage(ctx, { ...incident, ...fresh, climb, pagingSince: ctx.now }, incident.owners, remark);
}

/** Chooses and pages new owners for an open incident whose owners have all left the roster. */
export function replaceMissingOwners(ctx: RuleContext, incident: Incident): void {
  if (incident.status !== "open" || incident.owners.some((owner) => ctx.team.owners.has(owner))) return;
  const added = chooseOwners(ctx, incident.parties);
  queuePage(ctx, { ...incident, owners: [...incident.owners, ...added] }, added);
}

/** Counts an incident's first escalation step and its parking from now, while none of its pages has got through. */
export function restartEscalation(ctx: RuleContext, incident: Incident, delivered: boolean): void {
  if (incident.delivered) return;
  const { now, team } = ctx;
  const { climb, parkAt } = incident;
  ctx.records.incidents.put({
    ...incident,
    delivered,
    climb: climb?.rung === 1 ? { rung: 1, at: now + team.rules.pageOthersAfter } : climb,
    parkAt: parkAt === undefined ? undefined : now + team.rules.parkAfter,
  });
}

/** Ends a snooze, or takes the next step of the escalation. */
export function escalateNextStep(ctx: RuleContext, incident: Incident): void {
  const { now, team } = ctx;
  if (incident.snoozedUntil !== undefined) {
    ctx.journal(incident.id, "incident.woke", "the snooze ended");
    startPaging(ctx, incident, "back from its snooze");
    return;
  }
  const step = incident.climb?.rung ?? 1;
  const pagedFirst = ownersPagedFor(ctx, incident.owners);
  // The first step is for the other owners, and for one who has not been shown what has joined meanwhile.
  const isDue = (owner: Handle): boolean =>
    step > 1 || !pagedFirst.includes(owner) || (revisionOf(incident) > 0 && !isShownTo(owner, incident));
  const owners = everyOwner(ctx).filter(isDue);
  const next = step > team.rules.pageAllTimes ? undefined : { rung: step + 1, at: now + team.rules.pageAllEvery };
  const waited = Math.max(1, Math.round((now - (incident.pagingSince ?? incident.openedAt)) / MINUTE)) * MINUTE;
  const silent = step === 1 ? joinList(pagedFirst) : "any owner";
  queuePageInPerson(ctx, { ...incident, climb: next }, owners, `no answer from ${silent} in ${formatDuration(waited)}`);
}

function stopPaging(
  ctx: RuleContext,
  incident: Incident,
  status: "acknowledged" | "resolved",
  words: string,
  by?: Handle,
): void {
  dropPendingPages(ctx, incident);
  if (by && incident.kind === "sos") resetSosLimit(ctx, by);
  const route = { via: "page-update", incident: incident.id, status } as const;
  const text = [bold(`${incident.id} ${words}`)];
  ctx.send({ kind: "page-update", to: incident.paged, about: [incident.id], text, route });
}

export function acknowledgeIncident(ctx: RuleContext, incident: Incident, by: Handle, cause: Cause): void {
  const { now } = ctx;
  const stopped = { climb: undefined, parkAt: undefined, snoozedUntil: undefined };
  ctx.records.incidents.put({ ...incident, ...stopped, status: "acknowledged", acknowledged: { by, at: now } });
  ctx.journal(incident.id, "incident.acknowledged", `acknowledged by ${by}`, cause);
  stopPaging(ctx, incident, "acknowledged", `acknowledged by ${by} at ${timeOf(ctx, now)}`, by);
}

export function snoozeIncident(ctx: RuleContext, incident: Incident, until: Instant, by: Handle, cause: Cause): void {
  ctx.records.incidents.put({ ...incident, snoozedUntil: until, snoozedFor: until - ctx.now });
  const words = `snoozed by ${by} until ${timeOf(ctx, until)}`;
  ctx.journal(incident.id, "incident.snoozed", words, cause);
  stopPaging(ctx, incident, "acknowledged", words, by);
}

/** Ends an incident with one mirror line. Tags in `how` are already escaped. `resolveAndRelease` releases what waited. */
export function resolveIncident(
  ctx: RuleContext,
  incident: Incident,
  end: Omit<NonNullable<Incident["resolved"]>, "at">,
  cause?: Cause,
): void {
  const { id, tasks, summary, link } = incident;
  const stopped = { climb: undefined, parkAt: undefined, snoozedUntil: undefined };
  ctx.records.incidents.put({ ...incident, ...stopped, status: "resolved", resolved: { ...end, at: ctx.now } });
  ctx.journal(id, "incident.resolved", end.how, cause);
  const raiser = incident.kind === "sos" ? ctx.records.presence.getOpen(incident.raised?.by ?? "") : undefined;
  if (raiser) ctx.records.presence.put({ ...raiser, resolvedSos: { id, at: ctx.now } });
  for (const other of findAlike(ctx, incident))
    ctx.records.incidents.put({ ...other, alikeResolved: { id, how: end.how } });
  countResolved(ctx);
  stopPaging(ctx, incident, "resolved", `resolved · ${end.how}`, end.by);
  postToMirror(ctx, "decisions", () => ({
    text: [bold(`${id} resolved`), ` · ${end.how}`],
    details: [`It was: ${summary}`],
    about: [id, ...tasks, ...(end.ruling ? [end.ruling] : [])],
    link,
  }));
}
