import { repliesToPage } from "../commands/chat-commands.ts";
import { isCommand } from "../commands/execute.ts";
import { joinList, quote } from "../context/formatting.ts";
import { handleOf, namesOf } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { AN_OWNER, threadRefusal } from "../conversations/threads.ts";
import { fingerprintOf } from "../core/fingerprint.ts";
import { kindOfId } from "../core/ids.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { maskingWarning, maskSecrets } from "../core/secrets.ts";
import { type Handle, memberOf } from "../core/team.ts";
import { toPlainText } from "../core/text.ts";
import { parse } from "../grammar/parse.ts";
import { hasSos } from "../incidents/sos.ts";
import { refuseForFullInbox } from "../limits/admission.ts";
import { BLANK_MESSAGE, type Message, type PostReceipt } from "../records/message.ts";
import type { Records } from "../records/records.ts";
import { mayReadMessage } from "../visibility/readers.ts";
import { redactString } from "../visibility/redaction.ts";
import { applyMessage } from "./apply-message.ts";
import { isTooLong, onlySos, SOS_WAS_CUT, TOO_LONG, type Truncated, truncateOversize } from "./oversize.ts";
import { earlierReply, replyKey } from "./retries.ts";

export interface PostRequest {
  readonly text: string;
  /** `truncateOversize` of a text that is too long, where the caller already has it. */
  readonly cut?: Truncated | undefined;
  readonly room?: string | undefined;
  readonly to?: readonly string[] | undefined;
  /** A name of the sender's choosing. Its first entry opens the thread. */
  readonly thread?: string | undefined;
  readonly replyTo?: string | undefined;
  /** Whose turn it is next: a member, or `owner` to stop the thread for one. */
  readonly next?: string | undefined;
  /** Posts by one sender with one key are one post. */
  readonly key?: string | undefined;
  /** It answers a direct message, and so is in no room. */
  readonly direct?: boolean | undefined;
  /** It answers a question, and so is no noise, even if it only says "OK". */
  readonly isAnswer?: boolean | undefined;
}

type Envelope = Pick<Message, "room" | "addressed" | "thread" | "replyTo" | "next">;

const EVERYONE = /^@?(?:all|everyone)$/i;

const keyOf = (from: Handle, key: string): string => `key ${from} ${JSON.stringify(key)}`;

/** The store keys that `postMessage` is sure to need. */
export function keysForPost(records: Records, from: Handle, { key, replyTo = "" }: PostRequest): string[] {
  const keyed = key === undefined ? [] : records.idempotency.missingKeys([keyOf(from, key)]);
  return kindOfId(replyTo) === "message" ? [...keyed, ...records.messages.missingKeys([replyTo])] : keyed;
}

function envelopeOf(ctx: RuleContext, from: Handle, request: PostRequest): Envelope | Refusal {
  const { team, records } = ctx;
  const agents = (): Handle[] => [...team.agents.keys()];
  const nobody = (name: string): Refusal =>
    refuse("invalid", `Nobody on the roster is called ${quote(name, 40)}. The agents are ${joinList(agents())}.`);
  const addressed = new Set<Handle>();
  for (const name of request.to ?? []) {
    for (const handle of EVERYONE.test(name) ? agents().filter((each) => each !== from) : [handleOf(ctx, name)]) {
      if (!handle) return nobody(name);
      addressed.add(handle);
    }
  }
  let next: string | undefined;
  if (request.next !== undefined) {
    next = request.next.toLowerCase() === AN_OWNER ? AN_OWNER : handleOf(ctx, request.next);
    if (!next) return nobody(request.next);
  }

  const replyTo = request.replyTo?.toUpperCase();
  const replied = replyTo !== undefined && kindOfId(replyTo) === "message" ? records.messages.get(replyTo) : undefined;
  if (replyTo !== undefined && !(replied && mayReadMessage(ctx, from, replied)))
    return refuse("not-found", `There is no message ${quote(replyTo, 40)} to reply to. Give an id such as M12.`);
  const thread = request.thread ?? replied?.thread;
  if (next === AN_OWNER && thread === undefined)
    return refuse("invalid", "Only a thread can be handed to an owner. Name a thread, or escalate.");

  const rooms = [...team.rooms.keys()];
  const room = rooms.find((name) => name.toLowerCase() === request.room?.toLowerCase());
  if (request.room !== undefined && !room)
    return refuse("invalid", `There is no room ${quote(request.room, 40)}. The rooms are ${joinList(rooms)}.`);
  const inherited = (thread === undefined ? undefined : records.threads.getOpen(thread)?.room) ?? replied?.room ?? "";
  // A page went to its owner alone, and so does the reply, as in a direct chat.
  const isDirect = room === undefined && thread === undefined && repliesToPage(ctx, from, replied);
  return {
    room: isDirect ? null : (room ?? (team.rooms.has(inherited) ? inherited : team.defaultRoom)),
    addressed: addressed.size > 0 ? [...addressed] : undefined,
    thread,
    replyTo,
    next,
  };
}

/**
 * A member's message through the API. It is applied at once and whole, or refused. Only an SOS is ever cut.
 * `onApplied` is for a caller that must tell the kinds of the receipt's notes apart.
 */
export function postMessage(
  ctx: RuleContext,
  from: Handle,
  request: PostRequest,
  onApplied?: (incoming: MessageContext) => void,
): PostReceipt | Refusal {
  const { team, records, now } = ctx;
  const by = memberOf(team, from);
  if (!by) return refuse("forbidden", `${from} is no longer on the roster.`);
  const cut = request.cut ?? (isTooLong(request.text) ? truncateOversize(request.text, team, from) : undefined);
  if (cut && !cut.hasSos) return refuse("too-large", TOO_LONG);

  const key = request.key === undefined ? undefined : keyOf(from, request.key);
  const content = [request.text, request.room, request.to, request.thread, request.replyTo, request.next];
  const fingerprint = key && fingerprintOf(JSON.stringify(content));
  const keyed = key === undefined ? undefined : records.idempotency.get(key);
  if (keyed && keyed.fingerprint !== fingerprint)
    return refuse("conflict", "That idempotency key was used for another message. Give each message a key of its own.");
  if (keyed?.receipt) return { ...keyed.receipt, repeat: true };

  const text = cut ? cut.text : maskSecrets(request.text, team.secrets);
  const read = parse(text, namesOf(ctx), from);
  const parsed = request.isAnswer ? { ...read, noise: null } : read;
  const asked = envelopeOf(ctx, from, request);
  // Nothing drops an SOS, so one that replies to an unknown message is taken as no reply.
  const unlinked = isRefusal(asked) && asked.refused === "not-found" && hasSos(parsed) ? asked : undefined;
  const envelope = unlinked ? envelopeOf(ctx, from, { ...request, replyTo: undefined }) : asked;
  if (isRefusal(envelope)) return envelope;
  const replyId = envelope.replyTo === undefined ? undefined : replyKey(from, envelope.replyTo, text);
  const retried = replyId === undefined ? undefined : earlierReply(ctx, replyId);
  if (retried?.receipt) return { ...retried.receipt, repeat: true };

  const excess = parsed.hints.find(({ reason }) => reason === "too-many-statements");
  if (excess && !hasSos(parsed)) return refuse("too-large", excess.text);
  if (by.role !== "owner" && isCommand(text) && !hasSos(parsed))
    return refuse("forbidden", "Only an owner gives commands. Agents use the bracketed tags.");
  const barred = envelope.thread === undefined ? undefined : threadRefusal(ctx, envelope.thread, by);
  // Nothing drops an SOS: where its thread takes no more entries, it counts as a direct message.
  if (barred && !hasSos(parsed)) return barred;
  const full = refuseForFullInbox(ctx, from, envelope.addressed ?? [], parsed);
  if (full) return full;

  const message: Message = {
    ...BLANK_MESSAGE,
    id: records.nextId("M"),
    from,
    role: by.role,
    text,
    at: now,
    ...envelope,
    ...((barred || request.direct) && { thread: undefined, room: null }),
  };
  const { incoming, stored, refusal } = applyMessage(ctx, by, message, cut ? onlySos(parsed) : parsed, true);
  if (refusal) return refusal;
  onApplied?.(incoming);
  const feedback = [...incoming.notices, ...incoming.hints, ...incoming.echoes];
  const notes = [
    ...[maskingWarning(request.text, text) ?? []].flat(),
    ...incoming.parsed.hints.map((hint) => hint.text),
    ...feedback.map((line) => redactString(ctx, from, toPlainText(line.text))),
  ];
  if (unlinked) notes.unshift(`The SOS was taken, but not as a reply. ${unlinked.message}`);
  if (cut) notes.unshift(SOS_WAS_CUT);
  const posted = { id: stored.id, to: stored.to, about: stored.about, notes };
  const receipt = incoming.commandFailed ? { ...posted, failed: true } : posted;
  if (key) records.idempotency.put({ id: key, at: now, receipt, fingerprint });
  if (replyId) records.idempotency.put({ id: replyId, at: now, receipt });
  return receipt;
}
