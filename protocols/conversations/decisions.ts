import { quote } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import type { Topic } from "../records/topic.ts";
import { giveDecisionRuling, giveRuling, resolveAndRelease } from "../rulings/rulings.ts";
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

export function applyDecision(incoming: MessageContext, statement: Statement): void {
  const { ctx, by } = incoming;
  const { subject } = statement;
  const latest = findTopic(incoming);
  const concerns =
    latest && latest.closedAt === undefined && (repliedTopic(incoming) !== undefined || sideOf(latest, by.handle));
  const topic = concerns ? latest : undefined;
  if (by.role === "owner") {
    const incident = ctx.records.incidents.getOpen(topic?.incident ?? "");
    if (incident)
      return incoming.changed(giveRuling(ctx, incident, by.handle, subject, incoming.cause)?.id ?? incident.id, "done");
    const id = giveDecisionRuling(incoming, subject, topic?.sides.map((side) => side.agent) ?? []);
    if (topic) closeTopic(incoming, topic, `settled by ruling ${id}`);
    return;
  }
  ctx.journal(incoming.message.id, "message.decision", `${by.handle} decided ${quote(subject, 400)}`, incoming.cause);
  mirrorPoint(incoming, "An agent's decision", `${by.handle} decided ${quote(subject, 400)}`, statement, topic);
  incoming.madeProgress = true;
  incoming.understood(undefined);
  if (topic && !topic.incident) closeTopic(incoming, topic, `${by.handle} decided ${quote(subject, 300)}`);
}
