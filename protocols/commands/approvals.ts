import { hasCondition } from "../approvals/reply-words.ts";
import { answerApproval, refuseAnswer } from "../approvals/verdict.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { isApproval } from "../records/incident.ts";
import { rulingWarning } from "../visibility/ruling-warning.ts";
import { splitId } from "./arguments.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";
import { findNamedIncident } from "./incidents.ts";
import { askWhichIncident } from "./which-one.ts";

/** Agent runtimes have an `/approve` of their own, which takes a hexadecimal id or a word such as `allow-once`. */
const FOR_ANOTHER_BOT = /^(?:\w+:)?(?=[a-f-]*\d)[\da-f-]{6,}(?:\s|$)|\ballow-(?:once|always)\b/i;
const SEVERAL = /^(?:all(?: of them| requests)?|them all|everything|both|always|session)\W*$/i;

export function parseVerdict<Type extends "approve" | "deny">(text: string, type: Type): CommandOf<Type> | undefined {
  const { id, words } = splitId(text, "I");
  return id === undefined && FOR_ANOTHER_BOT.test(text) ? undefined : { type, id, reason: words };
}

export function verdictCommand(context: CommandContext, command: CommandOf<"approve" | "deny">): CommandResult {
  const { ctx, by, writtenAt = ctx.now } = context;
  const { type, reason } = command;
  const askWhich = (): Refusal =>
    askWhichIncident(context, `/${type} <id>`, (each) => isApproval(each) && !refuseAnswer(ctx, each, by));
  if (command.id === undefined && SEVERAL.test(reason))
    return refuse("invalid", `Nothing has changed. Answer one request at a time. ${askWhich().message}`);
  const incident = findNamedIncident(context, command.id, askWhich);
  if (isRefusal(incident)) return incident;
  const { id } = incident;
  if (!isApproval(incident)) {
    const advice = incident.resolved ? "It is already resolved." : `To end it, send /resolve ${id} your ruling.`;
    return refuse("invalid", `${id} is not a request for approval. ${advice}`);
  }
  const refusal = refuseAnswer(ctx, incident, by);
  if (refusal) return refusal;
  if (/^(?:and |-)?I\d+(?:$|,| I\d)/i.test(reason))
    return refuse("invalid", "Nothing has changed. Answer one request at a time.");
  if (type === "approve" && hasCondition(reason)) {
    const why = `${id} is not approved: an approval has no conditions. Send /approve ${id} alone, or /deny ${id} with what you would allow.`;
    return refuse("invalid", why);
  }
  const verdict = type === "approve" ? "approved" : "denied";
  const ruling = answerApproval(ctx, incident, { by, verdict, reason, at: writtenAt }, context.cause);
  if (isRefusal(ruling)) return ruling;
  const warning = rulingWarning(ctx, incident);
  return {
    text: [`${id} is ${verdict}, in ruling ${ruling.id}.`, warning ? ` ${warning}` : ""],
    changed: [id, ruling.id],
    mustBeRead: warning !== undefined,
  };
}
