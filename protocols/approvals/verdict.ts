import { coverChainOf } from "../context/cover-chain.ts";
import { joinList, quote, quoteWhole } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { type Handle, workRoomOf } from "../core/team.ts";
import { resolveIncident } from "../incidents/lifecycle.ts";
import { chooseOwners } from "../incidents/owners.ts";
import { type Notice, sendNotice } from "../notifications/notices.ts";
import type { ApprovalIncident, Ruling } from "../records/incident.ts";
import { saveRuling } from "../rulings/rulings.ts";
import { syncStallClocks } from "../tasks/stall-clock.ts";
import type { Instant } from "../time/instant.ts";
import { readersOf } from "../visibility/readers.ts";

export interface Answer {
  readonly by: Handle;
  readonly verdict: "approved" | "denied";
  readonly reason: string;
  /** When the owner gave it, which may be before Watchbill heard it. */
  readonly at: Instant;
}

/** The agent's own owner, and whoever covers for that owner. */
function approversOf(ctx: RuleContext, agent: Handle): Handle[] {
  return [...new Set(chooseOwners(ctx, [agent]).flatMap((owner) => coverChainOf(ctx, owner)))];
}

/** Tells the agent how its request ended, and lets its stall clocks run again. */
function endWait(
  ctx: RuleContext,
  { id, approval, room }: ApprovalIncident,
  news: string,
  ruling?: Pick<Ruling, "id" | "by">,
): void {
  syncStallClocks(ctx, [approval.agent]);
  const notice: Notice = {
    kind: "notice",
    to: [approval.agent],
    about: ruling ? [id, ruling.id] : [id],
    text: [`${news}\nThe request: ${quote(approval.text, 200)}`],
    room: workRoomOf(ctx.team, room),
    wake: "normal",
    owner: ruling && { handle: ruling.by, text: news },
  };
  sendNotice(ctx, notice);
}

/** Ends a request that no owner has answered. That is never a yes. */
function endUnanswered(ctx: RuleContext, incident: ApprovalIncident, how: string, news: string, cause?: Cause): void {
  resolveIncident(ctx, incident, { how }, cause);
  endWait(ctx, incident, `${incident.id} ${news}`);
}

/** Nobody answered in time, which is a no. */
export function expireApproval(ctx: RuleContext, incident: ApprovalIncident): void {
  const news = "has expired with no answer. That is a no: do not go ahead.";
  endUnanswered(ctx, incident, "expired with no answer, which is a no", news);
}

export function voidApproval(ctx: RuleContext, incident: ApprovalIncident, cause: Cause): void {
  const voided = { ...incident, approval: { ...incident.approval, voided: true } };
  const news = "is void and has expired, since you edited it. Do not go ahead with it.";
  endUnanswered(ctx, voided, "void, since the request was edited", news, cause);
}

export function withdrawApproval(ctx: RuleContext, incident: ApprovalIncident, cause: Cause): void {
  const news = "is withdrawn, with no answer from an owner. Do not go ahead with it.";
  endUnanswered(ctx, incident, `withdrawn by ${incident.approval.agent}`, news, cause);
}

/** Why this owner cannot answer the request, if they cannot. */
export function refuseAnswer(ctx: RuleContext, incident: ApprovalIncident, by: Handle): Refusal | undefined {
  const { id, approval, resolved } = incident;
  if (resolved) return refuse("conflict", `Nothing has changed. ${id} is already settled: ${resolved.how}.`);
  const approvers = approversOf(ctx, approval.agent);
  if (approvers.includes(by)) return undefined;
  return refuse("forbidden", `Nothing has changed. Only ${joinList(approvers, "or")} can answer ${id}.`);
}

/** Settles a request with an owner's answer. The answer is stored as a ruling, which is never deleted. */
export function answerApproval(
  ctx: RuleContext,
  incident: ApprovalIncident,
  { by, verdict, reason, at }: Answer,
  cause: Cause,
): Ruling | Refusal {
  const { id, approval, parties } = incident;
  const refusal = refuseAnswer(ctx, incident, by);
  if (refusal) return refusal;
  // The deadline itself may be waiting for a platform to catch up.
  if (at > approval.expiresAt) return refuse("conflict", `Nothing has changed. ${id} expired before your answer.`);
  const text = `${id} is ${verdict}${reason ? `: ${reason}` : "."}`;
  const ruling = saveRuling(ctx, { by, text, incident: id, tasks: [], parties, readers: readersOf(ctx, id) }, cause);
  const answered = { ...incident, approval: { ...approval, answer: verdict, reason: reason || undefined } };
  const because = (quoted: string): string => (reason ? `: ${quoted}` : "");
  resolveIncident(
    ctx,
    answered,
    { how: `${verdict} by ${by}${because(quote(reason, 600))}`, by, ruling: ruling.id },
    cause,
  );
  const next = verdict === "approved" ? "Go ahead with exactly what you asked." : "Do not go ahead.";
  const news = `${id} is ${verdict} by the owner ${by}, in ruling ${ruling.id}${because(quoteWhole(reason))}. ${next}`;
  endWait(ctx, incident, news, ruling);
  return ruling;
}
