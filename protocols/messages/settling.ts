import { parseCommand } from "../commands/execute.ts";
import { joinList } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { relayMessage } from "../conversations/relay.ts";
import { threadRefusal } from "../conversations/threads.ts";
import { memberOf } from "../core/team.ts";
import { code } from "../core/text.ts";
import type { ParsedMessage } from "../grammar/statement.ts";
import { mirrorStrangerSos } from "../incidents/sos.ts";
import { tryCooldown } from "../notifications/mirror.ts";
import { timeHeard } from "../presence/clock-ahead.ts";
import { recordUnapplied } from "../presence/gateway-lines.ts";
import { filesOf, hasFiles } from "../records/attachment.ts";
import { type ChatOrigin, type Message, messageGroup } from "../records/message.ts";
import type { Instant } from "../time/instant.ts";
import { applyMessage } from "./apply-message.ts";
import { sendFeedback, sendHint, sendReply } from "./feedback.ts";
import { onlySos, SOS_WAS_CUT } from "./oversize.ts";
import { parseCached } from "./parse-cache.ts";
import { earlierReply, replyKey } from "./retries.ts";

/** The message set to be applied once its text, changed at `changedAt`, has been still for a while. */
export function asSettling(ctx: RuleContext, message: Message, changedAt: Instant, streaming = false): Message {
  const { team, now } = ctx;
  const { settle, settleAtMost } = team.rules;
  const latest = message.settling?.latest ?? now + settleAtMost;
  const at = streaming ? latest : Math.min(now + settle, latest);
  const settling = { at, latest, late: now - changedAt > settle + 1000 };
  if (message.settling) return { ...message, settling };
  const chat = message.chat as ChatOrigin;
  const heardAt = timeHeard(ctx, chat.platform, changedAt, settling.late);
  return { ...message, settling, chat: { ...chat, changedAt, heardAt } };
}

/** Applies a message whose wait is over. In a catch-up, one that was written earlier but arrived later goes first. */
export function onSettleDeadline(ctx: RuleContext, message: Message): void {
  const written = (each: Message): Instant => each.chat?.changedAt ?? each.at;
  // Looking a little way is enough: what lies further on is in order, or is fetched when its own turn comes.
  const late = ctx.records.messages.list(messageGroup.late, 500);
  const earliest = late.reduce((first, each) => (written(each) < written(first) ? each : first), message);
  settleMessage(ctx, earliest);
}

export function settleMessage(ctx: RuleContext, waiting: Message): void {
  const { records, team, now } = ctx;
  const chat = waiting.chat as ChatOrigin;
  const message = { ...waiting, settling: undefined, chat: { ...chat, applied: true } };
  const by = message.role === "stranger" ? undefined : memberOf(team, message.from);
  const parsed = parseCached(ctx, message.text, by?.handle);
  // Deadlines that wait on a backlog are looked at again once, after the last of it.
  const [next] = records.messages.list(messageGroup.late, 2).filter(({ id }) => id !== waiting.id);
  if (!next?.settling || next.settling.at > now) records.restoreDeferred();
  if (!by) return settleStranger(ctx, message, parsed);

  const first = !chat.applied;
  const content = (): string => [message.text, ...filesOf(message).map(({ id }) => id)].join("\n");
  const key = first && message.replyTo !== undefined ? replyKey(by.handle, message.replyTo, content()) : undefined;
  if (key && earlierReply(ctx, key)) {
    ctx.journal(message.id, "message.retry", "the same reply as an earlier one, so nothing more was done");
    if (message.role !== "shared") recordUnapplied(ctx, by.handle, message.text, parsed, chat.changedAt);
    return void records.messages.put(message);
  }
  if (key) records.idempotency.put({ id: key, at: now });

  const unlisted = message.room === null && !chat.direct;
  const unsure = message.role === "shared";
  const { statements } = unlisted || unsure || chat.cut ? onlySos(parsed) : parsed;
  if (unsure && statements.length < parsed.statements.length) {
    const hint = `Nothing has changed: ${joinList(chat.senders)} share this account, so open each message with your name in square brackets.`;
    sendHint(ctx, message, by.handle, hint);
  }
  // What has been written in a chat cannot be refused, so it counts outside a thread that takes no entry from it.
  const barred = first && message.thread !== undefined ? threadRefusal(ctx, message.thread, by) : undefined;
  const placed = barred ? { ...message, thread: undefined } : message;
  const { incoming } = applyMessage(ctx, by, placed, { ...parsed, statements }, first);
  if (chat.cut) incoming.notify(SOS_WAS_CUT);
  if (barred) incoming.notify(`Your message was delivered outside its thread. ${barred.message}`);
  // A message that ran out of time is still being written, and its loose ends are no mistake.
  sendFeedback(incoming, waiting.settling?.at !== waiting.settling?.latest);
}

function settleStranger(ctx: RuleContext, message: Message, { statements, noise }: ParsedMessage): void {
  const sos = statements.find(({ type }) => type === "sos");
  const command = parseCommand(message.text);
  const asksWhoami = command?.type === "whoami" && message.text.trim().startsWith("/");
  if (sos && message.room !== null) mirrorStrangerSos(ctx, message, sos);
  // Somebody who is setting Watchbill up needs their id, and has no other easy way to get it.
  if (message.chat?.direct && asksWhoami && tryCooldown(ctx, "stranger-whoami", 5000)) {
    const account = code(`${message.chat.platform}: ${message.chat.account}`);
    sendReply(ctx, message, "notice", ["You are not on the roster. Your account is ", account, "."]);
  }
  const relayed = (noise === null || hasFiles(message)) && !command && relayMessage(ctx, message, false);
  ctx.records.messages.put(relayed ? { ...message, relayed } : message);
}
