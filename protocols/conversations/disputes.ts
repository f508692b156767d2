import { fieldLines, joinList, quote, taskLabel, truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { bold } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { openEscalation } from "../incidents/escalation.ts";
import { titleKey } from "../matching/titles.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { incidentGroup } from "../records/incident.ts";
import type { Task } from "../records/task.ts";
import { type Point, type Side, type Topic, topicGroup } from "../records/topic.ts";
import { findContestedTask } from "../rulings/escalate-statement.ts";

const YES = /^(?:yes|y|true|required|needed)\b/i;

const short = (text: string): string => truncate(text, 400);

export function repliedTopic({ ctx, repliedAbout }: MessageContext): Topic | undefined {
  const [id] = idsOfKind(repliedAbout, "topic");
  return id === undefined ? undefined : ctx.records.topics.get(id);
}

/** The topic that the message replies to, else the latest open one of its thread's members or of its room. */
export function findTopic(incoming: MessageContext): Topic | undefined {
  const { topics, threads } = incoming.ctx.records;
  const { thread } = incoming.message;
  const group =
    thread === undefined ? topicGroup.room(incoming.room) : topicGroup.privateTo(threads.get(thread)?.members ?? []);
  return repliedTopic(incoming) ?? topics.getNewest(group);
}

function newTopic({ ctx, room }: MessageContext, subject: string, sides: Side[] = []): Topic {
  return { id: ctx.records.nextId("D"), room, subject: short(subject), sides, lapsesAt: ctx.now };
}

export const sideOf = (topic: Topic, agent: string): Side | undefined =>
  topic.sides.find((side) => side.agent === agent);
const hasSaid = (topic: Topic, agent: string, point: string): boolean =>
  sideOf(topic, agent)?.points.some((said) => titleKey(said.text) === titleKey(short(point))) ?? false;

/** The topic with the statement added as a point of its sender's, or replacing the point `amended`. */
function withPoint(incoming: MessageContext, topic: Topic, { subject, fields }: Statement, amended?: Point): Topic {
  const { ctx, by, message } = incoming;
  const point = { text: short(subject), evidence: fields.evidence && short(fields.evidence), message: message.id };
  const before = sideOf(topic, by.handle);
  const said = before?.points ?? [];
  const points = amended ? said.map((each) => (each === amended ? point : each)) : [...said, point];
  const recommendation = fields.recommendation ? short(fields.recommendation) : before?.recommendation;
  const side: Side = { agent: by.handle, points, recommendation };
  const question = fields["decision needed"];
  return {
    ...topic,
    sides: before ? topic.sides.map((each) => (each === before ? side : each)) : [...topic.sides, side],
    decisionNeeded: question ? short(question) : topic.decisionNeeded,
    needsAuthority: topic.needsAuthority || YES.test(fields.authority ?? "") || undefined,
    lapsesAt: ctx.now + ctx.team.rules.topicLapses,
  };
}

export function mirrorPoint(
  incoming: MessageContext,
  label: string,
  words: string,
  { fields }: Statement,
  topic?: Topic,
): void {
  const details = fieldLines({ "Its evidence": fields.evidence, "It recommends": fields.recommendation });
  postToMirror(incoming.ctx, "decisions", () => ({
    text: [bold(label), ` · ${words}`],
    details,
    about: topic ? [topic.id] : [],
    link: incoming.link,
  }));
}

const isOutOfRebuttals = ({ ctx }: MessageContext, topic: Topic): boolean =>
  topic.sides.filter((side) => side.points.length > ctx.team.rules.rebuttals).length > 1;

/** Each side's position, shortened for a page. */
export function describeSides(topic: Topic): string[] {
  const quotes = (texts: readonly string[]): string => texts.map((text) => quote(text, 400)).join(", then ");
  return topic.sides.flatMap(({ agent, points, recommendation }) => {
    const evidence = points.flatMap((point) => point.evidence || []);
    return [
      `${agent} says ${quotes(points.map(({ text }) => text))}`,
      ...(evidence.length > 0 ? [`  Its evidence: ${quotes(evidence)}`] : []),
      ...(recommendation ? [`  It recommends: ${quote(recommendation, 400)}`] : []),
    ];
  });
}

function describePositions(topic: Topic, task: Task | undefined): string[] {
  return [...describeSides(topic), ...(task ? [`Waiting: ${taskLabel(task)}`] : [])];
}

/** The dispute in one line, with its question where a side has put one. */
function summaryOf(incoming: MessageContext, topic: Topic): string {
  const parties = topic.sides.map((side) => side.agent);
  const need = `${parties.length > 1 ? "need" : "needs"} an owner's authority`;
  const question = topic.decisionNeeded ? `. The question: ${quote(topic.decisionNeeded, 400)}` : "";
  return `${joinList(parties)} ${isOutOfRebuttals(incoming, topic) ? "cannot agree" : need} on ${quote(topic.subject)}${question}`;
}

/** Stores the topic. Escalates it once two sides have used their turns, or one says that only an owner may decide. */
function saveOrEscalate(incoming: MessageContext, topic: Topic): void {
  const { ctx, link } = incoming;
  incoming.changed(topic.id, "seen");
  if (!isOutOfRebuttals(incoming, topic) && !topic.needsAuthority) return void ctx.records.topics.put(topic);
  const parties = topic.sides.map((side) => side.agent);
  const found = findContestedTask(incoming, [topic.subject], parties);
  // If the task already has an escalation, a separate one is opened, so that the page has room for the positions.
  const task = found && ctx.records.incidents.count(incidentGroup.contesting(found.id)) === 0 ? found : undefined;
  const words = { summary: summaryOf(incoming, topic), details: describePositions(topic, task) };
  const tasks = task ? [task.id] : [];
  const report = { cause: `topic ${topic.id}`, ...words, parties, tasks, room: topic.room, link };
  const { id } = openEscalation(ctx, report, incoming.cause);
  ctx.records.topics.put({ ...topic, incident: id });
  ctx.journal(topic.id, "topic.escalated", `escalated to the owners: ${id}`, incoming.cause);
  incoming.understood(id, "alarm");
  const notice = `The dispute on ${quote(topic.subject, 60)} is now with the owners (${id}). Stop discussing it. You will get the ruling.`;
  incoming.notify(notice, id);
}

/** Applies an edit or a late continuation of a PROPOSAL or DISAGREE, which uses up no more of the budget. */
export function amendPoint(incoming: MessageContext, statement: Statement, id: string): void {
  const { topics, incidents } = incoming.ctx.records;
  const before = topics.getOpen(id);
  const point =
    before && sideOf(before, incoming.by.handle)?.points.findLast(({ message }) => message === incoming.message.id);
  if (!before || !point) return;
  const subject = before.sides[0]?.points[0] === point ? short(statement.subject) : before.subject;
  const topic = { ...withPoint(incoming, before, statement, point), subject };
  incoming.ctx.journal(id, "topic.amended", `amended by ${incoming.by.handle}`, incoming.cause);
  const incident = incidents.getOpen(topic.incident ?? "");
  if (!incident) return saveOrEscalate(incoming, topic);
  topics.put(topic);
  const task = incoming.ctx.records.tasks.getOpen(incident.tasks[0] ?? "");
  incidents.put({ ...incident, summary: summaryOf(incoming, topic), details: describePositions(topic, task) });
}

export function applyProposal(incoming: MessageContext, statement: Statement): string | undefined {
  const { ctx, by } = incoming;
  const sameProposals = topicGroup.proposed(incoming.room, by.handle, short(statement.subject));
  const repeated = ctx.records.topics.getNewest(sameProposals);
  if (repeated) return void incoming.understood(repeated.id);
  const topic = withPoint(incoming, newTopic(incoming, statement.subject), statement);
  ctx.journal(topic.id, "topic.proposed", `${by.handle} proposed ${quote(statement.subject, 400)}`, incoming.cause);
  mirrorPoint(incoming, "A proposal", `${by.handle} proposes ${quote(statement.subject, 400)}`, statement, topic);
  saveOrEscalate(incoming, topic);
  return topic.id;
}

export function applyDisagree(incoming: MessageContext, statement: Statement): string | undefined {
  const { ctx, by, replied } = incoming;
  // With no topic yet, the message that it replies to is the other side's first point.
  const opposed = replied?.role === "agent" && replied.from !== by.handle ? replied : undefined;
  const theirCase = opposed?.applied?.[0]?.subject ?? opposed?.text;
  const sides =
    opposed && theirCase ? [{ agent: opposed.from, points: [{ text: short(theirCase), message: opposed.id }] }] : [];
  const meant = findTopic(incoming);
  // A topic that closed without an escalation is over. A new objection opens a new topic.
  const over = meant?.closedAt !== undefined && !meant.incident;
  const topic = over
    ? newTopic(incoming, meant.subject)
    : (meant ?? newTopic(incoming, theirCase ?? statement.subject, sides));
  const urgent = YES.test(statement.fields.authority ?? "");
  if (topic.incident) {
    const state = topic.closedAt === undefined ? "is with the owners" : "has been settled";
    incoming.understood(topic.id);
    return void incoming.notify(`That dispute ${state} (${topic.incident}). Stop discussing it.`, topic.incident);
  }
  if (!urgent && hasSaid(topic, by.handle, statement.subject)) return void incoming.understood(topic.id);
  if (!urgent && (sideOf(topic, by.handle)?.points.length ?? 0) > ctx.team.rules.rebuttals) {
    incoming.understood(topic.id);
    const notice = "You have given your argument and your reply. Wait for the other side, or escalate.";
    return void incoming.notify(notice, topic.id);
  }
  ctx.journal(topic.id, "topic.disputed", `${by.handle} disagreed: ${quote(statement.subject, 400)}`, incoming.cause);
  const on = topic.subject === short(statement.subject) ? "" : `, on ${quote(topic.subject, 80)}`;
  mirrorPoint(incoming, "A disagreement", `${by.handle} says ${quote(statement.subject, 400)}${on}`, statement, topic);
  const argument = withPoint(incoming, topic, statement);
  const last = argument.needsAuthority || isOutOfRebuttals(incoming, argument);
  for (const side of topic.sides) incoming.addRecipient(side.agent, last ? "none" : "normal");
  saveOrEscalate(incoming, argument);
  return topic.id;
}

export function expireTopic(ctx: RuleContext, topic: Topic): void {
  ctx.records.topics.put({ ...topic, closedAt: ctx.now });
  ctx.journal(topic.id, "topic.lapsed", "closed, since nobody has spoken on it");
}
