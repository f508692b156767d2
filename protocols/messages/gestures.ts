import type { ButtonPress, ReadMark } from "../chat-event.ts";
import { carryOut } from "../commands/commands.ts";
import { markRead } from "../conversations/inbox.ts";
import type { Desk } from "../desk.ts";
import { isRefusal } from "../refusal.ts";
import { mask } from "../secrets.ts";
import { signOfLife } from "../standups/life.ts";
import { plain } from "../text.ts";
import { sendersOf } from "./identity.ts";
import { postId } from "./message.ts";

export const pressId = (platform: string, { id }: ButtonPress): string => `press ${platform} ${id}`;

/** Carries out a button's command, once, and gives the answer for its presser. */
export function press(desk: Desk, platform: string, event: ButtonPress): string {
  const [by] = sendersOf(desk.team, platform, event.sender);
  if (by?.role !== "owner") return "Only an owner can do that.";
  const id = pressId(platform, event);
  const earlier = desk.records.once.get(id);
  if (earlier) return earlier.receipt?.notes[0] ?? "";
  const order = { desk, by: by.handle, implied: [], cause: { by: by.handle }, pressed: true };
  const result = carryOut(order, mask(event.command, desk.team.secrets));
  const words = isRefusal(result) ? result.message : plain(result.text);
  desk.records.once.put({ id, at: desk.now, receipt: { id, to: [], about: [], notes: [words] } });
  return words;
}

/** A platform's own read mark, as a read receipt. */
export function readMark(desk: Desk, platform: string, { ref, at }: ReadMark): void {
  const { records, team } = desk;
  const id = records.posts.get(postId(platform, ref))?.message;
  const message = id === undefined ? undefined : records.messages.get(id);
  // A message that was written there is for those whom it names, though others in its thread get it too.
  const named = message?.chat?.platform === platform ? message.addressed : undefined;
  const there = (named ?? message?.to)?.filter((handle) => team.agents.get(handle)?.accounts[platform] !== undefined);
  // The mark does not say who made it, so it counts only where just one recipient could have.
  const [reader] = there?.length === 1 ? there : [];
  if (!message || !reader || message.readBy?.[reader] !== undefined) return;
  records.messages.put({ ...message, readBy: { ...message.readBy, [reader]: Math.min(at, desk.now) } });
  if (isRefusal(markRead(desk, reader, [message.id]))) signOfLife(desk, reader, Math.min(at, desk.now));
}
