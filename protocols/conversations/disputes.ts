import type { Desk } from "../desk.ts";
import type { Statement } from "../grammar/statement.ts";
import { contestedTask, escalate } from "../incidents/escalation.ts";
import { incidentsOf } from "../incidents/incident.ts";
import type { Turn } from "../messages/turn.ts";
import { mirror } from "../mirror/mirror.ts";
import type { Task } from "../tasks/task.ts";
import { titleKey } from "../tasks/titles.ts";
import { bold } from "../text.ts";
import { clipped, labelled, listed, named, quoted } from "../words.ts";
import type { Side, Topic } from "./talk.ts";
import { type Point, topicsOf } from "./talk.ts";

const YES = /^(?:yes|y|true|required|needed)\b/i;

const short = (text: string): string => clipped(text, 400);

export function repliedTopic({ desk, repliedAbout }: Turn): Topic | undefined {
  const id = repliedAbout.find((each) => each.startsWith("D"));
  return id === undefined ? undefined : desk.records.topics.get(id);
}

/** The topic that the message replies to, else the latest open one of its thread's members or of its room. */
export function topicMeant(turn: Turn): Topic | undefined {
  const { topics, threads } = turn.desk.records;
  const { thread } = turn.message;
  const group =
    thread === undefined ? topicsOf.room(turn.room) : topicsOf.privateTo(threads.get(thread)?.members ?? []);
  return repliedTopic(turn) ?? topics.newest(group);
}

function newTopic({ desk, room }: Turn, subject: string, sides: Side[] = []): Topic {
  return { id: desk.records.nextId("D"), room, subject: short(subject), sides, lapsesAt: desk.now };
}

export const sideOf = (topic: Topic, agent: string): Side | undefined =>
  topic.sides.find((side) => side.agent === agent);
const hasSaid = (topic: Topic, agent: string, point: string): boolean =>
  sideOf(topic, agent)?.points.some((said) => titleKey(said.text) === titleKey(short(point))) ?? false;

/** The topic with the statement as a further point of its sender's, or in the place of `amended`. */
function argued({ desk, by, message }: Turn, topic: Topic, { subject, fields }: Statement, amended?: Point): Topic {
  const point = { text: short(subject), evidence: fields.evidence && short(fields.evidence), message: message.id };
  const before = sideOf(topic, by.handle);
  const side: Side = {
    agent: by.handle,
    points:
      before && amended
        ? before.points.map((each) => (each === amended ? point : each))
        : [...(before?.points ?? []), point],
    recommendation: fields.recommendation ? short(fields.recommendation) : before?.recommendation,
  };
  const question = fields["decision needed"];
  return {
    ...topic,
    sides: before ? topic.sides.map((each) => (each === before ? side : each)) : [...topic.sides, side],
    decisionNeeded: question ? short(question) : topic.decisionNeeded,
    needsAuthority: topic.needsAuthority || YES.test(fields.authority ?? "") || undefined,
    lapsesAt: desk.now + desk.team.rules.topicLapses,
  };
}

export function show(turn: Turn, label: string, words: string, { fields }: Statement, topic?: Topic): void {
  const details = labelled({ "Its evidence": fields.evidence, "It recommends": fields.recommendation });
  mirror(turn.desk, "decisions", () => ({
    text: [bold(label), ` · ${words}`],
    details,
    about: topic ? [topic.id] : [],
    link: turn.link,
  }));
}

const isSpent = ({ desk }: Turn, topic: Topic): boolean =>
  topic.sides.filter((side) => side.points.length > desk.team.rules.rebuttals).length > 1;

/** Each side's position, for the owners. */
function positions(topic: Topic, task: Task | undefined): string[] {
  const quotes = (texts: readonly string[]): string => texts.map((text) => quoted(text, 400)).join(", then ");
  const sides = topic.sides.flatMap(({ agent, points, recommendation }) => {
    const evidence = points.flatMap((point) => point.evidence || []);
    return [
      `${agent} says ${quotes(points.map(({ text }) => text))}`,
      ...(evidence.length > 0 ? [`  Its evidence: ${quotes(evidence)}`] : []),
      ...(recommendation ? [`  It recommends: ${quoted(recommendation, 400)}`] : []),
    ];
  });
  return [...sides, ...(task ? [`Waiting: ${named(task)}`] : [])];
}

/** The dispute in one line, with its question where a side has put one. */
function summaryOf(turn: Turn, topic: Topic): string {
  const parties = topic.sides.map((side) => side.agent);
  const need = `${parties.length > 1 ? "need" : "needs"} an owner's authority`;
  const question = topic.decisionNeeded ? `. The question: ${quoted(topic.decisionNeeded, 400)}` : "";
  return `${listed(parties)} ${isSpent(turn, topic) ? "cannot agree" : need} on ${quoted(topic.subject)}${question}`;
}

/** Stores the topic, and puts it to the owners once two sides have had their say, or one says that it takes their authority. */
function weigh(turn: Turn, topic: Topic): void {
  const { desk, link } = turn;
  turn.did(topic.id, "seen");
  if (!isSpent(turn, topic) && !topic.needsAuthority) return void desk.records.topics.put(topic);
  const parties = topic.sides.map((side) => side.agent);
  const found = contestedTask(turn, [topic.subject], parties);
  // A task that is with the owners already has its own incident, which would leave no room for the positions.
  const task = found && desk.records.incidents.count(incidentsOf.contesting(found.id)) === 0 ? found : undefined;
  const words = { summary: summaryOf(turn, topic), details: positions(topic, task) };
  const matter = {
    cause: `topic ${topic.id}`,
    ...words,
    parties,
    tasks: task ? [task.id] : [],
    room: topic.room,
    link,
  };
  const { id } = escalate(desk, matter, turn.cause);
  desk.records.topics.put({ ...topic, incident: id });
  desk.note(topic.id, "topic.escalated", `put to the owners: ${id}`, turn.cause);
  turn.took(id, "alarm");
  turn.say(
    `The dispute on ${quoted(topic.subject, 60)} is now with the owners (${id}). Say no more on it; you will hear the ruling.`,
    id,
  );
}

/** Applies an edit or a late continuation of a PROPOSAL or DISAGREE, which uses up no more of the budget. */
export function amendPoint(turn: Turn, statement: Statement, id: string): void {
  const { topics, incidents } = turn.desk.records;
  const before = topics.open(id);
  const point = before && sideOf(before, turn.by.handle)?.points.findLast(({ message }) => message === turn.message.id);
  if (!before || !point) return;
  const subject = before.sides[0]?.points[0] === point ? short(statement.subject) : before.subject;
  const topic = { ...argued(turn, before, statement, point), subject };
  turn.desk.note(id, "topic.amended", `amended by ${turn.by.handle}`, turn.cause);
  const incident = incidents.open(topic.incident ?? "");
  if (!incident) return weigh(turn, topic);
  topics.put(topic);
  const task = turn.desk.records.tasks.open(incident.tasks[0] ?? "");
  incidents.put({ ...incident, summary: summaryOf(turn, topic), details: positions(topic, task) });
}

export function propose(turn: Turn, statement: Statement): string | undefined {
  const { desk, by } = turn;
  const repeated = desk.records.topics.newest(topicsOf.proposed(turn.room, by.handle, short(statement.subject)));
  if (repeated) return void turn.took(repeated.id);
  const topic = argued(turn, newTopic(turn, statement.subject), statement);
  desk.note(topic.id, "topic.proposed", `${by.handle} proposed ${quoted(statement.subject, 400)}`, turn.cause);
  show(turn, "A proposal", `${by.handle} proposes ${quoted(statement.subject, 400)}`, statement, topic);
  weigh(turn, topic);
  return topic.id;
}

export function disagree(turn: Turn, statement: Statement): string | undefined {
  const { desk, by, replied } = turn;
  // With no topic, what it replies to is the other side's case.
  const opposed = replied?.role === "agent" && replied.from !== by.handle ? replied : undefined;
  const theirCase = opposed?.applied?.[0]?.subject ?? opposed?.text;
  const sides =
    opposed && theirCase ? [{ agent: opposed.from, points: [{ text: short(theirCase), message: opposed.id }] }] : [];
  const meant = topicMeant(turn);
  // A topic that ended without the owners is over, and a fresh objection starts with a fresh budget.
  const over = meant?.closedAt !== undefined && !meant.incident;
  const topic = over ? newTopic(turn, meant.subject) : (meant ?? newTopic(turn, theirCase ?? statement.subject, sides));
  const urgent = YES.test(statement.fields.authority ?? "");
  if (topic.incident) {
    const state = topic.closedAt === undefined ? "is with the owners" : "has been settled";
    turn.took(topic.id);
    return void turn.say(`That dispute ${state} (${topic.incident}). Say no more on it.`, topic.incident);
  }
  if (!urgent && hasSaid(topic, by.handle, statement.subject)) return void turn.took(topic.id);
  if (!urgent && (sideOf(topic, by.handle)?.points.length ?? 0) > desk.team.rules.rebuttals) {
    turn.took(topic.id);
    return void turn.say("You have made your case and your rebuttal. Wait for the other side, or escalate.", topic.id);
  }
  desk.note(topic.id, "topic.disputed", `${by.handle} disagreed: ${quoted(statement.subject, 400)}`, turn.cause);
  const on = topic.subject === short(statement.subject) ? "" : `, on ${quoted(topic.subject, 80)}`;
  show(turn, "A disagreement", `${by.handle} says ${quoted(statement.subject, 400)}${on}`, statement, topic);
  const argument = argued(turn, topic, statement);
  const last = argument.needsAuthority || isSpent(turn, argument);
  for (const side of topic.sides) turn.address(side.agent, last ? "none" : "normal");
  weigh(turn, argument);
  return topic.id;
}

export function lapse(desk: Desk, topic: Topic): void {
  desk.records.topics.put({ ...topic, closedAt: desk.now });
  desk.note(topic.id, "topic.lapsed", "closed, since nobody has spoken on it");
}
