import { commandIn } from "../commands/spoken.ts";
import { AN_OWNER, threadRefusal } from "../conversations/threads.ts";
import type { Desk } from "../desk.ts";
import { parse } from "../grammar/parse.ts";
import { hasSos } from "../incidents/sos.ts";
import { refuseForFullInbox } from "../limits/admission.ts";
import { handleOf, namesOf } from "../names.ts";
import type { Records } from "../records.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { mask, maskingWarning } from "../secrets.ts";
import { type Handle, member } from "../team.ts";
import { plain } from "../text.ts";
import { mayReadMessage } from "../visibility/readers.ts";
import { stringFor } from "../visibility/withholding.ts";
import { listed, quoted } from "../words.ts";
import { applyMessage } from "./apply.ts";
import { fingerprint } from "./fingerprint.ts";
import type { Message, Receipt } from "./message.ts";
import { BLANK_MESSAGE } from "./message.ts";
import { onlySos, SOS_WAS_CUT, startOf, startsWithSos } from "./oversize.ts";
import { earlierReply, isTooLong, replyKey, TOO_LONG } from "./retries.ts";

export interface Draft {
  readonly text: string;
  readonly room?: string | undefined;
  readonly to?: readonly string[] | undefined;
  /** A name of the sender's choosing. Its first entry opens the thread. */
  readonly thread?: string | undefined;
  readonly replyTo?: string | undefined;
  /** Whose turn it is next: a member, or `owner` to stop the thread for one. */
  readonly next?: string | undefined;
  /** Posts by one sender with one key are one post. */
  readonly key?: string | undefined;
}

type Envelope = Pick<Message, "room" | "addressed" | "thread" | "replyTo" | "next">;

const EVERYONE = /^@?(?:all|everyone)$/i;
const MESSAGE_ID = /^M\d+$/;

const keyOf = (from: Handle, key: string): string => `key ${from} ${JSON.stringify(key)}`;

/** The store keys that `post` is sure to need. */
export function wantedByPost(records: Records, from: Handle, { key, replyTo = "" }: Draft): string[] {
  const keyed = key === undefined ? [] : records.once.unfetched([keyOf(from, key)]);
  return MESSAGE_ID.test(replyTo) ? [...keyed, ...records.messages.unfetched([replyTo])] : keyed;
}

function envelopeOf(desk: Desk, from: Handle, draft: Draft): Envelope | Refusal {
  const { team, records } = desk;
  const nobody = (name: string): Refusal =>
    refuse(
      "invalid",
      `Nobody on the roster is called ${quoted(name, 40)}. The agents are ${listed([...team.agents.keys()])}.`,
    );
  const addressed = new Set<Handle>();
  for (const name of draft.to ?? []) {
    const handles = EVERYONE.test(name)
      ? [...team.agents.keys()].filter((each) => each !== from)
      : [handleOf(desk, name)];
    for (const handle of handles) {
      if (!handle) return nobody(name);
      addressed.add(handle);
    }
  }
  const next =
    draft.next === undefined
      ? undefined
      : draft.next.toLowerCase() === AN_OWNER
        ? AN_OWNER
        : handleOf(desk, draft.next);
  if (draft.next !== undefined && !next) return nobody(draft.next);

  const replyTo = draft.replyTo?.toUpperCase();
  const replied = replyTo !== undefined && MESSAGE_ID.test(replyTo) ? records.messages.get(replyTo) : undefined;
  if (replyTo !== undefined && !(replied && mayReadMessage(desk, from, replied)))
    return refuse("not-found", `There is no message ${quoted(replyTo, 40)} to reply to. Give an id such as M12.`);
  const thread = draft.thread ?? replied?.thread;
  if (next === AN_OWNER && thread === undefined)
    return refuse("invalid", "Only a thread can be handed to an owner. Name a thread, or escalate.");

  const wanted = draft.room?.toLowerCase();
  const room = wanted === undefined ? undefined : [...team.rooms.keys()].find((name) => name.toLowerCase() === wanted);
  if (draft.room !== undefined && !room)
    return refuse(
      "invalid",
      `There is no room ${quoted(draft.room, 40)}. The rooms are ${listed([...team.rooms.keys()])}.`,
    );
  const inherited = (thread === undefined ? undefined : records.threads.open(thread)?.room) ?? replied?.room ?? "";
  return {
    room: room ?? (team.rooms.has(inherited) ? inherited : team.defaultRoom),
    addressed: addressed.size > 0 ? [...addressed] : undefined,
    thread,
    replyTo,
    next,
  };
}

/** A member's message through the API. It is applied at once and whole, or refused. Only an SOS is ever cut. */
export function post(desk: Desk, from: Handle, draft: Draft): Receipt | Refusal {
  const { team, records, now } = desk;
  const by = member(team, from);
  if (!by) return refuse("forbidden", `${from} is no longer on the roster.`);
  const cut = isTooLong(draft.text);
  if (cut && !startsWithSos(draft.text, team, from)) return refuse("too-large", TOO_LONG);

  const key = draft.key === undefined ? undefined : keyOf(from, draft.key);
  const print =
    key && fingerprint(JSON.stringify([draft.text, draft.room, draft.to, draft.thread, draft.replyTo, draft.next]));
  const keyed = key === undefined ? undefined : records.once.get(key);
  if (keyed && keyed.fingerprint !== print)
    return refuse("conflict", "That idempotency key was used for another message. Give each message a key of its own.");
  if (keyed?.receipt) return { ...keyed.receipt, repeat: true };

  const text = cut ? startOf(draft.text, team) : mask(draft.text, team.secrets);
  const reading = parse(text, namesOf(desk), from);
  const asked = envelopeOf(desk, from, draft);
  // Nothing drops an SOS, so one that replies to an unknown message is taken as no reply.
  const unlinked = isRefusal(asked) && asked.refused === "not-found" && hasSos(reading) ? asked : undefined;
  const envelope = unlinked ? envelopeOf(desk, from, { ...draft, replyTo: undefined }) : asked;
  if (isRefusal(envelope)) return envelope;
  const replyId = envelope.replyTo === undefined ? undefined : replyKey(from, envelope.replyTo, text);
  const retried = replyId === undefined ? undefined : earlierReply(desk, replyId);
  if (retried?.receipt) return { ...retried.receipt, repeat: true };

  const excess = reading.hints.find(({ reason }) => reason === "too-many-statements");
  if (excess && !hasSos(reading)) return refuse("too-large", excess.text);
  if (by.role !== "owner" && commandIn({ text }) && !hasSos(reading))
    return refuse("forbidden", "Only an owner gives commands. Agents use the bracketed tags.");
  const barred = envelope.thread === undefined ? undefined : threadRefusal(desk, envelope.thread, by);
  // Nothing drops an SOS: where its thread takes no more entries, it counts as a direct message.
  if (barred && !hasSos(reading)) return barred;
  const full = refuseForFullInbox(desk, from, envelope.addressed ?? [], reading);
  if (full) return full;

  const message: Message = {
    ...BLANK_MESSAGE,
    id: records.nextId("M"),
    from,
    role: by.role,
    text,
    at: now,
    ...envelope,
    ...(barred && { thread: undefined, room: null }),
  };
  const { turn, stored, refusal } = applyMessage(desk, by, message, cut ? onlySos(reading) : reading, true);
  if (refusal) return refusal;
  const notes = [
    ...[maskingWarning(draft.text, text) ?? []].flat(),
    ...reading.hints.map((hint) => hint.text),
    ...[...turn.notes, ...turn.hints, ...turn.echoes].map((note) => stringFor(desk, from, plain(note.text))),
  ];
  if (unlinked) notes.unshift(`The SOS was taken, but not as a reply. ${unlinked.message}`);
  if (cut) notes.unshift(SOS_WAS_CUT);
  const receipt = { id: stored.id, to: stored.to, about: stored.about, notes };
  if (key) records.once.put({ id: key, at: now, receipt, fingerprint: print });
  if (replyId) records.once.put({ id: replyId, at: now, receipt });
  return receipt;
}
