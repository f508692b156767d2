import { parseYesOrNo } from "../approvals/reply-words.ts";
import { refuseAnswer } from "../approvals/verdict.ts";
import { joinList } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { isRefusal } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { isHoldingLine } from "../grammar/noise.ts";
import type { Noise } from "../grammar/statement.ts";
import { type ApprovalIncident, isApproval } from "../records/incident.ts";
import type { Message } from "../records/message.ts";
import { isQuestion } from "../rulings/owner-questions.ts";
import { isPrivate } from "../visibility/readers.ts";
import { splitId } from "./arguments.ts";
import type { Command } from "./command.ts";
import { adviseOnMistyped, executeCommand } from "./execute.ts";

const SAYS_ACK = /^\s*ack(?:nowledged?)?\W*$/i;

/** Executes a command that came as a message, and answers its sender. Returns whether the command took effect. */
export function executeChatCommand(incoming: MessageContext, command: Command): boolean {
  const { ctx, by, cause, message } = incoming;
  const directOn = message.chat?.direct ? message.chat.platform : undefined;
  const context = { ctx, by: by.handle, implied: incoming.repliedAbout, cause, directOn, writtenAt: incoming.at };
  const { chat, room } = message;
  const source = chat && { chat: { platform: chat.platform, ref: chat.ref, thread: chat.thread }, room };
  const result = executeCommand({ ...context, source, room, isPrivate: isPrivate(message) }, command);
  if (isRefusal(result)) {
    incoming.notify(result.message);
    incoming.commandFailed = true;
    return false;
  }
  if (result.changed) incoming.understood(undefined, "done");
  for (const id of result.changed ?? []) incoming.about.add(id);
  if (!result.changed || result.mustBeRead || !message.chat)
    incoming.notify(result.text, ...(command.type === "ask" ? (result.changed ?? []) : []));
  return result.changed !== undefined;
}

/** Whether no other bot can be meant: the message is direct, or replies to a page. */
export const isOnlyForUs = ({ message: { chat }, replied }: MessageContext): boolean =>
  chat?.direct === true || chat?.answers?.page === true || replied?.page !== undefined;

/** Tells an owner who has mistyped a command the nearest one. Returns whether the message was such a mistake. */
export function answerMistypedCommand(incoming: MessageContext): boolean {
  const { by, message } = incoming;
  const advice = by.role === "owner" ? adviseOnMistyped(message.text, isOnlyForUs(incoming)) : undefined;
  if (advice === undefined) return false;
  incoming.notify(advice);
  incoming.commandFailed = true;
  return true;
}

/** Whether a message in an owner's inbox is a page, or the referee's other words about a request or a question. */
export function repliesToPage(ctx: RuleContext, by: Handle, replied: Message | undefined): boolean {
  if (replied?.role !== "referee" || !ctx.team.owners.has(by)) return false;
  if (replied.page !== undefined) return true;
  const incidents = ctx.records.incidents.getAll(idsOfKind(replied.about, "incident"));
  return replied.to.includes(by) && incidents.some((each) => each?.approval ?? each?.questions);
}

/**
 * Whether an owner replies to a page. The referee's other words count as one where only owners read them: in a direct
 * message about a request or a question, and in the mirror about a waiting request.
 */
export function isPageReply({ ctx, by, message: { chat, room }, replied }: MessageContext): boolean {
  if (!chat) return repliesToPage(ctx, by.handle, replied);
  if (by.role !== "owner" || !chat.answers) return false;
  if (chat.answers.page) return true;
  const incidents = ctx.records.incidents.getAll(idsOfKind(chat.answers.about, "incident"));
  if (chat.direct) return incidents.some((each) => each?.approval ?? each?.questions);
  return Boolean(ctx.team.rooms.get(room ?? "")?.mirror) && incidents.some((each) => each?.approval && !each.resolved);
}

function applyApprovalReply(incoming: MessageContext, incident: ApprovalIncident, words: string): boolean {
  const { id } = incident;
  const answer = parseYesOrNo(words);
  if (answer) return executeChatCommand(incoming, { ...answer, id });
  const refusal = refuseAnswer(incoming.ctx, incident, incoming.by.handle);
  const why = `That is not an approval, so ${id} is still waiting. Reply with just yes, or with no and your reason.`;
  incoming.notify(refusal?.message ?? why, id);
  return false;
}

/**
 * An owner's reply to a page is its ruling. "ok" or "hold on" only acknowledges, a question goes to the agents, and a
 * request for approval takes only a yes or a no. `noise` is that of the words alone, since a file is no ruling. Returns
 * whether the reply took effect.
 */
export function applyPageReply(incoming: MessageContext, noise: Noise | null): boolean {
  const { ctx, message } = incoming;
  const { incidents } = ctx.records;
  const text = message.text.trim();
  const paged = idsOfKind(incoming.repliedAbout, "incident");
  const [only] = paged.length === 1 ? incidents.getAll(paged) : [];
  const named = idsIn(text, "I").filter((id) => paged.includes(id));
  if ((noise === "ack" || noise === "silence" || SAYS_ACK.test(text) || isHoldingLine(text)) && !isApproval(only))
    return executeChatCommand(incoming, { type: "ack", incidents: named.length > 0 ? named : undefined });
  const open = paged.filter((id) => incidents.getOpen(id));
  const meant = named.length > 0 ? named : open.length > 0 ? open : paged.slice(0, 1);
  const [id] = meant;
  if (meant.length > 1) {
    const verb = isQuestion(text) ? "ask about" : "rule on";
    incoming.notify(
      `That page is about ${joinList(meant.slice(0, 5))}. Reply again, and name the one that you ${verb}.`,
    );
    return false;
  }
  // A leading id is left out only if it says which incident is meant. "I7 caused it" and "I1's disk" stay whole.
  const start = splitId(text, "I");
  const isLabel = start.id === id && /^I\d+(?:[\s:,]|\.?$)/i.test(text);
  const words = isLabel ? start.words : text;
  if (isQuestion(words)) return executeChatCommand(incoming, { type: "ask", id, question: words });
  const incident = id === undefined ? undefined : incidents.get(id);
  // On a page about several incidents, a yes must name its request.
  if (isApproval(incident) && (only || isLabel)) return applyApprovalReply(incoming, incident, words);
  return executeChatCommand(incoming, { type: "resolve", id, ruling: words });
}
