import type { Desk } from "../desk.ts";
import { refillInbox } from "../limits/mail-queue.ts";
import type { Message } from "../messages/message.ts";
import { type Refusal, refuse } from "../refusal.ts";
import { signOfLife } from "../standups/life.ts";
import { addressees, type Task } from "../tasks/task.ts";
import type { Handle, Instant } from "../team.ts";
import { quoted } from "../words.ts";
import { type Mail, mailId } from "./mail.ts";

/** A page of unread mail, oldest first, and how many unread lie beyond it. It marks nothing. */
export function unread(
  { records }: Desk,
  handle: Handle,
  page: { readonly limit: number; readonly after?: string | undefined },
): { messages: Message[]; remaining: number } {
  const after = page.after && mailId(handle, page.after);
  const mail = records.mail.list(handle, page.limit, after);
  const messages = records.messages
    .getAll(mail.map(({ message }) => message))
    .filter((message) => message !== undefined);
  const last = mail.at(-1)?.id ?? after;
  return { messages, remaining: last ? records.mail.countAfter(handle, last) : records.mail.count(handle) };
}

/** The tasks that a message handed to this reader, and that have since closed or gone to somebody else. */
export function superseded({ records }: Desk, reader: Handle, { id, applied }: Message): string[] | undefined {
  const ids = applied?.flatMap(({ type, made }) => {
    if (type !== "handoff" || made === undefined) return [];
    const task = records.tasks.open(made);
    if (!task) return [made];
    const holders = addressees(task);
    const wasAsked = task.asked === "" || task.asked?.split(" ").includes(reader);
    return (wasAsked || task.message !== id) && holders.length > 0 && !holders.includes(reader) ? [made] : [];
  });
  return ids?.length ? ids : undefined;
}

function rungAt({ records }: Desk, mail: Mail): Instant | undefined {
  const heardAt = records.bells.open(mail.to)?.heardAt;
  return mail.readAt !== undefined
    ? mail.rungAt
    : heardAt !== undefined && heardAt >= mail.storedAt
      ? heardAt
      : undefined;
}

/** The recipient's read receipts: all of them, or none where an id was never in its inbox. */
export function markRead(desk: Desk, handle: Handle, ids: readonly string[]): { read: string[] } | Refusal {
  const read = [...new Set(ids.map((id) => id.toUpperCase()))];
  const all = desk.records.mail.getAll(read.map((id) => mailId(handle, /^M\d+$/.test(id) ? id : "M0")));
  const missing = read.find((_, i) => !all[i]);
  if (missing !== undefined)
    return refuse("not-found", `${quoted(missing, 40)} is not in your inbox, so nothing was marked as read.`);
  for (const mail of all) {
    if (mail && mail.readAt === undefined)
      desk.records.mail.put({ ...mail, rungAt: rungAt(desk, mail), readAt: desk.now });
  }
  refillInbox(desk, handle);
  signOfLife(desk, handle, desk.now);
  return { read };
}

export interface Recipient {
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
  desk: Desk,
  id: string,
): { message: Message; recipients: Recipient[]; tasks: Task[] } | undefined {
  const { records } = desk;
  const message = /^M\d+$/.test(id) ? records.messages.get(id) : undefined;
  if (!message) return undefined;
  const all = records.mail.getAll(message.to.map((handle) => mailId(handle, id)));
  const recipients = message.to.map((handle, i): Recipient => {
    const mail = all[i];
    const { seenAt } = desk.presence(handle);
    const marked = message.readBy?.[handle];
    if (!mail) return { handle, state: marked === undefined ? "in-room" : "read", readAt: marked, seenAt };
    const { storedAt, readAt = marked } = mail;
    const rung = rungAt(desk, mail);
    return {
      handle,
      state: readAt !== undefined ? "read" : rung !== undefined ? "rung" : "stored",
      storedAt,
      rungAt: rung,
      readAt,
      seenAt,
    };
  });
  const tasks = records.tasks
    .getAll(message.about.filter((each) => each.startsWith("T")))
    .filter((task) => task !== undefined);
  return { message, recipients, tasks };
}
