import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { MAX_MESSAGE_BYTES } from "../core/rule-defaults.ts";
import type { Handle } from "../core/team.ts";
import { isReminderNeeded } from "../delivery/reminders.ts";
import { compareIds } from "../ledger/id-list.ts";
import { isInboxFull } from "../notifications/inbox-overflow.ts";
import { type InboxEntry, inboxGroup } from "../records/inbox.ts";
import type { Message } from "../records/message.ts";
import type { ReplyPlace } from "../records/runner.ts";

const MOST_WEIGHED = 200;
const MOST_IN_A_TURN = 50;

export interface Unread {
  readonly entry: InboxEntry;
  readonly message: Message;
  /** Undefined for a notice that any reply may follow. */
  readonly place: ReplyPlace | undefined;
}

export const isPrivatePlace = ({ thread, direct }: ReplyPlace): boolean => (thread ?? direct) !== undefined;

/** A notice about private work belongs where that work was handed over. */
function placeOf(ctx: RuleContext, message: Message): ReplyPlace | undefined {
  const { tasks, messages } = ctx.records;
  const { id, room, thread, role, chat, about } = message;
  if (thread !== undefined) return { thread };
  if (room !== null) return { room };
  if (chat || role === "agent") return { direct: id };
  const hidden = tasks.getAll(idsOfKind(about, "task")).find((task) => task?.readers !== undefined);
  if (!hidden) return undefined;
  const origin = hidden.message === undefined ? undefined : messages.get(hidden.message);
  return origin?.thread === undefined ? { direct: origin?.id ?? id } : { thread: origin.thread };
}

const unreadIn = (ctx: RuleContext, group: string): Unread[] =>
  asUnread(ctx, ctx.records.inbox.list(group, MOST_WEIGHED));

/** The owners' messages that need a turn. The newest are searched, since a backlog must not hide them. */
export function listFromOwners(ctx: RuleContext, handle: Handle): Unread[] {
  return asUnread(ctx, ctx.records.inbox.listNewest(inboxGroup.waking(handle), MOST_WEIGHED))
    .filter(({ message }) => message.role === "owner")
    .sort((a, b) => compareIds(a.message.id, b.message.id));
}

function asUnread(ctx: RuleContext, entries: readonly InboxEntry[]): Unread[] {
  const messages = ctx.records.messages.getAll(entries.map(({ message }) => message));
  return entries.flatMap((entry, i) => {
    const message = messages[i];
    return message ? { entry, message, place: placeOf(ctx, message) } : [];
  });
}

/**
 * The unread messages that need a turn, the urgent first. It closes the reminders that need none: the runner gives the
 * standups and answers the pings, and a task may have been answered since.
 */
export function listWaking(ctx: RuleContext, handle: Handle): Unread[] {
  const { records, now } = ctx;
  // A full inbox must be emptied, since the next message that needs a turn would find no room.
  const rest = isInboxFull(ctx, handle) ? handle : inboxGroup.waking(handle);
  const all = [inboxGroup.urgent(handle), rest].flatMap((group) => unreadIn(ctx, group));
  const waking = new Map(all.map((each) => [each.entry.id, each]));
  for (const { entry, message } of waking.values()) {
    if (!entry.reminder || isReminderNeeded(ctx, { about: message.about }, handle)) continue;
    records.inbox.put({ ...entry, readAt: now });
    waking.delete(entry.id);
  }
  return waking.size === 0 && all.length >= MOST_WEIGHED ? listWaking(ctx, handle) : [...waking.values()];
}

/**
 * The messages of one turn, oldest first. A turn has one reply, so those that need an answer are all from `place`.
 * Others that need none come with them, unless the reply could show private words to more readers.
 */
export function chooseMessages(
  ctx: RuleContext,
  handle: Handle,
  waking: readonly Unread[],
  place: ReplyPlace,
): Unread[] {
  const isHere = (other: ReplyPlace | undefined): boolean =>
    !other || (other.room === place.room && other.thread === place.thread && other.direct === place.direct);
  const quiet = unreadIn(ctx, handle).filter((each) => !each.entry.wakes && (isHere(each.place) || each.place?.room));
  const chosen = new Map<string, Unread>();
  let bytes = 0;
  for (const each of [...waking.filter((one) => isHere(one.place)), ...quiet]) {
    if (chosen.has(each.entry.id)) continue;
    bytes += each.message.text.length;
    if (chosen.size > 0 && (bytes > MAX_MESSAGE_BYTES || chosen.size === MOST_IN_A_TURN)) break;
    chosen.set(each.entry.id, each);
  }
  return [...chosen.values()].sort((a, b) => compareIds(a.message.id, b.message.id));
}
