import { quote } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import type { ParsedMessage, Statement, StatementType } from "../grammar/statement.ts";
import { isInboxFull } from "../notifications/inbox-overflow.ts";
import { describeLimit, findReachedLimit, LIMIT_KINDS, type Limit } from "./counts.ts";
import { reportLimit } from "./limit-incident.ts";
import { applySosOverLimit } from "./sos-over-limit.ts";

function refusalFor(ctx: RuleContext, limit: Limit, sender: Handle): Refusal {
  reportLimit(ctx, limit, sender);
  return refuse("conflict", `${describeLimit(ctx, limit)}. ${LIMIT_KINDS[limit.kind].cure}. An owner has been told.`);
}

/** The refusal of one more open record of this kind from this member, where a limit has been reached. */
export function refuseOverLimit(ctx: RuleContext, kind: Limit["kind"], sender: Handle): Refusal | undefined {
  const limit = findReachedLimit(ctx, kind, sender);
  return limit && refusalFor(ctx, limit, sender);
}

/** Whether a statement may open one more record of this kind. If it may not, its sender is told. */
export function mayOpen(incoming: MessageContext, kind: Limit["kind"], subject: string): boolean {
  const refusal = refuseOverLimit(incoming.ctx, kind, incoming.by.handle);
  if (!refusal) return true;
  const message = `Not recorded: ${quote(subject, 60)}. ${refusal.message}`;
  incoming.overLimit = { ...refusal, message };
  incoming.notify(message);
  return false;
}

const OPENS: Partial<Record<StatementType, Limit["kind"]>> = {
  escalate: "incidents",
  proposal: "topics",
  disagree: "topics",
};

/** The statements of a message that are left to apply. Over a limit, an escalation or proposal is refused, and an SOS pages from here. */
export function admitStatements(incoming: MessageContext, statements: readonly Statement[]): Statement[] {
  return statements.filter((statement) => {
    const { type, subject } = statement;
    if (type === "sos" && refuseOverLimit(incoming.ctx, "incidents", incoming.by.handle)) {
      applySosOverLimit(incoming, statement);
      return false;
    }
    const kind = OPENS[type];
    return !kind || mayOpen(incoming, kind, subject);
  });
}

/**
 * The refusal of an agent's post through the API to an agent whose inbox is full. Only talk and handoffs are refused, so
 * that an SOS gets through and work can be finished.
 */
export function refuseForFullInbox(
  ctx: RuleContext,
  sender: Handle,
  addressed: readonly Handle[],
  { statements, mentions }: ParsedMessage,
): Refusal | undefined {
  const { agents } = ctx.team;
  if (!agents.has(sender) || statements.some(({ type }) => type !== "handoff")) return undefined;
  // An agent that is only spoken of must not stop a message to others.
  const recipients = [...new Set([...addressed, ...mentions])].filter((handle) => handle !== sender);
  const isFull = (handle: Handle): boolean => agents.has(handle) && isInboxFull(ctx, handle);
  const member =
    statements.flatMap(({ to }) => to).find(isFull) ?? (recipients.every(isFull) ? recipients[0] : undefined);
  return member === undefined ? undefined : refusalFor(ctx, { kind: "mail", member }, sender);
}
