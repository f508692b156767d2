import { fieldLines, joinList, quote, truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { ownersOf } from "../core/team.ts";
import { bold } from "../core/text.ts";
import type { ParsedMessage, Statement } from "../grammar/statement.ts";
import { isSameIssue } from "../matching/same-issue.ts";
import { titleKey } from "../matching/titles.ts";
import { postToMirror, tryCooldown } from "../notifications/mirror.ts";
import type { Incident } from "../records/incident.ts";
import type { Message } from "../records/message.ts";
import { repeatAlarm } from "./add-fault.ts";
import { findIncident, type IncidentReport, openIncident, startPaging } from "./lifecycle.ts";
import { queuePage } from "./paging.ts";
import { revisionOf } from "./shown-pages.ts";
import { applySosUpdate, sosUpdatedBy } from "./sos-update.ts";

function reportOf({ ctx, by, message, room, link }: MessageContext, { subject, fields }: Statement): IncidentReport {
  // On a shared account with no prefix it could be from any of them.
  const senders = message.role === "shared" ? (message.chat?.senders ?? []) : [by.handle];
  const issue = subject || message.text;
  return {
    kind: "sos",
    cause: `sos ${by.handle} ${titleKey(issue)}`,
    summary: `SOS from ${joinList(senders, "or")}: ${quote(issue, 300)}`,
    details: fieldLines({ Impact: fields.impact, "Action needed": fields.action }),
    urgent: true,
    parties: senders,
    owners: ownersOf(ctx.team, senders),
    room,
    link,
    raised: { by: by.handle, issue: truncate(subject, 500) },
  };
}

/** Applies an SOS. Gives the id of the incident, if it opened one. */
export function applySos(incoming: MessageContext, statement: Statement): string | undefined {
  const { ctx, by } = incoming;
  const updated = statement.fields.followUp ? sosUpdatedBy(incoming) : undefined;
  if (updated) return void applySosUpdate(incoming, statement, updated);
  const report = reportOf(incoming, statement);
  const earlier = findIncident(ctx, report.cause);
  if (!earlier) {
    const { id } = openIncident(ctx, report, incoming.cause);
    incoming.changed(id, "alarm");
    return id;
  }
  incoming.understood(earlier.id, "alarm");
  ctx.journal(earlier.id, "incident.repeated", `${by.handle} sent it again`, incoming.cause);
  repeatAlarm(ctx, { ...earlier, details: report.details?.length ? report.details : earlier.details });
  return undefined;
}

/** Applies an edit of the SOS that opened an incident. */
export function amendSos(incoming: MessageContext, statement: Statement, before: Incident): void {
  const { ctx } = incoming;
  const { cause, summary, details = [], raised } = reportOf(incoming, statement);
  const incident = ctx.records.incidents.put({ ...before, cause, summary, details, raised });
  ctx.journal(incident.id, "incident.amended", summary, incoming.cause);
  const [was = "", is = ""] = [before.raised?.issue, raised?.issue];
  if (!is || isSameIssue(was, is) || (was && is.startsWith(was))) return;
  // Those who were paged have yet to learn what it is about.
  const remark = was ? "now about something else" : "now explained";
  queuePage(ctx, startPaging(ctx, { ...incident, revision: revisionOf(incident) + 1 }, remark), incident.paged, remark);
}

/** A stranger's SOS pages nobody, but it may be from an agent that is missing from the roster. */
export function mirrorStrangerSos(ctx: RuleContext, message: Message, { subject }: Statement): void {
  if (!tryCooldown(ctx, "stranger-sos", ctx.team.rules.strangerSosEvery)) return;
  const who = `${quote(message.from, 40)} (account ${quote(message.chat?.account ?? "", 40)})`;
  ctx.journal(message.id, "message.unverified-sos", "an SOS from a sender who is not on the roster was mirrored");
  postToMirror(ctx, "decisions", () => ({
    text: [
      bold("Alarm, unverified"),
      ` · an SOS from ${who}, who is not on the roster: ${quote(subject || message.text, 300)}`,
    ],
    about: [],
    link: message.chat?.link,
    urgent: true,
  }));
}

export const hasSos = ({ statements }: ParsedMessage): boolean => statements.some(({ type }) => type === "sos");
