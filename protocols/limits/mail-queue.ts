import { mailId } from "../conversations/mail.ts";
import type { Desk } from "../desk.ts";
import type { Handle } from "../team.ts";

const FETCHED_TOGETHER = 500;

export function isInboxFull({ records, team }: Desk, handle: Handle): boolean {
  return records.mail.count(handle) >= team.rules.unreadPerInbox || records.mailQueues.open(handle) !== undefined;
}

/** Keeps a message in the store until its recipient's inbox has room. */
export function queueMail({ records, now }: Desk, message: string, to: Handle): void {
  const queue = records.mailQueues.open(to) ?? { id: to, first: 1, next: 1 };
  records.queuedMail.put({ id: `${to}/${queue.next}`, message, at: now });
  records.mailQueues.put({ ...queue, next: queue.next + 1 });
}

/** Moves queued mail into the inbox, oldest first, for as long as there is room. */
export function refillInbox(desk: Desk, to: Handle): void {
  const { records, team, now } = desk;
  for (let queue = records.mailQueues.open(to); queue; queue = records.mailQueues.open(to)) {
    const { first, next } = queue;
    const length = Math.min(team.rules.unreadPerInbox - records.mail.count(to), next - first, FETCHED_TOGETHER);
    if (length <= 0) return;
    // Retention may have taken the oldest entries, or their messages.
    const entries = records.queuedMail
      .getAll(Array.from({ length }, (_, i) => `${to}/${first + i}`))
      .filter((entry) => entry !== undefined);
    const messages = records.messages
      .getAll(entries.map(({ message }) => message))
      .filter((each) => each !== undefined);
    // An edited message may have been read before, and its mail must be fetched to be opened again.
    records.mail.getAll(messages.map(({ id }) => mailId(to, id)));
    for (const { id } of messages) records.mail.put({ id: mailId(to, id), to, message: id, storedAt: now });
    for (const { id } of entries) records.queuedMail.remove(id);
    if (first + length < next) records.mailQueues.put({ ...queue, first: first + length });
    else records.mailQueues.remove(to);
    desk.mailed.add(to);
  }
}
