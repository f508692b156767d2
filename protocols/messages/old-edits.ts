import { isCommand } from "../commands/execute.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { ChatMessage } from "../core/chat-event.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Member } from "../core/team.ts";
import { BLANK_MESSAGE, type PlatformPost, postId } from "../records/message.ts";
import { MINUTE } from "../time/duration.ts";
import { sendReply } from "./feedback.ts";
import { authorOf } from "./identity.ts";
import { parseCached } from "./parse-cache.ts";

/** A message this young may still be streaming, and its first version may only be late. */
const STILL_NEW = 10 * MINUTE;

const NOT_APPLIED =
  "Nothing has changed: Watchbill has no record of the message that you edited, because it is too old. Post it as a new message.";

/** Whether an event about a message that we hold no record of is only an edit, and the message itself is history. */
export function isOldEdit(
  { team, now }: RuleContext,
  { at, editedAt, missed }: ChatMessage,
  known: PlatformPost | undefined,
): boolean {
  const writtenAt = known?.unapplied?.writtenAt ?? at;
  return editedAt !== undefined && now - writtenAt > (missed ? team.rules.retention : STILL_NEW);
}

/**
 * Takes in an edit of a message from before we listened, or one that retention has removed. Platforms also send such an
 * edit for a reaction, a pin or a link preview, so it counts only if an earlier version shows that its statements are
 * new. Gives true in that case, for the caller to apply it as a new message.
 */
export function receiveOldEdit(
  ctx: RuleContext,
  platform: string,
  event: ChatMessage,
  senders: readonly Member[],
  known: PlatformPost | undefined,
): boolean {
  const { ref, place, sender, editedAt = event.at, previousText } = event;
  if (senders.length === 0 || (known?.version !== undefined && editedAt < known.version)) return false;
  const author = authorOf(ctx, senders, sender, event.text);
  const typesIn = (text: string): string[] => [
    ...new Set(parseCached(ctx, maskSecrets(text, ctx.team.secrets), author.from).statements.map(({ type }) => type)),
    ...(author.role === "owner" && isCommand(text) ? ["command"] : []),
  ];
  const types = typesIn(event.text);
  const before = previousText === undefined ? known?.unapplied?.types : typesIn(previousText);
  const added = before ? types.filter((type) => !before.includes(type)) : [];
  if (added.includes("sos") || (added.length > 0 && added.length === types.length)) return true;

  const heard = place.room !== undefined || place.direct;
  // A message that is edited again and again draws one notice.
  const tell = heard && types.length > 0 && !known?.unapplied?.told && (event.textChanged || added.length > 0);
  const unapplied = { writtenAt: known?.unapplied?.writtenAt ?? event.at, types, told: tell || known?.unapplied?.told };
  ctx.records.platformPosts.put({ id: postId(platform, ref), at: ctx.now, version: editedAt, unapplied });
  if (tell) {
    const source = { platform, ref, thread: place.thread, account: sender.account, direct: place.direct };
    const chat = { ...source, senders: senders.map(({ handle }) => handle), changedAt: editedAt };
    sendReply(ctx, { ...BLANK_MESSAGE, ...author, room: place.room ?? null, chat }, "notice", [NOT_APPLIED]);
  }
  return false;
}
