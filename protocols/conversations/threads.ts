import type { Desk } from "../desk.ts";
import { escalate } from "../incidents/escalation.ts";
import { rule, settle } from "../incidents/rulings.ts";
import { refuseOverLimit } from "../limits/admission.ts";
import type { Message } from "../messages/message.ts";
import type { Turn } from "../messages/turn.ts";
import { type Refusal, refuse } from "../refusal.ts";
import type { Handle, Member } from "../team.ts";
import { mayReadThread } from "../visibility/readers.ts";
import { shareRecords } from "../visibility/restricting.ts";
import { labelled, listed, quoted } from "../words.ts";
import type { Thread } from "./talk.ts";
import { nextTurn, restarted } from "./turns.ts";

/** As `next`, this asks for an owner. */
export const AN_OWNER = "owner";

const NAME = /^[^\p{C}/]{1,100}$/u;

/** A thread as the subject of journal entries. */
export const threadSubject = (id: string): string => `thread:${id}`;

const outsider = (id: string): Refusal =>
  refuse(
    "forbidden",
    `Thread ${quoted(id)} belongs to other members. Ask one of them to add you, or pick another name.`,
  );

/** Why this member cannot add an entry to the thread, if it cannot. */
export function threadRefusal(desk: Desk, id: string, by: Member): Refusal | undefined {
  if (!NAME.test(id)) return refuse("invalid", "A thread's name has 1 to 100 characters, and no slash.");
  const thread = desk.records.threads.get(id);
  if (!thread) return refuseOverLimit(desk, "threads", by.handle);
  if (by.role === "owner") return undefined;
  if (!mayReadThread(desk, by.handle, thread)) return outsider(id);
  if (thread.state === "closed")
    return refuse("conflict", `Thread ${quoted(id)} is closed. Open another under a new name.`);
  if (thread.state === "open") return undefined;
  return refuse(
    "conflict",
    `Thread ${quoted(id)} waits for an owner (${thread.incident}). You will hear the ruling; move on meanwhile.`,
  );
}

/** Adds the message to its thread, opening it if need be, and passes the turn. `named` are its explicit recipients, who join. */
export function enterThread(turn: Turn, id: string, named: readonly Handle[]): void {
  const { desk, by, message, reading } = turn;
  const { records, now } = desk;
  const asksOwner = message.next === AN_OWNER || desk.team.owners.has(message.next ?? "");
  const next = asksOwner ? undefined : message.next;
  const before = records.threads.get(id);
  const stopped = before?.incident === undefined ? undefined : records.incidents.open(before.incident);
  if (stopped && by.role === "owner")
    turn.about.add(rule(desk, stopped, by.handle, message.text, turn.cause)?.id ?? stopped.id);
  if (!before) desk.note(threadSubject(id), "thread.opened", `opened by ${by.handle}`, turn.cause);

  const fresh = {
    id,
    state: "open",
    room: turn.room,
    members: [],
    turn: null,
    openedAt: now,
    lastAt: now,
    length: 0,
    rounds: 0,
    replies: {},
  } as const;
  const base: Thread = before && by.role === "owner" ? restarted(desk, before) : (before ?? fresh);
  const members = [...new Set([...base.members, by.handle, ...named, ...(next ? [next] : [])])];
  if (before && members.length > before.members.length) shareRecords(desk, entriesOf(desk, before), members);
  const substantive = reading.noise === null && by.role === "agent" && before !== undefined;
  const thread: Thread = {
    ...base,
    members,
    turn: next ?? (reading.noise && before ? base.turn : nextTurn(desk, members, by.handle)),
    lastAt: now,
    length: base.length + 1,
    rounds: base.rounds + (by.role === "agent" ? 1 : 0),
    replies: substantive ? { ...base.replies, [by.handle]: replyCount(base, by.handle) + 1 } : base.replies,
  };
  records.threadEntries.put({ id: `${id}/${thread.length}`, message: message.id, at: now });
  const why = by.role === "agent" ? stopReason(desk, thread, by.handle, asksOwner) : undefined;
  records.threads.put(why ? stop(turn, thread, why) : thread);
  for (const handle of members)
    turn.address(handle, !why && handle === thread.turn && !reading.noise ? "normal" : "none");
}

function replyCount({ replies }: Thread, handle: Handle): number {
  return Object.hasOwn(replies, handle) ? (replies[handle] ?? 0) : 0;
}

function stopReason({ team }: Desk, thread: Thread, handle: Handle, asked: boolean): string | undefined {
  const ceiling = team.agents.get(handle)?.maxReplies ?? Number.POSITIVE_INFINITY;
  if (asked) return `${handle} asked for one`;
  if (thread.rounds >= team.rules.roundCap) return `it has reached its cap of ${team.rules.roundCap} entries`;
  return replyCount(thread, handle) >= ceiling ? `${handle} has reached its ceiling of ${ceiling} replies` : undefined;
}

function stop(turn: Turn, thread: Thread, why: string): Thread {
  const { desk, by, message } = turn;
  const summary = `Thread ${quoted(thread.id)} between ${listed(thread.members)} needs an owner: ${why}`;
  const details = labelled({ [`Last word, from ${by.handle}`]: message.text });
  // A stopped thread holds no task, so there is nothing to park, and it pages once.
  const matter = {
    cause: `thread ${thread.id}`,
    summary,
    details,
    parties: thread.members,
    room: thread.room,
    thread: thread.id,
    parkAt: undefined,
  };
  const { id } = escalate(desk, matter, turn.cause);
  desk.note(threadSubject(thread.id), "thread.needs-owner", `${why}: ${id}`, turn.cause);
  turn.took(id);
  turn.say(`This thread now waits for an owner (${id}): ${why}.`, id);
  return { ...thread, state: "needs-owner", turn: null, incident: id };
}

function threadFor(desk: Desk, caller: Handle, id: string): Thread | Refusal {
  const thread = NAME.test(id) ? desk.records.threads.get(id) : undefined;
  if (!thread) return refuse("not-found", `There is no thread ${quoted(id)}.`);
  return mayReadThread(desk, caller, thread) ? thread : outsider(id);
}

/** A thread, and its entries beyond the first `after`, for a member or an owner. */
export function readThread(
  desk: Desk,
  caller: Handle,
  id: string,
  page: { readonly limit: number; readonly after?: number | undefined },
): { thread: Thread; messages: Message[] } | Refusal {
  const thread = threadFor(desk, caller, id);
  if ("refused" in thread) return thread;
  return { thread, messages: entriesOf(desk, thread, page.limit, page.after) };
}

function entriesOf({ records }: Desk, { id, length }: Thread, limit = length, after = 0): Message[] {
  const ids = Array.from({ length: Math.max(0, Math.min(limit, length - after)) }, (_, i) => `${id}/${after + i + 1}`);
  const entries = records.threadEntries.getAll(ids).flatMap((entry) => entry?.message ?? []);
  return records.messages.getAll(entries).filter((message) => message !== undefined);
}

export function closeThread(desk: Desk, caller: Handle, id: string): Thread | Refusal {
  const thread = threadFor(desk, caller, id);
  if ("refused" in thread || thread.state === "closed") return thread;
  const cause = { by: caller };
  const incident = desk.records.incidents.open(thread.incident ?? "");
  if (incident) settle(desk, incident, { how: `${caller} closed the thread` }, cause);
  desk.note(threadSubject(id), "thread.closed", `closed by ${caller}`, cause);
  return desk.records.threads.put({ ...thread, state: "closed", turn: null, incident: undefined, lastAt: desk.now });
}
