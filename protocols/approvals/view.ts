import { z } from "zod";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { Infer } from "../ledger/schema-fields.ts";
import { VERDICTS, type Verdict } from "../records/approval.ts";
import type { ApprovalIncident } from "../records/incident.ts";
import { toIsoOrNull } from "../time/instant.ts";
import { mayReadIncident } from "../visibility/readers.ts";
import { REDACTED } from "../visibility/redaction.ts";

export const APPROVAL = z.object({
  id: z.string(),
  verdict: z.enum(VERDICTS).describe("Only `approved` is a yes."),
  by: z.string().nullable().describe("The owner who answered."),
  reason: z.string().nullable().describe("The owner's words, or why it expired."),
  agent: z.string(),
  text: z.string().describe("What was asked. The verdict covers these words alone."),
  ruling: z.string().nullable().describe("The id of the ruling that holds the answer."),
  expiresAt: z.iso.datetime().nullable().describe("Null until its page has left, and once it is settled."),
});
export type ApprovalView = Infer<typeof APPROVAL>;

export const verdictOf = ({ approval, resolved }: ApprovalIncident): Verdict =>
  resolved ? (approval.answer ?? "expired") : "pending";

/** Every member may check a verdict. The words of a private request are redacted. */
export function approvalViewFor(ctx: RuleContext, viewer: Handle, incident: ApprovalIncident): ApprovalView {
  const { id, approval, resolved } = incident;
  const shown = (words: string): string => (mayReadIncident(ctx, viewer, incident) ? words : REDACTED);
  const reason = approval.answer ? approval.reason : resolved?.how;
  return {
    id,
    verdict: verdictOf(incident),
    by: resolved?.by ?? null,
    reason: reason ? shown(reason) : null,
    agent: approval.agent,
    text: shown(approval.text),
    ruling: resolved?.ruling ?? null,
    expiresAt: approval.paged && !resolved ? toIsoOrNull(approval.expiresAt) : null,
  };
}
