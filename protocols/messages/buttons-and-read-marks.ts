import { executeCommandText } from "../commands/execute.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { ButtonPress, ReadMark } from "../core/chat-event.ts";
import { isRefusal } from "../core/refusal.ts";
import { toPlainText } from "../core/text.ts";
import { recordAlive } from "../presence/signs-of-life.ts";
import { postId } from "../records/message.ts";
import { sendersOf } from "./identity.ts";
import { markRead } from "./read-receipts.ts";

export const pressId = (platform: string, { id }: ButtonPress): string => `press ${platform} ${id}`;

/** Carries out a button's command, once, and gives the answer for its presser. */
export function receivePress(ctx: RuleContext, platform: string, event: ButtonPress): string {
  const [by] = sendersOf(ctx.team, platform, event.sender);
  if (by?.role !== "owner") return "Only an owner can do that.";
  const id = pressId(platform, event);
  const earlier = ctx.records.idempotency.get(id);
  if (earlier) return earlier.receipt?.notes[0] ?? "";
  const result = executeCommandText(ctx, by.handle, event.command, true);
  const words = isRefusal(result) ? result.message : toPlainText(result.text);
  ctx.records.idempotency.put({ id, at: ctx.now, receipt: { id, to: [], about: [], notes: [words] } });
  return words;
}

/** A platform's own read mark, as a read receipt. */
export function receiveReadMark(ctx: RuleContext, platform: string, { ref, at }: ReadMark): void {
  const { records, team } = ctx;
  const id = records.platformPosts.get(postId(platform, ref))?.message;
  const message = id === undefined ? undefined : records.messages.get(id);
  // A message that was written there is for those whom it names, though others in its thread get it too.
  const named = message?.chat?.platform === platform ? message.addressed : undefined;
  const there = (named ?? message?.to)?.filter((handle) => team.agents.get(handle)?.accounts[platform] !== undefined);
  // The mark does not say who made it, so it counts only where just one recipient could have.
  const [reader] = there?.length === 1 ? there : [];
  if (!message || !reader || message.readBy?.[reader] !== undefined) return;
  records.messages.put({ ...message, readBy: { ...message.readBy, [reader]: Math.min(at, ctx.now) } });
  if (isRefusal(markRead(ctx, reader, [message.id]))) recordAlive(ctx, reader, Math.min(at, ctx.now));
}
