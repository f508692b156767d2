import type { Desk } from "../desk.ts";
import type { Reading, Statement, StatementType } from "../grammar/statement.ts";
import type { Turn } from "../messages/turn.ts";
import { type Refusal, refuse } from "../refusal.ts";
import type { Handle } from "../team.ts";
import { quoted } from "../words.ts";
import { reportLimit } from "./alert.ts";
import { KINDS, type Limit, limitOn, limitWords } from "./counts.ts";
import { isInboxFull } from "./mail-queue.ts";
import { raiseSosOverLimit } from "./sos-overflow.ts";

function refusalFor(desk: Desk, limit: Limit, sender: Handle): Refusal {
  reportLimit(desk, limit, sender);
  return refuse("conflict", `${limitWords(desk, limit)}. ${KINDS[limit.kind].cure}. An owner has been told.`);
}

/** The refusal of one more open record of this kind from this member, where a limit has been reached. */
export function refuseOverLimit(desk: Desk, kind: Limit["kind"], sender: Handle): Refusal | undefined {
  const limit = limitOn(desk, kind, sender);
  return limit && refusalFor(desk, limit, sender);
}

/** Whether a statement may open one more record of this kind. If it may not, its sender is told. */
export function mayOpen(turn: Turn, kind: Limit["kind"], subject: string): boolean {
  const refusal = refuseOverLimit(turn.desk, kind, turn.by.handle);
  if (!refusal) return true;
  const message = `Not recorded: ${quoted(subject, 60)}. ${refusal.message}`;
  turn.overLimit = { ...refusal, message };
  turn.say(message);
  return false;
}

const OPENS: Partial<Record<StatementType, Limit["kind"]>> = {
  escalate: "incidents",
  proposal: "topics",
  disagree: "topics",
};

/** The statements of a message that are left to apply. Over a limit, an escalation or proposal is refused, and an SOS pages from here. */
export function withinLimits(turn: Turn, statements: readonly Statement[]): Statement[] {
  return statements.filter((statement) => {
    const { type, subject } = statement;
    if (type === "sos" && refuseOverLimit(turn.desk, "incidents", turn.by.handle)) {
      raiseSosOverLimit(turn, statement);
      return false;
    }
    const kind = OPENS[type];
    return !kind || mayOpen(turn, kind, subject);
  });
}

/**
 * The refusal of an agent's post through the API to an agent whose inbox is full. Only talk and handoffs are refused, so
 * that an SOS gets through and work can be finished.
 */
export function refuseForFullInbox(
  desk: Desk,
  sender: Handle,
  addressed: readonly Handle[],
  { statements, mentions }: Reading,
): Refusal | undefined {
  const { agents } = desk.team;
  if (!agents.has(sender) || statements.some(({ type }) => type !== "handoff")) return undefined;
  // An agent that is only spoken of must not stop a message to others.
  const recipients = [...new Set([...addressed, ...mentions])].filter((handle) => handle !== sender);
  const isFull = (handle: Handle): boolean => agents.has(handle) && isInboxFull(desk, handle);
  const member =
    statements.flatMap(({ to }) => to).find(isFull) ?? (recipients.every(isFull) ? recipients[0] : undefined);
  return member === undefined ? undefined : refusalFor(desk, { kind: "mail", member }, sender);
}
