import { fieldLines, fileNames, quote } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { fingerprintOf } from "../core/fingerprint.ts";
import { idsOfKind } from "../core/ids.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { asksForApproval } from "../grammar/approval-state.ts";
import type { Statement } from "../grammar/statement.ts";
import { findIncident, openIncident } from "../incidents/lifecycle.ts";
import { refuseOverLimit } from "../limits/admission.ts";
import { saysCorrection, saysWithdrawn } from "../matching/status-phrases.ts";
import { LONGEST_WAIT_FOR_PAGE } from "../records/approval.ts";
import { filesKey } from "../records/attachment.ts";
import { type ApprovalIncident, type Incident, incidentGroup, isApproval } from "../records/incident.ts";
import { syncStallClocks } from "../tasks/stall-clock.ts";
import { refuseOwnVerdict } from "./own-verdict.ts";
import { voidApproval } from "./verdict.ts";

/** A page shows a request whole, since an owner must see all that they approve. */
export const LONGEST_REQUEST = 1000;
const MOST_COMPARED = 10;
/** Words above a request that add nothing to it, so that with an earlier request's text it is that request. */
const ONLY_REMINDS =
  /^(?:\W*(?:@[\w-]+|hi|just|a|gentle|friendly|quick|reminder|still|waiting|pending|open|need|bump(?:ing)?|ping(?:ing)?|following|up|re-?(?:sending|posting)|asking|again|this|my|your|request|answer|on|for|i['’]m|i|am)(?![\w-])){1,15}\W*$/i;
/** A tag that only speaks of an earlier request. */
const REMINDS = /^(?:reminder\W{1,4})?still (?:waiting|pending)\b/i;

export interface ApprovalRequest {
  readonly text: string;
  /** What the agent wrote above its tag. */
  readonly context?: string | undefined;
  /** The `filesKey` and the `fileNames` of its message. */
  readonly files?: string | undefined;
  readonly names?: string | undefined;
  readonly room?: string | undefined;
  readonly link?: string | undefined;
}

const dedupKeyOf = (agent: Handle, { text, context = "", files }: ApprovalRequest): string =>
  `approval ${agent} ${fingerprintOf(JSON.stringify([text, context]) + (files ?? ""))}`;

/** Asks the agent's owner for a yes or a no. The same words and files, while they wait for an answer, are the same request. */
export function requestApproval(
  ctx: RuleContext,
  agent: Handle,
  request: ApprovalRequest,
  cause: Cause,
): Incident | Refusal {
  const { text, context, files, names, room, link } = request;
  if (!ctx.team.agents.has(agent))
    return refuse("forbidden", "Only an agent asks for approval. An owner answers with /approve I1 or /deny I1.");
  if (text === "") return refuse("invalid", "Nothing was asked: say what needs approval.");
  if (text.length > LONGEST_REQUEST) {
    const why = `Nothing was asked: an owner must see the whole request, so keep it to ${LONGEST_REQUEST} characters.`;
    return refuse("too-large", why);
  }
  const dedupKey = dedupKeyOf(agent, request);
  const earlier = findIncident(ctx, dedupKey);
  if (earlier?.approval?.text === text) return earlier;
  const overLimit = refuseOverLimit(ctx, "incidents", agent);
  if (overLimit) return overLimit;
  const summary = `${agent} asks for approval: ${quote(text, LONGEST_REQUEST)}`;
  const details = [...fieldLines({ Files: names }), ...(context ? [`Context: ${quote(context, 500)}`] : [])];
  const approval = { agent, text, files, expiresAt: ctx.now + LONGEST_WAIT_FOR_PAGE + ctx.team.rules.approvalExpires };
  const report = { cause: dedupKey, summary, details, parties: [agent], room, link, approval };
  const incident = openIncident(ctx, { kind: "approval", ...report }, cause);
  syncStallClocks(ctx, [agent]);
  return incident;
}

/** The files, the lines under the tag and the code that goes with it are part of what is asked. */
function requestOf({ message, parsed, room, link }: MessageContext, statement: Statement): ApprovalRequest {
  const { subject, before, after, shown } = statement;
  // The words between two requests are part of the first.
  const followsAnother = parsed.statements[parsed.statements.indexOf(statement) - 1]?.type === "approval";
  const text = [subject, after, shown].filter(Boolean).join("\n");
  return {
    text,
    context: followsAnother ? undefined : before,
    files: filesKey(message),
    names: fileNames(message),
    room,
    link,
  };
}

/** The requests that earlier versions of this message made, and that no edit has voided. */
function earlierRequests({ ctx, by, message }: MessageContext): ApprovalIncident[] {
  if (!message.applied?.some(({ type }) => type === "approval")) return [];
  return ctx.records.incidents
    .getAll(idsOfKind(message.about, "incident"))
    .filter(isApproval)
    .filter(({ approval }) => approval.agent === by.handle && !approval.voided);
}

/** Tells the sender of a corrected request that its previous one can still be approved. */
function tellOfOtherRequest(incoming: MessageContext, { id }: Incident): void {
  const open = incoming.ctx.records.incidents.listNewest(incidentGroup.approvalsOf(incoming.by.handle), 2);
  const other = open.find((each) => each.id !== id);
  if (other)
    incoming.notify(
      [`${other.id} still waits for an answer too. If ${id} replaces it, write `, code(`[CANCEL: ${other.id}]`)],
      other.id,
    );
}

/** Applies an APPROVAL. It is called for every version of a message, and asks only for what is new. */
export function applyApproval(incoming: MessageContext, statement: Statement): void {
  const { ctx, by } = incoming;
  if (!asksForApproval(statement))
    return incoming.echo([`${quote(statement.subject, 40)} asks for nothing, so no owner was asked for approval.`]);
  if (by.role === "agent" && refuseOwnVerdict(incoming, statement)) return;
  const request = requestOf(incoming, statement);
  const earlier = earlierRequests(incoming);
  if (earlier.some(({ approval }) => approval.text === request.text && approval.files === request.files)) return;
  const waiting = ctx.records.incidents.listNewest(incidentGroup.approvalsOf(by.handle), MOST_COMPARED);
  const same = waiting.find(({ approval }) => approval?.text === request.text && approval.files === request.files);
  const only = waiting.length === 1 ? waiting[0] : undefined;
  const isReminder = same ? ONLY_REMINDS.test(request.context ?? "") : REMINDS.test(request.text);
  const remindsOf = isReminder ? (same ?? only) : undefined;
  if (remindsOf) {
    // The message is not about the request, or an edit of it would void that.
    incoming.understood(undefined);
    const { id } = remindsOf;
    return incoming.echo([`That is ${id}, which still waits for its answer. Nothing new was asked.`], id);
  }
  const incident = requestApproval(ctx, by.handle, request, incoming.cause);
  if (isRefusal(incident)) return incoming.notify(incident.message);
  incoming.changed(incident.id, "seen");
  if (
    (same && same.id !== incident.id) ||
    saysCorrection(`${request.context ?? ""}\n${statement.after ?? ""}`) ||
    saysWithdrawn(request.context ?? "")
  )
    tellOfOtherRequest(incoming, incident);
  for (const { id } of earlier.filter(({ approval }) => approval.answer === "approved"))
    incoming.notify(
      `The answer to ${id} covers only its own words. Wait for the answer to ${incident.id}.`,
      incident.id,
    );
}

/** Voids each waiting request that an edit of its message has changed or removed. */
export function voidEditedRequests(incoming: MessageContext): void {
  const { ctx, by, parsed } = incoming;
  for (const incident of earlierRequests(incoming)) {
    const isUnchanged = parsed.statements.some(
      (each) => each.type === "approval" && dedupKeyOf(by.handle, requestOf(incoming, each)) === incident.cause,
    );
    if (!incident.resolved && !isUnchanged) voidApproval(ctx, incident, incoming.cause);
  }
}
