import { isCommand } from "../commands/execute.ts";
import { handleOf, namesOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { ChatEvent, ChatMessage, ChatSender } from "../core/chat-event.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Member } from "../core/team.ts";
import { joinContinuation } from "../grammar/continuation.ts";
import { isResentDraft } from "../grammar/resent-draft.ts";
import { hasSos } from "../incidents/sos.ts";
import { recordUnapplied } from "../presence/gateway-lines.ts";
import { BLANK_MESSAGE, type ChatOrigin, type Message, type PlatformPost, postId } from "../records/message.ts";
import type { Records } from "../records/records.ts";
import { hasNewFiles, mergeFiles, recipientsOfBareFile } from "./attachments.ts";
import { pressId, receivePress, receiveReadMark } from "./buttons-and-read-marks.ts";
import { sendReply } from "./feedback.ts";
import { authorOf, mentionedAgents, rememberSender, rememberStranger, sendersOf } from "./identity.ts";
import { isOldEdit, receiveOldEdit } from "./old-edits.ts";
import { EDIT_TOO_LONG, isTooLong, TOO_LONG, truncateOversize, withAddedSos } from "./oversize.ts";
import { parseCached } from "./parse-cache.ts";
import { asSettling, settleMessage } from "./settling.ts";

const lastMessageId = (platform: string, { account }: ChatSender): string => `${platform} ${account}`;

/** The store keys that `receiveEvent` is likely to need. */
export function keysForEvent(records: Records, platform: string, event: ChatEvent): string[] {
  if (event.type === "button") return records.idempotency.missingKeys([pressId(platform, event)]);
  const refs = event.type === "message" && event.replyTo !== undefined ? [event.ref, event.replyTo] : [event.ref];
  const last =
    event.type === "message" ? records.lastMessages.getOpen(lastMessageId(platform, event.sender)) : undefined;
  return [
    ...records.platformPosts.missingKeys(refs.map((ref) => postId(platform, ref))),
    ...records.messages.missingKeys(last ? [last.message] : []),
  ];
}

/** Takes in one event from a platform. For a button press, gives the answer to show its presser. */
export function receiveEvent(ctx: RuleContext, platform: string, event: ChatEvent): string | undefined {
  if (event.type === "button") return receivePress(ctx, platform, event);
  if (event.type === "read") return void receiveReadMark(ctx, platform, event);
  const senders = sendersOf(ctx.team, platform, event.sender);
  const known = ctx.records.platformPosts.get(postId(platform, event.ref));
  if (known && !known.unapplied) receiveEdit(ctx, known, event, senders);
  else if (!isOldEdit(ctx, event, known)) receiveMessage(ctx, platform, event, senders);
  else if (receiveOldEdit(ctx, platform, event, senders, known))
    receiveMessage(ctx, platform, { ...event, at: event.editedAt ?? event.at }, senders);
  return undefined;
}

function recipientsOf(ctx: RuleContext, { to }: ChatMessage): string[] | undefined {
  const handles = to?.flatMap((name) => handleOf(ctx, name) ?? []);
  return handles?.length ? [...new Set(handles)] : undefined;
}

function receiveMessage(ctx: RuleContext, platform: string, event: ChatMessage, senders: readonly Member[]): void {
  const { records, team, now } = ctx;
  const { ref, place, sender, editedAt = event.at } = event;
  const tooLong = isTooLong(event.text);
  const text = tooLong ? truncateOversize(event.text, team).text : maskSecrets(event.text, team.secrets);
  const at = Math.min(event.at, now);
  const room = place.room !== undefined && team.rooms.has(place.room) ? place.room : null;
  const author = authorOf(ctx, senders, sender, text);
  if (senders.length === 0) rememberStranger(ctx, platform, sender);
  else rememberSender(ctx, platform, event, senders);
  if (room === null && !place.direct && !mattersAnywhere(ctx, author, text, at)) return;

  const remember = (message: Message): void => {
    records.platformPosts.put({ id: postId(platform, ref), at, message: message.id, version: editedAt });
    if (senders.length > 0) records.lastMessages.put({ id: lastMessageId(platform, sender), message: message.id, at });
  };
  const previous = tooLong || senders.length === 0 ? undefined : previousMessage(ctx, platform, event, author, at);
  const draft = previous && isResentDraft(previous.text, text) ? previous : undefined;
  if (draft) discardDraft(ctx, draft);
  const whole = previous && !draft ? withContinuation(ctx, previous, event, author.from, text) : undefined;
  if (whole) return remember(records.messages.put(asSettling(ctx, whole, at, event.streaming)));

  const parent = event.replyTo === undefined ? undefined : records.platformPosts.get(postId(platform, event.replyTo));
  const thread = event.thread === null && parent?.message ? records.messages.get(parent.message)?.thread : event.thread;
  const answers =
    parent && parent.message === undefined ? { about: parent.about ?? [], page: parent.page === true } : undefined;
  const attachments = mergeFiles(team, draft?.attachments, event);
  const chat: ChatOrigin = {
    platform,
    ref,
    thread: place.thread,
    link: event.link,
    account: sender.account,
    direct: place.direct,
    senders: senders.map(({ handle }) => handle),
    mentioned: mentionedAgents(ctx, platform, event),
    parts: undefined,
    changedAt: at,
    heardAt: undefined,
    cut: tooLong || undefined,
    applied: undefined,
    newFiles: attachments && true,
    answers,
  };
  const message: Message = {
    ...BLANK_MESSAGE,
    id: records.nextId("M"),
    from: author.from,
    role: author.role,
    room,
    text,
    attachments,
    at,
    addressed: recipientsOf(ctx, event) ?? recipientsOfBareFile(ctx, event, previous),
    thread: thread && author.role === "agent" ? maskSecrets(thread, team.secrets) : undefined,
    replyTo: parent?.message,
    // What the draft recorded is amended, as by an edit.
    applied: draft?.applied,
    chat,
  };
  remember(message);
  if (tooLong && !hasSos(parseCached(ctx, text, author.from))) {
    records.messages.put(message);
    if (senders.length > 0) sendReply(ctx, message, "notice", [TOO_LONG]);
    return;
  }
  const stored = records.messages.put(asSettling(ctx, message, at, event.streaming));
  // People do not stream, so an owner's command need not wait, unless it may be about something that is still settling.
  if (author.role === "owner" && records.messages.size === 1 && (answers?.page || isCommand(message.text)))
    settleMessage(ctx, stored);
}

/** In a place that the config does not list, a member's message is a sign of life, and only an SOS or a command is more. */
function mattersAnywhere(ctx: RuleContext, author: Pick<Message, "from" | "role">, text: string, at: number): boolean {
  if (author.role === "stranger") return false;
  if (author.role === "owner") return isCommand(text);
  const parsed = parseCached(ctx, text, author.from);
  if (author.role === "agent") recordUnapplied(ctx, author.from, text, parsed, at);
  return hasSos(parsed);
}

type StoredChatMessage = Message & { readonly chat: ChatOrigin };

/** The message that the same sender wrote in the same place a moment ago. */
function previousMessage(
  ctx: RuleContext,
  platform: string,
  { sender, place }: ChatMessage,
  author: Pick<Message, "from" | "role">,
  at: number,
): StoredChatMessage | undefined {
  const last = ctx.records.lastMessages.getOpen(lastMessageId(platform, sender));
  const previous =
    last && at - last.at <= ctx.team.rules.continueWithin ? ctx.records.messages.get(last.message) : undefined;
  const chat = previous?.chat;
  if (!chat || chat.cut || previous.room !== (place.room ?? null) || chat.thread !== place.thread) return undefined;
  return author.role === "shared" || author.from === previous.from ? (previous as StoredChatMessage) : undefined;
}

/** Sets aside a draft that has been sent again in full: it is not applied, and its later edits are ignored. */
function discardDraft({ records }: RuleContext, draft: StoredChatMessage): void {
  const { platform, ref, parts = [{ ref }] } = draft.chat;
  for (const part of parts)
    records.platformPosts.put({ id: postId(platform, part.ref), at: draft.at, message: draft.id });
  if (draft.settling) records.messages.put({ ...draft, settling: undefined });
}

/** The previous message with this post as a further part, if the post only continues its open block. */
function withContinuation(
  ctx: RuleContext,
  previous: StoredChatMessage,
  event: ChatMessage,
  from: string,
  text: string,
): Message | undefined {
  if (event.files && text.trim() === "") return undefined;
  if (parseCached(ctx, text, from).statements.some(({ loose }) => !loose)) return undefined;
  const joined = joinContinuation(previous.text, text, namesOf(ctx));
  if (joined === null || isTooLong(joined)) return undefined;
  const { chat } = previous;
  const parts = [...(chat.parts ?? [{ ref: chat.ref, text: previous.text }]), { ref: event.ref, text }];
  const attachments = mergeFiles(ctx.team, previous.attachments, event);
  const newFiles = hasNewFiles(previous, attachments);
  return { ...previous, text: maskSecrets(joined, ctx.team.secrets), attachments, chat: { ...chat, parts, newFiles } };
}

/** Tells the sender that an edit is too long. A streamed message is edited many times, so this is said once. */
function refuseLongEdit(ctx: RuleContext, message: Message): void {
  const id = `too long ${message.id}`;
  if (message.role === "stranger" || message.chat?.cut || ctx.records.idempotency.get(id)) return;
  ctx.records.idempotency.put({ id, at: ctx.now });
  sendReply(ctx, message, "notice", [EDIT_TOO_LONG]);
}

function receiveEdit(ctx: RuleContext, known: PlatformPost, event: ChatMessage, senders: readonly Member[]): void {
  const { records, team, now } = ctx;
  const { editedAt, ref, sender } = event;
  // The first version again is a redelivery, an earlier version is out of date, and our own posts are not input.
  if (editedAt === undefined || known.version === undefined || editedAt < known.version || known.message === undefined)
    return;
  const message = records.messages.get(known.message);
  const chat = message?.chat;
  if (!chat || chat.account !== sender.account) return;
  if (isTooLong(event.text)) {
    // Further edits are ignored once the added SOS have taken the stored text over the limit too.
    const withSos = !isTooLong(message.text) && withAddedSos(message.text, event.text, team, message.from);
    if (!withSos) return refuseLongEdit(ctx, message);
    records.platformPosts.put({ ...known, version: editedAt });
    records.messages.put(asSettling(ctx, { ...message, text: withSos }, Math.min(editedAt, now)));
    return;
  }
  const text = maskSecrets(event.text, team.secrets);
  const parts = chat.parts?.map((part) => (part.ref === ref ? { ref, text } : part));
  const join = (sofar: string, next: string): string =>
    joinContinuation(sofar, next, namesOf(ctx)) ?? `${sofar}\n${next}`;
  const whole = parts ? maskSecrets(parts.map((part) => part.text).reduce(join), team.secrets) : text;
  const endsStream =
    message.settling !== undefined && message.settling.at === message.settling.latest && !event.streaming;
  const addressed = recipientsOf(ctx, event) ?? message.addressed;
  const attachments = mergeFiles(team, message.attachments, event);
  const same =
    whole === message.text && attachments === message.attachments && addressed?.join() === message.addressed?.join();
  if (same && !endsStream) return;
  if (isTooLong(whole)) return refuseLongEdit(ctx, message);
  records.platformPosts.put({ ...known, version: editedAt });
  // On a shared account the prefix may arrive late, but a message that has been applied keeps its author.
  const author = message.role === "shared" || !chat.applied ? authorOf(ctx, senders, sender, whole) : {};
  const origin = { ...chat, parts, cut: undefined, newFiles: hasNewFiles(message, attachments) };
  const changed = { ...message, ...author, text: whole, attachments, addressed, chat: origin };
  records.messages.put(asSettling(ctx, changed, Math.min(editedAt, now), event.streaming));
}
