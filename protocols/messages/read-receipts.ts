import { quote } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind, kindOfId } from "../core/ids.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { refillInbox } from "../notifications/inbox-overflow.ts";
import { recordAlive } from "../presence/signs-of-life.ts";
import { type InboxEntry, inboxEntryId } from "../records/inbox.ts";
import type { Message } from "../records/message.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import { startClocksOnRefill, startClocksOnWake } from "../tasks/inbox-delivery.ts";
import type { Instant } from "../time/instant.ts";

/** A page of unread mail, oldest first, and how many unread lie beyond it. It marks nothing. */
export function listUnread(
  { records }: RuleContext,
  handle: Handle,
  page: { readonly limit: number; readonly after?: string | undefined },
): { messages: Message[]; remaining: number } {
  const after = page.after && inboxEntryId(handle, page.after);
  const entries = records.inbox.list(handle, page.limit, after);
  const messages = records.messages.getAll(entries.map(({ message }) => message)).filter((each) => each !== undefined);
  const last = entries.at(-1)?.id ?? after;
  return { messages, remaining: last ? records.inbox.countAfter(handle, last) : records.inbox.count(handle) };
}

/** The tasks that a message handed to this reader, and that have since closed or gone to somebody else. */
export function supersededTasks({ records }: RuleContext, reader: Handle, message: Message): string[] | undefined {
  const { id, applied } = message;
  const ids = applied?.flatMap(({ type, made }) => {
    if (type !== "handoff" || made === undefined) return [];
    const task = records.tasks.getOpen(made);
    if (!task) return [made];
    const holders = addresseesOf(task);
    const wasAsked = task.asked === "" || task.asked?.split(" ").includes(reader);
    return (wasAsked || task.message !== id) && holders.length > 0 && !holders.includes(reader) ? [made] : [];
  });
  return ids?.length ? ids : undefined;
}

function wokenAt({ records }: RuleContext, entry: InboxEntry): Instant | undefined {
  if (entry.readAt !== undefined) return entry.rungAt;
  const heardAt = records.wakeStates.getOpen(entry.to)?.heardAt;
  return heardAt !== undefined && heardAt >= entry.storedAt ? heardAt : undefined;
}

/** The inbox entries of these messages, read or not, whose ids are in upper case. It refuses one that was never there. */
export function findInboxEntries(ctx: RuleContext, handle: Handle, ids: readonly string[]): InboxEntry[] | Refusal {
  const all = ctx.records.inbox.getAll(ids.map((id) => inboxEntryId(handle, kindOfId(id) === "message" ? id : "M0")));
  const missing = ids.find((_, i) => !all[i]);
  if (missing === undefined) return all as InboxEntry[];
  return refuse("not-found", `${quote(missing, 40)} is not in your inbox, so nothing was marked as read.`);
}

/** The recipient's read receipts: all of them, or none where an id was never in its inbox. */
export function markRead(ctx: RuleContext, handle: Handle, ids: readonly string[]): { read: string[] } | Refusal {
  const read = [...new Set(ids.map((id) => id.toUpperCase()))];
  const entries = findInboxEntries(ctx, handle, read);
  if (isRefusal(entries)) return entries;
  for (const entry of entries) {
    if (entry.readAt === undefined) ctx.records.inbox.put({ ...entry, rungAt: wokenAt(ctx, entry), readAt: ctx.now });
  }
  startClocksOnRefill(ctx, handle, refillInbox(ctx, handle));
  startClocksOnWake(ctx, handle);
  recordAlive(ctx, handle, ctx.now);
  return { read };
}

export interface RecipientStatus {
  readonly handle: Handle;
  /** `in-room` is a member with no inbox, for which being in the room counts as delivery. */
  readonly state: "in-room" | "stored" | "rung" | "read";
  readonly storedAt?: Instant | undefined;
  readonly rungAt?: Instant | undefined;
  readonly readAt?: Instant | undefined;
  readonly seenAt?: Instant | undefined;
}

/** How far a message has got with each recipient. Whether it was accepted, and done, its tasks tell. */
export function deliveryOf(
  ctx: RuleContext,
  id: string,
): { message: Message; recipients: RecipientStatus[]; tasks: Task[] } | undefined {
  const { records } = ctx;
  const message = kindOfId(id) === "message" ? records.messages.get(id) : undefined;
  if (!message) return undefined;
  const all = records.inbox.getAll(message.to.map((handle) => inboxEntryId(handle, id)));
  const recipients = message.to.map((handle, i): RecipientStatus => {
    const entry = all[i];
    const { seenAt } = ctx.presenceOf(handle);
    const marked = message.readBy?.[handle];
    if (!entry) return { handle, state: marked === undefined ? "in-room" : "read", readAt: marked, seenAt };
    const { storedAt, readAt = marked } = entry;
    const rungAt = wokenAt(ctx, entry);
    const state = readAt !== undefined ? "read" : rungAt !== undefined ? "rung" : "stored";
    return { handle, state, storedAt, rungAt, readAt, seenAt };
  });
  const tasks = records.tasks.getAll(idsOfKind(message.about, "task")).filter((task) => task !== undefined);
  return { message, recipients, tasks };
}
