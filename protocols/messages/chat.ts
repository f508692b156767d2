import type { ChatEvent, ChatMessage, Sender } from "../chat-event.ts";
import { commandIn } from "../commands/spoken.ts";
import type { Desk } from "../desk.ts";
import { continuation } from "../grammar/continuation.ts";
import { isResend } from "../grammar/draft.ts";
import { hasSos } from "../incidents/sos.ts";
import { handleOf, namesOf } from "../names.ts";
import type { Records } from "../records.ts";
import { mask } from "../secrets.ts";
import { noteUnapplied } from "../standups/gateway-lines.ts";
import type { Member } from "../team.ts";
import { reply } from "./answer.ts";
import { press, pressId, readMark } from "./gestures.ts";
import { authorOf, learnFrom, rememberStranger, sendersOf } from "./identity.ts";
import { BLANK_MESSAGE, type ChatOrigin, type Message, type Post, postId } from "./message.ts";
import { isOldEdit, takeOldEdit } from "./old-edits.ts";
import { startOf } from "./oversize.ts";
import { readingOf } from "./readings.ts";
import { isTooLong, TOO_LONG } from "./retries.ts";
import { settleMessage, unsettled } from "./settling.ts";

const wordId = (platform: string, { account }: Sender): string => `${platform} ${account}`;

/** The store keys that `hear` is likely to need. */
export function wantedBy(records: Records, platform: string, event: ChatEvent): string[] {
  if (event.type === "button") return records.once.unfetched([pressId(platform, event)]);
  const refs = event.type === "message" && event.replyTo !== undefined ? [event.ref, event.replyTo] : [event.ref];
  const last = event.type === "message" ? records.lastWords.open(wordId(platform, event.sender)) : undefined;
  return [
    ...records.posts.unfetched(refs.map((ref) => postId(platform, ref))),
    ...records.messages.unfetched(last ? [last.message] : []),
  ];
}

/** Takes in one event from a platform. For a button press, gives the answer to show its presser. */
export function hear(desk: Desk, platform: string, event: ChatEvent): string | undefined {
  if (event.type === "button") return press(desk, platform, event);
  if (event.type === "read") return void readMark(desk, platform, event);
  const senders = sendersOf(desk.team, platform, event.sender);
  const known = desk.records.posts.get(postId(platform, event.ref));
  if (known && !known.unapplied) edit(desk, known, event, senders);
  else if (!isOldEdit(desk, event, known)) arrive(desk, platform, event, senders);
  else if (takeOldEdit(desk, platform, event, senders, known))
    arrive(desk, platform, { ...event, at: event.editedAt ?? event.at }, senders);
  return undefined;
}

function addresseesOf(desk: Desk, { to }: ChatMessage): string[] | undefined {
  const handles = to?.flatMap((name) => handleOf(desk, name) ?? []);
  return handles?.length ? [...new Set(handles)] : undefined;
}

function arrive(desk: Desk, platform: string, event: ChatMessage, senders: readonly Member[]): void {
  const { records, team, now } = desk;
  const { ref, place, sender, editedAt = event.at } = event;
  const tooLong = isTooLong(event.text);
  const text = tooLong ? startOf(event.text, team) : mask(event.text, team.secrets);
  const at = Math.min(event.at, now);
  const room = place.room !== undefined && team.rooms.has(place.room) ? place.room : null;
  const author = authorOf(desk, senders, sender, text);
  if (senders.length === 0) rememberStranger(desk, platform, sender);
  else learnFrom(desk, platform, event, senders);
  if (room === null && !place.direct && !mattersAnywhere(desk, author, text, at)) return;

  const remember = (message: Message): void => {
    records.posts.put({ id: postId(platform, ref), at, message: message.id, version: editedAt });
    if (senders.length > 0) records.lastWords.put({ id: wordId(platform, sender), message: message.id, at });
  };
  const previous = tooLong || senders.length === 0 ? undefined : previousMessage(desk, platform, event, author, at);
  const draft = previous && isResend(previous.text, text) ? previous : undefined;
  if (draft) retire(desk, draft);
  const whole = previous && !draft ? continued(desk, previous, ref, author.from, text) : undefined;
  if (whole) return remember(records.messages.put(unsettled(desk, whole, at, event.streaming)));

  const parent = event.replyTo === undefined ? undefined : records.posts.get(postId(platform, event.replyTo));
  const thread = event.thread === null && parent?.message ? records.messages.get(parent.message)?.thread : event.thread;
  const answers =
    parent && parent.message === undefined ? { about: parent.about ?? [], page: parent.page === true } : undefined;
  const chat: ChatOrigin = {
    platform,
    ref,
    thread: place.thread,
    link: event.link,
    account: sender.account,
    direct: place.direct,
    senders: senders.map(({ handle }) => handle),
    parts: undefined,
    changedAt: at,
    cut: tooLong || undefined,
    applied: undefined,
    answers,
  };
  const message: Message = {
    ...BLANK_MESSAGE,
    id: records.nextId("M"),
    from: author.from,
    role: author.role,
    room,
    text,
    at,
    addressed: addresseesOf(desk, event),
    thread: thread && author.role === "agent" ? mask(thread, team.secrets) : undefined,
    replyTo: parent?.message,
    // What the draft recorded is amended, as by an edit.
    applied: draft?.applied,
    chat,
  };
  remember(message);
  if (tooLong && !hasSos(readingOf(desk, text, author.from))) {
    records.messages.put(message);
    if (senders.length > 0) reply(desk, message, "notice", [TOO_LONG]);
    return;
  }
  const stored = records.messages.put(unsettled(desk, message, at, event.streaming));
  // People do not stream, so an owner's order need not wait, unless it may be about something that is still settling.
  if (author.role === "owner" && records.messages.size === 1 && (answers?.page || commandIn(message)))
    settleMessage(desk, stored);
}

/** In a place that the config does not list, a member's message is a sign of life, and only an SOS or a command is more. */
function mattersAnywhere(desk: Desk, author: Pick<Message, "from" | "role">, text: string, at: number): boolean {
  if (author.role === "stranger") return false;
  if (author.role === "owner") return commandIn({ text }) !== undefined;
  const reading = readingOf(desk, text, author.from);
  if (author.role === "agent") noteUnapplied(desk, author.from, text, reading, at);
  return hasSos(reading);
}

type Heard = Message & { readonly chat: ChatOrigin };

/** The message that the same sender wrote in the same place a moment ago. */
function previousMessage(
  desk: Desk,
  platform: string,
  { sender, place }: ChatMessage,
  author: Pick<Message, "from" | "role">,
  at: number,
): Heard | undefined {
  const last = desk.records.lastWords.open(wordId(platform, sender));
  const previous =
    last && at - last.at <= desk.team.rules.continueWithin ? desk.records.messages.get(last.message) : undefined;
  const chat = previous?.chat;
  if (!chat || chat.cut || previous.room !== (place.room ?? null) || chat.thread !== place.thread) return undefined;
  return author.role === "shared" || author.from === previous.from ? (previous as Heard) : undefined;
}

/** Sets aside a draft that has been sent again in full: it is not applied, and its later edits are not heard. */
function retire({ records }: Desk, draft: Heard): void {
  const { platform, ref, parts = [{ ref }] } = draft.chat;
  for (const part of parts) records.posts.put({ id: postId(platform, part.ref), at: draft.at, message: draft.id });
  if (draft.settling) records.messages.put({ ...draft, settling: undefined });
}

/** The previous message with this post as a further part, if the post only continues its open block. */
function continued(desk: Desk, previous: Heard, ref: string, from: string, text: string): Message | undefined {
  if (readingOf(desk, text, from).statements.some(({ loose }) => !loose)) return undefined;
  const joined = continuation(previous.text, text, namesOf(desk));
  if (joined === null || isTooLong(joined)) return undefined;
  const { chat } = previous;
  const parts = [...(chat.parts ?? [{ ref: chat.ref, text: previous.text }]), { ref, text }];
  return { ...previous, text: mask(joined, desk.team.secrets), chat: { ...chat, parts } };
}

function edit(desk: Desk, known: Post, event: ChatMessage, senders: readonly Member[]): void {
  const { records, team, now } = desk;
  const { editedAt, ref, sender } = event;
  // The first version again is a redelivery, an earlier version is out of date, and our own posts are not ours to hear.
  if (editedAt === undefined || known.version === undefined || editedAt < known.version || known.message === undefined)
    return;
  const message = records.messages.get(known.message);
  const chat = message?.chat;
  if (!chat || chat.account !== sender.account || isTooLong(event.text)) return;
  const text = mask(event.text, team.secrets);
  const parts = chat.parts?.map((part) => (part.ref === ref ? { ref, text } : part));
  const join = (sofar: string, next: string): string => continuation(sofar, next, namesOf(desk)) ?? `${sofar}\n${next}`;
  const whole = parts ? mask(parts.map((part) => part.text).reduce(join), team.secrets) : text;
  const endsStream =
    message.settling !== undefined && message.settling.at === message.settling.latest && !event.streaming;
  const addressed = addresseesOf(desk, event) ?? message.addressed;
  const same = whole === message.text && addressed?.join() === message.addressed?.join();
  if ((same && !endsStream) || isTooLong(whole)) return;
  records.posts.put({ ...known, version: editedAt });
  // On a shared account the prefix may arrive late, but a message that has been applied keeps its author.
  const author = message.role === "shared" || !chat.applied ? authorOf(desk, senders, sender, whole) : {};
  const changed = { ...message, ...author, text: whole, addressed, chat: { ...chat, parts, cut: undefined } };
  records.messages.put(unsettled(desk, changed, Math.min(editedAt, now), event.streaming));
}
