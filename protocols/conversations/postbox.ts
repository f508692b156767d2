import type { Desk } from "../desk.ts";
import { isInboxFull, queueMail } from "../limits/mail-queue.ts";
import type { Message } from "../messages/message.ts";
import { type Handle, member, REFEREE } from "../team.ts";
import { mailId } from "./mail.ts";

/** Puts a message in an inbox. For a member with no token, being in the room is delivery, and nothing is kept. */
export function deliver(desk: Desk, message: string, to: Handle, again = false): void {
  if (!member(desk.team, to)?.hasToken) return;
  if (isInboxFull(desk, to) && !desk.records.mail.open(mailId(to, message))) return queueMail(desk, message, to);
  // Fetching mail that has been read lets the put below open it again.
  if (again) desk.records.mail.get(mailId(to, message));
  desk.records.mail.put({ id: mailId(to, message), to, message, storedAt: desk.now });
  desk.mailed.add(to);
}

/** Writes to those of `to` that have an inbox, as the referee or, for a ruling, as the owner. Gives the message's id. */
export function write(
  desk: Desk,
  letter: Pick<Message, "to" | "about" | "text"> & { readonly owner?: Handle | undefined },
): string | undefined {
  const to = letter.to.filter((handle) => member(desk.team, handle)?.hasToken);
  if (to.length === 0) return undefined;
  const { id } = desk.records.messages.put({
    id: desk.records.nextId("M"),
    from: letter.owner ?? REFEREE,
    role: letter.owner ? "owner" : "referee",
    room: null,
    text: letter.text,
    at: desk.now,
    to,
    about: letter.about,
  });
  for (const handle of to) deliver(desk, id, handle);
  return id;
}
