import type { Desk } from "../desk.ts";
import type { Reading, Statement } from "../grammar/statement.ts";
import type { Message } from "../messages/message.ts";
import type { Turn } from "../messages/turn.ts";
import { mirror, rationed } from "../mirror/mirror.ts";
import { titleKey } from "../tasks/titles.ts";
import { ownersOf } from "../team.ts";
import { bold } from "../text.ts";
import { clipped, labelled, listed, quoted } from "../words.ts";
import type { Incident } from "./incident.ts";
import { repeatAlarm } from "./joining.ts";
import { incidentFor, openIncident, type Report, startPaging } from "./lifecycle.ts";
import { page } from "./paging.ts";
import { isSameIssue } from "./same-issue.ts";
import { revisionOf } from "./shown.ts";

function reportOf({ desk, by, message, room, link }: Turn, { subject, fields }: Statement): Report {
  // On a shared account with no prefix it could be from any of them.
  const senders = message.role === "shared" ? (message.chat?.senders ?? []) : [by.handle];
  const issue = subject || message.text;
  return {
    kind: "sos",
    cause: `sos ${by.handle} ${titleKey(issue)}`,
    summary: `SOS from ${listed(senders, "or")}: ${quoted(issue, 300)}`,
    details: labelled({ Impact: fields.impact, "Action needed": fields.action }),
    urgent: true,
    parties: senders,
    owners: ownersOf(desk.team, senders),
    room,
    link,
    raised: { by: by.handle, issue: clipped(subject, 500) },
  };
}

/** Applies an SOS. Gives the id of the incident, if it opened one. */
export function raiseSos(turn: Turn, statement: Statement): string | undefined {
  const { desk, by } = turn;
  const report = reportOf(turn, statement);
  const earlier = incidentFor(desk, report.cause);
  if (!earlier) {
    const { id } = openIncident(desk, report, turn.cause);
    turn.did(id, "alarm");
    return id;
  }
  turn.took(earlier.id, "alarm");
  desk.note(earlier.id, "incident.repeated", `${by.handle} sent it again`, turn.cause);
  repeatAlarm(desk, { ...earlier, details: report.details?.length ? report.details : earlier.details });
  return undefined;
}

/** Applies an edit of the SOS that opened an incident. */
export function amendSos(turn: Turn, statement: Statement, before: Incident): void {
  const { desk } = turn;
  const { cause, summary, details = [], raised } = reportOf(turn, statement);
  const incident = desk.records.incidents.put({ ...before, cause, summary, details, raised });
  desk.note(incident.id, "incident.amended", summary, turn.cause);
  const [was = "", is = ""] = [before.raised?.issue, raised?.issue];
  if (!is || isSameIssue(was, is) || (was && is.startsWith(was))) return;
  // Those who were paged have yet to learn what it is about.
  const note = was ? "now about something else" : "now explained";
  page(desk, startPaging(desk, { ...incident, revision: revisionOf(incident) + 1 }, note), incident.paged, note);
}

/** A stranger's SOS pages nobody, but it may be from an agent that is missing from the roster. */
export function mirrorStrangerSos(desk: Desk, message: Message, { subject }: Statement): void {
  if (!rationed(desk, "stranger-sos", desk.team.rules.strangerSosEvery)) return;
  const who = `${quoted(message.from, 40)} (account ${quoted(message.chat?.account ?? "", 40)})`;
  desk.note(message.id, "message.unverified-sos", "an SOS from a sender who is not on the roster was mirrored");
  mirror(desk, "decisions", () => ({
    text: [
      bold("Alarm, unverified"),
      ` · an SOS from ${who}, who is not on the roster: ${quoted(subject || message.text, 300)}`,
    ],
    about: [],
    link: message.chat?.link,
    urgent: true,
  }));
}

export const hasSos = ({ statements }: Reading): boolean => statements.some(({ type }) => type === "sos");
