import { joinList, quote } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { REFUSED, type StatementResult } from "../core/refusal.ts";
import type { Statement } from "../grammar/statement.ts";
import type { Topic } from "../records/topic.ts";
import { agentsOf, giveDecisionRuling, giveRuling, resolveAndRelease } from "../rulings/rulings.ts";
import { findMatters } from "./decided-matter.ts";
import { findTopic, mirrorPoint, repliedTopic, sideOf } from "./disputes.ts";

function closeTopic(incoming: MessageContext, topic: Topic, how: string): void {
  const { ctx } = incoming;
  const incident = ctx.records.incidents.getOpen(topic.incident ?? "");
  ctx.journal(topic.id, "topic.closed", how, incoming.cause);
  if (incident) resolveAndRelease(ctx, incident, { how }, incoming.cause);
  ctx.records.topics.put({ ...topic, closedAt: ctx.now });
  incoming.changed(topic.id, "done");
}

export function applyAgree(incoming: MessageContext, { subject }: Statement): void {
  const { ctx, by } = incoming;
  const topic = findTopic(incoming);
  incoming.understood(topic?.id);
  if (!topic || topic.closedAt !== undefined) return;
  const how = `${by.handle} agreed${subject ? `: ${quote(subject, 300)}` : ""}`;
  for (const side of topic.sides) incoming.addRecipient(side.agent, "normal");
  // Only an agent in the dispute can end it by agreeing, and only if it does not need an owner's authority.
  const ends = topic.sides.length > 1 && sideOf(topic, by.handle) && !topic.needsAuthority;
  if (ends) closeTopic(incoming, topic, how);
  else ctx.journal(topic.id, "topic.supported", how, incoming.cause);
}

const MOST_NAMED = 5;

/** An owner's DECISION is a ruling. It settles the dispute or the incident that it is about, if there is one. */
function applyOwnersDecision(incoming: MessageContext, subject: string): StatementResult {
  const { ctx, by, message, cause } = incoming;
  const matters = findMatters(incoming, subject);
  if (matters.length > 1) {
    const shown = matters
      .slice(0, MOST_NAMED)
      .map(({ topic, incident }) => ({ id: incident?.id ?? topic?.id ?? "", topic }));
    const names = shown.map(({ id, topic }) => (topic ? `${id} ${quote(topic.subject, 60)}` : id));
    const question = `Which do you decide: ${joinList(names, "or")}? Nothing has changed. Say it again, and start with the id.`;
    incoming.notify(question, ...shown.map(({ id }) => id));
    return REFUSED;
  }
  const { topic, incident } = matters[0] ?? {};
  const stoppedBy = ctx.records.threads.getOpen(message.thread ?? "")?.incident;
  // In a stopped thread, the whole entry is the ruling.
  if (stoppedBy && (incident?.id ?? topic?.id ?? stoppedBy) === stoppedBy)
    return void incoming.changed(stoppedBy, "done");
  if (incident) {
    const ruling = giveRuling(ctx, incident, by.handle, subject, cause, { isEntry: message.thread !== undefined });
    // The ruling holds only the words inside the tag, so the parties get the whole message too.
    for (const party of agentsOf(ctx, incident)) incoming.addRecipient(party, "none");
    const isGuess = topic && repliedTopic(incoming) === undefined;
    const echo = `That ruling settles ${incident.id}, on ${quote(topic?.subject ?? "", 60)}. To take it back, send /reopen ${incident.id}.`;
    if (isGuess) incoming.echo([echo], incident.id);
    return void incoming.changed(ruling?.id ?? incident.id, "done");
  }
  const id = giveDecisionRuling(incoming, subject, topic?.sides.map((side) => side.agent) ?? []);
  if (topic) closeTopic(incoming, topic, `settled by ruling ${id}`);
  return undefined;
}

export function applyDecision(incoming: MessageContext, statement: Statement): StatementResult {
  const { ctx, by } = incoming;
  const { subject } = statement;
  if (by.role === "owner") return applyOwnersDecision(incoming, subject);
  const latest = findTopic(incoming);
  const concerns =
    latest && latest.closedAt === undefined && (repliedTopic(incoming) !== undefined || sideOf(latest, by.handle));
  const topic = concerns ? latest : undefined;
  ctx.journal(incoming.message.id, "message.decision", `${by.handle} decided ${quote(subject, 400)}`, incoming.cause);
  mirrorPoint(incoming, "An agent's decision", `${by.handle} decided ${quote(subject, 400)}`, statement, topic);
  incoming.madeProgress = true;
  incoming.understood(undefined);
  if (topic && !topic.incident) closeTopic(incoming, topic, `${by.handle} decided ${quote(subject, 300)}`);
  return undefined;
}
