import type { Cause, RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { addsSpecifics, isSameIssue } from "../matching/same-issue.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { addFault, repeatAlarm } from "./add-fault.ts";
import { type AlarmPart, linesOfParts, newParts, withPartsSaid } from "./alarm-words.ts";
import { findIncident, type IncidentReport, openIncident } from "./lifecycle.ts";

const MOST_DETAILS = 12;
/** A new escalation is compared with this many of its sender's latest. */
const MOST_COMPARED = 20;

type Escalated = { readonly id: string; readonly opened: boolean };
export type EscalationReport = Omit<IncidentReport, "kind" | "responsible"> & {
  /** What a member's ESCALATE says besides its issue. `details` has the lines for these. */
  readonly parts?: readonly AlarmPart[];
};

/** A task is never removed from an incident, since only the incident's end unparks it. */
const withTasks = (incident: Incident, { tasks = [] }: EscalationReport): string[] => [
  ...new Set([...incident.tasks, ...tasks]),
];

/** The sender's earlier escalation of the same issue in other words, if there is one. */
function findRestated({ records }: RuleContext, report: EscalationReport): Incident | undefined {
  const { raised, tasks: [task] = [] } = report;
  if (!raised) return undefined;
  return records.incidents
    .list(incidentGroup.raisedBy(raised.by))
    .slice(-MOST_COMPARED)
    .findLast(
      (earlier) =>
        earlier.kind === "escalation" &&
        (task === undefined || earlier.tasks.length === 0) &&
        isSameIssue(earlier.raised?.issue ?? "", raised.issue),
    );
}

/** Whether the report brings a party or a task that the incident lacks. */
function addsPartyOrTask(incident: Incident, report: EscalationReport): boolean {
  const isNew = (party: Handle): boolean => !incident.parties.includes(party);
  return report.parties.some(isNew) || withTasks(incident, report).length > incident.tasks.length;
}

function join(ctx: RuleContext, earlier: Incident, report: EscalationReport): Incident {
  const { raised, parts = [] } = report;
  const ownLines = linesOfParts(parts);
  const before = earlier.raised;
  const again = raised !== undefined && raised.by === before?.by && isSameIssue(before.issue, raised.issue);
  // A second party's account of the same task is part of what the owners rule on.
  const said = [
    ...(again ? [] : [report.summary]),
    ...(report.details ?? []).filter((line) => !ownLines.includes(line)),
  ];
  const known = [earlier.summary, ...earlier.details];
  const isKnown = (line: string): boolean => known.some((each) => isSameIssue(each, line));
  const wider = addsPartyOrTask(earlier, report);
  const news = raised || wider || earlier.cause !== report.cause ? said.filter((line) => !isKnown(line)) : [];
  news.push(...linesOfParts(newParts(parts, earlier.said)));
  // The longer wording is kept, so that a third wording is compared with all that was said.
  const fuller = again && raised.issue.length > before.issue.length && { summary: report.summary, raised };
  const details = [...earlier.details, ...news];
  details.splice(MOST_DETAILS / 2, Math.max(0, details.length - MOST_DETAILS));
  const incident = {
    ...earlier,
    ...fuller,
    details,
    said: withPartsSaid(parts, earlier.said),
    tasks: withTasks(earlier, report),
  };
  if (wider || news.length > 0 || (fuller && addsSpecifics(before.issue, raised.issue)))
    return addFault(ctx, incident, { parties: report.parties });
  return raised ? repeatAlarm(ctx, incident) : ctx.records.incidents.put(incident);
}

/** Escalates to the owners of all parties. It joins an open escalation with the same cause, task or words. */
export function openEscalation(ctx: RuleContext, report: EscalationReport, cause: Cause): Escalated {
  const { team, records, now } = ctx;
  const [task] = report.tasks ?? [];
  const earlier =
    findIncident(ctx, report.cause) ??
    (task ? records.incidents.list(incidentGroup.contesting(task), 1)[0] : undefined) ??
    findRestated(ctx, report);
  const { parts: _, ...fields } = report;
  const fresh = { parkAt: now + team.rules.parkAfter, ...fields, kind: "escalation" } as const;
  if (!earlier) return { id: openIncident(ctx, fresh, cause).id, opened: true };
  ctx.journal(earlier.id, "incident.joined", report.summary, cause);
  return { id: join(ctx, earlier, report).id, opened: false };
}

/** Applies an edit of the ESCALATE that opened the incident. */
export function amendEscalation(ctx: RuleContext, before: Incident, report: EscalationReport): Incident {
  const { parts = [], ...fields } = report;
  const said = withPartsSaid(parts, before.said);
  const incident = { ...before, ...fields, said, parties: before.parties, tasks: withTasks(before, report) };
  const isSame = isSameIssue(before.raised?.issue ?? "", report.raised?.issue ?? "");
  if (isSame && !addsPartyOrTask(before, report) && newParts(parts, before.said).length === 0)
    return ctx.records.incidents.put(incident);
  return addFault(ctx, incident, { parties: report.parties });
}
