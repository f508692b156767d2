import type { RuleContext } from "../context/rule-context.ts";
import { type Handle, memberOf, REFEREE } from "../core/team.ts";
import { inboxEntryId } from "../records/inbox.ts";
import type { Message } from "../records/message.ts";
import { addToOverflow, isInboxFull } from "./inbox-overflow.ts";

/** Puts a message in an inbox. A member with no token has no inbox, and reads the message in the room. */
export function addToInbox(ctx: RuleContext, message: string, to: Handle, again = false): void {
  if (!memberOf(ctx.team, to)?.hasToken) return;
  const id = inboxEntryId(to, message);
  if (isInboxFull(ctx, to) && !ctx.records.inbox.getOpen(id)) return addToOverflow(ctx, message, to);
  // An entry that has been read is closed. It must be fetched before the `put` below can reopen it.
  if (again) ctx.records.inbox.get(id);
  ctx.records.inbox.put({ id, to, message, storedAt: ctx.now, wakes: undefined });
  ctx.changedInboxes.add(to);
}

/** Writes to those of `to` that have an inbox, as the referee or, for a ruling, as the owner. Gives the message's id. */
export function writeToInboxes(
  ctx: RuleContext,
  draft: Pick<Message, "to" | "about" | "text" | "attachments" | "filesFrom" | "page"> & {
    readonly owner?: Handle | undefined;
  },
): string | undefined {
  const to = draft.to.filter((handle) => memberOf(ctx.team, handle)?.hasToken);
  if (to.length === 0) return undefined;
  const { owner, ...content } = draft;
  const id = ctx.records.nextId("M");
  const role = owner ? "owner" : "referee";
  ctx.records.messages.put({ id, from: owner ?? REFEREE, role, room: null, at: ctx.now, ...content, to });
  for (const handle of to) addToInbox(ctx, id, handle);
  return id;
}
