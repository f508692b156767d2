import { applyApproval } from "../approvals/request.ts";
import { quote } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { applyAgree, applyDecision } from "../conversations/decisions.ts";
import { amendPoint, applyDisagree, applyProposal } from "../conversations/disputes.ts";
import { applyResolved, taskOrClearRuleFor } from "../conversations/resolved-statement.ts";
import { fingerprintOf } from "../core/fingerprint.ts";
import { REFUSED } from "../core/refusal.ts";
import { bold } from "../core/text.ts";
import type { Statement, StatementType } from "../grammar/statement.ts";
import { amendSos, applySos } from "../incidents/sos.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { applyAway } from "../presence/away.ts";
import { applyStatus } from "../presence/pings.ts";
import { filesKey } from "../records/attachment.ts";
import type { AppliedStatement, Message } from "../records/message.ts";
import type { Records } from "../records/records.ts";
import { applyEscalate } from "../rulings/escalate-statement.ts";
import { echoFailingTests } from "../standups/failing-tests.ts";
import { recordStandup } from "../standups/standup.ts";
import { taskRuleFor } from "../task-statements/dispatch.ts";
import { amendHandoff, amendOwnWork } from "../task-statements/edits.ts";
import { applyHandoff } from "../task-statements/handoff.ts";
import { echoingIfUnsure } from "../task-statements/unsure-tags.ts";
import { applyAddedWords } from "./added-words.ts";
import { matchEarlierVersions, shortSubject } from "./edited-statements.ts";

interface StatementRule {
  /** Returns a `StatementResult`: the id of a record that a later edit can amend, `REFUSED`, or nothing. */
  apply(incoming: MessageContext, statement: Statement): unknown;
  amend?(incoming: MessageContext, statement: Statement, made: string): void;
}

function applyStandup(incoming: MessageContext, { subject, fields }: Statement, amends?: string): string | undefined {
  const { ctx, by, heardAt: at, room, cause, link } = incoming;
  if (by.role !== "agent") return undefined;
  const standup = { current: subject, check: fields.check, blocked: fields.blocked, next: fields.next };
  const { id, changed } = recordStandup(ctx, by.handle, standup, { at, room, cause, link, amends });
  incoming.understood(undefined);
  for (const each of changed) incoming.changed(each, "seen");
  if (fields.failingTests) echoFailingTests(incoming);
  return id;
}

function applyReport(incoming: MessageContext, { subject }: Statement): void {
  incoming.understood(undefined);
  postToMirror(incoming.ctx, "work", () => ({
    text: [bold("For information"), ` · ${incoming.by.handle} reports ${quote(subject, 600)}`],
    about: [],
    link: incoming.link,
  }));
}

/** Amends a record only while it is open. */
function whileOpen<R>(
  tableOf: (records: Records) => { getOpen(id: string): R | undefined },
  amend: (incoming: MessageContext, statement: Statement, record: R) => unknown,
): NonNullable<StatementRule["amend"]> {
  return (incoming, statement, id) => {
    const record = tableOf(incoming.ctx.records).getOpen(id);
    if (record) amend(incoming, statement, record);
  };
}

const handle = taskRuleFor("handling");
const finish = taskOrClearRuleFor("done");

/** What each tag does. A new tag is a line here, and its rule. */
const RULES: Record<StatementType, StatementRule> = {
  handoff: { apply: applyHandoff, amend: whileOpen(({ tasks }) => tasks, amendHandoff) },
  handling: { apply: handle, amend: (incoming, statement, id) => amendOwnWork(incoming, statement, id, handle) },
  done: { apply: finish, amend: (incoming, statement, id) => amendOwnWork(incoming, statement, id, finish) },
  blocked: { apply: taskRuleFor("blocked") },
  decline: { apply: taskRuleFor("decline") },
  release: { apply: taskRuleFor("release") },
  cancel: { apply: taskOrClearRuleFor("cancel") },
  reopen: { apply: taskRuleFor("reopen") },
  status: { apply: applyStatus },
  standup: { apply: applyStandup, amend: applyStandup },
  away: { apply: echoingIfUnsure(applyAway) },
  sos: { apply: echoingIfUnsure(applySos), amend: whileOpen(({ incidents }) => incidents, amendSos) },
  escalate: { apply: echoingIfUnsure(applyEscalate), amend: whileOpen(({ incidents }) => incidents, applyEscalate) },
  approval: { apply: applyApproval },
  resolved: { apply: echoingIfUnsure(applyResolved) },
  report: { apply: applyReport },
  proposal: { apply: applyProposal, amend: amendPoint },
  agree: { apply: applyAgree },
  disagree: { apply: applyDisagree, amend: amendPoint },
  decision: { apply: echoingIfUnsure(applyDecision) },
};

/** Saying one of these again is harmless, so an edit that changes one, and has no record to amend, is applied anew. */
const REPEATABLE = new Set<StatementType>(["handoff", "blocked", "away", "status", "sos", "escalate"]);

/** Tells whether an edit has changed a statement. The files and the prose around an alarm are part of what it tells the owners. */
function digestOf(statement: Statement, message: Message): string {
  const { type, to, subject, fields, loose } = statement;
  const isAlarm = type === "sos" || type === "escalate";
  const words = isAlarm ? { ...statement, files: filesKey(message) } : { type, to, subject, fields, loose };
  return fingerprintOf(JSON.stringify(words));
}

/** Applies each statement once, however often the message is edited. Gives all that the message has ever applied. */
export function applyStatements(incoming: MessageContext, statements: readonly Statement[]): AppliedStatement[] {
  const { applied: earlier = [], chat } = incoming.message;
  const pairs = earlier.length > 0 ? matchEarlierVersions(statements, earlier) : [];
  const current = statements.map((statement, i): AppliedStatement => {
    const { type, subject } = statement;
    const rule = RULES[type];
    const old = pairs[i];
    // Only a chat message can be edited.
    const digest = chat ? digestOf(statement, incoming.message) : "";
    let made: unknown = old?.made;
    // An APPROVAL finds its earlier versions itself, since an edit may have voided one and then restored its words.
    const before = type === "approval" ? undefined : old;
    if (before && !before.refused && before.made === undefined) applyAddedWords(incoming, statement);
    if (before?.digest === digest) return before;
    if (old?.made !== undefined) rule.amend?.(incoming, statement, old.made);
    else if (!before || before.refused || REPEATABLE.has(type)) made = rule.apply(incoming, statement);
    if (made === REFUSED) return { type, subject: shortSubject(subject), digest, refused: true };
    return { type, subject: shortSubject(subject), made: typeof made === "string" ? made : undefined, digest };
  });
  if (earlier.length === 0) return current;
  return [...current, ...earlier.filter((old) => !pairs.includes(old))].slice(0, 200);
}
