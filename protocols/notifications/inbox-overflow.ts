import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { inboxEntryId } from "../records/inbox.ts";
import type { Message } from "../records/message.ts";

const FETCHED_TOGETHER = 500;

export function isInboxFull({ records, team }: RuleContext, handle: Handle): boolean {
  if (records.inboxOverflows.getOpen(handle)) return true;
  return records.inbox.count(handle) >= team.rules.unreadPerInbox;
}

/** Keeps a message in the store until its recipient's inbox has room. */
export function addToOverflow({ records, now }: RuleContext, message: string, to: Handle): void {
  const queue = records.inboxOverflows.getOpen(to) ?? { id: to, first: 1, next: 1 };
  records.overflowEntries.put({ id: `${to}/${queue.next}`, message, at: now });
  records.inboxOverflows.put({ ...queue, next: queue.next + 1 });
}

/** Moves waiting messages into the inbox, oldest first, for as long as there is room. */
export function refillInbox(ctx: RuleContext, to: Handle): Message[] {
  const { records, team, now } = ctx;
  const moved: Message[] = [];
  for (let queue = records.inboxOverflows.getOpen(to); queue; queue = records.inboxOverflows.getOpen(to)) {
    const { first, next } = queue;
    const length = Math.min(team.rules.unreadPerInbox - records.inbox.count(to), next - first, FETCHED_TOGETHER);
    if (length <= 0) break;
    // Retention may have deleted the oldest entries, or their messages.
    const entryIds = Array.from({ length }, (_, i) => `${to}/${first + i}`);
    const entries = records.overflowEntries.getAll(entryIds).filter((each) => each !== undefined);
    const messageIds = entries.map(({ message }) => message);
    const messages = records.messages.getAll(messageIds).filter((each) => each !== undefined);
    // An edited message may have been read before. Its closed inbox entry must be fetched before it is reopened.
    records.inbox.getAll(messages.map(({ id }) => inboxEntryId(to, id)));
    for (const { id } of messages) records.inbox.put({ id: inboxEntryId(to, id), to, message: id, storedAt: now });
    for (const { id } of entries) records.overflowEntries.remove(id);
    if (first + length < next) records.inboxOverflows.put({ ...queue, first: first + length });
    else records.inboxOverflows.remove(to);
    ctx.changedInboxes.add(to);
    moved.push(...messages);
  }
  return moved;
}
