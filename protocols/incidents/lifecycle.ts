import type { Cause, Desk } from "../desk.ts";
import { mirror } from "../mirror/mirror.ts";
import { countResolved } from "../mirror/tally.ts";
import type { Handle, Instant } from "../team.ts";
import { bold } from "../text.ts";
import { MINUTE, spellDuration } from "../time/duration.ts";
import { listed, timeOf } from "../words.ts";
import { type Incident, incidentsOf } from "./incident.ts";
import { headline } from "./page-text.ts";
import { endFlood, page, unpage } from "./paging.ts";
import { isShownTo, revisionOf } from "./shown.ts";

export type Report = Pick<Incident, "kind" | "cause" | "summary" | "parties" | "owners"> &
  Partial<Pick<Incident, "details" | "urgent" | "tasks" | "room" | "link" | "raised" | "thread" | "parkAt">>;

/** The unresolved incident with this cause. */
export function incidentFor(desk: Desk, cause: string): Incident | undefined {
  return desk.records.incidents.list(incidentsOf.cause(cause), 1)[0];
}

export function mirrorIncident(desk: Desk, incident: Incident): void {
  const { id, tasks, details, link, urgent } = incident;
  mirror(desk, "decisions", () => ({ text: headline(incident), details, about: [id, ...tasks], link, urgent }));
}

/** Opens an incident, mirrors it, and pages the owners concerned. */
export function openIncident(desk: Desk, report: Report, cause?: Cause): Incident {
  const incident: Incident = {
    id: desk.records.nextId("I"),
    status: "open",
    details: [],
    urgent: false,
    tasks: [],
    openedAt: desk.now,
    paged: [],
    delivered: false,
    ...report,
  };
  desk.note(incident.id, `incident.${incident.kind}`, incident.summary, cause);
  mirrorIncident(desk, incident);
  return startPaging(desk, incident);
}

/** Pages the owners concerned as if the incident were new. */
export function startPaging(desk: Desk, incident: Incident, note?: string): Incident {
  const climb = incident.urgent ? { rung: 1, at: desk.now + desk.team.rules.pageOthersAfter } : undefined;
  const fresh = { status: "open", acknowledged: undefined, snoozedUntil: undefined, delivered: false } as const;
  return page(desk, { ...incident, ...fresh, climb }, incident.owners, note);
}

/** Adds members to an incident, and pages those of `owners` that it did not yet concern. */
export function widen(desk: Desk, incident: Incident, parties: readonly Handle[], owners: readonly Handle[]): Incident {
  const added = owners.filter((owner) => !incident.owners.includes(owner));
  const wider = { parties: [...new Set([...incident.parties, ...parties])], owners: [...incident.owners, ...added] };
  return page(desk, { ...incident, ...wider }, added);
}

/** Counts an incident's first rung and its parking from now, while none of its pages has got through. */
export function anchor(desk: Desk, incident: Incident, delivered: boolean): void {
  if (incident.delivered) return;
  const { now, team } = desk;
  const { climb, parkAt } = incident;
  desk.records.incidents.put({
    ...incident,
    delivered,
    climb: climb?.rung === 1 ? { rung: 1, at: now + team.rules.pageOthersAfter } : climb,
    parkAt: parkAt === undefined ? undefined : now + team.rules.parkAfter,
  });
}

/** Ends a snooze, or takes the next rung of the ladder. */
export function climb(desk: Desk, incident: Incident): void {
  const { now, team } = desk;
  if (incident.snoozedUntil !== undefined) {
    desk.note(incident.id, "incident.woke", "the snooze ended");
    startPaging(desk, incident, "back from its snooze");
    return;
  }
  const rung = incident.climb?.rung ?? 1;
  // The first step is for the other owners, and for one who has not been shown what has joined meanwhile.
  const isDue = (owner: Handle): boolean =>
    rung > 1 || !incident.owners.includes(owner) || (revisionOf(incident) > 0 && !isShownTo(owner, incident));
  const owners = [...team.owners.keys()].filter(isDue);
  const next = rung > team.rules.pageAllTimes ? undefined : { rung: rung + 1, at: now + team.rules.pageAllEvery };
  const waited = Math.max(1, Math.round((now - incident.openedAt) / MINUTE)) * MINUTE;
  const silent = rung === 1 ? listed(incident.owners) : "any owner";
  page(desk, { ...incident, climb: next }, owners, `no answer from ${silent} in ${spellDuration(waited)}`);
}

function stopPaging(
  desk: Desk,
  incident: Incident,
  status: "acknowledged" | "resolved",
  words: string,
  by?: Handle,
): void {
  unpage(desk, incident);
  if (by && incident.kind === "sos") endFlood(desk, by);
  const route = { via: "page-update", incident: incident.id, status } as const;
  desk.send({
    kind: "page-update",
    to: incident.paged,
    about: [incident.id],
    text: [bold(`${incident.id} ${words}`)],
    route,
  });
}

export function acknowledge(desk: Desk, incident: Incident, by: Handle, cause: Cause): void {
  const { now } = desk;
  const stopped = { climb: undefined, parkAt: undefined, snoozedUntil: undefined };
  desk.records.incidents.put({ ...incident, ...stopped, status: "acknowledged", acknowledged: { by, at: now } });
  desk.note(incident.id, "incident.acknowledged", `acknowledged by ${by}`, cause);
  stopPaging(desk, incident, "acknowledged", `acknowledged by ${by} at ${timeOf(desk, now)}`, by);
}

export function snooze(desk: Desk, incident: Incident, until: Instant, by: Handle, cause: Cause): void {
  desk.records.incidents.put({ ...incident, snoozedUntil: until, snoozedFor: until - desk.now });
  const words = `snoozed by ${by} until ${timeOf(desk, until)}`;
  desk.note(incident.id, "incident.snoozed", words, cause);
  stopPaging(desk, incident, "acknowledged", words, by);
}

/** Ends an incident with one mirror line. `how` is already defused. What waited on it is `settle`'s to release. */
export function resolveIncident(
  desk: Desk,
  incident: Incident,
  end: Omit<NonNullable<Incident["resolved"]>, "at">,
  cause?: Cause,
): void {
  const { id, tasks, summary, link } = incident;
  const stopped = { climb: undefined, parkAt: undefined, snoozedUntil: undefined };
  desk.records.incidents.put({ ...incident, ...stopped, status: "resolved", resolved: { ...end, at: desk.now } });
  desk.note(id, "incident.resolved", end.how, cause);
  countResolved(desk);
  stopPaging(desk, incident, "resolved", `resolved · ${end.how}`, end.by);
  mirror(desk, "decisions", () => ({
    text: [bold(`${id} resolved`), ` · ${end.how}`],
    details: [`It was: ${summary}`],
    about: [id, ...tasks, ...(end.ruling ? [end.ruling] : [])],
    link,
  }));
}
