import { joinList, quote, taskLabel } from "../context/formatting.ts";
import { idsIn, namesOf } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { parse } from "../grammar/parse.ts";
import type { Statement } from "../grammar/statement.ts";
import { linesOfParts, partsOfAlarm, withPartsSaid } from "../incidents/alarm-words.ts";
import { amendEscalation, type EscalationReport, openEscalation } from "../incidents/escalation.ts";
import { TWO_WORDS } from "../matching/evidence.ts";
import { sharedWeight, unsharedTerms } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { titleKey } from "../matching/titles.ts";
import type { Incident } from "../records/incident.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import { topicGroup } from "../records/topic.ts";
import { CLAIMABLE, FOREIGN, findByTitle, OWN } from "../task-choice/find-by-title.ts";
import { asAnswered, saveTask } from "../tasks/lifecycle.ts";
import { audienceOf } from "../visibility/private-messages.ts";
import { isPrivate } from "../visibility/readers.ts";

const MOST_DISPUTES = 10;

/** The open task that these words, or the message replied to, are about. It must involve one of the parties. */
export function findContestedTask(
  incoming: MessageContext,
  texts: readonly string[],
  parties: readonly Handle[],
): Task | undefined {
  const { tasks } = incoming.ctx.records;
  const distance = (task: Task): number => {
    if (addresseesOf(task).includes(incoming.by.handle)) return OWN;
    return [task.from, ...addresseesOf(task)].some((handle) => parties.includes(handle)) ? CLAIMABLE : FOREIGN;
  };
  const load = (ids: readonly string[]): Task[] => ids.flatMap((id) => tasks.getOpen(id) ?? []);
  const ways = [
    () => load(idsIn(texts.join("\n"), "T")).slice(0, 1),
    () => load(incoming.repliedAbout),
    ...texts.map((text) => () => findByTitle(incoming, { text, distance })),
  ];
  for (const way of ways) {
    // An agent must not be able to park a task that involves none of the parties.
    const found = way().filter((task) => incoming.by.role === "owner" || distance(task) !== FOREIGN);
    if (found.length === 1) return found[0];
  }
  return undefined;
}

/** The escalated dispute that an ESCALATE is surely about: it is among these parties, and has every word of the issue. */
function findDispute(incoming: MessageContext, issue: string, parties: readonly Handle[]): Incident | undefined {
  const { topics, incidents } = incoming.ctx.records;
  const said = phraseOf(issue);
  if (isPrivate(incoming.message) || said.weight < TWO_WORDS) return undefined;
  const [topic, another] = topics
    .listNewest(topicGroup.room(incoming.room), MOST_DISPUTES)
    .filter(({ incident, subject, sides }) => {
      if (!incident || !parties.every((party) => sides.some(({ agent }) => agent === party))) return false;
      const points = sides.flatMap((side) => side.points.map(({ text }) => phraseOf(text)));
      const isOnSubject = sharedWeight(said, [phraseOf(subject)]) >= TWO_WORDS;
      return isOnSubject && unsharedTerms(said, [phraseOf(subject), ...points]).length === 0;
    });
  return another ? undefined : incidents.getOpen(topic?.incident ?? "");
}

function reportOf(incoming: MessageContext, statement: Statement): EscalationReport & { task: Task | undefined } {
  const { ctx, by } = incoming;
  const { subject, fields, to } = statement;
  const parts = partsOfAlarm(incoming, statement, ["parties"]);
  const texts = [...new Set([subject, fields.issue ?? ""])].filter(Boolean);
  const mentioned = parse(`with ${fields.parties ?? texts.join(" ")}`, namesOf(ctx)).mentions;
  // In a private message, a member who is mentioned but cannot read it does not become a party.
  const audience = fields.parties ? undefined : audienceOf(incoming);
  const others = mentioned.filter((handle) => audience?.includes(handle) ?? true);
  const parties = [...new Set([by.handle, ...to, ...others])];
  const task = findContestedTask(incoming, texts, parties);
  return {
    task,
    cause: `escalation ${by.handle} ${titleKey(subject)}`,
    summary: `${by.handle} escalated${subject ? ` ${quote(subject, 200)}` : ", and gave no issue"}`,
    details: [
      ...(parties.length > 1 ? [`Between: ${joinList(parties)}`] : []),
      ...(task ? [`Waiting: ${taskLabel(task)}`] : []),
      ...linesOfParts(parts),
    ],
    said: withPartsSaid(parts),
    parts,
    parties,
    tasks: task ? [task.id] : [],
    room: incoming.room,
    link: incoming.link,
    raised: { by: by.handle, issue: subject },
  };
}

/** Applies an ESCALATE, or an edit of the one that opened `amended`. Gives the id of the incident, if it opened one. */
export function applyEscalate(incoming: MessageContext, statement: Statement, amended?: Incident): string | undefined {
  const { ctx, by, at } = incoming;
  const { task, ...report } = reportOf(incoming, statement);
  const dispute = amended ? undefined : findDispute(incoming, statement.subject, report.parties);
  const { id, opened } = amended
    ? { id: amendEscalation(ctx, amended, report).id, opened: false }
    : openEscalation(ctx, dispute ? { ...report, cause: dispute.cause } : report, incoming.cause);
  if (dispute) incoming.echo([`That ESCALATE was added to ${id}, the same dispute. One ruling settles both.`], id);
  if (amended) ctx.journal(id, "incident.amended", report.summary, incoming.cause);
  if (opened) incoming.changed(id, "alarm");
  else incoming.understood(id, "alarm");
  for (const party of report.parties) incoming.addRecipient(party, "none");
  if (task) {
    incoming.about.add(task.id);
    const answered = task.assignee === by.handle ? asAnswered(task, at) : task;
    saveTask(ctx, answered, "task.escalated", `escalated by ${by.handle}: ${id}`, incoming.cause);
  }
  return opened ? id : undefined;
}
