import { voidEditedRequests } from "../approvals/request.ts";
import {
  answerMistypedCommand,
  applyPageReply,
  executeChatCommand,
  isOnlyForUs,
  isPageReply,
} from "../commands/chat-commands.ts";
import { parseCommand } from "../commands/execute.ts";
import { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { detectLoops } from "../conversations/loops.ts";
import { relayMessage } from "../conversations/relay.ts";
import { addToThread } from "../conversations/threads.ts";
import type { Refusal } from "../core/refusal.ts";
import { type Handle, type Member, memberOf } from "../core/team.ts";
import type { ParsedMessage, Statement } from "../grammar/statement.ts";
import { hasSos } from "../incidents/sos.ts";
import { admitStatements } from "../limits/admission.ts";
import { classifyAuthor } from "../presence/gateway-lines.ts";
import type { Message } from "../records/message.ts";
import { forwardAnswer } from "../rulings/owner-questions.ts";
import { recordProgress } from "../task-statements/progress.ts";
import { keepHandoffFiles } from "../tasks/handoff-files.ts";
import { audienceOf, explicitRecipients, limitToAudience, warnIfShownInRoom } from "../visibility/private-messages.ts";
import { restrictRecords, takeCheckpoint } from "../visibility/restrict-records.ts";
import { applyStatements } from "./apply-statements.ts";
import { deliverOwnersFiles } from "./attachments.ts";
import { applyFollowUp } from "./follow-up.ts";
import { recordHandoffsHeard } from "./handoff-wakes.ts";
import { withoutRaisedAlarm } from "./raised-alarms.ts";
import { addToInboxes, wakeRecipients } from "./recipients.ts";
import { acceptResend, findOriginal, rememberStated } from "./resent-messages.ts";

/** Whether a statement asks nothing of those whom it only mentions. */
function isQuiet({ type, fields }: Statement): boolean {
  if (type === "handoff") return fields.priority === "P4" || fields.priority === "P5";
  return type === "report" || type === "standup" || type === "away";
}

/** Whom the message names: beside its text, in it, or by replying to them. */
function namedBy({ ctx, by, message, parsed, replied }: MessageContext): Handle[] {
  const author = replied?.role === "agent" || replied?.role === "owner" ? [replied.from] : [];
  const next = message.next === undefined ? [] : [message.next];
  const named = new Set([...(message.addressed ?? []), ...next, ...parsed.mentions, ...author]);
  return [...named].filter((handle) => handle !== by.handle && memberOf(ctx.team, handle));
}

/**
 * Applies a member's message, or a new version of one, and stores it: its statements, then its delivery to inboxes,
 * wakes and the room's other platforms. The caller answers the sender.
 */
export function applyMessage(
  ctx: RuleContext,
  by: Member,
  message: Message,
  original: ParsedMessage,
  first: boolean,
): { incoming: MessageContext; stored: Message; refusal?: Refusal } {
  const parsed = withoutRaisedAlarm(ctx, message, classifyAuthor(ctx, message, original));
  const incoming = new MessageContext(ctx, by, message, parsed);
  const { noise, statements } = parsed;

  voidEditedRequests(incoming);
  const sos = hasSos(parsed);
  const command = sos && by.role !== "owner" ? undefined : parseCommand(message.text, isOnlyForUs(incoming));
  if (!command && !sos && answerMistypedCommand(incoming))
    return { incoming, stored: ctx.records.messages.put(message) };
  if (command || isPageReply(incoming)) {
    // A command takes effect only once. If it was refused, an edit can correct it.
    const obeyed =
      message.obeyed ||
      (command ? executeChatCommand(incoming, command) : applyPageReply(incoming, original.noise)) ||
      undefined;
    const to = deliverOwnersFiles(incoming, command);
    const about = [...message.about, ...incoming.about];
    return { incoming, stored: ctx.records.messages.put({ ...message, obeyed, to, about }) };
  }

  const before = takeCheckpoint(ctx);
  const resent = statements.length > 0 ? findOriginal(incoming) : undefined;
  const fresh = resent ? acceptResend(incoming, resent) : statements;
  const applied = statements.length > 0 ? applyStatements(incoming, admitStatements(incoming, fresh)) : message.applied;
  // A message that a limit refuses whole reaches nobody. One that is already in a chat is kept, so that an edit can mend it.
  if (incoming.overLimit && !incoming.reaction) {
    const stored = message.chat ? ctx.records.messages.put({ ...message, applied }) : message;
    return { incoming, stored, refusal: incoming.overLimit };
  }
  const audience = audienceOf(incoming);
  const named = namedBy(incoming).filter((handle) => audience?.includes(handle) ?? true);
  if (first && message.thread !== undefined) addToThread(incoming, message.thread, explicitRecipients(incoming));
  // A streamed message often starts as a placeholder, so its first real words count as its arrival.
  const wasNoise = message.noise !== undefined;
  applyFollowUp(incoming, named, first || wasNoise);
  if (!resent) rememberStated(incoming);
  if (first || wasNoise) forwardAnswer(incoming, named);
  const loop = detectLoops(incoming, named, first || (wasNoise && message.noise !== "ack" && noise !== message.noise));

  const quiet = noise !== null || (statements.length > 0 && statements.every(isQuiet));
  const everyone = parsed.everyone && !statements.some(({ type }) => type === "handoff");
  for (const handle of everyone ? [...named, ...ctx.team.agents.keys()] : named) {
    if (incoming.recipients.has(handle)) continue;
    // An edit wakes only those whom it newly names, or to whom it changed something.
    const alreadyTold = !wasNoise && !message.chat?.newFiles && message.to.includes(handle);
    incoming.addRecipient(handle, quiet || alreadyTold ? "none" : sos ? "urgent" : "normal");
  }
  restrictRecords(incoming, before, audience);
  // This comes after `restrictRecords`, since progress copies no words into a task.
  recordProgress(incoming);
  keepHandoffFiles(incoming);
  limitToAudience(incoming, audience, first);
  recordHandoffsHeard(incoming);
  const { to, about } = addToInboxes(incoming);
  const delivered: Message = { ...message, to, about, applied, noise: noise ?? undefined };
  const relayed = noise === null && !loop.all && relayMessage(ctx, delivered, sos);
  wakeRecipients(incoming, about, loop.stopped, !first);
  if (relayed) warnIfShownInRoom(incoming, delivered);
  return { incoming, stored: ctx.records.messages.put(relayed ? { ...delivered, relayed } : delivered) };
}
