import { withdrawApproval } from "../approvals/verdict.ts";
import { joinList, quote } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { REFUSED, type StatementResult } from "../core/refusal.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { findAlike } from "../incidents/alike.ts";
import { findPeerSos } from "../incidents/sos-answer.ts";
import { evidenceFor, ONE_WORD, TWO_WORDS, type Wording, wordingOf } from "../matching/evidence.ts";
import { namesWork } from "../matching/phrase.ts";
import { areSimilar, restates } from "../matching/titles.ts";
import { type Incident, incidentGroup, isApproval } from "../records/incident.ts";
import { giveRuling, needsVerdict, resolveAndRelease } from "../rulings/rulings.ts";
import { descriptionOf, ownTasks } from "../task-choice/candidates.ts";
import { chooseTask } from "../task-choice/choose-task.ts";
import { BEFORE_A_REASON } from "../task-choice/references.ts";
import { applyChoice, taskRuleFor } from "../task-statements/dispatch.ts";
import { echoNoTask } from "../task-statements/echoes.ts";
import { mayReadIncident } from "../visibility/readers.ts";
import { refusePeerResolved, tellRaiser } from "./peer-resolved.ts";
import { hasReservation, saysNotOver } from "./resolved-words.ts";

const NAMES_AN_ALARM =
  /^\W*(?:(?:my|the|that|previous) )*(?:sos|escalation|I\d+)\b(?! (?:post-?mortem|report|write-?up|review))/i;
const NAMES_AN_APPROVAL = /^(?:(?:my|the) )?approval(?: request)?(?:$|:? (?:for |to )?)/i;
const FALSE_ALARM = /\b(?:false (?:alarm|positive)|all clear|sos|escalation)\b/i;
/** The whole text is the name of a fault that nobody raises an SOS for, as "CDN cache warning" is. */
const NAMES_A_SMALL_FAULT =
  /^(?:(?!was |is )[\w#'’.-]+ ){1,4}(?:warnings?|typos?|glitch|tickets?|comments?|merge conflicts?|lint errors?|flaky tests?)(?: #?\d+| (?:in|on) [\w #.-]+)?$/i;

function refuseAsAnotherFault(incoming: MessageContext, { id, raised }: Incident): typeof REFUSED {
  const why = `${id} ${quote(raised?.issue ?? "", 60)} is still open, since your RESOLVED seems to be about something else. If it is over, write `;
  incoming.notify([why, code(`[RESOLVED: ${id}]`)], id);
  return REFUSED;
}

/** Whether words fit the sender's SOS that is already resolved, perhaps by an owner, better than its tasks. */
function isAboutResolvedSos({ ctx, by }: MessageContext, wording: Wording, inTasks: number): boolean {
  const { resolvedSos } = ctx.presenceOf(by.handle);
  const sos = resolvedSos && ctx.records.incidents.get(resolvedSos.id);
  const weight = sos ? evidenceFor(wording, { title: sos.raised?.issue ?? "", background: sos.details }).weight : 0;
  return weight >= ONE_WORD && weight > inTasks;
}

/** Applies a RESOLVED. It clears the sender's own SOS or escalation. If it is about a task, it resumes or finishes that. */
export function applyResolved(incoming: MessageContext, statement: Statement): StatementResult {
  const { ctx, by } = incoming;
  const { subject, before, after } = statement;
  const tasks = ownTasks(incoming);
  if (by.role === "owner" || idsIn(subject, "I").length > 0) return clearIncident(incoming, statement);
  const wording = wordingOf(subject, [before, after]);
  const [alarm, nextAlarm] = ctx.records.incidents
    .listNewest(incidentGroup.raisedBy(by.handle), 5)
    .map((incident) => {
      const { weight } = evidenceFor(wording, { title: incident.raised?.issue ?? "", background: incident.details });
      return { incident, weight };
    })
    .sort((a, b) => b.weight - a.weight);
  const inTasks = Math.max(0, ...tasks.map((task) => evidenceFor(wording, descriptionOf(task)).weight));
  const namesTaskById = idsIn(subject, "T").length > 0;
  const namesATask = namesTaskById && alarm?.incident.tasks.length === 0;
  const peer = findPeerSos(incoming, subject);
  const namesPeer = peer !== undefined && peer.weight >= TWO_WORDS && (alarm?.weight ?? 0) < 0.5;
  const ownReply = incoming.repliedAbout.some(
    (id) => id === alarm?.incident.id || tasks.some((task) => task.id === id),
  );
  if (namesPeer && inTasks < 1 && !ownReply && !namesTaskById) return refusePeerResolved(incoming, peer);
  if (namesPeer) tellRaiser(incoming, peer);
  if (!alarm && !namesTaskById && isAboutResolvedSos(incoming, wording, inTasks))
    return void incoming.understood(undefined);

  if (tasks.length === 0 || (alarm && !(alarm.weight < 0.5 && (inTasks >= 1 || namesATask)))) {
    if (alarm?.incident.kind === "sos" && alarm.weight < 0.5 && !ownReply && NAMES_A_SMALL_FAULT.test(subject))
      return refuseAsAnotherFault(incoming, alarm.incident);
    const stands =
      alarm &&
      alarm.weight >= (nextAlarm?.weight ?? Number.POSITIVE_INFINITY) + 0.5 &&
      incoming.repliedAbout.length === 0;
    const named = stands ? { ...statement, subject: `${alarm.incident.id} ${subject}` } : statement;
    const result = clearIncident(incoming, named);
    const isCleared = alarm && !ctx.records.incidents.getOpen(alarm.incident.id);
    const isUnlike = namesWork(subject) && !FALSE_ALARM.test(subject) && incoming.repliedAbout.length === 0;
    const resumesToo = incoming.parsed.statements.some(({ type }) => type === "handling" || type === "done");
    const blocked = resumesToo ? [] : tasks.filter(({ status }) => status === "blocked");
    if (!isCleared) return result;
    const isNamed = alarm.weight >= 0.5 || (tasks.length === 0 && !isUnlike);
    if (blocked.length === 0 && !stands && isNamed && !hasReservation(statement)) return result;
    const { id, raised, kind } = alarm.incident;
    const also = blocked.map((task) => ` ${task.id} is still blocked, until a HANDLING resumes it.`).join("");
    const text = [`${id} ${quote(raised?.issue || kind, 60)} is cleared. If it is not over, raise it again.${also}`];
    return void incoming.echo(text, id, ...blocked.map((task) => task.id));
  }
  // Agents also write "ALL CLEAR" after a routine check.
  if (statement.loose && !namesTaskById && inTasks < ONE_WORD) return void echoNoTask(incoming, "RESOLVED");
  const resumes = tasks.some(({ status }) => status === "blocked");
  const type = resumes ? "handling" : "done";
  const reread: Statement = { ...statement, type, fields: resumes ? { resumed: "yes" } : {} };
  const choice = chooseTask(incoming, reread, type);
  if (choice.certainty === "none") return clearIncident(incoming, statement);
  const isSure = choice.certainty === "sure" && choice.tasks.length > 0;
  return applyChoice(incoming, reread, type, isSure ? { ...choice, certainty: "likely" } : choice);
}

/** The sender's only waiting request for approval that these words say again, if no open task has them as its title. */
function findRequestByWords({ ctx, by }: MessageContext, subject: string): Incident | undefined {
  const [words = ""] = subject.replace(NAMES_AN_APPROVAL, "").split(BEFORE_A_REASON, 1);
  const [titled] = ctx.records.titles.findSame(words);
  if (titled) return undefined;
  const waiting = ctx.records.incidents.listNewest(incidentGroup.approvalsOf(by.handle), 5);
  const [only, another] = waiting.filter(({ approval }) =>
    words === "" ? NAMES_AN_APPROVAL.test(subject) : restates(approval?.text.split("\n", 1)[0] ?? "", words),
  );
  return another ? undefined : only;
}

/** The rule for a DONE or CANCEL. One that names the sender's own open alarm, and no task, clears that alarm. */
export function taskOrClearRuleFor(
  type: "done" | "cancel",
): (incoming: MessageContext, statement: Statement) => StatementResult {
  const rule = taskRuleFor(type);
  return (incoming, statement) => {
    const hasAlarm = incoming.ctx.records.incidents.count(incidentGroup.raisedBy(incoming.by.handle)) > 0;
    const withdraws =
      type === "cancel" && incoming.ctx.records.incidents.count(incidentGroup.approvalsOf(incoming.by.handle)) > 0;
    const request = withdraws ? findRequestByWords(incoming, statement.subject) : undefined;
    if (request) return clearIncident(incoming, { ...statement, subject: request.id });
    return (hasAlarm || withdraws) && NAMES_AN_ALARM.test(statement.subject)
      ? clearIncident(incoming, statement)
      : rule(incoming, statement);
  };
}

/** Resolves the sender's own SOS or escalation. An owner may name any incident. */
function clearIncident(incoming: MessageContext, { subject, after, loose }: Statement): StatementResult {
  const { ctx, by } = incoming;
  const { incidents } = ctx.records;
  const own = incidents.list(incidentGroup.raisedBy(by.handle)).filter(({ kind }) => !loose || kind === "sos");
  const mayClear = (incident: Incident): boolean => by.role === "owner" || own.includes(incident);
  const [id] = idsIn(subject, "I");
  const request = id === undefined ? undefined : incidents.getOpen(id);
  if (isApproval(request) && request.approval.agent === by.handle) {
    incoming.changed(request.id, "done");
    return void withdrawApproval(ctx, request, incoming.cause);
  }
  const ways = [
    incoming.repliedAbout.flatMap((each) => incidents.getOpen(each) ?? []).filter(mayClear),
    own.filter(({ raised }) => areSimilar(raised?.issue ?? "", subject)),
    own,
  ];
  const found = id ? [incidents.getOpen(id) ?? []].flat().filter(mayClear) : (ways.find((way) => way.length > 0) ?? []);
  const [incident] = found;
  const peer = incident || by.role === "owner" ? undefined : findPeerSos(incoming, subject);
  if (peer && (!loose || peer.weight >= ONE_WORD)) return refusePeerResolved(incoming, peer);
  // Agents also write "ALL CLEAR" after a routine check, so it needs no answer.
  if (!incident && loose && (!id || incidents.get(id)?.status === "resolved")) return undefined;
  if (!incident || found.length > 1) {
    const shown = found.slice(0, 4);
    const names = shown.map((each) => `${each.id} ${quote(each.raised?.issue ?? each.kind, 50)}`);
    const why = incident
      ? `Which do you mean: ${joinList(names, "or")}? Nothing has changed. Say it again with the id.`
      : `You have no open SOS or escalation${id ? ` ${id}` : ""} to clear.`;
    incoming.notify(why, ...shown.map((each) => each.id));
    return REFUSED;
  }
  if (incident.approval) {
    incoming.notify(needsVerdict(incident.id), incident.id);
    return REFUSED;
  }
  if (own.includes(incident) && saysNotOver(subject, after, incident, id !== undefined)) {
    const why = `${incident.id} is still open, since your words may mean that not all of it is over. If it is, write `;
    incoming.notify([why, code(`[RESOLVED: ${incident.id}]`)], incident.id);
    return REFUSED;
  }
  incoming.changed(incident.id, "done");
  for (const other of findAlike(ctx, incident).filter((each) => mayReadIncident(ctx, by.handle, each)))
    incoming.echo(
      [`${other.id} looks the same as ${incident.id}, and is not resolved. Each needs its own end.`],
      other.id,
    );
  if (!own.includes(incident)) return void giveRuling(ctx, incident, by.handle, subject, incoming.cause);
  const how = `cleared by ${by.handle}${subject ? `: ${quote(subject, 300)}` : ""}`;
  resolveAndRelease(ctx, incident, { how }, incoming.cause);
  for (const party of incident.parties) incoming.addRecipient(party, "normal");
  return undefined;
}
