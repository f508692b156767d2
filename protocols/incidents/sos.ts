import { joinList, quote, truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { bold } from "../core/text.ts";
import type { ParsedMessage, Statement } from "../grammar/statement.ts";
import { isSameIssue } from "../matching/same-issue.ts";
import { titleKey } from "../matching/titles.ts";
import { postToMirror, tryCooldown } from "../notifications/mirror.ts";
import type { Incident } from "../records/incident.ts";
import type { Message } from "../records/message.ts";
import { isSilenced, repeatAlarm } from "./add-fault.ts";
import {
  type AlarmPart,
  linesOfParts,
  MOST_ALARM_LINES,
  newParts,
  partsOfAlarm,
  withPartsSaid,
} from "./alarm-words.ts";
import { findIncident, type IncidentReport, mirrorIncident, openIncident, startPaging } from "./lifecycle.ts";
import { queuePage } from "./paging.ts";
import { isShownTo, revisionOf } from "./shown-pages.ts";
import { applySosAnswer, asksAboutPeerSos, findPeerSos, updatesPeerSos } from "./sos-answer.ts";
import { applySosUpdate, sosUpdatedBy } from "./sos-update.ts";

const NEW_WORDS = "with new words";

function reportOf(incoming: MessageContext, { subject }: Statement, parts: readonly AlarmPart[]): IncidentReport {
  const { by, message, room, link } = incoming;
  // On a shared account with no prefix it could be from any of them.
  const senders = message.role === "shared" ? (message.chat?.senders ?? []) : [by.handle];
  const issue = subject || message.text;
  return {
    kind: "sos",
    cause: `sos ${by.handle} ${titleKey(issue)}`,
    summary: `SOS from ${joinList(senders, "or")}: ${quote(issue, 300)}`,
    details: linesOfParts(parts),
    said: withPartsSaid(parts),
    urgent: true,
    parties: senders,
    room,
    link,
    raised: { by: by.handle, issue: truncate(subject, 500) },
  };
}

/** Applies an SOS. Gives the id of the incident, if it opened one. */
export function applySos(incoming: MessageContext, statement: Statement): string | undefined {
  const { ctx, by } = incoming;
  const { followUp } = statement.fields;
  const updated = followUp ? sosUpdatedBy(incoming) : undefined;
  const isHeadedAsAnswer = followUp === "answer" && (!updated || findPeerSos(incoming, "") !== undefined);
  const mayAnswerPeer =
    isHeadedAsAnswer || asksAboutPeerSos(incoming, statement) || (!updated && updatesPeerSos(incoming, statement));
  if (mayAnswerPeer && applySosAnswer(incoming, statement)) return undefined;
  if (updated) return void applySosUpdate(incoming, statement, updated);
  const parts = partsOfAlarm(incoming, statement);
  const report = reportOf(incoming, statement, parts);
  const earlier = findIncident(ctx, report.cause);
  if (!earlier) {
    const { id } = openIncident(ctx, report, incoming.cause);
    incoming.changed(id, "alarm");
    return id;
  }
  incoming.understood(earlier.id, "alarm");
  const news = linesOfParts(newParts(parts, earlier.said));
  if (news.length === 0) {
    ctx.journal(earlier.id, "incident.repeated", `${by.handle} sent it again`, incoming.cause);
    repeatAlarm(ctx, earlier);
    return undefined;
  }
  ctx.journal(earlier.id, "incident.joined", [report.summary, ...news].join(". "), incoming.cause);
  // Lines that a page has shown can be dropped. Those that no owner has seen yet stay.
  const isSeen = earlier.owners.every((owner) => isShownTo(owner, earlier));
  const details = [...news, ...earlier.details].slice(0, isSeen ? MOST_ALARM_LINES : 2 * MOST_ALARM_LINES);
  const incident = { ...earlier, details, said: withPartsSaid(parts, earlier.said), link: report.link };
  mirrorIncident(ctx, { ...incident, details: news });
  pageAgain(ctx, incident, NEW_WORDS);
  return undefined;
}

/** Pages all who were paged before, since no earlier page or acknowledgement covers what the SOS now says. */
function pageAgain(ctx: RuleContext, before: Incident, remark: string): void {
  const incident = { ...before, revision: revisionOf(before) + 1 };
  // Starting afresh each time would let a stream of new words keep the other owners from ever being paged.
  const isEscalating = before.climb !== undefined && !isSilenced(before);
  queuePage(ctx, isEscalating ? incident : startPaging(ctx, incident, remark), before.paged, remark);
}

/** Applies an edit of the SOS that opened an incident. */
export function amendSos(incoming: MessageContext, statement: Statement, before: Incident): void {
  const { ctx } = incoming;
  const parts = partsOfAlarm(incoming, statement);
  const { cause, summary, details = [], raised } = reportOf(incoming, statement, parts);
  const said = withPartsSaid(parts, before.said);
  const incident = ctx.records.incidents.put({ ...before, cause, summary, details, raised, said });
  ctx.journal(incident.id, "incident.amended", summary, incoming.cause);
  const [was = "", is = ""] = [before.raised?.issue, raised?.issue];
  if (is && !isSameIssue(was, is) && !(was && is.startsWith(was))) {
    // Those who were paged have yet to learn what it is about.
    const remark = was ? "now about something else" : "now explained";
    pageAgain(ctx, { ...incident, climb: undefined }, remark);
  } else if (newParts(parts, before.said).length > 0) {
    // A message that is still being written grows by many edits, so an open incident waits for its next page.
    if (isSilenced(incident)) pageAgain(ctx, incident, NEW_WORDS);
    else ctx.records.incidents.put({ ...incident, revision: revisionOf(incident) + 1 });
  }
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
